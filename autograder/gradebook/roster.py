"""Who is in the course, and whose each submission is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.gradebook.database import Gradebook, to_json
from autograder.gradebook.sheets import heading
from autograder.results import Origin


class Person(Struct, frozen=True, gc=False):
    """A row of the roster."""

    id: str
    name: str = ""
    group: str = ""
    identifiers: tuple[tuple[str, str], ...] = ()  # each with its column's heading

    def known_as(self, *columns: str) -> str:
        return next((v for column in columns for kind, v in self.identifiers if kind == column), "")


@cache
def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(name: str) -> tuple[str, ...]:
    """`Doe, Jane` and `Jane Doe` are one name."""
    return tuple(sorted(re.findall(r"[^\W_]+", fold(name))))


def _slugs(name: str) -> set[str]:
    """The ways in which Canvas may have run a name together, surname first."""
    words = [re.sub(r"\W", "", word) for word in fold(name).replace(",", " ").split()]
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


class Roster:
    """Matches only on evidence that fits one person, or one group. Anything else is left open."""

    def __init__(self, book: Gradebook) -> None:
        decode = msgspec.json.Decoder(Person).decode
        self.people = {
            id: decode(text)
            for id, text in book.execute("SELECT id, person FROM people ORDER BY id")
        }
        rows = book.execute("SELECT assignment, student, people FROM matches")
        self._told = {
            (assignment, student): msgspec.json.decode(ids) for assignment, student, ids in rows
        }
        self._indexes: dict[str, dict[object, set[Person]]] = {}
        self._match = cache(self._evidence)

    def _lookup(self, index: str, key: object) -> set[Person]:
        if index not in self._indexes:
            table = self._indexes[index] = {}
            for person in self.people.values():
                for own in _KEYS[index](person):
                    table.setdefault(own, set()).add(person)
        return self._indexes[index].get(key, set()) if key else set()

    def identified(self, value: str) -> set[Person]:
        """Who has this id, user name or address."""
        return self._lookup("identifier", fold(value))

    def find(self, wanted: str) -> Person:
        """The one person whom staff mean."""
        found = (
            {self.people[wanted]}
            if wanted in self.people
            else self.identified(wanted) or self._lookup("name", _words(wanted))
        )
        if len(found) != 1:
            raise UserError(f"The roster has {'more than one' if found else 'no'} {wanted!r}.")
        return next(iter(found))

    def owners(self, assignment: str, origins: Mapping[str, Origin]) -> dict[str, list[Person]]:
        """For each submission. Without a roster, each is a person of its own."""
        if not self.people:
            return {student: [Person(student)] for student in origins}
        owners = {}
        claimed: Counter[tuple[str, str]] = Counter()
        for student, origin in origins.items():
            if (assignment, student) in self._told:
                told = self._told[assignment, student]
                owners[student] = [self.people[id] for id in told if id in self.people], True
            else:
                owners[student] = self._match(student, origin.platform, origin.name, origin.id)
            claimed.update((person.id, origin.platform) for person in owners[student][0])
        # Two accounts with one name cannot both be the one person of that name on the roster.
        return {
            student: people
            if is_sure or all(claimed[p.id, origins[student].platform] == 1 for p in people)
            else []
            for student, (people, is_sure) in owners.items()
        }

    def _evidence(
        self, student: str, platform: str, name: str, number: str
    ) -> tuple[list[Person], bool]:
        """The owners, and whether more than a name speaks for them."""
        name = name or student
        # A repository is named `<anything>-<user or team>`.
        endings = (
            [name.split("-", i)[-1] for i in range(1, name.count("-") + 1)]
            if platform == "git"
            else []
        )
        named = (
            self._lookup("slug", fold(name))
            if platform == "canvas"
            else self._lookup("name", _words(name))
        )
        sure: set[Person] = set()
        if platform == "canvas":
            # The number may be somebody else's id of another kind, so the name must agree.
            sure = {p for p in self.identified(number) if p in named or not p.name}
        elif platform == "moodle":
            # A group's folder has the group's number in the same place.
            numbered = self.identified(f"Participant {number}")
            sure = {p for p in numbered if p in named or not p.name or name == "Participant"}
        elif platform != "brightspace":
            sure = self.identified(student) or self._lookup("mailbox", fold(student))
            sure = sure or {person for ending in endings for person in self.identified(ending)}
        if found := sure or named:
            return list(found) if len(found) == 1 else [], bool(sure)
        groups = [g for text in (name, *endings) if (g := self._lookup("group", heading(text)))]
        return sorted(groups[0], key=lambda person: person.id) if len(groups) == 1 else [], False


_KEYS: dict[str, Callable[[Person], Iterable[object]]] = {
    "identifier": lambda p: [fold(value) for _, value in p.identifiers],
    "mailbox": lambda p: [
        fold(value).partition("@")[0] for _, value in p.identifiers if "@" in value
    ],
    "name": lambda p: [_words(p.name)],
    "slug": lambda p: _slugs(p.name),
    "group": lambda p: [heading(p.group)],
}


def match(book: Gradebook, assignment: str, student: str, wanted: Iterable[str]) -> list[Person]:
    """Say whose a submission is."""
    if not book.one(
        "SELECT 1 FROM current WHERE assignment = ? AND student = ?", assignment, student
    ):
        raise UserError(f"There is no submission {student!r} of {assignment}.")
    people = list(dict.fromkeys(map(Roster(book).find, wanted)))
    book.insert(
        "matches",
        "REPLACE",
        assignment=assignment,
        student=student,
        people=to_json([p.id for p in people]),
    )
    return people
