import random
from functools import partial
from types import SimpleNamespace

import sacrebleu
import seqeval.metrics
from rouge_score.rouge_scorer import RougeScorer
from sklearn import metrics
from sklearn.model_selection import KFold

from dl4nlp_ref.classification_metrics import confusion_matrix, macro_f1
from dl4nlp_ref.entity_spans import span_f1
from dl4nlp_ref.resampling import k_fold
from dl4nlp_ref.text_metrics import bleu, rouge_l, rouge_n

TAGS = ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
WORDS = [f"w{i}" for i in range(30)]


def macro_from_labels(gold, predicted):
    return macro_f1(confusion_matrix(gold, predicted))


def all_folds(n):
    return list(KFold(5).split(range(n)))


def cases():
    draw = random.Random(0).choices
    for n in (20, 100_000):
        size, labels = f"{n} items", [draw(range(10), k=n) for _ in range(2)]
        theirs = partial(metrics.confusion_matrix, *labels)
        yield "confusion_matrix", size, partial(confusion_matrix, *labels), theirs
        theirs = partial(metrics.f1_score, *labels, average="macro")
        yield "macro_f1", size, partial(macro_from_labels, *labels), theirs
        yield "k_fold", size, partial(k_fold, n, 5), partial(all_folds, n)
    for n in (2, 1000):
        size = f"{n} sentences"
        tags = [[draw(TAGS, k=20) for _ in range(n)] for _ in range(2)]
        yield "span_f1", size, partial(span_f1, *tags), partial(seqeval.metrics.f1_score, *tags)
        sides = [[draw(WORDS, k=20) for _ in range(n)] for _ in range(3)]
        lines = [list(map(" ".join, side)) for side in sides]
        ours = partial(bleu, sides[0], list(zip(*sides[1:], strict=True)))
        oracle = sacrebleu.BLEU(tokenize="none", smooth_method="none")
        yield "bleu", size, ours, partial(oracle.corpus_score, lines[0], lines[1:])
    for n in (10, 400):
        pair = draw(WORDS, k=n), draw(WORDS, k=n)
        for name, ours, kind in (
            ("rouge_n", partial(rouge_n, n=2), "2"),
            ("rouge_l", rouge_l, "L"),
        ):
            oracle = RougeScorer([f"rouge{kind}"], tokenizer=SimpleNamespace(tokenize=list))
            yield name, f"{n} tokens", partial(ours, *pair), partial(oracle.score, *pair)
