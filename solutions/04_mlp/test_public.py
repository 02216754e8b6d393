"""The public tests. The grader repeats them on other random inputs."""

import pytest
import torch

from autograder.suite import inside

exercise = pytest.mark.exercise

# In float32, a logit of 1,000 is itself only known to within 0.0001.
COARSE = 2e-3
LEVELS = torch.tensor([[1000.0], [-1000.0], [0.0]])
CORNERS = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


def distributions(rand, *shape):
    return torch.nn.functional.normalize(rand.uniform(*shape, low=0.2) ** 3, p=1, dim=-1)


def hopeless(rand, targets, n_classes):
    """Logits in which each target lies about 1,500 below the others."""
    return rand(len(targets), n_classes).scatter(1, targets[:, None], -1500.0)


def gradients(rand, steps, *shape):
    """One gradient a step, each entry of either sign and well away from 0."""
    return rand.uniform(steps, *shape, low=0.3, high=3) * (2 * rand.mask(steps, *shape) - 1)


@inside
def shortfall(impl, x):
    return 1 - impl.softmax(x).sum(-1)


@inside
def logit_gradient(impl, logits, labels):
    logits.requires_grad_()
    return torch.autograd.grad(impl.soft_cross_entropy(logits.clone(), labels), logits)[0]


@inside
def xor_logits(impl, corners, same, different):
    weights = [w.to(corners.device) for w in impl.xor_network(same, different)]
    return impl.mlp_forward(corners, *weights)[0]


@inside
def factors(impl, x, p):
    """What dropout multiplies each entry by."""
    return (impl.dropout(x.clone(), p) / x).reshape(x.shape)


@inside
def changes(impl, name, gradients, options):
    """What each update returns. As in training, every gradient arrives in the same tensor."""
    buffer = torch.zeros_like(gradients[0])
    optimiser = getattr(impl, name)(torch.ones_like(buffer), **options)
    return torch.stack([optimiser.update(buffer.copy_(g)).clone() for g in gradients])


def check_changes(impl, expect, name, gradients, **options):
    expect(changes(impl, name, gradients, options), "the table of changes (one row a step)")


@exercise("softmax")
def test_softmax(impl, rand, expect):
    """Values and gradients are right for a batch of rows."""
    expect.with_gradients(impl.softmax, x=rand(3, 5, scale=1.5))


@exercise("softmax")
def test_softmax_square(impl, rand, expect):
    """There may be as many rows as classes."""
    expect.call(impl.softmax, x=rand(4, 4))


@exercise("softmax")
def test_softmax_adds_up(impl, rand, expect):
    """Each row adds up to 1, also when one class takes nearly all."""
    x = rand(2, 3) + torch.tensor([-10.0, -4.0, -10.0])
    expect.within(floor=0.5)(shortfall(impl, x), "what the rows lack to 1")


@exercise("softmax")
def test_softmax_temperature(impl, rand, expect):
    """The scores are divided by the temperature, and there may be three axes."""
    expect.with_gradients(impl.softmax, x=rand(2, 3, 4, scale=2), temperature=2.5)


@exercise("softmax")
def test_softmax_levels(impl, rand, expect):
    """One row may lie near 1,000 and another near -1,000."""
    expect.within(COARSE).with_gradients(impl.softmax, x=rand(3, 6) + LEVELS)


@exercise("softmax")
def test_softmax_cold(impl, rand, expect):
    """Nothing overflows at a temperature of 0.01."""
    x = rand(4, 3) + torch.tensor([0.0, 12.0, 6.0])
    expect.within(COARSE).call(impl.softmax, x=x, temperature=0.01)


@exercise("softmax_jacobian")
def test_softmax_jacobian(impl, rand, expect):
    """The derivatives are right at temperature 1."""
    expect.call(impl.softmax_jacobian, x=rand(4))


@exercise("softmax_jacobian")
def test_softmax_jacobian_temperature(impl, rand, expect):
    """The derivatives are right at another temperature."""
    expect.call(impl.softmax_jacobian, x=rand(5, scale=2), temperature=2.5)


@exercise("cross_entropy")
def test_cross_entropy(impl, rand, expect):
    """The loss and its gradient are right for a batch."""
    logits, targets = rand(7, 5, scale=2), torch.tensor(rand.shuffled([0, 0, 1, 2, 3, 4, 4]))
    expect.with_gradients(impl.cross_entropy, logits=logits, targets=targets)


@exercise("cross_entropy")
def test_cross_entropy_absent_class(impl, rand, expect):
    """The last class need not occur among the targets."""
    expect.with_gradients(impl.cross_entropy, logits=rand(4, 6), targets=torch.tensor([2, 0, 3, 2]))


@exercise("cross_entropy")
def test_cross_entropy_levels(impl, rand, expect):
    """One row may lie near 1,000 and another near -1,000."""
    logits, targets = rand(3, 5) + LEVELS, torch.tensor([4, 0, 2])
    expect.within(COARSE).with_gradients(impl.cross_entropy, logits=logits, targets=targets)


@exercise("cross_entropy")
def test_cross_entropy_hopeless(impl, rand, expect):
    """A target whose probability rounds to 0 still has its true loss and gradient."""
    targets = torch.tensor([3, 1])
    logits = hopeless(rand, targets, 4)
    expect.within(COARSE).with_gradients(impl.cross_entropy, logits=logits, targets=targets)


@exercise("soft_cross_entropy")
def test_soft_cross_entropy(impl, rand, expect):
    """The loss and its gradient are right when every class has a share of the label."""
    logits, labels = rand(3, 5, scale=2), distributions(rand, 3, 5)
    expect.call(impl.soft_cross_entropy, logits=logits, labels=labels)
    expect(logit_gradient(impl, logits, labels), "the gradient of `logits`")


@exercise("soft_cross_entropy")
def test_soft_cross_entropy_hopeless(impl, rand, expect):
    """A class whose probability rounds to 0 still has its true loss."""
    logits = hopeless(rand, torch.tensor([2, 0]), 4)
    expect.call(impl.soft_cross_entropy, logits=logits, labels=distributions(rand, 2, 4))


@exercise("kl_divergence")
def test_kl_divergence(impl, rand, expect):
    """Each row has its own divergence."""
    expect.call(impl.kl_divergence, p=distributions(rand, 3, 5), q=distributions(rand, 3, 5))


@exercise("kl_divergence")
def test_kl_divergence_zeros(impl, expect):
    """A class with p = 0 adds nothing, whatever q gives it."""
    p, q = (
        torch.tensor([[0.75, 0, 0.25], [0, 1, 0]]),
        torch.tensor([[0.2, 0.3, 0.5], [0, 0.5, 0.5]]),
    )
    expect.call(impl.kl_divergence, p=p, q=q)


@exercise("cross_entropy_gradient")
def test_cross_entropy_gradient(impl, rand, expect):
    """The gradient is that of the mean over the batch."""
    targets = torch.tensor(rand.shuffled([0, 1, 2, 3, 3]))
    expect.call(impl.cross_entropy_gradient, logits=rand(5, 4, scale=2), targets=targets)


@exercise("cross_entropy_gradient")
def test_cross_entropy_gradient_absent_class(impl, rand, expect):
    """The last class need not occur among the targets."""
    expect.call(impl.cross_entropy_gradient, logits=rand(3, 6), targets=torch.tensor([2, 0, 2]))


@exercise("predict_class")
def test_predict_class(impl, rand, expect):
    """Each row gets the class with the highest score, bias included."""
    # Whole numbers add up exactly, and the fractions in the bias keep the scores apart.
    x, w = rand.integers(60, 3, low=-3, high=4), rand.integers(3, 4, low=-3, high=4)
    b = torch.tensor(rand.shuffled([-3.25, -1.5, 1.25, 3.0]))
    expect.call(impl.predict_class, x=x.float(), w=w + torch.eye(3, 4) * 4, b=b)


@exercise("predict_class")
def test_predict_class_ties(impl, expect):
    """Of the classes with the highest score, the first wins."""
    w = torch.tensor([[0.0, 1, 2, 2], [4, 0, 4, 0], [0, 0, 0, 3]])
    expect.call(impl.predict_class, x=torch.eye(3), w=w, b=torch.tensor([0.0, 1, 0, 0]))


@exercise("class_similarities")
def test_class_similarities(impl, rand, expect):
    """Every two columns are compared, whatever their lengths."""
    expect.call(impl.class_similarities, w=rand(7, 4) * torch.tensor([1, 5, 0.5, 2]))


@exercise("cbow")
def test_cbow(impl, rand, expect):
    """Values and gradients are right without padding, and a repeated token counts twice."""
    ids = torch.tensor([[0, 5, 5, 2], [3, 1, 4, 0]])
    expect.with_gradients(impl.cbow, ids=ids, keep=torch.ones(2, 4).bool(), w=rand(7, 3))


@exercise("cbow")
def test_cbow_padding(impl, rand, expect):
    """Padding is neither added nor counted."""
    ids, keep = rand.integers(3, 5, high=7), torch.arange(5) < torch.tensor([[2], [5], [3]])
    expect.with_gradients(impl.cbow, ids=ids, keep=keep, w=rand(7, 4))


@exercise("collapse")
def test_collapse(impl, rand, expect):
    """Two layers of different widths become one."""
    expect.call(impl.collapse, layers=[(rand(5, 3), rand(3)), (rand(3, 4), rand(4))])


@exercise("collapse")
def test_collapse_square(impl, rand, expect):
    """Three square layers are applied in their order."""
    expect.call(impl.collapse, layers=[(rand(4, 4), rand(4)) for _ in range(3)])


@exercise("mlp_forward")
def test_mlp_forward(impl, rand, expect):
    """The logits, the hidden layer and their gradients are right."""
    x, w1, w2 = rand(5, 3), rand(3, 7), rand(7, 4)
    expect.with_gradients(impl.mlp_forward, x=x, w1=w1, b1=rand(7), w2=w2, b2=rand(4))


@exercise("xor_network")
def test_xor_network(impl, expect):
    """With same = 0 and different = 1, the network computes XOR."""
    expect.within(floor=1)(xor_logits(impl, CORNERS, 0.0, 1.0), "the output for the four inputs")


@exercise("xor_network")
def test_xor_network_any_values(impl, rand, expect):
    """The two outputs may be any numbers."""
    logits = xor_logits(impl, CORNERS, rand.number(1, 3), rand.number(-3, -1))
    expect(logits, "the output for the four inputs")


@exercise("mlp_backward")
def test_mlp_backward(impl, rand, expect):
    """All four gradients are right when some hidden units are off."""
    hidden = rand.uniform(5, 6, low=0.1, high=2) * rand.mask(5, 6)
    expect.call(impl.mlp_backward, d_logits=rand(5, 4), x=rand(5, 3), hidden=hidden, w2=rand(6, 4))


@exercise("mlp_backward")
def test_mlp_backward_square(impl, rand, expect):
    """All sizes may be equal."""
    hidden = rand.uniform(4, 4, low=0.1, high=2) * rand.mask(4, 4)
    expect.call(impl.mlp_backward, d_logits=rand(4, 4), x=rand(4, 4), hidden=hidden, w2=rand(4, 4))


@exercise("dropout")
def test_dropout_evaluation(impl, rand, expect):
    """Outside training, nothing is dropped or scaled."""
    expect.with_gradients(impl.dropout, x=rand(6, 20), p=0.4, training=False)


@exercise("dropout")
def test_dropout_scale(impl, rand, expect):
    """The entries that survive are divided by 1 - p."""
    found = factors(impl, gradients(rand, 90, 100), 0.3)
    survivors = found[found != 0]
    expect.that(len(survivors), "No entry survives.")
    expect(torch.stack(survivors.aminmax()), "the range of the survivors' factors")


@exercise("dropout")
def test_dropout_draws(impl, rand, expect):
    """Each entry is dropped with probability p, by a fresh draw of its own."""
    x = gradients(rand, 150, 160)
    dropped, again = (factors(impl, x, 0.25) == 0 for _ in range(2))
    expect.that(dropped.any(), "No entry is dropped.")
    expect.that((dropped != dropped[:1]).any(), "All rows lose the same entries.")
    expect.that((dropped != dropped[:, :1]).any(), "Rows are dropped or kept as a whole.")
    expect.that((dropped != again).any(), "Two calls drop the same entries.")
    expect.rates(dropped, {True: 0.25, False: 0.75}, "the decisions to drop")


@exercise("Momentum")
def test_momentum(impl, rand, expect):
    """The velocity carries over from step to step."""
    check_changes(impl, expect, "Momentum", gradients(rand, 4, 5), rate=0.3, beta=0.7)


@exercise("Nesterov")
def test_nesterov(impl, rand, expect):
    """Each change is made of the gradient and the new velocity."""
    check_changes(impl, expect, "Nesterov", gradients(rand, 4, 5), rate=0.3, beta=0.7)


@exercise("AdaGrad")
def test_adagrad(impl, rand, expect):
    """Each entry's squares add up over the steps."""
    check_changes(impl, expect, "AdaGrad", gradients(rand, 4, 5), rate=0.3)


@exercise("AdaGrad")
def test_adagrad_eps(impl, rand, expect):
    """eps is outside the root."""
    check_changes(impl, expect, "AdaGrad", gradients(rand, 3, 4), rate=0.7, eps=0.5)


@exercise("RMSProp")
def test_rmsprop(impl, rand, expect):
    """Each entry has a moving average of its squares."""
    check_changes(impl, expect, "RMSProp", gradients(rand, 4, 5), rate=0.3, beta=0.8)


@exercise("RMSProp")
def test_rmsprop_eps(impl, rand, expect):
    """eps is outside the root."""
    check_changes(impl, expect, "RMSProp", gradients(rand, 3, 4), rate=0.7, eps=0.5)


@exercise("AdaDelta")
def test_adadelta(impl, rand, expect):
    """Both averages carry over, and eps is inside both roots."""
    check_changes(impl, expect, "AdaDelta", gradients(rand, 4, 5), beta=0.7, eps=0.2)


@exercise("AdaDelta")
def test_adadelta_rate(impl, rand, expect):
    """The rate scales the change, and nothing that is stored."""
    check_changes(impl, expect, "AdaDelta", gradients(rand, 3, 4), rate=3.0, eps=0.01)


@exercise("Adam")
def test_adam(impl, rand, expect):
    """Both averages carry over, and are corrected at every step."""
    check_changes(impl, expect, "Adam", gradients(rand, 4, 5), rate=0.3, beta1=0.6, beta2=0.8)


@exercise("Adam")
def test_adam_eps(impl, rand, expect):
    """eps is outside the root."""
    # With beta2 = 0 the squares need no correction, so both accepted forms agree at any eps.
    check_changes(impl, expect, "Adam", gradients(rand, 3, 4), rate=0.7, beta2=0.0, eps=0.5)
