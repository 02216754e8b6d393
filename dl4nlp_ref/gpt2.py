"""GPT-2 (Radford et al., 2019), with a cache of keys and values. Dropout is left out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dl4nlp_ref.lm_objectives import causal_mask

# One layer's keys and values of all the tokens so far, each (batch, n_heads, tokens, d_head).
KeysValues = tuple[Tensor, Tensor]


class CachedAttention(nn.Module):
    """Multi-head self-attention that can go on from where an earlier call stopped.

    >>> layer = CachedAttention(d_model=8, n_heads=2)
    >>> _, past = layer(torch.ones(1, 3, 8), torch.ones(1, 3, 3).bool())
    >>> output, (k, v) = layer(torch.ones(1, 1, 8), torch.ones(1, 1, 4).bool(), past)
    >>> output.shape, k.shape
    (torch.Size([1, 1, 8]), torch.Size([1, 2, 4, 4]))
    """

    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.w_qkv = nn.Linear(d_model, 3 * d_model)
        self.w_o = nn.Linear(d_model, d_model)

    def forward(
        self, x: Tensor, mask: Tensor, past: KeysValues | None = None
    ) -> tuple[Tensor, KeysValues]:
        """Let the n new tokens attend to the past ones and to each other, m in all.

        x is (batch, n, d_model). The thirds of w_qkv's output are the queries, the keys and the
        values, and each third is cut into n_heads consecutive pieces of width d_head. Scores are
        divided by √d_head. The heads' results, side by side, go through w_o.

        past is None or (keys, values), each (batch, n_heads, m - n, d_head). mask is boolean
        (batch, n, m), with the past tokens first. It alone decides who may attend (True) to whom,
        and it allows each query at least one key.

        Returns the output (batch, n, d_model) and the pair (keys, values) of all m tokens, each
        (batch, n_heads, m, d_head). Modify no argument, and store nothing in self.
        """
        ### BEGIN SOLUTION
        projected = self.w_qkv(x).unflatten(-1, (3, self.n_heads, -1))
        q, k, v = projected.permute(2, 0, 3, 1, 4)  # each (batch, n_heads, n, d_head)
        if past is not None:
            k = torch.cat([past[0], k], dim=2)  # (batch, n_heads, m, d_head)
            v = torch.cat([past[1], v], dim=2)
        heads = nn.functional.scaled_dot_product_attention(q, k, v, mask.unsqueeze(1))
        return self.w_o(heads.transpose(1, 2).flatten(2)), (k, v)
        ### END SOLUTION


class PreNormBlock(nn.Module):
    """One layer of GPT-2: attention, then a feed-forward layer, each on a normalised input.

    >>> output, (k, v) = PreNormBlock(8, 2)(torch.ones(1, 3, 8), torch.ones(1, 3, 3).bool())
    >>> output.shape, k.shape
    (torch.Size([1, 3, 8]), torch.Size([1, 2, 3, 4]))
    """

    def __init__(self, d_model: int, n_heads: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.norm_1 = nn.LayerNorm(d_model, eps)
        self.attention = CachedAttention(d_model, n_heads)
        self.norm_2 = nn.LayerNorm(d_model, eps)
        self.expand = nn.Linear(d_model, 4 * d_model)
        self.contract = nn.Linear(4 * d_model, d_model)

    def forward(
        self, x: Tensor, mask: Tensor, past: KeysValues | None = None
    ) -> tuple[Tensor, KeysValues]:
        """Add attention(norm_1(x)) to x. To that sum h, add contract(GELU(expand(norm_2(h)))).

        GELU is the form with tanh. The arguments are those of CachedAttention, and none is
        modified. Returns the output (batch, n, d_model) and the attention's (keys, values).
        """
        ### BEGIN SOLUTION
        attended, present = self.attention(self.norm_1(x), mask, past)
        h = x + attended
        wide = nn.functional.gelu(self.expand(self.norm_2(h)), approximate="tanh")
        return h + self.contract(wide), present
        ### END SOLUTION


def token_positions(keep: Tensor) -> Tensor:
    """For each place, padding included, the number of real tokens before it in its row.

    keep is boolean (batch, m) and False at padding, which may lie anywhere.
    Returns integers (batch, m).

    >>> token_positions(torch.tensor([[False, False, True, True, True]]))
    tensor([[0, 0, 0, 1, 2]])
    """
    ### BEGIN SOLUTION
    return keep.cumsum(dim=1) - keep.long()
    ### END SOLUTION


class GPT2(nn.Module):
    """A decoder-only language model. The default sizes are those of the smallest GPT-2.

    >>> model = GPT2(vocab_size=11, n_positions=16, d_model=8, n_heads=2, n_layers=3)
    >>> _, cache = model(torch.tensor([[5, 2, 7]]))
    >>> logits, cache = model(torch.tensor([[4]]), cache=cache)
    >>> logits.shape, len(cache), cache[0][0].shape
    (torch.Size([1, 1, 11]), 3, torch.Size([1, 2, 4, 4]))
    """

    def __init__(
        self,
        vocab_size: int = 50257,
        n_positions: int = 1024,
        d_model: int = 768,
        n_heads: int = 12,
        n_layers: int = 12,
        eps: float = 1e-5,
    ) -> None:
        super().__init__()
        self.token_embedding = nn.Embedding(vocab_size, d_model)
        self.position_embedding = nn.Embedding(n_positions, d_model)
        self.blocks = nn.ModuleList(PreNormBlock(d_model, n_heads, eps) for _ in range(n_layers))
        self.final_norm = nn.LayerNorm(d_model, eps)
        # The embeddings also make the logits, which torch's deviation of 1 would blow up.
        for table in (self.token_embedding, self.position_embedding):
            nn.init.normal_(table.weight, std=d_model**-0.5)

    def forward(
        self,
        ids: Tensor,
        keep: Tensor | None = None,
        cache: Sequence[KeysValues] | None = None,
        last_only: bool = False,
    ) -> tuple[Tensor, list[KeysValues]]:
        """The logits of the token that follows each of the n new tokens in ids (batch, n).

        cache is None or what an earlier call returned: a list with one (keys, values) per block.
        Cached and new tokens are m in all, at most n_positions. keep is boolean (batch, m), so it
        covers the cached tokens too. It is False at padding, and None means that there is none.

        Add the embeddings of the tokens and of their token_positions, run the blocks under the
        causal_mask, and apply final_norm. A token's logit is the dot product with its embedding.

        Returns the logits (batch, n, vocab_size) and a new cache of all m tokens. With last_only,
        only the last position's logits are computed: (batch, 1, vocab_size). Modify no argument,
        and store nothing in self.
        """
        batch, n = ids.shape
        m = n if cache is None else n + cache[0][0].shape[2]
        if m > self.position_embedding.num_embeddings:
            raise ValueError(f"{m} tokens are more than the model has positions for.")
        if keep is None:
            keep = ids.new_ones(batch, m, dtype=torch.bool)
        if keep.shape != (batch, m) or keep.dtype != torch.bool:
            raise ValueError(f"keep must be boolean {batch, m}: cached tokens, then new ones.")
        ### BEGIN SOLUTION
        positions = token_positions(keep)[:, -n:]  # (batch, n)
        x = self.token_embedding(ids) + self.position_embedding(positions)  # (batch, n, d_model)
        mask = causal_mask(keep, n)  # (batch, n, m)
        new_cache = []
        for layer, block in enumerate(self.blocks):
            x, present = block(x, mask, None if cache is None else cache[layer])
            new_cache.append(present)
        if last_only:
            x = x[:, -1:]
        return self.final_norm(x) @ self.token_embedding.weight.T, new_cache
        ### END SOLUTION
