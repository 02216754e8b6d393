"""The public tests. The grader repeats them on other random inputs."""

import pytest
import torch

from autograder.suite import inside

exercise = pytest.mark.exercise

WORDS = ["a", "dull", "fine", "film", "plot", "with", "no", "heart"]
TEMPLATE = "Review: {text}\nIt was {label}"


def sentence(rand, length=4):
    return " ".join(rand.choices(WORDS, length))


def shots(rand, labels):
    return [(sentence(rand), label) for label in labels]


def causal_model(rand, vocabulary):
    """Its logits depend on the position, and on every token up to there."""
    table, places = rand(vocabulary, vocabulary), rand(16, vocabulary)
    return lambda ids: table[ids].cumsum(dim=1) + places[: ids.shape[1]]


def with_gaps(rand, places, length, mask_id):
    """Ids with mask_id at each row's list of places. The other ids lie on both sides of it."""
    ids = rand.integers(len(places), length, high=8)
    ids[ids == mask_id] = 8
    for row, gaps in enumerate(places):
        ids[row, gaps] = mask_id
    return ids


@inside
def lora(impl, d_in, d_out, rank, alpha, bias=True):
    return impl.LoRALinear(torch.nn.Linear(d_in, d_out, bias), rank, alpha)


@inside
def merged_gradients(impl, layer, upstream):
    return torch.autograd.grad((layer.merged_weight() * upstream).sum(), [layer.down, layer.up])


@exercise("few_shot_prompt")
def test_few_shot(impl, rand, expect):
    """The instruction, the demonstrations and the query follow in that order."""
    expect.call(
        impl.few_shot_prompt,
        template=TEMPLATE,
        demonstrations=shots(rand, ["good", "bad", "odd"]),
        query=sentence(rand),
        instruction="Judge each film.",
    )


@exercise("few_shot_prompt")
def test_zero_shot(impl, rand, expect):
    """Without demonstrations or an instruction, only the query's block is left."""
    expect.call(impl.few_shot_prompt, template=TEMPLATE, demonstrations=[], query=sentence(rand))


@exercise("few_shot_prompt")
def test_label_on_its_own_line(impl, rand, expect):
    """A line break before the label stays at the end of the prompt."""
    one, query = shots(rand, ["good"]), sentence(rand)
    expect.call(impl.few_shot_prompt, template="{text}\n{label}", demonstrations=one, query=query)


@exercise("text_to_text")
def test_single_text(impl, rand, expect):
    """A single text follows the task and a colon."""
    expect.call(impl.text_to_text, task="summarize", inputs=sentence(rand), target=sentence(rand))


@exercise("text_to_text")
def test_named_texts(impl, rand, expect):
    """Named texts keep the order of the dict."""
    inputs = {"premise": sentence(rand), "hypothesis": sentence(rand)}
    expect.call(impl.text_to_text, task="mnli", inputs=inputs, target="neutral")


@exercise("text_to_text")
def test_numeric_target(impl, rand, expect):
    """A number is rounded, up or down, to a multiple of 0.2, and has one decimal."""
    for target in (0.57, 3.27, 1.96, 4):
        expect.call(impl.text_to_text, task="stsb", inputs=sentence(rand), target=target)


@exercise("nearest_demonstrations")
def test_nearest(impl, rand, expect):
    """Only the direction of a vector counts, and the most similar comes last."""
    # Angles on a grid, with the queries a quarter step off it, keep the cosines apart.
    angles = 0.3 * torch.tensor([*rand.shuffled(list(range(11))), 2.25, 5.75, 8.25])
    lengths = 3 ** rand.uniform(14, 1, low=-3, high=3)
    vectors = lengths * torch.stack([angles.cos(), angles.sin()], dim=1)
    expect.call(impl.nearest_demonstrations, queries=vectors[11:], pool=vectors[:11], k=5)


@exercise("bm25_scores")
def test_bm25(impl, rand, expect):
    """Scores are right for documents of different lengths that repeat words."""
    documents = [rand.choices(WORDS, n) for n in (1, 9, 4, 2)] + [["rare", "film", "rare"]]
    expect.call(impl.bm25_scores, query=["rare", "film", "dull"], documents=documents)


@exercise("bm25_scores")
def test_bm25_options(impl, rand, expect):
    """k1 and b are used. A repeated word of the query counts twice, and an unknown one adds 0."""
    documents = [["plot", *rand.choices(WORDS, n)] for n in (7, 1, 3)] + [["no", "no", "no"]]
    query = ["plot", "no", "unknown", "plot"]
    expect.call(impl.bm25_scores, query=query, documents=documents, k1=0.7, b=0.4)


@exercise("continuation_log_prob")
def test_continuation(impl, rand, expect):
    """Values and gradients are right when each row scores other tokens."""
    scored = torch.tensor([[0, 0, 1, 1, 0], [0, 1, 1, 1, 1], [0, 0, 0, 0, 1]]).bool()
    logits, ids = rand(3, 5, 17, scale=2), rand.integers(3, 5, high=17)
    expect.with_gradients(impl.continuation_log_prob, logits=logits, ids=ids, scored=scored)


@exercise("continuation_log_prob")
def test_unlikely_continuation(impl, rand, expect):
    """A very unlikely token has a finite log-probability."""
    logits, ids = rand(2, 3, 6), rand.integers(2, 3, low=1, high=6)
    logits[..., 0] += 200
    scored = torch.tensor([[False, True, True], [False, True, False]])
    expect.call(impl.continuation_log_prob, logits=logits, ids=ids, scored=scored)


@exercise("label_scores")
def test_label_scores(impl, rand, expect):
    """Labels of different lengths are scored without the prompt's tokens or the padding."""
    model, prompt = causal_model(rand, 9), rand.choices(range(1, 9), 4)
    expect.call(impl.label_scores, model=model, prompt=prompt, labels=[[5, 2], [7], [3, 0, 8]])


@exercise("label_scores")
def test_label_scores_per_token(impl, rand, expect):
    """With per_token, each score is divided by the length of its own label."""
    model, labels = causal_model(rand, 7), [rand.choices(range(1, 7), n) for n in (4, 2)]
    expect.call(impl.label_scores, model=model, prompt=[6, 1, 3], labels=labels, per_token=True)


@exercise("verbalise")
def test_verbalise(impl, rand, expect):
    """Values and gradients are right when the classes have different numbers of words."""
    expect.with_gradients(impl.verbalise, logits=rand(4, 9), label_words=[[7, 2], [5], [0, 8, 3]])


@exercise("verbalise")
def test_unlikely_label_words(impl, rand, expect):
    """The classes can be compared even if the model much prefers some other word."""
    logits = rand(3, 6, shift=-120)
    logits[:, 2] = 0
    expect.call(impl.verbalise, logits=logits, label_words=[[4], [1, 5]])


@exercise("cloze_probabilities")
def test_cloze(impl, rand, expect):
    """Each row is read at its own gap."""
    logits, ids = rand(3, 6, 9), with_gaps(rand, [[4], [1], [2]], length=6, mask_id=3)
    words = [[6], [1, 5]]
    expect.call(impl.cloze_probabilities, logits=logits, ids=ids, mask_id=3, label_words=words)


@exercise("cloze_probabilities")
def test_cloze_needs_one_gap(impl, rand, expect):
    """A row with no gap, or with two, raises ValueError."""
    for places in ([[1], []], [[0, 2], [1]], [[0, 2], []]):
        ids = with_gaps(rand, places, length=4, mask_id=3)
        expect.raises(ValueError, impl.cloze_probabilities, rand(2, 4, 9), ids, 3, [[0], [1]])


@exercise("calibrate")
def test_calibrate(impl, rand, expect):
    """The mean of several content-free inputs is divided out."""
    probabilities, content_free = rand(5, 3).softmax(-1), rand(4, 3, scale=1.5).softmax(-1)
    expect.call(impl.calibrate, probabilities=probabilities, content_free=content_free)


@exercise("extract_answer")
def test_marked_answer(impl, rand, expect):
    """The answer is the first number after the last marker."""
    n = rand.integer(20, 90)
    expect.call(impl.extract_answer, solution=f"A: 11? No, 3 more. A: about {n} in 7 days.")


@exercise("extract_answer")
def test_unmarked_answer(impl, rand, expect):
    """Without a marker it is the last number, and without a number it is None."""
    n = rand.integer(20, 90)
    for solution in (f"Take 12 from 95, then 5, to get {n}.", "No idea.", "It is 5. A: unsure"):
        expect.call(impl.extract_answer, solution=solution)


@exercise("extract_answer")
def test_forms_of_numbers(impl, rand, expect):
    """Commas, decimals and signs are understood."""
    n = rand.integer(200, 900)
    for solution in (f"A: $1,{n}", "A: 2.75.", f"A: -{n}", f"Pages 10-{n}"):
        expect.call(impl.extract_answer, solution=solution)


@exercise("majority_vote")
def test_majority(impl, rand, expect):
    """The most frequent answer wins, even if it is 0 or has under half of the votes."""
    a, b, c = (rand.integer(1, 9) + tens for tens in (10.0, 20.0, 30.0))
    for answers in ([a, b, c, b, 4.0], [a, 0.0, 0.0, c]):
        expect.call(impl.majority_vote, answers=answers)


@exercise("majority_vote")
def test_tied_vote(impl, rand, expect):
    """A tie goes to the answer that appears first."""
    a, b, c = (rand.integer(1, 9) + tens for tens in (10.0, 20.0, 30.0))
    expect.call(impl.majority_vote, answers=[b, a, a, c, b, c])


@exercise("majority_vote")
def test_missing_answers(impl, expect):
    """None gets no votes, and is the result only if there is nothing else."""
    for answers in ([None, None, 6.0], [None], []):
        expect.call(impl.majority_vote, answers=answers)


@exercise("SoftPrompt")
def test_soft_prompt(impl, rand, expect):
    """The prompt stands before every row, is never masked, and gets a gradient."""
    prompt = rand.weights(impl.SoftPrompt(torch.zeros(2, 5)))
    keep = torch.arange(4) < torch.tensor([[4], [1], [3]])
    expect.with_gradients(prompt, embedded=rand(3, 4, 5), keep=keep)


@exercise("LoRALinear")
def test_lora(impl, rand, expect):
    """Values and gradients are right once the correction is not zero."""
    expect.with_gradients(rand.weights(lora(impl, 6, 5, rank=2, alpha=3.0)), x=rand(3, 4, 6))


@exercise("LoRALinear")
def test_merged_weight(impl, rand, expect):
    """The merged weight holds the scaled correction, and the layer stays as it was."""
    layer = rand.weights(lora(impl, 4, 7, rank=3, alpha=1.2))
    expect.call(layer.merged_weight)
    expect.call(layer, x=rand(2, 4))
    expect(merged_gradients(impl, layer, rand(7, 4)), "the gradients of down and up")


@exercise("reward_loss")
def test_reward_loss(impl, rand, expect):
    """Values and gradients are right."""
    expect.with_gradients(impl.reward_loss, chosen=rand(7, shift=1), rejected=rand(7))


@exercise("reward_loss")
def test_distant_rewards(impl, rand, expect):
    """The loss is exact when the rewards are hundreds apart."""
    chosen = rand(3) + torch.tensor([-300, 0, 200])
    expect.with_gradients(impl.reward_loss, chosen=chosen, rejected=rand(3))


@exercise("dpo_loss")
def test_dpo(impl, rand, expect):
    """Values and gradients are right, and the frozen model gets none."""
    names = ["chosen", "rejected", "frozen_chosen", "frozen_rejected"]
    log_probs = dict(zip(names, rand(4, 6, scale=4, shift=-12), strict=True))
    expect.with_gradients(impl.dpo_loss, **log_probs, beta=0.4)
