"""Gaps between groups in a classifier's decisions, and between counterfactual pairs of texts."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor


def parity_gap(predicted: Tensor, groups: Tensor) -> float:
    """The highest rate of positive decisions in any group, minus the lowest.

    predicted is boolean and groups holds integers, both (n,) with n >= 1. The groups are the values
    that occur, which need not be consecutive. With only one group the gap is 0.

    >>> parity_gap(torch.tensor([True, False, True]), groups=torch.tensor([4, 4, 7]))
    0.5
    """
    ### BEGIN SOLUTION
    _, group_of, sizes = groups.unique(return_inverse=True, return_counts=True)
    rates = torch.bincount(group_of, weights=predicted.float()) / sizes  # (groups,)
    return float(rates.max() - rates.min())
    ### END SOLUTION


def equalised_odds_gap(predicted: Tensor, gold: Tensor, groups: Tensor) -> float:
    """The larger of two gaps between groups: in true positive rate, and in false positive rate.

    The arguments and a gap are as in parity_gap. gold is boolean (n,), and holds both values. A
    group without gold positives has no true positive rate, and is left out of that gap only. The
    same goes for gold negatives and the false positive rate.

    >>> gold = torch.tensor([True, False, True, True, False])
    >>> predicted = torch.tensor([True, False, True, False, False])
    >>> equalised_odds_gap(predicted, gold, groups=torch.tensor([0, 0, 1, 1, 1]))
    0.5
    """
    ### BEGIN SOLUTION
    true_positive_gap = parity_gap(predicted[gold], groups[gold])
    false_positive_gap = parity_gap(predicted[~gold], groups[~gold])
    return max(true_positive_gap, false_positive_gap)
    ### END SOLUTION


def swap_words(text: str, pairs: Sequence[tuple[str, str]]) -> str:
    r"""Replace each word of a pair by the other one, in both directions at once.

    A word is a match of the regular expression \w+, and all else stays as it is. The pairs are in
    lower case, and match words in any case. If a word is in several pairs, the first one counts.
    The replacement is in capitals if the word is (str.isupper), else capitalised if the word starts
    with a capital, and else in lower case.

    >>> swap_words("She's there, and he is HER guest.", [("he", "she"), ("his", "her")])
    "He's there, and she is HIS guest."
    """
    ### BEGIN SOLUTION
    partners: dict[str, str] = {}
    for one, other in pairs:
        partners.setdefault(one, other)
        partners.setdefault(other, one)

    def swap(match: re.Match[str]) -> str:
        word = match.group()
        partner = partners.get(word.lower())
        if partner is None:
            return word
        if word.isupper():
            return partner.upper()
        return partner.capitalize() if word[0].isupper() else partner

    return re.sub(r"\w+", swap, text)
    ### END SOLUTION


def counterfactual_gaps(logits: Tensor, ids: Tensor, keep: Tensor) -> Tensor:
    """For each pair of texts, the natural log-probability of the first minus that of the second.

    ids is (pairs, 2, n), and logits is (pairs, 2, n, vocab), in which position t scores the token
    at t + 1. A text's log-probability is the sum over its tokens at which keep, boolean (pairs, 2,
    n), is True. Token 0 never counts, since nothing predicts it. All ids are in the vocabulary.
    Logits may lie several hundred apart. Returns (pairs,).

    >>> ids, keep = torch.tensor([[[0, 1], [0, 0]]]), torch.ones(1, 2, 2, dtype=torch.bool)
    >>> counterfactual_gaps(torch.tensor([1.0, 3.0]).expand(1, 2, 2, 2), ids, keep)
    tensor([2.])
    """
    ### BEGIN SOLUTION
    log_probs = logits.log_softmax(dim=-1)[:, :, :-1]  # (pairs, 2, n - 1, vocab)
    of_tokens = log_probs.gather(-1, ids[:, :, 1:, None]).squeeze(-1)
    of_texts = (of_tokens * keep[:, :, 1:]).sum(dim=-1)  # (pairs, 2)
    return of_texts[:, 0] - of_texts[:, 1]
    ### END SOLUTION
