"""Generating text in batches: greedily, or with temperature, top-k and top-p. No beam search."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

# Anything that can be called like GPT2: (ids, keep, cache, last_only) -> (logits, cache).
LanguageModel = Callable[..., tuple[Tensor, Any]]


def top_k_filter(logits: Tensor, k: int) -> Tensor:
    """Keep the k largest logits along the last axis, and turn the others into -inf.

    logits is (..., vocab_size), with any number of leading axes, or none. Some may be -inf already.
    k is at least 1, and if it exceeds vocab_size, all stay. Those that stay keep their values and
    places. Ties may go either way. Only the result is graded, not whether logits is overwritten.

    >>> top_k_filter(torch.tensor([-1.0, -3.0, 2.0]), k=2)
    tensor([-1., -inf,  2.])
    """
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    ### BEGIN SOLUTION
    best = logits.topk(min(k, logits.shape[-1]), dim=-1)
    return torch.full_like(logits, -math.inf).scatter_(-1, best.indices, best.values)
    ### END SOLUTION


def top_p_filter(logits: Tensor, p: float) -> Tensor:
    """Keep the fewest likeliest tokens whose probabilities reach p, and turn the others into -inf.

    logits is (..., vocab_size), with any number of leading axes, or none. Some may be -inf already.
    The probabilities are their softmax over the last axis, and 0 < p <= 1. The token that crosses p
    stays, so at least one does. Those that stay keep their values and places. Ties, and a sum that
    equals p, may go either way. Only the result is graded, not whether logits is overwritten.

    >>> top_p_filter(torch.tensor([0.3, 0.2, 0.5]).log(), p=0.6).exp()
    tensor([0.3000, 0.0000, 0.5000])
    """
    if not 0 < p <= 1:
        raise ValueError(f"p must be above 0 and at most 1, not {p}.")
    ### BEGIN SOLUTION
    ranked, order = logits.sort(dim=-1, descending=True)
    shares = ranked.softmax(dim=-1)
    ahead = shares.cumsum(dim=-1) - shares  # the probability of all the likelier tokens
    return logits.scatter(-1, order, ranked.masked_fill(ahead >= p, -math.inf))
    ### END SOLUTION


def sampling_distribution(
    logits: Tensor, temperature: float = 1.0, top_k: int | None = None, top_p: float | None = None
) -> Tensor:
    """Divide the logits by the temperature, apply top-k, then top-p, and normalise what is left.

    logits is (..., vocab_size). temperature is above 0, and the quotients may reach several
    hundred. A filter that is None is skipped. Returns probabilities (..., vocab_size).

    >>> sampling_distribution(torch.tensor([3.0, 1.0, 4.0]).log(), temperature=0.5, top_k=2)
    tensor([0.3600, 0.0000, 0.6400])
    """
    if temperature <= 0:
        raise ValueError(f"The temperature must be above 0, not {temperature}.")
    ### BEGIN SOLUTION
    scores = logits / temperature
    if top_k is not None:
        scores = top_k_filter(scores, top_k)
    if top_p is not None:
        scores = top_p_filter(scores, top_p)
    return scores.softmax(dim=-1)
    ### END SOLUTION


@torch.no_grad()
def generate(
    model: LanguageModel,
    ids: Tensor,
    max_new_tokens: int,
    keep: Tensor | None = None,
    temperature: float = 0.0,
    top_k: int | None = None,
    top_p: float | None = None,
    end_id: int | None = None,
) -> Tensor:
    """Continue the prompts ids (batch, n), and return only the new tokens, (batch, steps).

    keep (batch, n) is False at padding, which is on the left; None means that there is none.
    At temperature 0, take the likeliest token. Otherwise draw from the sampling_distribution,
    independently for each row, step and call. Use any generator, and set no seed.

    A row that has written end_id goes on with end_id only. One in the prompt does not count. Stop
    as soon as every row has written it, or after max_new_tokens steps, which may be 0.

    model is called like GPT2, but may be another model: hand its cache back without looking
    inside. Feed it each token only once, and ask only for the last position's logits.

    >>> def count(ids, keep=None, cache=None, last_only=False):
    ...     return torch.eye(9)[ids[:, -1:] + 1], None
    >>> generate(count, torch.tensor([[1], [3]]), max_new_tokens=6, end_id=4).tolist()
    [[2, 3, 4], [4, 4, 4]]
    """
    if keep is None:
        keep = torch.ones_like(ids, dtype=torch.bool)
    if ids.shape[1] == 0 or not keep[:, -1].all():
        raise ValueError("Every prompt must end with a real token, so pad on the left.")
    ### BEGIN SOLUTION
    written, cache = ids[:, :0], None
    for _ in range(max_new_tokens):
        logits, cache = model(ids, keep, cache, last_only=True)  # (batch, 1, vocab_size)
        if temperature == 0:
            ids = logits.argmax(dim=-1)  # (batch, 1)
        else:
            ids = sampling_distribution(logits.squeeze(1), temperature, top_k, top_p).multinomial(1)
        if end_id is not None:
            ids = ids.masked_fill((written == end_id).any(dim=1, keepdim=True), end_id)
        written = torch.cat([written, ids], dim=1)
        keep = torch.cat([keep, keep.new_ones(ids.shape)], dim=1)
        if end_id is not None and (ids == end_id).all():
            break
    return written
    ### END SOLUTION
