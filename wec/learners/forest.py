"""A random forest and a single tree: grown by scikit-learn, saved and run as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from wec.features.sparse import Parts, parts
from wec.kernel import kernel
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays

_LEAF = -1


@dataclass(frozen=True)
class Forest:
    output: Output = "probabilities"
    trees: int = 100

    def fit(self, sample: Sample) -> Arrays:
        forest = RandomForestClassifier(self.trees, random_state=sample.seed)
        forest.fit(sample.matrix(), sample.labels, sample_weight=sample.weights)
        return forest_arrays(forest.estimators_)

    def load(self, arrays: Arrays) -> Scorer:
        roots, nodes, thresholds = arrays["roots"], arrays["nodes"], arrays["thresholds"]
        shares = csr_array(
            (arrays["shares"], arrays["share_classes"], arrays["share_starts"]),
            tuple(arrays["shape"]),
        )
        shares.check_format()

        def score(features: csr_array) -> np.ndarray:
            leaves = _leaves(parts(features), features.shape[1], roots, nodes, thresholds)
            votes = np.full(leaves.size, 1 / len(roots), np.float32)
            starts = np.arange(len(leaves) + 1) * len(roots)
            reached = csr_array((votes, leaves.ravel(), starts), (len(leaves), shares.shape[0]))
            return (reached @ shares).toarray()

        return score


class Tree(Forest):
    """Splits by entropy and keeps two rows a leaf, as C4.5 does, but is not pruned."""

    def fit(self, sample: Sample) -> Arrays:
        tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, random_state=sample.seed
        )
        return forest_arrays(
            [tree.fit(sample.matrix(), sample.labels, sample_weight=sample.weights)]
        )


def forest_arrays(estimators: Sequence[DecisionTreeClassifier]) -> Arrays:
    trees = [estimator.tree_ for estimator in estimators]
    nodes = [np.column_stack([t.feature, t.children_left, t.children_right]) for t in trees]
    shares = vstack(
        [csr_array(t.value[:, 0] * (t.children_left == _LEAF)[:, None]) for t in trees], "csr"
    )
    return {
        "roots": np.cumsum([0] + [tree.node_count for tree in trees[:-1]]),
        "nodes": np.vstack(nodes).astype(np.int32),  # children count from their tree's root
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "shares": shares.data.astype(np.float32),
        "share_classes": shares.indices,
        "share_starts": shares.indptr,
        "shape": np.array(shares.shape),
    }


@kernel
def _leaves(
    matrix: Parts,
    width: int,
    roots: np.ndarray,
    nodes: np.ndarray,  # nodes x (feature, left child, right child)
    thresholds: np.ndarray,
) -> np.ndarray:
    values, columns, starts = matrix
    leaves = np.empty((len(starts) - 1, len(roots)), np.int64)
    dense = np.zeros(width, np.float32)
    for row in range(len(leaves)):
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = values[entry]
        for tree, root in enumerate(roots):
            node = root
            while nodes[node, 1] != _LEAF:
                node = root + nodes[node, 1 if dense[nodes[node, 0]] <= thresholds[node] else 2]
            leaves[row, tree] = node
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = 0
    return leaves
