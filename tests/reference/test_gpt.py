"""GPT-2, its objectives and its generation against transformers, torch and SciPy."""

import json
import math

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from scipy.stats import linregress
from torch.testing import assert_close

from dl4nlp_ref import lm_objectives as objectives
from dl4nlp_ref.generation import generate, sampling_distribution, top_k_filter, top_p_filter
from dl4nlp_ref.gpt2_checkpoint import load_gpt2, load_gpt2_tokeniser
from dl4nlp_ref.lm_scaling import fit_scaling_law, sliding_perplexity

KEEP = torch.arange(7) >= torch.tensor([[0], [2], [5]])
IDS = torch.randint(31, (3, 7), generator=torch.Generator().manual_seed(0))
PUBLISHED = "openai-community/gpt2"


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def oracle():
    torch.manual_seed(0)
    sizes = {"vocab_size": 31, "n_positions": 24, "n_embd": 12, "n_head": 3, "n_layer": 2}
    config = transformers.GPT2Config(
        **sizes, layer_norm_epsilon=1e-2, bos_token_id=None, eos_token_id=None
    )
    model = transformers.GPT2LMHeadModel(config).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return model


@pytest.fixture
def folder(oracle, tmp_path):
    oracle.save_pretrained(tmp_path)
    return tmp_path


@pytest.fixture
def model(folder):
    return load_gpt2(str(folder))


def their_logits(oracle, ids, keep):
    positions = (keep.cumsum(1) - 1).clamp(min=0)
    return oracle(ids, attention_mask=keep.long(), position_ids=positions).logits


def their_tokens(oracle, ids, keep, steps, **options):
    output = oracle.generate(
        ids, attention_mask=keep.long(), max_new_tokens=steps, do_sample=False, **options
    )
    return output[:, ids.shape[1] :]


def test_the_causal_mask_without_padding_is_torchs():
    theirs = torch.nn.Transformer.generate_square_subsequent_mask(7) == 0
    assert torch.equal(objectives.causal_mask(KEEP[:1], 7)[0], theirs)


def test_the_prefix_mask_runs_from_causal_to_full():
    empty, whole = (objectives.prefix_mask(KEEP, torch.full((3,), n)) for n in (0, 7))
    assert torch.equal(empty, objectives.causal_mask(KEEP, 7))
    assert torch.equal(whole, objectives.full_mask(KEEP))


def test_the_masked_loss_is_torchs_with_ignored_labels():
    logits = torch.randn(3, 7, 31)
    theirs = torch.nn.functional.cross_entropy(logits.mT, IDS.masked_fill(~KEEP, -100))
    assert_close(objectives.masked_lm_loss(logits, IDS, KEEP), theirs)


def test_the_prefix_loss_is_that_of_transformers_with_ignored_labels(oracle):
    theirs = oracle(IDS, labels=IDS.masked_fill(~KEEP, -100))
    ours = objectives.prefix_lm_loss(theirs.logits, IDS, IDS >= 0, torch.tensor([0, 2, 5]))
    assert_close(ours, theirs.loss)


def test_logits_agree_with_transformers_on_a_left_padded_batch(model, oracle):
    assert_close(model(IDS, KEEP)[0][KEEP], their_logits(oracle, IDS, KEEP)[KEEP])


def test_the_tied_embeddings_get_the_gradient_that_they_get_in_transformers(model, oracle):
    ours = objectives.causal_lm_loss(model(IDS)[0], IDS, IDS >= 0)
    assert_close(
        torch.autograd.grad(ours, model.token_embedding.weight),
        torch.autograd.grad(oracle(IDS, labels=IDS).loss, oracle.transformer.wte.weight),
    )


def test_left_padding_changes_nothing(model):
    assert_close(model(IDS, KEEP)[0][1:2, 2:], model(IDS[1:2, 2:])[0])


@pytest.mark.parametrize("ends", [range(1, 8), (3, 6, 7)])
def test_the_cache_equals_recomputation(model, ends):
    pieces, cache = [], None
    for start, end in zip([0, *ends], ends, strict=False):
        logits, cache = model(IDS[:, start:end], KEEP[:, :end], cache)
        pieces.append(logits)
    assert_close((torch.cat(pieces, 1), cache), model(IDS, KEEP))


def test_a_cache_is_left_as_it_was(model):
    _, cache = model(IDS[:, :4])
    model(IDS[:, 4:], cache=cache)
    assert_close(cache, model(IDS[:, :4])[1], rtol=0, atol=0)


def test_greedy_tokens_are_those_of_transformers(model, oracle):
    assert torch.equal(generate(model, IDS, 12, KEEP), their_tokens(oracle, IDS, KEEP, 12))


def test_rows_end_as_they_do_in_transformers(model, oracle):
    for end in generate(model, IDS, 12, KEEP).unique().tolist():
        theirs = their_tokens(oracle, IDS, KEEP, 12, eos_token_id=end, pad_token_id=end)
        assert torch.equal(generate(model, IDS, 12, KEEP, end_id=end), theirs)


@pytest.mark.parametrize("k", [1, 7, 99])
def test_top_k_is_that_of_transformers(k):
    logits = torch.randn(6, 40)
    assert torch.equal(top_k_filter(logits, k), transformers.TopKLogitsWarper(k)(None, logits))


@pytest.mark.parametrize("p", [1e-9, 0.3, 0.9, 1.0])
@pytest.mark.parametrize("leading", [(), (6,), (2, 3, 4)])
def test_top_p_is_that_of_transformers_for_any_leading_axes(p, leading):
    logits = torch.randn(*leading, 40)
    theirs = transformers.TopPLogitsWarper(p)(None, logits.view(-1, 40))
    assert torch.equal(top_p_filter(logits, p), theirs.view_as(logits))


def test_the_sampling_distribution_is_that_of_transformers(oracle):
    options = {"temperature": 1.7, "top_k": 9, "top_p": 0.8}
    theirs = oracle.generate(
        IDS,
        max_new_tokens=1,
        do_sample=True,
        output_scores=True,
        return_dict_in_generate=True,
        **options,
    )
    ours = sampling_distribution(oracle(IDS).logits[:, -1], **options)
    assert_close(ours, theirs.scores[0].softmax(-1))


@pytest.mark.parametrize(("window", "stride"), [(24, 5), (8, 7), (6, 2), (2, 1)])
def test_perplexity_is_that_of_scoring_each_token_by_itself(model, oracle, window, stride):
    text, losses = IDS.flatten(), []
    for t in range(1, len(text)):
        start = next(start for start in range(0, t, stride) if t < start + window)
        losses.append(-oracle(text[None, start:t]).logits[0, -1].log_softmax(0)[text[t]].item())
    theirs = math.exp(sum(losses) / len(losses))
    assert sliding_perplexity(model, text, window, stride) == pytest.approx(theirs, rel=1e-5)


def test_a_power_law_is_scipys_line_through_the_logarithms():
    sizes, losses = [10, 300, 2000, 10**5], [5.0, 3.9, 3.7, 2.4]
    line = linregress([math.log(n) for n in sizes], [math.log(loss) for loss in losses])
    theirs = 0, math.exp(line.intercept), -line.slope
    assert fit_scaling_law(sizes, losses) == pytest.approx(theirs)


def test_a_law_with_a_floor_is_recovered():
    sizes = [10**n for n in range(6, 11)]
    losses = [1.7 + 400 / size**0.34 for size in sizes]
    floors = [i / 10 for i in range(30)]
    assert fit_scaling_law(sizes, losses, floors) == pytest.approx((1.7, 400, 0.34))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model(IDS.repeat(1, 4)), "28 tokens"),
        (lambda model: model(IDS, KEEP, model(IDS)[1]), "cached tokens"),
        (lambda model: model(IDS, KEEP.long()), "boolean"),
        (lambda model: generate(model, IDS, 2, KEEP.flip(1)), "on the left"),
        (lambda model: generate(model, IDS[:, :0], 2), "real token"),
        (lambda model: generate(model, IDS, 2, temperature=-1), "temperature"),
        (lambda model: generate(model, IDS, 2, temperature=1, top_k=0), "at least 1"),
        (lambda model: generate(model, IDS, 2, temperature=1, top_p=90), "at most 1"),
        (lambda model: sliding_perplexity(model, IDS[0], 4, 4), "stride"),
        (lambda model: fit_scaling_law([1, 2], [3, 2], [2]), "below all"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cause(model, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(model)


def test_half_precision_weights_without_a_prefix_load(folder, model, tmp_path_factory):
    other = tmp_path_factory.mktemp("half")
    tensors = load_file(folder / "model.safetensors")
    halves = {name.removeprefix("transformer."): t.half() for name, t in tensors.items()}
    save_file(halves, other / "model.safetensors")
    (other / "config.json").write_bytes((folder / "config.json").read_bytes())
    assert_close(load_gpt2(other).state_dict(), model.state_dict(), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "bert"}, "model_type = bert"),
        ({"activation_function": "relu"}, "needs gelu_new"),
        ({"n_layer": 3}, "lacks the tensor h.2"),
    ],
)
def test_a_checkpoint_of_another_kind_is_refused(folder, change, cause):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        load_gpt2(folder)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no config\.json"):
        load_gpt2(tmp_path / "absent")


@pytest.fixture(scope="module")
def published():
    """Our model, theirs, and a left-padded batch with its keep."""
    tokeniser = transformers.AutoTokenizer.from_pretrained(PUBLISHED, padding_side="left")
    tokeniser.pad_token = tokeniser.eos_token
    texts = ["A language model assigns a probability to each", "Last night, I"]
    batch = tokeniser(texts, padding=True, return_tensors="pt")
    theirs = transformers.GPT2LMHeadModel.from_pretrained(PUBLISHED).eval()
    return load_gpt2(PUBLISHED), theirs, batch.input_ids, batch.attention_mask.bool()


@pytest.mark.download
@torch.no_grad()
def test_published_logits_agree_to_a_ten_thousandth_of_their_scale(published):
    model, oracle, ids, keep = published
    theirs = their_logits(oracle, ids, keep)[keep]
    assert_close(model(ids, keep)[0][keep], theirs, rtol=0, atol=1e-4 * theirs.abs().max().item())


@pytest.mark.download
def test_published_greedy_text_is_identical(published):
    model, oracle, ids, keep = published
    assert torch.equal(generate(model, ids, 24, keep), their_tokens(oracle, ids, keep, 24))


@pytest.mark.download
def test_the_published_tokeniser_is_that_of_transformers():
    text = "Zoë's  café\nsells 字."
    ours, theirs = load_gpt2_tokeniser(), transformers.AutoTokenizer.from_pretrained(PUBLISHED)
    assert ours.encode(text).ids == theirs.encode(text)
    assert ours.decode(theirs.encode(text)) == text
