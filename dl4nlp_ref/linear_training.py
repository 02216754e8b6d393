"""Stochastic gradient descent for the linear classifier. The caller does the shuffling."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dl4nlp_ref.bag_of_words import Array
from dl4nlp_ref.loglinear import elastic_net, predict_sign

# A function like hinge_gradient: from (x, y, w, b) to the gradients of a mean loss by w and by b.
Gradient = Callable[[Array, Array, Array, float], tuple[Array, float]]


def decayed_rate(rate: float, decay: float, step: int) -> float:
    """rate / (1 + decay step). Steps are counted from 0, so the first one has the full rate.

    >>> [decayed_rate(6.0, 0.5, step) for step in range(3)]
    [6.0, 4.0, 3.0]
    """
    ### BEGIN SOLUTION
    return rate / (1 + decay * step)
    ### END SOLUTION


def online_sgd(
    gradient: Gradient, x: Array, y: Array, order: NDArray[np.int64], rate: float, decay: float
) -> tuple[Array, float]:
    """Start with w and b at 0, and take one step for each index in order. Returns the last (w, b).

    x is (n, d) and y is (n,). order holds indices of examples, and is longer than n if it spans
    several epochs. A step calls gradient(x, y, w, b) on a batch of that one example, with the
    shapes (1, d) and (1,), and moves w and b together against the result. Step number t, counted
    from 0 through all of order, has the rate decayed_rate(rate, decay, t).

    >>> def downhill(x, y, w, b):
    ...     return -x[0], -1.0
    >>> online_sgd(downhill, np.eye(2), np.ones(2), np.array([1, 0]), rate=1.0, decay=1.0)
    (array([0.5, 1. ]), 1.5)
    """
    ### BEGIN SOLUTION
    w, b = np.zeros(x.shape[1]), 0.0
    for step, i in enumerate(order):
        d_w, d_b = gradient(x[[i]], y[[i]], w, b)
        eta = decayed_rate(rate, decay, step)
        w, b = w - eta * d_w, b - eta * d_b
    return w, b
    ### END SOLUTION


def minibatch_sgd(
    gradient: Gradient,
    x: Array,
    y: Array,
    order: NDArray[np.int64],
    batch_size: int,
    rate: float,
    decay: float,
    lambda1: float = 0.0,
    lambda2: float = 0.0,
) -> tuple[Array, float]:
    """As online_sgd, but with one step for each batch, and with a penalty. Returns the last (w, b).

    Cut order into consecutive batches of batch_size indices. The last may be shorter, and is used
    too. gradient already gives the mean over its batch. To that of w, add the gradient of
    elastic_net(w, lambda1, lambda2), taken at the same w. The bias is not penalised. Batch number
    t, counted from 0, has the rate decayed_rate(rate, decay, t).

    >>> def downhill(x, y, w, b):
    ...     return -x.mean(axis=0), -1.0
    >>> minibatch_sgd(downhill, np.eye(3), np.ones(3), np.arange(3), 2, 1.0, 0.0, lambda2=0.25)
    (array([0.25, 0.25, 1.  ]), 2.0)
    """
    ### BEGIN SOLUTION
    w, b = np.zeros(x.shape[1]), 0.0
    for step, start in enumerate(range(0, len(order), batch_size)):
        chosen = order[start : start + batch_size]
        d_w, d_b = gradient(x[chosen], y[chosen], w, b)
        _, d_penalty = elastic_net(w, lambda1, lambda2)
        eta = decayed_rate(rate, decay, step)
        w, b = w - eta * (d_w + d_penalty), b - eta * d_b
    return w, b
    ### END SOLUTION


def choose_lambda(
    train: Callable[[float], tuple[Array, float]], lambdas: list[float], x_dev: Array, y_dev: Array
) -> tuple[float, Array, float]:
    """The lambda whose model labels the most dev examples right, and that model: (lambda, w, b).

    lambdas holds one or more different values, in any order. train(lambda) returns a model (w, b).
    It is slow, so call it only once for each. A model labels x_dev (n, d) by predict_sign, and
    y_dev is (n,). Of equally good lambdas the largest wins, since its model is the simplest.

    >>> def train(strength):
    ...     return np.array([2.5 - strength]), 0.0
    >>> choose_lambda(train, [1.0, 3.0, 2.0], np.ones((1, 1)), np.ones(1))
    (2.0, array([0.5]), 0.0)
    """
    ### BEGIN SOLUTION
    trained = {strength: train(strength) for strength in lambdas}

    def merit(strength: float) -> tuple[float, float]:
        is_right = predict_sign(x_dev, *trained[strength]) == y_dev
        return is_right.mean(), strength

    winner = max(lambdas, key=merit)
    return winner, *trained[winner]
    ### END SOLUTION
