"""The green-list watermark of Kirchenbauer et al. (2023), with one token of context."""

import itertools
import math
import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor


def green_list(previous: int, vocab_size: int, gamma: float, key: str) -> Tensor:
    """Boolean (vocab_size,): a share gamma of the tokens, fixed by the key and the previous token.

    The generator is not a cryptographic one, as it would have to be to keep the key secret.

    >>> int(green_list(previous=7, vocab_size=100, gamma=0.25, key="secret").sum())
    25
    """
    seed = random.Random(f"{key} {previous}").getrandbits(32)
    places = torch.randperm(vocab_size, generator=torch.Generator().manual_seed(seed))
    return places < round(gamma * vocab_size)


def add_watermark(
    logits: Tensor, ids: Tensor, green: Callable[[int], Tensor], delta: float
) -> Tensor:
    """Raise the logits of the green tokens by delta, and leave the others as they are.

    ids (batch, n) holds the texts so far, and logits (batch, vocab) scores their next tokens.
    green(previous) takes one token as a Python int, and gives a boolean (vocab,) on the CPU that
    is True for the tokens that are green right after it. Returns a new tensor (batch, vocab).

    >>> def green(previous):
    ...     return torch.arange(3) != previous
    >>> add_watermark(torch.ones(1, 3), torch.tensor([[0, 2]]), green, delta=2)
    tensor([[3., 3., 1.]])
    """
    ### BEGIN SOLUTION
    is_green = torch.stack([green(previous) for previous in ids[:, -1].tolist()])
    return logits + delta * is_green.to(device=logits.device)
    ### END SOLUTION


def watermark_z(ids: Sequence[int], green: Callable[[int], Tensor], gamma: float) -> float:
    """By how many standard deviations a text has more green tokens than chance would give it.

    green is as in add_watermark, and marks a share 0 < gamma < 1 of the vocabulary. Of the T
    distinct pairs (previous, token) of neighbours in ids, let G have a token that is green after
    its previous one. Returns (G - gamma T) / sqrt(T gamma (1 - gamma)), or 0 if there is no pair.

    >>> def green(previous):
    ...     return torch.arange(6) % 2 != previous % 2
    >>> watermark_z([0, 1, 0, 1, 2, 5], green, gamma=0.5)  # T = G = 4
    2.0
    """
    ### BEGIN SOLUTION
    bigrams = set(itertools.pairwise(ids))
    if not bigrams:
        return 0.0
    n_green = sum(bool(green(previous)[token]) for previous, token in bigrams)
    by_chance = gamma * len(bigrams)
    return (n_green - by_chance) / math.sqrt(by_chance * (1 - gamma))
    ### END SOLUTION
