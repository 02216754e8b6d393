"""Six refinements of gradient descent. Schedules, weight decay and parameter groups are left out.

An optimiser serves one tensor, but never touches it: `parameter += optimiser.update(gradient)`.
"""

import torch
from torch import Tensor


class Momentum:
    """Gradient descent that keeps a share beta of its velocity.

    >>> optimiser = Momentum(torch.zeros(1), rate=1.0, beta=0.5)
    >>> [optimiser.update(torch.ones(1)).item() for _ in range(3)]
    [-1.0, -1.5, -1.75]
    """

    def __init__(self, parameter: Tensor, rate: float, beta: float = 0.9) -> None:
        self.rate, self.beta = rate, beta
        self.velocity = torch.zeros_like(parameter)

    def update(self, gradient: Tensor) -> Tensor:
        """Advance the velocity v to beta v + g, and return the parameter's change, -rate v.

        The velocity is a sum, not a moving average: the gradient g has no factor 1 - beta. The rate
        is constant and only the changes are checked, so you may keep it inside the velocity.
        """
        ### BEGIN SOLUTION
        self.velocity = self.beta * self.velocity + gradient
        return -self.rate * self.velocity
        ### END SOLUTION


class Nesterov:
    """Momentum that looks one step ahead.

    >>> optimiser = Nesterov(torch.zeros(1), rate=1.0, beta=0.5)
    >>> [optimiser.update(torch.ones(1)).item() for _ in range(3)]
    [-1.5, -1.75, -1.875]
    """

    def __init__(self, parameter: Tensor, rate: float, beta: float = 0.9) -> None:
        self.rate, self.beta = rate, beta
        self.velocity = torch.zeros_like(parameter)

    def update(self, gradient: Tensor) -> Tensor:
        """Advance the velocity v to beta v + g, and return the change -rate (g + beta v).

        That is the new v, and g is the gradient at the parameter as it stands. As in Momentum, g
        has no factor 1 - beta, and you may keep the rate inside the velocity.
        """
        ### BEGIN SOLUTION
        self.velocity = self.beta * self.velocity + gradient
        return -self.rate * (gradient + self.beta * self.velocity)
        ### END SOLUTION


class AdaGrad:
    """A rate for each entry, which falls as the entry's gradients add up.

    >>> optimiser = AdaGrad(torch.zeros(1), rate=1.0)
    >>> torch.cat([optimiser.update(torch.tensor([g])) for g in (3.0, 4.0)])
    tensor([-1.0000, -0.8000])
    """

    def __init__(self, parameter: Tensor, rate: float, eps: float = 1e-8) -> None:
        self.rate, self.eps = rate, eps
        self.squares = torch.zeros_like(parameter)

    def update(self, gradient: Tensor) -> Tensor:
        """Add g² to the squares s, and return the change -rate g / (√s + eps), entry by entry.

        eps is outside the root.
        """
        ### BEGIN SOLUTION
        self.squares = self.squares + gradient.square()
        return -self.rate * gradient / (self.squares.sqrt() + self.eps)
        ### END SOLUTION


class RMSProp:
    """AdaGrad that forgets old gradients.

    >>> RMSProp(torch.zeros(2), rate=1.0, beta=0.75).update(torch.tensor([8.0, -2.0]))
    tensor([-2.,  2.])
    """

    def __init__(
        self, parameter: Tensor, rate: float, beta: float = 0.99, eps: float = 1e-8
    ) -> None:
        self.rate, self.beta, self.eps = rate, beta, eps
        self.squares = torch.zeros_like(parameter)

    def update(self, gradient: Tensor) -> Tensor:
        """Advance s to beta s + (1 - beta) g², and return the change -rate g / (√s + eps).

        eps is outside the root, and there is no bias correction.
        """
        ### BEGIN SOLUTION
        self.squares = self.beta * self.squares + (1 - self.beta) * gradient.square()
        return -self.rate * gradient / (self.squares.sqrt() + self.eps)
        ### END SOLUTION


class AdaDelta:
    """RMSProp that takes the size of its next step from its earlier steps.

    >>> AdaDelta(torch.zeros(1), beta=0.75, eps=9.0).update(torch.tensor([8.0]))
    tensor([-4.8000])
    """

    def __init__(
        self, parameter: Tensor, rate: float = 1.0, beta: float = 0.9, eps: float = 1e-6
    ) -> None:
        self.rate, self.beta, self.eps = rate, beta, eps
        self.squares = torch.zeros_like(parameter)
        self.deltas = torch.zeros_like(parameter)

    def update(self, gradient: Tensor) -> Tensor:
        """Return the change -rate delta. With s for the squares and u for the deltas, in order:

        s becomes beta s + (1 - beta) g²; delta = g √(u + eps) / √(s + eps); u becomes
        beta u + (1 - beta) delta². Here eps is inside both roots, and the rate is no part of u.
        """
        ### BEGIN SOLUTION
        self.squares = self.beta * self.squares + (1 - self.beta) * gradient.square()
        delta = gradient * torch.sqrt((self.deltas + self.eps) / (self.squares + self.eps))
        self.deltas = self.beta * self.deltas + (1 - self.beta) * delta.square()
        return -self.rate * delta
        ### END SOLUTION


class Adam:
    """Moving averages of the gradient and of its square, corrected for having started at 0.

    >>> Adam(torch.zeros(2), rate=0.1).update(torch.tensor([500.0, -0.5]))
    tensor([-0.1000,  0.1000])
    """

    def __init__(
        self,
        parameter: Tensor,
        rate: float,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
    ) -> None:
        self.rate, self.beta1, self.beta2, self.eps = rate, beta1, beta2, eps
        self.mean = torch.zeros_like(parameter)
        self.squares = torch.zeros_like(parameter)
        self.steps = 0

    def update(self, gradient: Tensor) -> Tensor:
        """Advance both averages, and return the change -rate m̂ / (√ŝ + eps).

        The mean m becomes beta1 m + (1 - beta1) g, and s becomes beta2 s + (1 - beta2) g². In the
        t-th call, counted from 1, m̂ = m / (1 - beta1^t) and ŝ = s / (1 - beta2^t). Each beta is at
        least 0 and below 1. eps is outside the root, and there is no weight decay.

        The form that folds both corrections into the rate, and adds eps to the uncorrected √s, is
        accepted too.
        """
        ### BEGIN SOLUTION
        self.steps += 1
        self.mean = self.beta1 * self.mean + (1 - self.beta1) * gradient
        self.squares = self.beta2 * self.squares + (1 - self.beta2) * gradient.square()
        mean_hat = self.mean / (1 - self.beta1**self.steps)
        squares_hat = self.squares / (1 - self.beta2**self.steps)
        return -self.rate * mean_hat / (squares_hat.sqrt() + self.eps)
        ### END SOLUTION
