"""Small layers that turn BERT's vectors into answers about sentences, words and spans."""

import math

import torch
from torch import Tensor, nn


class SentenceHead(nn.Module):
    """Classifies a text, or a pair of texts, by the vector of [CLS].

    >>> SentenceHead(d_model=4, n_classes=3)(torch.ones(2, 5, 4)).shape
    torch.Size([2, 3])
    """

    def __init__(self, d_model: int, n_classes: int) -> None:
        super().__init__()
        self.pooler = nn.Linear(d_model, d_model)
        self.classifier = nn.Linear(d_model, n_classes)

    def forward(self, hidden: Tensor) -> Tensor:
        """Apply pooler, tanh and classifier to position 0 of hidden, which is (batch, n, d_model).

        Returns the logits, (batch, n_classes).
        """
        ### BEGIN SOLUTION
        return self.classifier(torch.tanh(self.pooler(hidden[:, 0])))
        ### END SOLUTION


def mean_of_tokens(hidden: Tensor, keep: Tensor) -> Tensor:
    """The mean of each text's vectors, over the positions where the boolean keep is True.

    hidden is (batch, n, d_model) and finite. keep is (batch, n), with a True in each row.
    Returns (batch, d_model).

    >>> mean_of_tokens(torch.tensor([[[1.0], [3.0], [9.0]]]), torch.tensor([[True, True, False]]))
    tensor([[2.]])
    """
    ### BEGIN SOLUTION
    counted = keep[:, :, None]  # (batch, n, 1)
    return (hidden * counted).sum(dim=1) / counted.sum(dim=1)
    ### END SOLUTION


class TokenHead(nn.Module):
    """Tags each word by the vector of its first piece.

    >>> TokenHead(d_model=4, n_tags=7)(torch.ones(1, 6, 4), torch.tensor([[1, 4]])).shape
    torch.Size([1, 2, 7])
    """

    def __init__(self, d_model: int, n_tags: int) -> None:
        super().__init__()
        self.classifier = nn.Linear(d_model, n_tags)

    def forward(self, hidden: Tensor, first: Tensor) -> Tensor:
        """Apply classifier at the positions `first`, (batch, n_words), of each row of hidden.

        hidden is (batch, n, d_model). Positions count [CLS] as 0, and may repeat, as they do where
        a row is padded. Returns the logits, (batch, n_words, n_tags).
        """
        ### BEGIN SOLUTION
        return self.classifier(hidden.take_along_dim(first[:, :, None], dim=1))
        ### END SOLUTION


class SpanHead(nn.Module):
    """Scores each position as the first and as the last token of an answer.

    >>> [scores.shape for scores in SpanHead(d_model=4)(torch.ones(2, 5, 4))]
    [torch.Size([2, 5]), torch.Size([2, 5])]
    """

    def __init__(self, d_model: int) -> None:
        super().__init__()
        self.start = nn.Parameter(0.02 * torch.randn(d_model))
        self.end = nn.Parameter(0.02 * torch.randn(d_model))

    def forward(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The dot products of hidden, (batch, n, d_model), with self.start and with self.end.

        Returns the start scores and the end scores, each (batch, n), with no softmax.
        """
        ### BEGIN SOLUTION
        return hidden @ self.start, hidden @ self.end
        ### END SOLUTION


def best_span(starts: Tensor, ends: Tensor, allowed: Tensor, max_tokens: int) -> Tensor:
    """For each row, the span (i, j) with the largest starts[i] + ends[j].

    starts, ends and the boolean allowed are (batch, n). A span includes both i and j, has from 1
    to max_tokens tokens, and is allowed at i and at j. Each row allows some position, and
    max_tokens is at least 1. Of equally good spans, any will do. Returns integers, (batch, 2).

    >>> starts, ends = torch.tensor([[0.0, 2.0, 3.0]]), torch.tensor([[1.0, 5.0, 0.0]])
    >>> best_span(starts, ends, torch.ones(1, 3, dtype=torch.bool), max_tokens=2)
    tensor([[1, 1]])
    """
    ### BEGIN SOLUTION
    n = starts.shape[1]
    places = torch.arange(n, device=starts.device)
    gap = places - places[:, None]  # (n, n), holding j - i
    valid = (gap >= 0) & (gap < max_tokens) & allowed[:, :, None] & allowed[:, None, :]
    totals = starts[:, :, None] + ends[:, None, :]  # (batch, n, n)
    best = totals.where(valid, -math.inf).flatten(1).argmax(dim=1)
    return torch.stack([best // n, best % n], dim=1)
    ### END SOLUTION
