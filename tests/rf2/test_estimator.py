from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage

from refimpl import RandomForestField, load
from refimpl.demo.scenes import BALL, landscape
from refimpl.errors import InputError
from refimpl.experiments import one_at_a_time
from refimpl.experiments.rf2 import DEPARTURES
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.scrf.estimator import ContourForest

IDS = np.array([3, 10, 20, 7])
SCENES = [landscape(np.random.default_rng(seed), (45, 60)) for seed in range(3)]
(IMAGE, MASK), (OTHER, OTHER_MASK), (UNSEEN, TRUTH) = SCENES


def small(**settings):
    return RandomForestField(trees=10, regions=20, sweeps=10, **settings)


@pytest.fixture(scope="module")
def model():
    return small().fit([IMAGE, OTHER], [IDS[MASK], IDS[OTHER_MASK]])


def test_labels_an_unseen_scene_by_the_argmax_of_its_probabilities(model):
    labels, probabilities = model.predict(UNSEEN), model.predict_proba(UNSEEN)
    assert (labels == IDS[TRUTH]).mean() > 0.95
    assert np.array_equal(model.classes[probabilities.argmax(-1)], labels)
    assert np.allclose(probabilities.sum(-1), 1)


def test_a_saved_model_predicts_identically(model, tmp_path):
    model.save(tmp_path / "model.npz")
    restored = load(tmp_path / "model.npz")
    assert np.array_equal(restored.predict_proba(UNSEEN), model.predict_proba(UNSEEN))


@pytest.mark.parametrize("pairs", ["within", "across"])
def test_as_printed_learns_a_background_but_predicts_only_the_classes(pairs, tmp_path):
    masks = [np.where(mask == 0, -1, IDS[mask]) for mask in (MASK, OTHER_MASK)]
    printed = RandomForestField.as_printed(trees=10, regions=10, min_leaf=1, sweeps=20, pairs=pairs)
    printed.fit([IMAGE, OTHER], masks).save(tmp_path / "model.npz")
    assert printed.learned.forest.class_count == 4 and 0 in printed.learned.forest.labels
    probabilities = printed.predict_proba(IMAGE)
    assert probabilities.shape[2] == 3 and np.allclose(probabilities.sum(-1), 1)
    assert (printed.predict(IMAGE) == masks[0])[masks[0] >= 0].mean() > 0.6
    assert np.array_equal(load(tmp_path / "model.npz").predict_proba(IMAGE), probabilities)


def test_the_ablation_ends_at_the_default():
    *_, (_, settings) = one_at_a_time(DEPARTURES)
    assert RandomForestField.as_printed(**settings).get_params() == RandomForestField().get_params()


@pytest.mark.parametrize("name, method", [("scrf", ContourForest), ("refined", RefinedContours)])
def test_contours_come_from_the_method_that_is_set(name, method, monkeypatch):
    monkeypatch.setattr(method, "contours", lambda self, image: type(self))
    assert RandomForestField(contours=name).find_contours(IMAGE) is method


def test_workers_do_not_change_the_model(model):
    with ThreadPoolExecutor(2) as pool:
        again = small().fit([IMAGE, OTHER], [IDS[MASK], IDS[OTHER_MASK]], jobs=2, executor=pool)
    assert np.array_equal(again.learned.forest.leaves, model.learned.forest.leaves)


@pytest.mark.parametrize("shape", [(8, 8), (1, 1)])
def test_images_with_one_region(shape):
    images = [np.full(shape, grey) for grey in (0.1, 0.9)]
    model = small().fit(images, [np.full(shape, label) for label in (0, 1)])
    assert len(model.graph(images[0])[0].members) == 1
    assert [model.predict(image).mean() for image in images] == [0, 1]


def test_scribbles_on_one_image_label_the_rest_of_it():
    scribbles = np.full(MASK.shape, -1)
    scribbles[3::8] = MASK[3::8]
    assert (small().fit([IMAGE], [scribbles]).predict(IMAGE) == MASK).mean() > 0.9


@pytest.mark.parametrize("channels", [[2], [0, 1, 2, 2, 1, 0]])
def test_grey_and_many_channels(channels):
    left_half = np.where(np.arange(60) < 30, MASK, -1)
    model = small().fit([IMAGE[..., channels]], [left_half])
    assert (model.predict(IMAGE[..., channels]) == MASK)[:, 30:].mean() > 0.7  # chance: 0.4


def test_boxes_teach_where_the_objects_of_a_new_scene_are():
    def boxes(mask):
        spans = ndimage.find_objects(ndimage.label(mask == BALL)[0])
        return [(rows.start, columns.start, rows.stop, columns.stop, 9) for rows, columns in spans]

    model = small().fit_boxes([IMAGE, OTHER], [boxes(MASK), boxes(OTHER_MASK)])
    found, balls = model.predict(UNSEEN) == 9, TRUTH == BALL
    assert model.classes.tolist() == [0, 9]
    assert (found & balls).sum() / (found | balls).sum() > 0.7


@pytest.mark.parametrize(
    "boxes, cause",
    [
        ([], "one list of boxes per image"),
        ([[]], "boxes of 1 to"),
        ([[(0, 0, 5, 5)]], "five numbers"),
        ([[(0, 0, 60, 45, 1)]], "leaves its image"),
        ([[(5, 5, 5, 9, 1)]], "empty"),
        ([[(0, 0, 5, 5, 0)]], "background"),
    ],
)
def test_bad_boxes_are_refused(boxes, cause):
    with pytest.raises(InputError, match=cause):
        small().fit_boxes([IMAGE], boxes)
