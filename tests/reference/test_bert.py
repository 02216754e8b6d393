"""BERT's reference against transformers, worked examples and exhaustive search."""

import itertools
import json
import random

import pytest
import torch
import transformers
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref.bert import Bert, BertConfig
from dl4nlp_ref.bert_checkpoints import load_bert, load_encoder, load_tokeniser
from dl4nlp_ref.bert_heads import SpanHead, TokenHead, best_span, mean_of_tokens
from dl4nlp_ref.bert_pretraining import IGNORE, mask_at_random, mlm_loss, next_sentence_pairs
from dl4nlp_ref.bert_tuning import add_adapters, freeze
from dl4nlp_ref.denoising import corrupt_spans, infill, permute_and_rotate
from dl4nlp_ref.wordpiece import SPECIAL_TOKENS, Tokeniser

BASE = "google-bert/bert-base-uncased"
IDS = torch.tensor([[2, 7, 3, 9, 3, 0], [2, 4, 8, 3, 12, 3]])
SEGMENTS = torch.tensor([[0, 0, 0, 1, 1, 0], [0, 0, 0, 0, 1, 1]])
KEEP = IDS != 0
SENTENCES = [
    "The capital of France is [MASK].",
    "Zoë's naïve résumé impressed the maître d' at São Paulo's crêperie.",
    "Die Straße führt über Köln nach Århus, Łódź und İstanbul.",
    "A decomposed cafe\u0301, a soft\u00adhyphen,\ta no-break\u00a0space\nand a \x00null\ufffd.",
    "ΟΔΥΣΣΕΥΣ wrote «Привет, ёжик» — then 你好世界, 한국어, がんばって and नमस्ते.",
    "It's $3.50 (≈ €3,20) at e-mail@example.org… isn't it?! 🙂 ##ing",
    "Electroencephalographically un[MASK]able [mask] " + "a" * 100 + " " + "a" * 101,
    "",
]


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def published(kind, folder):
    """A tiny random model of transformers, saved in the folder."""
    config = transformers.BertConfig(
        vocab_size=13,
        hidden_size=12,
        num_hidden_layers=2,
        num_attention_heads=3,
        intermediate_size=10,
        max_position_embeddings=8,
    )
    model = kind(config).eval()
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(folder)
    return model


def assert_same_logits(ours, theirs, ids, segments, keep):
    expected = theirs(ids, keep, segments)
    expected = expected.prediction_logits, expected.seq_relationship_logits
    for own, right in zip(ours(ids, segments, keep), expected, strict=True):
        assert_close(own, right, rtol=0, atol=1e-4 * right.abs().max().item())


def test_the_logits_of_both_tasks_match_transformers(tmp_path):
    theirs = published(transformers.BertForPreTraining, tmp_path)
    assert_same_logits(load_bert(str(tmp_path)), theirs, IDS, SEGMENTS, KEEP)


def test_the_loss_and_the_gradient_of_the_tied_table_match_transformers(tmp_path):
    theirs = published(transformers.BertForPreTraining, tmp_path).double()
    ours, labels = load_bert(tmp_path).double(), IDS.where(IDS > 3, IGNORE)
    own = mlm_loss(ours(IDS, SEGMENTS, KEEP)[0], labels)
    logits = theirs(IDS, KEEP, SEGMENTS).prediction_logits
    right = nn.functional.cross_entropy(logits.mT, labels)
    assert_close(
        (own, torch.autograd.grad(own, ours.bert.embeddings.tokens.weight)),
        (right, torch.autograd.grad(right, theirs.get_input_embeddings().weight)),
    )


def test_an_encoder_without_heads_loads_and_needs_only_ids(tmp_path):
    theirs = published(transformers.BertModel, tmp_path)
    assert_close(load_encoder(tmp_path)(IDS), theirs(IDS).last_hidden_state)


def test_the_token_head_matches_transformers_at_first_pieces(tmp_path):
    theirs, head = published(transformers.BertForTokenClassification, tmp_path), TokenHead(12, 2)
    head.classifier = theirs.classifier
    logits = theirs(IDS).logits
    own = head(load_encoder(tmp_path)(IDS), torch.tensor([[1, 3], [2, 4]]))
    assert_close(own, torch.stack([logits[0, [1, 3]], logits[1, [2, 4]]]))


def test_the_span_head_matches_transformers_up_to_its_idle_bias(tmp_path):
    theirs, head = published(transformers.BertForQuestionAnswering, tmp_path), SpanHead(12)
    head.start.data, head.end.data = theirs.qa_outputs.weight.data
    own = torch.stack(head(load_encoder(tmp_path)(IDS)))
    assert_close(own.softmax(-1), torch.stack(theirs(IDS).to_tuple()).softmax(-1))


def test_missing_heads_are_reported(tmp_path):
    published(transformers.BertModel, tmp_path)
    with pytest.raises(ValueError, match="load_encoder"):
        load_bert(tmp_path)


@pytest.mark.parametrize("setting", [{"model_type": "roberta"}, {"hidden_act": "relu"}])
def test_another_architecture_is_refused(tmp_path, setting):
    (tmp_path / "config.json").write_text(json.dumps(setting))
    with pytest.raises(ValueError, match=next(iter(setting))):
        load_encoder(tmp_path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no config\.json"):
        load_bert(tmp_path)


@pytest.mark.parametrize("lower_case", [True, False])
def test_a_saved_tokeniser_gives_the_ids_of_transformers(tmp_path, lower_case):
    text = "".join(SENTENCES)
    letters = sorted(set(text + text.lower()) - set("q\x00"))
    pieces = [*letters, *SPECIAL_TOKENS, "the", "##ing", *(f"##{c}" for c in letters)]
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    theirs = transformers.BertTokenizer(vocab=vocabulary, do_lower_case=lower_case)
    theirs.save_pretrained(tmp_path)
    ids, _, _ = load_tokeniser(tmp_path).batch(SENTENCES)
    assert ids.tolist() == theirs(SENTENCES, padding=True).input_ids


@pytest.mark.parametrize("max_length", [7, 99])
def test_pairs_are_padded_and_cut_as_in_transformers(max_length):
    ours = Tokeniser([*SPECIAL_TOKENS, "a", "b"])
    pairs = [("a a b a b", "b"), ("a", "b"), ("a b b", "b a a a b")]
    theirs = transformers.BertTokenizer(vocab=ours.ids)
    right = theirs(pairs, padding=True, truncation=True, max_length=max_length)
    own = [rows.tolist() for rows in ours.batch(pairs, max_length)]
    assert own == [right.input_ids, right.token_type_ids, right.attention_mask]


def test_a_string_is_not_taken_for_a_batch_of_letters():
    with pytest.raises(ValueError, match="list"):
        Tokeniser(SPECIAL_TOKENS).batch("one text")


def test_masking_selects_15_percent_and_treats_them_80_10_10():
    ids = torch.full((400_000,), 7)
    damaged, labels = mask_at_random(ids, ids == 0, mask_id=4, vocab_size=30_000)
    shown = damaged[labels == 7]
    shares = [where.float().mean().item() for where in (labels == 7, shown == 4, shown == 7)]
    assert shares == pytest.approx([0.15, 0.8, 0.1], abs=0.006)


def test_false_next_sentences_are_exactly_those_of_the_other_documents():
    documents = [["a"], ["b", "c"], ["d"], ["e"]]
    pairs = [next_sentence_pairs(documents, [0.9], [pick])[0] for pick in (0, 0.5, 0.99)]
    assert pairs == [("b", other, 1) for other in "ade"]


def test_the_mean_is_that_of_each_text_without_its_padding():
    hidden = torch.randn(2, 6, 3)
    assert_close(
        mean_of_tokens(hidden, KEEP), torch.stack([hidden[0, :5].mean(0), hidden[1].mean(0)])
    )


def test_the_best_span_is_that_of_exhaustive_search():
    starts, ends = torch.randn(2, 30, 9)
    found = best_span(starts, ends, (torch.arange(9) >= 2).expand(30, 9), max_tokens=3)
    spans = [[i, j] for i, j in itertools.product(range(2, 9), repeat=2) if i <= j < i + 3]
    for row, span in enumerate(found.tolist()):
        assert span == max(spans, key=lambda s: starts[row, s[0]] + ends[row, s[1]])


def test_new_adapters_change_nothing():
    bert = Bert(BertConfig(13, 12, 3, 10, 2)).double()
    before = bert(IDS)
    add_adapters(bert, d_narrow=4)
    assert torch.equal(bert(IDS), before)


def test_in_a_frozen_encoder_only_the_adapters_get_gradients():
    bert = Bert(BertConfig(13, 12, 3, 10, 2))
    freeze(bert, n_top=0)
    add_adapters(bert, d_narrow=4)
    bert(IDS).square().sum().backward()
    assert all((p.grad is not None) == ("adapter" in name) for name, p in bert.named_parameters())


def test_barts_five_kinds_of_noise():
    text, sentences = list("ABC.DE."), [list("ABC."), list("DE.")]
    damaged = [
        infill(text, [(1, 1), (4, 1)], "_"),
        infill(text, [(1, 2), (5, 0)], "_"),
        infill(text, [(1, 1), (4, 1)], None),
        permute_and_rotate(sentences, [1, 0], 0),
        permute_and_rotate(sentences, [0, 1], 2),
    ]
    assert list(map("".join, damaged)) == ["A_C._E.", "A_.D_E.", "AC.E.", "DE.ABC.", "C.DE.AB"]


def test_t5s_target_restores_its_source():
    rng, tokens = random.Random(0), list(range(40))
    dropped = [rng.random() < 0.4 for _ in tokens]
    source, target = corrupt_spans(tokens, dropped, sentinels=list(range(100, 130)))
    runs = [[t] if t < 100 else target[target.index(t) + 1 : target.index(t + 1)] for t in source]
    assert list(itertools.chain(*runs)) == tokens


@pytest.mark.download
@pytest.mark.parametrize("name", [BASE, "google-bert/bert-base-cased"])
def test_the_published_tokeniser_gives_the_ids_of_transformers(name):
    theirs = transformers.AutoTokenizer.from_pretrained(name)
    ids, _, _ = load_tokeniser(name).batch(SENTENCES)
    assert ids.tolist() == theirs(SENTENCES, padding=True).input_ids


@pytest.mark.download
@torch.no_grad()
def test_the_published_weights_give_the_logits_of_transformers():
    inputs = load_tokeniser(BASE).batch([SENTENCES[0], (SENTENCES[1], SENTENCES[2])])
    theirs = transformers.BertForPreTraining.from_pretrained(BASE)
    assert_same_logits(load_bert(BASE), theirs, *inputs)
