"""Scaled dot-product attention, with one head or several. Dropout and caching are left out."""

import math

import torch
from torch import Tensor, nn


def attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Scaled dot-product attention: softmax(q kᵀ / √d_k) v, with the softmax over the keys.

    q is (..., n, d_k), k is (..., m, d_k) and v is (..., m, d_v), with any number of leading axes.
    mask is boolean and broadcasts to (..., n, m). True means that the query may attend to the key.
    Any other key gets weight 0, and the weights of the rest add up to 1. Every query may attend to
    at least one key. Scores of several hundred must not overflow.

    Returns the output (..., n, d_v) and the weights (..., n, m).

    >>> q, k, v = torch.zeros(1, 2), torch.ones(3, 2), torch.tensor([[2.0], [4.0], [9.0]])
    >>> attention(q, k, v, mask=torch.tensor([[True, True, False]]))
    (tensor([[3.]]), tensor([[0.5000, 0.5000, 0.0000]]))
    """
    ### BEGIN SOLUTION
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])  # (..., n, m)
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    weights = torch.softmax(scores, dim=-1)
    return weights @ v, weights
    ### END SOLUTION


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    """Cut each vector into n_heads consecutive pieces, and give each head its own sequence.

    x is (batch, n, d_model), and n_heads divides d_model.
    Returns (batch, n_heads, n, d_model / n_heads).

    >>> split_heads(torch.tensor([[[1, 2, 3, 4], [5, 6, 7, 8]]]), n_heads=2).tolist()
    [[[[1, 2], [5, 6]], [[3, 4], [7, 8]]]]
    """
    ### BEGIN SOLUTION
    batch, n, d_model = x.shape
    return x.reshape(batch, n, n_heads, d_model // n_heads).transpose(1, 2)
    ### END SOLUTION


def merge_heads(x: Tensor) -> Tensor:
    """Undo split_heads: at each position, put the heads' vectors one after the other.

    x is (batch, n_heads, n, d_head). Returns (batch, n, n_heads * d_head).

    >>> merge_heads(torch.tensor([[[[1, 2], [5, 6]], [[3, 4], [7, 8]]]])).tolist()
    [[[1, 2, 3, 4], [5, 6, 7, 8]]]
    """
    ### BEGIN SOLUTION
    batch, n_heads, n, d_head = x.shape
    return x.transpose(1, 2).reshape(batch, n, n_heads * d_head)
    ### END SOLUTION


class MultiHeadAttention(nn.Module):
    """Attention with n_heads heads, each on its own piece of the projected vectors.

    >>> MultiHeadAttention(d_model=8, n_heads=2)(torch.ones(1, 3, 8), torch.ones(1, 5, 8)).shape
    torch.Size([1, 3, 8])
    """

    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.w_q = nn.Linear(d_model, d_model)
        self.w_k = nn.Linear(d_model, d_model)
        self.w_v = nn.Linear(d_model, d_model)
        self.w_o = nn.Linear(d_model, d_model)

    def forward(
        self, x: Tensor, memory: Tensor | None = None, mask: Tensor | None = None
    ) -> Tensor:
        """Project, split into heads, attend, merge the heads, and project with w_o.

        Queries come from x, which is (batch, n, d_model). Keys and values come from memory, which
        is (batch, m, d_model), or from x if there is no memory. mask is boolean with three axes
        (batch, n, m), of which the first two may have size 1. True means "may attend", for every
        head alike.

        Returns the output alone, (batch, n, d_model).
        """
        ### BEGIN SOLUTION
        source = x if memory is None else memory
        q = split_heads(self.w_q(x), self.n_heads)  # (batch, n_heads, n, d_head)
        k = split_heads(self.w_k(source), self.n_heads)  # (batch, n_heads, m, d_head)
        v = split_heads(self.w_v(source), self.n_heads)
        if mask is not None:
            mask = mask.unsqueeze(1)  # (batch, 1, n, m)
        heads, _ = attention(q, k, v, mask)
        return self.w_o(merge_heads(heads))
        ### END SOLUTION
