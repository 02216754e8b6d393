from functools import partial

import torch
from sklearn.neighbors import NearestNeighbors
from torch import nn

from dl4nlp_ref.demonstrations import nearest_demonstrations
from dl4nlp_ref.label_scoring import continuation_log_prob
from dl4nlp_ref.preferences import reward_loss


def neighbours(queries, pool, k):
    return NearestNeighbors(n_neighbors=k, metric="cosine").fit(pool).kneighbors(queries)


def by_cross_entropy(logits, ids, scored):
    targets = ids.masked_fill(~scored, -100).roll(-1, 1).flatten()
    losses = nn.functional.cross_entropy(logits.flatten(0, 1), targets, reduction="none")
    return -losses.view_as(ids).sum(1)


def by_binary_cross_entropy(chosen, rejected):
    return nn.functional.binary_cross_entropy_with_logits(
        chosen - rejected, torch.ones_like(chosen)
    )


def cases():
    for n, m, width in ((4, 50, 16), (200, 5000, 256)):
        args = torch.randn(n, width), torch.randn(m, width), 4
        ours, theirs = partial(nearest_demonstrations, *args), partial(neighbours, *args)
        yield "nearest_demonstrations", f"{n} x {m} x {width}", ours, theirs
    for batch, n, words in ((2, 8, 50), (8, 64, 8000)):
        scored = (torch.arange(n) >= n // 2).expand(batch, n)
        args = torch.randn(batch, n, words), torch.randint(words, (batch, n)), scored
        ours, theirs = partial(continuation_log_prob, *args), partial(by_cross_entropy, *args)
        yield "continuation_log_prob", f"{batch} x {n} x {words}", ours, theirs
    for pairs in (8, 100_000):
        args = torch.randn(2, pairs)
        ours, theirs = partial(reward_loss, *args), partial(by_binary_cross_entropy, *args)
        yield "reward_loss", f"{pairs} pairs", ours, theirs
