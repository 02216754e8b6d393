"""A student's own check: the public tests, in this process, against the snapshot."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.grading.feedback import exercise_result, not_attempted
from autograder.intake.load import Loaded
from autograder.program import Program
from autograder.results import ExerciseResult, SubmissionResult
from autograder.sandbox.session import Session
from autograder.sandbox.transport import InProcessTransport
from autograder.spec import Exercise
from autograder.suite.context import PUBLIC_SEED
from autograder.suite.diagnose import diagnose
from autograder.suite.runner import Suite
from autograder.suite.snapshot import read_snapshot


class Checker:
    """An assignment's folder, as a student has it. Read once, it checks any number of times."""

    def __init__(self, folder: Path) -> None:
        snapshot = read_snapshot(folder)
        self.spec, self.fingerprints = snapshot.spec, snapshot.fingerprints
        self.records = snapshot.records
        self.suite = Suite(self.spec, folder / self.spec.tests_file)

    def check(self, loaded: Loaded, only: Collection[str] = ()) -> SubmissionResult:
        results = self.run(loaded.program, only)
        return SubmissionResult(
            "you",
            "graded",
            sum(result.score for result in results),
            sum(result.max_score for result in results),
            tuple(results),
            loaded.file,
            notes=loaded.notes,
        )

    def run(
        self, program: Program, only: Collection[str], live: dict[str, Any] | None = None
    ) -> list[ExerciseResult]:
        """`only` those exercises and what they need. `live` holds definitions that have run."""
        if unknown := [name for name in only if name not in self.suite.tests]:
            raise UserError(
                f"There is no exercise {unknown[0]!r}. Choose from: {', '.join(self.suite.tests)}."
            )
        wanted = {*only, *(need for name in only for need in self.spec.exercise(name).needs)}
        results: list[ExerciseResult] = []
        with closing(
            Session(InProcessTransport(transparent=False, live=live), self.spec)
        ) as session:
            session.load(program)
            for exercise in self.spec.exercises:
                if not only or exercise.name in wanted:
                    results.append(self._exercise(session, program, exercise, results))
        return results

    def _exercise(
        self, session: Session, program: Program, exercise: Exercise, earlier: list[ExerciseResult]
    ) -> ExerciseResult:
        if exercise.name in program.blank:
            return not_attempted(exercise)
        broken = program.prerequisites(exercise, [r.name for r in earlier if r.status != "passed"])
        looping = any(r.status == "timeout" for r in earlier if r.name in broken)
        seconds = exercise.seconds / 10 if looping else None
        tests = self.suite.public(exercise)
        attempt = self.suite.attempt(
            session, program, exercise, tests, PUBLIC_SEED, self.records, seconds
        )
        if not attempt.failures:
            return exercise_result(exercise, attempt)
        if broken:  # there is no reference here to stand in, so the failure says nothing yet
            return exercise_result(exercise, attempt, waits_for=broken)
        diagnosis = diagnose(attempt, self.fingerprints[exercise.name])
        return exercise_result(exercise, attempt, diagnosis, attempt.failures[0])
