"""scikit-learn on the experiment's features and splits. This runs in the notebook's kernel."""
# ruff: noqa: F821

from functools import partial

from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

l2_logistic = partial(LogisticRegression, max_iter=2000)
oracles = {
    "words, logistic, L2": l2_logistic,
    "words, hinge, L2": partial(LinearSVC, loss="hinge", max_iter=5000, random_state=0),
    "words, logistic, L1": partial(l2_logistic, l1_ratio=1, solver="liblinear", random_state=0),
    "letter pairs, logistic, L2": l2_logistic,
}
gaps = []
for name, oracle in oracles.items():
    # Centring filled in the zeros, which makes liblinear take many minutes. A shift of each column
    # brings them back, and the intercept absorbs it.
    sparse = csr_matrix(settings[name][0] - settings[name][0].min(axis=0))
    models = [oracle(C=c).fit(sparse[train], Y[train]) for c in (0.01, 0.03, 0.1, 0.3, 1, 3)]
    chosen = max(models, key=lambda model: model.score(sparse[dev], Y[dev]))
    theirs = chosen.score(sparse[test], Y[test])
    gaps.append(100 * (test_accuracy[name] - theirs))
    print(
        f"scikit-learn, {name}: C = {chosen.C:g} chosen on dev, test {theirs:.1%}; "
        f"ours minus theirs: {gaps[-1]:+.1f} points"
    )
assert corpora.is_generated() or min(gaps) > -2, gaps
