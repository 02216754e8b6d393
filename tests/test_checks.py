"""Comparisons, and the ready-made checks for random functions and sequence models."""

from math import factorial

import numpy as np
import pytest
import torch
from scipy.stats import binom

from autograder.suite import properties, statistics
from autograder.values.compare import compare
from autograder.values.mismatch import Mismatch, Subject, Tolerance

X, OTHER = torch.randn(2, 3, 5, 4, generator=torch.Generator().manual_seed(0))
KEEP = torch.arange(5) < torch.tensor([[3], [5], [2]])


def fails(check, *args, **kwargs):
    try:
        check(*args, **kwargs)
    except Mismatch:
        return True
    return False


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (0.5, np.array(0.5, np.float32)),
        (np.array(0.5), 0.5),
        (0.5, np.array([0.5])),
        (3, 3.0),
        (0.0, 1e-10),
        ([1, (2, "a")], (1, [2, "a"])),
        ([1, 2], np.array([1, 2])),
        (np.eye(2), [[1, 0], [0, 1]]),
        (np.eye(2), list(np.eye(2))),
        ([0.1, 0.2, 0.3], [np.array(0.1), 0.2, 0.3]),
        (np.array([-np.inf, 1.0]), np.array([-np.inf, 1.00001])),
        ({"a": 1.0, "b": 2.0}, {"b": 2.0, "a": 1.00001}),
        (np.array([1 + 2j, 3j]), np.array([1 + 2j, 3.00001j], np.complex64)),
        (np.array([1.0, 2.0]), np.array([1 + 0j, 2])),
        (factorial(20), np.array(factorial(20))),
        (factorial(30), factorial(30)),
        (1e30, 10**30),
        (np.array([True, False]), [True, False]),
    ],
)
def test_these_are_the_same(expected, actual):
    assert compare(expected, actual, Subject("it"), Tolerance()) <= 1


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (np.ones((2, 3)), np.ones(3)),
        (np.ones(3), 1.0),
        (np.ones(3), np.array([1, np.nan, 1])),
        (np.array([-np.inf, 1.0]), np.array([-1e9, 1.0])),
        (np.array([-np.inf, 1.0]), np.array([-np.inf, 1.01])),
        (np.array([True, False]), np.array([True, True])),
        (np.array([200], np.uint8), np.array([-56], np.int8)),
        (100_000, 100_001),
        (1.0, "1.0"),
        (1.0, [[1.0], [1.0, 2.0]]),
        (0.0, None),
        (None, 0),
        ([], None),
        (["a", "b"], "ab"),
        ({"a": 1}, {"a": 1, "b": 0}),
        ({1}, {1, 2}),
        (np.array([1 + 2j, 3j]), np.array([1 - 2j, -3j])),
        (np.array([1.0, 2.0]), np.array([1 + 1j, 2])),
        (1j, -1j),
        (factorial(20), factorial(20) + 1),
        (factorial(30), factorial(30) + 1),
        (factorial(30), float(factorial(30))),
        ([1, factorial(30)], [1, factorial(30) + 1]),
        (np.array([factorial(20)]), np.array([factorial(20) + 1])),
        (np.array([-(2**63)]), np.array([1 - 2**63])),
        (2**53, 2**53 + 1),
        (1.0, 10**400),
        (np.array([True, False]), np.array([1.0, 0.0])),
        (np.array([True, False]), np.array([1, 0])),
        ([True, False], [1, 0]),
    ],
)
def test_these_differ(expected, actual):
    assert fails(compare, expected, actual, Subject("it"), Tolerance())


@pytest.mark.parametrize(("count", "p"), [(50, 0.5), (1000, 0.15), (1000, 0.002)])
def test_right_rates_fail_less_often_than_stated(count, p):
    """The exact probability of all the outcomes that the check rejects."""
    rates = {True: p, False: 1 - p}
    rejected = [k for k in range(count + 1) if fails(statistics.rates, np.arange(count) < k, rates)]
    assert 0 < binom.pmf(rejected, count, p).sum() < statistics.FALSE_FAILURE


def test_wrong_rates_and_impossible_draws_fail():
    draws = np.random.default_rng(0).choice(3, 2000, p=[0.8, 0.02, 0.18])
    assert not fails(statistics.rates, draws, {0: 0.8, 1: 0.02, 2: 0.18})
    assert fails(statistics.rates, draws, {0: 0.8, 1: 0.1, 2: 0.1})
    assert fails(statistics.rates, [], {0: 1.0})
    assert fails(statistics.support, draws, [0, 2])


def test_quality_must_be_reached_within_the_budget():
    assert not fails(statistics.reaches, 0.9, "the accuracy", at_least=0.8)
    assert fails(statistics.reaches, 0.7, "the accuracy", at_least=0.8)
    assert fails(statistics.reaches, float("nan"), "the loss", at_most=1)
    once = statistics.budget(abs, 1, "f")
    assert once(-2) == 2
    with pytest.raises(statistics.OverBudget):
        once(-2)


def test_looking_ahead_is_seen():
    assert not fails(properties.no_look_ahead, lambda x: x.cumsum(1), X, OTHER)
    assert fails(properties.no_look_ahead, lambda x: x.roll(-1, 1), X, OTHER)


def test_attending_to_padding_is_seen():
    assert not fails(properties.ignores_padding, lambda x: x.cumsum(1), X, OTHER, KEEP)
    assert fails(properties.ignores_padding, lambda x: x.mean(1), X, OTHER, KEEP, False)


def test_statistics_over_the_batch_are_seen():
    assert not fails(properties.independent_rows, lambda x: x - x.mean(1, keepdim=True), X)
    assert fails(properties.independent_rows, lambda x: x - x.mean(0), X)


def test_dropout_that_ignores_the_mode_is_seen():
    class AlwaysOn(torch.nn.Dropout):
        def forward(self, x):
            return torch.nn.functional.dropout(x)

    torch.manual_seed(0)
    assert not fails(properties.random_only_in_training, torch.nn.Dropout(), X)
    assert fails(properties.random_only_in_training, AlwaysOn(), X)
    assert fails(properties.random_only_in_training, torch.nn.Identity(), X)
