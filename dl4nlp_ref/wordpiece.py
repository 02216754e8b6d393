"""BERT's tokeniser: from text to words, pieces and padded batches. Learning pieces is left out."""

import functools
import re
import string
import unicodedata
from collections.abc import Container, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
LONGEST_WORD = 100
CHINESE = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)


@functools.cache
def _normalise(char: str, lower_case: bool) -> str:
    """What stands for one character: nothing, itself, or a word of its own between spaces."""
    if char in "\t\n\r":
        return " "
    if char == "\ufffd" or unicodedata.category(char) in ("Cc", "Cf", "Co"):
        return ""
    if lower_case:
        # NFD writes é as e and an accent, and accents have the category Mn.
        parts = unicodedata.normalize("NFD", char)
        char = "".join(part for part in parts if unicodedata.category(part) != "Mn").lower()
    return "".join(f" {part} " if _stands_alone(part) else part for part in char)


def _stands_alone(char: str) -> bool:
    punctuation = char in string.punctuation or unicodedata.category(char).startswith("P")
    return punctuation or CHINESE.match(char) is not None


def bert_words(text: str, lower_case: bool = True) -> list[str]:
    """Cut at white space and around punctuation. Lower-casing also takes the accents off.

    Python's Unicode tables decide what is punctuation or an accent. Other tokenisers have their own
    tables, and differ on a few rare characters.

    >>> bert_words("Café, s'il vous [MASK]!")
    ['cafe', ',', 's', "'", 'il', 'vous', '[MASK]', '!']
    """
    words = []
    for part in re.split(f"({'|'.join(map(re.escape, SPECIAL_TOKENS))})", text):
        if part in SPECIAL_TOKENS:
            words.append(part)
        else:
            words += "".join([_normalise(char, lower_case) for char in part]).split()
    return words


def wordpiece(word: str, vocabulary: Container[str]) -> list[str]:
    """Cut a word from the left, each time taking the longest piece that is in the vocabulary.

    Every piece but the first is written with "##" in front, in the vocabulary and in the result.
    A choice is never taken back. If at some point no piece fits, the whole word becomes ["[UNK]"].
    The word is not empty, and its case is left as it is. Use the vocabulary only with `in`.

    >>> wordpiece("unkindly", {"u", "un", "kind", "##kin", "##kind", "##ly"})
    ['un', '##kind', '##ly']
    """
    ### BEGIN SOLUTION
    pieces = []
    start = 0
    while start < len(word):
        prefix = "##" if start else ""
        for end in range(len(word), start, -1):
            if prefix + word[start:end] in vocabulary:
                break
        else:
            return ["[UNK]"]
        pieces.append(prefix + word[start:end])
        start = end
    return pieces
    ### END SOLUTION


def pair_input(
    a: list[int], b: list[int] | None, cls_id: int, sep_id: int, max_length: int
) -> tuple[list[int], list[int]]:
    """The ids of [CLS] a [SEP] b [SEP], or of [CLS] a [SEP] if b is None, and their segments.

    The segment is 0 up to and including the first [SEP], and 1 after it. An empty b is still a
    second text. While the result would be longer than max_length, which is at least 3, the longer
    text loses its last id; of two equally long texts, b does. The arguments stay unchanged.

    >>> pair_input([5, 6, 7], [8], cls_id=1, sep_id=2, max_length=6)
    ([1, 5, 6, 2, 8, 2], [0, 0, 0, 0, 1, 1])
    """
    ### BEGIN SOLUTION
    if b is None:
        first, second = [cls_id, *a[: max_length - 2], sep_id], []
    else:
        n_a, n_b = len(a), len(b)
        while n_a + n_b + 3 > max_length:
            if n_a > n_b:
                n_a -= 1
            else:
                n_b -= 1
        first, second = [cls_id, *a[:n_a], sep_id], [*b[:n_b], sep_id]
    return first + second, [0] * len(first) + [1] * len(second)
    ### END SOLUTION


class Tokeniser:
    """Text to ids. A piece's id is its place in `pieces`, which must hold the SPECIAL_TOKENS.

    >>> tokeniser = Tokeniser([*SPECIAL_TOKENS, "cat", "##s"])
    >>> ids, segments, keep = tokeniser.batch(["Cats", "dog"])
    >>> ids.tolist()
    [[2, 5, 6, 3], [2, 1, 3, 0]]
    """

    def __init__(self, pieces: Sequence[str], lower_case: bool = True) -> None:
        self.pieces = list(pieces)
        self.ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self.lower_case = lower_case
        if missing := [token for token in SPECIAL_TOKENS if token not in self.ids]:
            raise ValueError(f"The vocabulary lacks {', '.join(missing)}, which BERT needs.")

    def encode(self, text: str) -> list[int]:
        """The ids of the text's pieces, without [CLS] and [SEP]."""
        words = bert_words(text, self.lower_case)
        words = [word if len(word) <= LONGEST_WORD else "[UNK]" for word in words]
        return [self.ids[piece] for word in words for piece in wordpiece(word, self.ids)]

    def batch(
        self, texts: Sequence[str | tuple[str, str]], max_length: int = 512
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For texts or pairs of texts, BERT's inputs ids, segments and keep, each (batch, n)."""
        if isinstance(texts, str) or not texts or max_length < 3:
            raise ValueError("Pass a list of at least one text, and a max_length of at least 3.")
        rows = []
        for text in texts:
            a, b = (self.encode(text), None) if isinstance(text, str) else map(self.encode, text)
            ids, segments = pair_input(a, b, self.ids["[CLS]"], self.ids["[SEP]"], max_length)
            rows.append(torch.tensor([ids, segments, [1] * len(ids)]).T)  # (length, 3)
        padded_ids, padded_segments, real = pad_sequence(rows, batch_first=True).unbind(-1)
        keep = real.bool()
        return padded_ids.where(keep, self.ids["[PAD]"]), padded_segments.contiguous(), keep
