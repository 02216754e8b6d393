"""Prompting, light tuning and preference losses against independent oracles."""

import math
import random
import statistics

import pytest
import torch
from sklearn.neighbors import NearestNeighbors
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref import pretrained
from dl4nlp_ref.demonstrations import bm25_scores, nearest_demonstrations
from dl4nlp_ref.label_scoring import (
    calibrate,
    cloze_probabilities,
    continuation_log_prob,
    label_scores,
    verbalise,
)
from dl4nlp_ref.light_tuning import LoRALinear, SoftPrompt
from dl4nlp_ref.preferences import dpo_loss, reward_loss
from dl4nlp_ref.prompts import few_shot_prompt, text_to_text
from dl4nlp_ref.self_consistency import extract_answer, majority_vote


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_prompt_followed_by_its_label_is_the_start_of_the_next_prompt():
    template = "Q: {text}\nA: {label}"
    answered = few_shot_prompt(template, [], "1+1", "Add.") + " 2"
    assert few_shot_prompt(template, [("1+1", "2")], "2+2", "Add.") == answered + "\n\nQ: 2+2\nA:"


def test_similarities_from_0_to_5_become_26_strings():
    targets = {text_to_text("stsb", "", n / 100)[1] for n in range(501)}
    assert targets == {f"{whole}.{tenth}" for whole in range(5) for tenth in "02468"} | {"5.0"}


def test_nearest_demonstrations_are_sklearns_neighbours_in_reverse():
    queries, pool = torch.randn(6, 5), torch.randn(40, 5)
    _, theirs = NearestNeighbors(n_neighbors=4, metric="cosine").fit(pool).kneighbors(queries)
    assert nearest_demonstrations(queries, pool, 4).tolist() == theirs[:, ::-1].tolist()


def test_bm25_on_an_example_by_hand():
    # The idf is ln(1 + 1.5 / 2.5), and the lengths are 1.5, 0.5 and 1 times their mean.
    scores = bm25_scores(["a"], [["a", "a", "b"], ["a"], ["b", "c"]], k1=2, b=1)
    assert_close(scores, math.log(1.6) * torch.tensor([6 / 5, 3 / 2, 0]))


def test_continuation_log_prob_is_minus_the_summed_loss_of_transformers():
    from transformers.loss.loss_utils import ForCausalLMLoss

    logits, ids = torch.randn(1, 6, 9), torch.randint(9, (1, 6))
    scored = torch.arange(6)[None] >= 2
    theirs = ForCausalLMLoss(logits, ids.masked_fill(~scored, -100), vocab_size=9)
    assert_close(continuation_log_prob(logits, ids, scored)[0], -4 * theirs)


def test_label_scores_follow_the_chain_rule_one_token_at_a_time():
    model, prompt, labels = pretrained.toy(causal=True)[0], [7, 8], [[5], [9, 0, 4]]

    def step(before, token):
        return model(torch.tensor([prompt + before]))[0, -1].softmax(-1)[token].log()

    theirs = [sum(step(label[:t], token) for t, token in enumerate(label)) for label in labels]
    assert_close(label_scores(model, prompt, labels), torch.stack(theirs))


def test_verbalise_is_the_softmax_conditioned_on_a_label_word():
    logits = torch.randn(3, 8)
    p = logits.softmax(-1)
    assert_close(verbalise(logits, [[1, 4], [6]])[:, 1], p[:, 6] / p[:, [1, 4, 6]].sum(-1))


def test_a_cloze_is_read_at_each_rows_gap():
    logits, ids = torch.randn(2, 3, 5), torch.tensor([[0, 1, 4], [4, 2, 3]])
    theirs = logits[[0, 1], [2, 0], :2].softmax(-1)
    assert_close(cloze_probabilities(logits, ids, 4, [[0], [1]]), theirs)


def test_calibration_undoes_a_bias_on_the_logits():
    logits, bias = torch.randn(5, 3), torch.randn(1, 3)
    assert_close(calibrate((logits + bias).softmax(-1), bias.softmax(-1)), logits.softmax(-1))


@pytest.mark.parametrize("number", [0, -3, 1234567, 0.25, -1200.5])
def test_extract_answer_reads_what_python_formats(number):
    assert extract_answer(f"2 + 2 = 4\nA: {number:,} in 9 days.") == number


def test_majority_vote_is_the_mode_of_the_standard_library():
    rng = random.Random(0)
    ballots = [rng.choices([0.0, 1.0, 2.0], k=6) for _ in range(50)]
    assert [*map(majority_vote, ballots)] == [*map(statistics.mode, ballots)]


def test_a_soft_prompt_of_embeddings_acts_like_their_tokens():
    model = pretrained.toy(causal=False)[0]
    ids, keep = pretrained.pad([[5, 6, 7], [8]])
    soft = SoftPrompt(model.embedding.weight[[20, 21]])
    theirs = model(*pretrained.pad([[20, 21, 5, 6, 7], [20, 21, 8]]))
    assert_close(model(*soft(model.embedding(ids), keep)), theirs)


def test_lora_equals_a_linear_layer_with_the_merged_weight():
    layer, x = LoRALinear(nn.Linear(6, 4), rank=2, alpha=5.0), torch.randn(3, 6)
    nn.init.normal_(layer.up)
    assert_close(layer(x), nn.functional.linear(x, layer.merged_weight(), layer.base.bias))


def test_only_loras_two_factors_get_a_gradient():
    layer = LoRALinear(nn.Linear(6, 4), rank=2, alpha=5.0)
    layer(torch.randn(6)).sum().backward()
    assert {name for name, p in layer.named_parameters() if p.grad is not None} == {"down", "up"}


def test_reward_loss_is_the_cross_entropy_of_choosing_the_first():
    rewards = 50 * torch.randn(9, 2)
    theirs = nn.functional.cross_entropy(rewards, torch.zeros(9, dtype=torch.long))
    assert_close(reward_loss(*rewards.T), theirs)


def test_dpo_at_the_best_policy_for_a_reward_is_that_rewards_loss():
    rewards, frozen, beta = torch.randn(7, 5), torch.randn(7, 5).log_softmax(-1), 0.3
    best = (frozen + rewards / beta).log_softmax(-1)
    assert_close(dpo_loss(*best.T[:2], *frozen.T[:2], beta), reward_loss(*rewards.T[:2]))
