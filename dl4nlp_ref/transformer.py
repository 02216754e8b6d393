"""The post-norm encoder-decoder Transformer. Dropout, weight tying and decoding are left out."""

import torch
from torch import Tensor, nn

from dl4nlp_ref.attention import MultiHeadAttention


def layer_norm(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    """(x - mean) / √(variance + eps) * gain + bias, with both statistics over the last axis.

    x is (..., d), and gain and bias are (d,). The variance divides by d, not by d - 1.

    >>> layer_norm(torch.tensor([1.0, 3.0]), torch.tensor([2.0, 2.0]), torch.zeros(2), eps=0.0)
    tensor([-2.,  2.])
    """
    ### BEGIN SOLUTION
    centred = x - x.mean(dim=-1, keepdim=True)
    variance = centred.square().mean(dim=-1, keepdim=True)
    return centred / torch.sqrt(variance + eps) * gain + bias
    ### END SOLUTION


class LayerNorm(nn.Module):
    """layer_norm with a learned gain and bias."""

    def __init__(self, d_model: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(d_model))
        self.bias = nn.Parameter(torch.zeros(d_model))

    def forward(self, x: Tensor) -> Tensor:
        return layer_norm(x, self.gain, self.bias)


class FeedForward(nn.Module):
    """A network with one hidden layer, applied to each position by itself.

    >>> FeedForward(d_model=4, d_hidden=16)(torch.ones(2, 3, 4)).shape
    torch.Size([2, 3, 4])
    """

    def __init__(self, d_model: int, d_hidden: int) -> None:
        super().__init__()
        self.expand = nn.Linear(d_model, d_hidden)
        self.contract = nn.Linear(d_hidden, d_model)

    def forward(self, x: Tensor) -> Tensor:
        """Apply expand, ReLU and contract to x, which is (..., d_model). The shape stays."""
        ### BEGIN SOLUTION
        return self.contract(torch.relu(self.expand(x)))
        ### END SOLUTION


def sinusoidal_positions(n: int, d_model: int) -> Tensor:
    """The table of fixed position vectors: (n, d_model), float32, on the CPU. d_model is even.

    Positions count from 0. In row p, column 2i is sin(p / 10000^(2i / d_model)), and column
    2i + 1 is the cosine of the same angle.

    >>> sinusoidal_positions(2, 4)
    tensor([[0.0000, 1.0000, 0.0000, 1.0000],
            [0.8415, 0.5403, 0.0100, 0.9999]])
    """
    ### BEGIN SOLUTION
    exponents = torch.arange(0, d_model, 2) / d_model  # (d_model / 2,)
    angles = torch.arange(n)[:, None] / 10000**exponents  # (n, d_model / 2)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
    ### END SOLUTION


class LearnedPositions(nn.Module):
    """A table with one learned vector for each position.

    >>> positions = LearnedPositions(max_length=10, d_model=4)
    >>> torch.equal(positions(torch.zeros(2, 3, 4))[1, 2], positions.table[2])
    True
    """

    def __init__(self, max_length: int, d_model: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.02 * torch.randn(max_length, d_model))

    def forward(self, x: Tensor) -> Tensor:
        """Add row p of the table at position p of x (batch, n, d_model), for n <= max_length."""
        ### BEGIN SOLUTION
        return x + self.table[: x.shape[1]]
        ### END SOLUTION


class EncoderBlock(nn.Module):
    """Self-attention, then the feed-forward layer.

    >>> EncoderBlock(d_model=8, n_heads=2, d_hidden=16)(torch.ones(2, 3, 8)).shape
    torch.Size([2, 3, 8])
    """

    def __init__(self, d_model: int, n_heads: int, d_hidden: int) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(d_model, n_heads)
        self.norm_1 = LayerNorm(d_model)
        self.feed_forward = FeedForward(d_model, d_hidden)
        self.norm_2 = LayerNorm(d_model)

    def forward(self, x: Tensor, keep: Tensor | None = None) -> Tensor:
        """Each of the two steps adds its layer's output to its input, and then normalises.

        x is (batch, n, d_model). keep is boolean (batch, n) and False at padding. No position
        attends to padding, but padded positions are computed like any other.

        Returns (batch, n, d_model).
        """
        ### BEGIN SOLUTION
        mask = None if keep is None else keep.unsqueeze(1)  # (batch, 1, n)
        x = self.norm_1(x + self.self_attention(x, mask=mask))
        return self.norm_2(x + self.feed_forward(x))
        ### END SOLUTION


class DecoderBlock(nn.Module):
    """Causal self-attention, then attention to the encoder's output, then the feed-forward layer.

    >>> block = DecoderBlock(d_model=8, n_heads=2, d_hidden=16)
    >>> block(torch.ones(2, 3, 8), memory=torch.ones(2, 5, 8)).shape
    torch.Size([2, 3, 8])
    """

    def __init__(self, d_model: int, n_heads: int, d_hidden: int) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(d_model, n_heads)
        self.norm_1 = LayerNorm(d_model)
        self.cross_attention = MultiHeadAttention(d_model, n_heads)
        self.norm_2 = LayerNorm(d_model)
        self.feed_forward = FeedForward(d_model, d_hidden)
        self.norm_3 = LayerNorm(d_model)

    def forward(self, y: Tensor, memory: Tensor, memory_keep: Tensor | None = None) -> Tensor:
        """Each of the three steps adds its layer's output to its input, and then normalises.

        y is (batch, n, d_model). In self-attention, position i attends to positions 0 to i.
        memory is (batch, m, d_model). memory_keep is boolean (batch, m) and False at the memory's
        padding, to which no position attends.

        Returns (batch, n, d_model).
        """
        ### BEGIN SOLUTION
        n = y.shape[1]
        causal = torch.ones(1, n, n, dtype=torch.bool, device=y.device).tril()
        mask = None if memory_keep is None else memory_keep.unsqueeze(1)  # (batch, 1, m)
        y = self.norm_1(y + self.self_attention(y, mask=causal))
        y = self.norm_2(y + self.cross_attention(y, memory, mask))
        return self.norm_3(y + self.feed_forward(y))
        ### END SOLUTION


class Transformer(nn.Module):
    """The whole encoder-decoder, from token ids to logits.

    >>> model = Transformer(11, 13, d_model=8, n_heads=2, d_hidden=16, n_layers=2)
    >>> model(source=torch.tensor([[4, 2, 7]]), target=torch.tensor([[1, 5]])).shape
    torch.Size([1, 2, 13])
    """

    def __init__(
        self, n_source: int, n_target: int, d_model: int, n_heads: int, d_hidden: int, n_layers: int
    ) -> None:
        super().__init__()
        sizes = d_model, n_heads, d_hidden
        self.source_embedding = nn.Embedding(n_source, d_model)
        self.target_embedding = nn.Embedding(n_target, d_model)
        self.encoder = nn.ModuleList(EncoderBlock(*sizes) for _ in range(n_layers))
        self.decoder = nn.ModuleList(DecoderBlock(*sizes) for _ in range(n_layers))
        self.output = nn.Linear(d_model, n_target)

    def forward(self, source: Tensor, target: Tensor, source_keep: Tensor | None = None) -> Tensor:
        """Encode the source, and score every possible next token at each position of the target.

        source is (batch, m) and target is (batch, n), both token ids. source_keep is boolean
        (batch, m) and False at the source's padding. On both sides, the sinusoidal positions are
        added to the embeddings, and neither is scaled. Every decoder block attends to the output
        of the last encoder block.

        Returns logits, (batch, n, n_target).
        """
        ### BEGIN SOLUTION
        memory = self.source_embedding(source)  # (batch, m, d_model)
        memory = memory + sinusoidal_positions(*memory.shape[1:]).to(device=memory.device)
        for block in self.encoder:
            memory = block(memory, source_keep)
        y = self.target_embedding(target)  # (batch, n, d_model)
        y = y + sinusoidal_positions(*y.shape[1:]).to(device=y.device)
        for block in self.decoder:
            y = block(y, memory, source_keep)
        return self.output(y)
        ### END SOLUTION
