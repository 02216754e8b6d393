"""From text to vectors of one length. Subwords and tf-idf weights are left out."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

UNK = "<unk>"


def tokenize(text: str) -> list[str]:
    """Put the text in lower case, and split it into words and punctuation marks.

    A word is a run, as long as possible, of what the module `re` calls word characters: letters of
    any alphabet, digits and the underscore. White space of any kind separates tokens and is
    dropped. Every other character is a token by itself, also when several stand in a row.

    >>> tokenize("Don't GO, Zoë!!")
    ['don', "'", 't', 'go', ',', 'zoë', '!', '!']
    """
    ### BEGIN SOLUTION
    word_or_mark = r"\w+|\S"
    return re.findall(word_or_mark, text.lower())
    ### END SOLUTION


def build_vocabulary(texts: list[list[str]], size: int) -> dict[str, int]:
    """Give the ids 0, 1, ... to the size - 1 most frequent tokens, and the next id to UNK.

    texts are lists of tokens, none of which is UNK, and size is at least 1. Every occurrence
    counts. The most frequent token gets id 0, and equally frequent ones come in the order in which
    Python sorts strings. If there are too few different tokens, the vocabulary is smaller than
    size, and UNK still follows the last of them.

    >>> build_vocabulary([["the", "cat", "sat"], ["the", "bat"]], size=3)
    {'the': 0, 'bat': 1, '<unk>': 2}
    """
    ### BEGIN SOLUTION
    frequency = Counter(token for text in texts for token in text)
    ranking = sorted(frequency, key=lambda token: (-frequency[token], token))
    return {token: i for i, token in enumerate([*ranking[: size - 1], UNK])}
    ### END SOLUTION


def one_hot(tokens: list[str], vocabulary: dict[str, int]) -> Array:
    """One row for each token, with 1 in the column of its id and 0 elsewhere.

    vocabulary is as build_vocabulary makes it, and a token that it lacks gets the id of UNK.
    Returns (len(tokens), len(vocabulary)), even if there are no tokens.

    >>> one_hot(["cat", "emu"], {"a": 0, "cat": 1, UNK: 2}).tolist()
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    ### BEGIN SOLUTION
    columns = [vocabulary.get(token, vocabulary[UNK]) for token in tokens]
    vectors = np.zeros((len(tokens), len(vocabulary)))
    vectors[range(len(tokens)), columns] = 1
    return vectors
    ### END SOLUTION


def averaged_bag_of_words(tokens: list[str], vocabulary: dict[str, int]) -> Array:
    """The mean of the tokens' one-hot vectors, (len(vocabulary),). No tokens give all zeros.

    A token counts as often as it occurs, and one that the vocabulary lacks counts as UNK.

    >>> averaged_bag_of_words(["a", "cat", "a", "emu"], {"a": 0, "cat": 1, "sat": 2, UNK: 3})
    array([0.5 , 0.25, 0.  , 0.25])
    """
    ### BEGIN SOLUTION
    if not tokens:
        return np.zeros(len(vocabulary))
    # Counting gives the sum of the one-hot vectors without building them.
    columns = [vocabulary.get(token, vocabulary[UNK]) for token in tokens]
    return np.bincount(columns, minlength=len(vocabulary)) / len(tokens)
    ### END SOLUTION


LETTERS = "abcdefghijklmnopqrstuvwxyz "  # symbols 0 to 26
OTHER = 27  # the symbol of every other character
N_SYMBOLS = 28


def letter_bigrams(text: str) -> Array:
    """The share of each pair of neighbouring symbols among all such pairs in the text, (784,).

    Put the text in lower case. A character in LETTERS has its index there as its symbol. Any other
    is OTHER: digits, punctuation, é, tabs and line breaks. Nothing is stripped, merged or padded.
    Pairs overlap, and the pair (first, second) has the index 28 * first + second. A text of fewer
    than two characters gives all zeros.

    >>> shares = letter_bigrams("Abab!")
    >>> {i: share for i, share in enumerate(shares.tolist()) if share}
    {1: 0.5, 28: 0.25, 55: 0.25}
    """
    ### BEGIN SOLUTION
    symbol_of = {letter: i for i, letter in enumerate(LETTERS)}
    symbols = np.array([symbol_of.get(character, OTHER) for character in text.lower()])
    if len(symbols) < 2:
        return np.zeros(N_SYMBOLS**2)
    bigrams = N_SYMBOLS * symbols[:-1] + symbols[1:]
    return np.bincount(bigrams, minlength=N_SYMBOLS**2) / len(bigrams)
    ### END SOLUTION
