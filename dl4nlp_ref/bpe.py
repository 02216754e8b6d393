"""Byte-pair encoding over UTF-8 bytes. Special tokens and fast training are left out."""

import re
from collections import Counter
from itertools import pairwise

Pair = tuple[int, int]


def split_words(text: str) -> list[tuple[int, ...]]:
    """The words of text and the white space between them, each as its UTF-8 bytes.

    Each white-space character is a word by itself. No merge reaches across two words.

    >>> split_words("hi é")
    [(104, 105), (32,), (195, 169)]
    """
    return [tuple(word.encode()) for word in re.findall(r"\S+|\s", text)]


def merge_pair(word: tuple[int, ...], pair: Pair, new_id: int) -> tuple[int, ...]:
    """Replace each occurrence of pair in word by new_id, going from left to right.

    >>> merge_pair((7, 7, 7, 3, 7, 7), (7, 7), 256)
    (256, 7, 3, 256)
    """
    ### BEGIN SOLUTION
    merged: list[int] = []
    for symbol in word:
        if merged and (merged[-1], symbol) == pair:
            merged[-1] = new_id
        else:
            merged.append(symbol)
    return tuple(merged)
    ### END SOLUTION


def learn_bpe(text: str, vocab_size: int) -> list[Pair]:
    """Learn merges until there are vocab_size ids, or no word has a pair left.

    Ids 0 to 255 are the bytes, and merge number i creates id 256 + i. Each round counts the pairs
    of neighbours inside the words of split_words(text), and merges the most frequent pair in all
    words. A word counts as often as it occurs, and pairs may overlap: (7, 7, 7) holds (7, 7)
    twice. Among equally frequent pairs, the smallest wins, as Python compares tuples.

    >>> learn_bpe("ab abc bc ab", vocab_size=258)
    [(97, 98), (98, 99)]
    """
    ### BEGIN SOLUTION
    words = dict(Counter(split_words(text)))
    merges: list[Pair] = []
    for new_id in range(256, vocab_size):
        counts: Counter[Pair] = Counter()
        for word, frequency in words.items():
            for pair in pairwise(word):
                counts[pair] += frequency
        if not counts:
            break
        best = min(counts, key=lambda pair: (-counts[pair], pair))
        merges.append(best)
        words = {merge_pair(word, best, new_id): frequency for word, frequency in words.items()}
    return merges
    ### END SOLUTION


def bpe_encode(text: str, merges: list[Pair]) -> list[int]:
    """The ids of text: in each word of split_words(text), the merges are applied in their order.

    >>> bpe_encode("abc bc", merges=[(98, 99), (97, 98)])
    [97, 256, 32, 256]
    """
    ### BEGIN SOLUTION
    ids = {pair: 256 + rank for rank, pair in enumerate(merges)}
    encoded: list[int] = []
    for word in split_words(text):
        # Taking the earliest merge that fits is the same as trying them all in order.
        while fitting := ids.keys() & pairwise(word):
            earliest = min(fitting, key=lambda pair: ids[pair])
            word = merge_pair(word, earliest, ids[earliest])
        encoded.extend(word)
    return encoded
    ### END SOLUTION


def bpe_decode(ids: list[int], merges: list[Pair]) -> str:
    """The text of ids, so that decoding an encoded text gives it back exactly.

    A model can produce bytes that are not valid UTF-8. They become "�", as errors="replace" has it.

    >>> bpe_decode([257, 32, 195], merges=[(97, 98), (256, 99)])
    'abc �'
    """
    ### BEGIN SOLUTION
    pieces = [bytes([byte]) for byte in range(256)]
    for left, right in merges:
        pieces.append(pieces[left] + pieces[right])
    return b"".join(pieces[i] for i in ids).decode(errors="replace")
    ### END SOLUTION
