"""Scores for one label per item, all read off the confusion matrix. Weights are left out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def confusion_matrix(gold: Sequence[Any], predicted: Sequence[Any]) -> Array:
    """An array in which entry [i, j] counts the items of class i that are predicted as class j.

    gold and predicted are lists of one length, at least 1, that hold strings or else integers.
    The classes are the labels that occur in either list, in sorted order.

    >>> confusion_matrix(["yes", "no", "no", "no"], ["yes", "yes", "no", "yes"]).tolist()
    [[1, 2], [0, 1]]
    """
    ### BEGIN SOLUTION
    classes, numbers = np.unique([*gold, *predicted], return_inverse=True)
    rows, columns = numbers[: len(gold)], numbers[len(gold) :]
    confusion = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(confusion, (rows, columns), 1)
    return confusion
    ### END SOLUTION


def accuracy(confusion: Array) -> float:
    """The share of the items that are predicted right, from 0 to 1. There is at least one item.

    >>> accuracy(np.array([[5, 1], [1, 1]]))
    0.75
    """
    ### BEGIN SOLUTION
    return float(confusion.trace() / confusion.sum())
    ### END SOLUTION


def precision_recall(confusion: Array) -> tuple[Array, Array]:
    """The precision of each class and the recall of each class, as two arrays. 0 / 0 counts as 0.

    >>> precision_recall(np.array([[3, 0], [1, 0]]))
    (array([0.75, 0.  ]), array([1., 0.]))
    """
    ### BEGIN SOLUTION
    hits = confusion.diagonal()
    n_predicted, n_gold = confusion.sum(axis=0), confusion.sum(axis=1)
    # Where a total is 0 there are no hits either, so dividing by 1 gives the agreed 0.
    return hits / np.maximum(n_predicted, 1), hits / np.maximum(n_gold, 1)
    ### END SOLUTION


def f1(precision: float, recall: float) -> float:
    """The harmonic mean of two numbers from 0 to 1. It is 0 if either of them is, or both are.

    >>> f1(1.0, 0.25)
    0.4
    """
    ### BEGIN SOLUTION
    total = precision + recall
    return 2 * precision * recall / total if total else 0.0
    ### END SOLUTION


def macro_f1(confusion: Array) -> float:
    """The mean of the F1 scores of all classes. A class without a single hit counts, with 0.

    >>> macro_f1(np.array([[1, 0], [3, 0]]))
    0.2
    """
    ### BEGIN SOLUTION
    precisions, recalls = precision_recall(confusion)
    return float(sum(map(f1, precisions, recalls)) / len(confusion))
    ### END SOLUTION


def micro_f1(confusion: Array, classes: list[int] | None = None) -> float:
    """F1 from the true positives, false positives and false negatives of `classes`, added up.

    classes lists one or more different row numbers. None stands for all. A confusion with a class
    that is not listed is still an error of the class that is. 0 / 0 counts as 0.

    >>> micro_f1(np.array([[90, 1, 0], [2, 1, 0], [1, 0, 2]]), classes=[1, 2])
    0.6
    """
    ### BEGIN SOLUTION
    chosen = slice(None) if classes is None else classes
    hits = confusion.diagonal()[chosen].sum()
    n_predicted, n_gold = confusion[:, chosen].sum(), confusion[chosen].sum()
    return float(f1(hits / max(n_predicted, 1), hits / max(n_gold, 1)))
    ### END SOLUTION


def cohens_kappa(confusion: Array) -> float:
    """How far two raters agree beyond chance. One rater's labels are the rows, the other's columns.

    Chance agreement comes from each rater's own label frequencies, and is below 1. The result is
    negative if they agree less often than that.

    >>> cohens_kappa(np.array([[3, 1], [1, 3]]))
    0.5
    """
    ### BEGIN SOLUTION
    shares = confusion / confusion.sum()
    observed, by_chance = shares.trace(), shares.sum(axis=1) @ shares.sum(axis=0)
    return float((observed - by_chance) / (1 - by_chance))
    ### END SOLUTION
