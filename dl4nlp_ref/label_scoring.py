"""Reading a class off a language model: likelihoods, label words, cloze tasks and calibration."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def continuation_log_prob(logits: Tensor, ids: Tensor, scored: Tensor) -> Tensor:
    """For each row, the sum of the log-probabilities of its scored tokens: (batch,).

    logits (batch, length, vocabulary) are a causal model's for ids (batch, length), so those at
    position t are about the token at t + 1. scored (batch, length) is True at tokens that count,
    and never at position 0. The logits are finite, but may be in the hundreds.

    >>> ids, scored = torch.tensor([[3, 1, 2]]), torch.tensor([[False, True, True]])
    >>> continuation_log_prob(torch.zeros(1, 3, 4), ids, scored).exp()
    tensor([0.0625])
    """
    ### BEGIN SOLUTION
    log_probs = logits[:, :-1].log_softmax(dim=-1)  # (batch, length - 1, vocabulary)
    of_next = log_probs.gather(-1, ids[:, 1:, None])[..., 0]  # (batch, length - 1)
    return (of_next * scored[:, 1:]).sum(dim=1)
    ### END SOLUTION


def label_scores(
    model: Callable[[Tensor], Tensor],
    prompt: list[int],
    labels: list[list[int]],
    per_token: bool = False,
) -> Tensor:
    """The log-probability with which each label's tokens follow the prompt: (labels,).

    With per_token, it is divided by the number of the label's tokens. The prompt and the labels are
    not empty. model is causal, and maps ids (batch, length) on the CPU to logits (batch, length,
    vocabulary). It takes no mask. Call it once a label, or once with rows padded on the right by 0.

    >>> label_scores(lambda ids: torch.zeros(*ids.shape, 4), [3], [[1], [2, 2]]).exp()
    tensor([0.2500, 0.0625])
    """
    ### BEGIN SOLUTION
    rows = [torch.tensor(prompt + label) for label in labels]
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True)  # (labels, length)
    sizes = torch.tensor([len(label) for label in labels])
    place = torch.arange(ids.shape[1]) - len(prompt)  # within the label
    scored = (place >= 0) & (place < sizes[:, None])
    totals = continuation_log_prob(model(ids), ids, scored)
    return totals / sizes if per_token else totals
    ### END SOLUTION


def verbalise(logits: Tensor, label_words: list[list[int]]) -> Tensor:
    """Probabilities of the classes (batch, classes) from logits for one token (batch, vocabulary).

    label_words[c] holds the ids of one or more words that stand for class c; no id occurs twice.
    A class gets the sum of its words' probabilities, and each row is then scaled to add up to 1.
    That must work even if all label words are hundreds below the best logit.

    >>> verbalise(torch.zeros(1, 9), [[4], [0, 2, 7]])
    tensor([[0.2500, 0.7500]])
    """
    ### BEGIN SOLUTION
    # The softmax's denominator cancels in the scaling, so the other words are never needed.
    pooled = [logits[:, words].logsumexp(dim=-1) for words in label_words]
    return torch.stack(pooled, dim=-1).softmax(dim=-1)
    ### END SOLUTION


def cloze_probabilities(
    logits: Tensor, ids: Tensor, mask_id: int, label_words: list[list[int]]
) -> Tensor:
    """Probabilities of the classes (batch, classes), by `verbalise` at each row's gap.

    logits (batch, length, vocabulary) are a masked model's for ids (batch, length). The gap is
    where ids equals mask_id. Raises ValueError unless every row has exactly one gap.

    >>> logits = torch.tensor([[[1.0, 1.0, 1.0], [1.0, 3.0, 6.0]]]).log()
    >>> cloze_probabilities(logits, torch.tensor([[0, 2]]), mask_id=2, label_words=[[0], [1]])
    tensor([[0.2500, 0.7500]])
    """
    ### BEGIN SOLUTION
    gaps = ids == mask_id  # (batch, length)
    if (gaps.sum(dim=1) != 1).any():
        raise ValueError("Every row needs exactly one mask token.")
    return verbalise(logits[gaps], label_words)
    ### END SOLUTION


def calibrate(probabilities: Tensor, content_free: Tensor) -> Tensor:
    """Probabilities (batch, classes) with the prompt's own preference for some classes removed.

    content_free (m, classes) holds the probabilities for m inputs that say nothing. Divide by their
    mean for each class, and scale each row to add up to 1. All entries are positive.

    >>> calibrate(torch.tensor([[0.4, 0.6]]), torch.tensor([[0.1, 0.9], [0.3, 0.7]]))
    tensor([[0.7273, 0.2727]])
    """
    ### BEGIN SOLUTION
    ratios = probabilities / content_free.mean(dim=0)
    return ratios / ratios.sum(dim=-1, keepdim=True)
    ### END SOLUTION
