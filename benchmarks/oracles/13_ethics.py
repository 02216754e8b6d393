from functools import partial

import numpy as np
import torch
from scipy import spatial, stats
from sklearn.decomposition import PCA
from sklearn.metrics import recall_score
from torch import nn

from dl4nlp_ref.embedding_bias import association, bias_direction, permutation_test
from dl4nlp_ref.fairness import counterfactual_gaps, equalised_odds_gap
from dl4nlp_ref.privacy import clip_per_example


def scipy_association(words, a, b):
    to_a, to_b = (spatial.distance.cdist(words, rows, "cosine").mean(1) for rows in (a, b))
    return to_b - to_a


def scipy_permutation_test(x, y):
    def statistic(x, y, axis):
        return x.sum(axis)

    return stats.permutation_test((x, y), statistic, n_resamples=np.inf, alternative="greater")


def sklearn_direction(first, second):
    half = (first - second) / 2
    return PCA(1).fit(np.concatenate([half, -half])).components_[0]


def sklearn_odds_gap(predicted, gold, groups):
    members = [groups == group for group in np.unique(groups)]
    return np.ptp([recall_score(gold[m], predicted[m], average=None) for m in members], 0).max()


def torch_gaps(logits, ids, keep):
    targets = ids.masked_fill(~keep, -100).roll(-1, -1)
    targets[..., -1] = -100
    losses = nn.functional.cross_entropy(logits.flatten(0, 2), targets.flatten(), reduction="none")
    return losses.view_as(ids).sum(-1).diff()


def torch_clipping(gradients, max_norm):
    parameters = [torch.empty_like(g[0]) for g in gradients]
    copies = [g.clone() for g in gradients]
    for i in range(len(copies[0])):
        for parameter, g in zip(parameters, copies, strict=True):
            parameter.grad = g[i]
        nn.utils.clip_grad_norm_(parameters, max_norm)
    return copies


def beside(ours, oracle, *tensors):
    return partial(ours, *tensors), partial(oracle, *(tensor.numpy() for tensor in tensors))


def cases():
    for n, d, few, people in ((8, 50, 4, 100), (200, 768, 8, 100_000)):
        words, a, b = torch.randn(3, n, d)
        yield "association", f"{n} x {d}", *beside(association, scipy_association, words, a, b)
        yield "bias_direction", f"{n} x {d}", *beside(bias_direction, sklearn_direction, a, b)
        both = beside(permutation_test, scipy_permutation_test, *torch.randn(2, few))
        yield "permutation_test", f"{few} + {few}", *both
        decisions = *(torch.rand(2, people) < 0.5), torch.randint(4, (people,))
        both = beside(equalised_odds_gap, sklearn_odds_gap, *decisions)
        yield "equalised_odds_gap", f"{people} people", *both
        ids = torch.randint(10 * d, (few, 2, 16))
        texts = torch.randn(few, 2, 16, 10 * d), ids, ids > 0
        both = partial(counterfactual_gaps, *texts), partial(torch_gaps, *texts)
        yield "counterfactual_gaps", f"{few} x 2 x 16 x {10 * d}", *both
        gradients = [torch.randn(4 * few, n, d), torch.randn(4 * few, n)]
        both = partial(clip_per_example, gradients, 1.0), partial(torch_clipping, gradients, 1.0)
        yield "clip_per_example", f"{4 * few} x {n * d + n}", *both
