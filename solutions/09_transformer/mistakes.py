from autograder.mistakes import Equivalent, Mistake, Variant

SCALE = " / math.sqrt(q.shape[-1])"
FILL = "scores.masked_fill(~mask, -math.inf)"
SOFTMAX = "torch.softmax(scores, dim=-1)"
NO_MASK_RAISES = "the case without a mask is not handled"
SPLIT = "x.reshape(batch, n, n_heads, d_model // n_heads).transpose(1, 2)"
MERGE = "x.transpose(1, 2).reshape(batch, n, n_heads * d_head)"
MEAN = "x.mean(dim=-1, keepdim=True)"
VARIANCE = "centred.square().mean(dim=-1, keepdim=True)"
ROOT = "torch.sqrt(variance + eps)"
EXPONENTS = "torch.arange(0, d_model, 2) / d_model"
ENCODER = (
    "self.norm_1(x + self.self_attention(x, mask=mask))",
    "self.norm_2(x + self.feed_forward(x))",
)
SOURCE_POSITIONS = " + sinusoidal_positions(*memory.shape[1:]).to(device=memory.device)"
TARGET_POSITIONS = " + sinusoidal_positions(*y.shape[1:]).to(device=y.device)"
BEST = "min(counts, key=lambda pair: (-counts[pair], pair))"

MISTAKES = [
    Mistake("attention", SCALE, "", "the scores are not divided by sqrt(d_k)"),
    Mistake("attention", SCALE, " / q.shape[-1]", "the scores are divided by d_k, not its root"),
    Mistake("attention", " / math", " * math", "the scores are multiplied by sqrt(d_k)"),
    Mistake("attention", SCALE, " / 8", "the scores are divided by 8, whatever d_k is"),
    Mistake("attention", SCALE, " / 2", "the scores are divided by 2, whatever d_k is"),
    Mistake("attention", "q.shape[-1]", "v.shape[-1]", "the scale uses the width of the values"),
    Mistake("attention", "q.shape[-1]", "k.shape[-2]", "the scale uses the number of keys"),
    Mistake("attention", "dim=-1", "dim=-2", "the softmax runs over queries instead of keys"),
    Mistake(
        "attention",
        (FILL, "dim=-1"),
        ("scores.masked_fill(~mask, -1e9)", "dim=-2"),
        "the softmax runs over queries instead of keys",
    ),
    Mistake("attention", "dim=-1", "dim=1", "the softmax runs over axis 1, not the last axis"),
    Mistake("attention", "~mask", "mask", "True in the mask blocks a key instead of allowing it"),
    Mistake("attention", FILL, "scores", "the mask is ignored"),
    Mistake(
        "attention", FILL, "scores * mask", "masked scores are set to 0, not to minus infinity"
    ),
    Mistake("attention", FILL, "scores + mask", "the boolean mask is added to the scores"),
    Mistake("attention", "~mask", "~mask.mT", "the mask is applied to queries instead of keys"),
    Mistake(
        "attention",
        "~mask",
        "(k == 0).all(-1).unsqueeze(-2)",
        "keys of zeros are masked, in place of those that the mask names",
    ),
    Mistake(
        "attention",
        (FILL, SOFTMAX),
        ("scores", f"{SOFTMAX} * (1 if mask is None else mask)"),
        "the mask is applied after the softmax, so the weights do not add up to 1",
    ),
    Mistake("attention", "if mask is not None:", "if True:", NO_MASK_RAISES),
    Mistake(
        "attention",
        ("if mask is not None:", "~mask"),
        ("if True:", "mask.logical_not()"),
        NO_MASK_RAISES,
    ),
    Mistake(
        "attention",
        SOFTMAX,
        "scores.exp() / scores.exp().sum(-1, keepdim=True)",
        "the softmax does not subtract each row's maximum, so exp overflows",
    ),
    Mistake(
        "attention",
        f"weights = {SOFTMAX}",
        "e = (scores - scores.amax(-1, keepdim=True)).exp()\nweights = e / e.sum(-1, keepdim=True).detach()",
        "no gradient flows through the softmax's denominator",
    ),
    Mistake("attention", SOFTMAX, f"{SOFTMAX}.detach()", "no gradient flows through the weights"),
    Mistake(
        "attention",
        "@ v, weights",
        "@ v, scores",
        "the scores are returned in place of the weights",
    ),
    Mistake(
        "attention",
        "weights @ v, weights",
        "weights @ v",
        "only the output is returned, without the weights",
    ),
    Mistake(
        "split_heads",
        SPLIT,
        "x.reshape(batch, n_heads, n, -1)",
        "a reshape alone makes the heads, which mixes up the positions",
    ),
    Mistake(
        "split_heads",
        ".transpose(1, 2)",
        "",
        "the axis of the heads is not moved in front of the positions",
    ),
    Mistake(
        "split_heads",
        SPLIT,
        "x.reshape(batch, n, -1, n_heads).permute(0, 3, 1, 2)",
        "the heads take turns column by column, not consecutive pieces",
    ),
    Mistake(
        "merge_heads",
        ".transpose(1, 2)",
        "",
        "a reshape alone joins the heads, which mixes up the positions",
    ),
    Mistake(
        "merge_heads",
        "transpose(1, 2)",
        "permute(0, 2, 3, 1)",
        "the heads are interleaved column by column",
    ),
    Mistake("merge_heads", MERGE, "x.sum(1)", "the heads are added up, not put side by side"),
    Mistake(
        "MultiHeadAttention",
        "attention(q,",
        "attention(q / math.sqrt(self.n_heads),",
        "the scores are scaled by sqrt(d_model), not by the root of a head's width",
    ),
    Mistake(
        "MultiHeadAttention",
        "self.w_o(merge_heads(heads))",
        "merge_heads(heads)",
        "w_o is not applied",
    ),
    Mistake(
        "MultiHeadAttention",
        "merge_heads(heads)",
        "x",
        "the result of the attention is thrown away",
    ),
    Mistake(
        "MultiHeadAttention",
        "merge_heads(heads)",
        "heads.reshape(x.shape)",
        "the heads are merged by a reshape alone",
    ),
    Mistake("MultiHeadAttention", "x if memory is None else memory", "x", "the memory is ignored"),
    Mistake(
        "MultiHeadAttention",
        "self.w_v(source)",
        "self.w_k(source)",
        "the values are projected with w_k",
    ),
    Mistake(
        "MultiHeadAttention",
        "split_heads(self.w_k(source), self.n_heads)",
        "self.w_k(source).view(*x.shape[:2], self.n_heads, x.shape[2] // self.n_heads).transpose(1, 2)",
        "the keys are reshaped with the length of the queries",
    ),
    Mistake(
        "MultiHeadAttention",
        "mask.unsqueeze(1)",
        "mask",
        "the mask gets no axis for the heads, so its batch axis meets them",
    ),
    Mistake("MultiHeadAttention", "v, mask)", "v)", "the mask is not passed on"),
    Mistake("MultiHeadAttention", "if mask is not None:", "if True:", NO_MASK_RAISES),
    Mistake(
        "layer_norm",
        VARIANCE,
        "x.var(dim=-1, keepdim=True)",
        "the variance divides by d - 1, as torch's var and std do by default",
    ),
    Mistake("layer_norm", ROOT, "(variance.sqrt() + eps)", "eps is added outside the square root"),
    Mistake(
        "layer_norm",
        ROOT,
        "(x.std(dim=-1, keepdim=True) + eps)",
        "the variance divides by d - 1, and eps is added outside the square root",
    ),
    Mistake("layer_norm", "variance + eps", "variance", "eps is not used"),
    Mistake("layer_norm", "variance + eps", "variance + 1e-5", "eps is always 1e-5"),
    Mistake("layer_norm", ROOT, "(variance + eps)", "the square root is missing"),
    Mistake(
        "layer_norm", ROOT, "(variance + eps) ** 2", "the variance is squared instead of rooted"
    ),
    Mistake("layer_norm", " * gain + bias", "", "gain and bias are not applied"),
    Mistake(
        "layer_norm",
        (MEAN, VARIANCE),
        ("x.mean(0)", "centred.square().mean(0)"),
        "the statistics are taken over the batch",
    ),
    Mistake("layer_norm", MEAN, f"{MEAN}.detach()", "no gradient flows through the mean"),
    Mistake(
        "layer_norm", VARIANCE, f"{VARIANCE}.detach()", "no gradient flows through the variance"
    ),
    Mistake(
        "layer_norm",
        f"centred = x - {MEAN}",
        f"x -= {MEAN}\ncentred = x",
        "the mean is subtracted from the caller's x in place",
    ),
    Mistake("FeedForward", "torch.relu(self.expand(x))", "self.expand(x)", "the ReLU is missing"),
    Mistake("FeedForward", "torch.relu", "nn.functional.gelu", "GELU is used in place of ReLU"),
    Mistake(
        "FeedForward",
        "self.expand(x)))",
        "self.expand(x))).relu()",
        "a ReLU follows the second layer too",
    ),
    Mistake(
        "FeedForward", "return ", "return x + ", "the input is added, which is the block's job"
    ),
    Mistake(
        "sinusoidal_positions",
        EXPONENTS,
        f"2 * {EXPONENTS}",
        "the exponent is doubled: 2i is already the column's number",
    ),
    Mistake(
        "sinusoidal_positions",
        EXPONENTS,
        f"{EXPONENTS} / 2",
        "the exponent is i / d_model, not 2i / d_model",
    ),
    Mistake(
        "sinusoidal_positions", "/ d_model  #", "// d_model  #", "the exponent is rounded down to 0"
    ),
    Mistake("sinusoidal_positions", "10000", "1000", "the base is 1000, not 10000"),
    Mistake("sinusoidal_positions", "10000**exponents", "exponents**10000"),
    Mistake(
        "sinusoidal_positions",
        "torch.arange(n)[:, None] / 10000**exponents",
        "(torch.arange(n)[:, None] / 10000) ** exponents",
        "the exponent applies to the position too, not to 10000 alone",
    ),
    Mistake(
        "sinusoidal_positions",
        "angles.cos()",
        "(angles / 10000 ** (1 / d_model)).cos()",
        "each cosine has a wavelength of its own, not that of the sine before it",
    ),
    Mistake(
        "sinusoidal_positions", "dim=-1", "dim=1", "all sines come first and all cosines after them"
    ),
    Mistake(
        "sinusoidal_positions",
        "angles.sin(), angles.cos()",
        "angles.cos(), angles.sin()",
        "sine and cosine are swapped",
    ),
    Mistake(
        "sinusoidal_positions",
        "torch.arange(n)",
        "torch.arange(1, n + 1)",
        "positions count from 1",
    ),
    Mistake(
        "LearnedPositions",
        "[: x.shape[1]]",
        "[x.shape[1] - 1]",
        "one row of the table is added at every position",
    ),
    Mistake(
        "LearnedPositions",
        "x.shape[1]",
        "x.shape[0]",
        "the table is cut to the size of the batch, not the length",
    ),
    Mistake(
        "LearnedPositions",
        "[: x.shape[1]]",
        "[-x.shape[1] :]",
        "the last rows of the table are used",
    ),
    Mistake("LearnedPositions", "self.table", "self.table.data", "no gradient reaches the table"),
    Mistake(
        "EncoderBlock",
        ENCODER,
        (
            "x + self.self_attention(self.norm_1(x), mask=mask)",
            "x + self.feed_forward(self.norm_2(x))",
        ),
        "each step normalises its input (pre-norm), not its sum",
    ),
    Mistake(
        "EncoderBlock",
        ("(x + self.self_", "(x + self.feed_"),
        ("(self.self_", "(self.feed_"),
        "the residual connections are missing",
    ),
    Mistake(
        "EncoderBlock",
        ("x = self.norm_1", "feed_forward(x)"),
        ("h = self.norm_1", "feed_forward(h)"),
        "the second step adds the block's input, not the first step's output",
    ),
    Mistake("EncoderBlock", "norm_2", "norm_1", "norm_1 is used in both steps"),
    Mistake("EncoderBlock", ", mask=mask", "", "keep is ignored"),
    Mistake(
        "EncoderBlock", "unsqueeze(1)", "unsqueeze(2)", "keep masks the queries instead of the keys"
    ),
    Mistake("DecoderBlock", ", mask=causal", "", "self-attention can see later positions"),
    Mistake(
        "DecoderBlock",
        ".tril()",
        ".triu()",
        "self-attention sees the later positions instead of the earlier ones",
    ),
    Mistake("DecoderBlock", ".tril()", ".tril(-1)", "a position cannot attend to itself"),
    Mistake(
        "DecoderBlock",
        ".tril()",
        ".tril(-1)\ncausal[0, 0] = True",
        "a position cannot attend to itself",
    ),
    Mistake("DecoderBlock", ".tril()", ".tril(1)", "a position can see the next one"),
    Mistake("DecoderBlock", "memory, mask)", "memory)", "memory_keep is ignored"),
    Mistake(
        "DecoderBlock",
        "self.cross_attention",
        "self.self_attention",
        "self_attention is used for the memory too",
    ),
    Mistake(
        "DecoderBlock",
        "(y, memory,",
        "(y, memory.detach(),",
        "no gradient flows back to the memory",
    ),
    Mistake(
        "Transformer", (SOURCE_POSITIONS, TARGET_POSITIONS), ("", ""), "no positions are added"
    ),
    Mistake("Transformer", TARGET_POSITIONS, "", "the target gets no positions"),
    Mistake(
        "Transformer",
        ("embedding(source)", "embedding(target)"),
        (
            "embedding(source) * self.output.in_features**0.5",
            "embedding(target) * self.output.in_features**0.5",
        ),
        "the embeddings are multiplied by sqrt(d_model)",
    ),
    Mistake(
        "Transformer",
        "block(memory, source_keep)",
        "block(memory)",
        "the encoder attends to padding",
    ),
    Mistake(
        "Transformer",
        "memory, source_keep)\nreturn",
        "memory)\nreturn",
        "the decoder attends to the source's padding",
    ),
    Mistake(
        "Transformer",
        "self.target_embedding",
        "self.source_embedding",
        "the target is looked up in the source's embedding",
    ),
    Mistake(
        "Transformer",
        "self.output(y)",
        "self.output(y).softmax(-1)",
        "probabilities are returned in place of logits",
    ),
    Mistake(
        "merge_pair",
        "if merged and",
        "if new_id not in merged and merged and",
        "only the first occurrence is merged",
    ),
    Mistake(
        "merge_pair",
        "(merged[-1], symbol) == pair",
        "pair in ((merged[-1], symbol), (symbol, merged[-1]))",
        "the pair is also merged in reverse order",
    ),
    Mistake(
        "merge_pair",
        ...,
        """
        merged, i = [], 0
        while i < len(word) - 1:
            hit = word[i : i + 2] == pair
            merged.append(new_id if hit else word[i])
            i += 1 + hit
        return tuple(merged)
        """,
        "the last symbol is lost unless it is merged",
    ),
    Mistake(
        "merge_pair",
        ...,
        """
        text = " ".join(map(str, word)).replace("%d %d" % pair, str(new_id))
        return tuple(map(int, text.split()))
        """,
        "the word is treated as text, so a merge can begin in the middle of a symbol",
    ),
    Mistake(
        "merge_pair",
        ("in word:", "symbol) == pair", "tuple(merged)"),
        ("in word[::-1]:", "symbol) == pair[::-1]", "tuple(merged[::-1])"),
        "the merges are made from right to left",
    ),
    Mistake(
        "learn_bpe",
        "+= frequency",
        "+= 1",
        "each different word counts once, however often it occurs",
    ),
    Mistake(
        "learn_bpe",
        BEST,
        "max(counts, key=counts.get)",
        "a tie goes to the pair that was seen first",
    ),
    Mistake(
        "learn_bpe",
        BEST,
        "max(counts, key=lambda pair: (counts[pair], pair))",
        "a tie goes to the largest pair",
    ),
    Mistake(
        "learn_bpe",
        "in pairwise(word):",
        "in dict.fromkeys(pairwise(word)):",
        "a pair counts once in a word, even in a run",
    ),
    Mistake(
        "learn_bpe", "if not counts:", "if False:", "learning does not stop when the pairs run out"
    ),
    Mistake(
        "learn_bpe",
        "range(256, vocab_size)",
        "range(256, 256 + vocab_size)",
        "vocab_size is taken for the number of merges",
    ),
    Mistake(
        "learn_bpe", "split_words(text)", "[tuple(text.encode())]", "pairs are counted across words"
    ),
    Mistake(
        "bpe_encode",
        "min(fitting, key=lambda pair: ids[pair])",
        "next(pair for pair in pairwise(word) if pair in ids)",
        "the leftmost pair is merged first, not the one that was learned first",
    ),
    Mistake(
        "bpe_encode",
        "min(fitting",
        "max(fitting",
        "the merges are applied from the last to the first",
    ),
    Mistake("bpe_encode", "while fitting", "if fitting", "each word gets only one merge"),
    Mistake(
        "bpe_encode",
        "split_words(text)",
        "[tuple(word.encode()) for word in text.split()]",
        "the white space is dropped",
    ),
    Mistake("bpe_decode", '"replace"', '"ignore"', "invalid bytes are dropped"),
    Mistake("bpe_decode", 'errors="replace"', "", "invalid bytes raise an error"),
    Mistake(
        "bpe_decode",
        'b"".join(pieces[i] for i in ids).decode(errors="replace")',
        '"".join(pieces[i].decode(errors="replace") for i in ids)',
        "each id is decoded by itself, which breaks a character that spans two",
    ),
    Mistake("bpe_decode", 'errors="replace"', '"latin-1"', "each byte is taken for a character"),
]

VARIANTS = [
    Variant("attention", "-math.inf", "-1e9"),
    Variant(
        "attention",
        ...,
        """
        scores = torch.einsum("...id,...jd->...ij", q * k.size(-1) ** -0.5, k)
        if mask is not None:
            scores = scores + torch.where(mask, 0.0, -1e4)
        weights = (scores - scores.logsumexp(-1, keepdim=True)).exp()
        return [torch.einsum("...ij,...jd->...id", weights, v), weights]
        """,
    ),
    Variant(
        "attention",
        ("scores = q @ k.", SOFTMAX),
        ("scores = q.double() @ k.double().", f"{SOFTMAX}.float()"),
    ),
    Variant("split_heads", ..., "return torch.stack(x.chunk(n_heads, dim=-1), dim=1)"),
    Variant("merge_heads", ..., "return torch.cat([x[:, head] for head in range(x.size(1))], -1)"),
    Variant(
        "MultiHeadAttention",
        ...,
        """
        memory = x if memory is None else memory
        pieces = [w(t).chunk(self.n_heads, -1) for w, t in ((self.w_q, x), (self.w_k, memory), (self.w_v, memory))]
        return self.w_o(torch.cat([attention(q, k, v, mask)[0] for q, k, v in zip(*pieces)], -1))
        """,
    ),
    Variant(
        "MultiHeadAttention",
        "heads, _ = attention(",
        "heads = nn.functional.scaled_dot_product_attention(",
    ),
    Variant("layer_norm", VARIANCE, f"(x * x).mean(-1, keepdim=True) - {MEAN} ** 2"),
    Variant(
        "layer_norm",
        ...,
        """
        variance, mean = torch.var_mean(x.double(), dim=-1, correction=0, keepdim=True)
        return torch.addcmul(bias, gain, ((x - mean) * (variance + eps).rsqrt()).float())
        """,
    ),
    Variant(
        "FeedForward",
        ...,
        """
        hidden = (x @ self.expand.weight.T + self.expand.bias).clamp(min=0)
        return torch.einsum("...h,dh->...d", hidden, self.contract.weight) + self.contract.bias
        """,
    ),
    Variant(
        "sinusoidal_positions",
        ...,
        """
        table = torch.zeros(n, d_model)
        for p in range(n):
            for column in range(0, d_model, 2):
                angle = p / 10000 ** (column / d_model)
                table[p, column], table[p, column + 1] = math.sin(angle), math.cos(angle)
        return table
        """,
    ),
    Variant(
        "sinusoidal_positions", "/ 10000**exponents", "* torch.exp(-math.log(10000) * exponents)"
    ),
    Variant(
        "LearnedPositions",
        ...,
        """
        positions = torch.arange(x.size(1), device=x.device).expand(x.size(0), -1)
        return nn.functional.embedding(positions, self.table) + x
        """,
    ),
    Variant(
        "EncoderBlock",
        ...,
        """
        batch, n, _ = x.shape
        mask = x.new_ones(batch, n, n).bool() if keep is None else keep[:, None].expand(-1, n, -1)
        attended = self.norm_1(self.self_attention(x, x, mask) + x)
        return self.norm_2(self.feed_forward(attended) + attended)
        """,
    ),
    Variant(
        "DecoderBlock",
        ...,
        """
        index = torch.arange(y.size(1), device=y.device)
        steps = [
            (self.norm_1, lambda t: self.self_attention(t, t, (index[:, None] >= index)[None])),
            (self.norm_2, lambda t: self.cross_attention(t, memory=memory, mask=memory_keep if memory_keep is None else memory_keep[:, None, :])),
            (self.norm_3, self.feed_forward),
        ]
        for norm, layer in steps:
            y = norm(layer(y) + y)
        return y
        """,
    ),
    Variant(
        "Transformer",
        ...,
        """
        table = sinusoidal_positions(64, self.output.in_features).to(source.device)
        x = self.source_embedding.weight[source] + table[: source.size(1)]
        y = self.target_embedding.weight[target] + table[: target.size(1)]
        for i in range(len(self.encoder)):
            x = self.encoder[i](x, keep=source_keep)
        for block in self.decoder:
            y = block(y, memory=x, memory_keep=source_keep)
        return self.output(y)
        """,
    ),
    Variant(
        "merge_pair",
        ...,
        """
        merged, i = [], 0
        while i < len(word):
            hit = tuple(word[i : i + 2]) == tuple(pair)
            merged.append(new_id if hit else word[i])
            i += 2 if hit else 1
        return tuple(merged)
        """,
    ),
    Variant(
        "learn_bpe",
        ...,
        """
        import numpy as np

        words, merges = split_words(text), []
        while 256 + len(merges) < vocab_size:
            pairs = [word[i : i + 2] for word in words for i in range(len(word) - 1)]
            if not pairs:
                break
            unique, counts = np.unique(pairs, axis=0, return_counts=True)
            merges.append(tuple(unique[counts.argmax()]))
            words = [merge_pair(word, merges[-1], 255 + len(merges)) for word in words]
        return merges
        """,
    ),
    Variant(
        "bpe_encode",
        ...,
        """
        words = split_words(text)
        for new_id, pair in enumerate(merges, start=256):
            words = [merge_pair(word, pair, new_id) for word in words]
        return sum(words, ())
        """,
    ),
    Variant(
        "bpe_decode",
        ...,
        """
        def spell(i):
            return [i] if i < 256 else spell(merges[i - 256][0]) + spell(merges[i - 256][1])

        return bytearray(byte for i in ids for byte in spell(i)).decode("utf-8", "replace")
        """,
    ),
]

EQUIVALENT = [
    Equivalent("merge_pair", "tuple(merged)", "merged", "a list is accepted for a tuple"),
    Equivalent(
        "learn_bpe",
        "dict(Counter(split_words(text)))",
        "Counter(split_words(text))",
        "a Counter is a dict",
    ),
]
