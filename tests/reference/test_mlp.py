"""Lecture 4's reference against torch, SciPy, scikit-learn and the worked examples."""

import pytest
import scipy.special
import scipy.stats
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref import mlp, optimisers
from dl4nlp_ref import softmax as ref

TARGETS = torch.tensor([2, 0, 3, 3, 1])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def inputs(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_function(ours, theirs, of):
    upstream = torch.randn_like(ours)
    assert_close(ours, theirs)
    gradients = (torch.autograd.grad(y, of, upstream, retain_graph=True) for y in (ours, theirs))
    assert_close(*gradients)


@pytest.mark.parametrize(
    ("temperature", "printed"),
    [(1, [0.8438, 0.0420, 0.1142]), (100, [0.3389, 0.3289, 0.3322]), (0.01, [1, 0, 0])],
)
def test_softmax_gives_the_worked_example(temperature, printed):
    found = ref.softmax(torch.tensor([3.0, 0, 1]), temperature)
    assert found.tolist() == pytest.approx(printed, abs=5e-5)


@pytest.mark.parametrize("scale", [1, 1e4])
def test_softmax_equals_torchs(scale):
    (x,) = inputs((2, 3, 5))
    assert_same_function(ref.softmax(scale * x, 0.7), torch.softmax(scale * x / 0.7, -1), x)


def test_the_jacobian_equals_autograds():
    (x,) = inputs(5)
    theirs = torch.autograd.functional.jacobian(lambda x: torch.softmax(x / 3, 0), x)
    assert_close(ref.softmax_jacobian(x, 3), theirs)


@pytest.mark.parametrize("scale", [1, 1e4])
def test_cross_entropy_equals_torchs(scale):
    (x,) = inputs((5, 6))
    theirs = nn.functional.cross_entropy(scale * x, TARGETS)
    assert_same_function(ref.cross_entropy(scale * x, TARGETS), theirs, x)


def test_soft_cross_entropy_equals_torchs():
    x, labels = inputs((5, 6), (5, 6))
    theirs = nn.functional.cross_entropy(x, labels.softmax(1))
    assert_same_function(ref.soft_cross_entropy(x, labels.softmax(1)), theirs, x)


def test_kl_divergence_equals_scipys_with_zeros():
    p, q = torch.rand(2, 3, 5, dtype=torch.float64)
    p[0, :2] = q[0, 0] = 0
    p, q = p / p.sum(1, keepdim=True), q / q.sum(1, keepdim=True)
    theirs = scipy.stats.entropy(p.numpy(), q.numpy(), axis=1)
    assert_close(ref.kl_divergence(p, q).numpy(), theirs)


def test_kl_divergence_is_cross_entropy_less_entropy():
    p, q = torch.randn(2, 1, 7, dtype=torch.float64).softmax(-1)
    excess = ref.soft_cross_entropy(q.log(), p) - scipy.special.entr(p.numpy()).sum()
    assert_close(ref.kl_divergence(p, q)[0], excess)


def test_predictions_equal_scikit_learns():
    x, y = torch.randn(60, 5, dtype=torch.float64), torch.arange(60) % 4
    model = LogisticRegression().fit(x.numpy(), y.numpy())
    ours = mlp.predict_class(x, torch.tensor(model.coef_.T), torch.tensor(model.intercept_))
    assert ours.tolist() == model.predict(x.numpy()).tolist()


def test_class_similarities_equal_scikit_learns():
    w = torch.randn(7, 4)
    assert_close(mlp.class_similarities(w).numpy(), cosine_similarity(w.T.numpy()))


def test_cbow_equals_an_embedding_bag():
    w = torch.randn(6, 3, requires_grad=True)
    ids = torch.tensor([[1, 1, 4, 0], [5, 0, 2, 0]])
    theirs = nn.functional.embedding_bag(ids, w, mode="mean", padding_idx=0)
    assert_same_function(mlp.cbow(ids, ids != 0, w), theirs, w)


def test_a_collapsed_stack_computes_the_same():
    stack, x = nn.Sequential(nn.Linear(3, 5), nn.Linear(5, 2), nn.Linear(2, 4)), torch.randn(6, 3)
    w, b = mlp.collapse([(layer.weight.T, layer.bias) for layer in stack])
    assert_close(x @ w + b, stack(x))


def test_forward_and_backward_equal_torchs_layers_and_autograd():
    net, x = nn.Sequential(nn.Linear(3, 7), nn.ReLU(), nn.Linear(7, 4)), torch.randn(5, 3)
    nn.functional.cross_entropy(net(x), TARGETS).backward()
    weights = [parameter.detach().t() for parameter in net.parameters()]
    logits, hidden = mlp.mlp_forward(x, *weights)
    ours = mlp.mlp_backward(ref.cross_entropy_gradient(logits, TARGETS), x, hidden, weights[2])
    assert_close((logits, *ours), (net(x), *(p.grad.t() for p in net.parameters())))


def test_the_xor_network_computes_xor():
    corners = torch.tensor([[0, 0], [0, 1], [1, 0], [1, 1]])
    logits, _ = mlp.mlp_forward(corners.float(), *mlp.xor_network(0.0, 1.0))
    assert logits[:, 0].tolist() == (corners[:, 0] ^ corners[:, 1]).tolist()


def test_dropout_has_the_values_and_the_mean_of_torchs():
    x = torch.ones(100_000)
    ours, theirs = mlp.dropout(x, 0.3), nn.functional.dropout(x, 0.3)
    assert_close(ours.unique(), theirs.unique())
    assert ours.mean().item() == pytest.approx(theirs.mean().item(), abs=0.015)


# Options are off their defaults, and eps is large enough for its place to matter.
@pytest.mark.parametrize(
    ("name", "options", "oracle", "their_options"),
    [
        ("Momentum", (0.7,), "SGD", {"momentum": 0.7}),
        ("Nesterov", (0.7,), "SGD", {"momentum": 0.7, "nesterov": True}),
        ("AdaGrad", (0.1,), "Adagrad", {"eps": 0.1}),
        ("RMSProp", (0.7, 0.1), "RMSprop", {"alpha": 0.7, "eps": 0.1}),
        ("AdaDelta", (0.7, 0.1), "Adadelta", {"rho": 0.7, "eps": 0.1}),
        ("Adam", (0.6, 0.8, 0.1), "Adam", {"betas": (0.6, 0.8), "eps": 0.1}),
    ],
)
def test_every_update_equals_torchs(name, options, oracle, their_options):
    parameter = torch.randn(3, 4, dtype=torch.float64)
    ours = getattr(optimisers, name)(parameter, 0.3, *options)
    theirs = getattr(torch.optim, oracle)([parameter], lr=0.3, **their_options)
    for gradient in torch.randn(10, 3, 4, dtype=torch.float64):
        before, parameter.grad = parameter.clone(), gradient.clone()
        theirs.step()
        assert_close(ours.update(gradient), parameter - before)


def test_new_tensors_follow_the_device_of_the_arguments():
    x, targets = torch.empty(5, 4, device="meta"), TARGETS.to("meta")
    assert ref.cross_entropy(x, targets).is_meta
    assert mlp.dropout(x, 0.5).is_meta
    assert optimisers.Adam(x, 0.1).update(x).is_meta
