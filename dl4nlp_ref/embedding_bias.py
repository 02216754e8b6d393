"""The word embedding association test (WEAT), and a bias direction with its removal.

They follow Caliskan et al. (2017) and Bolukbasi et al. (2016), whose equalising step is left out.
"""

import itertools

import torch
from torch import Tensor


def association(words: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """For each word, its mean cosine with the rows of a minus its mean cosine with the rows of b.

    words is (n, d), a is (k, d) and b is (m, d). No row is zero. Returns (n,).

    >>> association(torch.tensor([[3.0, 4.0]]), torch.tensor([[0.0, 2.0]]), torch.eye(2))
    tensor([0.1000])
    """
    ### BEGIN SOLUTION
    words, a, b = (rows / rows.norm(dim=1, keepdim=True) for rows in (words, a, b))
    # The mean of several dot products is the dot product with the mean.
    return words @ (a.mean(dim=0) - b.mean(dim=0))
    ### END SOLUTION


def effect_size(x: Tensor, y: Tensor) -> float:
    """The mean of x minus the mean of y, in standard deviations of all their entries together.

    x (n,) and y (m,) hold the associations of two sets of words. Neither is empty, and not all
    entries are equal. The variance divides by n + m - 1, and no eps is added.

    >>> effect_size(torch.tensor([5.0, 3.0]), torch.tensor([1.0]))
    1.5
    """
    ### BEGIN SOLUTION
    return float((x.mean() - y.mean()) / torch.cat([x, y]).std())
    ### END SOLUTION


def permutation_test(x: Tensor, y: Tensor, orders: Tensor | None = None) -> float:
    """The one-sided p-value of the claim that the scores x (n,) are higher than the scores y (m,).

    Pool the scores, x first. A split chooses n of the n + m positions, and is a hit if their scores
    add up to at least x.sum() - 1e-6. The margin keeps rounding from breaking a tie.

    Without orders, return the share of hits among all splits, the observed one included.
    Otherwise each row of orders, (r, n + m), is a permutation of the positions, whose first n
    entries are a split. Then return (hits + 1) / (r + 1). n, m and r are at least 1.

    >>> x, y = torch.tensor([4.0, 2.0]), torch.tensor([3.0, 1.0])
    >>> round(permutation_test(x, y), 4)  # 4 + 2 and 4 + 3, of six splits
    0.3333
    >>> permutation_test(x, y, orders=torch.tensor([[3, 1, 0, 2]]))
    0.5
    """
    ### BEGIN SOLUTION
    pooled, n = torch.cat([x, y]).double(), len(x)
    if orders is None:
        choices = itertools.combinations(range(len(pooled)), n)
        splits = torch.tensor(list(choices), device=x.device)
    else:
        observed = torch.arange(n, device=orders.device)
        splits = torch.vstack([observed, orders[:, :n]])  # always a hit: the + 1 above and below
    hits = pooled[splits].sum(dim=1) >= pooled[:n].sum() - 1e-6
    return int(hits.sum()) / len(splits)
    ### END SOLUTION


def bias_direction(first: Tensor, second: Tensor) -> Tensor:
    """The unit vector (d,) along which the two words of a pair differ most.

    first and second are (n, d), and their rows i are a pair, such as "she" and "he". Use them as
    they are, without normalising. Subtract each pair's midpoint from both of its vectors, and take
    the first principal component of these 2n vectors, which you may assume to be unique. Choose its
    sign so that the mean of first lies further along it than the mean of second. If they tie,
    either sign will do.

    >>> bias_direction(torch.tensor([[1.0, 9.0]]), torch.tensor([[4.0, 5.0]]))
    tensor([-0.6000,  0.8000])
    """
    ### BEGIN SOLUTION
    # The 2n vectors are plus and minus half of these, so both have the same singular vectors.
    differences = first - second  # (n, d)
    direction = torch.linalg.svd(differences, full_matrices=False).Vh[0]
    return -direction if differences.mean(dim=0) @ direction < 0 else direction
    ### END SOLUTION


def project_out(vectors: Tensor, direction: Tensor) -> Tensor:
    """Remove from each vector its component along the direction, and keep all the rest.

    vectors is (..., d). direction is (d,), of any length but 0. Returns a new tensor (..., d),
    which is not normalised.

    >>> project_out(torch.tensor([[3.0, 1.0]]), torch.tensor([0.0, 2.0]))
    tensor([[3., 0.]])
    """
    ### BEGIN SOLUTION
    amounts = vectors @ direction / (direction @ direction)  # (...)
    return vectors - amounts[..., None] * direction
    ### END SOLUTION
