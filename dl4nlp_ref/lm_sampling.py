"""Writing sentences with a language model, one token at a time. Beam search is left out."""

from collections.abc import Callable

import torch
from torch import Tensor

from dl4nlp_ref.ngram_lm import END, START, Context

# A model of any kind: from a context to the probabilities (vocab_size,) of the next token.
Predictor = Callable[[Context], Tensor]


def greedy(predict: Predictor, k: int, max_length: int) -> list[int]:
    """The sentence that results from always taking the likeliest token; in a tie, the lowest id.

    predict gets a tuple of the last k ids, which at first are all START. k may be 0. Stop at END,
    or when the sentence has max_length tokens. Returns its ids, without the STARTs and the END.
    Ids are Python ints, not tensors, so that a model can look a context up in a dict.

    >>> table = torch.tensor([[0.0, 0.3, 0.7], [0.0, 1.0, 0.0], [0.0, 0.6, 0.4]])
    >>> greedy(lambda context: table[context], k=1, max_length=5)
    [2]
    """
    ### BEGIN SOLUTION
    sentence, context = [], (START,) * k
    for _ in range(max_length):
        token = int(predict(context).argmax())
        if token == END:
            break
        sentence.append(token)
        context = (*context, token)[1:]
    return sentence
    ### END SOLUTION


def with_temperature(probabilities: Tensor, temperature: float) -> Tensor:
    """Raise the probabilities (..., vocab_size) to the power 1 / temperature; normalise each row.

    temperature is above 0, and may be as low as 0.01. A probability of 0 stays exactly 0.

    >>> with_temperature(torch.tensor([0.25, 0.0, 0.75]), temperature=0.5)
    tensor([0.1000, 0.0000, 0.9000])
    """
    ### BEGIN SOLUTION
    # At a low temperature all the powers would underflow, but their logarithms do not.
    return torch.softmax(probabilities.log() / temperature, dim=-1)
    ### END SOLUTION


def pick(weights: Tensor, u: float) -> int:
    """The first id at which the running sum of the weights exceeds u times their total.

    weights is (vocab_size,), with no entry below 0 and a total above 0 that need not be 1.
    0 <= u < 1, also in float32. "Exceeds" is strict, so an id of weight 0 is never picked.
    Returns a Python int.

    >>> [pick(torch.tensor([1.0, 0.0, 3.0]), u) for u in (0.0, 0.2, 0.25, 0.9)]
    [0, 0, 2, 2]
    """
    ### BEGIN SOLUTION
    running = weights.cumsum(dim=0)
    return int((running <= u * running[-1]).sum())
    ### END SOLUTION


def sample(predict: Predictor, k: int, max_length: int, temperature: float = 1.0) -> list[int]:
    """As greedy, but each token is drawn at random from the prediction, at this temperature.

    All draws are independent, within a call and between calls. Use any generator, and set no seed.

    >>> table = torch.tensor([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.5, 0.5]])
    >>> sample(lambda context: table[context], k=1, max_length=2) in ([2], [2, 2])
    True
    """
    ### BEGIN SOLUTION
    sentence, context = [], (START,) * k
    for _ in range(max_length):
        weights = with_temperature(predict(context), temperature)
        token = pick(weights, torch.rand(()).item())
        if token == END:
            break
        sentence.append(token)
        context = (*context, token)[1:]
    return sentence
    ### END SOLUTION
