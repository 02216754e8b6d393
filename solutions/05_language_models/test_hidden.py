"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import torch

from autograder.suite import inside

from test_public import (
    END,
    draw_sentences,
    exercise,
    reciting,
    some_model,
    some_sentences,
    train_a_table,
)


@inside
def trained_logits(impl, contexts, targets):
    model = impl.NeuralLM(6, 2, 8, 16).to(contexts.device)
    for _ in range(2):
        impl.train_epoch(model, contexts, targets, 16, 0.5)
    return model(contexts).detach()


@exercise("ngrams")
def test_ngrams_of_short_sentences(impl, rand, expect):
    """A sentence may be shorter than the context or empty, and so may the corpus."""
    expect.call(impl.ngrams, sentences=some_sentences(rand, 2, 0, 6), k=4)
    expect.call(impl.ngrams, sentences=[], k=1)


@exercise("count_ngrams")
def test_count_other_orders(impl, rand, expect):
    """Unigrams and bigrams are counted, and an empty corpus has no counts."""
    for k in (0, 1):
        expect.call(impl.count_ngrams, sentences=some_sentences(rand, 8, 0, 12, high=6), k=k)
    expect.call(impl.count_ngrams, sentences=[], k=1)


@exercise("mle")
def test_mle_of_unigrams(impl, rand, expect):
    """The context may be empty, and END is a token like any other."""
    counts = {(): {token: rand.integer(2, 99) for token in range(1, 6)}}
    expect.call(impl.mle, counts=counts, context=(), token=END)


@exercise("add_alpha")
def test_add_a_small_alpha(impl, rand, expect):
    """A small alpha works with a large vocabulary and an empty context."""
    counts = {(): {token: rand.integer(2, 9) for token in range(1, 6)}}
    expect.call(impl.add_alpha, counts, (), END, alpha=0.003, vocab_size=rand.integer(900, 2000))


@exercise("log_likelihood")
def test_log_likelihood_of_repeats(impl, rand, expect):
    """A repeated sentence counts each time, an empty one has its END, and 1 is a probability."""
    sentences = some_sentences(rand, 2, 0) * 2
    expect.call(impl.log_likelihood, probability=some_model(rand), sentences=sentences, k=0)
    expect.call(impl.log_likelihood, lambda _, token: 1 / token, sentences=sentences, k=3)


@exercise("perplexity")
def test_perplexity_of_a_long_text(impl, rand, expect):
    """The text may be too unlikely for a float, and may have empty sentences."""
    sentences = some_sentences(rand, 150, 0, 90, 0)
    expect.call(impl.perplexity, log_p=rand.number(-1200, -900), sentences=sentences)


@exercise("embed_contexts")
def test_embed_contexts_of_other_sizes(impl, rand, expect):
    """Sizes may be 1, or equal."""
    for batch, k, d in ((3, 3, 3), (1, 4, 2), (4, 1, 1)):
        contexts = rand.integers(batch, k, high=9)
        expect.with_gradients(impl.embed_contexts, embeddings=rand(9, d), contexts=contexts)


@exercise("NeuralLM")
def test_neural_lm_of_one_context(impl, rand, expect):
    """A batch of one keeps its axis, and a context may be a single token."""
    model = rand.weights(impl.NeuralLM(5, 1, 3, 8))
    expect.with_gradients(model, contexts=rand.integers(1, 1, high=5))


@exercise("train_epoch")
def test_old_gradients(impl, rand, expect):
    """Gradients from before the call are ignored, and a batch may be larger than the data."""
    data = rand.integers(3, 1, high=4), rand.integers(3, high=4)
    result = train_a_table(impl, rand(4, 4), *data, 8, 0.4, old_gradient=rand(4, 4))
    expect(result, "the loss and the new parameters")


@exercise("train_epoch")
def test_it_learns(impl, rand, expect):
    """NeuralLM learns a rule that needs both tokens of the context."""
    bits = torch.tensor(rand.shuffled([(0, 0), (0, 1), (1, 0), (1, 1)] * 80))
    contexts, targets = 2 + bits, 2 + 2 * bits[:, 0] + bits[:, 1]
    loss = torch.nn.functional.cross_entropy(trained_logits(impl, contexts, targets), targets)
    # No bigram model gets below 2.
    expect.reaches(loss.exp(), "the perplexity after 40 steps", at_most=1.5)


@exercise("greedy")
def test_greedy_at_the_limits(impl, rand, expect):
    """The sentence may be empty, or exactly as long as allowed."""
    sentence = rand.shuffled(range(3, 12))[:5]
    expect.call(impl.greedy, predict=reciting(sentence, 3, 0.5), k=3, max_length=5)
    expect.call(impl.greedy, predict=reciting([], 1, 0.5), k=1, max_length=4)
    expect.call(impl.greedy, predict=reciting(sentence, 1), k=1, max_length=0)


@exercise("with_temperature")
def test_sharpening(impl, rand, expect):
    """A temperature below 1 sharpens each row, and 1 leaves it as it is."""
    probabilities = rand(2, 3, 7).softmax(-1)
    for temperature in (rand.number(0.3, 0.6), 1.0):
        expect.call(impl.with_temperature, probabilities=probabilities, temperature=temperature)


@exercise("pick")
def test_pick_from_other_weights(impl, rand, expect):
    """The total may be below 1, and there may be a single id."""
    weights = torch.tensor([*rand.choices([0.0, 1.0, 2.0], 30), 1.0]) / 128
    total = round(128 * float(weights.sum()))
    for _ in range(4):
        expect.call(impl.pick, weights=weights, u=(rand.integer(0, total) + 0.5) / total)
    expect.call(impl.pick, weights=torch.tensor([0.3]), u=0.99)


@exercise("sample")
def test_sample_at_the_limits(impl, expect):
    """The context may be empty, and so may the sentence."""
    expect.call(impl.sample, lambda context: torch.eye(9)[3 + len(context)], k=0, max_length=4)
    expect.call(impl.sample, predict=reciting([], 3), k=3, max_length=4)


@exercise("sample")
def test_sample_by_default(impl, rand, expect):
    """Without a temperature, tokens are drawn with the model's own probabilities."""
    rare, common = rand.shuffled(range(2, 9))[:2]
    table = torch.zeros(9, 9)
    table[:, rare], table[:, common] = 0.1, 0.9
    sentences = draw_sentences(impl, table, 800, 1)
    expect.rates(sentences, {90 + rare: 0.1, 90 + common: 0.9}, "the sentences")


@exercise("sample")
def test_sample_no_tokens(impl, expect):
    """With a max_length of 0, the sentence is empty."""
    expect.call(impl.sample, predict=reciting([4, 5], 1), k=1, max_length=0)
