"""Published language models, ready to use: GPT-2 and BERT in torch's own transformer layers.

    model, tokenizer = load("distilbert/distilgpt2")     # or "google-bert/bert-base-uncased"
    ids, keep = pad([tokenizer.encode(text) for text in texts])
    model(ids, keep)                  # logits (batch, length, vocabulary)
    model.hidden(ids, keep)           # the last layer's states (batch, length, width)
    model.head(states)                # logits of chosen states only, which is much cheaper
    model(model.embedding(ids), keep) # the same from input vectors, with gradients to them

A name is that of a model on the Hugging Face hub, or a folder with its files. With
DL4NLP_DATA=generated, `load` downloads nothing and returns a tiny random model and a toy tokenizer.
There is no dropout, no cache, and no second segment for BERT.
"""

import json
import os
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Tokenizer:
    """`encode` adds no special tokens, but knows them in the text: "[CLS] a [MASK] film [SEP]".

    For GPT-2 a space belongs to the word after it, so "good" and " good" are different tokens.
    """

    encode: Callable[[str], list[int]]
    decode: Callable[[list[int]], str]


class LanguageModel(nn.Module):
    """GPT-2 if `causal`: position t predicts token t + 1. Otherwise BERT: it predicts token t."""

    def __init__(
        self, causal: bool, vocabulary: int, length: int, width: int, heads: int, depth: int
    ) -> None:
        super().__init__()
        self.causal = causal
        eps = 1e-5 if causal else 1e-12
        # Not nn.GELU("tanh"), which torch's fused layer would replace by the exact function.
        gelu = partial(nn.functional.gelu, approximate="tanh" if causal else "none")
        self.embedding = nn.Embedding(vocabulary, width)
        self.places = nn.Parameter(torch.randn(length, width))
        self.before = nn.Identity() if causal else nn.LayerNorm(width, eps)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 4 * width, 0.0, gelu, eps, batch_first=True, norm_first=causal
            )
            for _ in range(depth)
        )
        self.after = nn.LayerNorm(width, eps) if causal else nn.Identity()
        extra = [] if causal else [nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width, eps)]
        self.head = nn.Sequential(*extra, nn.Linear(width, vocabulary, bias=not causal))

    def hidden(self, inputs: Tensor, keep: Tensor | None = None) -> Tensor:
        """States (batch, length, width) from ids (batch, length), or vectors from `embedding`.

        `keep` (batch, length) is False at padding, which must be on the right.
        """
        x = inputs if inputs.is_floating_point() else self.embedding(inputs)
        length = x.shape[1]
        if length > len(self.places):
            raise ValueError(f"The input has {length} tokens. The limit is {len(self.places)}.")
        if keep is not None and (keep[:, 1:] > keep[:, :-1]).any():
            raise ValueError("Padding comes before a token. Pad on the right, as `pad` does.")
        x = self.before(x + self.places[:length])
        order = padding = None
        if self.causal:  # No token looks to its right, where the padding is.
            order = nn.Transformer.generate_square_subsequent_mask(length, x.device, x.dtype)
        elif keep is not None:
            padding = keep.logical_not()
        for layer in self.layers:
            x = layer(x, order, padding, is_causal=self.causal)
        return self.after(x)

    def forward(self, inputs: Tensor, keep: Tensor | None = None) -> Tensor:
        """Logits (batch, length, vocabulary). The arguments are those of `hidden`."""
        return self.head(self.hidden(inputs, keep))


def pad(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """Ids (batch, longest), filled up with 0 on the right, and `keep`, False at the filling.

    >>> [part.tolist() for part in pad([[7, 8], [9]])]
    [[[7, 8], [9, 0]], [[True, True], [True, False]]]
    """
    filled = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, -1)
    return filled.clamp(min=0), filled >= 0


def load(name: str | Path) -> tuple[LanguageModel, Tokenizer]:
    """A GPT-2 or BERT checkpoint, frozen and on the CPU, with its tokenizer."""
    if os.environ.get("DL4NLP_DATA") == "generated":
        return toy(causal="gpt" in str(name).lower())
    # These are slow to import, and grading never needs them.
    import tokenizers
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    def fetch(file: str) -> str:
        return str(Path(name, file)) if Path(name).is_dir() else hf_hub_download(str(name), file)

    config = json.loads(Path(fetch("config.json")).read_bytes())
    if config.get("model_type") not in _SIZES:
        raise ValueError(f"{name} is of type {config.get('model_type')}. Choose gpt2 or bert.")
    causal = config["model_type"] == "gpt2"
    with torch.device("meta"):  # Random weights would take seconds to draw, only to be replaced.
        model = LanguageModel(causal, *(config[key] for key in _SIZES[config["model_type"]]))
    rename = _from_gpt2 if causal else _from_bert
    weights = rename(load_file(fetch("model.safetensors")), len(model.layers))
    model.load_state_dict(weights, assign=True)
    pieces = tokenizers.Tokenizer.from_file(fetch("tokenizer.json"))
    return model.requires_grad_(False).eval(), Tokenizer(
        lambda text: pieces.encode(text, add_special_tokens=False).ids,
        partial(pieces.decode, skip_special_tokens=False),
    )


def toy(causal: bool) -> tuple[LanguageModel, Tokenizer]:
    """A tiny frozen model, the same each time, and a tokenizer that hashes each word to an id."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model = LanguageModel(causal, vocabulary=512, length=512, width=16, heads=2, depth=2)
    special = {"[CLS]": 1, "[SEP]": 2, "[MASK]": 3}

    def encode(text: str) -> list[int]:
        words = re.findall(r"\[[A-Z]+\]|\w+|\S", text)
        return [special.get(word) or 4 + zlib.crc32(word.encode()) % 508 for word in words]

    tokenizer = Tokenizer(encode, lambda ids: " ".join(f"<{i}>" for i in ids))
    return model.requires_grad_(False).eval(), tokenizer


# What follows only translates the names in the published files to torch's.
_SIZES = {
    "gpt2": ["vocab_size", "n_positions", "n_embd", "n_head", "n_layer"],
    "bert": [
        *("vocab_size", "max_position_embeddings", "hidden_size"),
        *("num_attention_heads", "num_hidden_layers"),
    ],
}
_LAYER_NAMES = {  # torch's: (GPT-2's, BERT's)
    "self_attn.in_proj_": ("attn.c_attn", "attention.self.all"),
    "self_attn.out_proj.": ("attn.c_proj", "attention.output.dense"),
    "linear1.": ("mlp.c_fc", "intermediate.dense"),
    "linear2.": ("mlp.c_proj", "output.dense"),
    "norm1.": ("ln_1", "attention.output.LayerNorm"),
    "norm2.": ("ln_2", "output.LayerNorm"),
}


def _from_gpt2(file: dict[str, Tensor], depth: int) -> dict[str, Tensor]:
    found = {key.removeprefix("transformer."): value for key, value in file.items()}
    weights = dict.fromkeys(["embedding.weight", "head.0.weight"], found["wte.weight"])
    weights["places"] = found["wpe.weight"]
    for kind in ("weight", "bias"):
        weights[f"after.{kind}"] = found[f"ln_f.{kind}"]
        for i in range(depth):
            for ours, (theirs, _) in _LAYER_NAMES.items():
                # GPT-2 stores its matrices as (in, out).
                weights[f"layers.{i}.{ours}{kind}"] = found[f"h.{i}.{theirs}.{kind}"].t()
    return weights


def _from_bert(file: dict[str, Tensor], depth: int) -> dict[str, Tensor]:
    found = {
        key.removeprefix("bert.").replace("gamma", "weight").replace("beta", "bias"): value
        for key, value in file.items()
    }
    table = found["embeddings.word_embeddings.weight"]
    weights = dict.fromkeys(["embedding.weight", "head.3.weight"], table)
    first_segment = found["embeddings.token_type_embeddings.weight"][0]
    weights["places"] = found["embeddings.position_embeddings.weight"] + first_segment
    weights["head.3.bias"] = found["cls.predictions.bias"]
    for kind in ("weight", "bias"):
        weights[f"before.{kind}"] = found[f"embeddings.LayerNorm.{kind}"]
        weights[f"head.0.{kind}"] = found[f"cls.predictions.transform.dense.{kind}"]
        weights[f"head.2.{kind}"] = found[f"cls.predictions.transform.LayerNorm.{kind}"]
        for i in range(depth):
            stem = f"encoder.layer.{i}.attention.self"
            parts = [found[f"{stem}.{part}.{kind}"] for part in ("query", "key", "value")]
            found[f"{stem}.all.{kind}"] = torch.cat(parts)
            for ours, (_, theirs) in _LAYER_NAMES.items():
                weights[f"layers.{i}.{ours}{kind}"] = found[f"encoder.layer.{i}.{theirs}.{kind}"]
    return weights
