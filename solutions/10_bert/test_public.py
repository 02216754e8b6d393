"""The public tests. The grader repeats them on other random inputs."""

import pytest
import torch

from autograder.suite import inside

exercise = pytest.mark.exercise
IGNORE = -100


def padding(lengths, n):
    """(batch, n), False at the padded end of each sequence."""
    return torch.arange(n) < torch.tensor(lengths)[:, None]


def tiny(impl, n_heads=2, n_layers=2):
    """11 pieces, a width of 12 and at most 9 positions."""
    return impl.BertConfig(11, 12, n_heads, 7, n_layers, 9)


@inside
def with_tanh_as_adapter(impl, layer):
    import torch

    layer.adapter = torch.nn.Tanh()
    return layer


@inside
def after_freezing(impl, n_layers, n_tops):
    """After each call, which parameters learn, and whether the model is in training mode."""
    bert = impl.Bert(impl.BertConfig(3, 2, 1, 2, n_layers, 3))
    states = []
    for n_top in n_tops:
        impl.freeze(bert, n_top)
        learns = [name for name, value in bert.named_parameters() if value.requires_grad]
        states.append({"learning": learns, "training mode": bert.training})
    return states


@exercise("wordpiece")
@pytest.mark.parametrize("word", ["unkindly", "kind", "kindy"])
def test_wordpiece(impl, expect, word):
    """The longest piece wins, and only pieces after the first have ##."""
    vocabulary = {"u", "un", "kind", "##k", "##kin", "##kind", "##d", "##ly", "##y", "##un"}
    expect.call(impl.wordpiece, word=word, vocabulary=vocabulary)


@exercise("wordpiece")
def test_wordpiece_dead_ends(impl, expect):
    """If no piece fits, the whole word is unknown, even if an earlier choice is to blame."""
    for word in ("abx", "abc", "xab", "Ab"):
        expect.call(impl.wordpiece, word=word, vocabulary={"a", "ab", "##bc", "##a", "##b"})


@exercise("pair_input")
def test_pair_input(impl, expect):
    """Each text is closed by a [SEP] of its own segment."""
    for b in ([8, 9], None, []):
        expect.call(impl.pair_input, a=[5, 6, 7], b=b, cls_id=1, sep_id=2, max_length=20)


@exercise("pair_input")
def test_pair_input_too_long(impl, expect):
    """The longer text loses its end, b does in a tie, and the special tokens count."""
    for b in ([20], [20, 21, 22, 23, 24, 25], None):
        a = [10, 11, 12, 13, 14, 15, 16]
        expect.call(impl.pair_input, a=a, b=b, cls_id=3, sep_id=4, max_length=8)


@exercise("BertEmbeddings")
def test_embeddings(impl, rand, expect):
    """Values and gradients are right for pairs of texts."""
    embeddings = rand.weights(impl.BertEmbeddings(tiny(impl)))
    segments = (~padding([2, 4], 5)).long()
    expect.with_gradients(embeddings, ids=rand.integers(2, 5, high=11), segments=segments)


@exercise("BertLayer")
def test_layer(impl, rand, expect):
    """Values and gradients are right without padding."""
    expect.with_gradients(rand.weights(impl.BertLayer(tiny(impl))), x=rand(3, 5, 12))


@exercise("BertLayer")
def test_layer_padding(impl, rand, expect):
    """No position attends to padding."""
    layer = rand.weights(impl.BertLayer(tiny(impl, n_heads=3)))
    expect.with_gradients(layer, x=rand(2, 5, 12), keep=padding([2, 4], 5))


@exercise("BertLayer")
def test_layer_adapter(impl, rand, expect):
    """The adapter gets the output of the feed-forward layer. Here it is a tanh."""
    layer = with_tanh_as_adapter(impl, rand.weights(impl.BertLayer(tiny(impl))))
    expect.call(layer, x=rand(1, 4, 12))


@exercise("Bert")
def test_bert(impl, rand, expect):
    """Values and gradients are right with segments and padding."""
    bert, ids = rand.weights(impl.Bert(tiny(impl))), rand.integers(2, 5, high=11)
    segments = (~padding([2, 3], 5)).long()
    expect.with_gradients(bert, ids=ids, segments=segments, keep=padding([3, 4], 5))


@exercise("Bert")
def test_bert_with_ids_alone(impl, rand, expect):
    """By default there is one segment and no padding."""
    ids = rand.integers(3, 4, high=11, low=1)
    ids[0, 2] = 0
    expect.call(rand.weights(impl.Bert(tiny(impl))), ids=ids)


@exercise("mask_tokens")
def test_mask_tokens(impl, rand, expect):
    """Selected tokens are masked, replaced or kept, and all of them get their label."""
    grid = (torch.arange(40) + 0.5) / 40
    expect.call(
        impl.mask_tokens,
        ids=rand.integers(3, 40, low=5, high=50),
        special=torch.tensor([[False], [False], [True]]).repeat(1, 40),
        u_select=torch.stack([grid * 0.14, grid.flip(0), grid * 0.14]),
        u_action=grid.repeat(3, 1),
        random_ids=rand.integers(3, 40, low=50, high=99),
        mask_id=4,
    )


@exercise("MaskedTokenHead")
def test_masked_token_head(impl, rand, expect):
    """Logits and gradients are right, the table's included."""
    head = rand.weights(impl.MaskedTokenHead(tiny(impl)))
    expect.with_gradients(head, hidden=rand(2, 3, 12), table=rand(11, 12))


@exercise("mlm_loss")
def test_mlm_loss(impl, rand, expect):
    """Every selected position of the batch has the same weight, and the others have none."""
    labels = rand.integers(2, 5, high=7, low=1).where(padding([1, 4], 5), IGNORE)
    logits = rand(2, 5, 7, scale=2)
    labels[1, 1], logits[1, 1, 0] = 0, -30  # id 0 is a label like any other
    expect.with_gradients(impl.mlm_loss, logits=logits, labels=labels)


@exercise("mlm_loss")
def test_mlm_loss_of_nothing(impl, rand, expect):
    """If no position is selected, the loss is 0."""
    expect.call(impl.mlm_loss, logits=rand(2, 3, 4), labels=torch.full((2, 3), IGNORE))


@exercise("mlm_loss")
def test_mlm_loss_of_large_logits(impl, rand, expect):
    """One selected position is enough, and its token may be very unlikely."""
    logits, labels = rand(3, 4, 4, scale=5), torch.full((3, 4), IGNORE)
    labels[1, 2] = 3
    logits[1, 2, 0] += 300
    expect.with_gradients(impl.mlm_loss, logits=logits, labels=labels)


@exercise("next_sentence_pairs")
def test_next_sentence_pairs(impl, expect):
    """A true pair stays within its document, and a false one leaves it."""
    expect.call(
        impl.next_sentence_pairs,
        documents=[["a1", "a2", "a3"], ["b1"], ["c1", "c2", "c3", "c4"], ["d1", "d2"]],
        coins=[0.45, 0.55, 0.9, 0.1, 0.5, 0.7],
        picks=[0.9, 0.05, 0.7, 0.3, 0.6, 0.99],
    )


@exercise("SentenceHead")
def test_sentence_head(impl, rand, expect):
    """Logits and gradients are right."""
    expect.with_gradients(rand.weights(impl.SentenceHead(6, 3)), hidden=rand(2, 5, 6))


@exercise("mean_of_tokens")
def test_mean_of_tokens(impl, rand, expect):
    """Padding counts neither in the sum nor in the divisor."""
    expect.with_gradients(impl.mean_of_tokens, hidden=rand(3, 5, 4), keep=padding([2, 5, 3], 5))


@exercise("TokenHead")
def test_token_head(impl, rand, expect):
    """Each row is read at its own positions."""
    head, first = rand.weights(impl.TokenHead(5, 4)), torch.tensor([[1, 2, 5], [1, 4, 0]])
    expect.with_gradients(head, hidden=rand(2, 7, 5), first=first)


@exercise("SpanHead")
def test_span_head(impl, rand, expect):
    """Both scores and their gradients are right."""
    expect.with_gradients(rand.weights(impl.SpanHead(5)), hidden=rand(2, 4, 5))


@exercise("best_span")
def test_best_span(impl, expect):
    """A span has from one to max_tokens tokens, and need not begin at the best start."""
    starts = torch.tensor([[0.0, 7, 1, 0, 8], [9, 0, 1, 0, 0], [0, 0, 0, 6, 1]])
    ends = torch.tensor([[0.0, 1, 6, 0, 2], [0, 1, 4, 8, 0], [9, 1, 0, 5, 2]])
    allowed = torch.ones(3, 5, dtype=torch.bool)
    expect.call(impl.best_span, starts=starts, ends=ends, allowed=allowed, max_tokens=3)


@exercise("best_span")
def test_best_span_allowed(impl, expect):
    """Both ends must be allowed, also when every score is negative."""
    starts = torch.tensor([[-1.0, -5, -4, -9], [-8, -3, -6, -2]])
    ends = torch.tensor([[-9.0, -7, -8, -2], [-9, -8, -5, -1]])
    allowed = torch.tensor([[False, True, True, True], [True, True, True, False]])
    expect.call(impl.best_span, starts=starts, ends=ends, allowed=allowed, max_tokens=9)


@exercise("freeze")
def test_freeze(impl, expect):
    """Only the top layer learns, then none, then the top two."""
    expect(after_freezing(impl, 3, [1, 0, 2]), "the states after the calls")


@exercise("Adapter")
def test_adapter(impl, rand, expect):
    """Values and gradients are right once the weights have left zero."""
    expect.with_gradients(rand.weights(impl.Adapter(6, 4)), x=rand(2, 3, 6))


@exercise("infill")
def test_infill(impl, expect):
    """A span of any length becomes one mask, or nothing. A mask may be the id 0."""
    spans = [(1, 3), (4, 1), (6, 0), (7, 2)]
    for mask in (99, None, 0):
        expect.call(impl.infill, tokens=list(range(10, 21)), spans=spans, mask=mask)


@exercise("permute_and_rotate")
def test_permute_and_rotate(impl, expect):
    """Whole sentences move, and then the tokens are rotated."""
    sentences = [[1, 2, 3], [4, 5], [6, 7, 8, 9]]
    for start in (2, 0):
        expect.call(impl.permute_and_rotate, sentences=sentences, order=[2, 0, 1], start=start)


@exercise("corrupt_spans")
def test_corrupt_spans(impl, expect):
    """Each run gets one sentinel, at the ends of the text too, and one more closes the target."""
    for pattern in (".xx..x.", "x..x.xx"):
        dropped = [mark == "x" for mark in pattern]
        tokens, sentinels = list("abcdefg"), list("VWXYZ01")
        expect.call(impl.corrupt_spans, tokens=tokens, dropped=dropped, sentinels=sentinels)
