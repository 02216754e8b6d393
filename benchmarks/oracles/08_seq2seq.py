from functools import partial

import torch
from torch import nn

from dl4nlp_ref.alignment import additive_scores, attend, bilinear_scores, dot_scores
from dl4nlp_ref.translator import PAD, masked_loss


def dot_attention(queries, memory, keep):
    return attend(dot_scores(queries, memory), memory, keep)


def on_every_pair(score, queries, keys):
    return score(*torch.broadcast_tensors(queries[:, :, None], keys[:, None]))


def network(layers, queries, keys):
    return layers(torch.cat([queries, keys], dim=-1))


def cases():
    for batch, n, d, n_words in ((2, 8, 32, 100), (32, 20, 128, 4000)):
        size, (queries, keys) = f"{batch} x {n} x {d}", torch.randn(2, batch, n, d)
        keep = torch.arange(n) < torch.linspace(n / 2, n, batch)[:, None]
        fused = nn.functional.scaled_dot_product_attention
        theirs = partial(fused, queries, keys, keys, keep[:, None])
        yield "dot_scores, attend", size, partial(dot_attention, queries, keys, keep), theirs
        layer = nn.Bilinear(d, d, 1, bias=False)
        ours = partial(bilinear_scores, queries, keys, layer.weight[0])
        yield "bilinear_scores", size, ours, partial(on_every_pair, layer, queries, keys)
        first, second = nn.Linear(2 * d, d, bias=False), nn.Linear(d, 1, bias=False)
        score = partial(network, nn.Sequential(first, nn.Tanh(), second))
        ours = partial(additive_scores, queries, keys, first.weight.T, second.weight[0])
        yield "additive_scores", size, ours, partial(on_every_pair, score, queries, keys)
        logits, target = (
            torch.randn(batch, n, n_words),
            keep * torch.randint(1, n_words, (batch, n)),
        )
        flat = logits.flatten(0, 1), target.flatten()
        theirs = partial(nn.functional.cross_entropy, *flat, ignore_index=PAD)
        yield (
            "masked_loss",
            f"{batch} x {n} x {n_words}",
            partial(masked_loss, logits, target),
            theirs,
        )
