"""Published GPT-2 checkpoints, from the Hugging Face hub or from a folder.

The hub's libraries are imported where they are used, because nothing else needs them.
"""

import json
from pathlib import Path
from typing import Any

import torch

from dl4nlp_ref.gpt2 import GPT2

# Our name for each part of a parameter's name, and the checkpoint's.
PUBLISHED_NAMES = {
    "token_embedding": "wte",
    "position_embedding": "wpe",
    "blocks": "h",
    "norm_1": "ln_1",
    "attention": "attn",
    "w_qkv": "c_attn",
    "w_o": "c_proj",
    "norm_2": "ln_2",
    "expand": "mlp.c_fc",
    "contract": "mlp.c_proj",
    "final_norm": "ln_f",
}
# With another value, the weights would load and then give wrong logits.
REQUIRED_SETTINGS = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


def checkpoint_file(source: str | Path, name: str) -> Path:
    """A file of the folder `source` or, if there is none, of the hub's model of that name."""
    from huggingface_hub import hf_hub_download

    folder = Path(source).expanduser()
    if isinstance(source, str) and not folder.is_dir() and not source.startswith((".", "/", "~")):
        return Path(hf_hub_download(source, name))
    if not (folder / name).is_file():
        raise FileNotFoundError(f"There is no {name} in the folder {folder}.")
    return folder / name


def load_gpt2(source: str | Path = "openai-community/gpt2") -> GPT2:
    """The model in float32 on the CPU, from config.json and model.safetensors."""
    from safetensors.torch import load_file

    config = json.loads(checkpoint_file(source, "config.json").read_bytes())
    for setting, value in REQUIRED_SETTINGS.items():
        if config.get(setting, value) != value:
            raise ValueError(f"{source} has {setting} = {config[setting]}, but GPT2 needs {value}.")
    sizes = ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer", "layer_norm_epsilon")
    with torch.device("meta"):  # no memory is spent on weights that are about to be replaced
        model = GPT2(*(config[size] for size in sizes))
    tensors = load_file(checkpoint_file(source, "model.safetensors"))
    tensors = {name.removeprefix("transformer."): tensor for name, tensor in tensors.items()}
    weights = {}
    for name in model.state_dict():
        published = ".".join(PUBLISHED_NAMES.get(part, part) for part in name.split("."))
        if published not in tensors:
            raise ValueError(f"{source} lacks the tensor {published}, which its config calls for.")
        tensor = tensors[published].float()
        # The blocks' matrices are stored as (in, out), and nn.Linear wants (out, in). A
        # transposed view saves a copy, and is the faster layout for one token at a time.
        weights[name] = tensor.t() if name.startswith("blocks") else tensor
    model.load_state_dict(weights, assign=True)
    return model.eval()


def load_gpt2_tokeniser(source: str | Path = "openai-community/gpt2") -> Any:
    """The `tokenizers.Tokenizer` in tokenizer.json: use `.encode(text).ids` and `.decode(ids)`."""
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(checkpoint_file(source, "tokenizer.json")))
