from autograder.mistakes import Equivalent, Mistake, Variant

SHIFTED = "x - x.amax(dim=-1, keepdim=True)"
TOTAL = "powers.sum(dim=-1, keepdim=True)"
LOG_SOFTMAX = "torch.log_softmax(logits, dim=1)"
CHOSEN = "-log_predicted[examples, targets].mean()"
KL = "torch.xlogy(p, p) - torch.xlogy(p, q)"
SHARES = "keep / keep.sum(dim=1, keepdim=True)"
VELOCITY = "self.beta * self.velocity + gradient"
AVERAGE = "self.beta * self.squares + (1 - self.beta) * gradient.square()"
DIVISOR = "(self.squares.sqrt() + self.eps)"
DELTAS = "self.deltas = self.beta * self.deltas + (1 - self.beta) * delta.square()"
MEAN_HAT = "self.mean / (1 - self.beta1**self.steps)"
SQUARES_HAT = "self.squares / (1 - self.beta2**self.steps)"
NO_SHIFT = "each row's maximum is not subtracted, so exp overflows"
GLOBAL_SHIFT = "the maximum of the whole tensor is subtracted, not that of each row"
SUMMED = "the losses are added up, not averaged"
EPS_INSIDE = "eps is inside the root"
NO_CLASS_COUNT = "the one-hot labels end at the largest target, not at the last class"

# Slips that the two cross-entropies share.
LOG_PROBABILITIES = [
    (
        "torch.softmax(logits, 1).log()",
        "the log is taken after the softmax, which has rounded a small probability to 0",
    ),
    *(
        (
            f"(torch.softmax(logits, 1) + {eps}).log()",
            "a small constant guards the log, which caps the loss",
        )
        for eps in (1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12)
    ),
    ("torch.log_softmax(logits.softmax(1), 1)", "the softmax is applied twice"),
    ("torch.log_softmax(logits, 0)", "the softmax runs over the batch instead of the classes"),
    ("torch.softmax(logits, 1)", "the log is missing"),
    ("logits", "the logits are taken for log-probabilities"),
    (f"{LOG_SOFTMAX} / 0.693147", "the logarithm has base 2"),
    (
        "(logits - logits.logsumexp(1, keepdim=True).detach())",
        "no gradient flows through the log-sum-exp",
    ),
]

MISTAKES = [
    Mistake("softmax", SHIFTED, "x", NO_SHIFT),
    Mistake("softmax", SHIFTED, "x - x.max()", GLOBAL_SHIFT),
    Mistake(
        "softmax",
        SHIFTED,
        "x - x.mean(-1, keepdim=True)",
        "the mean is subtracted instead of the maximum, so exp can still overflow",
    ),
    Mistake("softmax", SHIFTED, "x.clamp(-80, 80)", "the scores are clipped instead of shifted"),
    Mistake(
        "softmax",
        SHIFTED,
        "x.sub_(x.detach().amax(-1, keepdim=True))",
        "the maximum is subtracted in place, which changes the caller's tensor",
    ),
    Mistake(
        "softmax", TOTAL, "powers.sum()", "the sum runs over the whole tensor, not over each row"
    ),
    Mistake("softmax", TOTAL, "powers", "the softmax is applied to each entry by itself"),
    Mistake(
        "softmax",
        ("amax(dim=-1", "sum(dim=-1"),
        ("amax(dim=0", "sum(dim=0"),
        "the softmax runs over the first axis, not the last",
    ),
    Mistake(
        "softmax",
        ("amax(dim=-1", "sum(dim=-1"),
        ("amax(dim=1", "sum(dim=1"),
        "the softmax runs over axis 1, which is not always the last",
    ),
    Mistake(
        "softmax",
        TOTAL,
        "powers.sum(dim=-1)",
        "the sum loses its axis, so it is broadcast along the wrong one",
    ),
    Mistake(
        "softmax",
        TOTAL,
        f"({TOTAL} + 1e-3)",
        "a constant is added to the denominator, so the rows do not add up to 1",
    ),
    Mistake("softmax", TOTAL, f"{TOTAL}.detach()", "no gradient flows through the denominator"),
    Mistake("softmax", "shifted / temperature", "shifted", "the temperature is ignored"),
    Mistake(
        "softmax",
        "shifted / temperature",
        "shifted * temperature",
        "the scores are multiplied by the temperature",
    ),
    Mistake(
        "softmax",
        ("shifted / temperature", TOTAL),
        ("shifted", f"{TOTAL} / temperature"),
        "the probabilities are divided by the temperature, not the scores",
    ),
    Mistake(
        "softmax",
        (SHIFTED, "shifted / temperature"),
        ("x / temperature - x.amax(-1, keepdim=True)", "shifted"),
        "the maximum that is subtracted has not been divided by the temperature",
    ),
    Mistake(
        "softmax_jacobian",
        " / temperature",
        "",
        "the chain rule's factor 1 / temperature is missing",
    ),
    Mistake(
        "softmax_jacobian",
        "softmax(x, temperature)",
        "softmax(x)",
        "the probabilities are those of temperature 1",
    ),
    Mistake(
        "softmax_jacobian",
        "p[:, None] * p",
        "torch.diag(p * p)",
        "the softmax works entry by entry, so only the diagonal is filled",
    ),
    Mistake(
        "softmax_jacobian",
        "p[:, None] * p",
        "p @ p",
        "the inner product of p with itself stands for the outer product",
    ),
    Mistake(
        "softmax_jacobian",
        "softmax(x, temperature)",
        "x",
        "x holds the probabilities, not the scores",
    ),
    *(
        Mistake(name, LOG_SOFTMAX, new, because)
        for name in ("cross_entropy", "soft_cross_entropy")
        for new, because in LOG_PROBABILITIES
    ),
    Mistake(
        "cross_entropy", LOG_SOFTMAX, "logits - logits.exp().sum(1, keepdim=True).log()", NO_SHIFT
    ),
    Mistake(
        "cross_entropy",
        LOG_SOFTMAX,
        "logits - logits.max() - (logits - logits.max()).exp().sum(1, keepdim=True).log()",
        GLOBAL_SHIFT,
    ),
    Mistake(
        "cross_entropy",
        LOG_SOFTMAX,
        "logits - (logits - logits.amax(1, keepdim=True)).exp().sum(1, keepdim=True).log()",
        "the maximum is subtracted inside the log-sum-exp, and never added back",
    ),
    Mistake(
        "cross_entropy",
        LOG_SOFTMAX,
        "logits.sub_(logits.detach().amax(1, keepdim=True)).log_softmax(1)",
        "the maximum is subtracted in place, which changes the caller's tensor",
    ),
    Mistake("cross_entropy", ".mean()", ".sum()", SUMMED),
    Mistake("cross_entropy", ".mean()", "", "the losses are not averaged"),
    Mistake(
        "cross_entropy",
        ".mean()",
        ".mean() / logits.shape[1]",
        "the mean runs over the classes as well as the batch",
    ),
    Mistake("cross_entropy", "-log_predicted", "log_predicted", "the minus sign is missing"),
    Mistake(
        "cross_entropy",
        "[examples, targets]",
        "[:, targets]",
        "every row is paired with every target",
    ),
    Mistake(
        "cross_entropy",
        "[examples, targets]",
        "[examples, targets - 1]",
        "classes are counted from 1",
    ),
    Mistake(
        "cross_entropy",
        "[examples, targets]",
        "[examples, targets][targets != 0]",
        "class 0 is ignored, like padding",
    ),
    Mistake(
        "cross_entropy",
        CHOSEN,
        "-(torch.nn.functional.one_hot(targets) * log_predicted).sum(1).mean()",
        NO_CLASS_COUNT,
    ),
    Mistake("soft_cross_entropy", ".mean()", ".sum()", SUMMED),
    Mistake(
        "soft_cross_entropy",
        ".sum(dim=1)",
        "",
        "the mean runs over the classes as well as the batch",
    ),
    Mistake(
        "soft_cross_entropy",
        "labels * surprise",
        "surprise.gather(1, labels.argmax(1, keepdim=True))",
        "only the likeliest class of each label counts",
    ),
    Mistake(
        "soft_cross_entropy",
        "labels * surprise",
        "labels * surprise + torch.xlogy(labels, labels)",
        "the labels' entropy is subtracted, which gives the KL divergence",
    ),
    Mistake("kl_divergence", KL, "torch.xlogy(q, q) - torch.xlogy(q, p)", "p and q are swapped"),
    Mistake("kl_divergence", KL, "p * (p / q).log()", "0 ln 0 is computed, and is NaN"),
    Mistake(
        "kl_divergence", KL, "torch.xlogy(p, p / q)", "0 / 0 is computed where both p and q are 0"
    ),
    Mistake(
        "kl_divergence",
        KL,
        "-torch.xlogy(p, q)",
        "the entropy of p is not subtracted, which gives the cross-entropy",
    ),
    Mistake("kl_divergence", KL, "torch.xlogy(p, q) - torch.xlogy(p, p)", "the ratio is q / p"),
    Mistake("kl_divergence", ".sum(dim=-1)", ".sum(dim=-1) / 0.693147", "the logarithm has base 2"),
    Mistake(
        "kl_divergence", ".sum(dim=-1)", ".mean(dim=-1)", "the terms are averaged, not added up"
    ),
    Mistake("kl_divergence", ".sum(dim=-1)", ".sum()", "the divergences of all rows are added up"),
    Mistake(
        "cross_entropy_gradient", " / batch", "", "the loss is a sum over the batch, not a mean"
    ),
    Mistake(
        "cross_entropy_gradient", " / batch", " / n_classes", "the divisor is the number of classes"
    ),
    Mistake(
        "cross_entropy_gradient",
        "softmax(logits) - wanted",
        "wanted - softmax(logits)",
        "the sign is reversed",
    ),
    Mistake(
        "cross_entropy_gradient",
        "softmax(logits)",
        "logits",
        "the logits stand for the probabilities",
    ),
    Mistake(
        "cross_entropy_gradient",
        "- wanted",
        "- 1",
        "1 is subtracted for every class, not only for the target",
    ),
    Mistake("cross_entropy_gradient", "targets, n_classes", "targets", NO_CLASS_COUNT),
    Mistake("predict_class", " + b", "", "the bias is left out"),
    Mistake(
        "predict_class", "argmax(dim=1)", "argmax(dim=0)", "the best row is found for each class"
    ),
    Mistake("predict_class", "argmax(dim=1)", "argmax(dim=1) + 1", "classes are counted from 1"),
    Mistake("predict_class", "argmax", "amax", "the highest score is returned, not its class"),
    Mistake(
        "predict_class",
        "class_scores.argmax(dim=1)",
        "len(b) - 1 - class_scores.flip(1).argmax(1)",
        "the last class wins a tie",
    ),
    Mistake(
        "class_similarities",
        " / w.norm(dim=0)",
        "",
        "the dot products are not divided by the lengths",
    ),
    Mistake(
        "class_similarities",
        "norm(dim=0)",
        "norm(dim=1, keepdim=True)",
        "the rows are scaled to length 1, not the columns",
    ),
    Mistake(
        "class_similarities",
        "norm(dim=0)",
        "norm()",
        "the norm of the whole matrix stands for each column's",
    ),
    Mistake("class_similarities", "norm(dim=0)", "square().sum(0)", "the lengths lack their root"),
    Mistake(
        "class_similarities",
        "directions = w /",
        "w = w.T\ndirections = w /",
        "features are compared, not classes",
    ),
    Mistake("cbow", SHARES, "keep.float()", "the rows are added up, not averaged"),
    Mistake("cbow", SHARES, "keep / keep.shape[1]", "padding is counted in the divisor"),
    Mistake(
        "cbow",
        SHARES,
        "torch.ones_like(keep) / keep.shape[1]",
        "padding is averaged like any token",
    ),
    Mistake(
        "cbow",
        SHARES,
        "torch.ones_like(keep) / keep.sum(1, keepdim=True)",
        "the rows of the padding are added too",
    ),
    Mistake(
        "cbow",
        SHARES,
        "(ids != 0) / (ids != 0).sum(1, keepdim=True)",
        "id 0 marks the padding, in place of `keep`",
    ),
    Mistake(
        "cbow",
        ...,
        "return torch.stack([w[i[k].unique()].mean(0) for i, k in zip(ids, keep)])",
        "a repeated token counts once",
    ),
    Mistake(
        "collapse",
        "b @ next_w + next_b",
        "b + next_b",
        "the biases are added without passing through the later layers",
    ),
    Mistake("collapse", "b @ next_w + next_b", "next_b", "only the last bias is kept"),
    Mistake("collapse", " + next_b", "", "only the first bias is kept"),
    Mistake(
        "collapse", "w @ next_w,", "next_w @ w,", "the matrices are multiplied in reverse order"
    ),
    Mistake("collapse", "layers[1:]", "layers[1:2]", "only the first two layers are used"),
    Mistake("mlp_forward", "torch.relu(x @ w1 + b1)", "x @ w1 + b1", "the ReLU is missing"),
    Mistake(
        "mlp_forward",
        "torch.relu(x @ w1 + b1)",
        "torch.relu(x @ w1) + b1",
        "the first bias is added after the ReLU",
    ),
    Mistake(
        "mlp_forward",
        "torch.relu(x @ w1 + b1)",
        "torch.relu(x) @ w1 + b1",
        "the ReLU is applied to x, not to x w1 + b1",
    ),
    Mistake(
        "mlp_forward",
        "hidden @ w2 + b2",
        "torch.relu(hidden @ w2 + b2)",
        "the logits pass through a ReLU too",
    ),
    Mistake(
        "mlp_forward",
        "hidden @ w2 + b2",
        "(hidden @ w2 + b2).softmax(1)",
        "probabilities are returned in place of the logits",
    ),
    Mistake(
        "mlp_forward",
        "b2, hidden",
        "b2, x @ w1 + b1",
        "the hidden layer is returned as it was before the ReLU",
    ),
    Mistake(
        "xor_network",
        "[-2.0]",
        "[-1.0]",
        "the network computes OR: two ones are not taken back far enough",
    ),
    Mistake(
        "xor_network",
        "(different - same)",
        "different",
        "the step is `different`, not its distance from `same`",
    ),
    Mistake(
        "xor_network",
        ("(different - same)", "[same]"),
        ("1", "[0.0]"),
        "the outputs are always 0 and 1",
    ),
    Mistake(
        "xor_network",
        ("(different - same)", "[same]"),
        ("(same - different)", "[different]"),
        "`same` and `different` are swapped",
    ),
    Mistake(
        "mlp_backward",
        " * (hidden > 0)",
        "",
        "the gradient passes the ReLU even where a unit is off",
    ),
    Mistake(
        "mlp_backward",
        "hidden > 0",
        "hidden >= 0",
        "the gradient passes the ReLU even where a unit is off",
    ),
    Mistake("mlp_backward", "(hidden > 0)", "hidden", "the ReLU's value stands for its derivative"),
    Mistake(
        "mlp_backward",
        "(hidden > 0)",
        "(d_hidden > 0)",
        "the ReLU is applied to the gradient itself",
    ),
    Mistake("mlp_backward", "w2.T", "w2", "w2 is not transposed"),
    Mistake(
        "mlp_backward",
        "d_before_relu.sum",
        "d_hidden.sum",
        "the gradient of b1 is taken from after the ReLU",
    ),
    Mistake(
        "mlp_backward",
        ("d_logits.sum", "d_before_relu.sum"),
        ("d_logits.mean", "d_before_relu.mean"),
        "the gradients of the biases are divided by the batch size, which d_logits has seen to",
    ),
    Mistake(
        "mlp_backward",
        "d_w1, d_b1, d_w2, d_b2",
        "[d / len(x) for d in (d_w1, d_b1, d_w2, d_b2)]",
        "the gradients are divided by the batch size, which d_logits has seen to",
    ),
    Mistake(
        "mlp_backward",
        ("d_logits.sum(dim=0)", "relu.sum(dim=0)"),
        ("d_logits", "relu"),
        "the gradients of the biases are not added up over the batch",
    ),
    Mistake("dropout", "if not training:", "if False:", "dropout stays on outside training"),
    Mistake(
        "dropout",
        "if not training:",
        "if not training:\n    x = x * (1 - p)",
        "x is scaled by 1 - p outside training",
    ),
    Mistake("dropout", " / (1 - p)", "", "the survivors are not rescaled"),
    Mistake(
        "dropout",
        ("if not training:", " / (1 - p)"),
        ("if not training:\n    x = x * (1 - p)", ""),
        "the scaling is done in evaluation instead of training",
    ),
    Mistake("dropout", " / (1 - p)", " / p", "the survivors are divided by p"),
    Mistake("dropout", " / (1 - p)", " * (1 - p)", "the survivors are multiplied by 1 - p"),
    Mistake("dropout", ">= p", "< p", "p is the probability of keeping"),
    Mistake("dropout", (">= p", "(1 - p)"), ("< p", "p"), "p is the probability of keeping"),
    Mistake("dropout", "rand_like", "randn_like", "the draws are normal, not uniform"),
    Mistake("dropout", "rand_like(x)", "rand_like(x[0])", "all rows share one mask"),
    Mistake("dropout", "rand_like(x)", "rand_like(x[..., :1])", "there is one draw for each row"),
    Mistake(
        "dropout",
        "rand_like(x)",
        "rand(x.shape, generator=torch.Generator().manual_seed(0)).to(x)",
        "the generator is seeded anew in each call",
    ),
    *(
        Mistake(name, VELOCITY, new, because)
        for name in ("Momentum", "Nesterov")
        for new, because in [
            (
                "self.beta * self.velocity + (1 - self.beta) * gradient",
                "the velocity is a moving average, with a factor 1 - beta",
            ),
            ("gradient", "the velocity is not kept between steps"),
            (
                "self.velocity + self.beta * gradient",
                "beta scales the gradient instead of the velocity",
            ),
            ("0.9 * self.velocity + gradient", "beta is always 0.9"),
            (
                f"{VELOCITY} if self.velocity.any() else gradient",
                "the first velocity is the gradient's own tensor, which the caller reuses",
            ),
        ]
    ),
    *(
        Mistake(name, "-self.rate", "self.rate", "the change goes up the gradient")
        for name in ("Momentum", "Nesterov", "AdaGrad", "RMSProp", "AdaDelta", "Adam")
    ),
    Mistake(
        "Nesterov",
        "(gradient + self.beta * self.velocity)",
        "self.velocity",
        "there is no look ahead, which gives plain momentum",
    ),
    Mistake(
        "Nesterov",
        "gradient + self.beta * self.velocity",
        "gradient + self.velocity",
        "the look ahead lacks its factor beta",
    ),
    Mistake(
        "AdaGrad", "self.squares + gradient", "gradient", "the squares are not kept between steps"
    ),
    Mistake(
        "AdaGrad",
        "gradient.square()",
        "gradient.square().sum()",
        "all entries share one sum of squares",
    ),
    *(
        Mistake(name, DIVISOR, new, because)
        for name in ("AdaGrad", "RMSProp")
        for new, because in [
            ("(self.squares + self.eps).sqrt()", EPS_INSIDE),
            ("(self.squares + self.eps)", "the root is missing"),
            ("(self.squares.sqrt() + 1e-8)", "eps is always 1e-8"),
        ]
    ),
    Mistake("AdaGrad", DIVISOR, "self.squares.sqrt()"),
    Mistake("RMSProp", DIVISOR, "self.squares.sqrt()"),
    Mistake("RMSProp", "(1 - self.beta) * ", "", "the new square lacks its factor 1 - beta"),
    Mistake("RMSProp", "self.beta * self.squares + ", "", "the squares are not kept between steps"),
    Mistake(
        "RMSProp",
        AVERAGE,
        "(1 - self.beta) * self.squares + self.beta * gradient.square()",
        "beta and 1 - beta are swapped",
    ),
    Mistake("AdaDelta", DELTAS, "pass", "the average of the deltas is never advanced"),
    Mistake(
        "AdaDelta",
        "delta.square()",
        "(self.rate * delta).square()",
        "the rate is part of the stored deltas",
    ),
    Mistake("AdaDelta", "-self.rate * delta", "-delta", "the rate is ignored"),
    Mistake(
        "AdaDelta",
        "torch.sqrt((self.deltas + self.eps) / (self.squares + self.eps))",
        "(self.deltas.sqrt() + self.eps) / (self.squares.sqrt() + self.eps)",
        "eps is outside the roots",
    ),
    Mistake("AdaDelta", "(self.deltas + self.eps)", "self.deltas"),
    Mistake(
        "Adam",
        (MEAN_HAT, SQUARES_HAT),
        ("self.mean", "self.squares"),
        "there is no bias correction",
    ),
    Mistake("Adam", MEAN_HAT, "self.mean", "the mean is not corrected"),
    Mistake("Adam", SQUARES_HAT, "self.squares", "the squares are not corrected"),
    Mistake(
        "Adam",
        "self.steps += 1",
        "self.steps = max(self.steps, 1) + 1",
        "the step count is one too high",
    ),
    Mistake("Adam", "self.steps += 1", "self.steps = 1", "the step count stays at 1"),
    Mistake(
        "Adam", "self.steps += 1", "self.steps = getattr(self, 't', 0); self.t = self.steps + 1"
    ),
    Mistake(
        "Adam",
        ("mean_hat = ", "squares_hat = "),
        ("mean_hat = self.mean = ", "squares_hat = self.squares = "),
        "the corrected averages are stored",
    ),
    Mistake(
        "Adam",
        ("self.beta1 * self.mean + ", "self.beta2 * self.squares + "),
        ("", ""),
        "the averages are not kept between steps",
    ),
    Mistake("Adam", "squares_hat.sqrt() + self.eps)", "squares_hat + self.eps).sqrt()", EPS_INSIDE),
    Mistake("Adam", "squares_hat.sqrt()", "squares_hat", "the root is missing"),
    Mistake(
        "Adam", "+ self.eps", "+ 1e-8", "eps is fixed at 1e-8, or not added to the root at all"
    ),
    Mistake("Adam", " + self.eps", ""),
    Mistake(
        "Adam",
        ("self.steps += 1", " + self.eps"),
        ("self.squares += self.eps * (self.steps == 0)\nself.steps += 1", ""),
        "eps is fixed at 1e-8, or not added to the root at all",
    ),
]

VARIANTS = [
    Variant(
        "softmax", ..., "z = x / temperature\nreturn (z - z.logsumexp(-1, keepdim=True)).exp()"
    ),
    Variant(
        "softmax",
        ...,
        "z = x.double() / temperature\ne = (z - z.max(-1, keepdim=True).values.detach()).exp()\nreturn e / e.sum(-1)[..., None]",
    ),
    Variant(
        "softmax",
        ...,
        """
        rows = []
        for row in x.reshape(-1, x.size(-1)) * (1 / temperature):
            top = max(row.tolist())
            powers = [torch.exp(score - top) for score in row]
            rows.append(torch.stack(powers) / sum(powers))
        return torch.stack(rows).view(x.shape)
        """,
    ),
    Variant(
        "softmax",
        ...,
        "z = x / temperature\nz -= z.detach().amax(-1, keepdim=True)\nreturn torch.nn.functional.normalize(z.exp(), p=1, dim=-1)",
    ),
    Variant("softmax", TOTAL, f"({TOTAL} + 1e-9)"),
    Variant(
        "softmax_jacobian",
        ...,
        """
        p = torch.softmax(x / temperature, 0).tolist()
        return torch.tensor([[a * ((i == j) - b) / temperature for j, b in enumerate(p)] for i, a in enumerate(p)])
        """,
    ),
    Variant(
        "cross_entropy",
        ...,
        "return (logits.logsumexp(-1) - logits.gather(1, targets[:, None]).squeeze()).mean()",
    ),
    Variant(
        "cross_entropy",
        ...,
        "return logits.logsumexp(1).mean() - logits.gather(1, targets[:, None]).mean()",
    ),
    Variant(
        "cross_entropy",
        ...,
        "return (logits.logsumexp(1) - logits.gather(1, targets[:, None])).mean()",
    ),
    Variant(
        "cross_entropy",
        ...,
        """
        z = logits - logits.max(1, keepdim=True).values.detach()
        one_hot = torch.nn.functional.one_hot(targets, z.size(1)).float()
        return -(one_hot * (z - z.exp().sum(1, keepdim=True).log())).sum() / len(z)
        """,
    ),
    Variant(
        "cross_entropy",
        ...,
        """
        total = 0
        for row, target in zip(logits, targets.tolist()):
            top = row.max()
            total += top + torch.log(sum(torch.exp(z - top) for z in row)) - row[target]
        return total / len(targets)
        """,
    ),
    Variant(
        "cross_entropy",
        ...,
        "return torch.nn.functional.nll_loss(logits.double().log_softmax(-1), targets)",
    ),
    Variant(
        "cross_entropy",
        ...,
        "return torch.logsumexp(logits - logits.take_along_dim(targets[:, None], 1), 1).mean()",
    ),
    Variant(
        "soft_cross_entropy",
        ...,
        "return (logits.logsumexp(1) - torch.einsum('bk,bk->b', labels, logits)).mean()",
    ),
    Variant("kl_divergence", KL, "torch.where(p > 0, p * (p.log() - q.log()), 0.0)"),
    Variant("kl_divergence", KL, "p * torch.log((p + 1e-12) / (q + 1e-12))"),
    Variant(
        "cross_entropy_gradient",
        ...,
        """
        gradient = (logits - logits.logsumexp(1, keepdim=True)).exp()
        for row, target in enumerate(targets):
            gradient[row, target] -= 1
        return gradient / len(targets)
        """,
    ),
    Variant(
        "predict_class",
        ...,
        "return torch.tensor([row.index(max(row)) for row in torch.addmm(b, x, w).tolist()])",
    ),
    Variant("predict_class", "class_scores.argmax(dim=1)", "softmax(class_scores).max(-1).indices"),
    Variant(
        "class_similarities",
        ...,
        "dots = w.T @ w\nlengths = dots.diag().sqrt()\nreturn dots / (torch.outer(lengths, lengths) + 1e-8)",
    ),
    Variant(
        "cbow", ..., "return torch.stack([w[text[real]].mean(0) for text, real in zip(ids, keep)])"
    ),
    Variant(
        "cbow",
        ...,
        "counts = (torch.nn.functional.one_hot(ids, len(w)) * keep[..., None]).sum(1)\nreturn counts / counts.sum(1, keepdim=True) @ w",
    ),
    Variant(
        "collapse",
        ...,
        """
        w, b = layers[-1]
        for earlier_w, earlier_b in reversed(layers[:-1]):
            w, b = earlier_w @ w, earlier_b @ w + b
        return [w, b]
        """,
    ),
    Variant(
        "mlp_forward",
        ...,
        "hidden = torch.nn.functional.linear(x, w1.T, b1).clamp(min=0)\nreturn [torch.addmm(b2, hidden, w2), hidden]",
    ),
    Variant(
        "xor_network",
        ...,
        "return torch.tensor([[1.0, -1, 0], [-1, 1, 0]]), torch.zeros(3), torch.full((3, 1), different - same), torch.tensor([same])",
    ),
    Variant(
        "mlp_backward",
        ...,
        """
        parts = []
        for d_out, inputs, units in zip(d_logits, x, hidden):
            d_units = w2 @ d_out
            d_units[units == 0] = 0
            parts.append((torch.outer(inputs, d_units), d_units, torch.outer(units, d_out), d_out))
        return [sum(part) for part in zip(*parts)]
        """,
    ),
    Variant(
        "dropout",
        ...,
        "return x * torch.bernoulli(torch.full_like(x, 1 - p)).div(1 - p) if training else x.clone()",
    ),
    Variant(
        "dropout",
        ...,
        """
        import numpy
        dropped = torch.as_tensor(numpy.random.rand(*x.shape) < p, device=x.device)
        return x.double().masked_fill(dropped, 0) / (1 - p) if training else x
        """,
    ),
    Variant(
        "Momentum", ..., "return self.velocity.mul_(self.beta).sub_(gradient, alpha=self.rate)"
    ),
    Variant(
        "Nesterov",
        ...,
        """
        before = self.velocity
        self.velocity = self.beta * before - self.rate * gradient
        return (1 + self.beta) * self.velocity - self.beta * before
        """,
    ),
    Variant(
        "AdaGrad",
        ...,
        "self.squares.addcmul_(gradient, gradient)\nreturn gradient.div(self.squares.sqrt().add_(self.eps)).mul_(-self.rate)",
    ),
    Variant(
        "RMSProp",
        ...,
        "self.squares.lerp_(gradient**2, 1 - self.beta)\nreturn gradient * (-self.rate / (self.eps + self.squares**0.5))",
    ),
    Variant(
        "AdaDelta",
        ...,
        """
        self.squares += (1 - self.beta) * (gradient**2 - self.squares)
        step = -(self.deltas + self.eps).sqrt() * (self.squares + self.eps).rsqrt() * gradient
        self.deltas += (1 - self.beta) * (step**2 - self.deltas)
        return step * self.rate
        """,
    ),
    Variant(
        "Adam",
        ...,
        """
        self.mean.lerp_(gradient, 1 - self.beta1)
        self.squares.mul_(self.beta2).addcmul_(gradient, gradient, value=1 - self.beta2)
        t = self.steps = self.steps + 1
        size = self.rate * (1 - self.beta2**t) ** 0.5 / (1 - self.beta1**t)
        return -size * self.mean / (self.squares.sqrt() + self.eps)
        """,
    ),
]

EQUIVALENT = [
    Equivalent(
        "softmax", "x.amax", "detach(x).amax", "the shift cancels, and so does its gradient"
    ),
    Equivalent("dropout", ">= p", "> p", "a draw equals p once in millions"),
]
