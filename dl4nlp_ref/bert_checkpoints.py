"""Published BERT checkpoints, by their name on the Hugging Face hub or from a folder."""

import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from dl4nlp_ref.bert import Bert, BertConfig
from dl4nlp_ref.bert_heads import SentenceHead
from dl4nlp_ref.bert_pretraining import MaskedTokenHead
from dl4nlp_ref.wordpiece import Tokeniser

# Our name for each part, and a checkpoint's.
PUBLISHED_NAMES = {
    "tokens": "word_embeddings",
    "positions": "position_embeddings",
    "segments": "token_type_embeddings",
    "norm": "LayerNorm",
    "layers": "encoder.layer",
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
    "masked_token": "cls.predictions",
    "dense": "transform.dense",
    "pooler": "pooler.dense",
    "classifier": "cls.seq_relationship",
}
# With any other value, the weights would load and the outputs be wrong.
REQUIRED_SETTINGS = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "tie_word_embeddings": True,
}


class PretrainedBert(nn.Module):
    """The encoder with the heads of both pretraining tasks."""

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.bert = Bert(config)
        self.masked_token = MaskedTokenHead(config)
        self.next_sentence = SentenceHead(config.d_model, 2)

    def forward(
        self, ids: Tensor, segments: Tensor | None = None, keep: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits for tokens, (batch, n, vocab_size), and for IS_NEXT and NOT_NEXT, (batch, 2)."""
        hidden = self.bert(ids, segments, keep)
        table = self.bert.embeddings.tokens.weight
        return self.masked_token(hidden, table), self.next_sentence(hidden)


def load_bert(name: str | Path) -> PretrainedBert:
    """A checkpoint with both pretraining heads, such as "google-bert/bert-base-uncased"."""
    with torch.device("meta"):  # no random weights are drawn, only to be overwritten
        model = PretrainedBert(_read_config(name))
    _fill(model, name)
    return model


def load_encoder(name: str | Path) -> Bert:
    """The encoder of a BERT checkpoint, whichever heads that has."""
    with torch.device("meta"):
        model = Bert(_read_config(name))
    _fill(model, name)
    return model


def load_tokeniser(name: str | Path) -> Tokeniser:
    """A checkpoint's vocabulary, and whether it is in lower case."""
    settings = _read_json(name, "tokenizer_config.json")
    lower_case = settings.get("do_lower_case", True)
    accents_follow_case = settings.get("strip_accents") in (None, lower_case)
    if not accents_follow_case or not settings.get("tokenize_chinese_chars", True):
        raise ValueError(f"{name} treats accents or Chinese characters unlike the original BERT.")
    # Older checkpoints have vocab.txt, and newer ones only tokenizer.json.
    try:
        lines = _checkpoint_file(name, "vocab.txt").read_text(encoding="utf-8")
        return Tokeniser(lines.removesuffix("\n").split("\n"), lower_case)
    except FileNotFoundError:
        vocabulary = _read_json(name, "tokenizer.json")["model"]["vocab"]
        return Tokeniser(sorted(vocabulary, key=vocabulary.get), lower_case)


def _checkpoint_file(name: str | Path, file: str) -> Path:
    if isinstance(name, Path) or Path(name).is_dir():
        if not Path(name, file).is_file():
            raise FileNotFoundError(f"There is no {file} in the folder {name}.")
        return Path(name, file)
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(name, file))
    except (OSError, ValueError, huggingface_hub.errors.EntryNotFoundError) as error:
        raise FileNotFoundError(
            f"{name} is not a folder, and its {file} could not be fetched from the Hugging Face "
            "hub. Check the name, or download the model elsewhere and pass its folder."
        ) from error


def _read_json(name: str | Path, file: str) -> Any:
    return json.loads(_checkpoint_file(name, file).read_bytes())


def _read_config(name: str | Path) -> BertConfig:
    settings = _read_json(name, "config.json")
    for setting, needed in REQUIRED_SETTINGS.items():
        if settings.get(setting, needed) != needed:
            raise ValueError(f"{name} has {setting} = {settings[setting]}; BERT's is {needed}.")
    return BertConfig(
        vocab_size=settings["vocab_size"],
        d_model=settings["hidden_size"],
        n_heads=settings["num_attention_heads"],
        d_hidden=settings["intermediate_size"],
        n_layers=settings["num_hidden_layers"],
        max_length=settings["max_position_embeddings"],
        n_segments=settings["type_vocab_size"],
        eps=settings.get("layer_norm_eps", BertConfig.eps),
    )


def _published_name(ours: str) -> str:
    ours = ours.removeprefix("bert.").removeprefix("next_sentence.")
    theirs = ".".join(PUBLISHED_NAMES.get(part, part) for part in ours.split("."))
    return theirs.replace("predictions.LayerNorm", "predictions.transform.LayerNorm")


def _fill(model: nn.Module, name: str | Path) -> None:
    import safetensors.torch

    stored = safetensors.torch.load_file(_checkpoint_file(name, "model.safetensors"))
    # The first checkpoints call a layer norm's gain and bias gamma and beta.
    stored = {
        key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for key, tensor in stored.items()
    }
    names = {ours: _published_name(ours) for ours in model.state_dict()}
    if missing := [theirs for theirs in names.values() if theirs not in stored]:
        raise ValueError(
            f"{name} has no {missing[0]}. If only heads are missing, use load_encoder."
        )
    weights = {ours: stored[theirs].float() for ours, theirs in names.items()}
    model.load_state_dict(weights, assign=True)
