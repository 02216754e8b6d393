"""The recurrent networks against torch's own layers, and their gradients against autograd."""

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from dl4nlp_ref.rnn_cells import ElmanCell, gate
from dl4nlp_ref.rnn_gradients import clip_gradients, elman_backward, gradient_norms
from dl4nlp_ref.rnn_layers import (
    RNN,
    Acceptor,
    BiRNN,
    Tagger,
    make_cell,
    reverse_padded,
    tagging_loss,
)

LENGTHS = torch.tensor([3, 6, 1])
CELLS = {"elman": nn.RNNCell, "lstm": nn.LSTMCell, "gru": nn.GRUCell}
LAYERS = {"elman": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}
each_kind = pytest.mark.parametrize("kind", CELLS)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def randomised(module):
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.4)
    return module.double()


def inputs(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_function(ours, theirs, of):
    upstream = torch.randn_like(ours)
    assert_close(ours, theirs)
    assert_close(
        *(torch.autograd.grad(out, of, upstream, retain_graph=True) for out in (ours, theirs))
    )


def cell_weights(cell, suffix=""):
    """torch transposes the matrices, and has a second bias."""
    weights = {"weight_ih": cell.w_x.T, "weight_hh": cell.w_h.T}
    weights |= {"bias_ih": cell.b, "bias_hh": torch.zeros_like(cell.b)}
    return {name + suffix: weight for name, weight in weights.items()}


def run_in_torch(kind, layer, x):
    """The outputs and the summary that torch's layer gives for a packed batch."""
    if both_ways := isinstance(layer, BiRNN):
        weights = cell_weights(layer.rightward.cell, "_l0")
        weights |= cell_weights(layer.leftward.cell, "_l0_reverse")
    else:
        weights = cell_weights(layer.cell, "_l0")
    twin = LAYERS[kind](5, 4, bidirectional=both_ways).double()
    twin.load_state_dict(weights)
    outputs, last = twin(pack_padded_sequence(x, LENGTHS, batch_first=True, enforce_sorted=False))
    h_n = last[0] if kind == "lstm" else last
    return pad_packed_sequence(outputs, batch_first=True)[0], torch.cat(list(h_n), dim=1)


def test_gate_on_the_worked_example():
    g, a, b = torch.tensor([[0.0, 1, 0], [10, 11, 12], [8, 9, 3]])
    assert gate(g, a, b).tolist() == [8, 11, 3]


@each_kind
def test_a_cell_is_torchs(kind):
    cell, twin = randomised(make_cell(kind, 5, 4)), CELLS[kind](5, 4).double()
    twin.load_state_dict(cell_weights(cell))
    x, state = inputs((3, 5), (3, cell.d_state))
    if kind == "lstm":
        h, c = twin(x, (state[:, 4:], state[:, :4]))
        theirs = torch.cat([c, h], dim=1)
    else:
        theirs = twin(x, state)
    assert_same_function(cell(x, state), theirs, (x, state))


@each_kind
@pytest.mark.parametrize("direction", [RNN, BiRNN])
def test_a_layer_is_torchs_on_a_packed_batch(kind, direction):
    layer, (x,) = randomised(direction(kind, 5, 4)), inputs((3, 6, 5))
    for ours, theirs in zip(layer(x, LENGTHS), run_in_torch(kind, layer, x), strict=True):
        assert_same_function(ours, theirs, x)


def test_reversing_twice_changes_nothing():
    x = torch.randn(3, 6, 2)
    assert torch.equal(reverse_padded(reverse_padded(x, LENGTHS), LENGTHS), x)


@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize(("model_class", "result"), [(Tagger, 0), (Acceptor, 1)])
def test_a_model_is_torchs_layer_between_two_others(model_class, result, both_ways):
    model = randomised(model_class(9, 7, "lstm", 5, 4, both_ways))
    words = torch.randint(9, (3, 6))
    theirs = model.classify(run_in_torch("lstm", model.rnn, model.embed(words))[result])
    assert_same_function(model(words, LENGTHS), theirs, model.embed.weight)


def test_the_tagging_loss_is_the_mean_log_likelihood_of_whole_sentences():
    (logits,), tags = inputs((3, 6, 4)), torch.randint(4, (3, 6))
    log_p = torch.distributions.Categorical(logits=logits).log_prob(tags)
    theirs = -torch.stack([row[:n].sum() for row, n in zip(log_p, LENGTHS, strict=True)]).mean()
    assert_same_function(tagging_loss(logits, tags, LENGTHS), theirs, logits)


def test_backpropagation_by_hand_is_autograds():
    cell = randomised(ElmanCell(5, 4))
    x, first, upstream = inputs((3, 6, 5), (3, 4), (3, 6, 4))
    states = [first]
    for x_t in x.unbind(1):
        states.append(cell(x_t, states[-1]))
    states = torch.stack(states, dim=1)
    theirs = torch.autograd.grad(states[:, 1:], (x, first, cell.w_x, cell.w_h, cell.b), upstream)
    assert_close(elman_backward(x, states, cell.w_x, cell.w_h, upstream), theirs)


def test_gradient_norms_of_a_linear_network_follow_the_powers_of_its_matrix():
    w, x, upstream = inputs((4, 4), (3, 6, 4), (3, 4))
    powers = [(upstream @ w.T.matrix_power(6 - t)).norm(dim=1) for t in range(7)]
    norms = gradient_norms(lambda x_t, state: x_t + state @ w, x, upstream)
    assert_close(norms, torch.stack(powers, dim=1))


@pytest.mark.parametrize("max_norm", [0.5, 50.0])
def test_clipping_is_torchs(max_norm):
    parameters = inputs((3, 4), (5,), ())
    for parameter in parameters:
        parameter.grad = torch.randn_like(parameter)
    ours = clip_gradients([parameter.grad for parameter in parameters], max_norm)
    nn.utils.clip_grad_norm_(parameters, max_norm)
    # torch adds 1e-6 to the norm.
    assert_close(ours, [parameter.grad for parameter in parameters], rtol=1e-6, atol=0)


@each_kind
def test_a_tagger_makes_no_tensor_on_another_device(kind):
    model = Tagger(9, 7, kind, 5, 4, both_ways=True).to("meta")
    assert model(torch.zeros(3, 6, dtype=torch.long, device="meta"), LENGTHS.to("meta")).is_meta
