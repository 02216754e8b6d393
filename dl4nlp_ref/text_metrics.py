"""BLEU and ROUGE on lists of tokens. Tokenising, stemming and smoothing are left out."""

import math
from collections import Counter
from collections.abc import Sequence

from dl4nlp_ref.classification_metrics import f1

Tokens = Sequence[str]


def ngram_bag(tokens: Tokens, n: int) -> Counter[tuple[str, ...]]:
    """How often each run of n neighbouring tokens occurs. A shorter text has none.

    >>> ngram_bag(["no", "no", "no", "way"], 2)
    Counter({('no', 'no'): 2, ('no', 'way'): 1})
    """
    return Counter(zip(*(tokens[shift:] for shift in range(n)), strict=False))


def clipped_matches(candidate: Tokens, references: Sequence[Tokens], n: int) -> tuple[int, int]:
    """How many of the candidate's n-grams match, and how many it has, both counting repeats.

    There are one or more references. An n-gram matches at most as often as it occurs in the one
    reference that has it most often. A candidate that is shorter than n gives (0, 0).

    >>> clipped_matches(["a", "a", "a", "b"], [["a", "c", "a"], ["a", "b"]], n=1)
    (3, 4)
    """
    ### BEGIN SOLUTION
    found = ngram_bag(candidate, n)
    allowed: Counter[tuple[str, ...]] = Counter()
    for reference in references:
        allowed |= ngram_bag(reference, n)  # | keeps the larger count, and & the smaller
    return (found & allowed).total(), found.total()
    ### END SOLUTION


def brevity_penalty(candidates: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> float:
    """min(1, exp(1 - r / c)) for a whole corpus, or 0 if c is 0.

    references[i] holds the one or more references of candidates[i]. c is the total length of the
    candidates. r adds up, for each candidate, the length of the reference that is closest to it in
    length. Of two that are equally close, the shorter counts.

    >>> round(brevity_penalty([["a", "b"]], [[["a", "b", "c", "d"]]]), 4)
    0.3679
    """
    ### BEGIN SOLUTION
    c = r = 0
    for candidate, options in zip(candidates, references, strict=True):
        c += len(candidate)
        r += min(map(len, options), key=lambda length: (abs(length - len(candidate)), length))
    return min(1.0, math.exp(1 - r / c)) if c else 0.0
    ### END SOLUTION


def bleu(
    candidates: Sequence[Tokens], references: Sequence[Sequence[Tokens]], max_n: int = 4
) -> float:
    """The BLEU score of a corpus, from 0 to 1. Tokens are compared as they are, case included.

    references[i] holds the one or more references of candidates[i], which may be empty. For each
    n from 1 to max_n, the precision is the clipped matches of all candidates over their n-grams.
    BLEU is the geometric mean of these precisions, times the brevity penalty. There is no
    smoothing: if for some n the whole corpus has no match, the score is 0.

    >>> round(bleu([["a", "b", "c", "d"]], [[["a", "b", "d", "c"]]], max_n=2), 4)  # √(1 · 1/3)
    0.5774
    """
    ### BEGIN SOLUTION
    pairs = list(zip(candidates, references, strict=True))
    precisions = []
    for n in range(1, max_n + 1):
        counts = [clipped_matches(candidate, options, n) for candidate, options in pairs]
        matches, total = sum(m for m, _ in counts), sum(t for _, t in counts)
        precisions.append(matches / total if total else 0.0)
    return brevity_penalty(candidates, references) * math.prod(precisions) ** (1 / max_n)
    ### END SOLUTION


def rouge_n(candidate: Tokens, reference: Tokens, n: int) -> tuple[float, float, float]:
    """Precision, recall and F1 of the candidate's n-grams against those of one reference.

    Repeats count, and an n-gram matches as often as the text with fewer of it has it.
    Either text may be shorter than n. 0 / 0 counts as 0.

    >>> rouge_n(["a", "b"], ["a", "b", "a", "b", "c"], n=2)
    (1.0, 0.25, 0.4)
    """
    ### BEGIN SOLUTION
    found, wanted = ngram_bag(candidate, n), ngram_bag(reference, n)
    hits = (found & wanted).total()
    precision, recall = hits / max(found.total(), 1), hits / max(wanted.total(), 1)
    return precision, recall, f1(precision, recall)
    ### END SOLUTION


def lcs_length(first: Tokens, second: Tokens) -> int:
    """The length of the longest sequence that both texts hold in order, with gaps allowed.

    Either text may be empty, or have 100 tokens: too many to try all subsequences.

    >>> lcs_length(["a", "b", "c", "d"], ["b", "a", "c", "x", "d"])
    3
    """
    ### BEGIN SOLUTION
    above = [0] * (len(second) + 1)  # each row of the table needs only the one above it
    for token in first:
        row = [0]
        for j, other in enumerate(second):
            row.append(above[j] + 1 if token == other else max(above[j + 1], row[j]))
        above = row
    return above[len(second)]
    ### END SOLUTION


def rouge_l(candidate: Tokens, reference: Tokens) -> tuple[float, float, float]:
    """Precision, recall and F1, where the hits are the tokens of the longest common subsequence.

    Either text may be empty. 0 / 0 counts as 0.

    >>> rouge_l(["b"], ["a", "b", "c", "d"])
    (1.0, 0.25, 0.4)
    """
    ### BEGIN SOLUTION
    hits = lcs_length(candidate, reference)
    precision, recall = hits / max(len(candidate), 1), hits / max(len(reference), 1)
    return precision, recall, f1(precision, recall)
    ### END SOLUTION
