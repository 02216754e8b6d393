"""Language models that count, and their perplexity. Back-off and interpolation are left out."""

import math
from collections.abc import Callable

# A sentence is a list of token ids. It holds neither of these two, which mark its ends.
START, END = 0, 1

Context = tuple[int, ...]
Counts = dict[Context, dict[int, int]]


def ngrams(sentences: list[list[int]], k: int) -> list[tuple[Context, int]]:
    """Every token that a model must predict, as (the k tokens before it, the token), in order.

    Each sentence gets k times START before it and one END after it. END is predicted and START is
    not, so a sentence of n tokens gives n + 1 pairs, also if n is 0. A context is a tuple, with
    the oldest token first. k may be 0.

    >>> ngrams([[7, 8]], k=2)
    [((0, 0), 7), ((0, 7), 8), ((7, 8), 1)]
    """
    ### BEGIN SOLUTION
    pairs = []
    for sentence in sentences:
        padded = [START] * k + sentence + [END]
        for i in range(k, len(padded)):
            pairs.append((tuple(padded[i - k : i]), padded[i]))
    return pairs
    ### END SOLUTION


def count_ngrams(sentences: list[list[int]], k: int) -> Counts:
    """How often each pair of ngrams(sentences, k) occurs, as counts[context][token].

    What never occurs has no entry. Any kind of dict will do, in any order.

    >>> count_ngrams([[7, 7], [7]], k=1) == {(0,): {7: 2}, (7,): {7: 1, 1: 2}}
    True
    """
    ### BEGIN SOLUTION
    counts: Counts = {}
    for context, token in ngrams(sentences, k):
        followers = counts.setdefault(context, {})
        followers[token] = followers.get(token, 0) + 1
    return counts
    ### END SOLUTION


def mle(counts: Counts, context: Context, token: int) -> float:
    """P(token | context) by maximum likelihood: count(context, token) / count(context).

    count(context) is how often the context is followed by any token. If it never is, return 0.
    counts may consist of plain dicts, and must not gain entries.

    >>> mle({(7,): {8: 3, 9: 1}}, (7,), 8)
    0.75
    """
    ### BEGIN SOLUTION
    if context not in counts:
        return 0.0
    return counts[context].get(token, 0) / sum(counts[context].values())
    ### END SOLUTION


def add_alpha(counts: Counts, context: Context, token: int, alpha: float, vocab_size: int) -> float:
    """P(token | context) as if each of the vocab_size ids had followed it alpha more times.

    alpha is above 0. vocab_size already includes START and END. The token or the context may never
    have occurred. counts may consist of plain dicts, and must not gain entries.

    >>> add_alpha({(7,): {8: 3, 9: 2}}, (7,), 8, alpha=0.5, vocab_size=10)
    0.35
    """
    ### BEGIN SOLUTION
    seen = counts.get(context, {})
    return (seen.get(token, 0) + alpha) / (sum(seen.values()) + alpha * vocab_size)
    ### END SOLUTION


def log_likelihood(
    probability: Callable[[Context, int], float], sentences: list[list[int]], k: int
) -> float:
    """The natural logarithm of the probability of all the sentences together, ENDs included.

    probability(context, token) is the model, which looks at k tokens. If it gives 0 to any token,
    return -math.inf. Otherwise the result is finite, however long the sentences are and however
    small the probabilities.

    >>> round(log_likelihood(lambda context, token: 0.5, [[7, 8]], k=1), 3)  # 3 ln 0.5
    -2.079
    """
    ### BEGIN SOLUTION
    factors = [probability(context, token) for context, token in ngrams(sentences, k)]
    if 0 in factors:
        return -math.inf
    return sum(math.log(factor) for factor in factors)
    ### END SOLUTION


def perplexity(log_p: float, sentences: list[list[int]]) -> float:
    """The perplexity per predicted token of a model whose log_likelihood on sentences is log_p.

    The predicted tokens are those of the sentences, and one END for each. There is at least one
    sentence. If log_p is -math.inf, the result is math.inf.

    >>> round(perplexity(3 * math.log(1 / 8), [[7, 8]]), 6)
    8.0
    """
    ### BEGIN SOLUTION
    n_predicted = sum(len(sentence) + 1 for sentence in sentences)
    return math.exp(-log_p / n_predicted)
    ### END SOLUTION
