"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import pytest
import torch

from autograder.suite import inside

from test_public import (
    COARSE,
    CORNERS,
    LEVELS,
    changes,
    distributions,
    exercise,
    factors,
    gradients,
    xor_logits,
)

each_optimiser = pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=exercise(name))
        for name in ("Momentum", "Nesterov", "AdaGrad", "RMSProp", "AdaDelta", "Adam")
    ],
)


@inside
def dropout_with_gradient(impl, x, upstream, p):
    """The output, the gradient and the argument after the call."""
    argument = x.requires_grad_().clone()
    output = impl.dropout(argument, p)
    loss = (output * upstream).sum() + 0 * x.sum()  # a cut graph gives zeros, not an error
    return output.detach().float(), torch.autograd.grad(loss, x)[0], argument.detach()


@inside
def gradients_afterwards(impl, name, gradients):
    optimiser = getattr(impl, name)(torch.zeros_like(gradients[0]), rate=0.5)
    for gradient in gradients:
        optimiser.update(gradient)
    return gradients


@exercise("softmax")
def test_softmax_other_shapes(impl, rand, expect):
    """A single vector works, and so do four axes, of which some have size 1."""
    expect.with_gradients(impl.softmax, x=rand(6), temperature=0.6)
    expect.with_gradients(impl.softmax, x=rand(1, 2, 1, 5))
    expect.call(impl.softmax, x=rand(3, 1))


@exercise("softmax")
def test_softmax_hot(impl, rand, expect):
    """At a high temperature, scores that lie hundreds apart all get a share."""
    expect.with_gradients(impl.softmax, x=rand(2, 7, scale=300), temperature=200.0)


@exercise("softmax_jacobian")
def test_softmax_jacobian_cold(impl, rand, expect):
    """The temperature may be below 1, and there may be only two classes."""
    expect.call(impl.softmax_jacobian, x=rand(2, scale=0.2), temperature=0.4)


@exercise("cross_entropy")
def test_cross_entropy_other_shapes(impl, rand, expect):
    """A batch may have one row, or as many rows as there are classes."""
    expect.with_gradients(impl.cross_entropy, logits=rand(1, 5), targets=torch.tensor([4]))
    targets = torch.tensor([2, 0, 3, 0])
    expect.with_gradients(impl.cross_entropy, logits=rand(4, 4, scale=2), targets=targets)


@exercise("cross_entropy")
def test_cross_entropy_wide_spread(impl, rand, expect):
    """The logits of a row may lie thousands apart."""
    logits = rand(2, 4, scale=100) + torch.tensor([[2000, 0, -900, 900], [0, -2000, 1500, 700]])
    expect.within(COARSE).with_gradients(
        impl.cross_entropy, logits=logits, targets=torch.tensor([0, 3])
    )


@exercise("soft_cross_entropy")
def test_soft_cross_entropy_levels(impl, rand, expect):
    """Rows may lie at very different levels, and labels may contain zeros."""
    labels = torch.nn.functional.pad(distributions(rand, 3, 3), (1, 1))
    logits = rand(3, 5) + LEVELS
    expect.within(COARSE).call(impl.soft_cross_entropy, logits=logits, labels=labels)


@exercise("kl_divergence")
def test_kl_divergence_other_shapes(impl, rand, expect):
    """A single pair of distributions works, and so do three axes."""
    q = torch.tensor([0.01, 0.9, 0.04, 0.03, 0.01, 0.01])
    expect.call(impl.kl_divergence, p=distributions(rand, 6), q=q)
    expect.call(impl.kl_divergence, p=distributions(rand, 2, 3, 4), q=distributions(rand, 2, 3, 4))


@exercise("cross_entropy_gradient")
def test_cross_entropy_gradient_edges(impl, rand, expect):
    """Rows may lie at very different levels, and a batch may have one row."""
    logits, targets = rand(3, 5) + LEVELS, torch.tensor([4, 0, 1])
    expect.within(COARSE).call(impl.cross_entropy_gradient, logits=logits, targets=targets)
    expect.call(impl.cross_entropy_gradient, logits=rand(1, 3), targets=torch.tensor([2]))


@exercise("predict_class")
def test_predict_class_one_row(impl, rand, expect):
    """A batch of one row keeps its axis, and all scores may be negative."""
    b = torch.tensor(rand.shuffled([-10.0, -20.0, -30.0, -40.0, -50.0]))
    expect.call(impl.predict_class, x=rand(1, 2, scale=0.5), w=rand(2, 5), b=b)


@exercise("class_similarities")
def test_class_similarities_square(impl, rand, expect):
    """There may be as many features as classes."""
    expect.call(impl.class_similarities, w=rand(5, 5, scale=3))


@exercise("cbow")
def test_cbow_gaps(impl, rand, expect):
    """Padding may lie anywhere, and sizes may be equal, or 1."""
    ids = rand.integers(4, 4, high=9)
    expect.with_gradients(impl.cbow, ids=ids, keep=rand.mask(4, 4), w=rand(9, 4))
    expect.call(impl.cbow, ids=ids[:1, :1], keep=torch.tensor([[True]]), w=rand(9, 2))


@exercise("collapse")
def test_collapse_any_depth(impl, rand, expect):
    """A stack may have one layer, or four."""
    layers = [(rand(m, n), rand(n)) for m, n in ((2, 5), (5, 3), (3, 6), (6, 4))]
    expect.call(impl.collapse, layers=layers[:1])
    expect.call(impl.collapse, layers=layers)


@exercise("mlp_forward")
def test_mlp_forward_one_row(impl, rand, expect):
    """A batch of one row keeps its axis, matrices may be square, and nothing is capped."""
    x, w1, w2 = rand(1, 6, scale=20), rand(6, 6), rand(6, 6)
    expect.call(impl.mlp_forward, x=x, w1=w1, b1=rand(6), w2=w2, b2=rand(6))


@exercise("xor_network")
def test_xor_network_positive_values(impl, rand, expect):
    """Both outputs may be positive."""
    logits = xor_logits(impl, CORNERS, rand.number(2, 3), rand.number(5, 9))
    expect(logits, "the output for the four inputs")


@exercise("mlp_backward")
def test_mlp_backward_size_one(impl, rand, expect):
    """Axes of size 1 are kept."""
    hidden = rand.uniform(1, 5, low=0.1, high=2) * rand.mask(1, 5)
    expect.call(impl.mlp_backward, d_logits=rand(1, 1), x=rand(1, 3), hidden=hidden, w2=rand(5, 1))


@exercise("dropout")
def test_dropout_gradient(impl, rand, expect):
    """The gradient passes where the values did, by the same factor, and x is left alone."""
    x, upstream = gradients(rand, 20, 30), rand(20, 30)
    output, gradient, afterwards = dropout_with_gradient(impl, x, upstream, 0.6)
    expect.that(torch.equal(afterwards, x), "The call modifies `x`. Work on a copy.")
    expect.that(output.shape == x.shape, "The output does not have the shape of `x`.")
    agrees = torch.allclose(gradient, upstream * output / x, atol=1e-4)
    expect.that(agrees, "The gradient does not follow the entries that survived.")


@exercise("dropout")
def test_dropout_three_axes(impl, rand, expect):
    """With three axes and another p, neighbours along every axis are dropped independently."""
    dropped = factors(impl, gradients(rand, 40, 30, 20), 0.6) == 0
    for axis in range(3):
        first, second = dropped.chunk(2, axis)
        expect.that((first != second).any(), "The two halves of an axis lose the same entries.")
    expect.rates(dropped, {True: 0.6, False: 0.4}, "the decisions to drop")


@each_optimiser
def test_matrix_with_zero_gradients(impl, rand, expect, name):
    """A matrix works over eight steps with the default options, also where gradients are 0."""
    steps = gradients(rand, 8, 2, 3)
    steps[:, 0, 0] = steps[:2, 1, 2] = steps[5] = 0
    expect(changes(impl, name, steps, {"rate": 2.0}), "the table of changes (one row a step)")


@each_optimiser
def test_the_gradient_is_left_alone(impl, rand, expect, name):
    """An update changes neither its gradient nor an earlier one."""
    steps = gradients(rand, 3, 4)
    unchanged = torch.equal(gradients_afterwards(impl, name, steps), steps)
    expect.that(unchanged, "The call modifies `gradient`. Work on a copy.")
