from functools import partial

import numpy as np
import torch
from nltk.util import skipgrams
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors

from dl4nlp_ref.cooccurrence import cooccurrence, window_pairs
from dl4nlp_ref.fasttext import char_ngrams
from dl4nlp_ref.word2vec import negative_sampling_loss, skipgram_step
from dl4nlp_ref.word_similarity import cosines, nearest, spearman


def nltk_pairs(sentences, window):
    forwards = np.array([pair for s in sentences for pair in skipgrams(s, 2, window - 1)])
    return np.concatenate([forwards, forwards[:, ::-1]])


def scipy_counts(pairs, vocab_size):
    ones = np.ones(len(pairs), dtype=np.float32)
    return sparse.coo_array((ones, pairs.T), shape=(vocab_size, vocab_size)).toarray()


def autograd_step(embeddings, outputs, pairs, negatives, rate):
    both = [matrix.detach().requires_grad_() for matrix in (embeddings, outputs)]
    negative_sampling_loss(both[0][pairs[:, 0]], both[1], pairs[:, 1], negatives).backward()
    embeddings -= rate * both[0].grad
    outputs -= rate * both[1].grad


def cases():
    torch.manual_seed(0)
    for n, vocab_size in ((10, 50), (1000, 3000)):
        size, text = f"{n} sentences", torch.randint(vocab_size, (n, 12)).tolist()
        yield "window_pairs", size, partial(window_pairs, text, 5), partial(nltk_pairs, text, 5)
        size, pairs = f"{vocab_size} words", window_pairs(text, 5)
        theirs = partial(scipy_counts, pairs.numpy(), vocab_size)
        yield "cooccurrence", size, partial(cooccurrence, pairs, vocab_size), theirs

        a, b = torch.randn(2, vocab_size, 64) / 8
        theirs = partial(cosine_similarity, a[:n].numpy(), b.numpy())
        yield "cosines", f"{n} x {vocab_size}", partial(cosines, a[:n], b), theirs
        index = NearestNeighbors(metric="cosine").fit(a.numpy())
        theirs = partial(index.kneighbors, a[:1].numpy(), 11)
        yield "nearest", size, partial(nearest, a, 0, 10), theirs
        x, y = torch.randn(2, vocab_size)
        theirs = partial(stats.spearmanr, x.numpy(), y.numpy())
        yield "spearman", f"{vocab_size} values", partial(spearman, x, y), theirs
        step = a, b, pairs[:n], torch.randint(vocab_size, (n, 5)), 1e-4
        ours, theirs = partial(skipgram_step, *step), partial(autograd_step, *step)
        yield "skipgram_step", f"{n} pairs, {size}", ours, theirs

    analyse = CountVectorizer(analyzer="char", ngram_range=(3, 6)).build_analyzer()
    for word in ("eating", "eating" * 10):
        theirs = partial(analyse, f"<{word}>")
        yield "char_ngrams", f"{len(word)} letters", partial(char_ngrams, word), theirs
