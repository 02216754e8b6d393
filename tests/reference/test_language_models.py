"""The language models against nltk, torch's own layers and optimiser, and exact enumeration."""

import copy
import itertools
import math
import random
from collections import Counter
from functools import partial

import pytest
import torch
from nltk.lm import MLE, Lidstone, Vocabulary
from nltk.util import ngrams as nltk_ngrams
from scipy.stats import chisquare
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref.lm_sampling import greedy, pick, sample, with_temperature
from dl4nlp_ref.neural_lm import NeuralLM, embed_contexts, train_epoch
from dl4nlp_ref.ngram_lm import (
    END,
    START,
    add_alpha,
    count_ngrams,
    log_likelihood,
    mle,
    ngrams,
    perplexity,
)

V = 7
RNG = random.Random(0)
TRAIN, TEST = ([RNG.choices(range(2, V), k=RNG.randrange(7)) for _ in range(n)] for n in (30, 9))
TABLE = torch.tensor([[0, 0.1, 0.5, 0.4], [0, 1, 0, 0], [0, 0.4, 0.3, 0.3], [0, 0.9, 0.1, 0]])
each_order = pytest.mark.parametrize("k", [0, 1, 2])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def padded(sentence, k):
    """With one END, where nltk's own pipeline would add k."""
    return list(nltk_ngrams([*map(str, [START] * k + sentence + [END])], k + 1))


def fitted(kind, k):
    # nltk adds an id of its own for unknown words, which takes the place of ours for START.
    known = [str(i) for i in range(1, V)]
    model = kind(k + 1, vocabulary=Vocabulary(known, unk_label=str(START)))
    model.fit(padded(sentence, k) for sentence in TRAIN)
    return model


def assert_same_model(ours, theirs, k):
    for *context, token in itertools.product(range(V), repeat=k + 1):
        expected = theirs.score(str(token), [*map(str, context)])
        assert ours(tuple(context), token) == pytest.approx(expected)


@each_order
def test_ngrams_are_nltks(k):
    ours = [tuple(map(str, (*context, token))) for context, token in ngrams(TRAIN, k)]
    assert ours == [gram for sentence in TRAIN for gram in padded(sentence, k)]


@each_order
def test_mle_is_nltks(k):
    assert_same_model(partial(mle, count_ngrams(TRAIN, k)), fitted(MLE, k), k)


@each_order
def test_add_alpha_is_nltks_lidstone(k):
    ours = partial(add_alpha, count_ngrams(TRAIN, k), alpha=0.3, vocab_size=V)
    assert_same_model(ours, fitted(partial(Lidstone, 0.3), k), k)


@each_order
def test_perplexity_is_nltks(k):
    ours = partial(add_alpha, count_ngrams(TRAIN, k), alpha=0.3, vocab_size=V)
    grams = [gram for sentence in TEST for gram in padded(sentence, k)]
    expected = fitted(partial(Lidstone, 0.3), k).perplexity(grams)
    assert perplexity(log_likelihood(ours, TEST, k), TEST) == pytest.approx(expected)


def test_an_unseen_ngram_makes_the_perplexity_of_mle_infinite():
    model = partial(mle, count_ngrams([[2, 3]], 1))
    assert perplexity(log_likelihood(model, [[3, 2]], 1), [[3, 2]]) == math.inf


def test_a_lookup_is_a_product_with_one_hot_vectors():
    embeddings, contexts = torch.randn(V, 50), torch.randint(V, (4, 3))
    products = nn.functional.one_hot(contexts, V).float() @ embeddings
    assert_close(embed_contexts(embeddings, contexts), products.reshape(4, 150))


def test_the_neural_model_is_a_stack_of_torchs_layers():
    model, contexts = NeuralLM(V, 3, 4, 5), torch.randint(V, (6, 3))
    lookup = nn.Embedding.from_pretrained(model.embeddings)
    twin = nn.Sequential(lookup, nn.Flatten(), model.hidden, nn.Tanh(), model.output)
    assert_close(model(contexts), twin(contexts))


def test_an_epoch_is_one_of_torchs_sgd():
    model, contexts, targets = (
        NeuralLM(V, 2, 4, 5),
        torch.randint(V, (8, 2)),
        torch.randint(V, (8,)),
    )
    twin, losses = copy.deepcopy(model), []
    optimiser = torch.optim.SGD(twin.parameters(), lr=0.3)
    for batch in torch.arange(8).split(3):
        optimiser.zero_grad()
        each = nn.CrossEntropyLoss(reduction="none")(twin(contexts[batch]), targets[batch])
        each.mean().backward()
        optimiser.step()
        losses += each.tolist()
    assert train_epoch(model, contexts, targets, 3, 0.3) == pytest.approx(sum(losses) / 8)
    assert_close(model.state_dict(), twin.state_dict())


def test_greedy_decoding_can_miss_the_likeliest_sentence():
    def score(sentence):
        return log_likelihood(lambda context, token: float(TABLE[context][token]), [sentence], 1)

    assert greedy(TABLE.__getitem__, 1, 5) == [2]
    assert score([3]) > score([2])


def test_a_temperature_divides_the_logits():
    logits = torch.randn(9)
    assert_close(with_temperature(logits.softmax(0), 0.4), (logits / 0.4).softmax(0))


def test_pick_is_pythons_weighted_choice():
    weights, ours, theirs = [3.0, 0.0, 1.0, 4.5], random.Random(1), random.Random(1)
    picked = [pick(torch.tensor(weights), ours.random()) for _ in range(200)]
    assert picked == theirs.choices(range(4), weights, k=200)


def test_the_largest_random_number_picks_the_last_id_with_any_weight():
    for weights in torch.rand(200, 5) + 0.01:
        assert pick(nn.functional.pad(weights, (0, 2)), 1 - 2**-24) == 4


def test_sentences_are_sampled_with_their_probabilities():
    exact = {(): 0.1, (2,): 0.2, (2, 2): 0.15, (2, 3): 0.15, (3,): 0.36, (3, 2): 0.04}
    drawn = Counter(tuple(sample(TABLE.__getitem__, 1, 2)) for _ in range(2000))
    assert chisquare([drawn[s] for s in exact], [2000 * p for p in exact.values()]).pvalue > 1e-3
