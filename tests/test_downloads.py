"""Bulk downloads are recognised, rosters are read as people save them, and nobody is guessed."""

from contextlib import ExitStack

import openpyxl
import pytest

from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.roster import Person, Roster
from autograder.gradebook.roster_file import read_roster, save_roster
from autograder.intake.discover import discover
from autograder.intake.lms import nbgrader_time
from autograder.intake.written import written_answers
from autograder.results import Origin

from helpers import STUB, TRANSFORMER, write, zipped

DOWNLOADS = {
    "canvas": (
        [
            "doejane_4101_90001_transformer-1.py",
            "doejane_4101_90002_my_helper.py",
            "doejane_LATE_4102_90007_transformer.py",
            "poe_pat_4103_text.html",
            "LATE_anon_k3Zp9_90011_t.py",
        ],
        {
            "doejane_4101": (None, False, ["my_helper.py", "transformer.py"]),
            "doejane_4102": (None, True, ["transformer.py"]),
            "poe_pat_4103": (None, False, ["text.html"]),
            "anon_k3Zp9": (None, True, ["t.py"]),
        },
    ),
    "moodle": (
        [
            "Jane Doe_5501_assignsubmission_file/a/t.py",
            "Jane Doe_5502_assignsubmission_file_/t.py",
            "Rick Roe_5503_assignsubmission_file_my_t.py",
            "Rick Roe_5503_assignsubmission_onlinetext/onlinetext.html",
        ],
        {
            "Jane Doe_5501": (None, False, ["a/t.py"]),
            "Jane Doe_5502": (None, False, ["t.py"]),
            "Rick Roe_5503": (None, False, ["my_t.py", "onlinetext.html"]),
        },
    ),
    "blackboard": (
        [
            "Home_work 1_j_doe_attempt_2030-03-04-12-00-00_t_1.py",
            "Home_work 1_j_doe_attempt_2030-03-04-12-00-00.txt",
            "Home_work 1_rroe_attempt_2030-03-05-01-02-03_t.py",
        ],
        {
            "j_doe": ("2030-03-04T12:00:00", False, ["receipt.txt", "t_1.py"]),
            "rroe": ("2030-03-05T01:02:03", False, ["t.py"]),
        },
    ),
    "brightspace": (
        [
            "3301-8800 - Jane Doe - Mar 4, 2030 905 PM - my - t.py",
            "index.html",
            "3302-8800 - Rick Roe - Mar 14, 2030 1205 AM/t.py",
        ],
        {
            "Jane Doe_3301": ("2030-03-04T21:05:00", False, ["my - t.py"]),
            "Rick Roe_3302": ("2030-03-14T00:05:00", False, ["t.py"]),
        },
    ),
}


def found_in(path):
    with ExitStack() as stack:
        found = discover(TRANSFORMER.spec, [path], path / "grades", stack)
        listing = {
            s.student: (s.origin.time, s.origin.late, sorted(str(m.path) for m in s.members()))
            for s in found.submissions
        }
    return listing, found.strays, {s.origin.platform for s in found.submissions}


@pytest.mark.parametrize("platform", DOWNLOADS)
@pytest.mark.parametrize("packed", [True, False])
def test_a_download_is_recognised_zipped_or_not(tmp_path, platform, packed):
    names, expected = DOWNLOADS[platform]
    files = dict.fromkeys([*names, "stray.py"], "x")
    write(tmp_path, {"d.zip": zipped(files)} if packed else {f"d/{n}": "x" for n in files})
    assert found_in(tmp_path / ("d.zip" if packed else "d")) == (expected, ["stray.py"], {platform})


def test_of_nbgraders_tree_only_this_assignment_counts(tmp_path):
    write(
        tmp_path / "submitted",
        {
            "jdoe/hw9/transformer.ipynb": "x",
            "jdoe/hw9/timestamp.txt": "2030-03-04 12:00:00.5 UTC",
            "jdoe/hw1/mlp.ipynb": "x",
            "rroe/hw1/mlp.ipynb": "x",
        },
    )
    listing, _, _ = found_in(tmp_path / "submitted")
    own = ["jdoe/hw9/timestamp.txt", "jdoe/hw9/transformer.ipynb"]
    assert listing == {
        "jdoe": ("2030-03-04T12:00:00.500000+00:00", False, own),
        "rroe": (None, False, []),
    }


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2030-03-04T12:00:00+01:00", "11"),
        ("2030-03-04 12:00:00 +0100\n", "11"),
        ("2030-03-04 12:00:00 Europe/Berlin", "11"),
        ("2030-03-04 12:00:00", "12"),
        ("2030-03-04 12:00:00 PST", None),
        ("", None),
    ],
)
def test_a_timestamp_is_read_in_its_zone_or_not_at_all(text, hour):
    assert nbgrader_time(text) == (hour and f"2030-03-04T{hour}:00:00+00:00")


def test_clones_lose_their_prefix_and_have_no_time(tmp_path):
    write(
        tmp_path / "hw-9-submissions", {"hw-9-jane-doe/t.py": "x", "hw-9-jane-doe/.git/HEAD": "x"}
    )
    expected = {"jane-doe": (None, False, ["hw-9-jane-doe/t.py"])}
    assert found_in(tmp_path / "hw-9-submissions") == (expected, [], {"git"})


@pytest.mark.parametrize(
    "text",
    [
        "ID,Name\n007,Zoë Doe\n12,Rick Roe\n",
        "\ufeffid;NAME\r\n007;Zoë Doe\r\n\r\n12;Rick Roe\r\n;\r\n",
        "NLP, spring term\n\nStudent ID\tLast name\tFirst name\n 007 \tDoe\tZoë\n12\tRoe\tRick",
        "sep=;\nMatrikelnummer;Name;Vorname\n'007;Doe;Zoë\n12;Roe;Rick\n",
        'OrgDefinedId,Full Name,End-of-Line Indicator\n#007,Zoë Doe,#\n"=""12""",Rick Roe,#\n',
        'Student,ID,Section\n    Points Possible,,\nZoë Doe,007,A\nRick Roe,12,A\n"Student, Test",9,A',
    ],
)
def test_a_roster_is_read_as_people_save_it(tmp_path, text):
    write(tmp_path, {"r.csv": text})
    people = read_roster(tmp_path / "r.csv")
    assert [(p.id, p.name) for p in people] == [("007", "Zoë Doe"), ("12", "Rick Roe")]


def test_a_workbooks_ids_keep_the_zeros_that_it_shows(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Our class"], [], ["ID", "Name"], [7, "Zoë"], ["012", "Rick"], [13.0, "Pat"]):
        workbook.active.append(row)
    workbook.active["A4"].number_format = "000"
    workbook.save(tmp_path / "r.xlsx")
    assert [person.id for person in read_roster(tmp_path / "r.xlsx")] == ["007", "012", "13"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,Shoe size\nZoë,38", "no column of ids"),
        ("ID,Name\n1,Zoë\n1,Rick", "row 3: the id 1 is there twice"),
        ("ID,Name\n1,Zoë\n,Rick", "row 3: Rick has no id"),
        ("ID,Name\n1.23457E+11,Zoë", "rounded the id"),
        ("ID,Name\n1,Zoë".encode("cp1252"), "Save it as 'CSV UTF-8'"),
        ("ID,Name\n", "lists nobody"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(tmp_path, content, cause):
    write(tmp_path, {"r.csv": content})
    with pytest.raises(UserError, match=cause):
        read_roster(tmp_path / "r.csv")


ROSTER = """ID,Name,Email,GitHub,Team
4101,Jane Doe,jdoe@example.edu,jane-doe,Red Team
4102,Jane Doe,jdoe2@example.edu,doe,Red Team
4103,"van Roe, Rick",rroe@example.edu,rick,Blue
"""


@pytest.fixture
def book(tmp_path):
    write(tmp_path, {"r.csv": ROSTER})
    with open_gradebook(tmp_path, create=True) as book:
        save_roster(book, read_roster(tmp_path / "r.csv"), replace=False)
        yield book


@pytest.mark.parametrize(
    ("student", "origin", "owners"),
    [
        ("x", Origin("canvas", "doejane", "4102"), ["4102"]),
        ("x", Origin("canvas", "doejane", "9999"), []),
        ("x", Origin("canvas", "somebodyelse", "4103"), []),
        ("x", Origin("canvas", "vanroerick", "77"), ["4103"]),
        ("x", Origin("canvas", "redteam", "4101"), ["4101", "4102"]),
        ("x", Origin("moodle", "Rick van Roe", "4101"), ["4103"]),
        ("x", Origin("moodle", "Jane Doe", "4101"), []),
        ("x", Origin("brightspace", "Red Team", "4103"), ["4101", "4102"]),
        ("JDoe2", Origin("blackboard"), ["4102"]),
        ("nlp-hw9-rick", Origin("git"), ["4103"]),
        ("nlp-hw9-jane-doe", Origin("git"), []),
        ("nlp-hw9-red-team", Origin("git"), ["4101", "4102"]),
        ("rick_van_roe", Origin(), ["4103"]),
        ("roe", Origin(), []),
    ],
)
def test_work_is_matched_only_on_evidence_that_fits_one(book, student, origin, owners):
    assert [p.id for p in Roster(book).owners("a", {student: origin})[student]] == owners


def test_two_accounts_do_not_both_become_the_one_person_of_their_name(book):
    origins = {number: Origin("moodle", "Rick van Roe", number) for number in ("1", "2")}
    assert Roster(book).owners("a", origins) == {"1": [], "2": []}


def test_moodles_worksheet_tells_two_of_one_name_apart(book, tmp_path):
    write(
        tmp_path,
        {"w.csv": "Identifier,Full name,Email address\nParticipant 5,Jane Doe,jdoe2@example.edu"},
    )
    assert save_roster(book, read_roster(tmp_path / "w.csv"), replace=False) == (0, 3)
    (owner,) = Roster(book).owners("a", {"x": Origin("moodle", "Jane Doe", "5")})["x"]
    assert owner.id == "4102"
    assert Roster(book).owners("a", {"x": Origin("moodle", "Group of five", "5")}) == {"x": []}


def test_a_roster_can_be_replaced(book):
    assert save_roster(book, [Person("1", identifiers=(("id", "1"),))], replace=True) == (1, 1)


NOTEBOOK = (TRANSFORMER.student_folder / "transformer.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (STUB, None),
        (NOTEBOOK, None),
        (
            STUB.replace("YOUR ANSWER HERE", "It is $x$.\n#\n# - and more") + "print(1)\n# no",
            "It is $x$.\n\n- and more",
        ),
        (STUB + '"""It is so."""\n', "It is so."),
        ((STUB + "# It is so.").replace("\n", "\r\n"), "It is so."),
        (NOTEBOOK.replace("YOUR ANSWER HERE", "It is **so**."), "It is **so**."),
        (NOTEBOOK.replace("and why?", "and why? It is so."), "It is so."),
    ],
    ids=range(7),
)
def test_a_written_answer_is_found_where_students_put_it(text, answer):
    assert (
        written_answers(TRANSFORMER.spec, {"t.py": text.encode()}, "t.py").get("positions")
        == answer
    )
