"""From scores to probabilities, and the losses between distributions. Logarithms are natural."""

import torch
from torch import Tensor


def softmax(x: Tensor, temperature: float = 1.0) -> Tensor:
    """exp(x / temperature), divided by its sum over the last axis.

    x is (..., classes), with any number of leading axes or none, and temperature is above 0.
    The entries are finite, but x / temperature may be in the thousands, of either sign and at
    another level in each row. Gradients must flow to x.

    Returns probabilities with the shape of x.

    >>> softmax(torch.tensor([3.0, 0.0, 1.0]))
    tensor([0.8438, 0.0420, 0.1142])
    """
    ### BEGIN SOLUTION
    # The shift cancels in the quotient, and makes 1 the largest power in each row.
    shifted = x - x.amax(dim=-1, keepdim=True)
    powers = torch.exp(shifted / temperature)
    return powers / powers.sum(dim=-1, keepdim=True)
    ### END SOLUTION


def softmax_jacobian(x: Tensor, temperature: float = 1.0) -> Tensor:
    """The derivatives of p = softmax(x, temperature), by formula and without autograd.

    x is one vector, (classes,). Returns (classes, classes), with ∂p_i/∂x_j in row i and column j.

    >>> softmax_jacobian(torch.zeros(2)).tolist()
    [[0.25, -0.25], [-0.25, 0.25]]
    """
    ### BEGIN SOLUTION
    p = softmax(x, temperature)
    return (torch.diag(p) - p[:, None] * p) / temperature
    ### END SOLUTION


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean over the batch of -ln softmax(logits)[target].

    logits is (batch, classes). targets is (batch,), and holds class indices from 0 as int64. No
    target is ignored. Logits are finite, but may be in the thousands, of either sign and at another
    level in each row. The loss has no cap: a target that lies 1,000 below the best logit costs
    1,000. Gradients must flow to the logits. You may use torch's logsumexp or log_softmax.

    Returns a tensor with no axes.

    >>> cross_entropy(torch.tensor([[3.0, 0.0, 1.0], [0.0, 0.0, 0.0]]), torch.tensor([0, 2]))
    tensor(0.6342)
    """
    ### BEGIN SOLUTION
    log_predicted = torch.log_softmax(logits, dim=1)  # (batch, classes)
    examples = torch.arange(len(targets), device=logits.device)
    return -log_predicted[examples, targets].mean()
    ### END SOLUTION


def soft_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean over the batch of -Σ_k labels[k] ln softmax(logits)[k].

    Both are (batch, classes). Each row of labels is a distribution, and may contain zeros. Logits
    may be as large as in cross_entropy, and gradients must flow to them. You may use torch's
    logsumexp or log_softmax.

    Returns a tensor with no axes.

    >>> soft_cross_entropy(torch.tensor([[3.0, 0.0, 1.0]]), torch.tensor([[0.5, 0.0, 0.5]]))
    tensor(1.1698)
    """
    ### BEGIN SOLUTION
    surprise = -torch.log_softmax(logits, dim=1)  # (batch, classes)
    return (labels * surprise).sum(dim=1).mean()
    ### END SOLUTION


def kl_divergence(p: Tensor, q: Tensor) -> Tensor:
    """KL(p ‖ q) = Σ_k p_k ln(p_k / q_k), over the last axis.

    p and q are probabilities, not logits, of one shape (..., classes). A term with p_k = 0 is 0,
    even if q_k is 0 too. Wherever p_k is above 0, so is q_k. No gradients are needed.

    Returns one divergence for each pair of distributions, (...).

    >>> kl_divergence(torch.tensor([1.0, 0.0]), torch.tensor([0.5, 0.5]))
    tensor(0.6931)
    """
    ### BEGIN SOLUTION
    # xlogy(a, b) is a ln b, except that it is 0 wherever a is.
    return (torch.xlogy(p, p) - torch.xlogy(p, q)).sum(dim=-1)
    ### END SOLUTION


def cross_entropy_gradient(logits: Tensor, targets: Tensor) -> Tensor:
    """The gradient of cross_entropy(logits, targets) by the logits, by formula, without autograd.

    The arguments are those of cross_entropy, large logits included. Returns (batch, classes).

    >>> cross_entropy_gradient(torch.zeros(2, 2), torch.tensor([0, 1])).tolist()
    [[-0.25, 0.25], [0.25, -0.25]]
    """
    ### BEGIN SOLUTION
    batch, n_classes = logits.shape
    wanted = torch.nn.functional.one_hot(targets, n_classes)
    return (softmax(logits) - wanted) / batch
    ### END SOLUTION
