"""Tuning a few new parameters beside a frozen model: continuous prompts and LoRA."""

import torch
from torch import Tensor, nn


class SoftPrompt(nn.Module):
    """Learned vectors that stand before every input. They begin as a copy of start (p, width).

    forward takes embedded tokens (batch, n, width), and keep (batch, n), which is False at padding.
    It returns both with the prompt in front: (batch, p + n, width), and booleans (batch, p + n).

    >>> x, keep = SoftPrompt(torch.ones(2, 1))(torch.zeros(1, 2, 1), torch.tensor([[True, False]]))
    >>> x.flatten().tolist(), keep.tolist()
    ([1.0, 1.0, 0.0, 0.0], [[True, True, True, False]])
    """

    def __init__(self, start: Tensor) -> None:
        super().__init__()
        self.vectors = nn.Parameter(start.detach().clone())

    def forward(self, embedded: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        ### BEGIN SOLUTION
        prompt = self.vectors.expand(len(embedded), -1, -1)  # (batch, p, width)
        visible = keep.new_ones(prompt.shape[:2])
        return torch.cat([prompt, embedded], dim=1), torch.cat([visible, keep], dim=1)
        ### END SOLUTION


class LoRALinear(nn.Module):
    """A frozen linear layer whose weight W acts as W + (alpha / rank) * up @ down.

    forward maps (..., d_in) to (..., d_out). The base may have a bias or none. merged_weight
    returns the matrix (d_out, d_in) that does the same in W's place. Neither changes the base,
    and gradients flow through both.

    >>> layer = LoRALinear(nn.Linear(3, 2), rank=1, alpha=2.0)
    >>> torch.equal(layer.merged_weight(), layer.base.weight), layer(torch.ones(5, 3)).shape
    (True, torch.Size([5, 2]))
    """

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        self.base, self.rank, self.alpha = base.requires_grad_(False), rank, alpha
        d_out, d_in = base.weight.shape
        self.down = nn.Parameter(base.weight.new_empty(rank, d_in).normal_(std=d_in**-0.5))
        self.up = nn.Parameter(base.weight.new_zeros(d_out, rank))

    def forward(self, x: Tensor) -> Tensor:
        ### BEGIN SOLUTION
        narrow = x @ self.down.T  # (..., rank), so no gradient of W's size is ever needed
        return self.base(x) + self.alpha / self.rank * narrow @ self.up.T
        ### END SOLUTION

    def merged_weight(self) -> Tensor:
        ### BEGIN SOLUTION
        return self.base.weight + self.alpha / self.rank * self.up @ self.down
        ### END SOLUTION
