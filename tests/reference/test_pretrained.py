"""The given GPT-2 and BERT against transformers, on the same weights."""

import pytest
import torch
from torch.testing import assert_close

from dl4nlp_ref import pretrained

TEXTS = ["A naïve café film, but [MASK] fun.", "Dull."]
both_kinds = pytest.mark.parametrize("causal", [True, False], ids=["gpt2", "bert"])


@pytest.mark.download
@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "google-bert/bert-base-uncased"])
def test_published_models_give_the_ids_and_logits_of_transformers(name, monkeypatch):
    import transformers

    monkeypatch.delenv("DL4NLP_DATA", raising=False)
    model, tokenizer = pretrained.load(name)
    kind = transformers.GPT2LMHeadModel if model.causal else transformers.BertForMaskedLM
    rows = [tokenizer.encode(text) for text in TEXTS]
    their_tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    assert rows == their_tokenizer(TEXTS, add_special_tokens=False)["input_ids"]
    ids, keep = pretrained.pad(rows)
    with torch.no_grad():
        theirs = kind.from_pretrained(name)(ids, attention_mask=keep.long()).logits[keep]
    assert_close(model(ids, keep)[keep], theirs, rtol=0, atol=1e-4 * theirs.abs().max().item())


@both_kinds
def test_padding_changes_nothing(causal):
    model, tokenizer = pretrained.toy(causal)
    ids, keep = pretrained.pad([tokenizer.encode(text) for text in TEXTS])
    assert_close(model(ids, keep)[1, :2], model(ids[1:, :2])[0])


@both_kinds
def test_vectors_stand_for_ids_and_receive_gradients(causal):
    model, _ = pretrained.toy(causal)
    ids = torch.tensor([[5, 9, 4]])
    logits = model(model.embedding(ids).requires_grad_())
    assert logits.requires_grad
    assert_close(logits, model(ids))


@both_kinds
def test_only_bert_looks_ahead(causal):
    logits = pretrained.toy(causal)[0](torch.tensor([[5, 9], [5, 4]]))
    assert torch.allclose(logits[0, 0], logits[1, 0], atol=1e-6) == causal


def test_left_padding_is_refused():
    with pytest.raises(ValueError, match="Pad on the right"):
        pretrained.toy(True)[0](torch.tensor([[0, 5]]), torch.tensor([[False, True]]))


def test_generated_data_needs_no_download(monkeypatch):
    monkeypatch.setenv("DL4NLP_DATA", "generated")
    assert pretrained.load("openai-community/gpt2")[0].embedding.weight.shape == (512, 16)
