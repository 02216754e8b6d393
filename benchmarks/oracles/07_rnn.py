from functools import partial

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from dl4nlp_ref.rnn_cells import GRUCell, LSTMCell
from dl4nlp_ref.rnn_gradients import clip_gradients, elman_backward
from dl4nlp_ref.rnn_layers import RNN, BiRNN


def packed(layer, x, lengths):
    outputs, last = layer(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
    return pad_packed_sequence(outputs, batch_first=True)[0], last


def cases():
    for batch, n, width in ((2, 8, 32), (32, 50, 256)):
        size, x = f"{batch} x {n} x {width}", torch.randn(batch, n, width)
        lengths = torch.linspace(n / 2, n, batch).long()
        x_t, h, c = torch.randn(3, batch, width)
        ours = partial(LSTMCell(width, width), x_t, torch.cat([c, h], dim=1))
        yield (
            "LSTMCell",
            f"{batch} x {width}",
            ours,
            partial(nn.LSTMCell(width, width), x_t, (h, c)),
        )
        ours = partial(GRUCell(width, width), x_t, h)
        yield "GRUCell", f"{batch} x {width}", ours, partial(nn.GRUCell(width, width), x_t, h)
        ours = partial(RNN("lstm", width, width), x, lengths)
        yield "RNN (LSTM)", size, ours, partial(packed, nn.LSTM(width, width), x, lengths)
        theirs = partial(packed, nn.GRU(width, width, bidirectional=True), x, lengths)
        yield "BiRNN (GRU)", size, partial(BiRNN("gru", width, width), x, lengths), theirs

        elman, upstream = nn.RNN(width, width, batch_first=True), torch.randn_like(x)
        sources = x.clone().requires_grad_(), h[None].clone().requires_grad_()
        outputs, _ = elman(*sources)
        states = torch.cat([h[:, None], outputs.detach()], dim=1)
        weights = elman.weight_ih_l0.detach().T, elman.weight_hh_l0.detach().T
        wanted = *sources, *elman.parameters()
        theirs = partial(torch.autograd.grad, outputs, wanted, upstream, retain_graph=True)
        yield "elman_backward", size, partial(elman_backward, x, states, *weights, upstream), theirs

        parameters = list(nn.LSTM(width, width).parameters())
        for parameter in parameters:
            parameter.grad = torch.randn_like(parameter)
        ours = partial(clip_gradients, [parameter.grad for parameter in parameters], 1.0)
        size = f"{sum(map(torch.numel, parameters))} entries"
        yield "clip_gradients", size, ours, partial(nn.utils.clip_grad_norm_, parameters, 1.0)
