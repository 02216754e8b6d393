"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import torch

from test_public import (
    BOS,
    EOS,
    PAD,
    decoder_arguments,
    exercise,
    real,
    recite,
    sentences,
    smooth_step,
    toy_step,
)


@exercise("dot_scores")
def test_dot_scores_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal."""
    expect.call(impl.dot_scores, queries=rand(1, 1, 9), keys=rand(1, 1, 9))
    expect.call(impl.dot_scores, queries=rand(3, 3, 3), keys=rand(3, 3, 3))


@exercise("bilinear_scores")
def test_bilinear_scores_of_one_query(impl, rand, expect):
    """Axes of size 1 are kept."""
    expect.call(impl.bilinear_scores, queries=rand(1, 1, 1), keys=rand(1, 3, 2), w=rand(1, 2))


@exercise("additive_scores")
def test_additive_scores_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal."""
    for size in (1, 3):
        queries, keys = rand(2, size, size, size)
        w_1, w_2 = rand(2 * size, size, scale=0.4), rand(size)
        expect.call(impl.additive_scores, queries=queries, keys=keys, w_1=w_1, w_2=w_2)


@exercise("attend")
def test_attend_properties(impl, rand, expect):
    """A context depends on no other row and on no padding, wherever that lies and however large."""
    scores, values, keep = rand(4, 4, 4), rand(4, 4, 4), rand.mask(4, 4)
    expect.call(impl.attend, scores=scores + 50 * ~keep[:, None], values=values, keep=keep)
    other = rand(4, 4, 4, scale=1000)
    expect.ignores_padding(
        lambda values: impl.attend(scores, values, keep)[0], values, other, keep, per_position=False
    )
    expect.independent_rows(lambda *rows: impl.attend(*rows)[0], scores, values, keep)


@exercise("Encoder")
def test_encoder_properties(impl, rand, expect):
    """A sentence may be one token long, and gives the same alone as in its batch."""
    encoder, source = rand.weights(impl.Encoder(6, 3, 2)), sentences(rand, [1, 3, 2], 3, high=6)
    source[1, 0] = BOS
    expect.call(encoder, source=source)
    expect.independent_rows(lambda source: encoder(source)[1], source)


@exercise("Decoder")
def test_decoder_properties(impl, rand, expect):
    """The logits depend on no later token, no padding of the memory and no other row."""
    decoder = rand.weights(impl.Decoder(8, 3, 3, "bilinear"))
    arguments = decoder_arguments(rand, n=3, lengths=[1, 3, 2], m=3, d=3)
    tokens, state, memory, keep = arguments.values()
    tokens[0, 1] = PAD
    expect.call(decoder, **arguments)
    expect.no_look_ahead(lambda t: decoder(t, state, memory, keep)[0], tokens, tokens + 1)
    expect.ignores_padding(
        lambda m: decoder(tokens, state, m, keep)[0], memory, -memory, keep, per_position=False
    )
    expect.independent_rows(lambda *rows: decoder(*rows)[0], tokens, state, memory, keep)


@exercise("shift_right")
def test_shift_right_of_one_token(impl, rand, expect):
    """A target of one token gives BOS alone, and the result can index an embedding."""
    expect.call(impl.shift_right, target=rand.integers(2, 1, low=3, high=50))
    shifted = impl.shift_right(rand.integers(1, 4, high=50))
    expect.that(getattr(shifted, "dtype", None) == torch.long, "The result's type is not target's.")


@exercise("Translator")
def test_translator_properties(impl, rand, expect):
    """The logits for a token depend neither on it, nor on later ones, nor on another row."""
    model = rand.weights(impl.Translator(8, 8, 3, 4, "none"))
    source, target = sentences(rand, [3, 1, 2], 3, high=8), rand.integers(3, 3, low=3, high=7)
    expect.call(model, source=source, target=target)
    # Without their first column, the logits at position t may know the target up to t.
    expect.no_look_ahead(
        lambda known: model(source, torch.cat([known, known[:, -1:]], 1))[0][:, 1:],
        target,
        target + 1,
    )
    expect.independent_rows(lambda *rows: model(*rows)[0], source, target)


@exercise("masked_loss")
def test_masked_loss_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal, and BOS counts like any other token."""
    target = sentences(rand, [4, 2, 3, 1], 4, high=4)
    target[0, 1] = BOS
    expect.call(impl.masked_loss, logits=rand(4, 4, 4), target=target)
    expect.call(impl.masked_loss, logits=rand(1, 1, 5), target=torch.tensor([[EOS]]))


@exercise("decode_with_teacher")
def test_decode_with_a_constant_teacher(impl, rand, expect):
    """Forced throughout, no step sees its own target or a later one. Unforced, none sees any."""
    step = smooth_step(impl, rand(8, 3), rand(3, 3, scale=0.5), rand(3, 8))
    state, target, always = rand(3, 3), rand.integers(3, 3, high=7), real([3, 3, 3], 3)
    decode = impl.decode_with_teacher
    expect.call(decode, step=step, state=state, target=target, forced=always)
    expect.call(decode, step=step, state=state[:1], target=target[:1], forced=~always[:1])
    expect.no_look_ahead(lambda target: decode(step, state, target, always), target, target + 1)


@exercise("greedy_search")
def test_greedy_search_at_the_limit(impl, rand, expect):
    """EOS may come with the last step or never, and PAD and BOS are written like any word."""
    script = rand.integers(2, 6, low=3, high=20).float()
    script[0, 3], script[1, 0], script[1, 1], script[1, 4] = EOS, BOS, PAD, EOS
    expect.call(impl.greedy_search, step=recite, state=script, max_length=4)
    expect.call(impl.greedy_search, step=recite, state=script[:1], max_length=1)


@exercise("beam_search")
def test_beam_of_another_width(impl, rand, expect):
    """A wider beam works too, with the mean log-probability as its score."""
    step, state = toy_step(rand, 2), torch.zeros(1, 1)
    expect.call(impl.beam_search, step=step, state=state, width=4, max_length=3, alpha=1.0)


@exercise("beam_search")
def test_beam_runs_dry(impl, rand, expect):
    """A beam of width 1 is greedy, and the search ends when no hypothesis is live."""
    script = rand.integers(1, 6, low=3, high=20).float()
    script[0, 2] = EOS
    step = expect.budget(recite, 3, "step")
    expect.call(impl.beam_search, step=step, state=script, width=1, max_length=6, alpha=0.5)
