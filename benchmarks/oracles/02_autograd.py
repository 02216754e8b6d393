from functools import partial

import numpy as np
import torch
from scipy.optimize import approx_fprime, rosen, rosen_der

from dl4nlp_ref.calculus import numerical_gradient, rosenbrock_gradient
from dl4nlp_ref.scalar_graph import Scalar
from dl4nlp_ref.tensor_graph import Tensor


def tracked(value):
    return torch.tensor(value, dtype=torch.float64, requires_grad=True)


def chain(kind, depth):
    x = kind(0.5)
    for _ in range(depth):
        x = (x * x + 0.5).tanh()
    x.backward()


def network(kind, table, weights, ids):
    (kind(table)[ids].sum(1) @ kind(weights)).tanh().mean().backward()


def cases():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2)
    yield "rosenbrock_gradient", "2", partial(rosenbrock_gradient, x), partial(rosen_der, x)
    for n in (4, 400):
        x = rng.normal(size=n)
        # SciPy's difference is one-sided, so it evaluates the function half as often.
        theirs = partial(approx_fprime, x, rosen)
        yield "numerical_gradient", str(n), partial(numerical_gradient, rosen, x), theirs
    for depth in (10, 3000):
        runs = (partial(chain, kind, depth) for kind in (Scalar, tracked))
        yield "Scalar, both passes", f"{3 * depth} operations", *runs
    for batch, width in ((8, 16), (512, 256)):
        table, weights = rng.normal(size=(1000, width)), rng.normal(size=(width, width))
        ids = rng.integers(1000, size=(batch, 4))
        runs = (partial(network, kind, table, weights, ids) for kind in (Tensor, tracked))
        yield "Tensor, both passes", f"{batch} x 4 x {width}", *runs
