"""The automatic results as files under `--out`. The gradebook can make them all again."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Outline, Run
from autograder.reports.pages import class_page, feedback_name, feedback_page
from autograder.reports.tables import Row, as_csv, write_atomically
from autograder.results import ClassResult, SubmissionResult


def publish(book: Gradebook, outline: Outline, runs: dict[str, Run]) -> Path:
    """Returns the class page."""
    folder = book.folder / outline.name
    (folder / "feedback").mkdir(parents=True, exist_ok=True)
    results = [run.result for run in runs.values()]
    write_atomically(folder / "results.json", as_json(outline.name, results))
    write_atomically(folder / "results.csv", as_csv(_rows(outline, results)))
    write_atomically(folder / "index.html", class_page(outline, results).encode())
    query = "SELECT student, published FROM current WHERE assignment = ?"
    published = dict(book.execute(query, (outline.name,)))
    written = []
    for student, run in runs.items():
        page = folder / "feedback" / feedback_name(student)
        if published[student] != run.id or not page.exists():
            write_atomically(page, feedback_page(outline.title, run.result).encode())
            written.append((run.id, outline.name, student))
    with book.transaction():
        for row in written:
            book.execute(
                "UPDATE current SET published = ? WHERE assignment = ? AND student = ?", row
            )
    return folder / "index.html"


def as_json(assignment: str, results: Sequence[SubmissionResult]) -> bytes:
    return msgspec.json.encode(ClassResult(assignment, tuple(results))) + b"\n"


def _rows(outline: Outline, results: Sequence[SubmissionResult]) -> list[Row]:
    rows: list[Row] = [["student", "score", "max_score", "status", *outline.exercises, "remarks"]]
    for r in results:
        scores = {exercise.name: exercise.score for exercise in r.exercises}
        remarks = " ".join([r.problem or "", *r.flags]).strip()
        rows.append(
            [
                r.student,
                r.score,
                r.max_score,
                r.status,
                *map(scores.get, outline.exercises),
                remarks,
            ]
        )
    return rows
