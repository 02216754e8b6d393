from autograder.mistakes import Equivalent, Mistake, Variant

SCALE = " / keys.shape[-1] ** 0.5"
BILINEAR = "queries @ w @ keys.mT"
SQUASHED = "torch.tanh(of_query + of_key)"
ALLOWED = "torch.where(keep.unsqueeze(1), scores, -torch.inf)"
SOFTMAX = "allowed.softmax(dim=-1)"
LENGTHS = "(source != PAD).sum(dim=1)"
BOTH_ENDS = "torch.cat([right, left], dim=-1)"
MEAN = "of_target[target != PAD].mean()"
CHOICE = "torch.where(is_forced, truth, logits.argmax(dim=-1))"
ALL_ENDED = "(written == EOS).any(dim=1).all()"
CUT_ROW = "row[: row.index(EOS)] if EOS in row else row"
BEST = "totals, best = extended.flatten().topk(min(width, extended.numel()))"
PARENT_STATE = "state[parents[~ends]]"
WEIGHTS_FOR_SCORES = "a softmax is applied, so weights are returned in place of scores"
QUERY_LAST = "the axis of the keys comes before that of the queries"
OLD_STATE = "the new state is thrown away, so every step starts from the first one"
NO_EOS_CUT = "the EOS is left at the end of the ids"
NO_BOS_CUT = "the BOS is left at the start of the ids"

MISTAKES = [
    Mistake("dot_scores", SCALE, "", "the scores are not divided by sqrt(d)"),
    Mistake("dot_scores", " ** 0.5", "", "the scores are divided by d, not its root"),
    Mistake("dot_scores", " / keys", " * keys", "the scores are multiplied by sqrt(d)"),
    Mistake("dot_scores", "keys.shape[-1]", "keys.shape[1]", "the scale uses the number of keys"),
    Mistake("dot_scores", SCALE, " / 2", "the scores are divided by 2, whatever d is"),
    Mistake("dot_scores", "queries @ keys.mT", "keys @ queries.mT", QUERY_LAST),
    Mistake(
        "dot_scores", ..., f"return (queries @ keys.mT{SCALE}).softmax(-1)", WEIGHTS_FOR_SCORES
    ),
    Mistake("bilinear_scores", " w ", " w.T ", "w is transposed"),
    Mistake("bilinear_scores", " @ w", "", "w is left out"),
    Mistake("bilinear_scores", BILINEAR, BILINEAR + SCALE, "the scores are divided by sqrt(d_k)"),
    Mistake("bilinear_scores", BILINEAR, f"({BILINEAR}).mT", QUERY_LAST),
    Mistake("bilinear_scores", BILINEAR, f"({BILINEAR}).softmax(-1)", WEIGHTS_FOR_SCORES),
    Mistake(
        "additive_scores",
        ("w_1[:d_q]", "w_1[d_q:]"),
        ("w_1[-d_q:]", "w_1[:-d_q]"),
        "the key is put before the query",
    ),
    Mistake("additive_scores", "torch.tanh", "", "the tanh is left out"),
    Mistake("additive_scores", "torch.tanh", "torch.relu", "a ReLU is used in place of the tanh"),
    Mistake(
        "additive_scores",
        f"{SQUASHED} @ w_2",
        "torch.tanh((of_query + of_key) @ w_2)",
        "the tanh comes after w_2, not before it",
    ),
    Mistake(
        "additive_scores",
        SQUASHED,
        "(of_query.tanh() + of_key.tanh())",
        "the query and the key each get a tanh of their own",
    ),
    Mistake(
        "additive_scores",
        "w_1[d_q:]",
        "w_1[: keys.shape[-1]]",
        "the first rows of w_1 are used for the key too",
    ),
    Mistake("additive_scores", f"{SQUASHED} @ w_2", f"({SQUASHED} @ w_2).mT", QUERY_LAST),
    Mistake("attend", ALLOWED, "scores", "the padding is not masked"),
    Mistake(
        "attend",
        "keep.unsqueeze",
        "~keep.unsqueeze",
        "True in keep hides a word instead of keeping it",
    ),
    Mistake("attend", "-torch.inf", "0.0", "masked scores are set to 0, not to minus infinity"),
    Mistake(
        "attend", ALLOWED, "scores + keep.unsqueeze(1)", "the boolean mask is added to the scores"
    ),
    Mistake(
        "attend",
        SOFTMAX,
        "scores.softmax(-1) * keep.unsqueeze(1)",
        "the mask is applied after the softmax, so the weights do not add up to 1",
    ),
    Mistake("attend", "dim=-1", "dim=1", "the softmax runs over the queries, not the source words"),
    Mistake(
        "attend",
        "keep.unsqueeze(1)",
        "keep",
        "keep gets no axis for the queries, so it is matched with the wrong axes",
    ),
    Mistake(
        "attend",
        "keep.unsqueeze(1)",
        "values.any(2).unsqueeze(1)",
        "values of zeros are masked, in place of those that keep names",
    ),
    Mistake(
        "attend",
        SOFTMAX,
        "allowed.exp() / allowed.exp().sum(-1, keepdim=True)",
        "the softmax does not subtract each row's maximum, so exp overflows",
    ),
    Mistake(
        "attend",
        "values, alignment",
        "values, scores",
        "the scores are returned in place of the weights",
    ),
    Mistake("attend", SOFTMAX, f"{SOFTMAX}.detach()", "no gradient flows through the weights"),
    Mistake("Encoder", LENGTHS, "(source >= 0).sum(dim=1)", "the padding is read like real words"),
    Mistake(
        "Encoder", LENGTHS, "(source > EOS).sum(dim=1).clamp(min=1)", "the EOS is taken for padding"
    ),
    Mistake(
        "Encoder",
        ", total_length=source.shape[1]",
        "",
        "the memory ends with the longest sentence, and is shorter than the source",
    ),
    Mistake("Encoder", ", enforce_sorted=False", "", "the rows must be sorted by length"),
    Mistake(
        "Encoder",
        BOTH_ENDS,
        "memory[torch.arange(len(source)), torch.tensor(lengths) - 1]",
        "the first state is made from the output at the last word, where the leftward direction has only begun",
    ),
    Mistake(
        "Encoder",
        BOTH_ENDS,
        "memory[:, -1]",
        "the first state is made from the last position of the batch",
    ),
    Mistake(
        "Encoder",
        BOTH_ENDS,
        "torch.stack([right, left]).reshape(len(source), -1)",
        "a reshape alone joins the two directions, which mixes up the rows",
    ),
    Mistake("Encoder", "[right, left]", "[left, right]", "the leftward state comes first"),
    Mistake("Encoder", "torch.tanh", "", "the tanh is left out"),
    Mistake("Encoder", "self.bridge", "", "bridge is left out"),
    Mistake(
        "Decoder",
        "score(states,",
        "score(torch.cat([state[:, None], states[:, :-1]], 1),",
        "the query is the state before the token is read, not after",
    ),
    Mistake(
        "Decoder", ", state.unsqueeze(0)", "", "the GRU starts from zeros, not from the given state"
    ),
    Mistake(
        "Decoder",
        "state.unsqueeze(0)",
        "state.detach().unsqueeze(0)",
        "no gradient flows into the given state",
    ),
    Mistake(
        "Decoder", "[states, contexts]", "[contexts, states]", "the context is put before the state"
    ),
    Mistake(
        "Decoder", "[states, contexts]", "[states, states]", "the context is computed but not used"
    ),
    Mistake(
        "Decoder", "memory, keep)", "memory, keep | True)", "the memory's padding gets attention"
    ),
    Mistake(
        "Decoder", "self.score(", "dot_scores(", "the dot product is used, whatever kind `score` is"
    ),
    Mistake("Decoder", "torch.tanh", "", "the tanh is left out"),
    Mistake(
        "Decoder", "(features)", "(features).softmax(-1)", "probabilities are returned, not logits"
    ),
    Mistake(
        "Decoder",
        "(features)",
        "(features).log_softmax(-1)",
        "log-probabilities are returned, not logits",
    ),
    Mistake("Decoder", "states[:, -1]", "state", "the given state is returned, not the new one"),
    Mistake(
        "Decoder",
        "states[:, -1]",
        "states[None, :, -1]",
        "the returned state keeps the GRU's axis for layers",
    ),
    Mistake(
        "shift_right",
        ...,
        "return target",
        "nothing is shifted, so the decoder reads the token that it is to predict",
    ),
    Mistake(
        "shift_right",
        "target[:, :-1]",
        "target",
        "the last column is kept, so the result is too long",
    ),
    Mistake(
        "shift_right",
        "target[:, :-1]",
        "target[:, 1:]",
        "BOS overwrites the first token, and the others stay where they are",
    ),
    Mistake("shift_right", ", value=BOS", "", "the first column is PAD, not BOS"),
    Mistake(
        "shift_right",
        ...,
        "return target.roll(1, 1)",
        "the last column comes round to the front, in the place of BOS",
    ),
    Mistake(
        "Translator",
        "shift_right(target)",
        "target",
        "the target is not shifted, so the decoder reads the token that it is to predict",
    ),
    Mistake("Translator", "source != PAD", "source >= 0", "the source's padding gets attention"),
    Mistake(
        "Translator", "source != PAD", "source == PAD", "only the source's padding gets attention"
    ),
    Mistake(
        "Translator",
        "first_state, memory,",
        "0 * first_state, memory,",
        "the decoder starts from zeros, not from the encoder's state",
    ),
    Mistake(
        "Translator",
        "first_state, memory,",
        "first_state.detach(), memory.detach(),",
        "no gradient flows into the encoder",
    ),
    Mistake("masked_loss", MEAN, "of_target.mean()", "the padding counts towards the loss"),
    Mistake(
        "masked_loss",
        MEAN,
        "of_target[target != PAD].sum() / target.numel()",
        "the padding counts in the divisor",
    ),
    Mistake(
        "masked_loss",
        MEAN,
        "of_target.sum() / (target != PAD).sum()",
        "the padding counts in the sum",
    ),
    Mistake("masked_loss", ".mean()", ".sum()", "the losses are added up, not averaged"),
    Mistake(
        "masked_loss",
        ".mean()",
        ".sum() / len(target)",
        "the sum is divided by the number of sentences, not of tokens",
    ),
    Mistake(
        "masked_loss",
        MEAN,
        "((of_target[..., 0] * (target != PAD)).sum(1) / (target != PAD).sum(1)).mean()",
        "each sentence is averaged first, so the tokens of short ones count for more",
    ),
    Mistake(
        "masked_loss",
        "!= PAD",
        "> EOS",
        "the EOS is left out, so the model would never learn to stop",
    ),
    Mistake("masked_loss", "-of_target", "of_target", "the minus sign is missing"),
    Mistake(
        "masked_loss",
        "log_softmax(dim=-1)",
        "softmax(-1).log()",
        "the log is taken of a softmax, which has been rounded to zero",
    ),
    Mistake("masked_loss", "logits.", "logits.softmax(-1).", "the softmax is applied twice"),
    Mistake(
        "masked_loss", "dim=-1", "dim=1", "the softmax runs over the positions, not the vocabulary"
    ),
    Mistake(
        "decode_with_teacher",
        "where(is_forced",
        "where(~is_forced",
        "the decoder's guess is fed when forced, and the truth when not",
    ),
    Mistake("decode_with_teacher", CHOICE, "truth", "the true token is always fed"),
    Mistake(
        "decode_with_teacher", CHOICE, "logits.argmax(-1)", "the decoder's guess is always fed"
    ),
    Mistake(
        "decode_with_teacher",
        "where(is_forced",
        "where(is_forced[0]",
        "the first row's coin decides for all rows",
    ),
    Mistake(
        "decode_with_teacher",
        "target.T",
        "target.roll(-1, 1).T",
        "a step is fed the very token that it is to predict",
    ),
    Mistake(
        "decode_with_teacher",
        "forced.T",
        "forced.roll(-1, 1).T",
        "the input of step t + 1 is decided by coin t + 1, not by coin t",
    ),
    Mistake(
        "decode_with_teacher",
        "target.new_full((len(target),), BOS)",
        "target[:, 0]",
        "the first step reads the first target, not BOS",
    ),
    Mistake("decode_with_teacher", "logits, state =", "logits, _ =", OLD_STATE),
    Mistake(
        "decode_with_teacher",
        "all_logits.append(logits)",
        "all_logits.append(logits)\nstate = state.detach()",
        "no gradient flows from one step to the one before",
    ),
    Mistake(
        "decode_with_teacher",
        "all_logits, dim=1",
        "all_logits",
        "the axis of the steps comes before that of the batch",
    ),
    Mistake(
        "greedy_search", CUT_ROW, "row[: row.index(EOS) + 1] if EOS in row else row", NO_EOS_CUT
    ),
    Mistake("greedy_search", CUT_ROW, "row", "rows go on growing after their EOS"),
    Mistake(
        "greedy_search",
        CUT_ROW,
        "[i for i in row if i != EOS]",
        "each EOS is dropped, but the tokens after it are kept",
    ),
    Mistake("greedy_search", "written[:, 1:]", "written", NO_BOS_CUT),
    Mistake("greedy_search", ".all()", ".any()", "the search stops as soon as one row ends"),
    Mistake("greedy_search", ALL_ENDED, "False", "the search goes on when every row has ended"),
    Mistake("greedy_search", "logits, state =", "logits, _ =", OLD_STATE),
    Mistake(
        "greedy_search",
        "written[:, -1]",
        "written[:, 0]",
        "every step reads BOS, not the last token",
    ),
    Mistake(
        "greedy_search",
        "range(max_length)",
        "range(max_length - 1)",
        "the BOS counts towards max_length",
    ),
    Mistake(
        "beam_search",
        PARENT_STATE,
        "state[torch.arange(len(parents)) % len(state)][~ends]",
        "the states are not reordered to follow their hypotheses",
    ),
    Mistake(
        "beam_search",
        ("paths = torch.cat", PARENT_STATE),
        (
            "last = paths[:, -1]\npaths = torch.cat",
            "state[(paths[~ends, -2:-1] == last).int().argmax(1)]",
        ),
        "a parent is found by its last token, which two hypotheses may share",
    ),
    Mistake(
        "beam_search",
        "logits.log_softmax(dim=-1)",
        "logits",
        "logits are added up, not log-probabilities",
    ),
    Mistake("beam_search", "log_softmax", "softmax", "probabilities are added up, not their logs"),
    Mistake(
        "beam_search", "totals.unsqueeze(1) + ", "", "only the last token's probability counts"
    ),
    Mistake(
        "beam_search",
        "(tokens == EOS) | ",
        "(tokens < 0) | ",
        "hypotheses go on growing after their EOS",
    ),
    Mistake(
        "beam_search", "ends.all()", "ends[0]", "the search stops when the best hypothesis ends"
    ),
    Mistake(
        "beam_search",
        "if ends.all():",
        "width -= int(ends.sum())\nif ends.all():",
        "the beam gets narrower with each finished hypothesis",
    ),
    Mistake(
        "beam_search",
        " | (length == max_length)",
        "",
        "the hypotheses that are live after the last round are dropped",
    ),
    Mistake(
        "beam_search", "length**alpha", "(length + 1) ** alpha", "the BOS counts towards the length"
    ),
    Mistake(
        "beam_search",
        "length**alpha",
        "max(1, length - (path[-1] == EOS)) ** alpha",
        "the EOS does not count towards the length",
    ),
    Mistake("beam_search", " / length**alpha", "", "alpha is ignored"),
    Mistake("beam_search", "path[:-1] if path[-1] == EOS else path", "path", NO_EOS_CUT),
    Mistake("beam_search", "paths[ends, 1:]", "paths[ends]", NO_BOS_CUT),
    Mistake("beam_search", "-hypothesis[1]", "hypothesis[1]", "the lowest score comes first"),
    Mistake(
        "beam_search",
        "finished = []",
        "finished = []\npaths, totals, state = paths.repeat(width, 1), totals.repeat(width), torch.cat([state] * width)",
        "the beam starts as several copies of the empty hypothesis, which all choose alike",
    ),
    Mistake(
        "beam_search",
        BEST,
        f"{BEST}\nif length > 1:\n    totals, best = extended.max(1)\n    best = best + torch.arange(len(best)) * logits.shape[1]",
        "each hypothesis keeps its own best extension, so no two share a parent",
    ),
    Mistake(
        "beam_search",
        "min(width, extended.numel())",
        "width",
        "more extensions are asked for than there are",
    ),
]

VARIANTS = [
    Variant(
        "dot_scores",
        ...,
        "return (queries[:, :, None] * keys[:, None]).mean(-1) * torch.tensor(keys.size(2)).sqrt()",
    ),
    Variant("bilinear_scores", ..., 'return torch.einsum("bmk,qk,bnq->bnm", keys, w, queries)'),
    Variant(
        "additive_scores",
        ...,
        """
        columns = []
        for j in range(keys.size(1)):
            pairs = torch.cat([queries, keys[:, j : j + 1].expand(-1, queries.size(1), -1)], 2)
            columns.append((torch.tanh(pairs @ w_1) * w_2).sum(2))
        return torch.stack(columns, 2)
        """,
    ),
    Variant("attend", "-torch.inf", "-1e9"),
    Variant(
        "attend",
        ...,
        """
        scores = scores - 1e4 * (~keep)[:, None, :].float()
        e = torch.exp(scores - scores.max(2, keepdim=True).values)
        weights = e / e.sum(2, keepdim=True)
        return [(weights[..., None] * values[:, None]).sum(2), weights]
        """,
    ),
    Variant(
        "Encoder",
        ...,
        """
        rows, summaries = [], []
        for ids in source:
            outputs, last = self.gru(self.embed(ids[ids != PAD])[None])
            rows.append(nn.functional.pad(outputs[0], (0, 0, 0, len(ids) - outputs.size(1))))
            summaries.append(last.flatten())
        return torch.stack(rows), self.bridge(torch.stack(summaries)).tanh()
        """,
    ),
    Variant(
        "Decoder",
        ...,
        """
        hidden, logits, maps = state[None], [], []
        for t in range(tokens.size(1)):
            query, hidden = self.gru(self.embed(tokens[:, t : t + 1]), hidden)
            context, weights = attend(self.score(query, memory), memory, keep)
            logits.append(self.predict(self.combine(torch.cat((query, context), 2)).tanh()))
            maps.append(weights)
        return torch.cat(logits, 1), hidden[0], torch.cat(maps, 1)
        """,
    ),
    Variant(
        "shift_right",
        ...,
        """
        shifted = target.roll(1, dims=1)
        shifted[:, 0] = BOS
        return shifted
        """,
    ),
    Variant(
        "Translator",
        ...,
        """
        memory, state = self.encoder(source)
        token, logits, maps = torch.full((len(source), 1), BOS), [], []
        for t in range(target.size(1)):
            scores, state, weights = self.decoder(token, state, memory, source.bool())
            logits.append(scores)
            maps.append(weights)
            token = target[:, t : t + 1]
        return torch.cat(logits, 1), torch.cat(maps, 1)
        """,
    ),
    Variant(
        "masked_loss",
        ...,
        """
        right = (logits * nn.functional.one_hot(target, logits.size(2))).sum(2)
        counts = (target != PAD).float()
        return ((logits.logsumexp(2) - right) * counts).sum() / (counts.sum() + 1e-9)
        """,
    ),
    Variant(
        "decode_with_teacher",
        ...,
        """
        steps = []
        for t in range(target.size(1)):
            tokens = [
                BOS if t == 0 else int(target[row, t - 1] if forced[row, t - 1] else steps[-1][row].argmax())
                for row in range(len(target))
            ]
            logits, state = step(torch.tensor(tokens), state)
            steps.append(logits)
        return torch.stack(steps).transpose(0, 1)
        """,
    ),
    Variant(
        "greedy_search",
        ...,
        """
        rows, going = [[] for _ in state], set(range(len(state)))
        tokens, steps = torch.tensor([BOS] * len(state)), 0
        while going and steps < max_length:
            logits, state = step(tokens, state)
            tokens, steps = logits.max(1).indices, steps + 1
            for row in list(going):
                if tokens[row] == EOS:
                    going.remove(row)
                else:
                    rows[row].append(tokens[row].item())
            tokens[[row not in going for row in range(len(rows))]] = PAD
        return rows
        """,
    ),
    Variant(
        "beam_search",
        ...,
        """
        live, done = [(0.0, [], state)], []
        for _ in range(max_length):
            options = []
            for cost, ids, own in live:
                logits, new = step(torch.tensor([ids[-1] if ids else BOS]), own)
                costs = -logits[0].double().softmax(0).log()
                options += [(cost + c, [*ids, i], new) for i, c in enumerate(costs.tolist())]
            options = sorted(options, key=lambda option: option[0])[:width]
            done += [option for option in options if option[1][-1] == EOS]
            live = [option for option in options if option[1][-1] != EOS]
        results = [[[i for i in ids if i != EOS], -cost * len(ids) ** -alpha] for cost, ids, _ in done + live]
        return sorted(results, key=lambda result: result[1], reverse=True)
        """,
    ),
]

EQUIVALENT = [
    Equivalent("Encoder", ".tolist()", "", "on the CPU, the lengths may be a tensor"),
    Equivalent(
        "decode_with_teacher", "logits.argmax", "detach(logits).argmax", "an argmax has no gradient"
    ),
    Equivalent(
        "beam_search", "max_length + 1", "max_length + 2", "the last round ends every hypothesis"
    ),
    Equivalent("beam_search", "1:].tolist()", "1:]", "a tensor is accepted for a list"),
    Equivalent("beam_search", "[ends].tolist()", "[ends]", "a tensor is accepted for a number"),
]
