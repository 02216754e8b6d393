"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import torch

from test_public import after_freezing, exercise, tiny


def some_ids(rand, count):
    return rand.choices(range(10, 99), count)


@exercise("wordpiece")
def test_wordpiece_of_any_words(impl, rand, expect):
    """Pieces may be long, and may hold any characters."""
    pieces = ["".join(rand.choices("abé", n)) for n in rand.choices([1, 2, 2, 3, 4], 16)]
    vocabulary = {"a", "é", "##a", "##b", "##" + "b" * 25, *pieces[:6]}
    vocabulary |= {f"##{piece}" for piece in pieces[6:]}
    for word in ["".join(rand.choices(pieces, 3)) for _ in range(8)] + ["a" + "b" * 40]:
        expect.call(impl.wordpiece, word=word, vocabulary=vocabulary)


@exercise("pair_input")
def test_pair_input_of_any_lengths(impl, rand, expect):
    """The texts may fit exactly, be empty, or be cut down to nothing."""
    for n_a, n_b, limit in [(4, 3, 10), (2, 9, 9), (5, 5, 12), (0, 4, 5), (3, 2, 3), (6, 8, 9)]:
        a, b = some_ids(rand, n_a), some_ids(rand, n_b)
        expect.call(impl.pair_input, a=a, b=b, cls_id=0, sep_id=7, max_length=limit)


@exercise("BertEmbeddings")
def test_embeddings_at_full_length(impl, rand, expect):
    """A single text may use every position."""
    embeddings = rand.weights(impl.BertEmbeddings(tiny(impl)))
    expect.call(embeddings, ids=rand.integers(1, 9, high=11), segments=rand.mask(1, 9).long())


@exercise("BertLayer")
def test_layer_with_equal_sizes(impl, rand, expect):
    """Padding may lie anywhere, and the sizes may be equal, or 1."""
    layer = rand.weights(impl.BertLayer(tiny(impl, n_heads=4)))
    expect.call(layer, x=rand(4, 4, 12), keep=rand.mask(4, 4))
    expect.call(layer, x=rand(1, 1, 12))


@exercise("Bert")
def test_bert_with_three_layers(impl, rand, expect):
    """Any number of layers works, and padding does without segments."""
    bert = rand.weights(impl.Bert(tiny(impl, n_heads=3, n_layers=3)))
    expect.call(bert, ids=rand.integers(1, 6, high=11), keep=rand.mask(1, 6))


@exercise("mask_tokens")
def test_mask_tokens_at_another_rate(impl, rand, expect):
    """The rate may differ, a draw may lie exactly on a limit, and id 0 is like any other."""
    ids, special = rand.integers(60, high=30), rand.mask(60)
    u_select, u_action = rand.uniform(60).double(), rand.uniform(60).double()
    special[:6], ids[:6] = False, torch.arange(6)
    u_select[:6] = torch.tensor([0, 0, 0, 0, 0.5, 0.499])
    u_action[:4] = torch.tensor([0.799, 0.8, 0.899, 0.9], dtype=torch.float64)
    draws = {"u_select": u_select, "u_action": u_action}
    draws["random_ids"] = rand.integers(60, low=30, high=60)
    expect.call(impl.mask_tokens, ids=ids, special=special, **draws, mask_id=77, rate=0.5)


@exercise("MaskedTokenHead")
def test_masked_token_head_without_a_batch(impl, rand, expect):
    """The vectors may be a plain list of selected positions."""
    head = rand.weights(impl.MaskedTokenHead(tiny(impl)))
    expect.call(head, hidden=rand(4, 12), table=rand(11, 12))


@exercise("next_sentence_pairs")
def test_next_sentence_pairs_of_any_documents(impl, rand, expect):
    """Sentences may repeat, and so may whole documents."""
    documents = [[f"s{i}" for i in some_ids(rand, n)] for n in (4, 1, 6, 3)]
    documents.append(list(documents[0]))
    coins, picks = rand.uniform(13, low=0.3).tolist(), rand.uniform(13).tolist()
    expect.call(impl.next_sentence_pairs, documents=documents, coins=coins, picks=picks)


@exercise("SentenceHead")
def test_sentence_head_of_one_text(impl, rand, expect):
    """Axes of size 1 are kept."""
    expect.call(rand.weights(impl.SentenceHead(4, 1)), hidden=rand(1, 3, 4))


@exercise("mean_of_tokens")
def test_mean_of_tokens_with_gaps(impl, rand, expect):
    """Padding may lie anywhere, and the sizes may be equal, or 1."""
    expect.call(impl.mean_of_tokens, hidden=rand(4, 4, 4), keep=rand.mask(4, 4))
    expect.call(impl.mean_of_tokens, hidden=rand(1, 3, 1), keep=rand.mask(1, 3))


@exercise("TokenHead")
def test_token_head_with_repeats(impl, rand, expect):
    """A position may be read several times."""
    head = rand.weights(impl.TokenHead(3, 2))
    expect.with_gradients(head, hidden=rand(1, 4, 3), first=rand.integers(1, 6, high=4))


@exercise("SpanHead")
def test_span_head_of_one_text(impl, rand, expect):
    """Axes of size 1 are kept."""
    expect.call(rand.weights(impl.SpanHead(3)), hidden=rand(1, 3, 3))


@exercise("best_span")
def test_best_span_of_any_scores(impl, rand, expect):
    """The best span is found in every row, whatever lies between its ends."""
    for batch, max_tokens in [(12, 4), (1, 1)]:
        # No two sums of these multiples of 10 and of 11 are equal, so no spans tie.
        starts = torch.tensor([rand.shuffled(range(9)) for _ in range(batch)]) * 10.0 - 45
        ends = torch.tensor([rand.shuffled(range(9)) for _ in range(batch)]) * 11.0 - 45
        allowed = rand.mask(batch, 9)
        expect.call(
            impl.best_span, starts=starts, ends=ends, allowed=allowed, max_tokens=max_tokens
        )


@exercise("freeze")
def test_freeze_any_number(impl, rand, expect):
    """The embeddings stay frozen even when every layer learns."""
    n_layers = rand.integer(3, 6)
    n_tops = [rand.integer(1, n_layers), n_layers]
    expect(after_freezing(impl, n_layers, n_tops), "the states after the calls")


@exercise("Adapter")
def test_adapter_of_one_vector(impl, rand, expect):
    """A vector without a batch works."""
    expect.call(rand.weights(impl.Adapter(5, 3)), x=rand(5, scale=2))


@exercise("infill")
def test_infill_at_the_ends(impl, rand, expect):
    """Spans may lie at either end, cover everything, or be absent."""
    for spans in ([(0, 0), (2, rand.integer(1, 5)), (8, 0)], [(0, 2), (5, 3)], [(0, 8)], []):
        expect.call(impl.infill, tokens=some_ids(rand, 8), spans=spans, mask=4)


@exercise("permute_and_rotate")
def test_permute_and_rotate_any_text(impl, rand, expect):
    """Any order and any start work."""
    sentences = [some_ids(rand, n) for n in (3, 1, 4, 2, 5)]
    order, start = rand.shuffled(range(5)), rand.integer(1, 15)
    expect.call(impl.permute_and_rotate, sentences=sentences, order=order, start=start)


@exercise("corrupt_spans")
def test_corrupt_any_spans(impl, rand, expect):
    """Any tokens may be dropped: some, all or none."""
    for dropped in (rand.mask(16).tolist(), [True] * 3, [False] * 3, []):
        tokens, sentinels = some_ids(rand, len(dropped)), list(range(130, 110, -1))
        expect.call(impl.corrupt_spans, tokens=tokens, dropped=dropped, sentinels=sentinels)
