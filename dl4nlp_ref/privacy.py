"""Two measures of memorisation, and the gradient of DP-SGD. Privacy accounting is left out."""

from collections.abc import Sequence

import torch
from torch import Tensor


def copied_share(generated: Sequence[int], documents: Sequence[Sequence[int]], n: int) -> float:
    """The share of the generated tokens that lie in at least one copied n-gram, for n >= 1.

    An n-gram of generated is copied if it occurs within one of the documents. A text that is empty
    or shorter than n gives 0.

    >>> copied_share([1, 2, 3, 9], documents=[[5, 1, 2], [2, 3], [9]], n=2)
    0.75
    """
    ### BEGIN SOLUTION
    seen = {tuple(doc[i : i + n]) for doc in documents for i in range(len(doc) - n + 1)}
    copied: set[int] = set()
    for start in range(len(generated) - n + 1):
        if tuple(generated[start : start + n]) in seen:
            copied.update(range(start, start + n))
    return len(copied) / len(generated) if generated else 0.0
    ### END SOLUTION


def exposure(canaries: Tensor, decoys: Tensor) -> Tensor:
    """For each canary, log2(m + 1) - log2(rank): how many bits of it the model gives away.

    canaries (k,) holds a model's losses on secrets that it was trained on, and decoys (m,) its
    losses on others that it never saw. A canary's rank is 1 plus the number of decoys whose loss is
    lower or equal. The other canaries play no part in it. Returns (k,).

    >>> exposure(torch.tensor([0.5, 2.0, 9.0]), decoys=torch.tensor([4.0, 2.0, 3.0]))
    tensor([2., 1., 0.])
    """
    ### BEGIN SOLUTION
    rank = 1 + torch.searchsorted(decoys.sort().values, canaries, right=True)
    return torch.log2((len(decoys) + 1) / rank)
    ### END SOLUTION


def clip_per_example(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    """Scale each example's gradient so that its Euclidean norm is at most max_norm > 0.

    gradients has a tensor (batch, *shape) for each parameter, whose shape may be (). There is at
    least one parameter and one example. An example's norm is taken over all of its entries in all
    tensors. If it is above max_norm, it becomes max_norm. Otherwise the values stay as they are,
    also if all are zero. Returns a list with the same shapes, and leaves the arguments unchanged.

    >>> clip_per_example([torch.tensor([6.0, 1.0]), torch.tensor([8.0, 2.0])], max_norm=5)
    [tensor([3., 1.]), tensor([4., 2.])]
    """
    ### BEGIN SOLUTION
    norms = torch.cat([g.reshape(len(g), -1) for g in gradients], dim=1).norm(dim=1)  # (batch,)
    factors = (max_norm / norms).clamp(max=1)
    return [torch.einsum("b,b...->b...", factors, g) for g in gradients]
    ### END SOLUTION


def private_gradient(
    gradients: list[Tensor], noise: list[Tensor], max_norm: float, sigma: float, lot_size: float
) -> list[Tensor]:
    """DP-SGD's gradient: clip each example, add them up, add noise, and divide by lot_size.

    gradients and max_norm are as in clip_per_example. noise has a tensor of standard normal draws
    for each parameter, in the parameter's shape. Scale it to the deviation sigma * max_norm.
    lot_size is the expected number of examples, which may differ from the number in this batch.
    Returns a list of tensors in the parameters' shapes, and leaves the arguments unchanged.

    >>> gradients, noise = [torch.tensor([[6.0], [1.0]])], [torch.tensor([0.5])]
    >>> private_gradient(gradients, noise, max_norm=2, sigma=3, lot_size=4)
    [tensor([1.5000])]
    """
    ### BEGIN SOLUTION
    totals = [g.sum(dim=0) for g in clip_per_example(gradients, max_norm)]
    return [(g + sigma * max_norm * z) / lot_size for g, z in zip(totals, noise, strict=True)]
    ### END SOLUTION
