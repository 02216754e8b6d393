"""The public tests. The grader repeats them on other random inputs."""

import itertools

import pytest
import torch

from autograder.suite import inside

exercise = pytest.mark.exercise


def some_vectors(rand):
    """Nine vectors of very different lengths, and the ids that they happen to get.

    The angles between them are always the same, so that no two cosines are nearly tied.
    """
    directions = torch.arange(1.0, 37.0).double().square().sin().reshape(9, 4).float()
    lengths = torch.tensor([1, 9, 0.3, 4, 0.1, 20, 2, 0.5, 6]) * rand.uniform(9, low=1, high=1.01)
    ids, vectors = torch.tensor(rand.shuffled(range(9))), torch.zeros(9, 4)
    vectors[ids] = directions * lengths[:, None]
    return vectors, ids


def some_word(rand, length):
    return "".join(rand.shuffled("abcdefghijklmnoé")[:length])


@inside
def changes(impl, embeddings, outputs, pairs, negatives, rate):
    """Without outputs, one matrix serves as both."""
    first = embeddings.clone()
    second = first if outputs is None else outputs.clone()
    impl.skipgram_step(first, second, pairs, negatives, rate)
    return first - embeddings if outputs is None else (first - embeddings, second - outputs)


@exercise("window_pairs")
def test_window_pairs(impl, rand, expect):
    """The window reaches equally far to both sides, and ends with the sentence."""
    ids = rand.shuffled(range(40))
    expect.call(impl.window_pairs, sentences=[ids[:7], ids[7:10]], window=2)


@exercise("window_pairs")
def test_window_pairs_of_equal_words(impl, expect):
    """A word can be its own neighbour, and a pair is listed each time it occurs."""
    expect.call(impl.window_pairs, sentences=[[0, 0, 3, 0]], window=1)


@exercise("window_pairs")
def test_no_pairs(impl, expect):
    """Without any pairs, the result is still an integer tensor with two columns."""
    pairs = torch.as_tensor(impl.window_pairs([[4], []], 3))
    expect(pairs, "the output")
    expect.that(not pairs.is_floating_point(), "The result holds floats, not integers.")


@exercise("cooccurrence")
def test_cooccurrence(impl, rand, expect):
    """Every pair counts, in its own direction, and ids that do not occur get zeros."""
    pairs = torch.cat([rand.integers(30, 2, high=4), torch.tensor([[4, 0], [4, 0], [2, 2]])])
    expect.call(impl.cooccurrence, pairs=pairs, vocab_size=6)


@exercise("cooccurrence")
def test_counts_are_floats(impl, expect):
    """The rows can be used as vectors."""
    counts = torch.as_tensor(impl.cooccurrence(torch.tensor([[0, 1], [1, 1]]), 2))
    expect.that(counts.is_floating_point(), "The result holds integers, not floats.")


@exercise("ppmi")
def test_ppmi(impl, rand, expect):
    """Each count is compared with what its row and its column would give by chance."""
    counts = rand.integers(4, 4, low=1, high=9).float()
    counts[0, 1], counts[2, 1], counts[3, 0] = 40, 25, 18
    expect.call(impl.ppmi, counts=counts)


@exercise("ppmi")
def test_ppmi_with_zeros(impl, rand, expect):
    """Counts of 0 give 0, even in an empty row or column. The matrix need not be square."""
    counts = rand.integers(4, 5, low=1, high=9).float()
    counts[1], counts[:, 3], counts[0, 0] = 0, 0, 0
    expect.call(impl.ppmi, counts=counts)


@exercise("ppmi")
def test_ppmi_of_shares(impl, rand, expect):
    """Counts need not be whole numbers."""
    weights = rand.uniform(3, 3, low=1, high=2) + 5 * torch.eye(3)
    expect.call(impl.ppmi, counts=weights / weights.sum())


@exercise("cosines")
def test_cosines(impl, rand, expect):
    """Each row of a meets each row of b, and their lengths do not matter."""
    expect.call(impl.cosines, a=rand(3, 5, scale=4), b=rand(4, 5, scale=0.1))


@exercise("cosines")
def test_cosines_of_zeros(impl, rand, expect):
    """A row of zeros gives 0, on either side."""
    a, b = rand(3, 4), rand(3, 4)
    a[1] = b[2] = 0
    expect.call(impl.cosines, a=a, b=b)


@exercise("nearest")
def test_nearest(impl, rand, expect):
    """The other words come in the order of their cosines, even where these are negative."""
    vectors, ids = some_vectors(rand)
    expect.call(impl.nearest, embeddings=vectors, word=int(ids[0]), k=8)


@exercise("nearest")
def test_nearest_with_a_twin(impl, rand, expect):
    """Of two words with the same vector, each is the other's nearest neighbour."""
    vectors, ids = some_vectors(rand)
    vectors[ids[3]] = vectors[ids[6]]
    found = [impl.nearest(vectors, int(ids[i]), 3) for i in (3, 6)]
    expect.that(all(len(row) == 3 for row in found), "The result does not have k ids.")
    is_twin = [int(row[0]) == int(ids[i]) for row, i in zip(found, (6, 3), strict=True)]
    expect.that(all(is_twin), "A word with the very same vector does not come first.")


@exercise("analogy")
def test_analogy(impl, rand, expect):
    """The vectors are scaled to length 1 first, and a question's own words are never its answer."""
    vectors, ids = some_vectors(rand)
    questions = ids[torch.tensor(list(itertools.permutations(range(6), 3)))]
    expect.call(impl.analogy, embeddings=vectors, questions=questions)


@exercise("ranks")
def test_ranks(impl, rand, expect):
    """The smallest value has rank 1, and each rank stands where its value stood."""
    values = torch.tensor([3.0, -8, 5, 90, 0.5, -1, 7]) * rand.number(1, 2)
    expect.call(impl.ranks, values=values)


@exercise("ranks")
def test_ranks_with_ties(impl, rand, expect):
    """Equal values share the mean of their places."""
    values = torch.tensor(rand.shuffled([-1.0, 2, 2, 2, 5, 7, 7, 9, 9, 9, 9, 12]))
    expect.call(impl.ranks, values=values)


@exercise("spearman")
def test_spearman(impl, rand, expect):
    """Only the order of the values matters."""
    x, y = torch.tensor([1.0, 2, 3, 4, 5, 6, 90]), torch.tensor([5.0, 8, 4, 6, -2, 1, 3])
    order = rand.shuffled(range(7))
    expect.call(impl.spearman, x=x[order], y=y[order] * rand.number(1, 2))


@exercise("spearman")
def test_spearman_with_ties(impl, rand, expect):
    """Ties are allowed on both sides."""
    x, y = torch.tensor([1.0, 1, 1, 1, 1, 4, 4, 9]), torch.tensor([3.0, 0, 3, 7, 2, 3, 8, 7])
    expect.call(impl.spearman, x=x + rand.number(), y=y)


@exercise("noise_distribution")
def test_noise_distribution(impl, rand, expect):
    """Integer counts are raised to the power 0.75 and then normalised."""
    counts = rand.integers(5, low=2, high=5) * torch.tensor([1, 100, 0, 7, 1])
    expect.call(impl.noise_distribution, counts=counts)


@exercise("noise_distribution")
def test_noise_with_another_power(impl, rand, expect):
    """The power can be chosen."""
    counts = rand.uniform(4, low=1, high=2) * torch.tensor([50, 1, 9, 1])
    expect.call(impl.noise_distribution, counts=counts, power=0.3)


@exercise("draw_negatives")
def test_draw_negatives(impl, expect):
    """Each example gets its own k ids, which are drawn at the rates of the noise distribution."""
    drawn = torch.as_tensor(impl.draw_negatives(torch.tensor([0.1, 0.0, 0.7, 0.2]), 5000, 3))
    expect(list(drawn.shape), "the shape")
    expect.that(not drawn.is_floating_point(), "The result holds floats, not integers.")
    expect.that((drawn != drawn[0]).any(), "All examples get the same negatives.")
    expect.that((drawn != drawn[:, :1]).any(), "Each example gets one id, k times.")
    expect.support(drawn, [0, 2, 3], "the negatives")
    expect.rates(drawn, {0: 0.1, 2: 0.7, 3: 0.2}, "the negatives")


@exercise("draw_negatives")
def test_draws_are_fresh(impl, expect):
    """Two calls give different ids."""
    first, second = (impl.draw_negatives(torch.ones(256) / 256, 8, 4) for _ in range(2))
    expect.that((first != second).any(), "Two calls give the same negatives.")


@exercise("draw_negatives")
def test_negatives_of_other_sizes(impl, expect):
    """Axes of size 1 are kept, and k may exceed the vocabulary."""
    for n, k in ((1, 5), (4, 1)):
        expect.call(impl.draw_negatives, noise=torch.tensor([0.0, 1.0, 0.0]), n=n, k=k)


@exercise("negative_sampling_loss")
def test_negative_sampling_loss(impl, rand, expect):
    """The loss and its gradients are right, with repeated ids."""
    ids = {"targets": torch.tensor([1, 5, 1]), "negatives": torch.tensor([[0, 0], [5, 2], [3, 0]])}
    c, outputs = rand(3, 4, scale=0.3, shift=0.5), rand(6, 4, scale=0.3, shift=0.4)
    expect.with_gradients(impl.negative_sampling_loss, c=c, outputs=outputs, **ids)


@exercise("negative_sampling_loss")
def test_loss_of_large_scores(impl, rand, expect):
    """Dot products of several hundred give neither infinity nor NaN."""
    c = rand(2, 3, shift=10) * torch.tensor([[1], [-1]])
    ids = {"targets": torch.tensor([0, 1]), "negatives": torch.tensor([[2, 3, 1], [2, 3, 3]])}
    expect.with_gradients(impl.negative_sampling_loss, c=c, outputs=rand(4, 3, shift=10), **ids)


@exercise("negative_sampling_loss")
def test_loss_of_other_sizes(impl, rand, expect):
    """There may be one example or one negative, and sizes may be equal."""
    for n, k in ((1, 4), (5, 1), (3, 3)):
        ids = rand.integers(n, high=6), rand.integers(n, k, high=6)
        expect.with_gradients(impl.negative_sampling_loss, rand(n, 3), rand(6, 3), *ids)


@exercise("cbow_loss")
def test_cbow_loss(impl, rand, expect):
    """The neighbours' embeddings are added up, without those beyond the sentence."""
    expect.with_gradients(
        impl.cbow_loss,
        embeddings=rand(7, 5, scale=0.3, shift=0.3),
        outputs=rand(7, 5, scale=0.3, shift=0.6),
        contexts=torch.tensor([[6, 0, 2, 2], [1, 3, 4, 5], [0, 5, 6, 3]]),
        keep=torch.tensor([[0, 1, 1, 1], [1, 1, 1, 1], [1, 1, 0, 0]]).bool(),
        targets=rand.integers(3, high=7),
        negatives=rand.integers(3, 2, high=7),
    )


@exercise("skipgram_step")
def test_skipgram_step(impl, rand, expect):
    """Both matrices move down the gradient of the summed loss."""
    pairs, negatives = torch.tensor([[3, 0], [1, 6]]), torch.tensor([[1, 2, 8], [4, 5, 7]])
    result = changes(impl, rand(9, 5, scale=0.7), rand(9, 5, scale=0.7), pairs, negatives, 0.4)
    expect(result, "the changes of embeddings and outputs")


@exercise("skipgram_step")
def test_skipgram_step_with_repeats(impl, rand, expect):
    """The gradients of a repeated word, target or negative add up."""
    pairs = torch.tensor([[2, 0], [2, 1], [4, 0]])
    negatives = torch.tensor([[3, 3], [1, 3], [2, 4]])
    result = changes(impl, rand(5, 4, scale=0.7), rand(5, 4, scale=0.7), pairs, negatives, 0.7)
    expect(result, "the changes of embeddings and outputs")


@exercise("skipgram_step")
def test_skipgram_with_one_matrix(impl, rand, expect):
    """One matrix may serve as embeddings and as outputs."""
    ids = rand.integers(6, 2, high=4), rand.integers(6, 3, high=4)
    expect(changes(impl, rand(4, 5, scale=0.5), None, *ids, 0.3), "the change of the matrix")


@exercise("char_ngrams")
def test_char_ngrams(impl, rand, expect):
    """By default, the n-grams of the marked word have 3 to 6 characters."""
    expect.call(impl.char_ngrams, word=some_word(rand, 6))


@exercise("char_ngrams")
def test_char_ngrams_with_repeats(impl, expect):
    """Repeats stay, the lengths can be chosen, and a short word has no n-grams beyond its own."""
    expect.call(impl.char_ngrams, word="aaa", shortest=2, longest=7)


@exercise("fasttext_vector")
def test_fasttext_vector(impl, rand, expect):
    """Known n-grams are added up, each as often as it occurs, and the others are skipped."""
    rows = {"ana": 3, "<ba": 0, "dog": 1, "anana>": 5, "<banana>": 2, "nana": 4, "an": 6}
    expect.with_gradients(impl.fasttext_vector, word="banana", rows=rows, table=rand(7, 4))


@exercise("fasttext_vector")
def test_fasttext_vector_of_a_strange_word(impl, rand, expect):
    """If no n-gram is known, the vector is zeros."""
    expect.call(impl.fasttext_vector, word="xyz", rows={"<ca": 0, "cat": 1}, table=rand(2, 3))


@exercise("fasttext_vector")
def test_fasttext_vector_of_a_known_word(impl, rand, expect):
    """A word of one letter has one n-gram."""
    expect.call(impl.fasttext_vector, word="a", rows={"<i>": 0, "<a>": 1}, table=rand(2, 3))
