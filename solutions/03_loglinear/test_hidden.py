"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import numpy as np

from test_public import exercise, labels, regression, trainer, with_margins

WORDS = ["a", "an", "ant", "Zoo", "zoo", "é", "7", ",", "!", "bee", "be", "cow"]


def some_vocabulary(rand):
    return {word: i for i, word in enumerate([*rand.shuffled(WORDS)[:7], "<unk>"])}


@exercise("tokenize")
def test_tokenize_any_text(impl, rand, expect):
    """Any mixture of characters works, and so does a text without tokens."""
    expect.call(impl.tokenize, text="".join(rand.choices("aabBcÉñЖ字07_   \n\t.,'-$€¿", 120)))
    expect.call(impl.tokenize, text=" \n")
    expect.call(impl.tokenize, text="")


@exercise("build_vocabulary")
def test_build_vocabulary_any_texts(impl, rand, expect):
    """Many texts with many ties work, and there may be room or tokens for UNK alone."""
    texts = [rand.choices(WORDS, length) for length in (9, 1, 6, 12)]
    expect.call(impl.build_vocabulary, texts=texts, size=7)
    expect.call(impl.build_vocabulary, texts=texts, size=1)
    expect.call(impl.build_vocabulary, texts=[], size=3)


@exercise("one_hot")
def test_one_hot_any_length(impl, rand, expect):
    """There may be more tokens than ids, one token, or none."""
    vocabulary = some_vocabulary(rand)
    for length in (20, 1, 0):
        expect.call(impl.one_hot, tokens=rand.choices(WORDS, length), vocabulary=vocabulary)


@exercise("averaged_bag_of_words")
def test_bag_of_words_any_length(impl, rand, expect):
    """There may be more tokens than ids, or only one."""
    vocabulary = some_vocabulary(rand)
    for length in (30, 1):
        tokens = rand.choices(WORDS, length)
        expect.call(impl.averaged_bag_of_words, tokens=tokens, vocabulary=vocabulary)


@exercise("letter_bigrams")
def test_letter_bigrams_any_text(impl, rand, expect):
    """Any mixture of characters works, with spaces at its ends, and so does an empty text."""
    middle = "".join(rand.choices("aaabemzzQZ   ü字3.{`\t", 80))
    expect.call(impl.letter_bigrams, text=f" {middle} ")
    expect.call(impl.letter_bigrams, text="")


@exercise("linear_scores")
def test_linear_scores_other_shapes(impl, rand, expect):
    """x may be square, or have one row."""
    expect.call(impl.linear_scores, x=rand(4, 4), w=rand(4), b=-1.5)
    expect.call(impl.linear_scores, x=rand(1, 6), w=rand(6), b=20.0)


@exercise("predict_sign")
def test_predict_sign_many_rows(impl, rand, expect):
    """Many rows work, and so does one."""
    expect.call(impl.predict_sign, x=rand(40, 5), w=rand(5), b=-0.5)
    expect.call(impl.predict_sign, x=rand(1, 2), w=rand(2), b=-9.0)


@exercise("sigmoid")
def test_sigmoid_other_shapes(impl, rand, expect):
    """Three axes work, and small entries may stand beside large ones."""
    expect.call(impl.sigmoid, t=rand(2, 1, 4, scale=3) * np.array([1, 1000, 0.2, 4]))


@exercise("hinge_loss")
def test_hinge_loss_edges(impl, rand, expect):
    """One example works, and safely right examples cost nothing."""
    expect.call(impl.hinge_loss, scores=rand(1, shift=30), y=np.array([-1.0]))
    y = labels(rand, 6)
    expect.call(impl.hinge_loss, scores=y * rand.uniform(6, low=1.1, high=4), y=y)


@exercise("hinge_gradient")
def test_hinge_gradient_edges(impl, rand, expect):
    """x may be square or have one row, and all examples may be safely right."""
    expect.call(impl.hinge_gradient, **with_margins(rand, np.array([0.6, 2, -1]), 3))
    expect.call(impl.hinge_gradient, **with_margins(rand, np.array([0.5]), 4))
    expect.call(impl.hinge_gradient, **with_margins(rand, np.array([1.2, 3]), 5))


@exercise("logistic_loss")
def test_logistic_loss_edges(impl, rand, expect):
    """One example works, and so does a score of 0."""
    expect.call(impl.logistic_loss, scores=rand(1, shift=3), y=np.array([-1.0]))
    expect.call(impl.logistic_loss, scores=np.zeros(2), y=np.array([1.0, -1.0]))


@exercise("logistic_gradient")
def test_logistic_gradient_edges(impl, rand, expect):
    """x may be square, or have one row."""
    expect.call(impl.logistic_gradient, **with_margins(rand, np.array([0.6, 2, -1]), 3))
    expect.call(impl.logistic_gradient, **with_margins(rand, np.array([0.5]), 4))


@exercise("l2_penalty")
def test_l2_penalty_edges(impl, rand, expect):
    """One weight works, and so do weights of 0."""
    expect.call(impl.l2_penalty, w=rand(1, shift=-5))
    expect.call(impl.l2_penalty, w=np.zeros(3))


@exercise("elastic_net")
def test_elastic_net_one_penalty(impl, rand, expect):
    """Either lambda may be 0, and so may a weight."""
    w = np.append(rand(4, scale=2), 0)
    expect.call(impl.elastic_net, w=w, lambda1=0.0, lambda2=0.4)
    expect.call(impl.elastic_net, w=w, lambda1=2.5, lambda2=0.0)


@exercise("decayed_rate")
def test_decayed_rate_edges(impl, rand, expect):
    """The first step has the full rate, and without decay so has every step."""
    expect.call(impl.decayed_rate, rate=rand.number(1, 2), decay=3.0, step=0)
    expect.call(impl.decayed_rate, rate=rand.number(1, 2), decay=0.0, step=500)


@exercise("online_sgd")
def test_online_sgd_part_of_the_data(impl, rand, expect):
    """order may leave examples out, and there may be one feature."""
    order = np.array([5, 2, 5])
    expect.call(impl.online_sgd, **regression(rand, expect, 6, 1), order=order, rate=0.4, decay=2.0)


@exercise("minibatch_sgd")
def test_minibatch_sgd_extreme_batches(impl, rand, expect):
    """A batch may have one example, or be larger than order."""
    given = regression(rand, expect, 5, 3) | {
        "order": np.array([4, 1, 2]),
        "rate": 0.2,
        "decay": 1.0,
    }
    expect.call(impl.minibatch_sgd, **given, batch_size=1, lambda1=0.3)
    expect.call(impl.minibatch_sgd, **given, batch_size=8, lambda2=0.3)


@exercise("choose_lambda")
def test_choose_lambda_edges(impl, rand, expect):
    """The best lambda may be 0, and a single one wins even if it gets everything wrong."""
    for errors in ({3.0: 7, 0.0: 6}, {rand.number(1, 2): 8}):
        train, dev = trainer(rand, errors)
        expect.call(impl.choose_lambda, train=train, lambdas=list(errors), **dev)
