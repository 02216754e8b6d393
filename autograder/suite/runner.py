"""Collect an assignment's tests once, and run them on one program after another."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from autograder.errors import GraderError, UserError
from autograder.program import Program
from autograder.results import Verdict
from autograder.sandbox.faults import SubmissionError
from autograder.sandbox.memo import Memo
from autograder.sandbox.session import Session
from autograder.sandbox.tape import Tape
from autograder.spec import Exercise, Spec
from autograder.suite import fixtures
from autograder.suite.context import Records, TestContext
from autograder.suite.outcome import Outcome, failure

# Each of these would cost time in every test, or take over something that belongs to the process.
UNUSED_PLUGINS = (
    *("cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging"),
    *("stepwise", "terminal", "terminalprogress", "threadexception", "unittest"),
    *("unraisableexception", "warnings", "setuponly", "setupplan", "subtests"),
)
PLAIN_MARKS = ("exercise", "parametrize")
FINAL: tuple[Verdict, ...] = ("forbidden", "timeout", "crashed", "not_attempted")


@dataclass(frozen=True)
class Test:
    name: str
    exercise: str
    claim: str
    public: bool
    item: pytest.Function


@dataclass(frozen=True)
class SuiteRun:
    """One exercise's tests on one program."""

    outcomes: tuple[Outcome, ...]
    output: str = ""
    records: Records = field(default_factory=dict)
    tapes: dict[str, Tape] = field(default_factory=dict)

    @property
    def failures(self) -> list[Outcome]:
        """The most telling first."""
        failed = [outcome for outcome in self.outcomes if outcome.status != "passed"]
        return sorted(failed, key=lambda outcome: outcome.status not in FINAL[:3])

    @property
    def status(self) -> Verdict:
        return self.failures[0].status if self.failures else "passed"

    @property
    def margin(self) -> float:
        return max(outcome.margin for outcome in self.outcomes)


class Suite:
    def __init__(self, spec: Spec, public: Path, hidden: Path | None = None) -> None:
        self.spec = spec
        self.tests: dict[str, list[Test]] = {exercise.name: [] for exercise in spec.exercises}
        names = set()
        for item in _collect([public, hidden] if hidden else [public]):
            where = f"{item.path}: {item.name}"
            exercise = exercise_of(item)
            if exercise not in self.tests:
                raise UserError(
                    f"{where} needs @pytest.mark.exercise with one of: {', '.join(self.tests)}."
                )
            if not (claim := inspect.getdoc(item.function)):
                raise UserError(f"{where} needs a docstring. It is the line that students read.")
            if item.name in names:
                raise UserError(f"{where} has the name of a public test. Rename one of them.")
            names.add(item.name)
            claim = " ".join(claim.split("\n\n")[0].split())
            self.tests[exercise].append(
                Test(item.name, exercise, claim, item.path.name == public.name, item)
            )
        for name, tests in self.tests.items():
            if not any(test.public for test in tests):
                raise UserError(f"{public} has no test of the exercise `{name}`.")

    def public(self, exercise: Exercise) -> list[Test]:
        return [test for test in self.tests[exercise.name] if test.public]

    def attempt(
        self,
        session: Session,
        program: Program,
        exercise: Exercise,
        tests: Sequence[Test],
        seed: str,
        records: Records | None,
        seconds: float | None = None,
        stand_ins: Mapping[str, Callable[..., Any]] | None = None,
        tapes: Mapping[str, Tape] | None = None,
        memo: Memo | None = None,
        until_failure: bool = False,
    ) -> SuiteRun:
        """Run `tests` on the program that `session` has loaded. Without `records`, make them."""
        session.open(exercise, seconds or exercise.seconds, stand_ins, memo)
        outcomes = []
        made: Records = {}
        taped: dict[str, Tape] = {}
        for test in tests:
            context = TestContext(session, test.name, seed, records)
            try:
                # On the very replies that the reference gave, a test can only pass again.
                if not (tapes and tapes[test.name].requests and session.play(tapes[test.name])):
                    _run(test.item, context)
                    if context.checks < len(context.record):
                        raise AssertionError("Some checks made of the reference were left out.")
                if test is tests[-1]:
                    session.transport.audit()
                outcomes.append(Outcome(test.name, test.claim, margin=context.margin))
                made[test.name], taped[test.name] = context.record, context.tape
            except (GraderError, MemoryError, OSError):
                raise
            except (pytest.skip.Exception, pytest.xfail.Exception):
                raise GraderError(f"{test.name} was skipped, so it proves nothing.") from None
            except (Exception, SubmissionError, pytest.fail.Exception) as error:
                outcomes.append(failure(test.name, test.claim, error, exercise, program))
                if until_failure or outcomes[-1].status in FINAL or not session.transport.alive:
                    break
        return SuiteRun(tuple(outcomes), session.transport.output, made, taped)


def exercise_of(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("exercise")
    return marker.args[0] if marker and marker.args else None


@cache
def _is_plain(item: pytest.Function) -> bool:
    """Whether running the test takes no more than calling it."""
    marks = list(item.iter_markers())
    if item.cls or any(m.name not in PLAIN_MARKS or m.kwargs.get("indirect") for m in marks):
        return False
    definitions = item._fixtureinfo.name2fixturedefs
    homes = {definition.func.__module__ for name in definitions for definition in definitions[name]}
    # pytest makes a fixture of its own for each direct parameter.
    return "request" not in item._fixtureinfo.argnames and homes <= {
        fixtures.__name__,
        "_pytest.python",
    }


def _run(item: pytest.Function, context: TestContext) -> None:
    """pytest's protocol without its reports, which cost more than most tests."""
    # So does its set-up, which a test with nothing but our fixtures and parameters can skip.
    known = {"impl": context.impl, "rand": context.rand, "expect": context.expect}
    known |= item.callspec.params if hasattr(item, "callspec") else {}
    if _is_plain(item):
        item.obj(**{name: known[name] for name in item._fixtureinfo.argnames})
        return
    item.stash[fixtures.CONTEXT] = context
    item._initrequest()
    hook = item.config.hook
    try:
        hook.pytest_runtest_setup(item=item)
        item.runtest()
    finally:
        hook.pytest_runtest_teardown(item=item, nextitem=None)


class _Collector:
    @staticmethod
    def pytest_exception_interact(node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo is not None
        error = call.excinfo.value.__cause__ or call.excinfo.value
        raise UserError(f"{node.path} cannot be loaded: {type(error).__name__}: {error}")


def _collect(files: list[Path]) -> list[pytest.Function]:
    for file in files:
        if not file.is_file():
            raise UserError(f"{file} is missing.")
    folder = files[0].parent.resolve()
    arguments = ["-c", os.devnull, "--rootdir", str(folder), "--noconftest", "--assert=plain"]
    arguments += ["--disable-plugin-autoload", *(f"-pno:{name}" for name in UNUSED_PLUGINS)]
    # Every assignment has modules of these names, so they may not stay importable.
    path = sys.path.copy()
    shadowed = {file.stem: sys.modules.pop(file.stem) for file in files if file.stem in sys.modules}
    try:
        config = pytest.Config.fromdictargs({"verbose": 0}, arguments)
        config.pluginmanager.register(fixtures)
        config.pluginmanager.register(_Collector())
        config._do_configure()
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        items = session.perform_collect([str(folder / file.name) for file in files])
    finally:
        sys.path[:] = path
        for file in files:
            sys.modules.pop(file.stem, None)
        sys.modules.update(shadowed)
    return [item for item in items if isinstance(item, pytest.Function)]
