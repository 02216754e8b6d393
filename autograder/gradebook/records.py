"""Assignments, submissions and runs: what grading writes to the gradebook and reads from it."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.gradebook.database import Gradebook, now, to_json
from autograder.intake.files import may_hold_code
from autograder.results import Origin, Status, SubmissionResult, Verdict
from autograder.spec import Question, find_assignment


class Outline(Struct, frozen=True):
    """All that marking and exporting need to know of an assignment."""

    name: str
    title: str
    exercises: dict[str, int | float]
    questions: tuple[Question, ...]
    model_answers: dict[str, str]

    @property
    def points(self) -> int | float:
        return sum(self.exercises.values())


class ResultSummary(Struct, frozen=True, array_like=True, gc=False):
    """A result without its text."""

    status: Status
    score: int | float | None
    lost: dict[str, tuple[Verdict, str | None]]  # the exercises that did not pass; their diagnoses
    answers: dict[str, str]  # digests
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Conditions:
    """What a result depends on, beside the submission."""

    suite: str
    seed: str
    versions: str
    device: str
    confined: bool


@dataclass(frozen=True)
class Run:
    """One grading of one submission, as it is stored."""

    id: int
    submission: int
    conditions: Conditions
    time: str
    result: SubmissionResult


def register(
    book: Gradebook, outline: Outline, suite: Mapping[str, bytes], seed: str | None = None
) -> tuple[str, str]:
    """Keep an assignment's files as they are now. Returns their digest, and the lasting seed."""
    with book.transaction():
        listing = book.keep(suite)
        digest = hashlib.sha256(listing.encode()).hexdigest()[:16]
        book.insert("suites", "INSERT OR IGNORE", digest=digest, files=listing)
        first = {
            "seed": seed or secrets.token_hex(16),
            "suite": digest,
            "outline": to_json(outline),
        }
        book.insert("assignments", "INSERT OR IGNORE", name=outline.name, **first)
    return digest, book.one("SELECT seed FROM assignments WHERE name = ?", outline.name)


def adopt(book: Gradebook, outline: Outline, suite: str) -> None:
    """From now on, only runs of this suite count."""
    query = "UPDATE assignments SET suite = ?, outline = ? WHERE name = ?"
    book.execute(query, (suite, to_json(outline), outline.name))


def outlines(book: Gradebook) -> dict[str, Outline]:
    rows = book.execute("SELECT name, outline FROM assignments ORDER BY name")
    return {name: msgspec.json.decode(text, type=Outline) for name, text in rows}


def outline_of(book: Gradebook, wanted: str) -> Outline:
    known = outlines(book)
    return known[find_assignment(wanted, list(known))]


def receive(
    book: Gradebook,
    assignment: str,
    student: str,
    origin: Origin,
    files: Mapping[str, bytes],
    problem: str,
    insist: bool = False,
) -> None:
    """Keep a submission, and make it the student's current one unless a later one is known."""
    identity = {"origin": to_json(origin), "files": book.keep(files), "problem": problem}
    query = (
        "SELECT id, origin, files, problem FROM submissions WHERE assignment = ? AND student = ?"
    )
    known = {row[0]: row[1:] for row in book.execute(query, (assignment, student))}
    arrived = next((id for id, row in known.items() if row == tuple(identity.values())), None)
    if arrived is None:
        arrived = book.insert(
            "submissions", assignment=assignment, student=student, received=now(), **identity
        )
    query = "SELECT submission FROM current WHERE assignment = ? AND student = ?"
    current = book.one(query, assignment, student)
    if current != arrived and (
        insist or current is None or _replaces(origin, files, *known[current][:2])
    ):
        book.insert(
            "current",
            "REPLACE",
            assignment=assignment,
            student=student,
            submission=arrived,
            run=_run_of_record(book, arrived),
        )


def _replaces(origin: Origin, files: Mapping[str, bytes], old_origin: str, old_files: str) -> bool:
    def has_code(names: Iterable[str]) -> bool:
        return any(map(may_hold_code, names))

    def moment(time: str) -> datetime:
        parsed = datetime.fromisoformat(time)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC)

    old = msgspec.json.decode(old_origin, type=Origin)
    if files and has_code(files) != has_code(msgspec.json.decode(old_files)):
        return has_code(files)  # a report that is handed in later does not push the code aside
    if origin.time and old.time:
        return moment(origin.time) >= moment(old.time)
    return not (0 < origin.order < old.order)


def summary_of(result: SubmissionResult) -> ResultSummary:
    lost = {e.name: (e.status, e.diagnosis) for e in result.exercises if e.score < e.max_score}
    answers = {q: hashlib.sha256(a.encode()).hexdigest()[:12] for q, a in result.answers.items()}
    return ResultSummary(result.status, result.score, lost, answers, result.flags)


def record(
    book: Gradebook, submission: int, conditions: Conditions, result: SubmissionResult
) -> Run:
    time, texts = now(), {"brief": to_json(summary_of(result)), "result": to_json(result)}
    run = book.insert("runs", submission=submission, time=time, **texts, **vars(conditions))
    book.execute(
        "UPDATE current SET run = ? WHERE (assignment, student, submission) = "
        "(SELECT assignment, student, id FROM submissions WHERE id = ?)",
        (_run_of_record(book, submission), submission),
    )
    return Run(run, submission, conditions, time, result)


def accept(book: Gradebook, assignment: str, student: str, author: str) -> SubmissionResult:
    """Record the run that is on hold again, with the score that its exercises add up to."""
    run = find_run(book, assignment, student)
    if run.result.status is not Status.ON_HOLD:
        raise UserError(f"The work of {student} is not on hold. Nothing was changed.")
    result = msgspec.structs.replace(
        run.result,
        status=Status.GRADED,
        score=sum(exercise.score for exercise in run.result.exercises),
        problem=None,
        flags=(*run.result.flags, f"{run.result.problem} {author} has accepted the result."),
    )
    return record(book, run.submission, run.conditions, result).result


def _run_of_record(book: Gradebook, submission: int) -> int | None:
    """The newest on the CPU, or else the newest."""
    query = "SELECT id FROM runs WHERE submission = ? ORDER BY device = 'cpu' DESC, id DESC LIMIT 1"
    return book.one(query, submission)


def current_submissions(book: Gradebook, assignment: str) -> dict[str, int]:
    query = "SELECT student, submission FROM current WHERE assignment = ? ORDER BY student"
    return dict(book.execute(query, (assignment,)))


def submitted_files(book: Gradebook, submission: int) -> tuple[dict[str, bytes], str]:
    """The files, and the problem that was met when they were taken in."""
    query = "SELECT files, problem FROM submissions WHERE id = ?"
    ((listing, problem),) = book.execute(query, (submission,))
    return book.fetch(listing), problem


def runs(book: Gradebook, condition: str, *parameters: object) -> list[Run]:
    """Oldest first. `condition` is SQL about `runs` and `submissions`."""
    rows = book.execute(
        "SELECT runs.id, submission, suite, seed, versions, device, confined, time, result "
        f"FROM submissions JOIN runs ON submission = submissions.id WHERE {condition} ORDER BY "
        "runs.id",
        parameters,
    )
    return [
        Run(
            id,
            submission,
            Conditions(suite, seed, versions, device, bool(confined)),
            time,
            msgspec.json.decode(result, type=SubmissionResult),
        )
        for id, submission, suite, seed, versions, device, confined, time, result in rows
    ]


def current_runs(book: Gradebook, assignment: str, known: Iterable[Run] = ()) -> dict[str, Run]:
    """Those among `known` are not read again, which would hold a class in memory twice."""
    at_hand = {run.id: run for run in known}
    ids = {
        id for (id,) in book.execute("SELECT run FROM current WHERE assignment = ?", (assignment,))
    }
    found = runs(book, "runs.id IN (SELECT value FROM json_each(?))", to_json(ids - at_hand.keys()))
    found += [at_hand[id] for id in ids & at_hand.keys()]
    return {run.result.student: run for run in sorted(found, key=lambda run: run.result.student)}


def find_run(book: Gradebook, assignment: str, student: str, id: int | None = None) -> Run:
    """The run of record, or the one with this id."""
    query = "SELECT run FROM current WHERE assignment = ? AND student = ?"
    wanted = id or book.one(query, assignment, student)
    for run in history(book, assignment, student):
        if run.id == wanted:
            return run
    raise UserError(
        f"This submission has no run {id}."
        if id
        else "This submission is not graded yet. Run `autograder grade`."
    )


def history(book: Gradebook, assignment: str, student: str) -> list[Run]:
    return runs(book, "assignment = ? AND student = ?", assignment, student)
