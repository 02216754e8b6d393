"""BERT's encoder (Devlin et al., 2019), on torch's fused routines. Dropout is left out."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class BertConfig:
    """The defaults are those of BERT-base."""

    vocab_size: int = 30522
    d_model: int = 768
    n_heads: int = 12
    d_hidden: int = 3072
    n_layers: int = 12
    max_length: int = 512
    n_segments: int = 2
    eps: float = 1e-12


class BertEmbeddings(nn.Module):
    """The vectors that enter the first layer.

    >>> ids = torch.tensor([[1, 7, 2]])
    >>> BertEmbeddings(BertConfig(vocab_size=9, d_model=4))(ids, torch.zeros_like(ids)).shape
    torch.Size([1, 3, 4])
    """

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.tokens = nn.Embedding(config.vocab_size, config.d_model)
        self.positions = nn.Embedding(config.max_length, config.d_model)
        self.segments = nn.Embedding(config.n_segments, config.d_model)
        self.norm = nn.LayerNorm(config.d_model, config.eps)

    def forward(self, ids: Tensor, segments: Tensor) -> Tensor:
        """Add the vectors of each token, its position and its segment, then normalise the sum.

        ids and segments are (batch, n), with n ≤ max_length. Positions count from 0, straight
        through both segments. Nothing is scaled. Returns (batch, n, d_model).
        """
        ### BEGIN SOLUTION
        places = torch.arange(ids.shape[1], device=ids.device)  # (n,)
        return self.norm(self.tokens(ids) + self.positions(places) + self.segments(segments))
        ### END SOLUTION


class BertLayer(nn.Module):
    """A post-norm encoder block with GELU, and with a slot for an adapter.

    >>> BertLayer(BertConfig(d_model=4, n_heads=2, d_hidden=8))(torch.ones(1, 3, 4)).shape
    torch.Size([1, 3, 4])
    """

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.n_heads = config.n_heads
        self.query = nn.Linear(config.d_model, config.d_model)
        self.key = nn.Linear(config.d_model, config.d_model)
        self.value = nn.Linear(config.d_model, config.d_model)
        self.mix = nn.Linear(config.d_model, config.d_model)
        self.attention_norm = nn.LayerNorm(config.d_model, config.eps)
        self.expand = nn.Linear(config.d_model, config.d_hidden)
        self.contract = nn.Linear(config.d_hidden, config.d_model)
        self.adapter: nn.Module = nn.Identity()
        self.output_norm = nn.LayerNorm(config.d_model, config.eps)

    def forward(self, x: Tensor, keep: Tensor | None = None) -> Tensor:
        """Self-attention and then the feed-forward layer, each followed by "add and normalise":

            h = attention_norm(x + mix(the heads' outputs side by side))
            result = output_norm(h + adapter(contract(GELU(expand(h)))))

        Each head attends with its own consecutive piece of query(x), key(x) and value(x), and
        divides its scores by the root of that piece's width. GELU is exact, not the tanh form.

        x and the result are (batch, n, d_model). keep is boolean (batch, n) and False at padding,
        which is hidden as a key but gets an output like any other position. Each row has a True.
        None means that there is no padding.
        """
        ### BEGIN SOLUTION
        q, k, v = (
            project(x).unflatten(-1, (self.n_heads, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )  # each (batch, n_heads, n, d_head)
        visible = None if keep is None else keep[:, None, None, :]
        heads = F.scaled_dot_product_attention(q, k, v, attn_mask=visible)
        h = self.attention_norm(x + self.mix(heads.transpose(1, 2).flatten(2)))
        return self.output_norm(h + self.adapter(self.contract(F.gelu(self.expand(h)))))
        ### END SOLUTION


class Bert(nn.Module):
    """The encoder: one vector for each token, which depends on the text on both sides of it.

    >>> config = BertConfig(vocab_size=9, d_model=4, n_heads=2, d_hidden=8, n_layers=2)
    >>> Bert(config)(torch.tensor([[1, 7, 2]])).shape
    torch.Size([1, 3, 4])
    """

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = BertEmbeddings(config)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(config.n_layers))

    def forward(
        self, ids: Tensor, segments: Tensor | None = None, keep: Tensor | None = None
    ) -> Tensor:
        """Embed, and apply all of self.layers in order. Returns (batch, n, d_model).

        All arguments are (batch, n). Without segments, every token is in segment 0. keep goes to
        every layer. It alone says what is padding: id 0 is a token like any other.
        """
        ### BEGIN SOLUTION
        if segments is None:
            segments = torch.zeros_like(ids)
        x = self.embeddings(ids, segments)
        for layer in self.layers:
            x = layer(x, keep)
        return x
        ### END SOLUTION
