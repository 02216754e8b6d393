"""Supply the fixtures when plain `pytest` runs a suite on one submission."""

import sys
from contextlib import ExitStack, closing
from pathlib import Path

import cloudpickle
import pytest

from autograder.course import manifest
from autograder.course.assignment import Course
from autograder.grading.start import open_grader, sandbox_for
from autograder.intake.own import read_work
from autograder.sandbox.session import Session
from autograder.sandbox.transport import InProcessTransport
from autograder.spec import Exercise
from autograder.suite.context import PUBLIC_SEED, Records, TestContext
from autograder.suite.snapshot import read_snapshot
from autograder.values.compare import Mismatch


class Bridge:
    """In a student's folder, the student's work. In a staff folder, `--submission`."""

    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self.stack = ExitStack()
        config.add_cleanup(self.stack.close)
        work = config.getoption("submission")
        work = config.invocation_params.dir / work if work else None
        self.grader = None
        self.local: Session | None = None
        self.exercise = ""  # the last that ran
        if (folder / manifest.FILE).exists():
            assignment = Course.at(folder.parent.parent).assignment(folder.name)
            self.spec, self.seed = assignment.spec, config.getoption("hidden_seed")
            in_process = config.getoption("in_process")
            confined = True if work and not in_process else None
            sandbox = self.stack.enter_context(sandbox_for(assignment, confined))
            self.grader = self.stack.enter_context(open_grader(assignment, sandbox, self.seed))
            own = read_work(self.spec, work).loaded if work else None
            self.program = own.program if own else self.grader.key.program()
        else:
            snapshot = read_snapshot(folder)
            self.spec, self.seed = snapshot.spec, PUBLIC_SEED
            self.program = read_work(self.spec, work or folder).loaded.program
            self.snapshot_records = snapshot.records
            in_process = True
        if in_process:
            self.local = self.stack.enter_context(
                closing(Session(InProcessTransport(transparent=True), self.spec))
            )
            self.local.load(self.program)
        for module in list(sys.modules.values()):
            # The submission's process cannot import a test file, so its helpers go by value.
            file = vars(module).get("__file__") if hasattr(module, "__dict__") else None
            if (
                file
                and module.__name__.rpartition(".")[2].startswith("test_")
                and Path(file).parent == folder
            ):
                cloudpickle.register_pickle_by_value(module)

    def context(self, test: str, name: str) -> TestContext:
        exercise = self.spec.exercise(name)
        session = self.local
        if session is None:
            assert self.grader is not None
            if self.exercise != name:
                self.grader.student.vacate()
            session = self.grader.student.session(self.program)
        session.open(exercise, exercise.seconds)
        self.exercise = name
        return TestContext(session, test, self.seed, self._records(exercise))

    def _records(self, exercise: Exercise) -> Records:
        return (
            self.grader.key.records(exercise, self.seed) if self.grader else self.snapshot_records
        )


def explain(error: AssertionError) -> None:
    """Add the values to a failed comparison. Whoever runs pytest may see them."""
    if isinstance(error, Mismatch):
        error.args = (error.observation,)
        if error.expected is not None:
            error.add_note(f"expected:\n{error.expected!r}\nactual:\n{error.actual!r}")
