"""CBOW and skip-gram with negative sampling (Mikolov et al., 2013), with a window of fixed size."""

import torch
from torch import Tensor, nn


def noise_distribution(counts: Tensor, power: float = 0.75) -> Tensor:
    """Probabilities (vocab_size,) in proportion to counts ** power.

    counts is (vocab_size,), of integers or floats, and may hold zeros. power is above 0.

    >>> noise_distribution(torch.tensor([16, 0, 1]))
    tensor([0.8889, 0.0000, 0.1111])
    """
    ### BEGIN SOLUTION
    weights = counts**power
    return weights / weights.sum()
    ### END SOLUTION


def draw_negatives(noise: Tensor, n: int, k: int) -> Tensor:
    """k random ids for each of n examples, as an integer tensor (n, k).

    noise is (vocab_size,) and gives the probability of each id. All draws are independent, within
    a call and between calls, so a row may hold an id twice. Use any generator, and set no seed.

    >>> draw_negatives(torch.tensor([0.0, 0.0, 1.0]), n=1, k=4)
    tensor([[2, 2, 2, 2]])
    """
    ### BEGIN SOLUTION
    return torch.multinomial(noise, n * k, replacement=True).reshape(n, k)
    ### END SOLUTION


def negative_sampling_loss(
    c: Tensor, outputs: Tensor, targets: Tensor, negatives: Tensor
) -> Tensor:
    """The SUM over n examples of -ln σ(c · target) - Σ ln σ(-c · negative).

    c is (n, d), one vector for each example. targets (n,) and negatives (n, k) are ids of rows in
    outputs (vocab_size, d). Every negative counts, even if it is repeated or equals the target.
    The loss and its gradients stay right for dot products of several hundred, of either sign.

    >>> ids = torch.tensor([0]), torch.tensor([[1, 1]])
    >>> negative_sampling_loss(torch.zeros(1, 4), torch.ones(2, 4), *ids)  # 3 ln 2
    tensor(2.0794)
    """
    ### BEGIN SOLUTION
    true_scores = torch.einsum("nd,nd->n", c, outputs[targets])
    noise_scores = torch.einsum("nd,nkd->nk", c, nn.functional.embedding(negatives, outputs))
    log_sigmoid = nn.functional.logsigmoid
    return -log_sigmoid(true_scores).sum() - log_sigmoid(-noise_scores).sum()
    ### END SOLUTION


def cbow_loss(
    embeddings: Tensor,
    outputs: Tensor,
    contexts: Tensor,
    keep: Tensor,
    targets: Tensor,
    negatives: Tensor,
) -> Tensor:
    """The negative_sampling_loss when c is the SUM of the embeddings of a target's neighbours.

    embeddings and outputs are (vocab_size, d). contexts is (n, width) and holds the neighbours'
    ids. keep is boolean (n, width). Where it is False, the window reaches beyond the sentence, and
    the id there, which may be any valid one, adds nothing. targets is (n,) and negatives (n, k).

    >>> table, keep = torch.eye(2), torch.tensor([[True, False]])
    >>> ids = torch.tensor([0]), torch.tensor([[1]])
    >>> cbow_loss(table, table, torch.tensor([[0, 1]]), keep, *ids)  # -ln σ(1) - ln σ(0)
    tensor(1.0064)
    """
    ### BEGIN SOLUTION
    vectors = nn.functional.embedding(contexts, embeddings)  # (n, width, d)
    c = (vectors * keep[:, :, None]).sum(dim=1)
    return negative_sampling_loss(c, outputs, targets, negatives)
    ### END SOLUTION


def skipgram_step(
    embeddings: Tensor, outputs: Tensor, pairs: Tensor, negatives: Tensor, rate: float
) -> None:
    """One step of SGD for skip-gram, in place, with gradients by hand and not by autograd.

    embeddings and outputs are (vocab_size, d). pairs is (n, 2), with rows (word, target), and
    negatives is (n, k). The loss is the negative_sampling_loss with c = the word's embedding.
    Subtract `rate` times its gradient from both matrices, which may be one and the same tensor.
    All gradients are those before the step, and they add up where an id occurs more than once.

    >>> embeddings, outputs = torch.ones(2, 1), torch.zeros(2, 1)
    >>> skipgram_step(embeddings, outputs, torch.tensor([[0, 1]]), torch.tensor([[0, 0]]), 1.0)
    >>> outputs.tolist()
    [[-1.0], [0.5]]
    """
    ### BEGIN SOLUTION
    words = pairs[:, 0]
    candidates = torch.cat([pairs[:, 1:], negatives], dim=1)  # (n, 1 + k), the target first
    c = embeddings[words]  # (n, d)
    o = nn.functional.embedding(candidates, outputs)  # (n, 1 + k, d)
    errors = torch.sigmoid(torch.einsum("nd,nkd->nk", c, o))
    errors[:, 0] -= 1
    grad_c = torch.einsum("nk,nkd->nd", errors, o)
    grad_o = errors[:, :, None] * c[:, None]  # (n, 1 + k, d)
    embeddings.index_add_(0, words, -rate * grad_c)
    outputs.index_add_(0, candidates.flatten(), -rate * grad_o.flatten(end_dim=1))
    ### END SOLUTION
