"""Learning from pairs of answers of which one was preferred. RLHF's policy step is left out."""

import torch
from torch import Tensor, nn


def reward_loss(chosen: Tensor, rejected: Tensor) -> Tensor:
    """The mean of -log sigmoid(chosen - rejected), for two rewards (pairs,).

    It stays exact, with its gradient, when the rewards differ by hundreds in either direction.

    >>> reward_loss(torch.tensor([2.0]), torch.tensor([2.0]))
    tensor(0.6931)
    """
    ### BEGIN SOLUTION
    return -torch.mean(nn.functional.logsigmoid(chosen - rejected))
    ### END SOLUTION


def dpo_loss(
    chosen: Tensor,
    rejected: Tensor,
    frozen_chosen: Tensor,
    frozen_rejected: Tensor,
    beta: float = 0.1,
) -> Tensor:
    """`reward_loss` where an answer's reward is beta * log(p(answer) / frozen p(answer)).

    All four are log-probabilities of whole answers (pairs,), and may be hundreds below 0. The first
    two come from the model in training. No gradient may flow to the two of the frozen model.

    >>> dpo_loss(*torch.tensor([[-10.0], [-30.0], [-20.0], [-30.0]]))
    tensor(0.3133)
    """
    ### BEGIN SOLUTION
    gain_chosen = chosen - frozen_chosen.detach()
    gain_rejected = rejected - frozen_rejected.detach()
    return reward_loss(beta * gain_chosen, beta * gain_rejected)
    ### END SOLUTION
