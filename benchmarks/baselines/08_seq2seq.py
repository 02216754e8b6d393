# ruff: noqa: F821 (this runs as one more cell of the notebook)
import sacrebleu

references = [[" ".join(text) for text in wanted]]
for name, made in translations.items():
    lines = [" ".join(text) for text in made]
    score = sacrebleu.corpus_bleu(lines, references, tokenize="none", force=True).score
    print(f"{name}: BLEU {score:.1f} by sacrebleu")
