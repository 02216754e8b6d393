"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import numpy as np
import pytest

from test_public import exercise, garbled, some_confusion, some_corpus

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
WORDS = ["a", "ab", "b", "ba", "A", "größe"]  # joined without spaces, some would be confused


def some_tags(rand, length):
    return rand.choices(TAGS, length, weights=[3, 1, 3, 1, 2])


@exercise("confusion_matrix")
def test_confusion_matrix_of_words(impl, rand, expect):
    """Labels may be words, and there may be a single item."""
    gold, predicted = rand.choices(WORDS[:4], 30), rand.choices(WORDS[1:], 30)
    expect.call(impl.confusion_matrix, gold=gold, predicted=predicted)
    expect.call(impl.confusion_matrix, gold=["only"], predicted=["only"])


@exercise("accuracy")
def test_accuracy_edges(impl, expect):
    """There may be one class, or no hit."""
    expect.call(impl.accuracy, confusion=np.array([[3]]))
    expect.call(impl.accuracy, confusion=np.array([[0, 2], [0, 0]]))


@exercise("precision_recall")
def test_precision_recall_of_many_classes(impl, rand, expect):
    """There may be many classes, or just one."""
    expect.call(impl.precision_recall, confusion=rand.integers(7, 7, high=3))
    expect.call(impl.precision_recall, confusion=np.array([[5]]))


@exercise("f1")
def test_f1_edges(impl, rand, expect):
    """Both may be small, or 1, and the precision may be 0."""
    expect.call(impl.f1, precision=rand.number(0.01, 0.02), recall=rand.number(0.03, 0.04))
    expect.call(impl.f1, precision=1.0, recall=1.0)
    expect.call(impl.f1, precision=0.0, recall=0.3)


@exercise("macro_f1")
def test_macro_f1_with_an_unused_class(impl, rand, expect):
    """A class counts even if its row and its column are empty."""
    expect.call(impl.macro_f1, confusion=np.pad(some_confusion(rand, 2), (0, 1)))


@exercise("micro_f1")
def test_micro_f1_of_one_class(impl, rand, expect):
    """The list may hold only class 0, or a class with a single item or none."""
    expect.call(impl.micro_f1, confusion=some_confusion(rand, 3), classes=[0])
    expect.call(impl.micro_f1, confusion=np.diag([4, 1, 0]), classes=[1])
    expect.call(impl.micro_f1, confusion=np.diag([4, 1, 0]), classes=[2])


@exercise("cohens_kappa")
def test_cohens_kappa_edges(impl, rand, expect):
    """The raters may always agree, and one of them may use a single label."""
    expect.call(impl.cohens_kappa, confusion=np.diag(rand.integers(3, low=1, high=9)))
    expect.call(impl.cohens_kappa, confusion=np.array([[6, 0], [2, 0]]))


@exercise("entity_spans")
def test_entity_spans_of_any_tags(impl, rand, expect):
    """Any sequence of tags can be read, also an empty one."""
    for tags in (some_tags(rand, 40), [], ["O"], ["I-X"], ["I-A-B", "I-A-C", "I-C"]):
        expect.call(impl.entity_spans, tags=tags)


@exercise("span_f1")
def test_span_f1_of_random_tags(impl, rand, expect):
    """The scores are right for sentences of different lengths."""
    gold = [some_tags(rand, length) for length in (12, 0, 5, 20)]
    predicted = [tags[: len(tags) // 2] + some_tags(rand, (len(tags) + 1) // 2) for tags in gold]
    expect.call(impl.span_f1, gold=gold, predicted=predicted)


@exercise("clipped_matches")
@pytest.mark.parametrize("n", [1, 2, 3])
def test_clipped_matches_of_random_texts(impl, rand, expect, n):
    """The counts are right with three references, of which one may be empty."""
    references = [rand.choices(WORDS, 30), [], rand.choices(WORDS, 20)]
    expect.call(impl.clipped_matches, candidate=rand.choices(WORDS, 40), references=references, n=n)


@exercise("brevity_penalty")
def test_brevity_penalty_of_random_texts(impl, rand, expect):
    """The penalty is right for a larger corpus, and for a single token."""
    expect.call(impl.brevity_penalty, **some_corpus(rand, 6))
    expect.call(impl.brevity_penalty, candidates=[[], ["a"]], references=[[["b"]], [["a"]]])


@exercise("bleu")
@pytest.mark.parametrize("max_n", [1, 4, 5])
def test_bleu_of_random_texts(impl, rand, expect, max_n):
    """The score is right when sentences differ in length and in their number of references."""
    expect.call(impl.bleu, **some_corpus(rand, 5), max_n=max_n)


@exercise("rouge_n")
@pytest.mark.parametrize("n", [1, 3])
def test_rouge_n_of_random_texts(impl, rand, expect, n):
    """The scores are right when the candidate is the longer text."""
    tokens = rand.choices(WORDS, 25)
    expect.call(impl.rouge_n, candidate=tokens, reference=garbled(rand, tokens[:16]), n=n)


@exercise("lcs_length")
def test_lcs_length_edges(impl, rand, expect):
    """Tokens are compared whole, and the texts may be empty or have nothing in common."""
    expect.call(impl.lcs_length, first=rand.choices(WORDS, 9), second=rand.choices(WORDS, 14))
    for first, second in (("", "ab"), ("ab", ""), ("", ""), ("ab", "cd"), ("a", "a")):
        expect.call(impl.lcs_length, first=list(first), second=list(second))


@exercise("rouge_l")
def test_rouge_l_of_random_texts(impl, rand, expect):
    """The scores are right when the candidate is the longer text."""
    expect.call(impl.rouge_l, candidate=rand.choices(WORDS, 19), reference=rand.choices(WORDS, 11))


@exercise("train_dev_test")
@pytest.mark.parametrize(("n_dev", "n_test"), [(0, 2), (0, 0), (3, 4)])
def test_train_dev_test_with_empty_parts(impl, rand, expect, n_dev, n_test):
    """Dev or train may be empty, and items may be lists of different lengths."""
    items, order = [["a"] * length for length in (3, 1, 4, 1, 5, 2, 6)], rand.shuffled(range(7))
    expect.call(impl.train_dev_test, items=items, order=order, n_dev=n_dev, n_test=n_test)


@exercise("k_fold")
def test_k_fold_of_other_sizes(impl, rand, expect):
    """The folds are right for any sizes, also with one item in each."""
    expect.call(impl.k_fold, n=rand.integer(30, 50), k=rand.integer(2, 8))
    expect.call(impl.k_fold, n=3, k=3)


@exercise("paired_bootstrap")
def test_paired_bootstrap_of_sentences(impl, rand, expect):
    """Items may be lists of different lengths, and a system is never better than itself."""

    def length_ratio(golds, outputs):
        return sum(map(len, outputs)) / sum(map(len, golds))

    gold, a, b = ([["w"] * n for n in rand.choices(range(1, 9), 5)] for _ in range(3))
    given = {"metric": length_ratio, "gold": gold, "a": a}
    expect.call(impl.paired_bootstrap, **given, b=b, resamples=rand.integers(8, 5, high=5))
    expect.call(impl.paired_bootstrap, **given, b=a, resamples=rand.integers(1, 5, high=5))
