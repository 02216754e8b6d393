"""Derivatives by finite differences and by the chain rule, and plain gradient descent."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = Callable[[float], float]


def numerical_derivative(f: Function, x: float, h: float = 1e-5) -> float:
    """The central difference of f at x: the slope between the points x - h and x + h.

    >>> numerical_derivative(lambda x: x**3, 2.0, h=0.5)
    12.25
    """
    ### BEGIN SOLUTION
    return (f(x + h) - f(x - h)) / (2 * h)
    ### END SOLUTION


def numerical_gradient(f: Callable[[Array], float], x: Array, h: float = 1e-5) -> Array:
    """The central difference of f for each entry of x, while the other entries stay as they are.

    x has any shape, and may hold integers. f maps an array of that shape to a number.
    Returns floats in the shape of x.

    >>> numerical_gradient(lambda x: x[0] ** 2 * x[1], np.array([3, 2]), h=0.25)
    array([12.,  9.])
    """
    ### BEGIN SOLUTION
    slopes = np.zeros(x.shape)
    for position in np.ndindex(x.shape):
        nudge = np.zeros(x.shape)
        nudge[position] = h
        slopes[position] = (f(x + nudge) - f(x - nudge)) / (2 * h)
    return slopes
    ### END SOLUTION


def chain_rule(links: Sequence[tuple[Function, Function]], x: float) -> tuple[float, float]:
    """The value and the derivative at x of a chain of functions.

    Each link is a pair (function, its derivative). The first link is applied to x, the second to
    the result, and so on. A chain without links is the identity. Call each of the given functions
    at most once.

    >>> square, triple = (lambda x: x * x, lambda x: 2 * x), (lambda x: 3 * x, lambda x: 3.0)
    >>> chain_rule([triple, square], 2.0)  # (3x)²
    (36.0, 36.0)
    """
    ### BEGIN SOLUTION
    slope = 1.0
    for function, derivative in links:
        slope *= derivative(x)
        x = function(x)
    return x, slope
    ### END SOLUTION


def rosenbrock(point: Any, a: float = 1.0, b: float = 100.0) -> Any:
    """A narrow, curved valley. Its lowest point is (a, a²), where the value is 0."""
    x, y = point
    return (a - x) ** 2 + b * (y - x**2) ** 2


def rosenbrock_gradient(point: Array, a: float = 1.0, b: float = 100.0) -> Array:
    """The exact gradient of `rosenbrock` at point = (x, y), as an array of shape (2,).

    >>> rosenbrock_gradient(np.array([-1.8, 1.5]))
    array([-1258.4,  -348. ])
    """
    ### BEGIN SOLUTION
    x, y = point
    by_y = 2 * b * (y - x**2)
    return np.array([-2 * (a - x) - 2 * x * by_y, by_y])
    ### END SOLUTION


def gradient_descent(
    gradient: Callable[[Array], Array], start: Array, rate: float, steps: int
) -> Array:
    """Take exactly `steps` steps downhill, each of `rate` times the gradient at the current point.

    start is (n,), and may hold integers. gradient maps a point to the gradient there.
    Returns the path as an array (steps + 1, n) that begins with start. steps may be 0.

    >>> gradient_descent(lambda x: 2 * x, np.array([8, -4]), rate=0.25, steps=2).tolist()
    [[8.0, -4.0], [4.0, -2.0], [2.0, -1.0]]
    """
    ### BEGIN SOLUTION
    path = [start]
    for _ in range(steps):
        path.append(path[-1] - rate * gradient(path[-1]))
    return np.array(path)
    ### END SOLUTION
