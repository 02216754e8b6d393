"""Import a roster as people save it, or as a learning platform exports it."""

import re
from collections.abc import Iterable
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.database import Gradebook, to_json
from autograder.gradebook.roster import Person, Roster
from autograder.gradebook.sheets import heading, read_sheet

# Headings without case, spaces and punctuation. The first kind that a roster has gives the ids.
IDENTIFIERS = (
    *("studentid", "studentnumber", "studentno", "matriculationnumber", "matrikelnummer"),
    *("idnumber", "orgdefinedid", "id", "canvasid", "userid", "sisuserid", "username", "login"),
    *("loginid", "sisloginid", "netid", "email", "emailaddress", "mail", "githubusername"),
    *("github", "identifier"),
)
NAMES = ("name", "fullname", "student", "studentname")
FIRST_NAMES, LAST_NAMES = (
    ("firstname", "givenname", "vorname"),
    ("lastname", "surname", "familyname", "nachname"),
)
GROUPS = ("group", "team", "groupname", "groups")
NOT_STUDENTS = ("pointspossible", "studenttest", "teststudent")


def read_roster(path: Path) -> list[Person]:
    rows = read_sheet(path).rows
    start = next(
        (i for i, row in enumerate(rows[:50]) if set(map(heading, row)) & {*IDENTIFIERS}), None
    )
    if start is None:
        raise UserError(f"{path} has no column of ids. Head one with 'ID', 'Username' or 'Email'.")
    headings = [heading(cell) for cell in rows[start]]
    people: dict[str, Person] = {}
    for number, row in enumerate(rows[start + 1 :], start=start + 2):
        cells = {
            h: " ".join(cell.split()) for h, cell in reversed([*zip(headings, row, strict=False)])
        }
        person = _person(cells)
        # Blank rows, a repeated header, and the rows that Canvas puts above and below its students.
        if (
            not heading(person.id + person.name)
            or heading(person.name) in NOT_STUDENTS
            or list(map(heading, row)) == headings
        ):
            continue
        if not person.id:
            raise UserError(f"{path}, row {number}: {person.name} has no id.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.I):
            raise UserError(
                f"{path}, row {number}: a spreadsheet has rounded the id to {person.id}. "
                "Format the column as text."
            )
        if people.setdefault(person.id, person) != person:
            raise UserError(
                f"{path}, row {number}: the id {person.id} is there twice, with other details."
            )
    if not people:
        raise UserError(f"{path} lists nobody.")
    return list(people.values())


def _person(cells: dict[str, str]) -> Person:
    def first(columns: Iterable[str]) -> str:
        return next((cells[column] for column in columns if cells.get(column)), "")

    # Brightspace and spreadsheets guard leading zeros with a #, an apostrophe or ="...".
    identifiers = tuple(
        (kind, re.sub(r"""^[#']|^="|"$""", "", cells[kind]))
        for kind in IDENTIFIERS
        if cells.get(kind)
    )
    given, family, whole = first(FIRST_NAMES), first(LAST_NAMES), first(NAMES)
    # Beside a column of first names, "Name" is the surname.
    name = f"{given} {family or whole}".strip() if family or given not in whole else whole
    return Person(identifiers[0][1] if identifiers else "", name, first(GROUPS), identifiers)


def save_roster(book: Gradebook, people: list[Person], replace: bool) -> tuple[int, int]:
    """Add `people`, each joined to whoever shares an identifier. Counts the new ones, and all."""
    with book.transaction():
        before = Roster(book)
        if replace:
            book.execute("DELETE FROM people")
        saved = set()
        for person in people:
            # A bare number in one column may equal somebody else's in a column of another kind.
            same = {
                old
                for kind, value in person.identifiers
                for old in before.identified(value)
                if not value.isdigit() or (kind, value) in old.identifiers or old.id == person.id
            }
            if len(same) > 1:
                raise UserError(
                    f"{person.id} could be any of {', '.join(sorted(p.id for p in same))}. "
                    "Nothing was imported."
                )
            for old in same:
                identifiers = tuple(dict.fromkeys(person.identifiers + old.identifiers))
                person = Person(
                    old.id, person.name or old.name, person.group or old.group, identifiers
                )
            if person.id in saved:
                raise UserError(f"Two rows are {person.id} of the roster. Nothing was imported.")
            saved.add(person.id)
            book.insert("people", "REPLACE", id=person.id, person=to_json(person))
        total = book.one("SELECT count(*) FROM people")
    return len(saved - before.people.keys()), total
