"""Word vectors from counting neighbours. Shortening them by an SVD is left out."""

import torch
from torch import Tensor


def window_pairs(sentences: list[list[int]], window: int) -> Tensor:
    """Each token with each of its neighbours, as the rows (token, neighbour) of an integer tensor.

    A neighbour stands 1 to `window` places to the left or right, in the same sentence, and may be
    the same word. The rows follow the tokens through the text; the neighbours of one token go from
    left to right. Returns (n_pairs, 2), also if there are no pairs.

    >>> window_pairs([[5, 6, 7], [8]], window=1).tolist()
    [[5, 6], [6, 5], [6, 7], [7, 6]]
    """
    ### BEGIN SOLUTION
    flat = []  # torch reads a flat list several times faster than a list of pairs
    for sentence in sentences:
        for i, token in enumerate(sentence):
            left, right = sentence[max(0, i - window) : i], sentence[i + 1 : i + 1 + window]
            for neighbour in left + right:
                flat += [token, neighbour]
    return torch.tensor(flat, dtype=torch.long).reshape(-1, 2)
    ### END SOLUTION


def cooccurrence(pairs: Tensor, vocab_size: int) -> Tensor:
    """The float matrix (vocab_size, vocab_size) that says at [w, c] how many pairs are (w, c).

    pairs is (n_pairs, 2). They may be any pairs of ids, so the result need not be symmetric.

    >>> cooccurrence(torch.tensor([[0, 1], [1, 1], [0, 1]]), vocab_size=2)
    tensor([[0., 2.],
            [0., 1.]])
    """
    ### BEGIN SOLUTION
    counts = torch.zeros(vocab_size, vocab_size, device=pairs.device)
    cells = pairs[:, 0], pairs[:, 1]
    return counts.index_put_(cells, counts.new_ones(len(pairs)), accumulate=True)
    ### END SOLUTION


def ppmi(counts: Tensor) -> Tensor:
    """Positive pointwise mutual information: max(0, ln(P(w, c) / (P(w) P(c)))), for each entry.

    counts is a float matrix (n_words, n_contexts), not always of whole numbers, from which all
    three probabilities are estimated. Where a count is 0 the result is 0, also in a row or column
    that is all zeros.

    >>> ppmi(torch.tensor([[2.0, 0.0, 0.0], [1.0, 1.0, 0.0]]))
    tensor([[0.2877, 0.0000, 0.0000],
            [0.0000, 0.6931, 0.0000]])
    """
    ### BEGIN SOLUTION
    by_chance = counts.sum(dim=1, keepdim=True) * counts.sum(dim=0) / counts.sum()
    # A ratio of 1 has the logarithm 0. It stands in for 0 / 0 and for every ratio below 1.
    return torch.where(counts > by_chance, counts / by_chance, 1.0).log()
    ### END SOLUTION
