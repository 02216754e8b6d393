# ruff: noqa: F821
"""The libraries' scores for the last system of each experiment. They should equal ours."""

import sacrebleu
import seqeval.metrics
import sklearn.metrics

flat = np.concatenate(truth), np.concatenate(guessing)
print(f"scikit-learn: kappa {sklearn.metrics.cohen_kappa_score(*flat):.3f}")
print(f"scikit-learn: macro F1 {sklearn.metrics.f1_score(*flat, average='macro'):.3f}")
print(f"seqeval: span F1 {seqeval.metrics.f1_score(truth, guessing):.3f}")
lines = [[" ".join(words) for words in side] for side in (literal, targets)]
theirs = sacrebleu.corpus_bleu(lines[0], lines[1:], smooth_method="none", tokenize="none")
print(f"sacrebleu: BLEU {theirs.score / 100:.3f}")
