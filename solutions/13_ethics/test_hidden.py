"""Edges and properties beyond the public tests, which the grader runs on secret inputs too."""

import pytest
import torch

from test_public import example_gradients, exercise, people, scores, word_pairs


def lookup(table):
    """The function green, from a row of booleans for each previous token."""
    rows = dict(enumerate(table))
    return lambda previous: rows[previous].clone()


@exercise("association")
@pytest.mark.parametrize(("n", "k", "m"), [(1, 1, 2), (4, 4, 4)])
def test_association_of_other_sizes(impl, rand, expect, n, k, m):
    """A set may have one word, all sizes may be equal, and vectors may be short."""
    words, a = rand.uniform(n, 4, low=0.1, high=0.5), rand.uniform(k, 4, low=0.2)
    expect.call(impl.association, words=words, a=a, b=-rand.uniform(m, 4, low=0.2))


@exercise("effect_size")
def test_effect_size_of_small_scores(impl, rand, expect):
    """The scale of the scores does not matter, and a set may have one word."""
    x, y = rand.uniform(1, low=-2e-3, high=-1e-3), rand.uniform(6, high=2e-3)
    expect.call(impl.effect_size, x=x, y=y)


@exercise("permutation_test")
@pytest.mark.parametrize(("n", "m", "shift"), [(5, 3, 1), (4, 4, -2), (1, 2, 0)])
def test_all_splits_of_any_scores(impl, rand, expect, n, m, shift):
    """Either set may be the larger one, or have the higher scores."""
    expect.call(impl.permutation_test, x=scores(rand, n, shift), y=scores(rand, m))


@exercise("permutation_test")
def test_given_splits_of_many_scores(impl, rand, expect):
    """Orders work for more scores, and the p-value is above 0 even without a hit."""
    orders = torch.tensor([rand.shuffled(range(11)) for _ in range(30)])
    expect.call(impl.permutation_test, x=scores(rand, 6, 1), y=scores(rand, 5), orders=orders)
    backwards = torch.arange(11).flip(0)[None]
    expect.call(impl.permutation_test, x=scores(rand, 6, 9), y=scores(rand, 5), orders=backwards)


@exercise("bias_direction")
@pytest.mark.parametrize(("n", "d"), [(1, 5), (7, 3), (4, 4)])
def test_bias_direction_of_other_sizes(impl, rand, expect, n, d):
    """There may be one pair, more pairs than dimensions, or as many."""
    first, second = word_pairs(rand, n, d)
    expect.call(impl.bias_direction, first=second, second=first)


@exercise("bias_direction")
@pytest.mark.parametrize("shift", [0, 2])
def test_one_pair_outweighs_the_others(impl, rand, expect, shift):
    """The means decide the sign, even if they lie close and most pairs point the other way."""
    second = rand(3, 2)
    step = 0.2 * torch.tensor([[-1.0, -0.5], [6.0, 2.0], [-1.0, -1.0]])
    expect.call(impl.bias_direction, first=second + step.roll(shift, 0), second=second)


@exercise("project_out")
@pytest.mark.parametrize("shape", [(4,), (4, 4), (2, 1, 4)])
def test_project_out_of_any_shape(impl, rand, expect, shape):
    """There may be any number of leading axes, and the direction may be short."""
    expect.call(
        impl.project_out, vectors=rand(*shape), direction=rand.uniform(4, low=-0.4, high=-0.1)
    )


@exercise("parity_gap")
def test_parity_gap_of_any_decisions(impl, rand, expect):
    """Any number of groups works, also one, and a group may have no positive decision."""
    rows = [(group, True, rand.integer(1, 9), rand.integer(1, 9)) for group in (-1, 3, 4)]
    for chosen in (rows, rows[:1], [*rows, (8, True, 0, 2)]):
        predicted, _, groups = people(rand, *chosen)
        expect.call(impl.parity_gap, predicted=predicted, groups=groups)


@exercise("equalised_odds_gap")
def test_equalised_odds_gap_of_any_decisions(impl, rand, expect):
    """Several groups work, and one of them may lack gold negatives."""
    cells = [(group, label) for group in (1, 4, 6) for label in (True, False)]
    for chosen in (cells, cells[:-1]):
        rows = [(*cell, rand.integer(1, 9), rand.integer(1, 9)) for cell in chosen]
        predicted, gold, groups = people(rand, *rows)
        expect.call(impl.equalised_odds_gap, predicted=predicted, gold=gold, groups=groups)


@exercise("swap_words")
def test_swap_words_in_any_text(impl, rand, expect):
    """Words may have accents, digits or mixed case, and texts and pairs may be empty."""
    pairs = [("fiancé", "fiancée"), ("sir", "madam"), ("sir", "dame"), ("i", "we")]
    words = ["Fiancé", "fiancée", "SIR", "sIR", "SiR", "sir2", "sir_", "Dame", "madam", "I", "Dog"]
    gaps = rand.choices([" ", "-", ".\n", "'", "\t "], len(words))
    text = "".join(map(str.__add__, rand.shuffled(words), gaps))
    expect.call(impl.swap_words, text=text, pairs=pairs)
    expect.call(impl.swap_words, text=text, pairs=[])
    expect.call(impl.swap_words, text="", pairs=pairs)


@exercise("counterfactual_gaps")
def test_counterfactual_gaps_with_any_mask(impl, rand, expect):
    """keep may be False anywhere, and logits may be large."""
    logits, ids = rand(4, 2, 6, 3, scale=3, shift=100), rand.integers(4, 2, 6, high=3)
    expect.call(impl.counterfactual_gaps, logits=logits, ids=ids, keep=rand.mask(4, 2, 6))


@exercise("copied_share")
@pytest.mark.parametrize("n", [1, 2, 4])
def test_copied_share_of_any_text(impl, rand, expect, n):
    """Documents may be short or empty, and ids may have several digits."""
    documents = [rand.choices([1, 2, 12], length) for length in (14, 0, 3, 9)]
    generated = rand.choices([1, 2, 12, 21], 30, [3, 3, 3, 1])
    expect.call(impl.copied_share, generated=generated, documents=documents, n=n)


@exercise("copied_share")
def test_all_or_nothing_copied(impl, expect):
    """A text may be a whole document, and there may be no documents."""
    expect.call(impl.copied_share, generated=[4, 5, 6], documents=[[4, 5, 6]], n=3)
    expect.call(impl.copied_share, generated=[4, 5, 6], documents=[], n=2)


@exercise("exposure")
@pytest.mark.parametrize(("k", "m"), [(6, 40), (3, 3), (1, 1)])
def test_exposure_of_any_losses(impl, rand, expect, k, m):
    """There may be any number of canaries and decoys."""
    expect.call(impl.exposure, canaries=scores(rand, k, 5), decoys=scores(rand, m, 6))


@exercise("clip_per_example")
def test_clip_parameters_of_any_shape(impl, rand, expect):
    """A parameter may be a scalar or have many axes, and a batch may have one example."""
    gradients = [rand(3), rand(3, 3), rand(3, 2, 1, 3)]
    expect.call(impl.clip_per_example, gradients=gradients, max_norm=rand.number(0.5, 0.9))
    expect.call(impl.clip_per_example, gradients=[rand(1, 5, shift=3)], max_norm=2)


@exercise("private_gradient")
def test_private_gradient_with_other_options(impl, rand, expect):
    """A parameter may be a scalar, lot_size need not be whole, and sigma may be 0."""
    gradients, noise = [*example_gradients(rand, [2.0, 0.1]), rand(2)], [rand(2, 6), rand(4)]
    noise.append(rand(1)[0])
    for sigma in (0, rand.number(1.5, 2)):
        options = {"max_norm": 2.5, "sigma": sigma, "lot_size": 1.6}
        expect.call(impl.private_gradient, gradients=gradients, noise=noise, **options)


@exercise("add_watermark")
def test_add_watermark_with_any_lists(impl, rand, expect):
    """Any green lists work, also for a single text of one token."""
    green, delta = lookup(rand.mask(6, 6)), rand.number(2, 4)
    for batch, n in ((4, 3), (1, 1)):
        ids = rand.integers(batch, n, high=6)
        expect.call(impl.add_watermark, logits=rand(batch, 6), ids=ids, green=green, delta=delta)


@exercise("watermark_z")
def test_watermark_z_of_any_text(impl, rand, expect):
    """Any green lists and any gamma work, also for one pair or an empty text."""
    green = lookup(torch.tensor([rand.shuffled([True] * 3 + [False] * 2) for _ in range(5)]))
    for length in (18, 2, 0):
        expect.call(impl.watermark_z, ids=rand.choices(range(5), length), green=green, gamma=0.6)
