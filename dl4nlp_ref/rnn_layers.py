"""Recurrent layers over padded batches, and two models made of them. Stacking is left out."""

import torch
from torch import Tensor, nn

from dl4nlp_ref.rnn_cells import Cell, ElmanCell, GRUCell, LSTMCell


def make_cell(kind: str, d_in: int, d_hidden: int) -> Cell:
    """A new cell of the kind "elman", "lstm" or "gru"."""
    kinds: dict[str, type[ElmanCell | LSTMCell | GRUCell]]
    kinds = {"elman": ElmanCell, "lstm": LSTMCell, "gru": GRUCell}
    return kinds[kind](d_in, d_hidden)


def length_mask(lengths: Tensor, n: int) -> Tensor:
    """(batch, n), True at the first lengths[row] positions of each row and False at its padding."""
    return torch.arange(n, device=lengths.device) < lengths.unsqueeze(1)


class RNN(nn.Module):
    """A cell of any kind, unrolled from left to right over a padded batch.

    >>> outputs, last = RNN("lstm", d_in=4, d_hidden=2)(torch.ones(1, 3, 4), torch.tensor([2]))
    >>> outputs[0, 2].tolist(), torch.equal(last[0], outputs[0, 1])
    ([0.0, 0.0], True)
    """

    def __init__(self, kind: str, d_in: int, d_hidden: int) -> None:
        super().__init__()
        self.cell = make_cell(kind, d_in, d_hidden)

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Start from a state of zeros, (batch, cell.d_state), and read x position by position.

        x is (batch, n, d_in). lengths is (batch,), with whole numbers from 1 to n in any order.
        The positions after a row's length are padding, and may hold any finite values.

        Returns `cell.output` of the state after each position, (batch, n, d_hidden), with zeros at
        the padding; and each row's output at its last real position, (batch, d_hidden).
        """
        ### BEGIN SOLUTION
        real = length_mask(lengths, x.shape[1]).unsqueeze(2)  # (batch, n, 1)
        state = x.new_zeros(len(x), self.cell.d_state)
        outputs = []
        for x_t, real_t in zip(x.unbind(1), real.unbind(1), strict=True):
            # A row that has ended keeps its state, so the last step holds every row's last output.
            state = torch.where(real_t, self.cell(x_t, state), state)
            outputs.append(self.cell.output(state))
        return torch.where(real, torch.stack(outputs, dim=1), 0.0), outputs[-1]
        ### END SOLUTION


def reverse_padded(x: Tensor, lengths: Tensor) -> Tensor:
    """Reverse the real positions of each row. The padding keeps its place and its values.

    x is (batch, n, d), like the result. lengths is (batch,), from 1 to n.

    >>> x = torch.tensor([[1, 2, 3, 8], [4, 5, 8, 9]]).unsqueeze(2)
    >>> reverse_padded(x, torch.tensor([3, 2])).squeeze(2).tolist()
    [[3, 2, 1, 8], [5, 4, 8, 9]]
    """
    ### BEGIN SOLUTION
    batch, n, _ = x.shape
    here = torch.arange(n, device=x.device)
    mirrored = lengths.unsqueeze(1) - 1 - here  # (batch, n)
    origin = torch.where(length_mask(lengths, n), mirrored, here)
    return x[torch.arange(batch, device=x.device).unsqueeze(1), origin]
    ### END SOLUTION


class BiRNN(nn.Module):
    """Two RNNs with weights of their own, which read each sequence in opposite directions.

    >>> outputs, last = BiRNN("gru", d_in=4, d_hidden=5)(torch.ones(1, 3, 4), torch.tensor([2]))
    >>> outputs.shape, last.shape
    (torch.Size([1, 3, 10]), torch.Size([1, 10]))
    """

    def __init__(self, kind: str, d_in: int, d_hidden: int) -> None:
        super().__init__()
        self.rightward = RNN(kind, d_in, d_hidden)
        self.leftward = RNN(kind, d_in, d_hidden)

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """x and lengths are as for RNN. leftward starts at each row's last real position.

        Returns (batch, n, 2 * d_hidden), which holds at position t the outputs [rightward;
        leftward] just after each has read x_t, and zeros at the padding; and (batch, 2 * d_hidden),
        the outputs [rightward; leftward] after each has read the whole sequence.
        """
        ### BEGIN SOLUTION
        right, right_last = self.rightward(x, lengths)
        left, left_last = self.leftward(reverse_padded(x, lengths), lengths)
        outputs = torch.cat([right, reverse_padded(left, lengths)], dim=-1)
        return outputs, torch.cat([right_last, left_last], dim=-1)
        ### END SOLUTION


class WordReader(nn.Module):
    """The layers of an acceptor or a tagger: `embed`, then `rnn`, then `classify`."""

    def __init__(
        self, n_words: int, n_classes: int, kind: str, d_embed: int, d_hidden: int, both_ways: bool
    ) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_words, d_embed)
        self.rnn = (BiRNN if both_ways else RNN)(kind, d_embed, d_hidden)
        self.classify = nn.Linear(2 * d_hidden if both_ways else d_hidden, n_classes)


class Acceptor(WordReader):
    """One decision for each sentence, made from the RNN's summary of all of it.

    >>> model = Acceptor(9, 2, "lstm", d_embed=4, d_hidden=5, both_ways=True)
    >>> model(torch.tensor([[7, 1, 0]]), torch.tensor([2])).shape
    torch.Size([1, 2])
    """

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """The logits (batch, n_classes), with no softmax, from the second result of `rnn`.

        words is (batch, n), and holds ids. Only lengths, (batch,), tells what is padding.
        """
        ### BEGIN SOLUTION
        _, summary = self.rnn(self.embed(words), lengths)
        return self.classify(summary)
        ### END SOLUTION


class Tagger(WordReader):
    """One decision for each word, made from the RNN's output at that word.

    >>> model = Tagger(9, 6, "lstm", d_embed=4, d_hidden=5, both_ways=True)
    >>> model(torch.tensor([[7, 1, 0]]), torch.tensor([2])).shape
    torch.Size([1, 3, 6])
    """

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """The logits (batch, n, n_classes), with no softmax. The arguments are as for Acceptor.

        At the padding, the logits are what `classify` makes of the RNN's zeros.
        """
        ### BEGIN SOLUTION
        in_context, _ = self.rnn(self.embed(words), lengths)
        return self.classify(in_context)
        ### END SOLUTION


def tagging_loss(logits: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    """The cross-entropy, summed over the real positions of a sentence and averaged over sentences.

    logits is (batch, n, n_classes), and may be in the hundreds. tags is (batch, n), and holds a
    valid class everywhere, also at the padding. lengths is (batch,). Returns a scalar tensor.

    >>> tagging_loss(torch.zeros(1, 3, 2), torch.tensor([[0, 1, 0]]), torch.tensor([2]))  # 2 ln 2
    tensor(1.3863)
    """
    ### BEGIN SOLUTION
    real = length_mask(lengths, tags.shape[1])
    total = nn.functional.cross_entropy(logits[real], tags[real], reduction="sum")
    return total / len(lengths)
    ### END SOLUTION
