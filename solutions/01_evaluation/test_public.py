"""The public tests. The grader repeats them on other random inputs."""

import numpy as np
import pytest

exercise = pytest.mark.exercise

UNEVEN = np.array([[50, 9, 4], [2, 11, 14], [6, 1, 3]])
# Class 1 has no hit, class 2 is never predicted, and class 3 is never right.
GAPS = np.array([[7, 2, 0, 3], [4, 0, 0, 1], [1, 5, 0, 0], [0, 0, 0, 0]])


def some_confusion(rand, size):
    """Classes of very different sizes, with more hits than chance would give."""
    counts = rand.integers(size, size, low=1, high=9) + np.diag(rand.integers(size, low=3, high=20))
    return counts * np.arange(1, size + 1)[:, None] ** 2


def texts(*lines):
    return [line.split() for line in lines]


def garbled(rand, tokens):
    """The tokens, with some of those after the fifth dropped, doubled or replaced."""
    fates = rand.choices(range(4), len(tokens), weights=[12, 2, 1, 1])
    edited = [([t], [], [t, t], ["x"])[fate] for t, fate in zip(tokens, fates, strict=True)]
    return tokens[:5] + [token for piece in edited[5:] for token in piece]


def some_corpus(rand, size):
    """Candidates that are mostly too short, each with one to three references."""
    originals = [rand.choices("abcd", 10 + 3 * i) for i in range(size)]
    return {
        "candidates": [garbled(rand, tokens)[:-2] for tokens in originals],
        "references": [
            [garbled(rand, tokens) for _ in range(1 + i % 3)] for i, tokens in enumerate(originals)
        ],
    }


@exercise("confusion_matrix")
def test_confusion_matrix(impl, expect):
    """Rows are gold, columns are predicted, and the classes are sorted."""
    expect.call(impl.confusion_matrix, gold=list("cabbbcccc"), predicted=list("abbccccca"))


@exercise("confusion_matrix")
def test_confusion_matrix_with_a_label_on_one_side(impl, expect):
    """A label may occur only among the predictions, or only in the gold data."""
    expect.call(impl.confusion_matrix, gold=list("aacc"), predicted=list("abcb"))
    expect.call(impl.confusion_matrix, gold=list("abcb"), predicted=list("acca"))


@exercise("confusion_matrix")
def test_confusion_matrix_of_integers(impl, rand, expect):
    """Labels may be any integers."""
    gold, predicted = ([-1, 2, 10, *rand.choices([-1, 2, 10], 20)] for _ in range(2))
    expect.call(impl.confusion_matrix, gold=gold, predicted=predicted)


@exercise("accuracy")
def test_accuracy(impl, rand, expect):
    """The share is right for two classes and for more."""
    expect.call(impl.accuracy, confusion=np.array([[168, 33], [48, 37]]))
    expect.call(impl.accuracy, confusion=some_confusion(rand, 4))


@exercise("precision_recall")
def test_precision_recall(impl, rand, expect):
    """Both are right for each class."""
    expect.call(impl.precision_recall, confusion=some_confusion(rand, 3))


@exercise("precision_recall")
def test_precision_recall_with_gaps(impl, expect):
    """A class may never be predicted, or never occur, or occur just once."""
    expect.call(impl.precision_recall, confusion=GAPS)
    expect.call(impl.precision_recall, confusion=np.array([[1, 0], [0, 4]]))


@exercise("f1")
def test_f1(impl, rand, expect):
    """The result is the harmonic mean."""
    expect.call(impl.f1, precision=rand.number(0.7, 0.9), recall=rand.number(0.1, 0.25))


@exercise("f1")
@pytest.mark.parametrize("precision", [0.0, 0.5])
def test_f1_of_zero(impl, expect, precision):
    """One of the two may be 0, or both."""
    expect.call(impl.f1, precision=precision, recall=0.0)


@exercise("macro_f1")
def test_macro_f1(impl, rand, expect):
    """Classes of different sizes count alike."""
    expect.call(impl.macro_f1, confusion=UNEVEN)
    expect.call(impl.macro_f1, confusion=some_confusion(rand, 5))


@exercise("macro_f1")
def test_macro_f1_with_gaps(impl, expect):
    """A class without a hit counts, with a score of 0."""
    expect.call(impl.macro_f1, confusion=GAPS)


@exercise("micro_f1")
def test_micro_f1(impl, expect):
    """Without a list of classes, all of them count."""
    expect.call(impl.micro_f1, confusion=UNEVEN)


@exercise("micro_f1")
def test_micro_f1_of_some_classes(impl, rand, expect):
    """The counts of the listed classes are added up, with their confusions with the others."""
    expect.call(impl.micro_f1, confusion=UNEVEN, classes=[1, 2])
    expect.call(impl.micro_f1, confusion=some_confusion(rand, 5), classes=[3, 0, 2])


@exercise("micro_f1")
def test_micro_f1_with_gaps(impl, expect):
    """The listed classes may never be predicted, or never occur."""
    expect.call(impl.micro_f1, confusion=GAPS, classes=[2])
    expect.call(impl.micro_f1, confusion=GAPS, classes=[3])


@exercise("cohens_kappa")
def test_cohens_kappa(impl, rand, expect):
    """Kappa is right when the raters prefer different labels."""
    expect.call(impl.cohens_kappa, confusion=np.array([[20, 25], [2, 13]]))
    expect.call(impl.cohens_kappa, confusion=some_confusion(rand, 4))


@exercise("cohens_kappa")
def test_cohens_kappa_below_chance(impl, expect):
    """Kappa may be negative."""
    expect.call(impl.cohens_kappa, confusion=np.array([[1, 7], [4, 2]]))


@exercise("entity_spans")
@pytest.mark.parametrize(
    "tags",
    [
        "O B-PER I-PER I-PER O B-LOC O",
        "I-PER I-PER O I-PER O",
        "B-LOC B-LOC I-LOC O",
        "B-PER I-LOC I-LOC O",
        "O B-ORG I-ORG",
        "B-WORK-OF-ART I-WORK-OF-ART O",
    ],
)
def test_entity_spans(impl, expect, tags):
    """Entities may begin with B- or I-, touch each other, and end the sentence."""
    expect.call(impl.entity_spans, tags=tags.split())


@exercise("span_f1")
def test_span_f1(impl, expect):
    """An entity needs the right type and both boundaries, and all sentences are pooled."""
    gold = texts("I-PER I-PER O I-LOC O I-ORG", "O I-LOC", "I-ORG I-ORG I-ORG O O")
    predicted = texts("I-PER O O I-ORG O I-PER", "O B-LOC", "I-ORG I-ORG I-ORG I-PER I-LOC")
    expect.call(impl.span_f1, gold=gold, predicted=predicted)


@exercise("span_f1")
def test_span_f1_keeps_sentences_apart(impl, expect):
    """An entity neither matches nor continues one in another sentence."""
    gold = texts("I-PER O", "O I-LOC", "I-LOC O", "O I-LOC")
    predicted = texts("O O", "I-PER I-LOC", "I-LOC I-ORG", "I-PER I-LOC")
    expect.call(impl.span_f1, gold=gold, predicted=predicted)


@exercise("span_f1")
def test_span_f1_without_entities(impl, expect):
    """Either side may have no entity, or only one."""
    expect.call(impl.span_f1, gold=texts("I-PER O"), predicted=texts("O O"))
    expect.call(impl.span_f1, gold=texts("O O"), predicted=texts("O I-PER"))
    expect.call(impl.span_f1, gold=texts("I-PER O"), predicted=texts("B-PER O"))


@exercise("clipped_matches")
@pytest.mark.parametrize("n", [1, 2])
def test_clipped_matches(impl, expect, n):
    """Each n-gram is clipped by the reference that has it most often."""
    references = texts("a a b d d d d d e", "c c a a a b b")
    expect.call(impl.clipped_matches, candidate=list("aaaaaabccdd"), references=references, n=n)


@exercise("clipped_matches")
def test_clipped_matches_of_a_short_candidate(impl, expect):
    """A candidate that is shorter than n has no n-grams."""
    expect.call(impl.clipped_matches, candidate=["a"], references=texts("a b c"), n=3)


@exercise("brevity_penalty")
@pytest.mark.parametrize(
    "lengths",
    [
        [(6, [9])],
        [(7, [4])],
        [(8, [3, 10, 15])],
        [(6, [8, 4]), (3, [7])],
        [(9, [7]), (2, [8])],
        [(0, [3])],
    ],
    ids=["short", "long", "closest", "tie", "corpus", "empty"],
)
def test_brevity_penalty(impl, expect, lengths):
    """The closest references count, the shorter in a tie, and lengths are added up first."""
    candidates = [["a"] * length for length, _ in lengths]
    references = [[["b"] * length for length in options] for _, options in lengths]
    expect.call(impl.brevity_penalty, candidates=candidates, references=references)


CORPORA = {
    "plain": {"a b c d e x g h": ["a b c d e f g h"]},
    "repeats": {"a b a b a b a b c": ["a b a b a c c c d"]},
    "two references": {"a b c d e f g h a a": ["a b c d x a y y y y", "z z z e f g h a z z"]},
    "too short": {"a b c d e": ["a b c d e f g h"]},
    "too long": {"a b c d e f g h": ["a b c d e"]},
    "closest length": {"a b c d e f g": ["a b c d", "a b c d e f g h i"]},
    "tied lengths": {"a b c d e f": ["a b c d e f g h", "a b c d"]},
    "two sentences": {"a b c d x f g h i j": ["a b c d e f g h i"], "k l m n": ["k l m n o p q"]},
    "tiny sentences": {"a b c d e x": ["a b c d e f"], "g": ["g"], "": ["h"]},
    "case": {"a b c d E f": ["a b c d e f"]},
    "no 4-gram matches": {"a b c x e": ["a b c d e"]},
    "no 4-grams": {"a b c": ["a b c"]},
    "empty": {"": ["a b"]},
}


@exercise("bleu")
@pytest.mark.parametrize("corpus", CORPORA.values(), ids=CORPORA)
def test_bleu(impl, expect, corpus):
    """The score is right for small corpora, also with repeats, gaps and several references."""
    references = [texts(*options) for options in corpus.values()]
    expect.call(impl.bleu, candidates=texts(*corpus), references=references)


@exercise("bleu")
def test_bleu_of_bigrams(impl, rand, expect):
    """max_n sets the longest n-grams that count."""
    expect.call(impl.bleu, candidates=texts("a b x d"), references=[texts("a b c d")], max_n=2)
    expect.call(impl.bleu, **some_corpus(rand, 3), max_n=2)


@exercise("rouge_n")
@pytest.mark.parametrize("n", [1, 2])
def test_rouge_n(impl, expect, n):
    """Precision, recall and F1 are right when both texts repeat n-grams."""
    expect.call(impl.rouge_n, candidate=list("aaaabcab"), reference=list("abbbdaabefcc"), n=n)


@exercise("rouge_n")
def test_rouge_n_of_short_texts(impl, expect):
    """Either text may be shorter than n, or have just one n-gram."""
    for candidate, reference in (("a", "abc"), ("abc", "a"), ("abc", "abc")):
        expect.call(impl.rouge_n, candidate=list(candidate), reference=list(reference), n=3)


@exercise("lcs_length")
@pytest.mark.parametrize(
    ("first", "second"),
    [("abcde", "axbycze"), ("eabcd", "abcde"), ("aaab", "ab"), ("ab", "aaab"), ("abx", "yabzz")],
)
def test_lcs_length(impl, expect, first, second):
    """Gaps are allowed, order matters, and each token is used once."""
    expect.call(impl.lcs_length, first=list(first), second=list(second))


@exercise("lcs_length")
def test_lcs_length_of_long_texts(impl, rand, expect):
    """Texts may have 100 tokens."""
    expect.call(impl.lcs_length, first=rand.choices("abcd", 100), second=rand.choices("abcd", 70))


@exercise("rouge_l")
def test_rouge_l(impl, expect):
    """Precision, recall and F1 come from the longest common subsequence."""
    expect.call(impl.rouge_l, candidate=list("dabxc"), reference=list("aybczdzz"))


@exercise("rouge_l")
def test_rouge_l_of_short_texts(impl, expect):
    """Either text may be empty, or have one token."""
    for candidate, reference in (("", "ab"), ("ab", ""), ("a", "a")):
        expect.call(impl.rouge_l, candidate=list(candidate), reference=list(reference))


@exercise("train_dev_test")
@pytest.mark.parametrize(("n_dev", "n_test"), [(2, 3), (4, 0)])
def test_train_dev_test(impl, rand, expect, n_dev, n_test):
    """The shuffled items are cut into three parts, of which one may be empty."""
    items, order = rand.shuffled("abcdefghi"), [4, 7, 0, 8, 2, 1, 5, 3, 6]
    expect.call(impl.train_dev_test, items=items, order=order, n_dev=n_dev, n_test=n_test)


@exercise("k_fold")
@pytest.mark.parametrize(("n", "k"), [(6, 3), (10, 4)])
def test_k_fold(impl, expect, n, k):
    """Each chunk is held out in turn, and the first chunks take up any remainder."""
    expect.call(impl.k_fold, n=n, k=k)


def share_found(golds, outputs):
    """The recall of class 1, which is no mean over the items, and tells its arguments apart."""
    return sum(g * o for g, o in zip(golds, outputs, strict=True)) / max(sum(golds), 1)


@exercise("paired_bootstrap")
def test_paired_bootstrap(impl, rand, expect):
    """Both systems are scored on the same draws, with repeats, and a tie is not better."""
    gold, a, b = [1, 1, 1, 0, 1, 0], [1, 1, 0, 1, 1, 0], [0, 1, 1, 1, 0, 1]
    win, tie, loss = [0, 0, 0, 1, 2, 5], [0, 2, 1, 3, 3, 5], [2, 2, 1, 4, 3, 2]
    resamples = np.array([win, tie, loss, win, win, *rand.integers(4, 6, high=6)])
    expect.call(impl.paired_bootstrap, metric=share_found, gold=gold, a=a, b=b, resamples=resamples)
