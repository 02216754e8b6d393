"""Say in one sentence what can be seen of a wrong value."""

from collections.abc import Set
from typing import Any

import numpy as np

MAX_SHOWN_AXES, MAX_SHOWN_SIZE = 6, 99_999
JUST_WRONG = "has the right shape and the wrong values"
KINDS: dict[type, str] = {
    type(None): "None",
    **dict.fromkeys((bool, int, float), "a number"),
    **{kind: f"a {kind.__name__}" for kind in (list, tuple, dict, set)},
    str: "a string",
    bytes: "bytes",
}


def sentence(what: str, predicate: str) -> str:
    return f"{what[0].upper()}{what[1:]} {predicate}."


def wrong_kind(what: str, expected: Any, actual: Any) -> str:
    found, wanted = _kind(actual), _kind(expected)
    if isinstance(expected, tuple):
        wanted += f" of {len(expected)}"
    hint = ". Is a `return` missing?" if actual is None and what == "the output" else "."
    return sentence(what, f"is {found}, not {wanted}")[:-1] + hint


def wrong_members(what: str, noun: str, expected: Set[Any], actual: Set[Any]) -> str:
    missing, extra = len(expected - actual), len(actual - expected)
    return sentence(what, f"has the wrong {noun}: {missing} missing, {extra} too many")


def difference(expected: np.ndarray, actual: np.ndarray, allowed: float) -> str:
    """What is wrong with `actual`, as the rest of a sentence about it."""
    exact = expected.dtype.kind != "f"
    expected, actual = expected.astype(np.float64), actual.astype(np.float64)

    def close(a: np.ndarray, b: np.ndarray = expected) -> bool:
        return a.shape == b.shape and bool(np.isclose(a, b, rtol=0, atol=allowed).all())

    with np.errstate(all="ignore"):
        if actual.ndim > 1 and close(actual.swapaxes(-1, -2)):
            return "is transposed"
        if actual.shape != expected.shape:
            return f"has {_shape(actual)}, not {expected.shape}"
        if np.isnan(actual).any():
            return "contains NaN" if actual.ndim else "is NaN"
        if (np.isinf(actual) & np.isfinite(expected)).any():
            return "contains an infinity where a finite value is due"
        if not actual.any():
            return "is all zeros" if actual.ndim else "is zero"
        if close(-actual):
            return "has the wrong sign"
        if not actual.ndim:
            return "has the wrong value"
        # With fewer distinct values, a factor or an offset fits by chance.
        if len(np.unique(expected[expected != 0])) > 2 and np.isfinite(expected).all():
            factor = (actual * expected).sum() / (expected * expected).sum()
            if close(actual / factor):
                return f"is off by a constant factor: it is {factor:.4g} times the right value"
            if close(actual - (actual - expected).mean()):
                return "is off by the same amount everywhere"
        if close(np.sort(actual, axis=None), np.sort(expected, axis=None)):
            return "has the right values in the wrong places"
        if actual.ndim > 1 and not exact:
            for depth, unit in ((1, "item of the batch"), (actual.ndim - 1, "row")):
                rows = np.isclose(actual, expected, rtol=0, atol=allowed)
                right = rows.reshape(int(np.prod(actual.shape[:depth])), -1).all(axis=1)
                if right[0] and not right[1:].any() and (unit == "row" or actual.ndim > 2):
                    return f"is right in the first {unit} only"
    return JUST_WRONG


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "an array" if value.ndim else "a number"
    return KINDS.get(type(value), "some other object")


def _shape(array: np.ndarray) -> str:
    # An empty array can have any shape, so a shape could be made to spell out a hidden input.
    if array.ndim > MAX_SHOWN_AXES or max(array.shape, default=0) > MAX_SHOWN_SIZE:
        return "a very different shape"
    return f"shape {array.shape}"
