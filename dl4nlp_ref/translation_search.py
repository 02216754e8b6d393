"""Run a decoder one token at a time: with a teacher, greedily, or with a beam. No sampling."""

import torch
from torch import Tensor

from dl4nlp_ref.translator import BOS, EOS, Step


def decode_with_teacher(step: Step, state: Tensor, target: Tensor, forced: Tensor) -> Tensor:
    """Take n steps, in which each input is either the true token or the decoder's own guess.

    state is the first state, (batch, ...). target is (batch, n), and forced is boolean with the
    same shape. Step 0 reads BOS. Step t + 1 reads target[row, t] where forced[row, t] is True, and
    otherwise the token with the highest logit of step t. There are no ties. EOS and PAD are tokens
    like any other here. Call step on the whole batch, with the rows in their order.

    Returns the logits of all steps, (batch, n, n_words). Gradients flow through logits and states.

    >>> count_up = lambda tokens, state: (torch.eye(9)[tokens + 1], state)
    >>> target, forced = torch.tensor([[5, 3, 3]]), torch.tensor([[True, False, True]])
    >>> decode_with_teacher(count_up, torch.zeros(1, 1), target, forced).argmax(-1).tolist()
    [[2, 6, 7]]
    """
    ### BEGIN SOLUTION
    tokens = target.new_full((len(target),), BOS)
    all_logits = []
    for truth, is_forced in zip(target.T, forced.T, strict=True):
        logits, state = step(tokens, state)
        all_logits.append(logits)
        tokens = torch.where(is_forced, truth, logits.argmax(dim=-1))
    return torch.stack(all_logits, dim=1)
    ### END SOLUTION


def greedy_search(step: Step, state: Tensor, max_length: int) -> list[list[int]]:
    """Start from BOS, and always go on with the token that has the highest logit.

    state is the first state, (batch, ...). Call step on the whole batch, with the rows in their
    order, until every row has written an EOS, but at most max_length >= 1 times. There are no
    ties, and only EOS is special: a PAD or a BOS may be written like any other token.

    Returns, for each row, the ids that it wrote before its first EOS, or all of them if it wrote
    none. The BOS at the start is not among them.

    >>> count_down = lambda tokens, state: (torch.eye(9)[state], state - 1)
    >>> greedy_search(count_down, torch.tensor([4, 8]), max_length=4)
    [[4, 3], [8, 7, 6, 5]]
    """
    ### BEGIN SOLUTION
    written = torch.full((len(state), 1), BOS, device=state.device)
    for _ in range(max_length):
        logits, state = step(written[:, -1], state)
        written = torch.cat([written, logits.argmax(dim=-1, keepdim=True)], dim=1)
        if (written == EOS).any(dim=1).all():
            break
    rows = written[:, 1:].tolist()
    return [row[: row.index(EOS)] if EOS in row else row for row in rows]
    ### END SOLUTION


def beam_search(
    step: Step, state: Tensor, width: int, max_length: int, alpha: float = 0.0
) -> list[tuple[list[int], float]]:
    """Translate one sentence, following up to `width` hypotheses at once.

    state is the first state, (1, ...). step takes any number of rows, and gives finite logits, not
    log-probabilities. At first the only live hypothesis is the empty one, which reads BOS. In each
    of at most max_length >= 1 rounds, extend every live hypothesis by every token, and keep the
    `width` most probable of all these extensions, or all if there are fewer. There are no ties.
    Those that end in EOS are finished, and the others are the live ones of the next round, which
    again keeps `width`. Stop early only if none is live. After the last round, the live ones count
    as finished too, with no EOS added.

    Returns all finished hypotheses as (ids, score), the highest score first. The ids are without
    the first BOS and the EOS. The score is the natural log of the probability, divided by
    length ** alpha. Both include the EOS, if there is one, and neither includes the first BOS.

    >>> always = lambda tokens, state: (torch.tensor([[0.1, 0.2, 0.3, 0.4]]).log(), state)
    >>> [(ids, round(score, 2)) for ids, score in beam_search(always, torch.zeros(1, 1), 2, 2)]
    [([], -1.2), ([3, 3], -1.83), ([3], -2.12)]
    """
    ### BEGIN SOLUTION
    paths = torch.tensor([[BOS]], device=state.device)  # (live, 1 + length)
    totals = torch.zeros(1, device=state.device)  # their log-probabilities
    finished = []
    for length in range(1, max_length + 1):
        logits, state = step(paths[:, -1], state)
        extended = totals.unsqueeze(1) + logits.log_softmax(dim=-1)  # (live, n_words)
        totals, best = extended.flatten().topk(min(width, extended.numel()))
        parents, tokens = best // logits.shape[1], best % logits.shape[1]
        paths = torch.cat([paths[parents], tokens.unsqueeze(1)], dim=1)
        ends = (tokens == EOS) | (length == max_length)
        for path, total in zip(paths[ends, 1:].tolist(), totals[ends].tolist(), strict=True):
            finished.append((path[:-1] if path[-1] == EOS else path, total / length**alpha))
        if ends.all():
            break
        # A hypothesis goes on from its parent's state, wherever that stood in the beam.
        paths, totals, state = paths[~ends], totals[~ends], state[parents[~ends]]
    return sorted(finished, key=lambda hypothesis: -hypothesis[1])
    ### END SOLUTION
