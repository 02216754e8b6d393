"""Checks for random functions and training runs, whose results cannot be compared draw by draw."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from autograder.sandbox.faults import SubmissionError
from autograder.values.compare import plain
from autograder.values.mismatch import Mismatch, MismatchKind, Subject, Tolerance, violation

FALSE_FAILURE = 1e-9
# `verify` wants a mistake to miss by 10 tolerances. For a rate, twice the allowed gap is as safe.
WIDE = 10 / 2**2


class OverBudget(SubmissionError):
    """Passes through the submission's code, which may not catch it, and fails the test."""


def rates(draws: Any, probabilities: Mapping[Any, float], what: str = "the draws") -> None:
    """Independent `draws` take each value with its probability, and no other value.

    By Chernoff's bound, a frequency f among n draws with probability p has n KL(f || p) > t with
    probability below 2 exp(-t). So right code fails less than once in 1 / FALSE_FAILURE runs.
    """
    __tracebackhide__ = True
    values = _values(draws)
    support(values, [value for value, p in probabilities.items() if p > 0], what)
    threshold = math.log(2 * len(probabilities) / FALSE_FAILURE)
    count = len(values)
    expected = np.array(list(probabilities.values()), dtype=np.float64)
    found = np.array([(values == value).mean() for value in probabilities])
    surprise = [count * _divergence(f, p) / threshold for f, p in zip(found, expected, strict=True)]
    worst = int(np.argmax(surprise))
    if surprise[worst] > 1:
        raise Mismatch(
            MismatchKind.PROPERTY,
            Subject(f"the rates of {what}"),
            f"Among {what}, an outcome that is due {expected[worst]:.1%} of the time "
            f"occurs {found[worst]:.1%} of the time.",
            WIDE * surprise[worst],
            expected,
            found,
            # Two samples of one mistake lie this close: about five deviations of their difference.
            Tolerance(relative=min(1.0, 1.2 / math.sqrt(count)), floor=1.0),
        )


def support(draws: Any, allowed: Collection[Any], what: str = "the draws") -> None:
    """Nothing is ever drawn that is not in `allowed`."""
    __tracebackhide__ = True
    if not np.isin(_values(draws), list(allowed)).all():
        raise violation(f"Among {what} is a value that must never occur.")


def reaches(value: Any, what: str, at_least: float = -math.inf, at_most: float = math.inf) -> None:
    """A measure of quality, which the test has computed, is good enough."""
    __tracebackhide__ = True
    value = float(value)
    if not at_least <= value <= at_most:
        goal = (
            f"at least {at_least:.3g}"
            if at_least > -math.inf and not value >= at_least
            else f"at most {at_most:.3g}"
        )
        raise Mismatch(MismatchKind.VALUE, Subject(what), f"is {value:.3g}, and should be {goal}")


def budget(function: Callable[..., Any], calls: int, what: str) -> Callable[..., Any]:
    """A callback that the submission may call at most `calls` times. `what` names it."""
    used = 0

    def counted(*args: Any, **kwargs: Any) -> Any:
        nonlocal used
        used += 1
        if used > calls:
            raise OverBudget(f"It calls {what} more than {calls} times.")
        return function(*args, **kwargs)

    return counted


def _values(draws: Any) -> np.ndarray:
    values = np.asarray(plain(draws)).ravel()
    if not values.size or values.dtype == object:
        raise violation("There are no draws of the stated form.")
    return values


def _divergence(f: float, p: float) -> float:
    terms = ((f, p), (1 - f, 1 - p))
    return sum(a * math.log(a / b) if b > 0 else math.inf for a, b in terms if a > 0)
