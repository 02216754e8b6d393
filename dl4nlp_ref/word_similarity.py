"""What word vectors are asked: similarity, neighbours, analogies, and agreement with people."""

import math

import torch
from torch import Tensor, nn


def cosines(a: Tensor, b: Tensor) -> Tensor:
    """The cosine of each row of a (n, d) with each row of b (m, d). Returns (n, m).

    A row of zeros has the cosine 0 with everything. Any other row has a length of 0.001 or more.

    >>> cosines(torch.tensor([[2.0, 0.0]]), torch.tensor([[3.0, 3.0], [0.0, 1.0], [-5.0, 0.0]]))
    tensor([[ 0.7071,  0.0000, -1.0000]])
    """
    ### BEGIN SOLUTION
    # normalize divides each row by its length, or by 1e-12 if that is more.
    return nn.functional.normalize(a) @ nn.functional.normalize(b).T
    ### END SOLUTION


def nearest(embeddings: Tensor, word: int, k: int) -> Tensor:
    """The ids (k,) of the other words with the highest cosine to this one, the highest first.

    embeddings is (vocab_size, d), and k is below vocab_size. The word itself is never among them,
    but another word with the very same vector is. Ties may come in any order.

    >>> nearest(torch.tensor([[1.0, 0.0], [0.0, 1.0], [9.0, 1.0]]), word=0, k=2)
    tensor([2, 1])
    """
    ### BEGIN SOLUTION
    scores = cosines(embeddings[[word]], embeddings).flatten()  # (vocab_size,)
    scores[word] = -math.inf
    return scores.topk(k).indices
    ### END SOLUTION


def analogy(embeddings: Tensor, questions: Tensor) -> Tensor:
    """For each row (a, b, c) of ids, the id that completes "a is to b as c is to ...".

    First scale every row of embeddings (vocab_size, d) to length 1; none is all zeros. The answer
    is the word with the highest cosine to b - a + c, other than the question's own three words.
    Ties may go either way. questions is (n, 3). Returns (n,).

    >>> vectors = torch.tensor([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, 0.0]])
    >>> analogy(vectors, torch.tensor([[0, 1, 2]]))
    tensor([3])
    """
    ### BEGIN SOLUTION
    a, b, c = nn.functional.normalize(embeddings)[questions].unbind(dim=1)  # each (n, d)
    scores = cosines(b - a + c, embeddings)  # (n, vocab_size)
    return scores.scatter(1, questions, -math.inf).argmax(dim=1)
    ### END SOLUTION


def ranks(values: Tensor) -> Tensor:
    """The place of each of the values (n,) in rising order, from 1 to n, as a float tensor (n,).

    Equal values all get the mean of the places that they take up.

    >>> ranks(torch.tensor([30.0, 10.0, 30.0, 20.0]))
    tensor([3.5000, 1.0000, 3.5000, 2.0000])
    """
    ### BEGIN SOLUTION
    _, group, sizes = values.unique(return_inverse=True, return_counts=True)  # in rising order
    last_places = torch.cumsum(sizes, dim=0)
    return (last_places - (sizes - 1) / 2)[group]
    ### END SOLUTION


def spearman(x: Tensor, y: Tensor) -> float:
    """Spearman's correlation of x (n,) and y (n,): the Pearson correlation of their ranks.

    Both may have ties, but neither is constant.

    >>> round(spearman(torch.tensor([1.0, 2.0, 300.0]), torch.tensor([0.1, 0.9, 0.5])), 4)
    0.5
    """
    ### BEGIN SOLUTION
    middle = (len(x) + 1) / 2  # the mean of the ranks, with ties or without
    r, s = ranks(x) - middle, ranks(y) - middle
    return float((r * s).sum() / (r.norm() * s.norm()))
    ### END SOLUTION
