"""The binary linear classifier, its losses and its penalties. Labels are 1 or -1 throughout."""

import numpy as np

from dl4nlp_ref.bag_of_words import Array


def linear_scores(x: Array, w: Array, b: float) -> Array:
    """The score x · w + b of each row of x. x is (n, d) and w is (d,). Returns (n,).

    >>> linear_scores(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([3.0, -1.0]), 0.5)
    array([3.5, 1.5])
    """
    ### BEGIN SOLUTION
    dot_products = x @ w
    return dot_products + b
    ### END SOLUTION


def predict_sign(x: Array, w: Array, b: float) -> Array:
    """The label of each row of x, (n,): 1 if its score is 0 or more, and otherwise -1.

    >>> predict_sign(np.array([[0.0], [1.0], [2.0]]), np.array([1.0]), -1.0)
    array([-1.,  1.,  1.])
    """
    ### BEGIN SOLUTION
    return np.where(linear_scores(x, w, b) >= 0, 1.0, -1.0)
    ### END SOLUTION


def sigmoid(t: Array | float) -> Array:
    """1 / (1 + exp(-t)), for a Python float or for each entry of an array of any shape.

    t may be in the thousands, of either sign, and must then give 0 or 1: no NaN, and no exception.
    A warning from NumPy costs no points, but you can avoid it.

    >>> sigmoid(np.array([-1000.0, 0.0, 1000.0]))
    array([0. , 0.5, 1. ])
    """
    ### BEGIN SOLUTION
    small = np.exp(-np.abs(t))  # at most 1, so it cannot overflow
    return np.where(t >= 0, 1, small) / (1 + small)
    ### END SOLUTION


def hinge_loss(scores: Array, y: Array) -> float:
    """The mean of max(0, 1 - y score). Both are (n,), and each label in y is 1 or -1.

    >>> print(hinge_loss(np.array([3.0, 0.5]), np.array([1.0, -1.0])))
    0.75
    """
    ### BEGIN SOLUTION
    return np.maximum(0, 1 - y * scores).mean()
    ### END SOLUTION


def hinge_gradient(x: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
    """The gradient of hinge_loss(linear_scores(x, w, b), y) by w, (d,), and by b, a number.

    x is (n, d). An example whose margin y score is exactly 1 lies on the kink. It may count as
    inside the margin or as outside.

    >>> print(*hinge_gradient(np.array([[3.0], [0.5]]), np.array([1.0, -1.0]), np.ones(1), 0.0))
    [0.25] 0.5
    """
    ### BEGIN SOLUTION
    margins = y * linear_scores(x, w, b)  # (n,)
    d_scores = -y * (margins < 1) / len(y)
    return d_scores @ x, d_scores.sum()
    ### END SOLUTION


def logistic_loss(scores: Array, y: Array) -> float:
    """The mean of ln(1 + exp(-y score)). Both are (n,), and each label in y is 1 or -1.

    Scores may be in the thousands, of either sign. The loss has no cap: a score of 1,000 with the
    label -1 costs 1,000. You may use np.logaddexp.

    >>> print(round(logistic_loss(np.array([0.0, 1000.0]), np.array([1.0, -1.0])), 3))
    500.347
    """
    ### BEGIN SOLUTION
    return np.logaddexp(0, -y * scores).mean()
    ### END SOLUTION


def logistic_gradient(x: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
    """The gradient of logistic_loss(linear_scores(x, w, b), y) by w, (d,), and by b, a number.

    x is (n, d), and each label in y is 1 or -1. Scores may be in the thousands.

    >>> print(*logistic_gradient(np.array([[2.0, 6.0]]), np.array([1.0]), np.zeros(2), 0.0))
    [-1. -3.] -0.5
    """
    ### BEGIN SOLUTION
    margins = y * linear_scores(x, w, b)  # (n,)
    d_scores = -y * sigmoid(-margins) / len(y)
    return d_scores @ x, d_scores.sum()
    ### END SOLUTION


def l2_penalty(w: Array) -> tuple[float, Array]:
    """Σ w_i², with no root and no factor ½, and its gradient. w and the gradient are (d,).

    >>> print(*l2_penalty(np.array([3.0, -4.0])))
    25.0 [ 6. -8.]
    """
    ### BEGIN SOLUTION
    return np.square(w).sum(), 2 * w
    ### END SOLUTION


def l1_penalty(w: Array) -> tuple[float, Array]:
    """Σ |w_i|, and its gradient, which is taken to be 0 where w_i is. w and the gradient are (d,).

    >>> print(*l1_penalty(np.array([3.0, 0.0, -4.0])))
    7.0 [ 1.  0. -1.]
    """
    ### BEGIN SOLUTION
    return np.abs(w).sum(), np.sign(w)
    ### END SOLUTION


def elastic_net(w: Array, lambda1: float, lambda2: float) -> tuple[float, Array]:
    """lambda1 times the L1 penalty plus lambda2 times the L2 penalty, and the gradient of that.

    >>> print(*elastic_net(np.array([3.0, -4.0]), lambda1=1.0, lambda2=0.5))
    19.5 [ 4. -5.]
    """
    ### BEGIN SOLUTION
    (l1, d_l1), (l2, d_l2) = l1_penalty(w), l2_penalty(w)
    return lambda1 * l1 + lambda2 * l2, lambda1 * d_l1 + lambda2 * d_l2
    ### END SOLUTION
