"""The answer key: what the reference and each known mistake give on the tests."""

from collections.abc import Sequence
from functools import cache

from autograder.course.assignment import Assignment
from autograder.errors import GraderError
from autograder.intake.link import with_definition
from autograder.intake.load import load_text
from autograder.mistakes import Edit
from autograder.program import Program
from autograder.sandbox.process import ChildProcess
from autograder.spec import Exercise
from autograder.suite.context import PUBLIC_SEED, Records
from autograder.suite.diagnose import Fingerprint, fingerprint
from autograder.suite.runner import Suite, SuiteRun, Test

# The course's own code is not being graded, so a slow moment must not fail it.
PATIENCE = 10


class AnswerKey:
    """Works each part out when it is first needed. Only the course's own code sits in its process.

    The public seed goes with the public tests, and any other seed with all tests.
    """

    def __init__(self, assignment: Assignment, suite: Suite, process: ChildProcess) -> None:
        self.assignment, self.suite, self.process = assignment, suite, process
        self.program = cache(self._program)
        self.recording = cache(self._recording)
        self.mistaken = cache(self._mistaken)
        self.fingerprints = cache(self._fingerprints)

    def tests(self, exercise: Exercise, seed: str) -> Sequence[Test]:
        return (
            self.suite.public(exercise) if seed == PUBLIC_SEED else self.suite.tests[exercise.name]
        )

    def records(self, exercise: Exercise, seed: str) -> Records:
        return self.recording(exercise, seed).records

    def attempt(
        self, program: Program, exercise: Exercise, seed: str, seconds: float | None = None
    ) -> SuiteRun:
        return self.run(program, exercise, seed, self.records(exercise, seed), seconds)

    def prepare(self, seed: str) -> None:
        """Do now what would otherwise fail for every student in turn."""
        self.assignment.mistakes  # noqa: B018
        for exercise in self.assignment.spec.exercises:
            self.records(exercise, seed)

    def _program(self, edit: Edit | None = None) -> Program:
        source = self.assignment.source
        if edit is None:
            return load_text(self.assignment.spec, source.text())
        text = source.definition(edit.exercise).edited(edit)
        return with_definition(self.program(), edit.exercise, text)

    def _recording(self, exercise: Exercise, seed: str) -> SuiteRun:
        attempt = self.run(self.program(), exercise, seed, None, PATIENCE * exercise.seconds)
        for failure in attempt.failures:
            raise GraderError(
                f"The reference of {self.assignment.name} fails {failure.test}: "
                f"{failure.observation}\n{failure.traceback}".strip()
            )
        return attempt

    def _mistaken(self, exercise: Exercise, seed: str) -> list[SuiteRun]:
        mistakes = self.assignment.mistakes_of(exercise)
        return [self.attempt(self.program(mistake), exercise, seed) for mistake in mistakes]

    def _fingerprints(self, exercise: Exercise, seed: str) -> list[Fingerprint]:
        causes = (mistake.because for mistake in self.assignment.mistakes_of(exercise))
        return list(map(fingerprint, causes, self.mistaken(exercise, seed)))

    def run(
        self,
        program: Program,
        exercise: Exercise,
        seed: str,
        records: Records | None,
        seconds: float | None = None,
    ) -> SuiteRun:
        tests = self.tests(exercise, seed)
        return self.suite.attempt(
            self.process.session(program), program, exercise, tests, seed, records, seconds
        )
