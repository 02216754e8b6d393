"""The translator against torch's own routines, and its searches against trying everything."""

import itertools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from dl4nlp_ref.alignment import Scorer, additive_scores, attend, bilinear_scores, dot_scores
from dl4nlp_ref.translation_search import beam_search, decode_with_teacher, greedy_search
from dl4nlp_ref.translator import BOS, EOS, PAD, Decoder, Encoder, Translator, masked_loss

SOURCE = torch.tensor([[5, 3, EOS, PAD, PAD], [4, 4, 6, EOS, PAD], [EOS, PAD, PAD, PAD, PAD]])
TARGET = torch.tensor([[3, EOS, PAD], [4, 3, EOS], [EOS, PAD, PAD]])
each_kind = pytest.mark.parametrize("kind", ["none", "dot", "bilinear", "additive"])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def randomised(module):
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.8)
    return module.double()


def translator(kind="additive"):
    return randomised(Translator(n_source=7, n_target=5, d_embed=3, d=6, kind=kind))


def inputs(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_function(ours, theirs, of):
    upstream = torch.randn_like(ours)
    assert_close(ours, theirs)
    assert_close(
        *(torch.autograd.grad(out, of, upstream, retain_graph=True) for out in (ours, theirs))
    )


def all_pairs(queries, keys):
    n, m = queries.shape[1], keys.shape[1]
    return queries[:, :, None].expand(-1, -1, m, -1), keys[:, None].expand(-1, n, -1, -1)


def test_attending_by_dot_scores_is_torchs_attention():
    q, k, v = of = inputs((3, 2, 4), (3, 5, 4), (3, 5, 6))
    theirs = nn.functional.scaled_dot_product_attention(q, k, v, (SOURCE != PAD)[:, None])
    assert_same_function(attend(dot_scores(q, k), v, SOURCE != PAD)[0], theirs, of)


def test_bilinear_scores_are_torchs():
    q, k, w = of = inputs((3, 2, 4), (3, 5, 6), (4, 6))
    theirs = nn.functional.bilinear(*all_pairs(q, k), w[None])[..., 0]
    assert_same_function(bilinear_scores(q, k, w), theirs, of)


def test_additive_scores_are_a_network_on_every_pair():
    q, k = of = inputs((3, 2, 4), (3, 5, 6))
    first, second = nn.Linear(10, 7, bias=False), nn.Linear(7, 1, bias=False)
    theirs = nn.Sequential(first, nn.Tanh(), second).double()(torch.cat(all_pairs(q, k), dim=-1))
    ours = additive_scores(q, k, first.weight.T, second.weight[0])
    assert_same_function(ours, theirs[..., 0], of)


def test_a_scorer_refuses_an_unknown_kind():
    with pytest.raises(ValueError, match="'cosine' is not one of"):
        Scorer("cosine", 4)


def test_without_attention_every_real_word_gets_the_same_weight():
    _, weights = translator("none")(SOURCE, TARGET)
    keep = (SOURCE != PAD).double()
    assert_close(weights, (keep / keep.sum(1, keepdim=True))[:, None].expand(-1, 3, -1))


def test_the_encoder_reads_each_sentence_as_if_it_had_no_padding():
    encoder = randomised(Encoder(7, 3, 6))
    for ids, memory, state in zip(SOURCE, *encoder(SOURCE), strict=True):
        outputs, _ = encoder.gru(encoder.embed(ids[ids != PAD]))
        assert_close(memory, nn.functional.pad(outputs, (0, 0, 0, 5 - len(outputs))))
        assert_close(state, encoder.bridge(torch.cat([outputs[-1, :3], outputs[0, 3:]])).tanh())


def test_a_decoder_step_is_a_gru_cell_and_torchs_attention():
    decoder, cell = randomised(Decoder(5, 3, 6, "dot")), nn.GRUCell(3, 6).double()
    cell.load_state_dict({name[:-3]: w for name, w in decoder.gru.state_dict().items()})
    state, memory = of = inputs((3, 6), (3, 5, 6))
    query, keep = cell(decoder.embed(TARGET[:, 0]), state)[:, None], SOURCE != PAD
    context = nn.functional.scaled_dot_product_attention(query, memory, memory, keep[:, None])
    theirs = decoder.predict(decoder.combine(torch.cat([query, context], dim=-1)).tanh())
    assert_same_function(decoder(TARGET[:, :1], state, memory, keep)[0], theirs, of)


def test_the_masked_loss_is_torchs_with_an_ignored_index():
    (logits,) = inputs((3, 3, 5))
    theirs = nn.functional.cross_entropy(logits.mT, TARGET, ignore_index=PAD)
    assert_same_function(masked_loss(logits, TARGET), theirs, logits)


@each_kind
def test_forcing_step_by_step_is_the_pass_over_the_whole_target(kind):
    model = translator(kind)
    stepped = decode_with_teacher(*model.start(SOURCE), TARGET, torch.ones_like(TARGET).bool())
    assert_same_function(stepped, model(SOURCE, TARGET)[0], list(model.parameters()))


def test_never_forcing_is_greedy_search():
    model, blank = translator(), torch.zeros(3, 6, dtype=torch.long)
    guesses = decode_with_teacher(*model.start(SOURCE), blank, blank.bool()).argmax(-1).tolist()
    until_eos = [list(itertools.takewhile(lambda i: i != EOS, row)) for row in guesses]
    assert greedy_search(*model.start(SOURCE), max_length=6) == until_eos


def test_a_beam_of_one_is_greedy_search():
    model = translator()
    alone = [beam_search(*model.start(row[None]), width=1, max_length=6)[0][0] for row in SOURCE]
    assert alone == greedy_search(*model.start(SOURCE), max_length=6)


@pytest.mark.parametrize("alpha", [0.0, 0.7])
def test_a_beam_that_drops_nothing_ranks_every_sentence(alpha):
    model, words = translator(), [i for i in range(5) if i != EOS]
    ranking = []
    for ids in (list(p) for n in range(4) for p in itertools.product(words, repeat=n)):
        target = torch.tensor([[*ids, EOS][:3]])
        logits = model(SOURCE[:1], target)[0]
        log_p = torch.distributions.Categorical(logits=logits).log_prob(target).sum().item()
        ranking.append((ids, log_p / target.numel() ** alpha))
    ranking.sort(key=lambda entry: -entry[1])
    found = beam_search(*model.start(SOURCE[:1]), width=999, max_length=3, alpha=alpha)
    assert found == [(ids, pytest.approx(score)) for ids, score in ranking]


def test_a_beam_finds_the_sentence_that_greedy_search_misses():
    a, the, dog = 3, 4, 5
    table = torch.full((6, 6), 1e-9)
    table[BOS, [a, the, dog]] = torch.tensor([0.5, 0.4, 0.1])
    table[a, [dog, EOS, a, the, PAD]] = torch.tensor([0.3, 0.2, 0.18, 0.17, 0.15])
    table[the, [dog, EOS, a]] = torch.tensor([0.5, 0.4, 0.1])
    table[dog, EOS] = 1

    def step(tokens, state):
        return table[tokens].log(), state

    assert greedy_search(step, torch.zeros(1), max_length=3) == [[a, dog]]
    best = beam_search(step, torch.zeros(1), width=2, max_length=3)[:2]
    assert [ids for ids, _ in best] == [[the, dog], [the]]
