"""The hidden tests: the edges of each contract."""

import pytest
import torch

from test_public import TEMPLATE, WORDS, causal_model, lora, sentence, shots, with_gaps

exercise = pytest.mark.exercise


@exercise("few_shot_prompt")
def test_texts_are_left_as_they_are(impl, rand, expect):
    """Braces, capitals, outer spaces and repeats in the texts are kept."""
    twice = [(f" {sentence(rand)} {{sic}} ", "Bad")] * 2
    template = " {text} => {label}"
    expect.call(impl.few_shot_prompt, template=template, demonstrations=twice, query=" {A} b ")


@exercise("few_shot_prompt")
def test_empty_query(impl, rand, expect):
    """An empty query still gets its block, and an instruction needs no demonstrations."""
    one = shots(rand, ["bad"])
    expect.call(impl.few_shot_prompt, template=TEMPLATE, demonstrations=one, query="")
    expect.call(impl.few_shot_prompt, TEMPLATE, [], sentence(rand), sentence(rand))


@exercise("text_to_text")
def test_any_number_of_names(impl, rand, expect):
    """One named text and three both work, and a string of digits is not rounded."""
    for names in (["sentence"], ["question", "title", "context"]):
        inputs = {name: sentence(rand) for name in names}
        expect.call(impl.text_to_text, task="read", inputs=inputs, target="3.25")


@exercise("text_to_text")
def test_other_numbers(impl, rand, expect):
    """Zero and other numbers are rounded and written in the same way."""
    for target in (0.0, *(rand.integer(1, 24) / 5 + off for off in (-0.08, 0.08))):
        expect.call(impl.text_to_text, task="stsb", inputs={"a": "b"}, target=target)


@exercise("nearest_demonstrations")
def test_opposite_vectors_are_far(impl, rand, expect):
    """A negative cosine ranks low, and k may be 1 or the whole pool."""
    order = rand.shuffled(list(range(5)))
    pool = (torch.eye(5) * rand.uniform(5, 1, low=0.2, high=5))[order]
    queries = torch.tensor([[3, -9, 1, 2, -0.5], [-1, 4, 2, -6, 0.5]])
    for k in (1, 5):
        expect.call(impl.nearest_demonstrations, queries=queries, pool=pool, k=k)


@exercise("bm25_scores")
def test_bm25_edges(impl, rand, expect):
    """An empty query, a single document, and a word that is in every document all work."""
    documents = [["film", *rand.choices(WORDS, n)] for n in (2, 6, 0)]
    expect.call(impl.bm25_scores, query=[], documents=documents)
    expect.call(impl.bm25_scores, query=["film", "a"], documents=documents[:1])
    expect.call(impl.bm25_scores, query=["film", "fil"], documents=documents, k1=2.0, b=1.0)


@exercise("continuation_log_prob")
def test_scattered_tokens(impl, rand, expect):
    """Scored tokens may lie apart or have the id 0, and a row without any gives 0."""
    scored = torch.tensor([[0, 1, 0, 1], [0, 0, 0, 0]]).bool()
    ids = rand.integers(2, 4, low=1, high=7)
    ids[0, 1] = 0
    expect.with_gradients(impl.continuation_log_prob, logits=rand(2, 4, 7), ids=ids, scored=scored)


@exercise("label_scores")
def test_shortest_prompt(impl, rand, expect):
    """A prompt of one token works, and so does a single label."""
    for labels in ([[4]], [[0, 0], [2, 5]]):
        expect.call(impl.label_scores, causal_model(rand, 6), [3], labels, True)


@exercise("verbalise")
def test_large_logits(impl, rand, expect):
    """Large logits do not overflow, and a batch of one keeps its axis."""
    expect.call(impl.verbalise, logits=rand(1, 7, shift=100), label_words=[[6, 0], [2, 3]])


@exercise("cloze_probabilities")
def test_gap_at_either_end(impl, rand, expect):
    """The gap may be first or last, mask_id may be 0, and a batch of one keeps its axis."""
    for places in ([[0], [4]], [[2]]):
        logits, ids = rand(len(places), 5, 9), with_gaps(rand, places, length=5, mask_id=0)
        expect.call(impl.cloze_probabilities, logits, ids, 0, [[2, 7], [4], [1]])


@exercise("calibrate")
def test_one_content_free_input(impl, rand, expect):
    """One content-free input is enough, however strong its preference."""
    content_free = (rand(1, 2, scale=0.3) + torch.tensor([0, 4])).softmax(-1)
    expect.call(impl.calibrate, probabilities=rand(3, 2).softmax(-1), content_free=content_free)


@exercise("extract_answer")
def test_other_markers(impl, rand, expect):
    """Any marker works as plain text, and the answer may be on a later line."""
    n = rand.integer(20, 90)
    for marker in ("####", "(answer?)"):
        solution = f"A: 3\n{marker}\n{n} or 4"
        expect.call(impl.extract_answer, solution=solution, marker=marker)


@exercise("extract_answer")
def test_edges_of_numbers(impl, rand, expect):
    """Zero, several commas, and punctuation around a number are handled."""
    n = rand.integer(200, 900)
    for solution in ("A:0", f"A: 1,{n},000", f"A: {n}, 5", f"A: - {n}", "8, so x=-0.5, yes", ""):
        expect.call(impl.extract_answer, solution=solution)


@exercise("majority_vote")
def test_many_votes(impl, rand, expect):
    """Long lists are counted right, and so are lists without any agreement."""
    expect.call(impl.majority_vote, answers=rand.choices([-2.0, 0.5, 0.75, 9.0, None], 15))
    expect.call(impl.majority_vote, answers=[None, 5.0, 8.0, 1.0])


@exercise("SoftPrompt")
def test_single_vector(impl, rand, expect):
    """A prompt of one vector works for batches of any size."""
    prompt = rand.weights(impl.SoftPrompt(torch.zeros(1, 3)))
    for batch in (4, 1):
        expect.with_gradients(prompt, embedded=rand(batch, 5, 3), keep=rand.mask(batch, 5))


@exercise("LoRALinear")
def test_square_layer_without_bias(impl, rand, expect):
    """A square layer without a bias works, also on a single vector."""
    layer = rand.weights(lora(impl, 5, 5, rank=4, alpha=10.0, bias=False))
    expect.with_gradients(layer, x=rand(5))
    expect.call(layer.merged_weight)


@exercise("reward_loss")
def test_one_pair(impl, rand, expect):
    """A single pair works."""
    expect.with_gradients(impl.reward_loss, chosen=rand(1, shift=-2), rejected=rand(1, shift=2))


@exercise("dpo_loss")
def test_long_answers(impl, rand, expect):
    """Log-probabilities far below 0 work, with the default beta and with a large one."""
    expect.with_gradients(impl.dpo_loss, *rand(4, 5, scale=8, shift=-150))
    chosen, *others = rand(4, 3, shift=-20)
    expect.with_gradients(impl.dpo_loss, chosen - 100, *others, beta=2.0)
