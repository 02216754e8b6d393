from functools import partial

import numpy as np
from nltk import wordpunct_tokenize
from scipy.special import expit
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier

from dl4nlp_ref import bag_of_words as bow
from dl4nlp_ref import loglinear
from dl4nlp_ref.linear_training import minibatch_sgd, online_sgd


def cases():
    rng = np.random.default_rng(0)
    for n in (20, 50_000):
        size = f"{n} tokens"
        tokens = ["".join(rng.choice(list("abcdefgh"), 4)) for _ in range(min(n, 5000))]
        tokens *= n // len(tokens)
        text = " ".join(tokens)
        yield "tokenize", size, partial(bow.tokenize, text), partial(wordpunct_tokenize, text)
        theirs = partial(CountVectorizer(analyzer=list, max_features=999).fit, [tokens])
        yield "build_vocabulary", size, partial(bow.build_vocabulary, [tokens], 1000), theirs
        vocabulary = bow.build_vocabulary([tokens], 1000)
        theirs = partial(CountVectorizer(analyzer=list, vocabulary=vocabulary).transform, [tokens])
        ours = partial(bow.averaged_bag_of_words, tokens, vocabulary)
        yield "averaged_bag_of_words", size, ours, theirs
        counter = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit([text])
        ours = partial(bow.letter_bigrams, text)
        yield "letter_bigrams", size, ours, partial(counter.transform, [text])
    for n in (20, 100_000):
        scores, y = rng.normal(size=n), rng.choice([-1.0, 1.0], n)
        yield "sigmoid", f"{n} scores", partial(loglinear.sigmoid, scores), partial(expit, scores)
        theirs = partial(metrics.log_loss, y, expit(scores))
        yield "logistic_loss", f"{n} scores", partial(loglinear.logistic_loss, scores, y), theirs
    for n, d in ((20, 5), (2000, 784)):
        x, y = rng.normal(size=(n, d)), rng.choice([-1.0, 1.0], n)
        given = loglinear.logistic_gradient, x, y, np.arange(n)
        theirs = partial(SGDClassifier("log_loss", max_iter=1, tol=None).fit, x, y)
        size = f"one epoch, {n} x {d}"
        yield "online_sgd", size, partial(online_sgd, *given, 0.1, 0.01), theirs
        yield "minibatch_sgd", size, partial(minibatch_sgd, *given, 32, 0.1, 0.01), theirs
