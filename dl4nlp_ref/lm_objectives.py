"""Three attention masks, and the language-modelling objective that goes with each.

Throughout, keep is boolean, with a row for each sequence, and is False where there is padding.
"""

import torch
from torch import Tensor, nn


def full_mask(keep: Tensor) -> Tensor:
    """Every position may attend to every real token, and to itself.

    keep is boolean (batch, m) and False at padding, which may lie anywhere. Returns booleans
    (batch, m, m), with the queries in the rows. True means "may attend".

    >>> full_mask(torch.tensor([[False, True, True]])).int().tolist()
    [[[1, 1, 1], [0, 1, 1], [0, 1, 1]]]
    """
    ### BEGIN SOLUTION
    itself = torch.eye(keep.shape[1], dtype=torch.bool, device=keep.device)
    return keep.unsqueeze(1) | itself
    ### END SOLUTION


def causal_mask(keep: Tensor, n: int) -> Tensor:
    """Every position may attend to the real tokens before it, and to itself.

    keep is as in full_mask, (batch, m). All m positions are keys, but only the last n of them are
    queries, with 1 <= n <= m. Returns booleans (batch, n, m).

    >>> causal_mask(torch.tensor([[False, True, True, True]]), n=2).int().tolist()
    [[[0, 1, 1, 0], [0, 1, 1, 1]]]
    """
    ### BEGIN SOLUTION
    keys = torch.arange(keep.shape[1], device=keep.device)  # (m,)
    queries = keys[-n:].unsqueeze(1)  # (n, 1)
    return (keep.unsqueeze(1) & (keys < queries)) | (keys == queries)
    ### END SOLUTION


def prefix_mask(keep: Tensor, prefix: Tensor) -> Tensor:
    """As causal_mask for all m queries, but everyone may also attend to the prefix's real tokens.

    keep is (batch, m). prefix holds integers (batch,) from 0 to m: the prefix of sequence b is its
    first prefix[b] columns, padding included. Returns booleans (batch, m, m).

    >>> prefix_mask(torch.tensor([[True, True, True]]), prefix=torch.tensor([2])).int().tolist()
    [[[1, 1, 0], [1, 1, 0], [1, 1, 1]]]
    """
    ### BEGIN SOLUTION
    m = keep.shape[1]
    in_prefix = torch.arange(m, device=keep.device) < prefix.unsqueeze(1)  # (batch, m)
    return causal_mask(keep, m) | (keep & in_prefix).unsqueeze(1)
    ### END SOLUTION


def masked_lm_loss(logits: Tensor, ids: Tensor, hidden: Tensor) -> Tensor:
    """The mean of -ln P(token) over all the hidden tokens of the batch, as a scalar tensor.

    logits is (batch, m, vocab_size), and the logits at t predict the token at t. ids (batch, m) are
    the original tokens. hidden is boolean (batch, m), and True where the model was not shown the
    token. The batch has at least one such place.

    >>> masked_lm_loss(torch.zeros(1, 2, 4), torch.tensor([[3, 1]]), torch.tensor([[False, True]]))
    tensor(1.3863)
    """
    ### BEGIN SOLUTION
    return nn.functional.cross_entropy(logits[hidden], ids[hidden])
    ### END SOLUTION


def causal_lm_loss(logits: Tensor, ids: Tensor, keep: Tensor) -> Tensor:
    """The mean of -ln P(token) over all the scored tokens of the batch, as a scalar tensor.

    logits is (batch, m, vocab_size), and the logits at t - 1 predict the token at t. ids and keep
    are (batch, m). A token is scored if it is real and so is the one just before it. The batch has
    at least one such token. Any id may be a real token, or padding.

    >>> logits = torch.tensor([[[0.2, 0.8], [0.5, 0.5]]]).log()
    >>> causal_lm_loss(logits, torch.tensor([[0, 1]]), torch.tensor([[True, True]]))  # -ln 0.8
    tensor(0.2231)
    """
    ### BEGIN SOLUTION
    scored = keep[:, :-1] & keep[:, 1:]  # (batch, m - 1)
    return nn.functional.cross_entropy(logits[:, :-1][scored], ids[:, 1:][scored])
    ### END SOLUTION


def prefix_lm_loss(logits: Tensor, ids: Tensor, keep: Tensor, prefix: Tensor) -> Tensor:
    """As causal_lm_loss, but the tokens of the prefix are not scored. The first one after it is.

    prefix is as in prefix_mask: integers (batch,) from 0 to m, which count columns.

    >>> logits = torch.tensor([[[0.5, 0.5], [0.2, 0.8], [0.5, 0.5]]]).log()
    >>> ids, keep = torch.tensor([[0, 0, 1]]), torch.tensor([[True, True, True]])
    >>> prefix_lm_loss(logits, ids, keep, prefix=torch.tensor([2]))  # -ln 0.8
    tensor(0.2231)
    """
    ### BEGIN SOLUTION
    columns = torch.arange(ids.shape[1], device=ids.device)
    # The prefix's last token still predicts. As the first one kept, it is not scored itself.
    predicts = columns >= prefix.unsqueeze(1) - 1  # (batch, m)
    return causal_lm_loss(logits, ids, keep & predicts)
    ### END SOLUTION
