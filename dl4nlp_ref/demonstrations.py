"""Finding examples that resemble a query: by their vectors, or by the words that they share."""

import torch
from torch import Tensor, nn


def nearest_demonstrations(queries: Tensor, pool: Tensor, k: int) -> Tensor:
    """For each query, the indices of the k vectors in the pool with the highest cosine to it.

    queries is (n, width), pool is (m, width), and 1 <= k <= m. The result is (n, k), and each row
    ends with the most similar. No vector is zero, and ties may go either way.

    >>> pool = torch.tensor([[1.0, 0.1], [0.0, 1.0], [9.0, 9.0]])
    >>> nearest_demonstrations(torch.tensor([[1.0, 0.0]]), pool, k=2)
    tensor([[2, 0]])
    """
    ### BEGIN SOLUTION
    # A query's own length scales its whole row, so it cannot change the order.
    similarity = queries @ nn.functional.normalize(pool, dim=-1).T  # (n, m)
    return similarity.topk(k, dim=-1).indices.flip(-1)
    ### END SOLUTION


def bm25_scores(
    query: list[str], documents: list[list[str]], k1: float = 1.5, b: float = 0.75
) -> Tensor:
    """The BM25 score of each of the N documents, as floats (N,). No document is empty.

    Each word of the query, as often as it occurs there, adds
        idf * count * (k1 + 1) / (count + k1 * (1 - b + b * length / mean length)),
    where count is how often the document has the word, idf = ln(1 + (N - n + 0.5) / (n + 0.5)),
    and n documents have the word. k1 > 0, and 0 <= b <= 1. An empty query gives zeros.

    >>> bm25_scores(["dull"], [["a", "dull", "film"], ["a", "fine", "film"]])
    tensor([0.6931, 0.0000])
    """
    ### BEGIN SOLUTION
    rows = [[document.count(word) for word in query] for document in documents]
    counts = torch.tensor(rows)  # (N, words of the query)
    lengths = torch.tensor([float(len(document)) for document in documents])
    n = (counts > 0).sum(dim=0)
    idf = torch.log(1 + (len(documents) - n + 0.5) / (n + 0.5))
    damping = k1 * (1 - b + b * lengths / lengths.mean())  # (N,)
    return (idf * counts * (k1 + 1) / (counts + damping[:, None])).sum(dim=1)
    ### END SOLUTION
