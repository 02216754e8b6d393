"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import itertools

import torch

from autograder.suite import inside

from test_public import changes, exercise, some_vectors, some_word


@inside
def trained(impl, embeddings, batches, negatives):
    embeddings, outputs = embeddings.clone(), torch.zeros_like(embeddings)
    for pairs, drawn in zip(batches, negatives, strict=True):
        impl.skipgram_step(embeddings, outputs, pairs, drawn, 0.05)
    return embeddings


@exercise("window_pairs")
def test_window_pairs_of_any_text(impl, rand, expect):
    """The window may be wider than a sentence, and a sentence may be empty."""
    sentences = [rand.choices(range(6), length) for length in (3, 0, 1, 11, 2)]
    expect.call(impl.window_pairs, sentences=sentences, window=4)


@exercise("cooccurrence")
def test_cooccurrence_of_few_pairs(impl, rand, expect):
    """There may be one pair, or none."""
    expect.call(impl.cooccurrence, pairs=rand.integers(1, 2, high=7), vocab_size=7)
    expect.call(impl.cooccurrence, pairs=torch.zeros(0, 2, dtype=torch.long), vocab_size=3)


@exercise("ppmi")
def test_ppmi_of_a_large_corpus(impl, rand, expect):
    """A pair that occurs once among millions can have a high PPMI."""
    counts = rand.integers(5, 3, low=100_000, high=900_000).float()
    counts[4], counts[:, 2] = 0, 0
    counts[4, 2] = 1
    expect.call(impl.ppmi, counts=counts)


@exercise("cosines")
def test_cosines_of_other_sizes(impl, rand, expect):
    """Axes of size 1 are kept, and short vectors have a direction too."""
    expect.call(impl.cosines, a=rand(1, 6, scale=0.005, shift=0.01), b=rand(5, 6))
    expect.call(impl.cosines, a=rand(4, 3, shift=2), b=rand(1, 3, shift=-2))


@exercise("nearest")
def test_nearest_of_other_words(impl, rand, expect):
    """Any word can be asked for, and k may be 1."""
    vectors, ids = some_vectors(rand)
    for i, k in ((5, 4), (2, 1), (7, 8)):
        expect.call(impl.nearest, embeddings=vectors, word=int(ids[i]), k=k)


@exercise("analogy")
def test_analogy_with_one_word_left(impl, rand, expect):
    """The only other word is the answer, however low its cosine. One question keeps its axis."""
    vectors, ids = some_vectors(rand)
    questions = torch.tensor(list(itertools.permutations(range(4), 3)))
    expect.call(impl.analogy, embeddings=vectors[ids[:4]], questions=questions)
    expect.call(impl.analogy, embeddings=vectors, questions=ids[None, :3])


@exercise("ranks")
def test_ranks_of_any_values(impl, rand, expect):
    """There may be many ties, nothing but ties, or a single value."""
    for values in (rand.integers(40, high=12) / 16, torch.ones(4), rand(1)):
        expect.call(impl.ranks, values=values)


@exercise("spearman")
def test_spearman_of_any_values(impl, rand, expect):
    """Longer lists with many ties work."""
    x = rand.integers(50, high=9).float()
    expect.call(impl.spearman, x=x, y=x**2 + rand.integers(50, high=40))


@exercise("noise_distribution")
def test_noise_at_power_one(impl, rand, expect):
    """The power 1 gives the relative frequencies."""
    expect.call(impl.noise_distribution, counts=rand.integers(9, low=1, high=10**6), power=1.0)


@exercise("draw_negatives")
def test_negatives_are_independent(impl, rand, expect):
    """One negative of an example says nothing about the next."""
    a, b = rand.shuffled(range(9))[:2]
    noise = torch.zeros(9)
    noise[a], noise[b] = 0.25, 0.75
    drawn = torch.as_tensor(impl.draw_negatives(noise, 8000, 2))
    rates = {11 * a: 1 / 16, 10 * a + b: 3 / 16, 10 * b + a: 3 / 16, 11 * b: 9 / 16}
    expect.that((drawn != drawn[0]).any(), "All examples get the same negatives.")
    expect.rates(10 * drawn[:, 0] + drawn[:, 1], rates, "the pairs of negatives")


@exercise("cbow_loss")
def test_cbow_of_other_sizes(impl, rand, expect):
    """There may be one example, and a word may have no neighbours at all."""
    for keep in (rand.mask(1, 4), torch.tensor([[True, True], [False, False]])):
        n, width = keep.shape
        contexts = rand.integers(n, width, high=5)
        ids = rand.integers(n, high=5), rand.integers(n, 3, high=5)
        expect.with_gradients(impl.cbow_loss, rand(5, 2), rand(5, 2), contexts, keep, *ids)


@exercise("skipgram_step")
def test_skipgram_with_one_pair(impl, rand, expect):
    """There may be one pair with one negative."""
    ids = torch.tensor([[2, 0]]), torch.tensor([[1]])
    result = changes(impl, rand(3, 4, scale=0.5), rand(3, 4, scale=0.5), *ids, 0.5)
    expect(result, "the changes of embeddings and outputs")


@exercise("skipgram_step")
def test_skipgram_learns_topics(impl, rand, expect):
    """Where words meet only within their topic, those of a topic get similar vectors."""
    batches = 4 * rand.integers(60, 32, 1, high=3) + rand.integers(60, 32, 2, high=4)
    vectors = trained(impl, rand(12, 8, scale=0.1), batches, rand.integers(60, 32, 3, high=12))
    alike = torch.cosine_similarity(vectors[:, None], vectors, dim=-1)
    same = torch.arange(12)[:, None] // 4 == torch.arange(12) // 4
    gap = alike[same & ~torch.eye(12).bool()].mean() - alike[~same].mean()
    # Right code gives about 0.7, and untrained vectors about 0.
    expect.reaches(gap, "the lead of the mean cosine within topics over that across", at_least=0.4)


@exercise("char_ngrams")
def test_char_ngrams_of_any_word(impl, rand, expect):
    """A word may be long or a single letter, keeps its case, and may have no n-grams at all."""
    expect.call(impl.char_ngrams, word="Q" + some_word(rand, 11), shortest=4, longest=4)
    expect.call(impl.char_ngrams, word=some_word(rand, 1))
    expect.call(impl.char_ngrams, word=some_word(rand, 2), shortest=5, longest=6)


@exercise("fasttext_vector")
def test_fasttext_vector_of_any_word(impl, rand, expect):
    """N-grams of every length from 3 to 6 count, and no others."""
    word = some_word(rand, 9)
    rows = {word[1 : 1 + length]: row for row, length in enumerate(rand.shuffled(range(2, 8)))}
    expect.with_gradients(impl.fasttext_vector, word=word, rows=rows, table=rand(6, 5))
