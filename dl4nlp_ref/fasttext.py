"""Word vectors from pieces of words (Bojanowski et al., 2017). Hashing the pieces is left out."""

from torch import Tensor


def char_ngrams(word: str, shortest: int = 3, longest: int = 6) -> list[str]:
    """All substrings of "<" + word + ">" that have `shortest` to `longest` characters, inclusive.

    The shorter come first, and those of one length go from left to right. Repeats stay. The marked
    word itself is included only if its length is in the range, and then once.

    >>> char_ngrams("cat", shortest=3, longest=4)
    ['<ca', 'cat', 'at>', '<cat', 'cat>']
    """
    ### BEGIN SOLUTION
    marked = "<" + word + ">"
    lengths = range(shortest, longest + 1)
    return [marked[i : i + n] for n in lengths for i in range(len(marked) - n + 1)]
    ### END SOLUTION


def fasttext_vector(word: str, rows: dict[str, int], table: Tensor) -> Tensor:
    """The SUM (d,) of the vectors of the word's char_ngrams, with 3 to 6 characters.

    table is (n_known, d), and rows gives the row of each known n-gram. Unknown n-grams are skipped,
    and if all are unknown the sum is zeros. A repeated n-gram counts each time. Gradients flow to
    table.

    >>> import torch
    >>> fasttext_vector("cats", {"<ca": 0, "dog": 1, "ts>": 2}, torch.eye(3))
    tensor([1., 0., 1.])
    """
    ### BEGIN SOLUTION
    known = [rows[ngram] for ngram in char_ngrams(word) if ngram in rows]
    return table[known].sum(dim=0)
    ### END SOLUTION
