"""A recurrent encoder and a decoder with attention. Dropout and input feeding are left out."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from dl4nlp_ref.alignment import Scorer, attend

PAD, BOS, EOS = 0, 1, 2

# step(tokens, state) reads one token for each row, (rows,), with the state (rows, ...).
# It returns the logits of the next token, (rows, n_words), and the new state.
Step = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


class Encoder(nn.Module):
    """Reads the source in both directions. Each has half of the width d, which must be even.

    >>> memory, state = Encoder(n_words=9, d_embed=5, d=2)(torch.tensor([[7, 4, PAD]]))
    >>> memory[0, 2].tolist(), state.shape
    ([0.0, 0.0], torch.Size([1, 2]))
    """

    def __init__(self, n_words: int, d_embed: int, d: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_words, d_embed)
        self.gru = nn.GRU(d_embed, d // 2, batch_first=True, bidirectional=True)
        self.bridge = nn.Linear(d, d)

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Embed the source, and run `gru` over the real words of each row only.

        source is (batch, m). Each row has at least one real id, and then only PAD. The rows come
        in any order, and all of them may be padded.

        Returns the memory (batch, m, d), which is the output of `gru` with zeros at the padding,
        and the decoder's first state (batch, d). That is tanh(bridge([right; left])), where right
        and left are the states of the two directions after each has read the whole sentence.
        """
        ### BEGIN SOLUTION
        lengths = (source != PAD).sum(dim=1).tolist()
        packed = pack_padded_sequence(
            self.embed(source), lengths, batch_first=True, enforce_sorted=False
        )
        outputs, (right, left) = self.gru(packed)  # right and left are (batch, d / 2)
        memory, _ = pad_packed_sequence(outputs, batch_first=True, total_length=source.shape[1])
        return memory, torch.tanh(self.bridge(torch.cat([right, left], dim=-1)))
        ### END SOLUTION


class Decoder(nn.Module):
    """Reads target tokens, and after each one attends to the memory and predicts the next.

    >>> decoder, keep = Decoder(n_words=9, d_embed=5, d=4, kind="dot"), torch.ones(1, 3).bool()
    >>> results = decoder(torch.tensor([[BOS]]), torch.zeros(1, 4), torch.ones(1, 3, 4), keep)
    >>> [tuple(result.shape) for result in results]
    [(1, 1, 9), (1, 4), (1, 1, 3)]
    """

    def __init__(self, n_words: int, d_embed: int, d: int, kind: str) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_words, d_embed)
        self.gru = nn.GRU(d_embed, d, batch_first=True)
        self.score = Scorer(kind, d)
        self.combine = nn.Linear(2 * d, d_embed)
        self.predict = nn.Linear(d_embed, n_words)

    def forward(
        self, tokens: Tensor, state: Tensor, memory: Tensor, keep: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Take n steps from state. With n = 1, this is one step of the decoder.

        tokens is (batch, n), and a PAD in it is read like any other token. state is (batch, d),
        memory is (batch, m, d), and keep is (batch, m), as for attend. The state s_t after reading
        token t is the query. The memory gives both the keys, for `score`, and the values. With the
        context a_t, the logits are predict(tanh(combine([s_t; a_t]))).

        Returns the logits (batch, n, n_words), the state after the last token (batch, d), and the
        attention weights (batch, n, m).
        """
        ### BEGIN SOLUTION
        states, _ = self.gru(self.embed(tokens), state.unsqueeze(0))  # (batch, n, d)
        contexts, weights = attend(self.score(states, memory), memory, keep)
        features = torch.tanh(self.combine(torch.cat([states, contexts], dim=-1)))
        return self.predict(features), states[:, -1], weights
        ### END SOLUTION


def shift_right(target: Tensor) -> Tensor:
    """What the decoder reads under teacher forcing: BOS, then all of target but its last column.

    target is (batch, n), with n >= 1. The result has the same shape and type. An EOS or a PAD is
    shifted like any other token.

    >>> shift_right(torch.tensor([[7, 8, EOS], [9, EOS, PAD]])).tolist()
    [[1, 7, 8], [1, 9, 2]]
    """
    ### BEGIN SOLUTION
    return nn.functional.pad(target[:, :-1], (1, 0), value=BOS)
    ### END SOLUTION


class Translator(nn.Module):
    """An encoder and a decoder, each with a vocabulary of its own.

    >>> model = Translator(n_source=9, n_target=7, d_embed=5, d=4, kind="additive")
    >>> logits, weights = model(torch.tensor([[8, 5, PAD]]), torch.tensor([[6, EOS]]))
    >>> logits.shape, weights[0, :, 2].tolist()
    (torch.Size([1, 2, 7]), [0.0, 0.0])
    """

    def __init__(self, n_source: int, n_target: int, d_embed: int, d: int, kind: str) -> None:
        super().__init__()
        self.encoder = Encoder(n_source, d_embed, d)
        self.decoder = Decoder(n_target, d_embed, d, kind)

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Predict every token of target from the source and the true tokens before it.

        source is (batch, m), as for Encoder, and its padding gets no attention. target is
        (batch, n). It holds the tokens to predict, so it does not begin with BOS.

        Returns the logits (batch, n, n_target), of which [:, t] are those for target[:, t], and
        the attention weights (batch, n, m).
        """
        ### BEGIN SOLUTION
        memory, first_state = self.encoder(source)
        logits, _, weights = self.decoder(shift_right(target), first_state, memory, source != PAD)
        return logits, weights
        ### END SOLUTION

    def start(self, source: Tensor) -> tuple[Step, Tensor]:
        """The step function and the first state with which to write translations of source.

        If source is a single sentence, the step takes any number of rows, as a beam needs.
        """
        encoded, initial = self.encoder(source)

        def step(tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
            rows = len(tokens)
            memory, keep = encoded.expand(rows, -1, -1), source.expand(rows, -1) != PAD
            logits, state, _ = self.decoder(tokens.unsqueeze(1), state, memory, keep)
            return logits.squeeze(1), state

        return step, initial


def masked_loss(logits: Tensor, target: Tensor) -> Tensor:
    """The mean cross-entropy of all tokens in the batch that are not PAD. EOS counts.

    logits is (batch, n, n_words), and may be in the hundreds. target is (batch, n), with at least
    one real token. The softmax is over all n_words, PAD included. Returns a scalar tensor.

    >>> masked_loss(torch.zeros(1, 3, 4), torch.tensor([[3, EOS, PAD]]))  # ln 4
    tensor(1.3863)
    """
    ### BEGIN SOLUTION
    log_p_of_words = logits.log_softmax(dim=-1)
    of_target = log_p_of_words.gather(2, target.unsqueeze(2))  # (batch, n, 1)
    return -of_target[target != PAD].mean()
    ### END SOLUTION
