"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import pytest
import torch

from test_public import exercise, history, measure, real


@pytest.mark.parametrize(
    ("name", "halves"),
    [
        pytest.param(name, halves, marks=exercise(name))
        for name, halves in (("ElmanCell", 1), ("LSTMCell", 2), ("GRUCell", 1))
    ],
)
def test_cell_of_other_sizes(impl, rand, expect, name, halves):
    """Sizes may be 1, or equal."""
    for size in (1, 5):
        cell = rand.weights(getattr(impl, name)(size, size))
        expect.call(cell, x=rand(size, size), state=rand(size, halves * size))


@exercise("gate")
def test_hard_gate(impl, rand, expect):
    """A gate of zeros and ones picks entries, and a vector without a batch works."""
    expect.call(impl.gate, g=rand.mask(7).float(), a=rand(7), b=rand(7))


@exercise("RNN")
def test_rnn_properties(impl, rand, expect):
    """An output depends on no later input, no padding and no other row."""
    layer, x, other = rand.weights(impl.RNN("gru", 3, 3)), rand(3, 3, 3), rand(3, 3, 3, scale=9)
    lengths = torch.tensor([1, 3, 2])
    expect.call(layer, x=x, lengths=lengths)
    expect.no_look_ahead(lambda x: layer(x, lengths)[0], x, other)
    keep = real(lengths, 3)
    expect.ignores_padding(lambda x: layer(x, lengths)[1], x, other, keep, per_position=False)
    expect.independent_rows(lambda x, lengths: layer(x, lengths)[1], x, lengths)


@exercise("RNN")
def test_rnn_of_one_word(impl, rand, expect):
    """Axes of size 1 are kept, and the output is as long as x, even if no row is."""
    layer = rand.weights(impl.RNN("lstm", 2, 1))
    expect.call(layer, x=rand(1, 1, 2), lengths=torch.tensor([1]))
    expect.call(layer, x=rand(1, 2, 2), lengths=torch.tensor([1]))


@exercise("reverse_padded")
def test_reverse_padded_of_other_sizes(impl, rand, expect):
    """Any lengths work, also if all rows are padded, and sizes may be 1."""
    expect.call(impl.reverse_padded, x=rand(7, 7, 7), lengths=rand.integers(7, low=1, high=7))
    expect.call(impl.reverse_padded, x=rand(1, 1, 1), lengths=torch.tensor([1]))


@exercise("BiRNN")
def test_birnn_properties(impl, rand, expect):
    """Neither direction depends on the padding or on another row."""
    layer, x = rand.weights(impl.BiRNN("gru", 3, 3)), rand(3, 3, 3)
    lengths = torch.tensor([2, 3, 1])
    expect.with_gradients(layer, x=x, lengths=lengths)
    expect.ignores_padding(lambda x: layer(x, lengths)[0], x, rand(3, 3, 3), real(lengths, 3))
    expect.independent_rows(lambda x, lengths: layer(x, lengths)[1], x, lengths)


@exercise("Acceptor")
def test_acceptor_one_way(impl, rand, expect):
    """One direction works, and the logits depend on no padding and no other row."""
    model, lengths = rand.weights(impl.Acceptor(7, 1, "gru", 4, 5, False)), torch.tensor([1, 3])
    words = rand.integers(2, 3, high=6)
    expect.call(model, words=words, lengths=lengths)
    keep = real(lengths, 3)
    expect.ignores_padding(lambda w: model(w, lengths), words, words + 1, keep, per_position=False)
    expect.independent_rows(model, words, lengths)


@exercise("Tagger")
def test_tagger_one_way(impl, rand, expect):
    """With one direction, a word's logits depend on no later word and no other row."""
    model, lengths = rand.weights(impl.Tagger(7, 3, "gru", 4, 5, False)), torch.tensor([3, 2])
    words = rand.integers(2, 3, high=6)
    expect.call(model, words=words, lengths=lengths)
    expect.no_look_ahead(lambda w: model(w, lengths), words, words + 1)
    expect.independent_rows(model, words, lengths)


@exercise("tagging_loss")
def test_tagging_loss_of_other_sizes(impl, rand, expect):
    """There may be as many classes as positions, or a single word."""
    logits, tags = rand(4, 4, 4), rand.integers(4, 4, high=4)
    expect.call(impl.tagging_loss, logits=logits, tags=tags, lengths=torch.tensor([1, 3, 2, 3]))
    expect.call(
        impl.tagging_loss, logits=rand(1, 1, 4), tags=tags[:1, :1], lengths=torch.tensor([1])
    )


@exercise("elman_backward")
def test_elman_backward_for_an_acceptor(impl, rand, expect):
    """A loss on the last state alone reaches every step, and sizes may be 1, or equal."""
    arguments = history(rand, batch=3, n=3, d_in=3, d=3)
    arguments["upstream"][:, :-1] = 0
    expect.call(impl.elman_backward, **arguments)
    expect.call(impl.elman_backward, **history(rand, batch=1, n=6, d_in=1, d=1))


@exercise("gradient_norms")
def test_gradient_norms_of_one_step(impl, rand, expect):
    """Axes of size 1 are kept."""
    expect(measure(impl, rand(1, 1, 2), rand(1, 3), rand(2, 3), rand(3, 3)), "the norms")


@exercise("clip_gradients")
def test_clip_gradients_together(impl, rand, expect):
    """Gradients that are each within the limit can be above it together, and it may be below 1."""
    gradients = [rand.uniform(2, low=0.2, high=0.3) for _ in range(9)]
    expect.call(impl.clip_gradients, gradients=gradients, max_norm=0.5)
    expect.call(impl.clip_gradients, gradients=[rand(1, scale=0.02, shift=-0.3)], max_norm=0.1)
