from functools import partial

import torch
from torch.nn import functional

from dl4nlp_ref import mlp, optimisers
from dl4nlp_ref.softmax import cross_entropy, kl_divergence, softmax


def by_hand(x, weights, d_logits):
    return mlp.mlp_backward(d_logits, x, mlp.mlp_forward(x, *weights)[1], weights[2])


def by_autograd(x, weights, d_logits):
    w1, b1, w2, b2 = tracked = [weight.detach().requires_grad_() for weight in weights]
    return torch.autograd.grad(
        torch.addmm(b2, torch.addmm(b1, x, w1).relu(), w2), tracked, d_logits
    )


def step(optimiser, parameter, gradient):
    parameter += optimiser.update(gradient)


def torch_kl(p, q):
    return functional.kl_div(q.log(), p, reduction="none").sum(-1)


def cases():
    for batch, n in ((8, 6), (512, 1000)):
        size, x, targets = f"{batch} x {n}", torch.randn(batch, n), torch.randint(n, (batch,))
        yield "softmax", size, partial(softmax, x), partial(torch.softmax, x, -1)
        theirs = partial(functional.cross_entropy, x, targets)
        yield "cross_entropy", size, partial(cross_entropy, x, targets), theirs
        p, q = torch.randn(2, batch, n).softmax(-1)
        yield "kl_divergence", size, partial(kl_divergence, p, q), partial(torch_kl, p, q)
        ids, w = torch.randint(n, (batch, 30)), torch.randn(n, 64)
        theirs = partial(functional.embedding_bag, ids, w, mode="mean")
        yield "cbow", f"{batch} x 30 x 64", partial(mlp.cbow, ids, ids >= 0, w), theirs
        given = x, (w, torch.randn(64), torch.randn(64, 6), torch.randn(6)), torch.randn(batch, 6)
        yield "mlp_forward + backward", size, partial(by_hand, *given), partial(by_autograd, *given)
        yield "dropout", size, partial(mlp.dropout, x, 0.3), partial(functional.dropout, x, 0.3)
        parameter = torch.zeros_like(x)
        parameter.grad = x
        ours = partial(step, optimisers.Adam(parameter, 0.01), parameter, x)
        yield "Adam", size, ours, torch.optim.Adam([parameter], 0.01).step
