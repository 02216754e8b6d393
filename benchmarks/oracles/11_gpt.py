from functools import partial
from tempfile import TemporaryDirectory

import torch
import transformers

from dl4nlp_ref.generation import generate, top_k_filter, top_p_filter
from dl4nlp_ref.gpt2_checkpoint import load_gpt2

NEW_TOKENS = 24


def cases():
    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for batch, vocab_size in ((2, 100), (8, 50257)):
        size, logits = f"{batch} x {vocab_size}", 3 * torch.randn(batch, vocab_size)
        theirs = partial(transformers.TopKLogitsWarper(40), None, logits)
        yield "top_k_filter", size, partial(top_k_filter, logits, 40), theirs
        theirs = partial(transformers.TopPLogitsWarper(0.9), None, logits)
        yield "top_p_filter", size, partial(top_p_filter, logits, 0.9), theirs

    tiny = {"vocab_size": 100, "n_embd": 32, "n_head": 4, "n_layer": 2}
    for name, sizes in (("tiny", tiny), ("GPT-2 size", {})):
        # Without an end token, both write the full number of tokens.
        config = transformers.GPT2Config(**sizes, bos_token_id=None, eos_token_id=None)
        with TemporaryDirectory() as folder:
            oracle = transformers.GPT2LMHeadModel(config).eval()
            oracle.save_pretrained(folder)
            ids = torch.randint(config.vocab_size, (1, 16))
            ours = partial(generate, load_gpt2(folder), ids, NEW_TOKENS)
            theirs = partial(oracle.generate, ids, max_new_tokens=NEW_TOKENS, do_sample=False)
            yield "generate", f"{name}, 16 + {NEW_TOKENS} tokens", ours, theirs
