import random
from functools import partial

import torch
from nltk.lm import Lidstone, Vocabulary
from nltk.util import ngrams
from torch import nn

from dl4nlp_ref.lm_sampling import pick
from dl4nlp_ref.neural_lm import NeuralLM, train_epoch
from dl4nlp_ref.ngram_lm import add_alpha, count_ngrams, log_likelihood, perplexity


def fit(grams, vocab_size):
    model = Lidstone(0.1, 2, vocabulary=Vocabulary(map(str, range(vocab_size))))
    model.fit([grams])
    return model


def our_perplexity(model, sentences):
    return perplexity(log_likelihood(model, sentences, 1), sentences)


def torch_epoch(model, optimiser, contexts, targets):
    for x, y in zip(contexts.split(128), targets.split(128), strict=True):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()


def cases():
    rng = random.Random(0)
    for n, vocab_size in ((10, 20), (2000, 2000)):
        size, ids = f"{n} sentences, {vocab_size} ids", range(2, vocab_size)
        sentences = [rng.choices(ids, [1 / i for i in ids], k=9) for _ in range(n)]
        grams = [gram for s in sentences for gram in ngrams(map(str, [0, *s, 1]), 2)]
        theirs = partial(fit, grams, vocab_size)
        yield "count_ngrams", size, partial(count_ngrams, sentences, 1), theirs
        model = partial(add_alpha, count_ngrams(sentences, 1), alpha=0.1, vocab_size=vocab_size)
        ours = partial(our_perplexity, model, sentences)
        yield "perplexity of add_alpha", size, ours, partial(theirs().perplexity, grams)

        size, model = f"{n} examples, {vocab_size} ids", NeuralLM(vocab_size, 3, 48, 96)
        data = torch.randint(vocab_size, (n, 3)), torch.randint(vocab_size, (n,))
        theirs = partial(torch_epoch, model, torch.optim.SGD(model.parameters(), 0.1), *data)
        yield "train_epoch", size, partial(train_epoch, model, *data, 128, 0.1), theirs
        weights = torch.rand(vocab_size)
        theirs = partial(torch.multinomial, weights, 1)
        yield "pick", f"{vocab_size} ids", partial(pick, weights, 0.5), theirs
