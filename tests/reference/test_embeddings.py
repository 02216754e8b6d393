"""Word embeddings against scikit-learn, SciPy, nltk, and torch's autograd."""

import itertools
import math
import random

import pytest
import torch
from nltk.metrics import BigramAssocMeasures
from nltk.util import skipgrams
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref.cooccurrence import cooccurrence, ppmi, window_pairs
from dl4nlp_ref.fasttext import char_ngrams, fasttext_vector
from dl4nlp_ref.word2vec import (
    cbow_loss,
    draw_negatives,
    negative_sampling_loss,
    noise_distribution,
    skipgram_step,
)
from dl4nlp_ref.word_similarity import analogy, cosines, nearest, ranks, spearman

V = 9
PIECES = CountVectorizer(analyzer="char", ngram_range=(3, 6))


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def logistic_loss(c, outputs, targets, negatives):
    scores = (c @ outputs.T).gather(1, torch.column_stack([targets, negatives]))
    labels = torch.eye(scores.shape[1])[0].expand_as(scores)
    return nn.functional.binary_cross_entropy_with_logits(scores, labels, reduction="sum")


@pytest.mark.parametrize("window", [1, 3])
def test_window_pairs_are_nltks_skipgrams_in_both_directions(window):
    rng = random.Random(0)
    sentences = [rng.choices(range(V), k=length) for length in range(8)]
    forwards = [list(pair) for s in sentences for pair in skipgrams(s, 2, window - 1)]
    both = forwards + [pair[::-1] for pair in forwards]
    assert sorted(window_pairs(sentences, window).tolist()) == sorted(both)


def test_cooccurrence_is_scipys_sparse_sum():
    pairs = torch.randint(V - 1, (99, 2))
    expected = sparse.coo_array(([1] * 99, pairs.T.numpy()), shape=(V, V))
    assert cooccurrence(pairs, V).tolist() == expected.toarray().tolist()


def test_ppmi_is_the_positive_part_of_nltks_pmi():
    counts = torch.randint(5, (4, 6)).double()
    counts[2] = 0
    for w, c in itertools.product(range(4), range(6)):
        margins = counts[w].sum(), counts[:, c].sum()
        bits = BigramAssocMeasures.pmi(counts[w, c], margins, counts.sum()) if counts[w, c] else 0
        assert ppmi(counts)[w, c].item() == pytest.approx(max(0, bits * math.log(2)))


def test_cosines_are_scikit_learns():
    a, b = torch.randn(3, 5), torch.randn(4, 5)
    a[1] = 0
    assert cosines(a, b).numpy() == pytest.approx(cosine_similarity(a, b), abs=1e-6)


def test_nearest_words_are_scikit_learns():
    vectors = torch.randn(20, 5)
    expected = NearestNeighbors(metric="cosine").fit(vectors).kneighbors(None, 6, False)
    assert [nearest(vectors, word, 6).tolist() for word in range(20)] == expected.tolist()


def test_an_analogy_maximises_a_sum_of_three_cosines():
    vectors, questions = 5 * torch.randn(20, 5), torch.randint(20, (30, 3))
    alike = cosine_similarity(normalize(vectors))
    expected = [
        max(set(range(20)) - {a, b, c}, key=(alike[b] - alike[a] + alike[c]).__getitem__)
        for a, b, c in questions.tolist()
    ]
    assert analogy(vectors, questions).tolist() == expected


def test_ranks_are_scipys():
    values = torch.randint(9, (40,)).float()
    assert ranks(values).tolist() == stats.rankdata(values.numpy()).tolist()


def test_spearman_is_scipys_with_ties():
    x, y = torch.randint(9, (2, 40)).float()
    assert spearman(x, y) == pytest.approx(stats.spearmanr(x.numpy(), y.numpy())[0], abs=1e-6)


def test_the_noise_distribution_by_hand():
    assert_close(noise_distribution(torch.tensor([81, 16, 1, 0])), torch.tensor([27, 8, 1, 0]) / 36)


def test_negatives_follow_the_noise_distribution():
    drawn = draw_negatives(torch.tensor([0.125, 0.625, 0.25]), 400, 10)
    assert stats.chisquare(drawn.flatten().bincount().tolist(), [500, 2500, 1000]).pvalue > 1e-3


@pytest.mark.parametrize("scale", [1, 100])
def test_negative_sampling_is_logistic_regression(scale):
    vectors = scale * torch.randn(5, 4), torch.randn(V, 4)
    ids = torch.randint(V, (5,)), torch.randint(V, (5, 3))
    assert_close(negative_sampling_loss(*vectors, *ids), logistic_loss(*vectors, *ids))


def test_cbow_predicts_from_torchs_embedding_bag():
    (embeddings, outputs), contexts = torch.randn(2, V, 4), torch.randint(V, (5, 6))
    keep, ids = torch.rand(5, 6) < 0.7, (torch.randint(V, (5,)), torch.randint(V, (5, 3)))
    c = nn.functional.embedding_bag(contexts, embeddings, mode="sum", per_sample_weights=1.0 * keep)
    ours = cbow_loss(embeddings, outputs, contexts, keep, *ids)
    assert_close(ours, logistic_loss(c, outputs, *ids))


@pytest.mark.parametrize("n_matrices", [1, 2])
def test_a_skipgram_step_follows_autograd_with_repeated_ids(n_matrices):
    start = torch.randn(n_matrices, V, 4, requires_grad=True)
    pairs, negatives = torch.randint(V, (20, 2)), torch.randint(V, (20, 3))
    logistic_loss(start[0][pairs[:, 0]], start[-1], pairs[:, 1], negatives).backward()
    moved = start.detach().clone()
    skipgram_step(moved[0], moved[-1], pairs, negatives, 0.3)
    assert_close(moved, start - 0.3 * start.grad)


@pytest.mark.parametrize("word", ["a", "banana", "façade"])
def test_char_ngrams_are_scikit_learns(word):
    assert char_ngrams(word) == PIECES.build_analyzer()(f"<{word}>")


def test_eating_has_18_ngrams():
    assert len(char_ngrams("eating")) == 18


def test_a_fasttext_vector_is_the_ngram_counts_times_the_table():
    rows = PIECES.fit(["<banana>", "<band>"]).vocabulary_
    table, counts = torch.randn(len(rows), 4), PIECES.transform(["<bananas>"]).toarray()[0]
    assert_close(fasttext_vector("bananas", rows, table), torch.tensor(counts).float() @ table)
