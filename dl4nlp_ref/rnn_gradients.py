"""Gradients through time: worked out by hand, measured, and clipped. Truncation is left out."""

from collections.abc import Callable

import torch
from torch import Tensor


def elman_backward(
    x: Tensor, states: Tensor, w_x: Tensor, w_h: Tensor, upstream: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Backpropagation through time, without autograd, for s_t = tanh(x_t w_x + s_(t-1) w_h + b).

    x is (batch, n, d_in), and holds x_1 to x_n, with n >= 1 and no padding. states is
    (batch, n + 1, d), and holds s_0 to s_n: use them as they are, and do not compute them again.
    s_0 need not be zero. w_x is (d_in, d), and w_h is (d, d). upstream is (batch, n, d): the
    gradient that the loss sends directly to each of s_1 to s_n, and not by way of later states.

    Returns the loss's gradients by x, s_0, w_x, w_h and b, in this order. Each has the shape of
    what it belongs to, so (batch, d) for s_0 and (d,) for b. Nothing is averaged.

    >>> ones, w = torch.ones(1, 2, 1), torch.tensor([[0.5]])
    >>> [g.flatten().tolist() for g in elman_backward(ones, torch.zeros(1, 3, 1), w, w, ones)]
    [[0.75, 0.5], [0.75], [2.5], [0.0], [2.5]]
    """
    ### BEGIN SOLUTION
    before, after = states[:, :-1], states[:, 1:]  # each (batch, n, d)
    from_later = torch.zeros_like(states[:, 0])
    deltas = torch.empty_like(upstream)  # the gradient by the argument of each tanh
    for t in reversed(range(x.shape[1])):
        deltas[:, t] = (upstream[:, t] + from_later) * (1 - after[:, t] ** 2)
        from_later = deltas[:, t] @ w_h.T
    # Every step of every row uses the same weights, so all their gradients add up.
    grad_w_x = torch.einsum("bti,btj->ij", x, deltas)
    grad_w_h = torch.einsum("bti,btj->ij", before, deltas)
    return deltas @ w_x.T, from_later, grad_w_x, grad_w_h, deltas.sum(dim=(0, 1))
    ### END SOLUTION


def gradient_norms(step: Callable[[Tensor, Tensor], Tensor], x: Tensor, upstream: Tensor) -> Tensor:
    """How much of a gradient at the last state arrives at each earlier one. Use autograd.

    x is (batch, n, d_in), without padding. s_0 is zero, and s_t = step(x_t, s_(t-1)), where step
    is a cell or any other differentiable function that treats each row by itself. The states are
    (batch, d_state), like upstream. The loss is the sum of all entries of upstream * s_n.

    Returns (batch, n + 1): for each row, the Euclidean norm of the loss's gradient by each of
    s_0 to s_n, in this order.

    >>> halve = lambda x_t, state: x_t + state / 2
    >>> gradient_norms(halve, torch.ones(1, 2, 2), torch.tensor([[3.0, 4.0]])).tolist()
    [[1.25, 2.5, 5.0]]
    """
    ### BEGIN SOLUTION
    states = [torch.zeros_like(upstream, requires_grad=True)]
    for x_t in x.unbind(1):
        states.append(step(x_t, states[-1]))
    arrived = torch.autograd.grad((upstream * states[-1]).sum(), states)
    return torch.stack(arrived, dim=1).norm(dim=-1)
    ### END SOLUTION


def clip_gradients(gradients: list[Tensor], max_norm: float) -> list[Tensor]:
    """Scale all gradients by one factor, so that their joint norm is at most max_norm > 0.

    The joint norm is the Euclidean norm of all entries of all the tensors, of which there is at
    least one. If it is above max_norm, it becomes max_norm. Otherwise the values stay as they are,
    also if all are zero. Returns a list with the same shapes, and leaves the arguments unchanged.

    >>> clip_gradients([torch.tensor([6.0]), torch.tensor([[0.0, 8.0]])], max_norm=5)
    [tensor([3.]), tensor([[0., 4.]])]
    """
    ### BEGIN SOLUTION
    joint_norm = torch.stack([gradient.norm() for gradient in gradients]).norm()
    factor = max_norm / joint_norm.clamp(min=max_norm)
    return [factor * gradient for gradient in gradients]
    ### END SOLUTION
