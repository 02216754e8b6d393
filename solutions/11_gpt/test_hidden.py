"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import pytest
import torch

from test_public import (
    check_distribution,
    check_fit,
    clear_logits,
    exercise,
    generated,
    gpt2,
    pattern,
    perplexity,
    ranks,
)


@exercise("full_mask")
def test_full_mask_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal."""
    expect.call(impl.full_mask, keep=rand.mask(5, 5))
    expect.call(impl.full_mask, keep=pattern("x"))


@exercise("causal_mask")
def test_causal_mask_of_other_sizes(impl, rand, expect):
    """Padding may lie among the queries, and there may be only one query."""
    expect.call(impl.causal_mask, keep=rand.mask(4, 7), n=4)
    expect.call(impl.causal_mask, keep=rand.mask(1, 5), n=1)


@exercise("prefix_mask")
def test_prefix_mask_of_any_length(impl, rand, expect):
    """A prefix may be empty or the whole sequence, and padding may lie anywhere."""
    prefix = torch.tensor(rand.shuffled([0, 1, 3, 4, 5]))
    expect.call(impl.prefix_mask, keep=rand.mask(5, 5), prefix=prefix)
    expect.call(impl.prefix_mask, keep=pattern("xxxx"), prefix=torch.tensor([0]))


@exercise("masked_lm_loss")
def test_masked_lm_loss_of_few_tokens(impl, rand, expect):
    """A sequence may have no hidden token, and id 0 is a token like any other."""
    logits, ids, hidden = rand(2, 4, 4), torch.tensor([[1, 2, 3, 1], [0, 3, 1, 2]]), "x..x"
    expect.call(impl.masked_lm_loss, logits=logits, ids=ids, hidden=pattern("....", hidden))


@exercise("causal_lm_loss")
def test_causal_lm_loss_with_gaps(impl, rand, expect):
    """Padding may lie anywhere, and a sequence may have nothing to score."""
    logits, ids = rand(3, 7, 7, scale=2), rand.integers(3, 7, high=7)
    keep = pattern("xx.xxx.", "......x", "x.x.xxx")
    expect.with_gradients(impl.causal_lm_loss, logits=logits, ids=ids, keep=keep)


@exercise("prefix_lm_loss")
def test_prefix_lm_loss_of_any_length(impl, rand, expect):
    """A prefix may be empty, all padding, or the whole sequence."""
    logits, ids = rand(4, 4, 5, scale=2), rand.integers(4, 4, high=5)
    keep, prefix = pattern("xxxx", "..xx", "xxxx", "xxx."), torch.tensor([0, 2, 4, 1])
    expect.with_gradients(impl.prefix_lm_loss, logits=logits, ids=ids, keep=keep, prefix=prefix)


@exercise("CachedAttention")
def test_attention_of_one_token(impl, rand, expect):
    """Axes of size 1 are kept, with a past and without."""
    layer, past = rand.weights(impl.CachedAttention(5, 1)), (rand(1, 1, 3, 5), rand(1, 1, 3, 5))
    expect.call(layer, x=rand(1, 1, 5), mask=pattern("x.xx")[None], past=past)
    expect.call(layer, x=rand(1, 1, 5), mask=pattern("x")[None])


@exercise("PreNormBlock")
def test_block_of_one_token(impl, rand, expect):
    """One new token works, and gradients reach the past."""
    block, past = rand.weights(impl.PreNormBlock(9, 3)), (rand(1, 3, 2, 3), rand(1, 3, 2, 3))
    expect.with_gradients(block, x=rand(1, 1, 9), mask=pattern("xxx")[None], past=past)


@exercise("token_positions")
def test_token_positions_of_other_sizes(impl, rand, expect):
    """There may be a single token, or hundreds."""
    expect.call(impl.token_positions, keep=pattern("x"))
    expect.call(impl.token_positions, keep=torch.arange(300)[None] >= rand.integer(1, 20))


@exercise("GPT2")
def test_gpt2_step_by_step(impl, rand, expect):
    """The model's own cache carries a padded batch up to the last position, and can be reused."""
    model, ids = gpt2(impl, rand, 3), rand.integers(2, 9, high=11)
    keep = pattern("...xxxxxx", "xxxxxxxxx")
    _, start = model(ids[:, :7], keep[:, :7])
    _, cache = model(ids[:, 7:8], keep[:, :8], start)
    expect(model(ids[:, 8:], keep, cache)[0], "the output of the third call")
    expect(model(ids[:, 7:], keep, start)[0], "the output from the first cache")
    expect.call(model, ids=ids[:1, :1])


@exercise("top_k_filter")
def test_top_k_filter_after_another_filter(impl, rand, expect):
    """Logits may be -inf already, k may be the size of the vocabulary, and axes may have size 1."""
    for k in (3, 8):
        expect(impl.top_k_filter(clear_logits(rand, 2, 1, 3, extra=(0, 0)), k), "the output")


@exercise("top_p_filter")
@pytest.mark.parametrize("leading", [(1,), (6, 6), (2, 1, 3)])
def test_top_p_filter_of_any_shape(impl, rand, expect, leading):
    """There may be any number of leading axes, of any size."""
    p = rand.integer(80, 170) / 200 + 0.0025
    expect(impl.top_p_filter(clear_logits(rand, *leading), p), "the output")


@exercise("top_p_filter")
def test_top_p_filter_after_another_filter(impl, rand, expect):
    """Logits may be -inf already, and a large p keeps all the others."""
    for p in (0.7025, 0.9925):
        expect(impl.top_p_filter(clear_logits(rand, 3, extra=(0, 0)), p), "the output")


@exercise("top_p_filter")
def test_top_p_filter_of_many_tokens(impl, rand, expect):
    """Dozens of tokens may be needed to reach p."""
    logits = torch.tensor([rand.shuffled(range(1, 81)) for _ in range(2)]).log()
    expect(impl.top_p_filter(logits, 1 - 200 / 3240), "the output")


@exercise("sampling_distribution")
def test_distribution_of_large_quotients(impl, rand, expect):
    """A low temperature does not overflow, and there need be no leading axis."""
    logits = torch.tensor(rand.shuffled([-3.0, 1.0, 6.5, 6.625, 7.0])) + rand.integer(0, 9)
    check_distribution(impl, expect, logits, temperature=0.0625)


@exercise("generate")
def test_generate_few_tokens(impl, rand, expect):
    """One prompt of one token works, with one step or none."""
    for steps in (1, 0):
        output = generated(impl, ranks(rand), rand.integers(1, 1, high=7), steps)
        expect(output.tolist(), "the output")


@exercise("generate")
def test_generate_without_reaching_the_end(impl, rand, expect):
    """max_new_tokens holds when end_id never comes, and sampling follows the latest logits."""
    table, ids = ranks(rand), rand.integers(3, 2, high=7)
    table[:, 5] = -9
    expect(generated(impl, table, ids, 4, temperature=0.7, top_k=1, end_id=5), "the output")


@exercise("sliding_perplexity")
@pytest.mark.parametrize(("length", "window", "stride"), [(2, 2, 1), (7, 3, 1), (11, 6, 4)])
def test_perplexity_at_the_edges(impl, rand, expect, length, window, stride):
    """The last window may end exactly with the text, or bring a single new token."""
    table, ids = rand(53, 7, scale=1.5), rand.integers(length, high=7)
    expect(perplexity(impl, table, ids, window, stride), "the perplexity")


@exercise("fit_scaling_law")
def test_an_exact_law(impl, rand, expect):
    """An exact law is recovered from sizes in the billions, and two points are enough."""
    floor, a, alpha = rand.number(1, 2), rand.number(200, 400), rand.number(0.25, 0.35)
    sizes = [10**5, 10**6, 10**8, 3 * 10**9]
    losses = [floor + a * size**-alpha for size in sizes]
    check_fit(impl, expect, sizes, losses, [floor - 0.5, floor, floor - 0.9])
    check_fit(impl, expect, [3, 50], [rand.number(4, 5), rand.number(2, 3)], [0.5])
