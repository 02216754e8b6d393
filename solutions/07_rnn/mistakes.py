from autograder.mistakes import Equivalent, Mistake, Variant

BLOCKS = "i, f, z, o = "
KEPT = "f.sigmoid() * c"
STEP = "torch.where(real_t, self.cell(x_t, state), state)"
ZEROED = "torch.where(real, torch.stack(outputs, dim=1), 0.0)"
PICKED = "x[torch.arange(batch, device=x.device).unsqueeze(1), origin]"
TURNED = ("reverse_padded(x, lengths)", "reverse_padded(left, lengths)")
SUMMARY = "torch.cat([right_last, left_last], dim=-1)"
LOSS = 'nn.functional.cross_entropy(logits[real], tags[real], reduction="sum")'
SLOPE = "(1 - after[:, t] ** 2)"
ARRIVED = "torch.stack(arrived, dim=1)"
JOINT = "torch.stack([gradient.norm() for gradient in gradients]).norm()"
NO_BIAS = "the bias is left out"
CUT_STATE = "no gradient flows into the old state"
NO_LENGTHS = "the padding is read like real words"
ID_ZERO = "words with id 0 are taken for padding"
FULL = "torch.full_like(lengths, words.shape[1]))"
NO_ZEROS = "self.embed(words) * (words != 0).unsqueeze(2)"

MISTAKES = [
    Mistake("ElmanCell", " + self.b", "", NO_BIAS),
    Mistake("ElmanCell", " + state @ self.w_h", "", "the old state is not used"),
    Mistake("ElmanCell", "self.w_h", "self.w_h.T", "w_h is transposed, as for column vectors"),
    Mistake("ElmanCell", "torch.tanh", "torch.sigmoid", "a sigmoid is used in place of the tanh"),
    Mistake("ElmanCell", "torch.tanh", "torch.relu", "a ReLU is used in place of the tanh"),
    Mistake("ElmanCell", "torch.tanh", "", "the tanh is left out"),
    Mistake("ElmanCell", " + self.b)", ") + self.b", "the bias is added after the tanh"),
    Mistake("ElmanCell", "state @", "state.detach() @", CUT_STATE),
    Mistake("gate", "(1 - g)", "(1 + g)", "b is weighted with 1 + g, not 1 - g"),
    Mistake(
        "gate",
        "g * a, (1 - g) * b",
        "g * b, (1 - g) * a",
        "the share g is taken from b, not from a",
    ),
    Mistake("gate", "(1 - g) * b", "b", "all of b is kept, whatever the gate is"),
    Mistake("gate", ..., "return torch.where(g > 0.5, a, b)", "the gate is rounded to 0 or 1"),
    Mistake(
        "gate",
        ...,
        "return b + g.sigmoid() * (a - b)",
        "a sigmoid is applied to g, which is a gate already",
    ),
    Mistake("LSTMCell", BLOCKS, "i, f, o, z = ", "the blocks are read in the order i, f, o, z"),
    Mistake("LSTMCell", BLOCKS, "f, i, z, o = ", "the input gate and the forget gate are swapped"),
    Mistake("LSTMCell", "c, h = ", "h, c = ", "the old state is read as [h; c], not [c; h]"),
    Mistake("LSTMCell", "[new_c, new_h]", "[new_h, new_c]", "the new state is [h; c], not [c; h]"),
    Mistake(
        "LSTMCell",
        ("c, h = ", "[new_c, new_h]"),
        ("h, c = ", "[new_h, new_c]"),
        "both states are [h; c], as in torch, not [c; h]",
    ),
    Mistake("LSTMCell", "z.tanh()", "z.sigmoid()", "the candidate gets a sigmoid, not a tanh"),
    Mistake("LSTMCell", "o.sigmoid()", "o.tanh()", "the output gate gets a tanh, not a sigmoid"),
    Mistake("LSTMCell", "o.sigmoid() * ", "", "the output gate is left out"),
    Mistake("LSTMCell", "new_c.tanh()", "c.tanh()", "the output is made from the old memory"),
    Mistake("LSTMCell", "new_c.tanh()", "new_c", "the memory is shown without a tanh"),
    Mistake(
        "LSTMCell",
        "i.sigmoid() *",
        "i.sigmoid() +",
        "the input gate is added to the candidate, not multiplied with it",
    ),
    Mistake(
        "LSTMCell",
        KEPT,
        "(1 - f.sigmoid()) * c",
        "the forget gate is the share that is dropped, not the share that is kept",
    ),
    Mistake("LSTMCell", KEPT, "c", "the forget gate is left out"),
    Mistake(
        "LSTMCell",
        ("i.sigmoid()", "f.sigmoid()", "o.sigmoid()"),
        ("i.sigmoid().sigmoid()", "f.sigmoid().sigmoid()", "o.sigmoid().sigmoid()"),
        "the gates get the sigmoid twice",
    ),
    Mistake(
        "LSTMCell",
        ("i.sigmoid()", "f.sigmoid()", "o.sigmoid()"),
        ("i[:, :1].sigmoid()", "f[:, :1].sigmoid()", "o[:, :1].sigmoid()"),
        "each gate is one number for all units",
    ),
    Mistake("LSTMCell", " + self.b", "", NO_BIAS),
    Mistake(
        "LSTMCell",
        "self.b",
        "self.b[: self.d_hidden].repeat(4)",
        "the input gate's bias is used for all four blocks",
    ),
    Mistake("LSTMCell", "h @ self.w_h", "c @ self.w_h", "the gates read the memory c, not h"),
    Mistake("LSTMCell", KEPT, f"{KEPT}.detach()", "no gradient flows into the old memory"),
    Mistake(
        "GRUCell",
        "state, candidate",
        "candidate, state",
        "u is the share of the candidate, not of the old state",
    ),
    Mistake(
        "GRUCell",
        "reset * h_z",
        "(reset * state) @ self.w_h[:, -self.d_hidden :]",
        "the reset gate is applied before the matrix product",
    ),
    Mistake(
        "GRUCell",
        ("reset * h_z", "state, candidate"),
        ("(reset * state) @ self.w_h[:, -self.d_hidden :]", "candidate, state"),
        "the reset gate is applied before the matrix product, and u is the share of the candidate",
    ),
    Mistake("GRUCell", "reset * h_z", "h_z", "the reset gate is left out"),
    Mistake(
        "GRUCell", "x_z + reset * h_z", "reset * (x_z + h_z)", "the reset gate scales the input too"
    ),
    Mistake(
        "GRUCell",
        ("x_r, x_u,", "h_r, h_u,"),
        ("x_u, x_r,", "h_u, h_r,"),
        "the reset gate and the update gate are swapped",
    ),
    Mistake(
        "GRUCell",
        (" + self.b", "self.w_h"),
        ("", "self.w_h + self.b"),
        "the bias is added to the state's blocks, where the reset gate scales it",
    ),
    Mistake("GRUCell", " + self.b", "", NO_BIAS),
    Mistake("GRUCell", "torch.tanh", "torch.sigmoid", "the candidate gets a sigmoid, not a tanh"),
    Mistake(
        "RNN",
        STEP,
        "self.cell(x_t, state)",
        "the padding advances the state, which spoils the last output",
    ),
    Mistake(
        "RNN",
        (STEP, ZEROED),
        ("self.cell(x_t, state)", "torch.stack(outputs, dim=1)"),
        "the lengths are ignored",
    ),
    Mistake(
        "RNN",
        ZEROED,
        "torch.stack(outputs, dim=1)",
        "the outputs at the padding repeat the last one, and are not zero",
    ),
    Mistake(
        "RNN",
        "outputs[-1]",
        "outputs[-1] * real[:, -1]",
        "the last output is taken at the end of the batch, where short rows have zeros",
    ),
    Mistake(
        "RNN",
        "self.cell(x_t, state)",
        "self.cell(x_t, 0 * state)",
        "the state is not carried from one step to the next",
    ),
    Mistake(
        "RNN",
        "self.cell(x_t, state)",
        "self.cell(x_t, state.detach())",
        "no gradient flows from one step to the one before",
    ),
    Mistake("RNN", "x.new_zeros", "x.new_ones", "the first state is all ones, not zeros"),
    Mistake(
        "RNN",
        "self.cell.output(state)",
        "state",
        "an LSTM's whole state is returned, not its output",
    ),
    Mistake(
        "RNN", "outputs[-1]", "state", "the last state is returned in place of the last output"
    ),
    Mistake(
        "RNN",
        "self.cell.output(state)",
        "state[:, : self.cell.d_hidden]",
        "an LSTM's memory c is returned in place of h",
    ),
    Mistake(
        "RNN",
        "self.cell.d_state",
        "self.cell.d_hidden",
        "the first state has d_hidden columns, too few for an LSTM",
    ),
    Mistake(
        "RNN",
        "length_mask(lengths,",
        "length_mask(lengths + 1,",
        "the first position of the padding is taken for real",
    ),
    Mistake(
        "RNN",
        "length_mask(lengths, x.shape[1])",
        "(length_mask(lengths, x.shape[1]) & x.any(2))",
        "an input of zeros is taken for padding",
    ),
    Mistake(
        "reverse_padded",
        ...,
        "return x.flip(1)",
        "whole rows are flipped, so the padding comes first",
    ),
    Mistake(
        "reverse_padded", "mirrored, here)", "mirrored, mirrored)", "the padding is reversed too"
    ),
    Mistake(
        "reverse_padded",
        PICKED,
        f"{PICKED} * length_mask(lengths, n).unsqueeze(2)",
        "the padding is set to zero",
    ),
    Mistake(
        "reverse_padded",
        "lengths.unsqueeze(1) - 1 - here",
        "(lengths.unsqueeze(1) - here) % n",
        "position t is taken from length - t, not length - 1 - t",
    ),
    Mistake(
        "reverse_padded", PICKED, f"{PICKED}.flip(2)", "the entries of each vector are reversed too"
    ),
    Mistake(
        "BiRNN",
        TURNED[1],
        "left",
        "the leftward outputs are not turned back, so they stand at the wrong words",
    ),
    Mistake(
        "BiRNN",
        TURNED,
        ("x.flip(1)", "left.flip(1)"),
        "whole rows are flipped, so the leftward RNN reads padding",
    ),
    Mistake(
        "BiRNN",
        TURNED[1],
        "left.flip(1)",
        "the leftward outputs are turned back together with their padding",
    ),
    Mistake("BiRNN", TURNED, ("x", "left"), "both RNNs read from left to right"),
    Mistake(
        "BiRNN", "self.leftward", "self.rightward", "both directions use the weights of rightward"
    ),
    Mistake(
        "BiRNN",
        SUMMARY,
        "outputs[torch.arange(len(x)), lengths - 1]",
        "the summary is the output at the last word, where the leftward RNN has only begun",
    ),
    Mistake(
        "BiRNN",
        SUMMARY,
        "outputs[:, -1]",
        "the summary is the output at the last position of the batch",
    ),
    Mistake(
        "BiRNN",
        (f"[right, {TURNED[1]}]", "[right_last, left_last]"),
        (f"[{TURNED[1]}, right]", "[left_last, right_last]"),
        "the leftward half comes first",
    ),
    Mistake(
        "Acceptor",
        ("_, summary", "(summary)"),
        ("outputs, _", "(outputs[:, -1])"),
        "the output at the last position of the batch is classified, not the summary",
    ),
    Mistake(
        "Acceptor",
        ("_, summary", "(summary)"),
        ("outputs, _", "(outputs[torch.arange(len(words)), lengths - 1])"),
        "the output at the last word is classified, where the leftward RNN has only begun",
    ),
    Mistake(
        "Acceptor",
        ("_, summary", "(summary)"),
        ("outputs, _", "(outputs.sum(1) / lengths[:, None])"),
        "the mean of the outputs is classified, not the summary",
    ),
    Mistake(
        "Acceptor", "(summary)", "(summary).softmax(-1)", "probabilities are returned, not logits"
    ),
    Mistake("Acceptor", "lengths)", FULL, NO_LENGTHS),
    Mistake("Acceptor", "self.embed(words)", NO_ZEROS, ID_ZERO),
    Mistake(
        "Tagger",
        "(in_context)",
        "(in_context).softmax(-1)",
        "probabilities are returned, not logits",
    ),
    Mistake(
        "Tagger",
        "(in_context)",
        "(in_context).log_softmax(-1)",
        "log-probabilities are returned, not logits",
    ),
    Mistake(
        "Tagger",
        "in_context, _",
        "_, in_context",
        "the summary is classified, not the output at each word",
    ),
    Mistake(
        "Tagger",
        "(in_context)",
        "(in_context) * length_mask(lengths, words.shape[1])[..., None]",
        "the logits at the padding are set to zero",
    ),
    Mistake("Tagger", "lengths)", FULL, NO_LENGTHS),
    Mistake("Tagger", "self.embed(words)", NO_ZEROS, ID_ZERO),
    Mistake(
        "tagging_loss",
        "len(lengths)",
        "lengths.sum()",
        "the loss is averaged over words, not over sentences",
    ),
    Mistake("tagging_loss", " / len(lengths)", "", "the sentences are added up, not averaged"),
    Mistake(
        "tagging_loss",
        "len(lengths)",
        "tags.numel()",
        "the sum is divided by the number of positions, padding included",
    ),
    Mistake(
        "tagging_loss",
        "length_mask(lengths, tags.shape[1])",
        "tags >= 0",
        "the padding counts towards the loss",
    ),
    Mistake(
        "tagging_loss",
        'reduction="sum"',
        'reduction="sum", ignore_index=0',
        "words with tag 0 are left out",
    ),
    Mistake(
        "tagging_loss",
        LOSS,
        '(nn.functional.cross_entropy(logits.mT, tags, reduction="none") * real / lengths[:, None]).sum()',
        "each sentence's loss is the mean over its words, not the sum",
    ),
    Mistake(
        "tagging_loss", "logits[real]", "logits[real].softmax(-1)", "the softmax is applied twice"
    ),
    Mistake(
        "tagging_loss",
        LOSS,
        "-logits[real].softmax(-1).gather(1, tags[real][:, None]).log().sum()",
        "the log is taken of a softmax, which has been rounded to zero",
    ),
    Mistake(
        "elman_backward",
        "(upstream[:, t] + from_later)",
        "upstream[:, t]",
        "no gradient comes back from later steps",
    ),
    Mistake(
        "elman_backward",
        "(upstream[:, t] + from_later)",
        "(upstream[:, t] if t == x.shape[1] - 1 else from_later)",
        "only the last state's upstream gradient is used",
    ),
    Mistake(
        "elman_backward",
        f"(upstream[:, t] + from_later) * {SLOPE}",
        f"upstream[:, t] * {SLOPE} + from_later",
        "the gradient from later steps skips the slope of the tanh",
    ),
    Mistake(
        "elman_backward",
        SLOPE,
        "(1 - after[:, t].tanh() ** 2)",
        "the tanh is applied again to states that have been through it",
    ),
    Mistake(
        "elman_backward",
        SLOPE,
        "(1 - before[:, t] ** 2)",
        "the slope of the tanh is taken at the state before the step",
    ),
    Mistake(
        "elman_backward", SLOPE, "after[:, t] * (1 - after[:, t])", "the slope is that of a sigmoid"
    ),
    Mistake("elman_backward", f" * {SLOPE}", "", "the slope of the tanh is left out"),
    Mistake("elman_backward", "w_h.T", "w_h", "w_h is not transposed on the way back"),
    Mistake(
        "elman_backward",
        "before, deltas",
        "after, deltas",
        "the gradient of w_h uses the state after each step, not the one before",
    ),
    Mistake(
        "elman_backward", "before, deltas", "deltas, before", "the gradient of w_h is transposed"
    ),
    Mistake(
        "elman_backward",
        "reversed(range(x.shape[1]))",
        "range(x.shape[1])",
        "the steps are visited from first to last",
    ),
    Mistake(
        "elman_backward",
        ("x, deltas", "before, deltas", "deltas.sum"),
        ("x[:, :1], deltas[:, :1]", "before[:, :1], deltas[:, :1]", "deltas[:, :1].sum"),
        "each step overwrites the gradients of the weights, and does not add to them",
    ),
    Mistake(
        "elman_backward",
        "deltas.sum(dim=(0, 1))",
        "deltas.sum(1).mean(0)",
        "the gradient of b is averaged over the batch",
    ),
    Mistake(
        "elman_backward",
        "upstream[:, t] + from_later",
        "upstream[:, t].add_(from_later)",
        "the gradient from later steps is added into the caller's upstream",
    ),
    Mistake("gradient_norms", ARRIVED, f"{ARRIVED}.flip(1)", "the norms run from s_n back to s_0"),
    Mistake("gradient_norms", ARRIVED, f"{ARRIVED}[:, 1:]", "s_0 is left out"),
    Mistake("gradient_norms", ".norm(dim=-1)", ".square().sum(-1)", "the norms are squared"),
    Mistake(
        "gradient_norms",
        ".norm(dim=-1)",
        ".abs().sum(-1)",
        "absolute values are added up, which is not the Euclidean norm",
    ),
    Mistake(
        "gradient_norms",
        ".norm(dim=-1)",
        ".norm(dim=(0, 2))",
        "one norm is taken over the whole batch",
    ),
    Mistake(
        "gradient_norms", "upstream * states[-1]", "states[-1]", "upstream is left out of the loss"
    ),
    Mistake(
        "gradient_norms",
        "upstream * states[-1]",
        "upstream * sum(states[1:])",
        "every state feeds the loss directly, not only the last",
    ),
    Mistake("gradient_norms", ".sum()", ".mean()", "the loss is a mean, not a sum"),
    Mistake(
        "gradient_norms",
        "(arrived,",
        "(states,",
        "the norms are those of the states, not of their gradients",
    ),
    Mistake(
        "clip_gradients",
        ...,
        "return [g.clamp(-max_norm, max_norm) for g in gradients]",
        "each entry is clipped by itself, which changes the direction",
    ),
    Mistake(
        "clip_gradients",
        ...,
        "return [g * max_norm / g.norm().clamp(min=max_norm) for g in gradients]",
        "each tensor is clipped by its own norm, not by the joint one",
    ),
    Mistake(
        "clip_gradients",
        JOINT,
        "sum(gradient.norm() for gradient in gradients)",
        "the norms of the tensors are added up, not their squares",
    ),
    Mistake(
        "clip_gradients", JOINT, f"{JOINT} ** 2", "the root of the sum of squares is not taken"
    ),
    Mistake(
        "clip_gradients", ".clamp(min=max_norm)", "", "small gradients are scaled up to max_norm"
    ),
    Mistake(
        "clip_gradients",
        "max_norm / joint_norm.clamp(min=max_norm)",
        "1 / joint_norm if joint_norm > max_norm else 1",
        "large gradients shrink to norm 1, not to max_norm",
    ),
    Mistake(
        "clip_gradients",
        "factor * gradient",
        "gradient.mul_(factor)",
        "the caller's gradients are scaled in place",
    ),
]

VARIANTS = [
    Variant(
        "ElmanCell",
        ...,
        "return 2 * torch.addmm(self.b, torch.cat([state, x], 1), torch.cat([self.w_h, self.w_x])).mul(2).sigmoid() - 1",
    ),
    Variant("gate", ..., "return torch.lerp(b, a, g)"),
    Variant(
        "LSTMCell",
        ...,
        """
        d = self.d_hidden

        def block(k):
            columns = slice(k * d, (k + 1) * d)
            return x @ self.w_x[:, columns] + state[:, d:] @ self.w_h[:, columns] + self.b[columns]

        i, f, o = (1 / (1 + torch.exp(-block(k))) for k in (0, 1, 3))
        result = torch.zeros_like(state)
        result[:, :d] = memory = torch.addcmul(f * state[:, :d], i, torch.tanh(block(2)))
        result[:, d:] = o * torch.tanh(memory)
        return result
        """,
    ),
    Variant(
        "GRUCell",
        ...,
        """
        d = self.d_hidden
        of_x, of_h = nn.functional.linear(x, self.w_x.T, self.b), state.mm(self.w_h)
        r, u = (of_x + of_h)[:, : 2 * d].sigmoid().split(d, 1)
        z = (of_x[:, 2 * d :] + r * of_h[:, 2 * d :]).tanh()
        return z + u * (state - z)
        """,
    ),
    Variant(
        "RNN",
        ...,
        """
        outputs = torch.zeros(*x.shape[:2], self.cell.d_hidden)
        for row, length in enumerate(lengths.tolist()):
            state = torch.zeros(1, self.cell.d_state)
            for t in range(length):
                state = self.cell(x[row, t][None], state)
                outputs[row, t] = self.cell.output(state)[0]
        return [outputs, outputs[torch.arange(len(x)), lengths - 1]]
        """,
    ),
    Variant(
        "RNN",
        ...,
        """
        states = [torch.zeros(x.size(0), self.cell.d_state)]
        for t in range(x.size(1)):
            states.append(self.cell.forward(x[:, t], states[-1]))
        outputs = self.cell.output(torch.stack(states[1:]).transpose(0, 1))
        last = outputs.take_along_dim((lengths - 1).view(-1, 1, 1), 1)[:, 0]
        return outputs * length_mask(lengths, x.size(1)).float()[:, :, None], last
        """,
    ),
    Variant("RNN", STEP, "gate(real_t.float().expand_as(state), self.cell(x_t, state), state)"),
    Variant(
        "reverse_padded",
        ...,
        "return torch.stack([torch.cat([row[:n].flip(0), row[n:]]) for row, n in zip(x, lengths)])",
    ),
    Variant(
        "BiRNN",
        ...,
        """
        rows, summaries = [], []
        for row, n in zip(x, lengths.tolist()):
            right = self.rightward(row[None, :n], torch.tensor([n]))[0][0]
            left = self.leftward(row[None, :n].flip(1), torch.tensor([n]))[0][0].flip(0)
            rows.append(nn.functional.pad(torch.hstack([right, left]), (0, 0, 0, len(row) - n)))
            summaries.append(torch.cat([right[-1], left[0]]))
        return torch.stack(rows), torch.stack(summaries)
        """,
    ),
    Variant(
        "Acceptor",
        ...,
        """
        vectors = nn.functional.one_hot(words, len(self.embed.weight)).float() @ self.embed.weight
        return self.rnn(x=vectors, lengths=lengths)[1] @ self.classify.weight.T + self.classify.bias
        """,
    ),
    Variant(
        "Tagger",
        ...,
        """
        outputs = self.rnn(self.embed.weight[words], lengths)[0]
        return torch.stack([self.classify(outputs[:, t]) for t in range(words.size(1))], 1)
        """,
    ),
    Variant(
        "tagging_loss",
        ...,
        """
        losses = logits.logsumexp(2) - logits.gather(2, tags[..., None])[..., 0]
        return torch.stack([row[:n].sum() for row, n in zip(losses, lengths)]).mean()
        """,
    ),
    Variant(
        "tagging_loss",
        "logits[real], tags[real]",
        "logits.transpose(1, 2), tags.masked_fill(~real, -100)",
    ),
    Variant(
        "elman_backward",
        ...,
        """
        dx, dw_x, dw_h, db = torch.zeros_like(x), 0, 0, 0
        # Path by path: each upstream gradient goes all the way back by itself.
        ds_0 = 0
        for end in range(x.size(1)):
            ds = upstream[:, end]
            for t in range(end, -1, -1):
                da = ds * (1 - states[:, t + 1]) * (1 + states[:, t + 1])
                dx[:, t] += da @ w_x.t()
                dw_x, dw_h, db = dw_x + x[:, t].t() @ da, dw_h + states[:, t].t() @ da, db + da.sum(0)
                ds = (w_h @ da.t()).t()
            ds_0 = ds_0 + ds
        return [dx, ds_0, dw_x, dw_h, db]
        """,
    ),
    Variant(
        "gradient_norms",
        ...,
        """
        state = torch.zeros(upstream.shape).requires_grad_()
        kept = [state]
        for t in range(x.size(1)):
            state = step(x[:, t], state)
            state.retain_grad()
            kept.append(state)
        torch.sum(state * upstream).backward()
        return torch.stack([s.grad.pow(2).sum(1).sqrt() for s in kept]).T
        """,
    ),
    Variant(
        "clip_gradients",
        ...,
        """
        norm = sum(float((g * g).sum()) for g in gradients) ** 0.5
        if norm <= max_norm:
            return gradients
        return tuple(g / (norm + 1e-6) * max_norm for g in gradients)
        """,
    ),
]

EQUIVALENT = [
    Equivalent("elman_backward", "states[:, 0]", other, "all states have the same shape")
    for other in ("states[:, 1]", "states[:, -1]")
]
