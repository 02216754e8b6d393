"""Turn an attempt into what the student and the staff read."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.results import Example, ExerciseResult, Failure, Grid
from autograder.spec import Exercise
from autograder.suite.behaviour import behaviour
from autograder.suite.outcome import Outcome
from autograder.suite.runner import SuiteRun
from autograder.values import wire

MAX_ROWS, MAX_COLUMNS = 12, 16
MAX_TEXT = 300


def not_attempted(exercise: Exercise) -> ExerciseResult:
    return ExerciseResult(exercise.name, "not_attempted", 0, exercise.points)


def exercise_result(
    exercise: Exercise,
    attempt: SuiteRun,
    diagnosis: str | None = None,
    public: Outcome | None = None,
    stand_ins: Sequence[str] = (),
    waits_for: Sequence[str] = (),
) -> ExerciseResult:
    """`public` is a failure on public inputs, from a process that has seen no others."""
    failures = attempt.failures
    details = [f"{f.test}\n{f.traceback}" for f in failures[:1] if f.traceback]
    if failures and attempt.output:
        details.append(f"Printed:\n{attempt.output}")
    return ExerciseResult(
        exercise.name,
        attempt.status,
        0 if failures else exercise.points,
        exercise.points,
        diagnosis,
        tuple(dict.fromkeys(Failure(f.claim, f.observation) for f in failures)),
        tuple(stand_ins),
        tuple(waits_for),
        _example(public) if public else None,
        "\n\n".join(details),
        *(behaviour(attempt) if failures else ("", ())),
    )


def _example(outcome: Outcome) -> Example | None:
    if outcome.message:
        return Example(outcome.claim, outcome.observation, outcome.message[:MAX_TEXT])
    mismatch = outcome.mismatch
    if mismatch is None or mismatch.expected is None:
        return None
    expected, actual = mismatch.expected, mismatch.actual
    if not all(isinstance(x, np.ndarray) and x.size > 1 for x in (expected, actual)):
        text = f"expected {_brief(expected)}\nbut got  {_brief(actual)}"
        return Example(outcome.claim, outcome.observation, text)
    # Show the matrix that is most wrong.
    index = (0,) * (expected.ndim - 2)
    if expected.shape == actual.shape and expected.ndim > 2:
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(np.abs(np.subtract(expected, actual, dtype=float)), nan=np.inf)
        worst = np.where(expected == actual, 0, gaps).argmax()
        index = tuple(map(int, np.unravel_index(worst, gaps.shape)))[:-2]
    caption = mismatch.where + (f", at index {list(index)}" if index else "")
    shown = actual[index if expected.shape == actual.shape else (0,) * (actual.ndim - 2)]
    return Example(outcome.claim, caption, "", _grid(expected[index]), _grid(shown))


def _grid(array: np.ndarray) -> Grid:
    rows = np.atleast_2d(array)[:MAX_ROWS, :MAX_COLUMNS].astype(float).tolist()
    return [[float(f"{x:.6g}") if math.isfinite(x) else None for x in row] for row in rows]


def _brief(value: Any) -> str:
    def small(leaf: Any) -> Any:
        if isinstance(leaf, np.ndarray):
            return leaf.tolist() if 0 < leaf.size <= 100 else f"array of shape {leaf.shape}"
        return leaf

    printer = reprlib.Repr()
    printer.maxlist = printer.maxtuple = printer.maxdict = printer.maxset = 12
    printer.maxstring = 80
    printer.maxlevel = 4
    return printer.repr(wire.map_leaves(small, value))[:MAX_TEXT]
