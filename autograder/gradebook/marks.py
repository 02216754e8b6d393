"""Marks by hand: for written answers, and in the place of automatic scores."""

import math
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.gradebook.database import Gradebook, now, only, to_json
from autograder.gradebook.records import Outline, ResultSummary

TOTAL = "total"
BRIEF = "SELECT brief FROM current JOIN runs ON runs.id = run WHERE assignment = ? AND student = ?"
COLUMNS = "id, student, item, points, comment, author, time, basis"


class Mark(Struct, frozen=True, gc=False):
    """Points or a comment that staff gave for one item of one submission."""

    id: int
    student: str
    item: str
    points: float | None
    comment: str
    author: str
    time: str
    basis: str


class ConflictError(UserError):
    """Somebody else has marked the item since it was looked at."""


def items(outline: Outline) -> dict[str, int | float]:
    """What can be marked, with the most that it can earn."""
    return {
        **outline.exercises,
        **{q.name: q.points for q in outline.questions},
        TOTAL: outline.points,
    }


def basis(outline: Outline, brief: ResultSummary | None, item: str) -> str:
    """What a mark was a judgement of. If this changes, the mark deserves another look."""
    if brief is None or item not in (*outline.exercises, TOTAL):
        return brief.answers.get(item, "") if brief else ""
    if brief.score is None:
        return brief.status
    if item == TOTAL:
        return f"{brief.score:g}"
    return "0" if item in brief.lost else f"{outline.exercises[item]:g}"


def current_marks(
    book: Gradebook, assignment: str, students: list[str] | None = None
) -> dict[str, dict[str, Mark]]:
    """By student and item."""
    marks: dict[str, dict[str, Mark]] = {}
    rows = book.execute(
        f"SELECT {COLUMNS} FROM marks WHERE assignment = :assignment "
        f"{only('student', students)} ORDER BY student, item, id",
        {"assignment": assignment, "students": to_json(students)},
    )
    for row in rows:
        marks.setdefault(row[1], {})[row[2]] = Mark(*row)
    return marks


def mark_history(book: Gradebook, assignment: str, student: str) -> list[Mark]:
    query = f"SELECT {COLUMNS} FROM marks WHERE assignment = ? AND student = ? ORDER BY id"
    return [Mark(*row) for row in book.execute(query, (assignment, student))]


def check_points(outline: Outline, item: str, points: float | None) -> None:
    most = items(outline)
    if item not in most:
        raise UserError(f"{outline.name} has no {item!r}. Choose from: {', '.join(most)}.")
    if points is not None and not (math.isfinite(points) and 0 <= points <= most[item]):
        raise UserError(f"`{item}` earns from 0 to {most[item]:g} points, not {points:g}.")


def add_marks(
    book: Gradebook,
    outline: Outline,
    item: str,
    seen: Mapping[str, int],
    points: float | None,
    comment: str,
    author: str,
) -> None:
    """Mark all the students in `seen`, or none. It has the last mark of each that was seen."""
    check_points(outline, item, points)
    if not author.strip():
        raise UserError("A mark needs its author's name.")
    with book.transaction():
        for student, mark_seen in seen.items():
            if not (brief := book.one(BRIEF, outline.name, student)):
                raise UserError(f"{student} has no graded submission of {outline.name}.")
            earlier = [
                mark for mark in mark_history(book, outline.name, student) if mark.item == item
            ]
            if earlier and earlier[-1].id != mark_seen:
                last = earlier[-1]
                given = "a comment" if last.points is None else f"{last.points:g} points"
                raise ConflictError(
                    f"{last.author} has given `{item}` {given} ({last.time}). Nothing was saved."
                )
            judged = basis(outline, msgspec.json.decode(brief, type=ResultSummary), item)
            book.insert(
                "marks",
                assignment=outline.name,
                student=student,
                item=item,
                points=points,
                comment=comment.strip(),
                author=author.strip(),
                time=now(),
                basis=judged,
            )


def rubric(book: Gradebook, outline: Outline, question: str) -> list[tuple[float, str]]:
    """Ready-made marks: full, half and none, and then those that staff have added."""
    most = items(outline)[question]
    query = "SELECT points, comment FROM rubric WHERE assignment = ? AND question = ? ORDER BY id"
    return [(most, ""), (most / 2, ""), (0, ""), *book.execute(query, (outline.name, question))]


def from_rubric(
    book: Gradebook, outline: Outline, question: str, entry: int, comment: str
) -> tuple[float, str]:
    """The points of an entry, counted from 1, and its comment followed by `comment`."""
    entries = rubric(book, outline, question)
    if not 1 <= entry <= len(entries):
        raise UserError(f"The rubric of `{question}` has {len(entries)} entries.")
    points, ready = entries[entry - 1]
    return points, comment if ready in comment else f"{ready} {comment}"


def add_to_rubric(
    book: Gradebook, outline: Outline, question: str, points: float, comment: str
) -> None:
    check_points(outline, question, points)
    with book.transaction():
        if (points, comment.strip()) not in rubric(book, outline, question):
            book.insert(
                "rubric",
                assignment=outline.name,
                question=question,
                points=points,
                comment=comment.strip(),
            )
