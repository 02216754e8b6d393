"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import pytest
import torch

from test_public import exercise, padding

LETTERS = "aabbcdé字"


def some_text(rand, n_words):
    """Words over few letters, so that there are runs, ties and characters of several bytes."""
    words = ["".join(rand.choices(LETTERS, length)) for length in rand.choices(range(1, 7), 12)]
    spaces = rand.choices([" ", " ", " ", "\n", "  ", "\t"], n_words)
    return "".join(map(str.__add__, rand.choices(words, n_words, range(1, 13)), spaces))


def some_merges(rand, count):
    """Merges that training could give: each is new, and joins ids that exist by then."""
    ids, merges = [97, 98, 99, 100], [(195, 169)]
    while len(merges) < count:
        pair = tuple(rand.choices([97, 98, *ids], 2))
        if pair not in merges:
            ids.append(256 + len(merges))
            merges.append(pair)
    return merges


@exercise("attention")
def test_attention_mask_over_keys(impl, rand, expect):
    """A mask with one row holds for every query, however large the values that it hides."""
    keep = padding([2, 6, 4], 6)
    k, v = rand(3, 6, 2), rand(3, 6, 5)
    k[~keep] *= 30
    v[~keep] *= 1000
    expect.with_gradients(impl.attention, q=rand(3, 4, 2), k=k, v=v, mask=keep[:, None])


@exercise("attention")
def test_attention_of_one_query(impl, rand, expect):
    """Axes of size 1 are kept, and a mask may have fewer axes than the scores."""
    q, k, v = rand(1, 1, 9), rand(1, 4, 9), rand(1, 4, 1)
    expect.with_gradients(impl.attention, q=q, k=k, v=v, mask=torch.tensor([[1, 0, 1, 1]]).bool())


@exercise("split_heads")
@pytest.mark.parametrize(("shape", "n_heads"), [((1, 1, 6), 2), ((3, 4, 5), 1)])
def test_split_heads_of_size_one(impl, rand, expect, shape, n_heads):
    """Axes of size 1 are kept."""
    expect.call(impl.split_heads, x=rand(*shape), n_heads=n_heads)


@exercise("merge_heads")
def test_merge_heads_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal."""
    expect.call(impl.merge_heads, x=rand(1, 4, 4, 2))
    expect.call(impl.merge_heads, x=rand(3, 1, 1, 5))


@exercise("MultiHeadAttention")
def test_masks_that_broadcast(impl, rand, expect):
    """A mask may have one row for all queries, or one item for the whole batch."""
    layer = rand.weights(impl.MultiHeadAttention(8, 4))
    x, memory = rand(3, 5, 8), rand(3, 6, 8)
    expect.with_gradients(layer, x=x, memory=memory, mask=rand.mask(3, 1, 6))
    expect.call(layer, x=x, memory=memory, mask=rand.mask(1, 5, 6))
    expect.call(layer, x=x[:1, :1], memory=memory[:1])


@exercise("layer_norm")
def test_layer_norm_of_one_vector(impl, rand, expect):
    """A vector without a batch works, and a constant one gives the bias."""
    gain, bias = rand(8), rand(8)
    expect.with_gradients(impl.layer_norm, x=rand(8), gain=gain, bias=bias, eps=0.5)
    expect.call(impl.layer_norm, x=torch.zeros(2, 8), gain=gain, bias=bias)


@exercise("FeedForward")
def test_feed_forward_of_large_values(impl, rand, expect):
    """A single sequence works, and large values are not capped."""
    expect.call(rand.weights(impl.FeedForward(4, 9)), x=rand(3, 4, scale=20))


@exercise("sinusoidal_positions")
def test_sinusoidal_positions_of_other_sizes(impl, rand, expect):
    """The table is right for any length and any even width."""
    expect.call(impl.sinusoidal_positions, n=rand.integer(30, 50), d_model=2 * rand.integer(6, 14))
    expect.call(impl.sinusoidal_positions, n=1, d_model=2)


@exercise("LearnedPositions")
def test_learned_positions_at_full_length(impl, rand, expect):
    """A sequence may be as long as the table."""
    expect.with_gradients(rand.weights(impl.LearnedPositions(5, 3)), x=rand(1, 5, 3))


@exercise("EncoderBlock")
def test_encoder_block_with_gaps(impl, rand, expect):
    """Padding may lie anywhere, and gradients are right with it."""
    block = rand.weights(impl.EncoderBlock(8, 2, 3))
    expect.with_gradients(block, x=rand(3, 3, 8), keep=rand.mask(3, 3))


@exercise("DecoderBlock")
def test_decoder_block_does_not_look_ahead(impl, rand, expect):
    """Later positions have no effect on earlier ones, also when the memory is as long."""
    block, memory, y = rand.weights(impl.DecoderBlock(8, 2, 5)), rand(3, 3, 8), rand(3, 3, 8)
    expect.no_look_ahead(lambda y: block(y, memory), y, rand(3, 3, 8))
    expect.with_gradients(block, y=y, memory=memory, memory_keep=rand.mask(3, 3))


@exercise("Transformer")
def test_transformer_without_padding(impl, rand, expect):
    """One layer works, the target may be the longer side, and id 0 is a token like any other."""
    model = rand.weights(impl.Transformer(5, 6, 6, 3, 4, 1))
    source, target = rand.integers(3, 2, high=5), rand.integers(3, 4, high=6)
    source[0, 0] = target[0, 1] = 0
    expect.call(model, source=source, target=target)


@exercise("merge_pair")
def test_merge_pair_in_any_word(impl, rand, expect):
    """Long words, a word of one symbol and an empty word all work."""
    for word in (tuple(rand.choices([3, 5, 13], 40)), (3,), ()):
        expect.call(impl.merge_pair, word=word, pair=(3, 5), new_id=rand.integer(256, 999))


@exercise("learn_bpe")
def test_learn_bpe_on_longer_text(impl, rand, expect):
    """The merges are right on a text with many ties, runs and characters of several bytes."""
    expect.call(impl.learn_bpe, text=some_text(rand, 60), vocab_size=272)
    expect.call(impl.learn_bpe, text="no merges", vocab_size=256)


@exercise("bpe_encode")
def test_bpe_encode_longer_text(impl, rand, expect):
    """The ids are right on a longer text, and on an empty one."""
    expect.call(impl.bpe_encode, text=some_text(rand, 30), merges=some_merges(rand, 14))
    expect.call(impl.bpe_encode, text="", merges=[(97, 98)])


@exercise("bpe_decode")
def test_bpe_decode_any_ids(impl, rand, expect):
    """White space survives at both ends, and merges may be nested to any depth."""
    ids = [32, *rand.choices([9, 32, 95, 97, *range(256, 270)], 30), 10]
    expect.call(impl.bpe_decode, ids=ids, merges=some_merges(rand, 14))
    expect.call(impl.bpe_decode, ids=[], merges=[])
