"""Lecture 3's reference against scikit-learn, SciPy, nltk and finite differences."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from nltk import wordpunct_tokenize
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.preprocessing import label_binarize, normalize

from dl4nlp_ref import bag_of_words as bow
from dl4nlp_ref import loglinear as ref
from dl4nlp_ref.linear_training import choose_lambda, minibatch_sgd, online_sgd

RNG = np.random.default_rng(0)
X, W = RNG.normal(size=(60, 4)), RNG.normal(size=4)
Y = np.sign(X @ W + 0.5 + RNG.normal(size=60))
TEXTS = [["b", "c", "a", "b"], ["d", "b", "a"], ["c", "c", "c", "e"]]


def test_the_reference_does_not_import_torch():
    code = "import sys, dl4nlp_ref.linear_training; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_tokens_equal_nltks_where_no_marks_stand_in_a_row():
    text = "Zoë's 2nd-best\tfilm: Grüße, at $9.50 a_seat!"
    assert bow.tokenize(text) == wordpunct_tokenize(text.lower())


def test_the_vocabulary_keeps_the_words_that_scikit_learn_keeps():
    theirs = CountVectorizer(analyzer=list, max_features=3).fit(TEXTS).vocabulary_
    ours = bow.build_vocabulary(TEXTS, 4)
    assert list(ours) == ["c", "b", "a", bow.UNK]
    assert ours.keys() - {bow.UNK} == theirs.keys()


def test_one_hot_vectors_equal_scikit_learns():
    vocabulary = bow.build_vocabulary(TEXTS, 4)
    theirs = label_binarize([bow.UNK, "b", "a"], classes=list(vocabulary))
    assert_allclose(bow.one_hot(TEXTS[1], vocabulary), theirs)


def test_bags_equal_normalised_counts():
    vocabulary = bow.build_vocabulary(TEXTS, 10)
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(TEXTS)
    ours = [bow.averaged_bag_of_words(text, vocabulary) for text in TEXTS]
    assert_allclose(ours, normalize(counts.toarray(), "l1"))


def test_a_cat_sat_has_three_entries_of_a_third():
    tokens = bow.tokenize("a cat sat")
    bag = bow.averaged_bag_of_words(tokens, bow.build_vocabulary([tokens], 4))
    assert_allclose(bag, [1 / 3, 1 / 3, 1 / 3, 0])


def test_letter_bigrams_equal_normalised_character_counts():
    pairs = ["".join(pair) for pair in product(bow.LETTERS + "#", repeat=2)]
    counter = CountVectorizer(analyzer="char", ngram_range=(2, 2), vocabulary=pairs)
    theirs = normalize(counter.transform(["Z#e## a banana#"]).toarray(), "l1")[0]
    assert_allclose(bow.letter_bigrams("Zöe'5 a banana!"), theirs)


def test_scores_and_predictions_equal_scikit_learns():
    model = LogisticRegression().fit(X, Y)
    w, b = model.coef_[0], model.intercept_[0]
    assert_allclose(ref.linear_scores(X, w, b), model.decision_function(X))
    assert_allclose(ref.predict_sign(X, w, b), model.predict(X))


def test_the_sigmoid_equals_expit_without_overflow():
    t = np.array([-1e4, -700, -30, -1, 0, 2, 40, 1e4])
    with np.errstate(over="raise", invalid="raise"):
        assert_allclose(ref.sigmoid(t), expit(t))


def test_the_losses_equal_scikit_learns():
    assert_allclose(ref.hinge_loss(X @ W, Y), metrics.hinge_loss(Y, X @ W))
    assert_allclose(ref.logistic_loss(X @ W, Y), metrics.log_loss(Y, expit(X @ W)))


@pytest.mark.parametrize(
    ("loss", "gradient"),
    [(ref.hinge_loss, ref.hinge_gradient), (ref.logistic_loss, ref.logistic_gradient)],
)
def test_the_gradients_equal_finite_differences(loss, gradient):
    theirs = approx_fprime(np.append(W, 0.3), lambda v: loss(X @ v[:-1] + v[-1], Y))
    assert_allclose(np.append(*gradient(X, Y, W, 0.3)), theirs, atol=1e-6)


def test_the_elastic_net_equals_norms_and_their_finite_differences():
    def theirs(w):
        return 0.3 * np.linalg.norm(w, 1) + 0.7 * np.linalg.norm(w) ** 2

    value, gradient = ref.elastic_net(W, 0.3, 0.7)
    assert_allclose(value, theirs(W))
    assert_allclose(gradient, approx_fprime(W, theirs), atol=1e-6)


@pytest.mark.parametrize(
    ("loss", "gradient"), [("hinge", ref.hinge_gradient), ("log_loss", ref.logistic_gradient)]
)
@pytest.mark.parametrize(("schedule", "decay"), [("constant", 0.0), ("invscaling", 1.0)])
def test_online_sgd_takes_scikit_learns_steps(loss, gradient, schedule, decay):
    options = {"learning_rate": schedule, "eta0": 0.3, "power_t": 1, "max_iter": 2, "tol": None}
    model = SGDClassifier(loss, penalty=None, shuffle=False, **options).fit(X, Y)
    ours = online_sgd(gradient, X, Y, np.tile(np.arange(60), 2), 0.3, decay)
    assert_allclose(np.append(*ours), np.append(model.coef_, model.intercept_))


def test_minibatch_sgd_reaches_scikit_learns_elastic_net_optimum():
    lambda1, lambda2 = 0.005, 0.02
    strength = lambda1 + 2 * lambda2  # their L2 penalty has a factor 1/2
    options = {"l1_ratio": lambda1 / strength, "tol": 1e-9, "max_iter": 9999, "random_state": 0}
    model = LogisticRegression(C=1 / (60 * strength), solver="saga", **options).fit(X, Y)
    order = np.tile(np.arange(60), 600)
    ours = minibatch_sgd(ref.logistic_gradient, X, Y, order, 20, 1.0, 0.05, lambda1, lambda2)
    assert_allclose(np.append(*ours), np.append(model.coef_, model.intercept_), atol=0.01)


def test_the_chosen_lambda_has_scikit_learns_best_score_on_dev():
    lambdas = [1e-3, 100.0, 0.1, 1e4]
    models = {value: LogisticRegression(C=1 / value).fit(X[:30], Y[:30]) for value in lambdas}
    weights = {value: (model.coef_[0], model.intercept_[0]) for value, model in models.items()}
    scores = {value: model.score(X[30:], Y[30:]) for value, model in models.items()}
    assert scores[choose_lambda(weights.get, lambdas, X[30:], Y[30:])[0]] == max(scores.values())
