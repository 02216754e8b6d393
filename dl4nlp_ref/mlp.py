"""From the multi-class linear model to a network with one hidden layer, differentiated by hand.

Vectors are rows, so a layer computes x w + b, and w is (d_in, d_out).
"""

import torch
from torch import Tensor


def predict_class(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    """For each row of x, the class with the highest score in x w + b. The first wins a tie.

    x is (batch, features), w is (features, classes) and b is (classes,).
    Returns class indices from 0, (batch,).

    >>> predict_class(torch.eye(2), torch.tensor([[1.0, 0, 0], [0, 0, 3]]), torch.ones(3))
    tensor([0, 2])
    """
    ### BEGIN SOLUTION
    class_scores = x @ w + b  # (batch, classes)
    return class_scores.argmax(dim=1)
    ### END SOLUTION


def class_similarities(w: Tensor) -> Tensor:
    """The cosine between the weight vectors of every two classes.

    w is (features, classes), and no column is near zero. Returns (classes, classes).

    >>> class_similarities(torch.tensor([[3.0, 0.0], [4.0, 2.0]]))
    tensor([[1.0000, 0.8000],
            [0.8000, 1.0000]])
    """
    ### BEGIN SOLUTION
    directions = w / w.norm(dim=0)  # (features, classes)
    return directions.T @ directions
    ### END SOLUTION


def cbow(ids: Tensor, keep: Tensor, w: Tensor) -> Tensor:
    """The continuous bag of words: for each text, the mean of its tokens' rows of w.

    ids is (batch, n) and w is (vocabulary, d). keep is boolean, (batch, n), and False at padding,
    which may lie anywhere and hold any valid id. Each text has at least one token, and a token
    counts as often as it occurs. Gradients must flow to w.

    Returns (batch, d).

    >>> w = torch.tensor([[1.0, 0.0], [3.0, 4.0], [9.0, 9.0]])
    >>> cbow(torch.tensor([[0, 1, 2]]), torch.tensor([[True, True, False]]), w)
    tensor([[2., 2.]])
    """
    ### BEGIN SOLUTION
    shares = keep / keep.sum(dim=1, keepdim=True)  # (batch, n)
    return (shares[:, :, None] * w[ids]).sum(dim=1)
    ### END SOLUTION


def collapse(layers: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    """The one linear layer that computes the same as a stack of them.

    layers holds one or more pairs (w, b), in the order in which they are applied. Each w is
    (d_in, d_out) and each b is (d_out,). Returns such a pair.

    >>> double_and_add_one = torch.tensor([[2.0]]), torch.tensor([1.0])
    >>> collapse([double_and_add_one, double_and_add_one])
    (tensor([[4.]]), tensor([3.]))
    """
    ### BEGIN SOLUTION
    w, b = layers[0]
    for next_w, next_b in layers[1:]:
        w, b = w @ next_w, b @ next_w + next_b
    return w, b
    ### END SOLUTION


def mlp_forward(x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> tuple[Tensor, Tensor]:
    """A network with one hidden layer: hidden = ReLU(x w1 + b1), and logits = hidden w2 + b2.

    x is (batch, d_in), w1 is (d_in, d_hidden), b1 is (d_hidden,), w2 is (d_hidden, d_out) and b2 is
    (d_out,). Gradients must flow to all five.

    Returns logits (batch, d_out), and hidden (batch, d_hidden), which the backward pass needs.

    >>> mlp_forward(torch.tensor([[3.0, -1.0]]), torch.eye(2), torch.zeros(2),
    ...             torch.ones(2, 1), torch.ones(1))
    (tensor([[4.]]), tensor([[3., 0.]]))
    """
    ### BEGIN SOLUTION
    hidden = torch.relu(x @ w1 + b1)
    return hidden @ w2 + b2, hidden
    ### END SOLUTION


def xor_network(same: float, different: float) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Weights, found by thinking and not by training, with which mlp_forward computes XOR.

    The one logit must be `same` for the inputs (0, 0) and (1, 1), and `different` for (0, 1) and
    (1, 0). Any weights that do this are right. Two hidden units are enough, but you may have more.

    Returns float32 tensors: w1 (2, d_hidden), b1 (d_hidden,), w2 (d_hidden, 1) and b2 (1,).

    >>> corners = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    >>> mlp_forward(corners, *xor_network(same=-1.0, different=1.0))[0].tolist()
    [[-1.0], [1.0], [1.0], [-1.0]]
    """
    ### BEGIN SOLUTION
    # Unit 0 counts the ones. Unit 1 fires only if there are two, and takes both back.
    w1, b1 = torch.tensor([[1.0, 1.0], [1.0, 1.0]]), torch.tensor([0.0, -1.0])
    w2 = (different - same) * torch.tensor([[1.0], [-2.0]])
    return w1, b1, w2, torch.tensor([same])
    ### END SOLUTION


def mlp_backward(
    d_logits: Tensor, x: Tensor, hidden: Tensor, w2: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Backpropagation through mlp_forward, by formula and without autograd.

    d_logits is the gradient of some loss by the logits, (batch, d_out). If that loss is a mean,
    d_logits already holds the division. x, hidden and w2 are those of the forward pass. No
    gradient passes a hidden unit where its value is 0.

    Returns the gradients of the loss by w1, b1, w2 and b2, in that order and with their shapes.

    >>> x, hidden = torch.tensor([[2.0]]), torch.tensor([[3.0, 0.0]])
    >>> mlp_backward(torch.ones(1, 1), x, hidden, w2=torch.tensor([[5.0], [7.0]]))[:2]
    (tensor([[10.,  0.]]), tensor([5., 0.]))
    """
    ### BEGIN SOLUTION
    d_w2, d_b2 = hidden.T @ d_logits, d_logits.sum(dim=0)
    d_hidden = d_logits @ w2.T  # (batch, d_hidden)
    d_before_relu = d_hidden * (hidden > 0)
    d_w1, d_b1 = x.T @ d_before_relu, d_before_relu.sum(dim=0)
    return d_w1, d_b1, d_w2, d_b2
    ### END SOLUTION


def dropout(x: Tensor, p: float, training: bool = True) -> Tensor:
    """Set each entry of x to 0 with probability p, and divide the others by 1 - p.

    p is the probability of dropping, not of keeping, and 0 <= p < 1. x has any shape. Every entry
    gets a draw of its own, afresh in each call. If training is False, the result equals x.
    Gradients must flow to the entries that survive.

    >>> dropout(torch.ones(1000), p=0.75).unique()
    tensor([0., 4.])
    """
    ### BEGIN SOLUTION
    if not training:
        return x
    survives = torch.rand_like(x) >= p
    return x * survives / (1 - p)
    ### END SOLUTION
