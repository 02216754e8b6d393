"""scikit-learn on the experiment's features and splits. This runs in the notebook's kernel."""
# ruff: noqa: F821

from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

features, labels = csr_matrix(X.double().numpy()), Y.numpy()
models = [
    LogisticRegression(C=c, max_iter=2000).fit(features[train], labels[train])
    for c in (10, 100, 1e3, 1e4, 1e5)
]
chosen = max(models, key=lambda model: model.score(features[dev], labels[dev]))
theirs = chosen.score(features[test], labels[test])
print(f"scikit-learn's logistic regression, C = {chosen.C:g} chosen on dev: test {theirs:.1%}")
print(f"ours minus theirs: {100 * (linear_accuracy - theirs):+.1f} points")
assert corpora.is_generated() or linear_accuracy > theirs - 0.02
