from functools import partial

import torch
from torch import nn

from dl4nlp_ref.attention import MultiHeadAttention, attention
from dl4nlp_ref.transformer import EncoderBlock, layer_norm


def cases():
    for batch, n, width in ((2, 8, 32), (16, 128, 256)):
        size, x = f"{batch} x {n} x {width}", torch.randn(batch, n, width)
        fused = nn.functional.scaled_dot_product_attention
        yield "attention", size, partial(attention, x, x, x), partial(fused, x, x, x)
        gain, bias = torch.randn(2, width)
        theirs = partial(nn.functional.layer_norm, x, (width,), gain, bias)
        yield "layer_norm", size, partial(layer_norm, x, gain, bias), theirs
        theirs = partial(nn.MultiheadAttention(width, 4, batch_first=True), x, x, x)
        yield "MultiHeadAttention", size, partial(MultiHeadAttention(width, 4), x), theirs
        theirs = partial(nn.TransformerEncoderLayer(width, 4, 4 * width, 0, batch_first=True), x)
        yield "EncoderBlock", size, partial(EncoderBlock(width, 4, 4 * width), x), theirs
