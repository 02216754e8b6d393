from autograder.mistakes import Equivalent, Mistake, Variant

PADDED = "[START] * k + sentence + [END]"
CONTEXT = "tuple(padded[i - k : i])"
INCREMENT = "followers.get(token, 0) + 1"
TOTAL = "sum(counts[context].values())"
EXTRA = "alpha * vocab_size"
LOGS = "sum(math.log(factor) for factor in factors)"
ZERO = "if 0 in factors:"
EXP = "math.exp(-log_p / n_predicted)"
LOOKUP = "nn.functional.embedding(contexts, embeddings)"
JOIN = "vectors.flatten(start_dim=1)"
LOSS = "nn.functional.cross_entropy(model(x), y)"
MOVE = "(*context, token)[1:]"
SOFTMAX = "torch.softmax(probabilities.log() / temperature, dim=-1)"
DRAW = "pick(weights, torch.rand(()).item())"
STEP = "parameter.sub_(rate * parameter.grad)"


def slips_of_the_loop(name):
    return [
        Mistake(name, "break", "return sentence + [END]", "END is returned with the sentence"),
        Mistake(name, "break", "pass", "the sentence goes on after END"),
        Mistake(
            name,
            "return sentence",
            "return [START] * k + sentence",
            "the STARTs are returned with the sentence",
        ),
        Mistake(name, MOVE, "context", "the context never moves on"),
        Mistake(name, MOVE, "(token, *context)[:k]", "the context has the newest token first"),
        Mistake(name, MOVE, "(*context, token)", "the context grows beyond k tokens"),
        Mistake(
            name,
            "range(max_length)",
            "range(max_length + 1)",
            "one token more than max_length is allowed",
        ),
        Mistake(
            name,
            "range(max_length)",
            "range(max_length - k)",
            "the STARTs count towards max_length",
        ),
    ]


MISTAKES = [
    Mistake("ngrams", CONTEXT, "padded[i - k : i]", "a context is left as a list"),
    Mistake("ngrams", " + [END]", "", "END is not predicted"),
    Mistake("ngrams", "[END]", "[END] * k", "a sentence gets k ENDs, not one"),
    Mistake("ngrams", "[START] * k + ", "", "the first k tokens get no context of STARTs"),
    Mistake("ngrams", "[START] * k", "[START]", "a sentence gets one START, not k"),
    Mistake("ngrams", CONTEXT, "tuple(padded[i - k + 1 : i])", "a context has k - 1 tokens, not k"),
    Mistake("ngrams", CONTEXT, f"{CONTEXT}[::-1]", "a context has the newest token first"),
    Mistake(
        "ngrams",
        CONTEXT,
        "tuple(padded[i - k + 1 : i + 1])",
        "the context includes the token that is to be predicted",
    ),
    Mistake(
        "ngrams",
        CONTEXT,
        "tuple(padded[:i][-k:])",
        "[-k:] is used, which is the whole list when k is 0",
    ),
    Mistake(
        "ngrams", "in sentences:", "in [sum(sentences, [])]:", "the sentences are joined into one"
    ),
    Mistake(
        "ngrams",
        f"padded = {PADDED}",
        "sentence.append(END); padded = [START] * k + sentence",
        "END is appended to the caller's own list",
    ),
    Mistake("count_ngrams", INCREMENT, "1", "a repeated n-gram is counted once"),
    Mistake(
        "count_ngrams",
        INCREMENT,
        "followers.get(token, -1) + 1",
        "the first occurrence is not counted",
    ),
    Mistake(
        "count_ngrams",
        INCREMENT,
        "followers.get(token, 1) + 1",
        "the first occurrence is counted twice",
    ),
    Mistake(
        "count_ngrams",
        "counts.setdefault(context, {})",
        "counts[context] = {}",
        "a context forgets its counts each time it occurs",
    ),
    Mistake(
        "count_ngrams",
        "ngrams(sentences, k)",
        "ngrams(sentences, max(k - 1, 0))",
        "k is taken for the length of the n-gram, not of its context",
    ),
    Mistake(
        "mle", TOTAL, "len(counts[context])", "the divisor is the number of different followers"
    ),
    Mistake(
        "mle",
        TOTAL,
        "sum(sum(c.values()) for c in counts.values())",
        "the divisor is the total of all contexts",
    ),
    Mistake(
        "mle",
        TOTAL,
        "sum(c.get(token, 0) for c in counts.values())",
        "the divisor is the count of the token, not of the context",
    ),
    Mistake(
        "mle", ".get(token, 0)", "[token]", "a token that never followed the context is not handled"
    ),
    Mistake(
        "mle",
        "if context not in counts:",
        "if False:",
        "a context that never occurred is not handled",
    ),
    Mistake("add_alpha", f" + {EXTRA}", " or 1", "nothing is added to the denominator"),
    Mistake("add_alpha", EXTRA, "alpha", "the denominator gains alpha once, not once for each id"),
    Mistake(
        "add_alpha", EXTRA, "vocab_size", "the denominator gains vocab_size, not alpha times that"
    ),
    Mistake(
        "add_alpha",
        EXTRA,
        "alpha * len(seen)",
        "only the tokens seen after the context count as the vocabulary",
    ),
    Mistake(
        "add_alpha",
        EXTRA,
        "alpha * (vocab_size + 2)",
        "START and END are added to vocab_size, which includes them",
    ),
    Mistake("add_alpha", EXTRA, "alpha * (vocab_size - 1)", "one id is left out of vocab_size"),
    Mistake(
        "add_alpha",
        ("0) + alpha)", EXTRA),
        ("0) + 1)", "vocab_size"),
        "1 is added, whatever alpha is",
    ),
    Mistake(
        "add_alpha",
        "(seen.get(token, 0) + alpha)",
        "seen.get(token, alpha)",
        "only unseen tokens gain alpha",
    ),
    Mistake(
        "add_alpha",
        "seen = counts.get(context, {})",
        "seen = counts[context]",
        "a context that never occurred is not handled",
    ),
    Mistake(
        "add_alpha",
        "counts.get(",
        "counts.setdefault(",
        "an unseen context is entered into the counts",
    ),
    Mistake("log_likelihood", "math.log(", "math.log2(", "the logarithm has base 2"),
    Mistake("log_likelihood", "math.log(", "math.log10(", "the logarithm has base 10"),
    Mistake("log_likelihood", LOGS, f"-{LOGS}", "the log-likelihood is negated"),
    Mistake(
        "log_likelihood",
        LOGS,
        f"{LOGS} / len(factors)",
        "the logarithms are averaged, not added up",
    ),
    Mistake(
        "log_likelihood",
        LOGS,
        "math.log(math.prod(factors))",
        "the probabilities are multiplied first, which underflows",
    ),
    Mistake(
        "log_likelihood",
        LOGS,
        "math.log(sum(factors))",
        "the probabilities are added up before the logarithm",
    ),
    Mistake(
        "log_likelihood",
        "ngrams(sentences, k)]",
        "ngrams(sentences, k) if token != END]",
        "the probability of END is left out",
    ),
    Mistake("log_likelihood", ZERO, "if False:", "a probability of 0 is not handled"),
    Mistake(
        "log_likelihood",
        (ZERO, "in factors)"),
        ("if False:", "in factors if factor)"),
        "tokens of probability 0 are skipped",
    ),
    Mistake(
        "log_likelihood",
        (ZERO, "log(factor)"),
        ("if False:", "log(factor + 1e-12)"),
        "a small number is added inside the logarithm",
    ),
    Mistake(
        "perplexity",
        "/ n_predicted",
        "/ len(sentences)",
        "the mean is taken per sentence, not per token",
    ),
    Mistake("perplexity", " + 1", "", "the ENDs are not counted"),
    Mistake("perplexity", " + 1", " + 2", "START is counted, although it is not predicted"),
    Mistake("perplexity", "math.exp(", "2 ** (", "2 is raised to a natural logarithm"),
    Mistake("perplexity", "-log_p", "log_p", "the minus sign is missing"),
    Mistake("perplexity", "math.exp(", "(", "the result is the cross-entropy, without exp"),
    Mistake("perplexity", EXP, "math.exp(-log_p) / n_predicted", "the division comes after exp"),
    Mistake("embed_contexts", JOIN, "vectors.sum(1)", "the vectors are added up, not joined"),
    Mistake("embed_contexts", JOIN, "vectors.mean(1)", "the vectors are averaged, not joined"),
    Mistake("embed_contexts", JOIN, "vectors", "the vectors are looked up but not joined"),
    Mistake(
        "embed_contexts",
        JOIN,
        "vectors.mT.flatten(1)",
        "the entries of the vectors are interleaved",
    ),
    Mistake("embed_contexts", JOIN, "vectors.flip(1).flatten(1)", "the newest token comes first"),
    Mistake(
        "embed_contexts",
        LOOKUP,
        "embeddings.detach()[contexts]",
        "the vectors are copied out of the graph",
    ),
    Mistake(
        "embed_contexts",
        "contexts, embeddings)",
        "contexts, embeddings, padding_idx=0)",
        "START is treated as padding, and gets no gradient",
    ),
    Mistake("NeuralLM", "torch.tanh", "", "the hidden layer has no activation"),
    Mistake("NeuralLM", "torch.tanh", "torch.relu", "the activation is ReLU, not tanh"),
    Mistake("NeuralLM", "torch.tanh", "torch.sigmoid", "the activation is the sigmoid, not tanh"),
    Mistake(
        "NeuralLM",
        "torch.tanh(self.hidden(x))",
        "self.hidden(x.tanh())",
        "tanh comes before the hidden layer",
    ),
    Mistake(
        "NeuralLM",
        "self.output(h)",
        "self.output(h).softmax(-1)",
        "probabilities are returned, not logits",
    ),
    Mistake(
        "NeuralLM",
        "self.output(h)",
        "self.output(h).log_softmax(-1)",
        "log-probabilities are returned, not logits",
    ),
    Mistake(
        "NeuralLM", "self.output(h)", "self.output(h).tanh()", "tanh is applied to the logits too"
    ),
    Mistake(
        "NeuralLM",
        "self.embeddings",
        "self.embeddings.data",
        "the embeddings are cut off from the gradient",
    ),
    Mistake(
        "train_epoch", "model.zero_grad()", "pass", "the gradients are not cleared between batches"
    ),
    Mistake("train_epoch", "sub_", "add_", "the step goes up the gradient"),
    Mistake(
        "train_epoch",
        STEP,
        "parameter = parameter - rate * parameter.grad",
        "the parameters are never changed in place",
    ),
    Mistake("train_epoch", "rate * ", "", "the rate is ignored"),
    Mistake(
        "train_epoch",
        "loss.backward()",
        "(loss * len(y)).backward()",
        "the gradient is that of the batch's sum, not its mean",
    ),
    Mistake(
        "train_epoch",
        "model(x)",
        "model(x).softmax(-1)",
        "a softmax is applied before cross_entropy, which has its own",
    ),
    Mistake(
        "train_epoch",
        LOSS,
        "-model(x).softmax(-1)[range(len(y)), y].log().mean()",
        "the logarithm is taken of a softmax, which underflows",
    ),
    Mistake(
        "train_epoch",
        (" * len(y)", "len(targets)"),
        ("", "len(targets.split(batch_size))"),
        "a short batch weighs as much in the mean loss as a full one",
    ),
    Mistake("train_epoch", " / len(targets)", "", "the losses are added up, not averaged"),
    Mistake(
        "train_epoch",
        "targets.split(batch_size), strict=True",
        "targets.split(batch_size)[: len(targets) // batch_size]",
        "a short last batch is dropped",
    ),
    *slips_of_the_loop("greedy"),
    Mistake(
        "greedy", "int(predict", "(predict", "the ids are left as tensors, which no dict finds"
    ),
    Mistake(
        "greedy",
        "int(predict(context).argmax())",
        "max((p, i) for i, p in enumerate(predict(context).tolist()))[1]",
        "the highest id wins a tie",
    ),
    Mistake("greedy", MOVE, "(*context, token)[-k:]", "the context grows beyond k tokens"),
    Mistake("with_temperature", ".log()", "", "the probabilities are treated as logits"),
    Mistake(
        "with_temperature",
        "/ temperature",
        "* temperature",
        "the power is the temperature, not its inverse",
    ),
    Mistake(
        "with_temperature",
        SOFTMAX,
        "probabilities ** (1 / temperature)",
        "the powers are not normalised",
    ),
    Mistake(
        "with_temperature",
        SOFTMAX,
        "(q := probabilities ** (1 / temperature)) / q.sum(-1, keepdim=True)",
        "the powers are taken directly, and underflow at a low temperature",
    ),
    Mistake(
        "with_temperature",
        SOFTMAX,
        "(q := probabilities / temperature) / q.sum(-1, keepdim=True)",
        "the probabilities are divided by the temperature, which cancels",
    ),
    Mistake(
        "with_temperature",
        "probabilities.log()",
        "(probabilities + 1e-9).log()",
        "a small number is added, so that impossible tokens become possible",
    ),
    Mistake("pick", "<=", "<", "reaching the threshold counts as exceeding it"),
    Mistake("pick", " * running[-1]", "", "the weights are assumed to add up to 1"),
    Mistake("pick", ".sum())", ".sum()) - 1", "the id before the right one is returned"),
    Mistake(
        "pick",
        "weights.cumsum",
        "weights.sort(descending=True).values.cumsum",
        "a place among the sorted weights is returned, not an id",
    ),
    Mistake("pick", "return int(", "return (", "the id is left as a tensor"),
    *slips_of_the_loop("sample"),
    Mistake("sample", DRAW, "int(weights.argmax())", "the likeliest token is always taken"),
    Mistake("sample", "(context), temperature)", "(context), 1.0)", "the temperature is ignored"),
    Mistake(
        "sample",
        ("sentence, context = [],", DRAW),
        ("u, sentence, context = torch.rand(()).item(), [],", "pick(weights, u)"),
        "one random number serves for the whole sentence",
    ),
    Mistake(
        "sample",
        "predict(context)",
        "predict(context).softmax(0)",
        "the probabilities are treated as logits",
    ),
    Mistake("sample", "sentence, context = [],", "torch.manual_seed(0)\nsentence, context = [],"),
]

VARIANTS = [
    Variant(
        "ngrams",
        ...,
        """
        result = []
        for tokens in sentences:
            history = (START,) * k
            for token in (*tokens, END):
                result += [(history, token)]
                history = (history + (token,))[1:]
        return result
        """,
    ),
    Variant(
        "count_ngrams",
        ...,
        """
        from collections import Counter, defaultdict
        table = defaultdict(Counter)
        for (context, token), n in Counter(ngrams(sentences, k)).items():
            table[context][token] = n
        return table
        """,
    ),
    Variant(
        "mle",
        ...,
        """
        row = counts.get(context, {})
        return row.get(token, 0) / (sum(row.values()) + 1e-10)
        """,
    ),
    Variant(
        "add_alpha",
        ...,
        """
        row = torch.full((vocab_size,), alpha)
        for follower, n in counts.get(context, {}).items():
            row[follower] += n
        return (row / row.sum())[token]
        """,
    ),
    Variant(
        "log_likelihood",
        ...,
        """
        chances = [probability(*pair) for pair in ngrams(sentences, k)]
        return torch.tensor(chances).log().sum().item()
        """,
    ),
    Variant("perplexity", ..., "return 2 ** (-log_p / math.log(2) / len(ngrams(sentences, 0)))"),
    Variant(
        "embed_contexts", ..., "return torch.cat([embeddings[column] for column in contexts.T], 1)"
    ),
    Variant(
        "embed_contexts",
        LOOKUP,
        "nn.functional.one_hot(contexts, len(embeddings)).float() @ embeddings",
    ),
    Variant(
        "NeuralLM",
        ...,
        """
        z = self.embeddings[contexts].view(len(contexts), -1) @ self.hidden.weight.T + self.hidden.bias
        return (2 * torch.sigmoid(2 * z) - 1) @ self.output.weight.T + self.output.bias
        """,
    ),
    Variant(
        "train_epoch",
        ...,
        """
        losses, parameters = [], list(model.parameters())
        for i in range(0, len(targets), batch_size):
            logits = model(contexts[i : i + batch_size])
            each = logits.logsumexp(1) - logits.gather(1, targets[i : i + batch_size, None])[:, 0]
            for p, gradient in zip(parameters, torch.autograd.grad(each.mean(), parameters)):
                p.data = p.data - rate * gradient
            losses += each.tolist()
        return sum(losses) / len(losses)
        """,
    ),
    Variant(
        "greedy",
        ...,
        """
        text = [START] * k
        while len(text) < k + max_length and END not in text:
            row = predict(tuple(text[len(text) - k :])).tolist()
            text.append(row.index(max(row)))
        return [token for token in text[k:] if token != END]
        """,
    ),
    Variant(
        "with_temperature",
        ...,
        """
        powers = (probabilities / probabilities.amax(-1, keepdim=True)) ** (1 / temperature)
        return powers / powers.sum(-1, keepdim=True)
        """,
    ),
    Variant(
        "pick",
        ...,
        """
        left = u * sum(weights.tolist())
        for i, weight in enumerate(weights.tolist()):
            left -= weight
            if left < 0:
                return i
        """,
    ),
    Variant(
        "pick",
        ...,
        "return torch.searchsorted(weights.cumsum(0), u * weights.sum(), right=True).item()",
    ),
    Variant("sample", DRAW, "torch.multinomial(weights, 1).item()"),
    Variant(
        "sample",
        ...,
        """
        import random
        text = [START] * k
        while len(text) < k + max_length and END not in text:
            row = [p ** (1 / temperature) for p in predict(tuple(text[len(text) - k :])).tolist()]
            text += random.choices(range(len(row)), row)
        return [token for token in text[k:] if token != END]
        """,
    ),
]

EQUIVALENT = [
    Equivalent(
        "train_epoch", "parameter.sub_", "detach(parameter).sub_", "both share their memory"
    ),
    Equivalent(
        "train_epoch", "loss.item()", "loss", "a tensor of one number counts as that number"
    ),
    Equivalent(
        "train_epoch", "loss.item()", "detach(loss).item()", "item() leaves the graph anyway"
    ),
    Equivalent("pick", "dim=0", "dim=-1", "the weights have one axis"),
    Equivalent("sample", ".item()", "", "a tensor of one number counts as that number"),
]
