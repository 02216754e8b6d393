import tempfile
from functools import partial

import torch
import transformers

from dl4nlp_ref.bert_checkpoints import load_encoder
from dl4nlp_ref.bert_pretraining import IGNORE, mlm_loss
from dl4nlp_ref.wordpiece import SPECIAL_TOKENS, Tokeniser

TINY = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 64, "vocab_size": 99}


def cases():
    transformers.logging.disable_progress_bar()
    for name, settings, batch, n in (("tiny", TINY, 2, 8), ("BERT-base", {}, 4, 64)):
        config = transformers.BertConfig(**settings)
        with tempfile.TemporaryDirectory() as folder:
            transformers.BertModel(config, add_pooling_layer=False).save_pretrained(folder)
            ours = load_encoder(folder)
            theirs = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False)
            ids, segments = torch.randint(99, (batch, n)), torch.randint(2, (batch, n))
            keep = torch.arange(n) < n - torch.arange(batch)[:, None]
            ours = torch.no_grad()(partial(ours, ids, segments, keep))
            theirs = torch.no_grad()(partial(theirs, ids, keep, segments))
            yield "Bert", f"{name}, {batch} x {n}", ours, theirs

        logits = torch.randn(batch, n, config.vocab_size)
        labels = ids.where(torch.arange(n) % 7 == 0, IGNORE)
        theirs = partial(torch.nn.functional.cross_entropy, logits.flatten(0, 1), labels.flatten())
        yield "mlm_loss", f"{name}, {batch} x {n}", partial(mlm_loss, logits, labels), theirs

    ours = Tokeniser([*SPECIAL_TOKENS, "the", "un", "##kind", "##ly", "cafe", "##s", ",", "."])
    theirs = transformers.BertTokenizer(vocab=ours.ids)
    for repeats in (2, 2000):
        text = "Unkindly, the cafés closed. " * repeats
        oracle = partial(theirs.encode, text, add_special_tokens=False)
        yield "Tokeniser.encode", f"{4 * repeats} words", partial(ours.encode, text), oracle
