"""Lecture 13's reference against scipy, scikit-learn, torch and exhaustive enumeration."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
import torch
from scipy import linalg, spatial, stats
from sklearn.decomposition import PCA
from sklearn.metrics import recall_score
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref import embedding_bias as bias
from dl4nlp_ref import fairness, privacy, watermark

PRONOUNS = [("he", "she"), ("his", "her"), ("him", "her")]


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64)


def scipy_p(x, y, **options):
    def statistic(x, y, axis):
        return x.mean(axis) - y.mean(axis)

    samples = x.numpy(), y.numpy()
    return stats.permutation_test(samples, statistic, alternative="greater", **options).pvalue


def test_association_agrees_with_scipys_cosine_distances():
    words, a, b = normal(5, 7), normal(3, 7), normal(4, 7)
    to_a, to_b = (spatial.distance.cdist(words, rows, "cosine").mean(1) for rows in (a, b))
    assert_close(bias.association(words, a, b).numpy(), to_b - to_a)


def test_effect_size_is_the_difference_of_mean_z_scores():
    x, y = normal(5), normal(8)
    z = stats.zscore(np.concatenate([x.numpy(), y.numpy()]), ddof=1)
    assert bias.effect_size(x, y) == pytest.approx(z[:5].mean() - z[5:].mean())


@pytest.mark.parametrize(("n", "m"), [(2, 2), (3, 6), (7, 4)])
@pytest.mark.parametrize("decimals", [0, 6], ids=["ties", "no ties"])
def test_the_exact_p_value_is_scipys(n, m, decimals):
    x, y = (normal(size).round(decimals=decimals) for size in (n, m))
    assert bias.permutation_test(x, y) == pytest.approx(scipy_p(x, y, n_resamples=np.inf))


def test_all_orders_give_the_exact_p_value_with_one_more_hit():
    x, y = normal(2), normal(3)
    orders = torch.tensor(list(itertools.permutations(range(5))))
    hits = 120 * scipy_p(x, y, n_resamples=np.inf)
    assert bias.permutation_test(x, y, orders) == pytest.approx((hits + 1) / 121)


def test_rounding_does_not_break_a_tie():
    x, y = torch.tensor([0.1, 0.2]), torch.tensor([0.3, 0.0])
    assert bias.permutation_test(x, y) == bias.permutation_test(y, x) == 4 / 6


@pytest.mark.parametrize(("n", "d"), [(1, 3), (4, 9), (12, 5)])
def test_bias_direction_is_scikit_learns_component_and_points_to_first(n, d):
    first, second = normal(n, d), normal(n, d)
    middle = (first + second) / 2
    component = PCA(1).fit(torch.cat([first - middle, second - middle]).numpy()).components_[0]
    sign = np.sign((first - second).mean(0).numpy() @ component)
    assert_close(bias.bias_direction(first, second).numpy(), sign * component)


def test_bias_direction_is_a_unit_vector_even_if_the_means_tie():
    first = torch.tensor([[3.0, 0.0], [-3.0, 0.0]])
    assert bias.bias_direction(first, 0 * first).abs().tolist() == [1, 0]


def test_project_out_projects_onto_scipys_null_space():
    vectors, direction = normal(2, 3, 5), normal(5)
    basis = torch.tensor(linalg.null_space(direction[None].numpy()))
    assert_close(bias.project_out(vectors, direction), vectors @ basis @ basis.T)


def test_parity_gap_is_the_range_of_scipys_binned_means():
    predicted, groups = torch.rand(90) < 0.4, torch.randint(4, (90,))
    rates = stats.binned_statistic(groups, predicted.double(), bins=range(5)).statistic
    assert fairness.parity_gap(predicted, 3 * groups - 2) == pytest.approx(np.ptp(rates))


@pytest.mark.parametrize("flip", [False, True])
def test_equalised_odds_gap_is_the_widest_range_of_scikit_learns_recalls(flip):
    (predicted, gold), groups = (torch.rand(2, 120) < 0.4) ^ flip, torch.randint(3, (120,))
    recalls = [
        recall_score(gold[groups == g], predicted[groups == g], average=None) for g in range(3)
    ]
    expected = np.ptp(recalls, axis=0).max()
    assert fairness.equalised_odds_gap(predicted, gold, groups) == pytest.approx(expected, abs=1e-6)


def test_a_perfect_classifier_has_equal_odds_but_not_parity():
    gold, groups = torch.tensor([1, 1, 1, 0, 1, 0, 0]).bool(), torch.tensor([0, 0, 0, 0, 1, 1, 2])
    assert fairness.equalised_odds_gap(gold, gold, groups) == 0
    assert fairness.parity_gap(gold, groups) == 0.75


def test_swap_words_on_every_short_text():
    by_hand = {"he": "she", "She": "He", "HER": "HIS", "him": "her", "the": "the", "hé": "hé"}
    for words in itertools.product(by_hand, repeat=3):
        expected = "{}, {}'{}".format(*map(by_hand.get, words))
        assert fairness.swap_words("{}, {}'{}".format(*words), PRONOUNS) == expected


def test_counterfactual_gaps_agree_with_torchs_distribution_on_unpadded_texts():
    logits, ids = 50 * normal(3, 2, 6, 7), torch.randint(7, (3, 2, 6))
    lengths = torch.tensor([[6, 4], [2, 5], [3, 3]])

    def log_prob(*text):
        n = lengths[text]
        steps = torch.distributions.Categorical(logits=logits[text][: n - 1])
        return steps.log_prob(ids[text][1:n]).sum()

    expected = torch.stack([log_prob(i, 0) - log_prob(i, 1) for i in range(3)])
    keep = torch.arange(6) < lengths[..., None]
    assert_close(fairness.counterfactual_gaps(logits, ids, keep), expected)


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_copied_share_counts_the_substrings_of_any_length_from_n(n):
    documents = ["00100", "", "101"]
    for text in map("".join, itertools.product("01", repeat=6)):
        spans = [(i, j) for i, j in itertools.combinations(range(7), 2) if j - i >= n]
        found = [(i, j) for i, j in spans if any(text[i:j] in doc for doc in documents)]
        expected = sum(any(i <= t < j for i, j in found) for t in range(6)) / 6
        assert privacy.copied_share(list(text), list(map(list, documents)), n) == expected


def test_exposure_agrees_with_scipys_ranks():
    canaries, decoys = torch.randint(9, (12,)).float(), torch.randint(1, 8, (31,)).float()
    ranks = [stats.rankdata([loss, *decoys.tolist()], "max")[0] for loss in canaries.tolist()]
    assert privacy.exposure(canaries, decoys).tolist() == pytest.approx(
        5 - np.log2(ranks), abs=1e-6
    )


def test_an_unlearned_canary_has_the_exposure_that_the_handout_states():
    assert privacy.exposure(normal(20_000), normal(20_000)).mean() == pytest.approx(1.44, abs=0.05)


def test_clipping_agrees_with_torch_on_each_example_alone():
    sizes = torch.tensor([0, 0.1, 1, 10])
    gradients = [
        torch.einsum("b,b...->b...", sizes, torch.randn(4, *s)) for s in ((), (3,), (2, 5))
    ]
    clipped = privacy.clip_per_example(gradients, 1.5)
    for i in range(4):
        parameters = [nn.Parameter(g[i].clone()) for g in gradients]
        for parameter, g in zip(parameters, gradients, strict=True):
            parameter.grad = g[i].clone()
        nn.utils.clip_grad_norm_(parameters, 1.5)
        assert_close([g[i] for g in clipped], [parameter.grad for parameter in parameters])


def test_without_clipping_and_noise_the_private_gradient_is_autograds():
    weight, x = normal(3).requires_grad_(), normal(5, 3)
    losses = (x @ weight).square()
    rows = [torch.autograd.grad(loss, weight, retain_graph=True)[0] for loss in losses]
    ours = privacy.private_gradient([torch.stack(rows)], [normal(3)], 1e6, sigma=0, lot_size=5)
    assert_close(ours, torch.autograd.grad(losses.mean(), weight))


def test_an_extreme_example_moves_the_private_gradient_by_max_norm_over_lot_size():
    batch, noise = normal(6, 4), [normal(4)]
    batch[0] *= 1e6
    with_it, without = (
        privacy.private_gradient([g], noise, 2, 1, 8)[0] for g in (batch, batch[1:])
    )
    assert (with_it - without).norm() == pytest.approx(2 / 8)


def test_the_noise_has_the_deviation_sigma_times_max_norm_over_lot_size():
    (noisy,) = privacy.private_gradient([torch.zeros(3, 10_000)], [normal(10_000)], 2, 1.5, 6)
    assert noisy.std() == pytest.approx(0.5, rel=0.03)


def test_a_green_list_depends_on_the_key_and_the_previous_token_only():
    cases = [(1, "a"), (1, "a"), (2, "a"), (1, "b")]
    first, *others = (watermark.green_list(previous, 200, 0.25, key) for previous, key in cases)
    assert [first.equal(other) for other in others] == [True, False, False]


def test_the_watermark_multiplies_the_odds_of_green_by_exp_delta():
    green = partial(watermark.green_list, vocab_size=20, gamma=0.25, key="k")
    marked = watermark.add_watermark(torch.zeros(1, 20), torch.tensor([[3, 9]]), green, math.log(6))
    assert marked.softmax(-1)[0, green(9)].sum() == pytest.approx(2 / 3)  # from 1:3 to 6:3


def test_z_squared_is_scipys_chi_square_on_a_text_without_repeats():
    green = partial(watermark.green_list, vocab_size=60, gamma=0.25, key="k")
    hits = sum(int(green(token - 1)[token]) for token in range(1, 60))
    expected = stats.chisquare([hits, 59 - hits], [59 / 4, 59 * 3 / 4]).statistic
    assert watermark.watermark_z(range(60), green, 0.25) ** 2 == pytest.approx(expected)


def test_z_has_mean_0_and_variance_1_over_all_green_lists():
    ids = [0, 1, 0, 1, 2, 0, 1]  # four distinct pairs, and two of them begin with 1
    z, chances = [], []
    for colours in itertools.product([True, False], repeat=4):
        table = torch.zeros(3, 3, dtype=torch.bool)
        table[[0, 1, 1, 2], [1, 0, 2, 0]] = torch.tensor(colours)
        z.append(watermark.watermark_z(ids, table.__getitem__, 0.3))
        chances.append(math.prod(0.3 if colour else 0.7 for colour in colours))
    assert [np.dot(chances, z), np.dot(chances, np.square(z))] == pytest.approx([0, 1])


def test_only_the_right_key_detects_a_watermark():
    right, wrong = (partial(watermark.green_list, vocab_size=99, gamma=1 / 3, key=k) for k in "ab")
    ids = torch.zeros(1, 1, dtype=torch.long)
    for _ in range(80):
        logits = watermark.add_watermark(torch.zeros(1, 99), ids, right, delta=2)
        ids = torch.cat([ids, torch.multinomial(logits.softmax(-1), 1)], dim=1)
    z_right, z_wrong = (watermark.watermark_z(ids[0].tolist(), g, 1 / 3) for g in (right, wrong))
    assert z_right > 4 > abs(z_wrong)
