import numpy as np
import pytest

from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, random_search
from refimpl.forest.grower import grow
from refimpl.forest.splits import KINDS, draw_tests, square
from refimpl.oracle.adapters.trees import node_paths
from refimpl.oracle.audit import Recorder, audit_tree, entropy_score, every_threshold, sklearn_paths
from refimpl.oracle.compare import Mismatch

rng = np.random.default_rng(0)
FEATURES = rng.integers(64, size=(300, 4)) / 8
LABELS = (FEATURES[:, :2].sum(axis=1) + rng.normal(size=300)).astype(int) // 3


def audit_scikit_learn(criterion, depth, min_leaf, max_depth):
    model = pytest.importorskip("sklearn.tree").DecisionTreeClassifier(
        criterion=criterion, max_depth=depth, min_samples_leaf=min_leaf, random_state=0
    )
    paths = sklearn_paths(model.fit(FEATURES, LABELS), FEATURES)
    limits = {"max_depth": max_depth, "min_leaf": min_leaf}
    audit_tree(paths, every_threshold(FEATURES), entropy_score(LABELS), **limits)


@pytest.mark.parametrize(("depth", "min_leaf"), [(4, 1), (30, 1), (30, 5)])
def test_entropy_trees_of_scikit_learn_pass_and_its_gini_trees_fail(depth, min_leaf):
    audit_scikit_learn("entropy", depth, min_leaf, depth)
    with pytest.raises(Mismatch, match="the best is"):
        audit_scikit_learn("gini", depth, min_leaf, depth)


@pytest.mark.parametrize(("max_depth", "fault"), [(2, "greatest depth"), (4, "is a leaf")])
def test_a_tree_of_the_wrong_depth_fails(max_depth, fault):
    with pytest.raises(Mismatch, match=fault):
        audit_scikit_learn("entropy", 3, 1, max_depth)


def test_a_tree_from_our_grower_passes_for_its_own_labels_only():
    rng = np.random.default_rng(1)
    canvas = Canvas.of_image(FEATURES.reshape(15, 20, 4), margin=1)

    def draw(_):
        return draw_tests(rng, 20, KINDS, 4, square(3))

    recorder = Recorder(random_search(canvas, draw, class_gain(LABELS), 3, rng), canvas)
    grown = grow(canvas, np.arange(300), recorder, max_depth=6, min_leaf=3, labels=LABELS)
    paths = node_paths(*grown, 6).T
    assert grown[0].leaf_count > 10
    audit_tree(paths, recorder.candidates, entropy_score(LABELS), max_depth=6, min_leaf=3)
    with pytest.raises(Mismatch):
        audit_tree(paths, recorder.candidates, entropy_score(LABELS[::-1]), max_depth=6, min_leaf=3)
