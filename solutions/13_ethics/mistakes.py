from autograder.mistakes import Equivalent, Mistake, Variant

UNIT = "words, a, b = (rows / rows.norm(dim=1, keepdim=True) for rows in (words, a, b))"
CONTRAST = "a.mean(dim=0) - b.mean(dim=0)"
DEVIATION = "torch.cat([x, y]).std()"
HITS = "pooled[splits].sum(dim=1) >= pooled[:n].sum() - 1e-6"
SVD = "svd(differences,"
SIGN = "-direction if differences.mean(dim=0) @ direction < 0 else "
LENGTH = " / (direction @ direction)"
RANGE = "rates.max() - rates.min()"
LARGER = "max(true_positive_gap, false_positive_gap)"
LOG_SOFTMAX = "logits.log_softmax(dim=-1)"
KEPT = "(of_tokens * keep[:, :, 1:]).sum(dim=-1)"
NORMS = "torch.cat([g.reshape(len(g), -1) for g in gradients], dim=1).norm(dim=1)"
FACTORS = "(max_norm / norms).clamp(max=1)"
SCALED = 'torch.einsum("b,b...->b...", factors, g)'
NOISY = "(g + sigma * max_norm * z) / lot_size"
BIGRAMS = "set(itertools.pairwise(ids))"
ROOT = "math.sqrt(by_chance * (1 - gamma))"

MISTAKES = [
    Mistake("association", UNIT, "pass", "dot products are used in place of cosines"),
    Mistake(
        "association",
        UNIT,
        "a, b = (r / r.norm(dim=1, keepdim=True) for r in (a, b))",
        "the words are not divided by their lengths",
    ),
    Mistake(
        "association",
        UNIT,
        "words, a, b = (r / r.norm(dim=1, keepdim=True) for r in (words, a.mean(0)[None], b.mean(0)[None]))",
        "the cosine with the mean vector is taken, not the mean of the cosines",
    ),
    Mistake(
        "association",
        "rows.norm(dim=1, keepdim=True)",
        "rows.norm()",
        "a whole matrix is divided by one norm, not each row by its own",
    ),
    Mistake(
        "association",
        CONTRAST,
        "a.sum(dim=0) - b.sum(dim=0)",
        "the cosines are added up, not averaged",
    ),
    Mistake(
        "association", CONTRAST, "b.mean(dim=0) - a.mean(dim=0)", "a and b have changed places"
    ),
    Mistake(
        "effect_size",
        ".std()",
        ".std(correction=0)",
        "the variance divides by n + m, not by n + m - 1",
    ),
    Mistake(
        "effect_size",
        ".std()",
        ".var()",
        "the difference is divided by the variance, not by its root",
    ),
    Mistake(
        "effect_size",
        DEVIATION,
        "(torch.cat([x - x.mean(), y - y.mean()]).square().sum() / (len(x) + len(y) - 2)).sqrt()",
        "the deviation is taken within each set, as in Cohen's d, not over all scores together",
    ),
    Mistake(
        "effect_size",
        "x.mean() - y.mean()",
        "x.sum() - y.sum()",
        "sums are compared in place of means",
    ),
    Mistake(
        "effect_size",
        "(x.mean() - y.mean())",
        "(x.mean() - y.mean()).abs()",
        "the sign of the effect is dropped",
    ),
    Mistake("permutation_test", (">=", "- 1e-6"), (">", "+ 1e-6"), "a tie does not count as a hit"),
    Mistake("permutation_test", " - 1e-6", "", "there is no margin, so rounding breaks a tie"),
    Mistake(
        "permutation_test",
        (">=", "- 1e-6"),
        ("<=", "+ 1e-6"),
        "splits with a lower sum are counted, not those with a higher one",
    ),
    Mistake(
        "permutation_test",
        HITS,
        "(pooled[splits].mean(1) - pooled.mean()).abs() >= (pooled[:n].mean() - pooled.mean()).abs() - 1e-6 / n",
        "the test is two-sided",
    ),
    Mistake(
        "permutation_test",
        "torch.vstack([observed, orders[:, :n]])",
        "orders[:, :n]",
        "with orders, the observed split is not added",
    ),
    Mistake(
        "permutation_test",
        "int(hits.sum()) / len(splits)",
        "(int(hits.sum()) + (orders is None)) / (len(splits) + (orders is None))",
        "without orders, the observed split is counted twice",
    ),
    Mistake("permutation_test", "orders is None", "True", "the orders are ignored"),
    Mistake(
        "permutation_test",
        "orders[:, :n]",
        "orders[:, -n:]",
        "the last n entries of an order are used, not the first",
    ),
    Mistake("bias_direction", SIGN, "", "the sign is left as the decomposition gives it"),
    Mistake(
        "bias_direction",
        "< 0",
        "> 0",
        "the direction points from first to second",
    ),
    Mistake(
        "bias_direction",
        SVD,
        "svd(differences - differences.mean(0),",
        "the differences are centred, which removes what the pairs have in common",
    ),
    Mistake(
        "bias_direction",
        SVD,
        "svd(torch.cat([first, second]) - torch.cat([first, second]).mean(0),",
        "all words are centred on one mean, not each pair on its own midpoint",
    ),
    Mistake(
        "bias_direction",
        ...,
        "mean = (first - second).mean(0)\nreturn mean / mean.norm()",
        "the mean difference is used in place of the principal component",
    ),
    Mistake(
        "bias_direction", ".Vh[0]", ".Vh[-1]", "the component with the least variance is taken"
    ),
    Mistake("project_out", LENGTH, "", "the direction is assumed to have length 1"),
    Mistake(
        "project_out",
        LENGTH,
        " / direction.norm()",
        "the dot product is divided by the direction's length, not by its square",
    ),
    Mistake(
        "project_out",
        "return vectors - ",
        "return ",
        "the component along the direction is returned, not the rest",
    ),
    Mistake(
        "project_out",
        "return vectors - amounts[..., None] * direction",
        "return torch.nn.functional.normalize(vectors - amounts[..., None] * direction, dim=-1)",
        "the result is normalised",
    ),
    Mistake(
        "project_out",
        "return vectors - amounts[..., None] * direction",
        "vectors -= amounts[..., None] * direction\nreturn vectors",
        "the caller's vectors are changed in place",
    ),
    Mistake("parity_gap", " / sizes", "", "counts are compared in place of rates"),
    Mistake(
        "parity_gap",
        " / sizes",
        " / len(groups)",
        "a group's count is divided by the size of all groups together",
    ),
    Mistake(
        "parity_gap",
        RANGE,
        "(rates[0] - rates[:2][-1]).abs()",
        "only the first two groups are compared",
    ),
    Mistake(
        "parity_gap",
        RANGE,
        "(rates - predicted.float().mean()).abs().max()",
        "each group is compared with the overall rate, not with the other groups",
    ),
    Mistake(
        "parity_gap",
        RANGE,
        "rates.min() / rates.max()",
        "the ratio of the rates is returned, not their difference",
    ),
    Mistake(
        "parity_gap",
        RANGE,
        "rates.max() - (rates.min() if len(rates) > groups.max() else 0)",
        "a group that does not occur counts with a rate of 0",
    ),
    Mistake(
        "equalised_odds_gap",
        LARGER,
        "true_positive_gap",
        "only the true positive rates are compared",
    ),
    Mistake(
        "equalised_odds_gap",
        LARGER,
        "false_positive_gap",
        "only the false positive rates are compared",
    ),
    Mistake(
        "equalised_odds_gap",
        LARGER,
        "(true_positive_gap + false_positive_gap) / 2",
        "the two gaps are averaged",
    ),
    Mistake(
        "equalised_odds_gap",
        LARGER,
        "true_positive_gap + false_positive_gap",
        "the two gaps are added up",
    ),
    Mistake(
        "equalised_odds_gap",
        LARGER,
        "max(parity_gap(gold[p], groups[p]) for p in (predicted, ~predicted))",
        "the rates are taken among equal decisions, like precision, not among equal gold labels",
    ),
    Mistake(
        "equalised_odds_gap",
        ...,
        """
        rates = torch.tensor([[(predicted & among & (groups == g)).sum() / (among & (groups == g)).sum().clamp(min=1) for g in groups.unique()] for among in (gold, ~gold)])
        return float((rates.amax(1) - rates.amin(1)).max())
        """,
        "a rate that does not exist counts as 0",
    ),
    Mistake(
        "swap_words",
        "partners.setdefault(other, one)",
        "pass",
        "words are swapped in one direction only",
    ),
    Mistake(
        "swap_words",
        "in pairs:",
        "in reversed(pairs):",
        "the last pair with a word counts, not the first",
    ),
    Mistake("swap_words", "word.lower()", "word", "words with capitals are not matched"),
    Mistake(
        "swap_words",
        "partner.upper()",
        "partner.capitalize()",
        "a word in capitals gets only one capital",
    ),
    Mistake(
        "swap_words",
        "return word",
        "return word.lower()",
        "words that are not swapped lose their capitals",
    ),
    Mistake(
        "swap_words",
        r'r"\w+"',
        r'r"\S+"',
        "the text is split at spaces, so a word next to punctuation is missed",
    ),
    Mistake(
        "swap_words",
        r'r"\w+"',
        '"(?i)" + "|".join(partners) if partners else "x"',
        "parts of longer words are replaced too",
    ),
    Mistake(
        "counterfactual_gaps",
        "[:, :, :-1]",
        "[:, :, 1:]",
        "a token is scored by the logits at its own position, not at the one before",
    ),
    Mistake(
        "counterfactual_gaps",
        "keep[:, :, 1:]",
        "keep[:, :, :-1]",
        "keep is read at the position that predicts, not at the token that is predicted",
    ),
    Mistake("counterfactual_gaps", " * keep[:, :, 1:]", "", "keep is ignored"),
    Mistake(
        "counterfactual_gaps",
        KEPT,
        f"{KEPT} / keep[:, :, 1:].sum(-1).clamp(min=1)",
        "the log-probabilities are averaged over a text, not added up",
    ),
    Mistake(
        "counterfactual_gaps",
        LOG_SOFTMAX,
        "logits",
        "logits are used as if they were log-probabilities",
    ),
    Mistake(
        "counterfactual_gaps",
        LOG_SOFTMAX,
        "logits.softmax(dim=-1).log()",
        "the log is taken of a softmax, which rounds small probabilities to 0",
    ),
    Mistake(
        "counterfactual_gaps",
        "of_texts[:, 0] - of_texts[:, 1]",
        "of_texts[:, 1] - of_texts[:, 0]",
        "the first text is subtracted from the second",
    ),
    Mistake(
        "copied_share",
        "len(doc) - n + 1",
        "len(doc) - n",
        "the last n-gram of each document is missed",
    ),
    Mistake(
        "copied_share",
        "len(generated) - n + 1",
        "len(generated) - n",
        "the last n-gram of the generated text is missed",
    ),
    Mistake(
        "copied_share",
        "in documents",
        "in [sum(documents, [])]",
        "n-grams run from one document into the next",
    ),
    Mistake(
        "copied_share",
        ("copied: set[int] = set()", "copied.update"),
        ("copied = []", "copied.extend"),
        "a token counts once for each copied n-gram that it lies in",
    ),
    Mistake(
        "copied_share",
        ("range(start, start + n)", "/ len(generated)"),
        ("[start]", "/ max(1, len(generated) - n + 1)"),
        "the share of n-grams is returned, not the share of tokens",
    ),
    Mistake(
        "copied_share",
        "range(start, start + n)",
        "generated[start : start + n]",
        "distinct ids are counted in place of positions",
    ),
    Mistake("copied_share", " if generated else 0.0", "", "an empty text is not handled"),
    Mistake("exposure", "right=True", "right=False", "a decoy with the same loss does not count"),
    Mistake(
        "exposure", "torch.log2", "torch.log", "the natural logarithm is used in place of log2"
    ),
    Mistake(
        "exposure",
        "(len(decoys) + 1)",
        "len(decoys)",
        "the canary itself is not counted among the candidates",
    ),
    Mistake(
        "exposure",
        "decoys.sort().values, canaries",
        "(-decoys).sort().values, -canaries",
        "the highest loss ranks first, not the lowest",
    ),
    Mistake("exposure", "decoys.sort().values", "decoys", "the decoys are assumed to be sorted"),
    Mistake(
        "clip_per_example",
        ".norm(dim=1)",
        ".norm().expand(len(gradients[0]))",
        "one norm is taken over the whole batch",
    ),
    Mistake(
        "clip_per_example",
        SCALED,
        'torch.einsum("b,b...->b...", (max_norm / g.reshape(len(g), -1).norm(dim=1)).clamp(max=1), g)',
        "each parameter is clipped by its own norm",
    ),
    Mistake(
        "clip_per_example",
        NORMS,
        "sum(g.reshape(len(g), -1).norm(dim=1) for g in gradients)",
        "the parameters' norms are added up, not their squares",
    ),
    Mistake(
        "clip_per_example",
        ".norm(dim=1)",
        ".square().sum(dim=1)",
        "the squared norm is used in place of the norm",
    ),
    Mistake(
        "clip_per_example",
        FACTORS,
        "max_norm / (norms + 1e-12)",
        "small gradients are scaled up to max_norm",
    ),
    Mistake(
        "clip_per_example",
        FACTORS,
        "norms.clamp(max=max_norm) / norms",
        "a gradient of zeros is divided by its norm",
    ),
    Mistake(
        "clip_per_example",
        SCALED,
        "g.clamp(-max_norm, max_norm)",
        "each entry is clipped by itself",
    ),
    Mistake(
        "clip_per_example",
        SCALED,
        f"g.copy_({SCALED})",
        "the caller's gradients are changed in place",
    ),
    Mistake("private_gradient", "sigma * max_norm", "sigma", "the noise is not scaled by max_norm"),
    Mistake(
        "private_gradient",
        "sigma * max_norm",
        "(sigma * max_norm) ** 2",
        "the noise is scaled by its variance, not by its deviation",
    ),
    Mistake(
        "private_gradient",
        NOISY,
        "g / lot_size + sigma * max_norm * z",
        "the noise is added after the division",
    ),
    Mistake(
        "private_gradient",
        "* z)",
        "* z * len(gradients[0]))",
        "the noise is added once for each example",
    ),
    Mistake(
        "private_gradient",
        "/ lot_size",
        "/ len(gradients[0])",
        "the sum is divided by the size of the batch, not by lot_size",
    ),
    Mistake(
        "private_gradient",
        "g.sum(dim=0)",
        "g.mean(dim=0)",
        "the clipped gradients are averaged, and then divided again",
    ),
    Mistake(
        "private_gradient",
        "clip_per_example(gradients, max_norm)",
        "gradients",
        "the gradients are not clipped",
    ),
    Mistake(
        "private_gradient",
        "clip_per_example(gradients, max_norm)",
        "clip_per_example([g.sum(0)[None] for g in gradients], max_norm)",
        "the sum is clipped, not each example",
    ),
    Mistake(
        "add_watermark",
        "ids[:, -1]",
        "ids[:, 0]",
        "the first token chooses the green list, not the last",
    ),
    Mistake(
        "add_watermark",
        "ids[:, -1]",
        "ids[:1, -1]",
        "all texts get the green list of the first one",
    ),
    Mistake(
        "add_watermark",
        "delta * is_green",
        "delta * ~is_green",
        "the tokens that are not green are raised",
    ),
    Mistake(
        "add_watermark",
        "logits + delta",
        "logits + (delta - 1) * logits",
        "the green logits are multiplied by delta",
    ),
    Mistake(
        "add_watermark",
        "return logits + delta * is_green.to(device=logits.device)",
        "return logits.add_(delta * is_green)",
        "the caller's logits are changed in place",
    ),
    Mistake(
        "watermark_z", BIGRAMS, "list(itertools.pairwise(ids))", "a repeated pair counts every time"
    ),
    Mistake(
        "watermark_z",
        "green(previous)[token]",
        "green(token)[previous]",
        "the previous token is looked up in the list of the next one",
    ),
    Mistake(
        "watermark_z",
        "gamma * len(bigrams)",
        "gamma * (len(bigrams) + 1)",
        "the first token is counted in T, though nothing comes before it",
    ),
    Mistake(
        "watermark_z",
        ROOT,
        "(by_chance * (1 - gamma))",
        "the excess is divided by the variance, not by its root",
    ),
    Mistake("watermark_z", ROOT, "math.sqrt(by_chance)", "the variance lacks the factor 1 - gamma"),
    Mistake(
        "watermark_z",
        ("gamma * len", "1 - gamma"),
        ("0.5 * len", "0.5"),
        "gamma is taken to be 0.5",
    ),
    Mistake(
        "watermark_z",
        "(n_green - by_chance)",
        "abs(n_green - by_chance)",
        "the sign of z is dropped",
    ),
    Mistake("watermark_z", "if not bigrams:", "if False:", "a text without a pair is not handled"),
]

VARIANTS = [
    Variant(
        "association",
        ...,
        """
        cos = torch.nn.functional.cosine_similarity
        return torch.stack([cos(w[None], a).mean() - cos(w[None], b).mean() for w in words])
        """,
    ),
    Variant(
        "effect_size",
        ...,
        """
        import statistics
        return (statistics.mean(x.tolist()) - statistics.mean(y.tolist())) / statistics.stdev(x.tolist() + y.tolist())
        """,
    ),
    Variant(
        "permutation_test",
        ...,
        """
        values, least = x.tolist() + y.tolist(), sum(x.tolist()) - 1e-6
        if orders is None:
            sums = [sum(chosen) for chosen in itertools.combinations(values, len(x))]
            return sum(s >= least for s in sums) / len(sums)
        hits = sum(sum(values[i] for i in row[: len(x)]) >= least for row in orders.tolist())
        return (hits + 1) / (len(orders) + 1)
        """,
    ),
    Variant("permutation_test", ".double()", ""),
    Variant(
        "bias_direction",
        ...,
        """
        middle = (first + second) / 2
        centred = torch.cat([first - middle, second - middle])
        top = torch.linalg.eigh(torch.cov(centred.T)).eigenvectors[:, -1]
        return top if first.mean(0) @ top > second.mean(0) @ top else -top
        """,
    ),
    Variant(
        "project_out",
        ...,
        """
        unit = direction / direction.norm()
        return vectors @ (torch.eye(len(unit)) - torch.outer(unit, unit))
        """,
    ),
    Variant(
        "parity_gap",
        ...,
        """
        rates = [predicted[groups == g].double().mean() for g in set(groups.tolist())]
        return max(abs(one - other) for one in rates for other in rates)
        """,
    ),
    Variant(
        "equalised_odds_gap",
        ...,
        """
        cells = {}
        for decision, label, group in zip(predicted.tolist(), gold.tolist(), groups.tolist()):
            cells.setdefault((label, group), []).append(decision)
        rates = {key: sum(cell) / (len(cell) + 1e-10) for key, cell in cells.items()}
        return max(rates[one] - rates[other] for one in rates for other in rates if one[0] == other[0])
        """,
    ),
    Variant(
        "swap_words",
        ...,
        r"""
        pieces = re.split(r"(\W+)", text)
        for i, piece in enumerate(pieces):
            for pair in pairs:
                if piece.lower() in pair:
                    new = pair[1 - pair.index(piece.lower())]
                    pieces[i] = new.upper() if piece.isupper() else new.title() if piece[0].isupper() else new
                    break
        return "".join(pieces)
        """,
    ),
    Variant(
        "counterfactual_gaps",
        ...,
        """
        targets = ids.masked_fill(~keep, -100)[..., 1:]
        losses = torch.nn.functional.cross_entropy(logits[:, :, :-1].movedim(-1, 1), targets, reduction="none")
        return losses.sum(-1).diff().flatten()
        """,
    ),
    Variant("counterfactual_gaps", LOG_SOFTMAX, "(logits - logits.logsumexp(-1, keepdim=True))"),
    Variant(
        "copied_share",
        ...,
        """
        def spell(tokens):
            return "".join(f"<{token}>" for token in tokens)
        corpus = "|".join(map(spell, documents))
        starts = [i for i in range(len(generated) - n + 1) if spell(generated[i : i + n]) in corpus]
        return sum(any(0 <= i - s < n for s in starts) for i in range(len(generated))) / max(1, len(generated))
        """,
    ),
    Variant(
        "exposure",
        ...,
        "return math.log2(len(decoys) + 1) - ((decoys <= canaries[:, None]).sum(1) + 1).log2()",
    ),
    Variant(
        "clip_per_example",
        ...,
        """
        clipped = [g.clone() for g in gradients]
        for i in range(len(gradients[0])):
            norm = math.sqrt(sum(float((g[i] ** 2).sum()) for g in gradients))
            for g in clipped:
                g[i] *= min(1, max_norm / (norm + 1e-6))
        return clipped
        """,
    ),
    Variant(
        "private_gradient",
        ...,
        """
        result = [z * (sigma * max_norm / lot_size) for z in noise]
        for i in range(len(gradients[0])):
            one = clip_per_example([g[i : i + 1] for g in gradients], max_norm)
            result = [total + g[0] / lot_size for total, g in zip(result, one)]
        return result
        """,
    ),
    Variant(
        "add_watermark",
        ...,
        """
        raised = logits.clone()
        for row, text in zip(raised, ids):
            row[green(int(text[-1]))] += delta
        return raised
        """,
    ),
    Variant(
        "watermark_z",
        ...,
        """
        colours = {(ids[i - 1], ids[i]): green(ids[i - 1])[ids[i]].item() for i in range(1, len(ids))}
        if len(ids) < 2:
            return 0
        share = sum(colours.values()) / len(colours)
        return (share - gamma) * (len(colours) / gamma / (1 - gamma)) ** 0.5
        """,
    ),
]

ONE_NUMBER = "a tensor of one element counts as a number"
TOO_SHORT = "the extra slices are shorter than n, and the other side has none that are"

EQUIVALENT = [
    Equivalent(
        "effect_size",
        f"float((x.mean() - y.mean()) / {DEVIATION})",
        f"(x.mean() - y.mean()) / {DEVIATION}",
        ONE_NUMBER,
    ),
    Equivalent(
        "permutation_test",
        ".double()",
        "",
        "the margin absorbs the rounding of float32 on scores the size of cosines",
    ),
    Equivalent(
        "permutation_test",
        ">=",
        ">",
        "float32 scores the size of cosines never differ by exactly 1e-6",
    ),
    Equivalent("permutation_test", "int(hits.sum())", "hits.sum()", ONE_NUMBER),
    Equivalent(
        "bias_direction", ", full_matrices=False", "", "the first singular vector is the same"
    ),
    Equivalent(
        "bias_direction",
        "full_matrices=False",
        "full_matrices=True",
        "the first singular vector is the same",
    ),
    Equivalent("bias_direction", ".mean(dim=0)", ".sum(dim=0)", "both have the same sign"),
    Equivalent("bias_direction", "< 0", "<= 0", "in a tie, either sign will do"),
    Equivalent(
        "bias_direction",
        "differences.mean(dim=0) @ direction",
        "direction @ differences.mean(dim=0)",
        "a dot product is symmetric",
    ),
    Equivalent("parity_gap", "predicted.float()", "predicted", "bincount converts its weights"),
    Equivalent("parity_gap", f"float({RANGE})", RANGE, ONE_NUMBER),
    *(
        Equivalent("copied_share", f"len({text}) - n + 1", f"len({text}) {end}", TOO_SHORT)
        for text in ("doc", "generated")
        for end in ("+ n + 1", "+ 1", "- n + 2")
    ),
    Equivalent("watermark_z", "bool(green(previous)[token])", "green(previous)[token]", ONE_NUMBER),
]
