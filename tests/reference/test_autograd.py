"""The calculus and the two graphs against torch.autograd, SciPy and examples worked by hand."""

import math

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der

from dl4nlp_ref import calculus
from dl4nlp_ref.scalar_graph import Scalar
from dl4nlp_ref.tensor_graph import Tensor

START = np.array([-1.8, 1.5])
POINTS = np.random.default_rng(0).uniform(-2, 2, (20, 2))


def test_rosenbrock_at_the_start():
    assert calculus.rosenbrock(START) == pytest.approx(310.6)


def test_rosenbrock_is_scipys():
    assert_allclose(calculus.rosenbrock(POINTS.T), rosen(POINTS.T))


def test_rosenbrocks_gradient_is_scipys():
    assert_allclose(calculus.rosenbrock_gradient(POINTS.T), rosen_der(POINTS.T))


def test_finite_differences_find_a_gradient_worked_by_hand():
    found = calculus.numerical_gradient(lambda x: x[0] ** 2 * x[1] + np.cos(x[2]), np.arange(2, 5))
    assert_allclose(found, [12, 4, -math.sin(4)])


def test_half_the_step_gives_a_quarter_of_the_error():
    wide, narrow = (calculus.numerical_derivative(math.exp, 0.0, h) - 1 for h in (0.02, 0.01))
    assert wide / narrow == pytest.approx(4, rel=1e-3)


def test_the_chain_rule_on_a_chain_worked_by_hand():
    links = [(lambda x: x * x, lambda x: 2 * x), (math.sin, math.cos), (math.exp, math.exp)]
    y = math.exp(math.sin(9))
    assert_allclose(calculus.chain_rule(links, 3.0), (y, y * math.cos(9) * 6))


def test_descent_follows_the_path_that_torchs_gradients_give():
    point = torch.tensor(START)
    for ours in calculus.gradient_descent(calculus.rosenbrock_gradient, START, 1e-3, 100):
        assert_allclose(ours, point.numpy())
        point = point - 1e-3 * torch.autograd.functional.jacobian(calculus.rosenbrock, point)


FORMULAS = {
    "worked example": lambda a, b: (a + b) * (b + 1),
    "one node twice": lambda a, b: (a - a) + b / b + a * a * b,
    "numbers on the left": lambda a, b: 2 - 3 / a + 4 * (1 + b),
    "reused inner node": lambda a, b: (c := a * b) * (c.tanh() - c),
    "functions": lambda a, b: (-a).exp() * (b**2).log() + a**-1.5 + b**0,
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_scalars_agree_with_torch(formula):
    ours = Scalar(0.7), Scalar(-1.3)
    theirs = torch.tensor([0.7, -1.3], dtype=torch.float64, requires_grad=True)
    result, expected = formula(*ours), formula(*theirs)
    result.backward()
    expected.backward()
    assert_allclose([result.value, *(x.grad for x in ours)], [expected.item(), *theirs.grad])


PROGRAMS = {
    **{name: (formula, (3, 1), (2, 1, 4)) for name, formula in FORMULAS.items()},
    "no axes": (lambda a, b: a * b + a, (), (2, 3)),
    "matrices": (lambda a, b: a @ b, (2, 3), (3, 4)),
    "stacks": (lambda a, b: a @ b, (2, 1, 4, 3), (5, 3, 2)),
    "sum": (lambda a: a.sum((0, -1)) * a.sum(), (2, 3, 4)),
    "mean": (lambda a: a.mean(1, keepdims=True) * a.mean() + a.mean(-3), (2, 3, 4)),
    "repeated rows": (lambda a: a[np.array([[0, 2], [2, 2]])], (4, 3)),
    "slices and pairs": (lambda a: a[1:, [0, 0]] * a[[1, 1], [2, 2]] + a[0, 0], (4, 3)),
    "transpose": (
        lambda a: a.transpose(1, -1, 0) if isinstance(a, Tensor) else a.permute(1, -1, 0),
        (2, 3, 4),
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_tensors_agree_with_torch(name):
    program, *shapes = PROGRAMS[name]
    rng = np.random.default_rng(0)
    ours = [Tensor(rng.uniform(0.5, 1.5, shape)) for shape in shapes]
    theirs = [torch.tensor(x.value, requires_grad=True) for x in ours]
    result, expected = program(*ours), program(*theirs)
    upstream = rng.normal(size=expected.shape)
    result.backward(upstream)
    expected.backward(torch.tensor(upstream))
    assert_allclose(result.value, expected.detach().numpy(), strict=True)
    for mine, other in zip(ours, theirs, strict=True):
        assert_allclose(mine.grad, other.grad.numpy(), strict=True)


def test_an_array_may_stand_on_the_left():
    w = Tensor(np.ones((2, 2), dtype=int))
    (np.ones(2) - np.array([[0.5, 2.0]]) @ w).backward()
    assert_allclose(w.grad, [[-0.5, -0.5], [-2, -2]])


def test_a_product_with_a_vector_is_refused():
    with pytest.raises(ValueError, match="two axes"):
        Tensor(np.ones((2, 2))) @ np.ones(2)


@pytest.mark.parametrize("leaf", [Scalar(1.0), Tensor(np.ones(2))], ids=["scalar", "tensor"])
def test_a_deep_graph_with_countless_paths(leaf):
    top = leaf
    for _ in range(5_000):
        top = (top + top) * 0.5001
    top.backward()
    assert_allclose(leaf.grad, 1.0002**5_000)


@pytest.mark.parametrize("leaf", [Scalar(3.0), Tensor(np.array(3))], ids=["scalar", "tensor"])
def test_a_second_backward_pass_gives_the_same(leaf):
    cube = leaf * leaf * leaf
    cube.backward()
    cube.backward()
    assert leaf.grad == 27
