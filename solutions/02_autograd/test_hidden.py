"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import math

import numpy as np
import pytest

from autograder.suite import inside

from test_public import (
    bowl,
    bumpy,
    check_index,
    check_matmul,
    check_order,
    check_reduction,
    check_rule,
    check_tensors,
    exercise,
    factors,
    partials_for,
    scalar_gradients,
    some_links,
)


def tangle(rand, size):
    """Wires in which each node is used by the next, and by chance by later ones too."""
    return [[]] + [rand.shuffled([i - 1, *rand.choices(range(i), i % 3)]) for i in range(1, size)]


@exercise("numerical_derivative")
def test_numerical_derivative_left_of_zero(impl, rand, expect):
    """x may be negative or 0, and so may the slope."""
    expect.call(impl.numerical_derivative, f=math.cosh, x=rand.number(-3, -2), h=rand.number(1, 2))
    expect.call(impl.numerical_derivative, f=math.sin, x=0.0)


@exercise("numerical_gradient")
@pytest.mark.parametrize("shape", [(1,), (2, 1, 2)], ids=str)
def test_numerical_gradient_of_other_shapes(impl, rand, expect, shape):
    """x may have one entry, or three axes."""
    expect.call(impl.numerical_gradient, f=bumpy, x=rand(*shape), h=rand.number(0.2, 0.5))


@exercise("chain_rule")
@pytest.mark.parametrize("length", [0, 1])
def test_short_chains(impl, rand, expect, length):
    """A chain may have one link, or none."""
    expect.call(impl.chain_rule, links=some_links(rand)[:length], x=rand.number(2, 3))


@exercise("rosenbrock_gradient")
def test_rosenbrock_gradient_at_the_minimum(impl, rand, expect):
    """The gradient vanishes at (a, a²)."""
    a = rand.number(1.5, 2)
    expect.call(impl.rosenbrock_gradient, point=np.array([a, a * a]), a=a, b=7.0)


@exercise("gradient_descent")
@pytest.mark.parametrize("steps", [0, 25])
def test_gradient_descent_takes_every_step(impl, rand, expect, steps):
    """There may be no steps, and the path goes on after it has reached the minimum."""
    expect.call(
        impl.gradient_descent, gradient=bowl, start=rand(1, shift=3), rate=0.35, steps=steps
    )


@exercise("product_rule")
def test_product_rule_edges(impl, rand, expect):
    """There may be a single factor, or two zeros."""
    check_rule(expect, impl.product_rule(rand.number(2, 3)))
    check_rule(expect, impl.product_rule(0.0, rand.number(2, 3), 0.0))


@exercise("quotient_rule")
def test_quotient_rule_of_equal_numbers(impl, rand, expect):
    """The two arguments may be equal."""
    x = rand.number(0.2, 0.5)
    check_rule(expect, impl.quotient_rule(x, x))


@exercise("tanh_rule")
def test_tanh_rule_right_of_zero(impl, rand, expect):
    """The value and the derivative are right for a positive argument."""
    check_rule(expect, impl.tanh_rule(rand.number(1, 2)))


@exercise("topological_order")
def test_topological_order_of_a_tangle(impl, rand, expect):
    """The order is right for a random graph, and for a single leaf."""
    check_order(impl, expect, tangle(rand, 14))
    check_order(impl, expect, [[]])


@exercise("backpropagate")
def test_backpropagate_a_tangle(impl, rand, expect):
    """The gradients are right for a random graph, and for a single leaf."""
    wires = tangle(rand, 9)
    expect(scalar_gradients(impl, wires, partials_for(rand, wires)), "the list of gradients")
    expect(scalar_gradients(impl, [[]], [[]]), "the list of gradients")


@exercise("backpropagate")
def test_backpropagate_zero_partials(impl, rand, expect):
    """A partial derivative may be 0, and contributions may cancel."""
    p = rand.number(2, 3)
    wires, partials = [[], [0], [1, 1], [0], [2, 3, 0]], [[], [p], [p, -p], [p], [p, 0.0, 2.0]]
    expect(scalar_gradients(impl, wires, partials), "the list of gradients")


@exercise("unbroadcast")
@pytest.mark.parametrize(
    ("wide", "shape"),
    [((3, 3, 3), (3, 1)), ((1, 4, 1), (4, 1)), ((2, 3), (1, 1)), ((), ())],
    ids=str,
)
def test_unbroadcast_of_other_sizes(impl, rand, expect, wide, shape):
    """Sizes may be equal, or 1 on both sides."""
    expect.call(impl.unbroadcast, upstream=rand(*wide, shift=2), shape=shape)


@exercise("multiply_backward")
def test_multiply_backward_of_three_axes(impl, rand, expect):
    """Both sides may be broadcast at once, along different axes."""
    expect.call(impl.multiply_backward, upstream=rand(3, 3, 2), a=rand(3, 2), b=rand(3, 1, 1))


@exercise("matmul_backward")
@pytest.mark.parametrize(("a", "b"), [((2, 1, 4, 3), (5, 3, 2)), ((1, 3), (3, 1))], ids=str)
def test_matmul_backward_with_ones(impl, rand, expect, a, b):
    """Leading axes of size 1 are stretched, and a matrix may be a single row or column."""
    check_matmul(impl, rand, expect, a, b)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=exercise(name)) for name in ("sum_backward", "mean_backward")]
)
@pytest.mark.parametrize(
    ("axis", "keepdims"), [(-2, False), ((-1, 0), False), ((1, 2), True), (None, True)], ids=str
)
def test_reductions_over_other_axes(impl, rand, expect, name, axis, keepdims):
    """Axes may be negative, in any order, or of size 1."""
    check_reduction(getattr(impl, name), rand, expect, rand(2, 1, 3, 5), axis, keepdims)


@exercise("mean_backward")
def test_mean_backward_of_integers(impl, rand, expect):
    """The gradient holds floats even if x holds integers."""
    check_reduction(impl.mean_backward, rand, expect, rand.integers(2, 5, high=9), 0, False)


@exercise("transpose_backward")
def test_transpose_backward_of_other_ranks(impl, rand, expect):
    """There may be four axes, or one."""
    expect.call(impl.transpose_backward, upstream=rand(2, 3, 4, 5), axes=(2, 0, 3, 1))
    expect.call(impl.transpose_backward, upstream=rand(3), axes=(0,))


@exercise("index_backward")
def test_index_backward_of_other_indices(impl, rand, expect):
    """The index may be a matrix, a mask or a negative number."""
    check_index(impl, rand, expect, rand(4, 2), rand.integers(3, 5, low=-4, high=4))
    check_index(impl, rand, expect, rand(3, 4), rand.mask(3, 4))
    check_index(impl, rand, expect, rand(3, 4), -2)


@inside
def sliced(impl, upstream, x, columns):
    return impl.index_backward(upstream, x, (slice(1, None, 2), columns))


@exercise("index_backward")
def test_index_backward_of_a_slice(impl, rand, expect):
    """A slice may be combined with an array."""
    expect(sliced(impl, rand(2, 3), rand(5, 4), np.array([3, 0, 3])), "the gradient")


@exercise("backpropagate_tensors")
def test_backpropagate_tensors_a_tangle(impl, rand, expect):
    """The gradients are right for a random graph of arrays without axes."""
    check_tensors(impl, expect, tangle(rand, 8), factors(rand, 8, 3), np.asarray(factors(rand)))


@inside
def gradients_of_an_outer_sum(impl, upstream):
    column, row = impl.TensorNode(np.ones((3, 1))), impl.TensorNode(np.ones(4))
    root = impl.TensorNode(np.ones((3, 4)), (column, row), lambda g: (g.sum(1)[:, None], g.sum(0)))
    impl.backpropagate_tensors([row, column, root], upstream)
    return column.grad, row.grad, root.grad


@exercise("backpropagate_tensors")
def test_backpropagate_tensors_of_several_shapes(impl, rand, expect):
    """Each gradient has the shape of its own node."""
    expect(gradients_of_an_outer_sum(impl, rand(3, 4)), "the list of gradients")
