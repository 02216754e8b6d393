"""A submission's points: the automatic result together with the marks made by hand."""

from dataclasses import dataclass

import msgspec

from autograder.gradebook.database import Gradebook, only, to_json
from autograder.gradebook.marks import TOTAL, Mark, basis, current_marks
from autograder.gradebook.records import Outline, ResultSummary
from autograder.results import Origin

_origin = msgspec.json.Decoder(Origin).decode
_brief = msgspec.json.Decoder(ResultSummary).decode


@dataclass(slots=True)
class Work:
    """A student's current submission, with its automatic result and its marks."""

    student: str
    submission: int
    origin: Origin
    brief: ResultSummary | None  # None until it has been graded
    marks: dict[str, Mark]

    @property
    def status(self) -> str:
        if self.points_for(TOTAL) is not None:
            return "graded"
        return self.brief.status if self.brief else "not_graded"

    def points_for(self, item: str) -> float | None:
        return self.marks[item].points if item in self.marks else None

    def exercise_points(self, outline: Outline) -> dict[str, float | None]:
        graded = self.brief is not None and self.brief.score is not None
        lost = self.brief.lost if self.brief else {}
        automatic = {
            name: (0 if name in lost else most) if graded else None
            for name, most in outline.exercises.items()
        }
        return {
            name: score if (own := self.points_for(name)) is None else own
            for name, score in automatic.items()
        }

    def code_points(self, outline: Outline) -> float | None:
        """All exercises together, with overrides."""
        if (total := self.points_for(TOTAL)) is not None:
            return total
        if self.brief is None or self.brief.score is None:
            return None
        return self.brief.score + sum(
            mark.points - (0 if name in self.brief.lost else outline.exercises[name])
            for name, mark in self.marks.items()
            if mark.points is not None and name in outline.exercises
        )

    def flags(self, outline: Outline) -> list[str]:
        flags = list(self.brief.flags) if self.brief else []
        for item, mark in self.marks.items():
            if mark.points is not None and mark.basis != (now := basis(outline, self.brief, item)):
                if item == TOTAL or item in outline.exercises:
                    flags.append(
                        f"{mark.author} overrode `{item}` when it stood at {mark.basis}. "
                        f"It now stands at {now or 'nothing'}."
                    )
                else:
                    flags.append(
                        f"The answer to `{item}` has changed since {mark.author} marked it."
                    )
        return flags


def load_origins(book: Gradebook, assignment: str) -> dict[str, Origin]:
    rows = book.execute(
        "SELECT current.student, origin FROM current JOIN submissions ON id = submission "
        "WHERE current.assignment = ?",
        (assignment,),
    )
    return {student: _origin(origin) for student, origin in rows}


def load_work(
    book: Gradebook, assignment: str, students: list[str] | None = None
) -> dict[str, Work]:
    """Everybody's, or these students'. A run under tests that have since changed does not count."""
    marks = current_marks(book, assignment, students)
    rows = book.execute(
        "SELECT current.student, current.submission, origin, brief FROM current "
        "JOIN submissions ON submissions.id = current.submission LEFT JOIN runs "
        "ON runs.id = run AND suite = (SELECT suite FROM assignments WHERE name = :assignment) "
        f"WHERE current.assignment = :assignment {only('current.student', students)} ORDER BY 1",
        {"assignment": assignment, "students": to_json(students)},
    )
    return {
        name: Work(
            name, submission, _origin(origin), _brief(brief) if brief else None, marks.get(name, {})
        )
        for name, submission, origin, brief in rows
    }
