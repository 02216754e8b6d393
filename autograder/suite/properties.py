"""Properties that sequence models share. They compare a submission with itself.

A constant function has most of them, so they go beside a comparison with the reference.
Sequences are (batch, position, ...) tensors or arrays.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.values.compare import compare, plain
from autograder.values.mismatch import Mismatch, Subject, Tolerance, violation


def no_look_ahead(function: Callable[[Any], Any], x: Any, other: Any) -> None:
    """Replacing the later positions of `x` by those of `other` leaves earlier outputs alone."""
    __tracebackhide__ = True
    before = _output(function(x), x.shape[:2])
    for cut in sorted({1, x.shape[1] - 1}):
        after = _output(function(_mix(x, other, np.s_[:, cut:])), x.shape[:2])
        _same(before[:, :cut], after[:, :cut], "An output changes when a later position changes.")


def ignores_padding(
    function: Callable[[Any], Any], x: Any, other: Any, keep: Any, per_position: bool = True
) -> None:
    """Where `keep` (batch, position) is False, `x` can be replaced by `other` to no effect.

    If the output is `per_position`, what it holds at the padded positions is not compared.
    """
    __tracebackhide__ = True
    leading = x.shape[: 2 if per_position else 1]
    before, after = (_output(function(y), leading) for y in (x, _mix(x, other, ~keep)))
    where = plain(keep) if per_position else ...
    _same(before[where], after[where], "The output changes when the padding changes.")


def independent_rows(function: Callable[..., Any], *batches: Any) -> None:
    """The first and last rows of a batch give the same output alone as in company."""
    __tracebackhide__ = True
    size = len(batches[0])
    together = _output(function(*batches), (size,))
    for row in (0, size - 1):
        alone = _output(function(*(batch[row : row + 1] for batch in batches)), (1,))
        _same(together[row : row + 1], alone, "A row's output depends on the rest of its batch.")


def random_only_in_training(module: Any, *args: Any) -> None:
    """Two calls differ after `train()` and agree after `eval()`. Give it room to differ."""
    __tracebackhide__ = True
    module.eval()
    _same(_output(module(*args)), _output(module(*args)), "Two calls differ in evaluation mode.")
    module.train()
    if np.array_equal(_output(module(*args)), _output(module(*args))):
        raise violation("Two calls agree in training mode, where they should differ.")


def _mix(x: Any, other: Any, where: Any) -> Any:
    mixed = x * 1
    mixed[where] = other[where]
    return mixed


def _output(value: Any, leading: tuple[int, ...] = ()) -> np.ndarray:
    array = plain(value)
    if not isinstance(array, np.ndarray) or array.shape[: len(leading)] != tuple(leading):
        raise violation("The output does not have the stated shape.")
    if np.isnan(array).any():
        raise violation("The output contains NaN.")
    return array


def _same(first: np.ndarray, second: np.ndarray, otherwise: str) -> None:
    __tracebackhide__ = True
    try:
        compare(first, second, Subject("the output"), Tolerance())
    except Mismatch as mismatch:
        raise violation(otherwise, margin=mismatch.margin) from None
