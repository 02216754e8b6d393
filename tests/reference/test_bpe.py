"""Byte-pair encoding against a worked example, a property and the `tokenizers` package."""

import json
import random

from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from dl4nlp_ref.bpe import bpe_decode, bpe_encode, learn_bpe


def spelt(merges):
    return [[bpe_decode([side], merges) for side in pair] for pair in merges]


def test_the_lectures_example():
    merges = learn_bpe("this fat cat with the hat is in the cave of the thin bat", 259)
    assert spelt(merges) == [["t", "h"], ["a", "t"], ["th", "e"]]


@given(st.text(), st.text("ab é\n"))
def test_decoding_gives_any_text_back(text, training):
    merges = learn_bpe(training + text, 270)
    assert bpe_decode(bpe_encode(text, merges), merges) == text


def test_merges_and_tokens_equal_those_of_tokenizers():
    rng = random.Random(0)
    text, unseen = ("".join(rng.choices("aabcde ", k=k)) for k in (3000, 300))
    theirs = Tokenizer(models.BPE())
    theirs.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    theirs.train_from_iterator([text], trainers.BpeTrainer(vocab_size=5 + 40, show_progress=False))
    merges = learn_bpe(text, 256 + 40)
    assert spelt(merges) == json.loads(theirs.to_str())["model"]["merges"]
    tokens = [bpe_decode([i], merges) for i in bpe_encode(unseen, merges) if i != ord(" ")]
    assert tokens == theirs.encode(unseen).tokens
