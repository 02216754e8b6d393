"""Decide whether a submission's value is the reference's, and by what margin."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.values import observe, wire

NUMBERS = (bool, int, float)


@dataclass(frozen=True)
class Tolerance:
    """Floats may differ by `relative` times the largest expected entry, or times `floor`."""

    relative: float = 1e-4
    floor: float = 1e-2


class Mismatch(AssertionError):
    """A failed check. Its message is ours: it quotes no text and no data of the submission.

    `where` and `actual` are its fingerprint. `margin` is the error in units of the tolerance.
    """

    def __init__(
        self,
        observation: str,
        where: str = "",
        margin: float = math.inf,
        expected: Any = None,
        actual: Any = None,
        tolerance: Tolerance | None = None,
    ) -> None:
        super().__init__(observation)
        self.observation = observation
        self.where = where or observation
        self.margin = margin
        self.expected, self.actual = expected, actual
        self.tolerance = tolerance or Tolerance()


def plain(value: Any) -> Any:
    """`value` with NumPy arrays in the place of tensors."""
    return wire.map_leaves(_plain_leaf, value)


def _plain_leaf(leaf: Any) -> Any:
    if isinstance(leaf, np.generic):
        return leaf.item()
    return wire.to_numpy(leaf).copy() if wire.is_tensor(leaf) else leaf


def scale(array: np.ndarray) -> float:
    """The largest finite magnitude."""
    largest = float(np.abs(array).max(initial=0))
    return largest if largest < math.inf else scale(array[np.isfinite(array)])


def compare(expected: Any, actual: Any, what: str, tolerance: Tolerance) -> float:
    """The margin, at most 1, or a `Mismatch` about `what`."""
    __tracebackhide__ = True
    try:
        return _compare(expected, actual, what, tolerance)
    except Mismatch as mismatch:
        if not isinstance(mismatch.expected, np.ndarray) or not mismatch.expected.ndim:
            # One wrong token says little about its cause. The whole value says more.
            mismatch.where, mismatch.expected, mismatch.actual = what, expected, actual
        mismatch.tolerance = tolerance
        raise


def alike(first: Any, second: Any, tolerance: Tolerance) -> bool:
    """Whether two values agree, when neither need be right: here NaN agrees with NaN."""

    def without_nan(leaf: Any) -> Any:
        is_float = isinstance(leaf, float | np.ndarray) and np.asarray(leaf).dtype.kind == "f"
        return np.where(np.isnan(leaf), np.inf, leaf) if is_float else leaf

    first, second = wire.map_leaves(without_nan, (first, second))
    try:
        _compare(first, second, "it", tolerance)
    except Mismatch:
        return False
    return True


def _compare(expected: Any, actual: Any, what: str, tolerance: Tolerance) -> float:
    __tracebackhide__ = True
    if isinstance(expected, np.ndarray) or type(expected) in NUMBERS:
        if type(expected) is type(actual) and type(actual) in NUMBERS and expected == actual:
            return 0.0
        return _compare_numbers(np.asarray(expected), actual, what, tolerance)
    if isinstance(expected, list | tuple):
        if isinstance(actual, np.ndarray) and actual.ndim and _as_array(expected) is not None:
            actual = actual.tolist() if actual.ndim == 1 else list(actual)
        if not isinstance(actual, list | tuple):
            raise Mismatch(observe.wrong_kind(what, expected, actual))
        if len(actual) != len(expected):
            raise Mismatch(observe.sentence(what, f"has length {len(actual)}, not {len(expected)}"))
        if len(expected) > 2 and all(type(item) is float for item in expected):
            return _compare_numbers(np.asarray(expected), actual, what, tolerance)
        pairs = enumerate(zip(expected, actual, strict=True))
        return max(
            (_compare(e, a, _part(what, i, e), tolerance) for i, (e, a) in pairs), default=0.0
        )
    if isinstance(expected, dict):
        if not isinstance(actual, dict):
            raise Mismatch(observe.wrong_kind(what, expected, actual))
        if expected.keys() != actual.keys():
            raise Mismatch(observe.wrong_members(what, "keys", expected.keys(), actual.keys()))
        entry = what if what.startswith("an entry") else f"an entry of {what}"
        margins = (_compare(expected[key], actual[key], entry, tolerance) for key in expected)
        return max(margins, default=0.0)
    if type(actual) is not type(expected):
        raise Mismatch(observe.wrong_kind(what, expected, actual))
    if isinstance(expected, set) and expected != actual:
        raise Mismatch(observe.wrong_members(what, "members", expected, actual))
    if expected != actual:
        raise Mismatch(observe.sentence(what, "has the wrong value"))
    return 0.0


def _part(what: str, index: int, expected: Any) -> str:
    if isinstance(expected, np.ndarray) and not what.startswith(("item", "an ")):
        return f"item {index} of {what}"
    return what if what.startswith(("item", "an ")) else f"an item of {what}"


def _as_array(value: Any) -> np.ndarray | None:
    if isinstance(value, np.ndarray):
        return value
    scalars = wire.leaves(value)
    if all(type(x) in NUMBERS or (isinstance(x, np.ndarray) and not x.ndim) for x in scalars):
        try:
            array = np.asarray(value)
        except ValueError:  # ragged
            return None
        return array if array.dtype.kind in "biuf" else None
    return None


def _compare_numbers(expected: np.ndarray, given: Any, what: str, tolerance: Tolerance) -> float:
    __tracebackhide__ = True
    actual = _as_array(given)
    if actual is None and isinstance(given, list | tuple) and expected.ndim > 1:
        rows = [row.tolist() if isinstance(row, np.ndarray) else row for row in given]
        actual = _as_array(rows)
    if actual is None or (not expected.ndim and isinstance(given, list | tuple)):
        raise Mismatch(observe.wrong_kind(what, expected, given))
    if not expected.ndim and actual.size == 1:
        actual = actual.reshape(())
    # Whole numbers are exact. The tiny allowance only keeps the margin defined.
    exact = expected.dtype.kind != "f"
    allowed = 1e-9 if exact else tolerance.relative * max(scale(expected), tolerance.floor, 1e-30)
    margin = error(expected, actual) / allowed if actual.shape == expected.shape else math.inf
    if margin <= 1:
        return margin
    observation = observe.sentence(what, observe.difference(expected, actual, allowed))
    raise Mismatch(observation, what, margin, expected, actual)


def error(expected: np.ndarray, actual: np.ndarray) -> float:
    """The largest difference. Equal infinities agree, and NaN agrees with nothing."""
    with np.errstate(all="ignore"):
        gaps = np.abs(np.subtract(expected, actual, dtype=np.float64))
        largest = float(gaps.max(initial=0))
        if math.isnan(largest):
            largest = float(np.where(expected == actual, 0, gaps).max(initial=0))
    return math.inf if math.isnan(largest) else largest
