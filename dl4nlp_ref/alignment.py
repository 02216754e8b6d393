"""Three ways to score source words for a decoder, and their weighted average. One head only."""

import torch
from torch import Tensor, nn


def dot_scores(queries: Tensor, keys: Tensor) -> Tensor:
    """The score q · k / √d of every query q with every key k of the same row of the batch.

    queries is (batch, n, d), and keys is (batch, m, d). Returns (batch, n, m), with no softmax.

    >>> dot_scores(torch.ones(1, 1, 4), torch.tensor([[[1.0, 1, 1, 1], [0, 0, 0, 6]]]))
    tensor([[[2., 3.]]])
    """
    ### BEGIN SOLUTION
    return queries @ keys.mT / keys.shape[-1] ** 0.5
    ### END SOLUTION


def bilinear_scores(queries: Tensor, keys: Tensor, w: Tensor) -> Tensor:
    """The score q w kᵀ of every query with every key of its row. It is not scaled.

    queries is (batch, n, d_q), keys is (batch, m, d_k) and w is (d_q, d_k). Returns (batch, n, m).

    >>> bilinear_scores(torch.tensor([[[2.0]]]), torch.eye(2)[None], torch.tensor([[3.0, 4.0]]))
    tensor([[[6., 8.]]])
    """
    ### BEGIN SOLUTION
    return queries @ w @ keys.mT
    ### END SOLUTION


def additive_scores(queries: Tensor, keys: Tensor, w_1: Tensor, w_2: Tensor) -> Tensor:
    """The score tanh([q; k] w_1) · w_2 of every query with every key of its row. It is not scaled.

    queries is (batch, n, d_q), and keys is (batch, m, d_k). w_1 is (d_q + d_k, h), with the rows
    for the query first, and w_2 is (h,). Returns (batch, n, m).

    >>> keys = torch.tensor([[[-1.0], [50.0]]])
    >>> additive_scores(torch.ones(1, 1, 1), keys, torch.ones(2, 1), torch.tensor([3.0]))
    tensor([[[0., 3.]]])
    """
    ### BEGIN SOLUTION
    # [q; k] w_1 is a term for q plus a term for k, so neither is multiplied once for each pair.
    d_q = queries.shape[-1]
    of_query = (queries @ w_1[:d_q]).unsqueeze(2)  # (batch, n, 1, h)
    of_key = (keys @ w_1[d_q:]).unsqueeze(1)  # (batch, 1, m, h)
    return torch.tanh(of_query + of_key) @ w_2
    ### END SOLUTION


def attend(scores: Tensor, values: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
    """Turn each query's scores into weights by a softmax, and average the values with them.

    scores is (batch, n, m), and may be in the hundreds. values is (batch, m, d). keep is boolean
    and (batch, m): True at real words, of which each row has at least one. The other positions get
    weight 0, and the weights of the real ones add up to 1.

    Returns the contexts (batch, n, d) and the weights (batch, n, m).

    >>> values = torch.tensor([[[2.0], [4.0], [9.0]]])
    >>> attend(torch.tensor([[[1.0, 1.0, 7.0]]]), values, torch.tensor([[True, True, False]]))
    (tensor([[[3.]]]), tensor([[[0.5000, 0.5000, 0.0000]]]))
    """
    ### BEGIN SOLUTION
    allowed = torch.where(keep.unsqueeze(1), scores, -torch.inf)
    alignment = allowed.softmax(dim=-1)
    return alignment @ values, alignment
    ### END SOLUTION


class Scorer(nn.Module):
    """Scores of the kind "dot", "bilinear" or "additive", with their weights, at width d.

    The kind "none" switches attention off. All its scores are 0, so that every query gets the same
    context: the plain average of the values.
    """

    def __init__(self, kind: str, d: int) -> None:
        super().__init__()
        if kind not in ("none", "dot", "bilinear", "additive"):
            raise ValueError(f"{kind!r} is not one of none, dot, bilinear and additive.")
        self.kind = kind
        if kind == "bilinear":
            self.w = nn.Parameter(torch.randn(d, d) / d)
        if kind == "additive":
            self.w_1 = nn.Parameter(torch.randn(2 * d, d) / (2 * d) ** 0.5)
            self.w_2 = nn.Parameter(torch.randn(d) / d**0.5)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        if self.kind == "dot":
            return dot_scores(queries, keys)
        if self.kind == "bilinear":
            return bilinear_scores(queries, keys, self.w)
        if self.kind == "additive":
            return additive_scores(queries, keys, self.w_1, self.w_2)
        return queries.new_zeros(*queries.shape[:2], keys.shape[1])
