"""The scores against scikit-learn, seqeval, sacrebleu, rouge-score, SciPy and worked examples."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import sacrebleu
from numpy.testing import assert_allclose, assert_array_equal
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats
from seqeval.metrics import sequence_labeling
from sklearn import metrics
from sklearn.model_selection import KFold

from dl4nlp_ref import classification_metrics as ref
from dl4nlp_ref.entity_spans import entity_spans, span_f1
from dl4nlp_ref.resampling import k_fold, paired_bootstrap, train_dev_test
from dl4nlp_ref.text_metrics import bleu, rouge_l, rouge_n

BINARY = np.array([[168, 33], [48, 37]])
SIX_CLASSES = np.array(
    [
        [95, 0, 10, 0, 0, 0],
        [1, 1, 90, 0, 1, 0],
        [13, 0, 0, 0, 0, 0],
        [0, 0, 1, 34, 3, 7],
        [1, 0, 2, 13, 26, 5],
        [0, 0, 2, 14, 5, 10],
    ]
)
TAGS = ["O", "B-PER", "I-PER", "B-A-B", "I-A-B"]


@pytest.fixture(params=range(5))
def rng(request):
    return random.Random(request.param)


@pytest.fixture
def labels(rng):
    """Class a is never predicted, and class e is never right."""
    return rng.choices("abcd", k=60), rng.choices("bcde", k=60)


def text(rng, shortest=0):
    return rng.choices(["a", "A", "größe"], k=rng.randint(shortest, 14))


def test_the_worked_example_with_two_classes():
    precision, recall = (scores[1] for scores in ref.precision_recall(BINARY))
    found = ref.accuracy(BINARY), precision, recall, ref.f1(precision, recall)
    assert_allclose(found, [0.7168, 0.5286, 0.4353, 0.4774], atol=5e-5)


def test_the_worked_example_of_kappa():
    assert ref.cohens_kappa(BINARY) == pytest.approx(0.2857, abs=5e-5)


def test_the_worked_example_with_six_classes():
    found = ref.micro_f1(SIX_CLASSES), ref.macro_f1(SIX_CLASSES)
    assert_allclose(found, [0.4970, 0.4263], atol=5e-5)


def test_the_confusion_matrix_is_scikit_learns(labels):
    assert_array_equal(ref.confusion_matrix(*labels), metrics.confusion_matrix(*labels))


def test_precision_and_recall_are_scikit_learns(labels):
    theirs = metrics.precision_recall_fscore_support(*labels, zero_division=0)
    assert_allclose(ref.precision_recall(ref.confusion_matrix(*labels)), theirs[:2])


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (ref.accuracy, metrics.accuracy_score, {}),
        (ref.cohens_kappa, metrics.cohen_kappa_score, {}),
        (ref.macro_f1, metrics.f1_score, {"average": "macro"}),
        (
            lambda c: ref.micro_f1(c, [0, 2]),
            metrics.f1_score,
            {"average": "micro", "labels": ["a", "c"]},
        ),
    ],
    ids=["accuracy", "kappa", "macro", "micro"],
)
def test_a_score_is_scikit_learns(labels, ours, theirs, options):
    assert ours(ref.confusion_matrix(*labels)) == pytest.approx(theirs(*labels, **options))


def test_spans_are_seqevals(rng):
    tags = rng.choices(TAGS, k=80)
    theirs = sequence_labeling.get_entities(tags)
    assert entity_spans(tags) == [(kind, first, last + 1) for kind, first, last in theirs]


def test_span_scores_are_seqevals(rng):
    sides = [[rng.choices(TAGS, k=length) for length in range(1, 20)] for _ in range(2)]
    theirs = sequence_labeling.precision_recall_fscore_support(*sides, average="micro")
    assert_allclose(span_f1(*sides), theirs[:3])


@pytest.mark.parametrize("max_n", [1, 4, 9])
def test_bleu_is_sacrebleus(rng, max_n):
    candidates = [text(rng) for _ in range(20)]
    references = [[text(rng, 4) for _ in range(3)] for _ in candidates]
    oracle = sacrebleu.BLEU(tokenize="none", smooth_method="none", max_ngram_order=max_n)
    streams = [list(map(" ".join, stream)) for stream in zip(*references, strict=True)]
    theirs = oracle.corpus_score(list(map(" ".join, candidates)), streams).score / 100
    assert bleu(candidates, references, max_n) == pytest.approx(theirs)


def test_rouge_is_rouge_scores(rng):
    # Its own tokeniser would drop case and umlauts.
    oracle = RougeScorer(["rouge1", "rouge3", "rougeL"], tokenizer=SimpleNamespace(tokenize=list))
    for _ in range(30):
        pair = text(rng), text(rng)
        ours = rouge_n(*pair, 1), rouge_n(*pair, 3), rouge_l(*pair)
        assert_allclose(ours, list(oracle.score(*reversed(pair)).values()))


@pytest.mark.parametrize(("n", "k"), [(2, 2), (10, 5), (23, 4)])
def test_folds_are_scikit_learns(n, k):
    assert k_fold(n, k) == [(a.tolist(), b.tolist()) for a, b in KFold(k).split(range(n))]


def test_a_split_uses_each_item_once(rng):
    train, dev, test = train_dev_test(range(100, 120), rng.sample(range(20), 20), 3, 5)
    assert (len(dev), len(test), sorted(train + dev + test)) == (3, 5, list(range(100, 120)))


def test_the_bootstrap_approaches_the_binomial_distribution():
    # On ten items A alone is right seven times, and B alone three times.
    a, b = [1] * 7 + [0] * 3, [0] * 7 + [1] * 3
    draws = np.random.default_rng(0).integers(10, size=(20_000, 10))
    _, not_better = paired_bootstrap(lambda _, outputs: sum(outputs), [1] * 10, a, b, draws)
    assert not_better == pytest.approx(stats.binom.cdf(5, 10, 0.7), abs=0.01)
