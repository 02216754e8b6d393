"""Held-out data, cross-validation and the bootstrap. The caller supplies all randomness."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dl4nlp_ref.classification_metrics import Array


def train_dev_test(
    items: Sequence[Any], order: Sequence[int], n_dev: int, n_test: int
) -> tuple[list[Any], list[Any], list[Any]]:
    """Shuffle the items, and cut them into three lists: train, dev and test.

    order is a permutation: position i of the shuffled list holds items[order[i]]. Test is its last
    n_test items, dev the n_dev before those, and train the rest. Any of the three may be empty.

    >>> train_dev_test(["a", "b", "c", "d", "e"], [3, 0, 4, 1, 2], n_dev=1, n_test=2)
    (['d', 'a'], ['e'], ['b', 'c'])
    """
    ### BEGIN SOLUTION
    mixed = [items[position] for position in order]
    test_start = len(items) - n_test
    dev_start = test_start - n_dev
    return mixed[:dev_start], mixed[dev_start:test_start], mixed[test_start:]
    ### END SOLUTION


def k_fold(n: int, k: int) -> list[tuple[list[int], list[int]]]:
    """A list of k pairs (train, held_out) of ascending lists of the positions 0 to n - 1.

    The positions are cut into k consecutive chunks, where 2 <= k <= n. The first n % k chunks are
    one longer than the others. Pair i holds out chunk i, and trains on all other positions.

    >>> k_fold(5, 2)
    [([3, 4], [0, 1, 2]), ([0, 1, 2], [3, 4])]
    """
    ### BEGIN SOLUTION
    size, extra = divmod(n, k)
    positions, folds, start = list(range(n)), [], 0
    for fold in range(k):
        end = start + size + (fold < extra)
        folds.append((positions[:start] + positions[end:], positions[start:end]))
        start = end
    return folds
    ### END SOLUTION


def paired_bootstrap(
    metric: Callable[[list[Any], list[Any]], float],
    gold: Sequence[Any],
    a: Sequence[Any],
    b: Sequence[Any],
    resamples: Array,
) -> tuple[Array, float]:
    """How reliably system A scores higher than system B on test sets like this one.

    gold, a and b are lists that hold, for each of n items, the right answer and the two outputs.
    metric(golds, outputs) scores two such lists, and need not be a mean over the items. Each row
    of resamples, (n_resamples, n), lists the positions of one new test set, with repeats.

    Returns an array with A's score minus B's on each new test set, and the share of these sets on
    which A is not better. A tie is not better.

    >>> def hits(golds, outputs):
    ...     return sum(g == o for g, o in zip(golds, outputs))
    >>> paired_bootstrap(hits, ["x", "y"], ["x", "y"], ["x", "x"], np.array([[1, 1], [0, 0]]))
    (array([2, 0]), 0.5)
    """

    ### BEGIN SOLUTION
    def score(outputs: Sequence[Any], row: list[int]) -> float:
        return metric([gold[i] for i in row], [outputs[i] for i in row])

    leads = np.array([score(a, row) - score(b, row) for row in resamples.tolist()])
    return leads, float((leads <= 0).mean())
    ### END SOLUTION
