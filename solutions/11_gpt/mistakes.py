from autograder.mistakes import Equivalent, Mistake, Variant

NO_SELF = "padding may not attend to itself, which can leave it without any key"
ON_QUERIES = "padding is hidden as a query instead of as a key"
NO_PADDING = "padding is not hidden"
INVERTED = "True blocks a key instead of allowing it"
CAUSAL = "(keep.unsqueeze(1) & (keys < queries)) | (keys == queries)"
MASKED = "nn.functional.cross_entropy(logits[hidden], ids[hidden])"
NEXT = "nn.functional.cross_entropy(logits[:, :-1][scored], ids[:, 1:][scored])"
SCORED = "keep[:, :-1] & keep[:, 1:]"
SUMMED = "the losses are added up, not averaged"
PER_SEQUENCE = "each sequence is averaged first, so tokens of short ones count for more"
OVER_ALL = "the sum is divided by the number of all places, not of the scored ones"
TWICE = "a softmax is applied before cross_entropy, which applies its own"
ID_0 = "id 0 is taken for padding"
FUSED = "q, k, v, mask.unsqueeze(1)"
QKV = "q, k, v = projected.permute(2, 0, 3, 1, 4)"
GELU = 'nn.functional.gelu(self.expand(self.norm_2(h)), approximate="tanh")'
POSITIONS = "token_positions(keep)[:, -n:]"
TIED = "self.token_embedding.weight.T"
TOP_K = "torch.full_like(logits, -math.inf).scatter_(-1, best.indices, best.values)"
TOP_P = "logits.scatter(-1, order, ranked.masked_fill(ahead >= p, -math.inf))"
ZEROED = "dropped logits become 0, not minus infinity"
FINITE = "dropped logits become a large negative number, not minus infinity"
SORTED = "the logits are returned in sorted order, not in their places"
TWO_AXES = "it works only for logits with exactly two axes"
CALL = "logits, cache = model(ids, keep, cache, last_only=True)"
ENDED = "(written == end_id).any(dim=1, keepdim=True)"
GROW = "torch.cat([keep, keep.new_ones(ids.shape)], dim=1)"
MEAN = "math.exp(total / (len(ids) - 1))"
ERROR = "math.dist(predicted, losses)"

MISTAKES = [
    Mistake("full_mask", "| itself", "| (itself & False)", NO_SELF),
    Mistake("full_mask", "unsqueeze(1)", "unsqueeze(2)", ON_QUERIES),
    Mistake(
        "full_mask",
        "keep.unsqueeze(1)",
        "(keep[:, None] & keep[:, :, None])",
        "padding may not attend to the real tokens",
    ),
    Mistake("full_mask", "keep.unsqueeze(1) | itself", "~(keep.unsqueeze(1) | itself)", INVERTED),
    Mistake("causal_mask", CAUSAL, "keep.unsqueeze(1) & (keys <= queries)", NO_SELF),
    Mistake("causal_mask", " | (keys == queries)", "", "no position may attend to itself"),
    Mistake(
        "causal_mask",
        "keys < queries",
        "keys > queries",
        "each position sees the later tokens, not the earlier ones",
    ),
    Mistake(
        "causal_mask",
        "keys[-n:]",
        "keys[:n]",
        "the queries are the first n positions, not the last n",
    ),
    Mistake("causal_mask", "keep.unsqueeze(1)", "torch.ones_like(keep).unsqueeze(1)", NO_PADDING),
    Mistake("causal_mask", "keep.unsqueeze(1)", "keep[:, -n:, None]", ON_QUERIES),
    Mistake("causal_mask", CAUSAL, f"~({CAUSAL})", INVERTED),
    Mistake("prefix_mask", "< prefix", "<= prefix", "the prefix is one token too long"),
    Mistake(
        "prefix_mask", "(keep & in_prefix)", "in_prefix", "padding within the prefix is not hidden"
    ),
    Mistake(
        "prefix_mask",
        "in_prefix).unsqueeze(1)",
        "in_prefix).unsqueeze(2)",
        "the prefix sees everything, instead of being seen by everyone",
    ),
    Mistake(
        "prefix_mask",
        "prefix.unsqueeze(1)",
        "prefix[0]",
        "every sequence gets the prefix of the first",
    ),
    Mistake(
        "prefix_mask",
        "torch.arange(m, device=keep.device)",
        "keep.cumsum(1) - 1",
        "the prefix is counted in real tokens, not in columns",
    ),
    Mistake("masked_lm_loss", "ids[hidden]", 'ids[hidden], reduction="sum"', SUMMED),
    Mistake(
        "masked_lm_loss",
        MASKED,
        "nn.functional.cross_entropy(logits.mT, ids)",
        "all tokens are scored, not only the hidden ones",
    ),
    Mistake(
        "masked_lm_loss",
        "[hidden], ids[hidden]",
        "[~hidden], ids[~hidden]",
        "the visible tokens are scored instead of the hidden ones",
    ),
    Mistake("masked_lm_loss", MASKED, f"{MASKED} * hidden.float().mean()", OVER_ALL),
    Mistake("masked_lm_loss", "logits[hidden]", "logits[hidden].softmax(-1)", TWICE),
    Mistake(
        "masked_lm_loss",
        MASKED,
        '((nn.functional.cross_entropy(logits.mT, ids, reduction="none") * hidden).sum(1) / hidden.sum(1)).mean()',
        PER_SEQUENCE,
    ),
    Mistake(
        "causal_lm_loss",
        "ids[:, 1:]",
        "ids[:, :-1]",
        "each position predicts its own token, not the next",
    ),
    Mistake(
        "causal_lm_loss",
        ("logits[:, :-1]", "ids[:, 1:]"),
        ("logits[:, 1:]", "ids[:, :-1]"),
        "each position predicts the token before it, not the next",
    ),
    Mistake("causal_lm_loss", SCORED, "keep[:, 1:]", "a real token that follows padding is scored"),
    Mistake(
        "causal_lm_loss", SCORED, "keep[:, :-1]", "padding that follows a real token is scored"
    ),
    Mistake("causal_lm_loss", SCORED, "torch.ones_like(keep[:, 1:])", "keep is ignored"),
    Mistake("causal_lm_loss", SCORED, f"{SCORED} & (ids[:, 1:] != 0)", ID_0),
    Mistake("causal_lm_loss", "1:][scored]", '1:][scored], reduction="sum"', SUMMED),
    Mistake("causal_lm_loss", NEXT, f"{NEXT} * scored.float().mean()", OVER_ALL),
    Mistake("causal_lm_loss", "-1][scored]", "-1][scored].softmax(-1)", TWICE),
    Mistake(
        "causal_lm_loss",
        NEXT,
        '((nn.functional.cross_entropy(logits[:, :-1].mT, ids[:, 1:], reduction="none") * scored).sum(1) / scored.sum(1)).mean()',
        PER_SEQUENCE,
    ),
    Mistake("prefix_lm_loss", "(1) - 1", "(1)", "the first token after the prefix is not scored"),
    Mistake("prefix_lm_loss", "(1) - 1", "(1) - 2", "the last token of the prefix is scored"),
    Mistake("prefix_lm_loss", "keep & predicts", "keep", "the prefix is scored too"),
    Mistake("prefix_lm_loss", "keep & predicts", "predicts", "keep is ignored"),
    Mistake(
        "prefix_lm_loss",
        "prefix.unsqueeze(1)",
        "prefix[0]",
        "every sequence gets the prefix of the first",
    ),
    Mistake(
        "CachedAttention",
        FUSED,
        "q, k, v, is_causal=True",
        "is_causal takes the place of the mask, although it knows neither of padding nor of the past",
    ),
    Mistake("CachedAttention", FUSED, "q, k, v", "the mask is ignored"),
    Mistake("CachedAttention", FUSED, "q, k, v, ~mask.unsqueeze(1)", INVERTED),
    Mistake("CachedAttention", FUSED, "q, k, v, mask", "the mask has no axis for the heads"),
    Mistake(
        "CachedAttention",
        FUSED,
        "q, k, v, mask.unsqueeze(1).float()",
        "the mask is added to the scores as ones and zeros",
    ),
    Mistake(
        "CachedAttention",
        FUSED,
        f"{FUSED}, scale=x.shape[-1] ** -0.5",
        "the scores are divided by the root of d_model, not of d_head",
    ),
    Mistake(
        "CachedAttention",
        FUSED,
        f"{FUSED}, scale=1.0",
        "the scores are not divided by the root of d_head",
    ),
    Mistake(
        "CachedAttention",
        ("[past[0], k]", "[past[1], v]"),
        ("[k, past[0]]", "[v, past[1]]"),
        "the new tokens are put before the past ones",
    ),
    Mistake(
        "CachedAttention",
        ("past[0]", "past[1], v"),
        ("past[-1]", "past[0], v"),
        "the past keys and values are swapped",
    ),
    Mistake(
        "CachedAttention",
        ", (k, v)",
        ", (k[:, :, -x.shape[1] :], v[:, :, -x.shape[1] :])",
        "only the new tokens' keys and values are returned",
    ),
    Mistake(
        "CachedAttention",
        QKV,
        "q, k, v = projected.flatten(2).unflatten(-1, (self.n_heads, 3, -1)).permute(3, 0, 2, 1, 4)",
        "the projection is cut into heads first, and into thirds second",
    ),
    Mistake(
        "CachedAttention",
        QKV,
        "q, k, v = (t.reshape(len(x), self.n_heads, x.shape[1], -1) for t in projected.unbind(2))",
        "the heads are split by a reshape, without a transpose",
    ),
    Mistake(
        "CachedAttention",
        "heads.transpose(1, 2).flatten(2)",
        "heads.reshape(x.shape)",
        "the heads are merged by a reshape, without a transpose",
    ),
    Mistake("CachedAttention", "self.w_o(", "(", "w_o is not applied"),
    Mistake(
        "CachedAttention",
        ("if past is not None:", "heads = "),
        (
            'past = past or getattr(self, "kept", None)\nif past is not None:',
            "self.kept = k, v\nheads = ",
        ),
        "keys and values are stored in the layer, and turn up in the next call",
    ),
    Mistake(
        "PreNormBlock", ', approximate="tanh"', "", "GELU is the exact form, not the one with tanh"
    ),
    Mistake(
        "PreNormBlock",
        GELU,
        "self.expand(self.norm_2(h)).relu()",
        "the activation is ReLU, not GELU",
    ),
    Mistake(
        "PreNormBlock",
        ("self.norm_1(x)", "x + attended", "self.norm_2(h)", "h + self.contract(wide)"),
        ("x", "self.norm_1(x + attended)", "h", "self.norm_2(h + self.contract(wide))"),
        "the norms come after the sums, as in a post-norm block",
    ),
    Mistake(
        "PreNormBlock",
        ("x + attended", "h + self.c"),
        ("self.norm_1(x) + attended", "self.norm_2(h) + self.c"),
        "the residual connections carry the normalised vectors",
    ),
    Mistake("PreNormBlock", "norm_2(h)", "norm_1(h)", "norm_1 is used twice"),
    Mistake(
        "PreNormBlock", "norm_2(h)", "norm_2(x)", "the feed-forward layer reads x, not the sum h"
    ),
    Mistake(
        "PreNormBlock",
        "return h +",
        "return x +",
        "the second residual connection starts from x, not from h",
    ),
    Mistake("PreNormBlock", "x + attended", "attended", "the attention has no residual connection"),
    Mistake(
        "PreNormBlock",
        "h = x + attended",
        "x += attended\nh = x",
        "the first sum is made in place, in x",
    ),
    Mistake("PreNormBlock", "mask, past)", "mask)", "the past is not passed to the attention"),
    Mistake("token_positions", " - keep.long()", "", "each real token counts itself"),
    Mistake("token_positions", "keep.long()", "1", "1 is subtracted everywhere, also at padding"),
    Mistake(
        "token_positions",
        ...,
        "return (keep.cumsum(1) - 1).clamp(min=0)",
        "padding repeats the position of the real token before it",
    ),
    Mistake(
        "token_positions", ..., "return (keep.cumsum(1) - 1) * keep", "all padding gets position 0"
    ),
    Mistake(
        "token_positions",
        ...,
        "return torch.arange(keep.shape[1]).expand(keep.shape)",
        "padding takes up positions",
    ),
    Mistake(
        "GPT2",
        POSITIONS,
        "token_positions(keep[:, -n:])",
        "positions start again at 0 after the cache",
    ),
    Mistake(
        "GPT2",
        POSITIONS,
        "token_positions(keep)[:, :n]",
        "the new tokens get the first n positions, not the last n",
    ),
    Mistake("GPT2", POSITIONS, "torch.arange(m - n, m)", "padding takes up positions"),
    Mistake("GPT2", " + self.position_embedding(positions)", "", "the positions are not added"),
    Mistake("GPT2", "causal_mask(keep, n)", "causal_mask(torch.ones_like(keep), n)", NO_PADDING),
    Mistake(
        "GPT2",
        "causal_mask(keep, n)",
        "causal_mask(keep, n) | (keep[:, None] & (cache is not None))",
        "with a cache, new tokens see later new tokens",
    ),
    Mistake("GPT2", "cache[layer]", "cache[0]", "every block gets the first block's cache"),
    Mistake("GPT2", "self.final_norm(x)", "x", "final_norm is not applied"),
    Mistake(
        "GPT2", TIED, f"{TIED}.detach()", "the output layer is a detached copy of the embeddings"
    ),
    Mistake("GPT2", "x[:, -1:]", "x[:, -1]", "last_only drops the axis of the positions"),
    Mistake("GPT2", "x[:, -1:]", "x", "last_only is ignored"),
    Mistake(
        "GPT2",
        "new_cache.append(present)",
        "new_cache.append(present)\nif cache is not None:\n    cache[layer] = present",
        "the cache that was passed in is overwritten",
    ),
    Mistake("top_k_filter", "-math.inf", "0.0", ZEROED),
    Mistake("top_k_filter", "-math.inf", "-1e9", FINITE),
    Mistake(
        "top_k_filter",
        "min(k, logits.shape[-1])",
        "k",
        "k may not exceed the size of the vocabulary",
    ),
    Mistake(
        "top_k_filter",
        "dim=-1",
        "dim=-1, largest=False",
        "the smallest logits stay, not the largest",
    ),
    Mistake("top_k_filter", TOP_K, "logits", "k is ignored"),
    Mistake(
        "top_k_filter",
        TOP_K,
        "logits.masked_fill(logits <= best.values[..., -1:], -math.inf)",
        "the k-th largest logit is dropped too",
    ),
    Mistake("top_k_filter", TOP_K, f"{TOP_K}.sort(descending=True).values", SORTED),
    Mistake("top_k_filter", "logits.shape[-1]", "logits.shape[1]", TWO_AXES),
    Mistake(
        "top_p_filter",
        "shares.cumsum(dim=-1) - shares",
        "shares.cumsum(dim=-1)",
        "the token that crosses p is dropped, even if none is left",
    ),
    Mistake(
        "top_p_filter",
        "shares.cumsum(dim=-1) - shares",
        "shares.cumsum(dim=-1)\nahead[..., 0] = 0",
        "the token that crosses p is dropped, unless it is the likeliest",
    ),
    Mistake("top_p_filter", "-math.inf", "0.0", ZEROED),
    Mistake("top_p_filter", "-math.inf", "-1e9", FINITE),
    Mistake("top_p_filter", TOP_P, "ranked.masked_fill(ahead >= p, -math.inf)", SORTED),
    Mistake(
        "top_p_filter",
        TOP_P,
        "logits.masked_fill(ahead >= p, -math.inf)",
        "the decision for the sorted logits is applied to the unsorted ones",
    ),
    Mistake(
        "top_p_filter",
        TOP_P,
        "logits.masked_fill((ahead >= p).gather(-1, order), -math.inf)",
        "the sort is undone by gathering with its own indices, which applies it again",
    ),
    Mistake(
        "top_p_filter",
        "descending=True",
        "descending=False",
        "the least likely tokens are counted first",
    ),
    Mistake(
        "top_p_filter", "ranked.softmax(dim=-1)", "ranked", "logits are added up, not probabilities"
    ),
    Mistake(
        "top_p_filter", "ahead >= p", "ahead >= 1 - p", "the tokens that stay reach 1 - p, not p"
    ),
    Mistake(
        "top_p_filter",
        TOP_P,
        f"{TOP_P}.log_softmax(-1)",
        "the logits that stay are normalised, instead of keeping their values",
    ),
    Mistake(
        "top_p_filter", TOP_P, f"{TOP_P}.softmax(-1)", "probabilities are returned, not logits"
    ),
    Mistake("top_p_filter", "ranked, order =", "_, _ = logits.shape\nranked, order =", TWO_AXES),
    Mistake(
        "top_p_filter",
        "cumsum(dim=-1)",
        "cumsum(dim=1)",
        "the sums run along axis 1, not the last axis",
    ),
    Mistake(
        "sampling_distribution",
        "logits / temperature",
        "logits * temperature",
        "the logits are multiplied by the temperature",
    ),
    Mistake(
        "sampling_distribution", "logits / temperature", "logits", "the temperature is ignored"
    ),
    Mistake(
        "sampling_distribution",
        ("logits / temperature", "scores.softmax"),
        ("logits", "(scores / temperature).softmax"),
        "the temperature is applied after the filters",
    ),
    Mistake("sampling_distribution", "top_k_filter(scores, top_k)", "scores", "top_k is ignored"),
    Mistake("sampling_distribution", "top_p_filter(scores, top_p)", "scores", "top_p is ignored"),
    Mistake(
        "sampling_distribution",
        "if top_p is",
        "elif top_p is",
        "top_p is ignored when there is a top_k",
    ),
    Mistake(
        "sampling_distribution",
        "top_p_filter(scores, top_p)",
        "torch.minimum(scores, top_p_filter(logits / temperature, top_p))",
        "top-p is applied before top-k",
    ),
    Mistake(
        "sampling_distribution",
        "scores.softmax(dim=-1)",
        "(logits / temperature).softmax(-1) * scores.isfinite()",
        "what the filters leave is not normalised",
    ),
    Mistake(
        "generate",
        ("written, cache =", "return written"),
        ("prompts = ids\nwritten, cache =", "return torch.cat([prompts, written], 1)"),
        "the prompts are returned too",
    ),
    Mistake(
        "generate",
        CALL,
        "logits, _ = model(torch.cat([prompt := prompt if written.numel() else ids, written], 1), keep, last_only=True)",
        "the cache is not used, and the whole text is fed at each step",
    ),
    Mistake(
        "generate",
        CALL,
        "logits, cache = model(ids, keep, cache)\nlogits = logits[:, -1:]",
        "last_only is not passed to the model",
    ),
    Mistake(
        "generate",
        CALL,
        "logits, _ = model(ids, keep[:, -ids.shape[1] :], last_only=True)",
        "the cache is not handed back, so the model sees only the last token",
    ),
    Mistake("generate", "model(ids, keep,", "model(ids, None,", "keep is not passed to the model"),
    Mistake(
        "generate",
        GROW,
        "torch.ones(len(keep), keep.shape[1] + 1).bool()",
        "the padding is hidden in the first step only",
    ),
    Mistake("generate", "keep.new_ones", "keep.new_zeros", "the new tokens are marked as padding"),
    Mistake("generate", "if temperature == 0:", "if False:", "temperature 0 is not handled"),
    Mistake(
        "generate",
        "if temperature == 0:",
        "if True:",
        "the likeliest token is taken at every temperature",
    ),
    Mistake("generate", "temperature, top_k, top_p", "temperature", "top_k and top_p are ignored"),
    Mistake(
        "generate",
        "temperature, top_k, top_p",
        "1.0, top_k, top_p",
        "the temperature is not passed on",
    ),
    Mistake("generate", ENDED, "torch.tensor(False)", "a row goes on writing after end_id"),
    Mistake("generate", ".all():", ".any():", "generation stops as soon as one row has ended"),
    Mistake("generate", "break", "pass", "generation goes on after all rows have ended"),
    Mistake(
        "generate",
        ("if end_id is not None:", "end_id is not None and"),
        ("if end_id:", "end_id and"),
        "an end_id of 0 is taken for None",
    ),
    Mistake(
        "generate",
        "written, cache =",
        "torch.manual_seed(0)\nwritten, cache =",
        "every call sets the same seed",
    ),
    Mistake(
        "sliding_perplexity",
        "(len(ids) - 1)",
        "len(ids)",
        "the first token is counted, although it is not scored",
    ),
    Mistake(
        "sliding_perplexity",
        MEAN,
        "total / (len(ids) - 1)",
        "the mean loss is returned, without exp",
    ),
    Mistake(
        "sliding_perplexity",
        MEAN,
        "2 ** (total / (len(ids) - 1))",
        "natural logarithms are undone with a power of 2",
    ),
    Mistake(
        "sliding_perplexity",
        ("loss.item() * (end - done)", MEAN),
        ("loss.item()", "math.exp(total / (start // stride))"),
        "the windows' means are averaged, although they score different numbers of tokens",
    ),
    Mistake(
        "sliding_perplexity", "[done - start]", "[1]", "tokens in the overlap are scored again"
    ),
    Mistake(
        "sliding_perplexity",
        "start + stride, end",
        "end - 1, end",
        "the stride is ignored, and windows share only one token",
    ),
    Mistake(
        "sliding_perplexity",
        "start + window]",
        "start + window + 1]",
        "each window is one token too long",
    ),
    Mistake(
        "sliding_perplexity",
        "start : start + window",
        "start:",
        "the whole text is scored in one window",
    ),
    Mistake(
        "fit_scaling_law",
        "(floor, a, alpha)",
        "(floor, a, slope)",
        "the slope is returned as alpha, without changing its sign",
    ),
    Mistake(
        "fit_scaling_law",
        "(floor, a, alpha)",
        "(floor, intercept, alpha)",
        "ln a is returned in the place of a",
    ),
    Mistake(
        "fit_scaling_law",
        "loss - floor",
        "loss",
        "the floor is not subtracted before the logarithm",
    ),
    Mistake(
        "fit_scaling_law",
        ERROR,
        "math.dist([intercept + slope * x for x in log_sizes], log_gaps)",
        "the floor is chosen by the error in the logarithms, not in the losses",
    ),
    Mistake(
        "fit_scaling_law",
        ERROR,
        "sum(abs(x - y) for x, y in zip(predicted, losses))",
        "the floor is chosen by absolute errors, not squared ones",
    ),
    Mistake(
        "fit_scaling_law", "floor < min(losses)", "True", "floors that are too high are not skipped"
    ),
]

VARIANTS = [
    Variant(
        "full_mask",
        ...,
        """
        mask = keep[:, None, :].repeat(1, keep.size(1), 1)
        mask.diagonal(dim1=1, dim2=2).fill_(True)
        return mask
        """,
    ),
    Variant(
        "causal_mask",
        ...,
        """
        return full_mask(keep).tril()[:, keep.size(1) - n :]
        """,
    ),
    Variant(
        "causal_mask",
        ...,
        """
        m = keep.size(1)
        return torch.tensor([[[j == i or (j < i and row[j]) for j in range(m)] for i in range(m - n, m)] for row in keep.tolist()])
        """,
    ),
    Variant(
        "prefix_mask",
        ...,
        """
        mask = full_mask(keep)
        for b, length in enumerate(prefix.tolist()):
            for i in range(keep.size(1)):
                mask[b, i, max(length, i + 1) :] = False
        return mask
        """,
    ),
    Variant(
        "masked_lm_loss",
        ...,
        """
        picked = logits.log_softmax(-1).gather(-1, ids[..., None])[..., 0]
        return -(picked * hidden).sum() / hidden.sum()
        """,
    ),
    Variant("causal_lm_loss", NEXT, "masked_lm_loss(logits[:, :-1], ids[:, 1:], scored)"),
    Variant(
        "causal_lm_loss",
        ...,
        """
        labels = ids.masked_fill(~(keep & keep.roll(1, 1)), -100)
        return nn.CrossEntropyLoss()(logits[:, :-1].transpose(1, 2), labels[:, 1:])
        """,
    ),
    Variant(
        "prefix_lm_loss",
        ...,
        """
        terms = [
            logits[b, t - 1].logsumexp(0) - logits[b, t - 1, ids[b, t]]
            for b in range(len(ids))
            for t in range(max(1, int(prefix[b])), ids.size(1))
            if keep[b, t] and keep[b, t - 1]
        ]
        return sum(terms) / len(terms)
        """,
    ),
    Variant(
        "CachedAttention",
        ...,
        """
        q, k, v = (torch.stack(t.chunk(self.n_heads, -1), 1) for t in self.w_qkv(x).chunk(3, -1))
        if past:
            k, v = (torch.cat(pair, -2) for pair in zip(past, (k, v)))
        scores = torch.einsum("bhid,bhjd->bhij", q, k) / q.size(-1) ** 0.5
        weights = torch.where(mask[:, None], scores, -1e4).softmax(-1)
        return [self.w_o(torch.cat((weights @ v).unbind(1), -1)), [k, v]]
        """,
    ),
    Variant(
        "PreNormBlock",
        ...,
        """
        result = self.attention(x=self.norm_1(x), mask=mask, past=past)
        x = result[0] + x
        u = self.expand(self.norm_2(x))
        u = 0.5 * u * (1 + torch.tanh((2 / torch.pi) ** 0.5 * (u + 0.044715 * u**3)))
        return self.contract(u) + x, result[1]
        """,
    ),
    Variant(
        "token_positions",
        ...,
        "return torch.stack([keep[:, :t].sum(1) for t in range(keep.size(1))], 1)",
    ),
    Variant(
        "GPT2",
        ...,
        """
        x = self.token_embedding.weight[ids] + self.position_embedding.weight[token_positions(keep)[:, m - n :]]
        pasts = list(cache or [None] * len(self.blocks))
        for i in range(len(pasts)):
            x, pasts[i] = self.blocks[i](x, causal_mask(keep, m)[:, m - n :], past=pasts[i])
        x = self.final_norm(x)
        return nn.functional.linear(x[:, [-1]] if last_only else x, self.token_embedding.weight), tuple(pasts)
        """,
    ),
    Variant(
        "top_k_filter",
        ...,
        'return torch.where(logits.argsort(descending=True).argsort() < k, logits, float("-inf"))',
    ),
    Variant(
        "top_k_filter",
        ...,
        """
        logits[logits < logits.sort().values[..., -min(k, logits.size(-1)), None]] = -math.inf
        return logits
        """,
    ),
    Variant("top_p_filter", "ahead >= p", "ahead > p"),
    Variant(
        "top_p_filter",
        ...,
        """
        values, indices = torch.sort(logits, descending=True)
        remove = values.softmax(-1).cumsum(-1) > p
        remove[..., 1:] = remove[..., :-1].clone()
        remove[..., 0] = False
        logits[remove.scatter(-1, indices, remove)] = -float("inf")
        return logits
        """,
    ),
    Variant(
        "top_p_filter",
        ...,
        """
        values, indices = logits.sort()
        remove = values.softmax(-1).cumsum(-1) <= 1 - p
        return logits.masked_fill(remove.gather(-1, indices.argsort()), -torch.inf)
        """,
    ),
    Variant(
        "top_p_filter",
        ...,
        """
        q = logits.double().exp()
        q = q / q.sum(-1, keepdim=True)
        likelier = (q[..., None, :] * (q[..., None, :] > q[..., None])).sum(-1)
        return logits.double() + (likelier < p).double().log()
        """,
    ),
    Variant(
        "top_p_filter",
        ...,
        """
        values = logits.topk(logits.size(-1)).values
        last = torch.searchsorted(values.softmax(-1).cumsum(-1), torch.full((*logits.shape[:-1], 1), p))
        return torch.where(logits >= values.gather(-1, last), logits, -math.inf)
        """,
    ),
    Variant(
        "top_p_filter",
        ...,
        """
        import numpy as np

        rows = logits.view(-1, logits.size(-1)).numpy()
        out = np.full_like(rows, -np.inf)
        for row, kept in zip(rows, out):
            total = 0
            for i in np.argsort(-row):
                kept[i] = row[i]
                total += np.exp(row[i]) / np.exp(row).sum()
                if total >= p:
                    break
        return torch.from_numpy(out).view_as(logits)
        """,
    ),
    Variant(
        "sampling_distribution",
        ...,
        """
        logits = top_k_filter(logits, top_k or logits.size(-1)).log_softmax(-1) * (1 / temperature)
        logits = top_p_filter(logits, top_p) if top_p else logits
        weights = (logits - logits.amax(-1, keepdim=True)).exp()
        return weights / weights.sum(-1, keepdim=True)
        """,
    ),
    Variant(
        "generate",
        ...,
        """
        out = ids.new_zeros(len(ids), max_new_tokens)
        done = torch.zeros(len(ids), dtype=torch.bool)
        logits, cache = model(ids, keep=keep, last_only=True)
        for step in range(max_new_tokens):
            scores = logits[:, -1]
            if temperature > 0:
                scores = sampling_distribution(scores, temperature, top_k, top_p)
                scores = scores / torch.empty_like(scores).exponential_()
            token = scores.argmax(-1)
            if end_id is not None:
                token[done] = end_id
                done |= token == end_id
            out[:, step] = token
            if done.all():
                return out[:, : step + 1]
            keep = torch.cat([keep, ~done[:, None]], 1)
            logits, cache = model(token[:, None], keep=keep, cache=cache, last_only=True)
        return out
        """,
    ),
    Variant(
        "sliding_perplexity",
        ...,
        """
        losses = []
        for t in range(1, len(ids)):
            start = max(0, math.ceil((t + 1 - window) / stride)) * stride
            logits = model(ids[None, start:t], last_only=True)[0]
            losses.append(-logits[0, 0].log_softmax(0)[ids[t]])
        return torch.stack(losses).mean().exp()
        """,
    ),
    Variant(
        "fit_scaling_law",
        ...,
        """
        n, y = torch.tensor(sizes).float(), torch.tensor(losses)
        design, best, least = torch.stack([torch.ones_like(n), -n.log()], 1), None, math.inf
        for floor in floors:
            if (y <= floor).any():
                continue
            log_a, alpha = torch.linalg.lstsq(design, (y - floor).log()[:, None]).solution[:, 0]
            error = (floor + log_a.exp() / n**alpha - y).square().mean()
            if error < least:
                best, least = (floor, log_a.exp(), alpha), error
        return best
        """,
    ),
]

LAST_AXIS = "the last axis is the default"
EQUIVALENT = [
    Equivalent("causal_mask", "keys < queries", "keys <= queries", "the diagonal is added anyway"),
    Equivalent("top_k_filter", ", dim=-1)", ")", LAST_AXIS),
    Equivalent("top_p_filter", "sort(dim=-1, ", "sort(", LAST_AXIS),
    Equivalent("top_p_filter", "ahead >= p", "ahead > p", "a sum that equals p may go either way"),
    Equivalent("sliding_perplexity", "loss.item()", "loss", "math.exp takes a scalar tensor"),
    Equivalent(
        "fit_scaling_law", "predicted, losses", "losses, predicted", "distance is symmetric"
    ),
]
