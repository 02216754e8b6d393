from autograder.mistakes import Equivalent, Mistake, Variant

PATTERN = r'r"\w+|\S"'
RANK = "(-frequency[token], token)"
ENTRIES = "[*ranking[: size - 1], UNK]"
LOOKUP = "vocabulary.get(token, vocabulary[UNK])"
BAG = "np.bincount(columns, minlength=len(vocabulary))"
BIGRAMS = "np.bincount(bigrams, minlength=N_SYMBOLS**2)"
SCORES = "linear_scores(x, w, b)"
LOSSES = "np.logaddexp(0, -y * scores)"
ETA = "decayed_rate(rate, decay, step)"
SUMMED = "the losses are added up, not averaged"
CAPPED = "the log of a guarded or clipped probability is taken, which caps the loss"

MISTAKES = [
    Mistake("tokenize", ".lower()", "", "the text is not put in lower case"),
    Mistake(
        "tokenize",
        ".lower()",
        ".casefold()",
        "casefold is used in place of lower, which turns ß into ss",
    ),
    Mistake("tokenize", PATTERN, r'r"\S+"', "the text is split at white space only"),
    Mistake("tokenize", PATTERN, r'r"\w+"', "punctuation is dropped"),
    Mistake("tokenize", PATTERN, r'r"\w+|[^\w\s]+"', "marks in a row are kept together"),
    Mistake("tokenize", PATTERN, r'r"[a-z0-9_]+|\S"', "only a to z count as letters"),
    Mistake("tokenize", PATTERN, r'r"\w+|[^ ]"', "tabs and line breaks are tokens"),
    Mistake(
        "build_vocabulary", RANK, "-frequency[token]", "ties are settled by which token came first"
    ),
    Mistake(
        "build_vocabulary",
        RANK,
        "(frequency[token], token), reverse=True",
        "ties are settled in reverse order",
    ),
    Mistake("build_vocabulary", RANK, "(frequency[token], token)", "the rarest tokens come first"),
    Mistake(
        "build_vocabulary",
        "for token in text)",
        "for token in set(text))",
        "a token counts once in each text",
    ),
    Mistake("build_vocabulary", "size - 1", "size", "UNK comes on top of `size` tokens"),
    Mistake("build_vocabulary", ENTRIES, "[UNK, *ranking[: size - 1]]", "UNK comes first"),
    Mistake("build_vocabulary", ENTRIES, f"{ENTRIES}, 1", "ids are counted from 1"),
    Mistake(
        "build_vocabulary",
        f"{ENTRIES})}}",
        "ranking[: size - 1])} | {UNK: size - 1}",
        "UNK gets the id size - 1 even if that leaves a gap",
    ),
    *(
        Mistake(name, LOOKUP, new, because)
        for name in ("one_hot", "averaged_bag_of_words")
        for new, because in [
            ("vocabulary.get(token, 0)", "unknown tokens get id 0"),
            ("vocabulary[token]", "unknown tokens are looked up like known ones"),
        ]
    ),
    Mistake(
        "one_hot",
        "range(len(tokens)), columns",
        ":, columns",
        "every row gets the 1 of every token",
    ),
    Mistake("one_hot", "return vectors", "return vectors.T", "tokens are columns, not rows"),
    Mistake(
        "averaged_bag_of_words", " / len(tokens)", "", "the vectors are added up, not averaged"
    ),
    Mistake(
        "averaged_bag_of_words",
        "/ len(tokens)",
        "/ len(vocabulary)",
        "the divisor is the size of the vocabulary",
    ),
    Mistake(
        "averaged_bag_of_words",
        BAG,
        f"({BAG} > 0)",
        "a repeated id counts once, as it does in `counts[ids] += 1`",
    ),
    Mistake(
        "averaged_bag_of_words",
        "in tokens]",
        "in tokens if token in vocabulary]",
        "unknown tokens are left out",
    ),
    Mistake(
        "averaged_bag_of_words",
        "if not tokens:",
        "tokens = [token for token in tokens if token in vocabulary]\nif not tokens:",
        "unknown tokens are left out",
    ),
    Mistake("averaged_bag_of_words", "if not tokens:", "if False:", "an empty text is not handled"),
    Mistake("letter_bigrams", ".lower()", "", "the text is not put in lower case"),
    Mistake(
        "letter_bigrams", ".lower()", ".lower().strip()", "white space is stripped from the ends"
    ),
    Mistake(
        "letter_bigrams",
        ".lower()",
        ".lower() if character in LETTERS",
        "other characters are dropped",
    ),
    Mistake(
        "letter_bigrams",
        "/ len(bigrams)",
        "/ len(symbols)",
        "the divisor is the number of characters, not of pairs",
    ),
    Mistake(
        "letter_bigrams", " / len(bigrams)", "", "the counts are not divided by the number of pairs"
    ),
    Mistake(
        "letter_bigrams",
        "symbols[:-1] + symbols[1:]",
        "symbols[1:] + symbols[:-1]",
        "the index is 28 * second + first",
    ),
    Mistake(
        "letter_bigrams",
        "symbols[:-1] + symbols[1:]",
        "symbols[:-1:2] + symbols[1::2]",
        "the pairs do not overlap",
    ),
    Mistake(
        "letter_bigrams",
        BIGRAMS,
        f"({BIGRAMS} > 0)",
        "a repeated pair counts once, as it does in `counts[ids] += 1`",
    ),
    Mistake("letter_bigrams", "len(symbols) < 2", "False", "a text without pairs is not handled"),
    Mistake("linear_scores", " + b", "", "the bias is left out"),
    Mistake("linear_scores", " + b", " - b", "the bias is subtracted"),
    Mistake("linear_scores", "x @ w", "x * w", "the products are not added up"),
    Mistake(
        "linear_scores",
        "dot_products + b",
        "(x * w + b).sum(1)",
        "the bias is added once for each feature",
    ),
    Mistake("predict_sign", ">= 0", "> 0", "a score of 0 gives -1"),
    Mistake("predict_sign", ..., f"return np.sign({SCORES})", "a score of 0 gives 0"),
    Mistake("predict_sign", "-1.0", "0.0", "the labels are 1 and 0"),
    Mistake("predict_sign", ">= 0", ">= 0.5", "the score is compared with 0.5, like a probability"),
    Mistake("sigmoid", ..., "return 1 / (1 + np.exp(t))", "the exponent lacks its minus sign"),
    Mistake(
        "sigmoid",
        ...,
        "return np.exp(t) / (1 + np.exp(t))",
        "exp(t) overflows above and below the line, which gives NaN",
    ),
    Mistake(
        "sigmoid",
        ...,
        "import math\nreturn np.vectorize(lambda v: 1 / (1 + math.exp(-v)))(t)",
        "Python's own exp(-t) overflows for a very negative t",
    ),
    Mistake(
        "sigmoid",
        ...,
        "return 1 / (1 + np.exp(-t)) if t >= 0 else np.exp(t) / (1 + np.exp(t))",
        "one `if` is meant to choose for a whole array",
    ),
    Mistake("sigmoid", "np.where(t >= 0, 1, small)", "1", "the sign of t is lost"),
    Mistake("hinge_loss", ".mean()", ".sum()", SUMMED),
    Mistake("hinge_loss", "1 - y", "-y", "the margin is 0, which gives the perceptron's loss"),
    Mistake("hinge_loss", "1 - y * scores", "1 - scores", "the labels are ignored"),
    Mistake(
        "hinge_loss",
        "np.maximum(0, 1 - y * scores).mean()",
        "max(0, (1 - y * scores).mean())",
        "the maximum is taken after the mean",
    ),
    Mistake(
        "hinge_loss",
        "y * scores",
        "y * np.sign(scores)",
        "the predicted labels stand for the scores",
    ),
    Mistake("hinge_gradient", "< 1", "< 0", "only wrongly labelled examples contribute"),
    Mistake("hinge_gradient", " * (margins < 1)", "", "examples beyond the margin contribute too"),
    Mistake(
        "hinge_gradient",
        "len(y)",
        "max(1, (margins < 1).sum())",
        "the mean runs only over the examples inside the margin",
    ),
    *(
        Mistake(name, old, new, because)
        for name in ("hinge_gradient", "logistic_gradient")
        for old, new, because in [
            (" / len(y)", "", "the gradients are added up, not averaged"),
            ("-y *", "y *", "the sign is reversed"),
        ]
    ),
    *(
        Mistake(
            name,
            "d_scores.sum()",
            "d_scores.sum() * len(y)",
            "the gradient of w is a mean, but that of b is a sum",
        )
        for name in ("hinge_gradient", "logistic_gradient")
    ),
    Mistake("logistic_loss", ".mean()", ".sum()", SUMMED),
    Mistake("logistic_loss", "-y * scores", "y * scores", "the exponent lacks its minus sign"),
    Mistake(
        "logistic_loss",
        LOSSES,
        "np.log(1 + np.exp(-y * scores))",
        "the exponential is computed before the log, and overflows",
    ),
    *(
        Mistake("logistic_loss", LOSSES, f"(-np.log(sigmoid(y * scores) + {eps}))", CAPPED)
        for eps in (1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15)
    ),
    Mistake(
        "logistic_loss",
        LOSSES,
        "(np.logaddexp(0, scores) - y * scores)",
        "the formula for the labels 0 and 1 is used with -1 and 1",
    ),
    Mistake(
        "logistic_loss", LOSSES, f"((y > 0) * {LOSSES})", "only the positive examples have a loss"
    ),
    Mistake("logistic_loss", ".mean()", ".mean() / np.log(2)", "the logarithm has base 2"),
    Mistake(
        "logistic_gradient",
        "sigmoid(-margins)",
        "sigmoid(margins)",
        "the sigmoid is given the margin, not its negative",
    ),
    Mistake(
        "logistic_gradient",
        "-y * sigmoid(-margins)",
        "(sigmoid(y * margins) - y)",
        "the formula for the labels 0 and 1 is used with -1 and 1",
    ),
    Mistake(
        "logistic_gradient",
        "sigmoid(-margins)",
        "np.exp(-margins) / (1 + np.exp(-margins))",
        "exp overflows above and below the line, which gives NaN",
    ),
    Mistake(
        "logistic_gradient",
        SCORES,
        "linear_scores(x, w, -b)",
        "the exponent is -x · w + b, not -(x · w + b)",
    ),
    Mistake("logistic_gradient", SCORES, "(x @ w)", "the scores lack the bias"),
    Mistake("l2_penalty", "2 * w", "w", "the gradient lacks its factor 2"),
    Mistake("l2_penalty", (".sum()", "2 * w"), (".sum() / 2", "w"), "the penalty has a factor ½"),
    Mistake("l2_penalty", "np.square(w).sum()", "np.linalg.norm(w)", "the norm is not squared"),
    Mistake("l1_penalty", "np.abs(w)", "w", "the weights are added up with their signs"),
    Mistake(
        "l1_penalty",
        "np.sign(w)",
        "np.where(w >= 0, 1.0, -1.0)",
        "a weight of 0 has the gradient 1",
    ),
    Mistake(
        "l1_penalty",
        "np.sign(w)",
        "np.where(w > 0, 1.0, -1.0)",
        "a weight of 0 has the gradient -1",
    ),
    Mistake(
        "l1_penalty", "np.sign(w)", "w / np.abs(w)", "the gradient is w / |w|, which is NaN at 0"
    ),
    Mistake(
        "elastic_net",
        "l1_penalty(w), l2_penalty(w)",
        "l2_penalty(w), l1_penalty(w)",
        "the two lambdas are swapped",
    ),
    Mistake(
        "elastic_net",
        "lambda1 * d_l1 + lambda2 * d_l2",
        "d_l1 + d_l2",
        "the gradient lacks the lambdas",
    ),
    Mistake(
        "elastic_net",
        ("lambda2 * l2", "lambda2 * d_l2"),
        ("(1 - lambda1) * l2", "(1 - lambda1) * d_l2"),
        "1 - lambda1 stands for lambda2",
    ),
    Mistake("decayed_rate", "step", "(step + 1)", "steps are counted from 1"),
    Mistake("decayed_rate", "1 + decay * step", "(1 + decay) ** step", "the decay is exponential"),
    Mistake(
        "decayed_rate",
        "(1 + decay * step)",
        "1 + decay * step",
        "the denominator lacks its brackets",
    ),
    *(
        Mistake(name, old, new, because)
        for name in ("online_sgd", "minibatch_sgd")
        for old, new, because in [
            (ETA, "rate", "the rate does not decay"),
            (ETA, "decayed_rate(rate, decay, step + 1)", "steps are counted from 1"),
            (ETA, f"rate = {ETA}", "each rate is decayed from the last one, not from the first"),
            ("b - eta * d_b", "b", "the bias is never updated"),
            (("w - eta", "b - eta"), ("w + eta", "b + eta"), "the steps go up the gradient"),
        ]
    ),
    Mistake(
        "online_sgd",
        "enumerate(order)",
        "enumerate(np.arange(len(order)) % len(x))",
        "the examples are visited as they are stored, not in the given order",
    ),
    Mistake(
        "online_sgd",
        "decay, step",
        "decay, i",
        "the example's index stands for the number of the step",
    ),
    Mistake(
        "online_sgd", "decay, step", "decay, step % len(x)", "the rate starts afresh in each epoch"
    ),
    Mistake(
        "minibatch_sgd",
        "decay, step",
        "decay, start",
        "the rate decays with each example, not with each batch",
    ),
    Mistake(
        "minibatch_sgd",
        "len(order), batch_size",
        "len(order) - batch_size + 1, batch_size",
        "a short last batch is dropped",
    ),
    Mistake(
        "minibatch_sgd", "len(order)", "min(len(x), len(order))", "training stops after one epoch"
    ),
    Mistake("minibatch_sgd", "(d_w + d_penalty)", "d_w", "the penalty is left out"),
    Mistake(
        "minibatch_sgd",
        "(d_w + d_penalty)",
        "d_w - d_penalty",
        "the penalty's gradient is not scaled by the rate",
    ),
    Mistake(
        "minibatch_sgd",
        "eta * d_b",
        "eta * (d_b + lambda1 * np.sign(b) + 2 * lambda2 * b)",
        "the bias is penalised too",
    ),
    Mistake(
        "minibatch_sgd",
        ("(d_w + ", "* d_b"),
        ("(d_w / len(chosen) + ", "* d_b / len(chosen)"),
        "the mean gradient is divided by the batch size once more",
    ),
    Mistake("choose_lambda", "max(lambdas", "min(lambdas", "the least accurate model wins"),
    Mistake(
        "choose_lambda",
        "mean(), strength",
        "mean()",
        "the first of equally good lambdas wins",
    ),
    Mistake(
        "choose_lambda",
        "mean(), strength",
        "mean(), lambdas.index(strength)",
        "the last of equally good lambdas wins",
    ),
    Mistake(
        "choose_lambda",
        "*trained[winner]",
        "*trained[lambdas[-1]]",
        "the last model is returned, not the best",
    ),
    Mistake(
        "choose_lambda",
        "*trained[winner]",
        "*train(winner)",
        "the best model is trained a second time",
    ),
    Mistake("choose_lambda", "train(strength)", "train(lambdas.index(strength))"),
    Mistake("online_sgd", "x[[i]], y[[i]]", "x[i], y[i]"),
]

VARIANTS = [
    Variant(
        "tokenize",
        ...,
        """
        spaced = "".join(c if c.isalnum() or c == "_" else f" {c} " for c in text.lower())
        return spaced.split()
        """,
    ),
    Variant(
        "build_vocabulary",
        ...,
        """
        counts = Counter(sorted(sum(texts, [])))
        vocabulary = {}
        for token, _ in counts.most_common(size - 1):
            vocabulary[token] = len(vocabulary)
        vocabulary[UNK] = len(vocabulary)
        return vocabulary
        """,
    ),
    Variant(
        "one_hot",
        ...,
        "return np.eye(len(vocabulary), dtype=int)[[vocabulary.get(t, -1) for t in tokens]]",
    ),
    Variant(
        "averaged_bag_of_words",
        ...,
        "return one_hot(tokens, vocabulary).sum(0) / max(1, len(tokens))",
    ),
    Variant(
        "averaged_bag_of_words",
        ...,
        """
        bag = np.zeros(len(vocabulary), dtype=np.float32)
        for token in tokens:
            bag[vocabulary[token if token in vocabulary else UNK]] += 1 / len(tokens)
        return bag
        """,
    ),
    Variant(
        "letter_bigrams",
        ...,
        """
        table, text = np.zeros((28, 28)), text.lower()
        for first, second in zip(text, text[1:]):
            table[LETTERS.find(first), LETTERS.find(second)] += 1
        return table.ravel() / (table.sum() + 1e-12)
        """,
    ),
    Variant("linear_scores", ..., "return np.array([sum(row * w) + b for row in x])"),
    Variant("predict_sign", ..., "return 1 - 2 * (x.dot(w) < -b)"),
    Variant("sigmoid", ..., "return 1 / (1 + np.exp(-t))"),
    Variant("sigmoid", ..., "return (1 + np.tanh(t / 2)) / 2"),
    Variant("sigmoid", ..., "return 1 / (1 + np.exp(-np.clip(t, -30, 30)))"),
    Variant(
        "sigmoid", ..., "return np.where(t > 0, 1 / (1 + np.exp(-t)), np.exp(t) / (1 + np.exp(t)))"
    ),
    Variant("hinge_loss", ..., "return sum(1 - m for m in scores * y if m < 1) / len(y)"),
    Variant(
        "hinge_gradient",
        ...,
        """
        d_w, d_b = np.zeros_like(w), 0
        for row, label in zip(x, y):
            if label * (row @ w + b) <= 1:
                d_w -= label * row
                d_b -= label
        return [d_w / len(x), d_b / len(x)]
        """,
    ),
    Variant(
        "logistic_loss",
        ...,
        "return np.mean(np.maximum(scores, 0) - scores * (y + 1) / 2 + np.log1p(np.exp(-abs(scores))))",
    ),
    Variant(
        "logistic_gradient",
        ...,
        "error = sigmoid(x @ w + b) - (y == 1)\nreturn (error[:, None] * x).mean(0), error.mean()",
    ),
    Variant("l2_penalty", ..., "return np.linalg.norm(w) ** 2, w + w"),
    Variant("l1_penalty", ..., "signs = (w > 0).astype(int) - (w < 0)\nreturn signs @ w, signs"),
    Variant(
        "elastic_net",
        ...,
        "return np.sum(lambda1 * abs(w) + lambda2 * w**2), lambda1 * np.sign(w) + 2 * lambda2 * w",
    ),
    Variant("decayed_rate", ..., "return 1 / (1 / rate + step * decay / rate)"),
    Variant(
        "online_sgd",
        ...,
        """
        theta = np.zeros(len(x.T) + 1)
        for t in range(len(order)):
            row = slice(order[t], order[t] + 1)
            theta -= rate / (1 + t * decay) * np.append(*gradient(x[row], y[row], theta[:-1], theta[-1]))
        return theta[:-1], theta[-1]
        """,
    ),
    Variant(
        "minibatch_sgd",
        ...,
        """
        w, b = np.zeros_like(x[0]), 0
        for t, batch in enumerate(np.split(order, range(batch_size, len(order), batch_size))):
            d_w, d_b = gradient(x=x[batch], y=y[batch], w=w, b=b)
            eta = decayed_rate(rate, decay, t)
            w -= eta * elastic_net(w, lambda1, lambda2)[1]
            w -= eta * d_w
            b -= eta * d_b
        return w, b
        """,
    ),
    Variant(
        "choose_lambda",
        ...,
        """
        best = -1
        for candidate in sorted(lambdas):
            w, b = train(candidate)
            accuracy = np.mean((x_dev @ w + b >= 0) == (y_dev > 0))
            if accuracy >= best:
                best, result = accuracy, [candidate, w, b]
        return result
        """,
    ),
]

EQUIVALENT = [
    Equivalent("sigmoid", "t >= 0", "t > 0", "both branches give 1/2 at 0"),
    Equivalent(
        "hinge_gradient", "margins < 1", "margins <= 1", "the docstring leaves the kink open"
    ),
    Equivalent(
        "choose_lambda", "mean", "sum", "every model is judged on the same number of examples"
    ),
]
