"""The check under each exercise of a notebook, in Jupyter, Colab or VS Code."""

import linecache
import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.error import UsageError
from IPython.display import display
from msgspec.structs import replace

import __main__
from autograder.errors import UserError
from autograder.grading.local import Checker
from autograder.program import Program
from autograder.reports.pages import exercise_display
from autograder.results import ExerciseResult, Failure

__all__ = ["check_exercise"]
_FOLDER = Path.cwd()  # an experiment may change it later


def check_exercise(name: str) -> None:
    """Run the public tests of an exercise on its definition in this kernel, and show the result."""
    stage = os.environ.get("NBGRADER_EXECUTION")
    if stage == "autograde":  # the hidden part of the cell gives the result
        return
    result = _live_result(name)
    display(exercise_display(result), raw=True)
    if stage == "validate" and result.status != "passed":
        raise AssertionError(exercise_display(result)["text/plain"])


def _live_result(name: str) -> ExerciseResult:
    live = vars(__main__)
    try:
        checker = _checker()
        if name in checker.suite.tests and name not in live:
            raise UserError(f"`{name}` is not defined yet. Run its cell first.")
        sources = _sources(live, list(checker.suite.tests))
        blank = frozenset(checker.suite.tests.keys() - live.keys())
        program = Program(checker.spec.stem, (), {}, {}, sources, blank, frozenset())
        with _own_random_numbers(checker.spec.uses_torch):
            result = checker.run(program, [name], live)[-1]
    except UserError as error:
        raise UsageError(str(error)) from None  # shown without a traceback
    return replace(result, failures=tuple(_without(sources, f) for f in result.failures))


@cache
def _checker() -> Checker:
    return Checker(_FOLDER if (_FOLDER / "public.snapshot").exists() else Path.cwd())


def _sources(live: dict[str, Any], graded: list[str]) -> dict[str, str]:
    """The cells and files in which the student's functions and methods were written."""
    files = set()
    for name, value in list(live.items()):
        if name in graded or getattr(value, "__module__", None) == "__main__":
            members = vars(value).values() if isinstance(value, type) else [value]
            files |= {m.__code__.co_filename for m in members if hasattr(m, "__code__")}
    return {file: "".join(linecache.getlines(file)) for file in files}


def _without(sources: dict[str, str], failure: Failure) -> Failure:
    """A kernel's name for a cell means nothing to its user."""
    observation = failure.observation
    for file in sources:
        name = file.removeprefix("<").removesuffix(">")
        observation = observation.replace(f"{name}, line", "line")
    return Failure(failure.claim, observation)


@contextmanager
def _own_random_numbers(uses_torch: bool) -> Iterator[None]:
    """The tests seed the generators, which the student's experiments should not notice."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if uses_torch:
            import torch

            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield
