"""The Transformer's reference against torch's own layers."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref import transformer as ref
from dl4nlp_ref.attention import MultiHeadAttention, attention, merge_heads, split_heads

KEEP = torch.tensor([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1], [1, 0, 1, 1, 0]]).bool()


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def randomised(module):
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.4)
    return module.double()


def inputs(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_function(ours, theirs, of):
    upstream = torch.randn_like(ours)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(out, of, upstream) for out in (ours, theirs)))


def attention_weights(layer, prefix=""):
    projections = layer.w_q, layer.w_k, layer.w_v
    return {
        f"{prefix}in_proj_weight": torch.cat([w.weight for w in projections]),
        f"{prefix}in_proj_bias": torch.cat([w.bias for w in projections]),
        **layer.w_o.state_dict(prefix=f"{prefix}out_proj."),
    }


def torch_twin(block):
    is_decoder = isinstance(block, ref.DecoderBlock)
    kind = nn.TransformerDecoderLayer if is_decoder else nn.TransformerEncoderLayer
    weights = attention_weights(block.self_attention, "self_attn.")
    if is_decoder:
        weights |= attention_weights(block.cross_attention, "multihead_attn.")
    weights |= block.feed_forward.expand.state_dict(prefix="linear1.")
    weights |= block.feed_forward.contract.state_dict(prefix="linear2.")
    for i in range(1, 3 + is_decoder):
        norm = getattr(block, f"norm_{i}")
        weights |= {f"norm{i}.weight": norm.gain, f"norm{i}.bias": norm.bias}
    twin = kind(8, 2, 11, dropout=0.0, batch_first=True).double()
    twin.load_state_dict(weights)
    return twin


def future(n):
    return nn.Transformer.generate_square_subsequent_mask(n).isinf()


@pytest.mark.parametrize("mask", [None, KEEP[:, None]])
def test_attention_equals_the_fused_kernel(mask):
    q, k, v = inputs((3, 4, 7), (3, 5, 7), (3, 5, 2))
    theirs = nn.functional.scaled_dot_product_attention(q, k, v, mask)
    assert_same_function(attention(q, k, v, mask)[0], theirs, (q, k, v))


def test_merging_undoes_splitting():
    x = torch.randn(2, 5, 12)
    assert torch.equal(merge_heads(split_heads(x, 3)), x)


def test_cross_attention_equals_torchs():
    ours = randomised(MultiHeadAttention(8, 2))
    theirs = nn.MultiheadAttention(8, 2, batch_first=True).double()
    theirs.load_state_dict(attention_weights(ours))
    x, memory = inputs((3, 4, 8), (3, 5, 8))
    expected = theirs(x, memory, memory, key_padding_mask=~KEEP)[0]
    assert_same_function(ours(x, memory, KEEP[:, None]), expected, (x, memory))


def test_layer_norm_equals_torchs():
    x, gain, bias = inputs((2, 3, 5), 5, 5)
    theirs = nn.functional.layer_norm(x, (5,), gain, bias, eps=0.1)
    assert_same_function(ref.layer_norm(x, gain, bias, eps=0.1), theirs, (x, gain, bias))


def test_sinusoids_follow_the_formula():
    waves = (math.sin, math.cos)
    table = [[f(p / 10000 ** (2 * i / 12)) for i in range(6) for f in waves] for p in range(20)]
    assert_close(ref.sinusoidal_positions(20, 12), torch.tensor(table))


def test_learned_positions_equal_an_embedding():
    ours, (x,) = randomised(ref.LearnedPositions(9, 4)), inputs((2, 5, 4))
    theirs = x + nn.functional.embedding(torch.arange(5), ours.table)
    assert_same_function(ours(x), theirs, (x, ours.table))


def test_encoder_block_equals_torchs():
    block, (x,) = randomised(ref.EncoderBlock(8, 2, 11)), inputs((3, 5, 8))
    assert_same_function(block(x, KEEP), torch_twin(block)(x, src_key_padding_mask=~KEEP), x)


def test_decoder_block_equals_torchs():
    block = randomised(ref.DecoderBlock(8, 2, 11))
    y, memory = inputs((3, 4, 8), (3, 5, 8))
    theirs = torch_twin(block)(y, memory, future(4), memory_key_padding_mask=~KEEP)
    assert_same_function(block(y, memory, KEEP), theirs, (y, memory))


def test_transformer_equals_a_stack_of_torchs_layers():
    model = randomised(ref.Transformer(7, 9, 8, 2, 11, 2))
    source, target = torch.randint(7, (3, 5)), torch.randint(9, (3, 4))
    memory = model.source_embedding(source) + ref.sinusoidal_positions(5, 8)
    for block in model.encoder:
        memory = torch_twin(block)(memory, src_key_padding_mask=~KEEP)
    y = model.target_embedding(target) + ref.sinusoidal_positions(4, 8)
    for block in model.decoder:
        y = torch_twin(block)(y, memory, future(4), memory_key_padding_mask=~KEEP)
    embeddings = model.source_embedding.weight, model.target_embedding.weight
    assert_same_function(model(source, target, KEEP), model.output(y), embeddings)
