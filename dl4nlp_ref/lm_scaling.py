"""How good a language model is on a long text, and how that changes with its size."""

import math
import statistics
from collections.abc import Sequence

import torch
from torch import Tensor

from dl4nlp_ref.generation import LanguageModel
from dl4nlp_ref.lm_objectives import prefix_lm_loss


@torch.no_grad()
def sliding_perplexity(model: LanguageModel, ids: Tensor, window: int, stride: int) -> float:
    """exp of the mean of -ln P(token) over all tokens of the text ids (length,) but the first.

    The windows are ids[start : start + window] for start = 0, stride, 2 * stride and so on, until
    one reaches the end; it may be shorter. 1 <= stride < window, and length >= 2. Each token is
    scored once, in the first window that holds it, from the tokens before it in that window.

    model is called like GPT2, on a batch and without a cache.

    >>> def uniform(ids, keep=None, cache=None, last_only=False):
    ...     return torch.zeros(*ids.shape, 7), None
    >>> round(sliding_perplexity(uniform, torch.tensor([3, 1, 4, 1, 5]), window=3, stride=2), 3)
    7.0
    """
    if not 1 <= stride < window or len(ids) < 2:
        raise ValueError("The text needs two tokens, and the stride must be from 1 to window - 1.")
    ### BEGIN SOLUTION
    total, start, done = 0.0, 0, 1  # the tokens before `done` need no more scoring
    while done < len(ids):
        piece = ids[start : start + window].unsqueeze(0)  # (1, at most window)
        end = start + piece.shape[1]
        logits, _ = model(piece)
        real = torch.ones_like(piece, dtype=torch.bool)
        loss = prefix_lm_loss(logits, piece, real, ids.new_tensor([done - start]))
        total += loss.item() * (end - done)
        start, done = start + stride, end
    return math.exp(total / (len(ids) - 1))
    ### END SOLUTION


def fit_scaling_law(
    sizes: Sequence[float], losses: Sequence[float], floors: Sequence[float] = (0.0,)
) -> tuple[float, float, float]:
    """Fit loss = floor + a * size ** -alpha, and return (floor, a, alpha).

    For each of the floors that lies below all the losses (one does), a and alpha come from the
    least-squares line that predicts ln(loss - floor) from ln(size). The fit with the least sum of
    squared errors in the losses themselves wins. Ties may go either way. There are two or more
    sizes, all different and above 0.

    >>> [round(x, 3) for x in fit_scaling_law([1, 4, 16], [10, 6, 4], floors=[0, 1, 2, 3])]
    [2, 8.0, 0.5]
    """
    if not any(floor < min(losses) for floor in floors):
        raise ValueError("One of the floors must lie below all the losses.")
    ### BEGIN SOLUTION
    log_sizes, fits = [math.log(size) for size in sizes], []
    for floor in floors:
        if floor < min(losses):
            log_gaps = [math.log(loss - floor) for loss in losses]
            slope, intercept = statistics.linear_regression(log_sizes, log_gaps)
            a, alpha = math.exp(intercept), -slope
            predicted = [floor + a * size**-alpha for size in sizes]
            fits.append((math.dist(predicted, losses), (floor, a, alpha)))
    return min(fits)[1]
    ### END SOLUTION
