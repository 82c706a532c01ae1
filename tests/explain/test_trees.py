"""What a view says of a tree is what the tree does."""

import re

import numpy as np
import pytest
from PIL import Image

from refimpl import ContextForest, ContourForest, InputError, RefinedContours, StructuredForest
from refimpl.demo.scenes import LANDSCAPE, landscape
from refimpl.explain.candidates import candidates_of
from refimpl.explain.forests import tree_of
from refimpl.explain.trees import TreeView
from refimpl.explain.words import ChannelUnits
from refimpl.forest.splits import KINDS, SplitTests, split_response
from refimpl.imaging.colour import lab

IMAGE, MASK = landscape(np.random.default_rng(0), (30, 40))
GREY = IMAGE.mean(axis=2)
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def holds(question, planes):
    """Read a question as a person would, at every pixel: its response less its threshold."""

    def probe(name, place):
        offset = np.zeros(2, int)
        for count, direction in re.findall(r"(\d+) (\w+)", place):
            offset += int(count) * np.array(STEPS[direction])
        rows, columns = np.indices(planes[name].shape) + offset[:, None, None]
        return planes[name][rows.clip(0, len(rows) - 1), columns.clip(0, rows.shape[1] - 1)]

    code = re.sub(r"(\w+)\[(.*?)\]", r"probe('\1', '\2')", question)
    response, threshold = re.sub(r"\|(.*)\|", r"abs(\1)", code).split(">=")
    return eval(response, {"probe": probe}) - float(threshold)


def check_words(view, planes, rounding):
    checked = 0
    for node, question in re.findall(r"node (\d+): (.* >= .*)", view.text(depth=99)):
        if "smooth" not in question and "HOG" not in question:
            margin = holds(question, planes)
            left, right = map(view.reaches, view.tree.children[int(node)])
            assert (margin[left] < rounding).all() and (margin[right] > -rounding).all()
            checked += 1
    return checked


@pytest.mark.parametrize("kind", KINDS)
def test_a_question_in_words_is_the_test_in_other_units(kind):
    stored = np.random.default_rng(0).integers(100, size=(1, 50))
    test = SplitTests(kind, np.array([0, 0, 0]), np.array([0, 1, 0]), 30, 40)
    question = ChannelUnits(["x"], np.array([-70]), np.array([2])).question(test)
    response = split_response(np.array(kind), stored[:, :-1], stored[:, 1:], 30)
    assert (holds(question, {"x": 2 * stored - 70})[:, :-1] == 2 * (response - 40)).all()


@pytest.mark.parametrize(
    "image",
    [IMAGE, (255 * GREY).astype(np.uint8), (4000 * GREY).astype(np.uint16), 900 * GREY - 50],
)
def test_both_pixel_forests_ask_in_the_units_of_the_image(image):
    values = 100 * lab(image) if image.ndim == 3 else image[..., None].astype(float)
    planes = dict(zip(["L", "a", "b"] if image.ndim == 3 else ["grey"], np.moveaxis(values, 2, 0)))
    rounding = 0.015 * np.ptp(values)
    forest = ContourForest(candidates=20, coherency=0, despeckle=False)
    assert check_words(tree_of(forest, image), planes, rounding) >= 3
    model = StructuredForest(trees=1, grid=1, min_leaf=1, predictors=["local"]).fit([image], [MASK])
    assert check_words(tree_of(model, image), planes, rounding) >= 1


def test_the_tree_that_is_shown_is_the_forests_own():
    forest = ContourForest(trees=3, candidates=50)
    view, leaves = tree_of(forest, IMAGE, tree=2), forest.segmentations(IMAGE)[2]
    for leaf in np.unique(leaves):
        assert (view.reaches(leaf) == (leaves == leaf)).all()
    assert view.path(7, 31).splitlines()[-1].startswith(f"leaf {leaves[7, 31]}:")


def test_a_path_ends_in_what_the_tree_predicts_and_its_answers_fit_its_numbers():
    model = StructuredForest(trees=1, depth=3, predictors=["local"]).fit([IMAGE], [MASK])
    view, probabilities = tree_of(model, IMAGE, names=LANDSCAPE), model.predict_proba(IMAGE)
    for pixel in (2, 3), (15, 20), (28, 39):
        *steps, leaf = view.path(*pixel).splitlines()
        best = probabilities[pixel].argmax()
        assert f": {list(LANDSCAPE)[best]} {probabilities[pixel][best]:.2f}" in leaf
        for step in steps:
            threshold, amount, answer = re.search(r">= (.*)\? It is (.*), so (\w+)", step).groups()
            assert (float(amount) >= float(threshold)) == (answer == "yes")


def test_any_tree_is_drawn_with_or_without_an_image():
    view = tree_of(ContextForest(trees=2).fit([IMAGE], [MASK]), IMAGE)
    bare = TreeView(view.tree)
    assert bare.text(depth=99).count("leaf") == view.tree.leaf_count
    assert bare.picture().width == view.picture().width
    assert bare.picture().height < view.picture().height
    assert view._repr_png_().startswith(b"\x89PNG")
    assert isinstance(tree_of(ContourForest(), np.zeros((1, 5))).picture(), Image.Image)


@pytest.mark.parametrize("settings", [{}, {"mean_coherency": False}, {"coherency": np.inf}])
def test_an_exhaustive_search_takes_the_best_of_the_candidates_shown(settings):
    forest = ContourForest(trees=2, depth=2, candidates=60, exhaustive=True, **settings)
    view = tree_of(forest, IMAGE, tree=1)
    for node in np.flatnonzero(~view.tree.is_leaf):
        shown = candidates_of(forest, IMAGE, node, tree=1)
        assert shown.taken == 0
        assert (shown.right(0) == view.reaches(view.tree.children[node, 1])).all()
        if not settings:
            assert np.allclose(shown.score, shown.gain + shown.weight * shown.coherency)


def test_a_candidates_gain_is_that_of_the_layer_it_probes():
    forest = ContourForest(candidates=30)
    shown, layers = candidates_of(forest, IMAGE), forest.layers(IMAGE)
    values, right = layers[..., shown.tests[0].first[2]], shown.right(0)
    spread = [np.log(side.var() + forest.ridge) for side in (values, values[~right], values[right])]
    expected = spread[0] - (1 - right.mean()) * spread[1] - right.mean() * spread[2]
    assert shown.gain[0] == pytest.approx(expected, abs=1e-3)


def test_what_is_not_there_is_refused_by_name():
    forest = ContourForest(depth=1, candidates=20)
    view = tree_of(forest, IMAGE)
    for message, ask in {
        "no tree 12": lambda: tree_of(forest, IMAGE, tree=12),
        "no row 30": lambda: view.path(30, 0),
        "no column -1": lambda: view.path(0, -1),
        "no node 3": lambda: view.reaches(3),
        "no depth 9": lambda: view.picture(depth=9),
        "is a leaf": lambda: candidates_of(forest, IMAGE, node=1),
        "has no image": lambda: TreeView(view.tree).path(0, 0),
        "not fitted": lambda: tree_of(StructuredForest(), IMAGE),
        "RefinedContours": lambda: tree_of(RefinedContours(), IMAGE),
    }.items():
        with pytest.raises(InputError, match=message):
            ask()
