"""What holds for every segmenter."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from refimpl import InputError, load
from refimpl.api import SEGMENTERS
from refimpl.demo.scenes import landscape, scribbled

IDS = np.array([7, 300, 0, 70_000])
SMALL = {
    "rf2": {"trees": 10, "regions": 20, "sweeps": 5},
    "combined": {"trees": 4, "regions": 20, "sweeps": 2, "region_weight": 1},
}


def scene(seed, shape=(40, 56)):
    image, mask = landscape(np.random.default_rng(seed), shape)
    return image, IDS[mask]


def unfitted(method):
    return SEGMENTERS[method](**SMALL.get(method, {"trees": 5}))


TRAINING = [*zip(scene(0), scene(1, (48, 44)))]
IMAGE, MASK = scene(2)


@pytest.fixture(scope="module", params=SEGMENTERS)
def model(request):
    return unfitted(request.param).fit(*TRAINING)


@pytest.fixture(scope="module")
def probabilities(model):
    return model.predict_proba(IMAGE)


def test_predictions_are_the_users_ids_and_the_likeliest_class(model, probabilities):
    labels = model.predict(IMAGE)
    assert model.classes.tolist() == sorted(IDS)
    assert (labels == MASK).mean() > 0.85
    assert (labels == model.classes[probabilities.argmax(axis=-1)]).all()
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=-1), 1, atol=1e-4)


def test_a_saved_model_predicts_identically(model, probabilities, tmp_path):
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    assert (loaded.predict_proba(IMAGE) == probabilities).all()


def test_the_workers_do_not_change_the_model(model, tmp_path):
    model.save(tmp_path / "alone.npz")
    unfitted(model.method).fit(*TRAINING, jobs=2).save(tmp_path / "shared.npz")
    assert (tmp_path / "alone.npz").read_bytes() == (tmp_path / "shared.npz").read_bytes()


@pytest.mark.parametrize("shape", [(1, 1), (2, 40)])
def test_a_sliver_of_an_image_is_labelled(model, shape):
    model = copy.copy(model).set_params(scale="native")
    assert np.isin(model.predict(IMAGE[: shape[0], : shape[1]]), IDS).sum() == np.prod(shape)


@pytest.mark.parametrize("method", SEGMENTERS)
def test_a_few_strokes_label_the_whole_image(method):
    strokes = scribbled(MASK, np.random.default_rng(0))
    assert (strokes >= 0).mean() < 0.2
    assert (unfitted(method).fit([IMAGE], [strokes]).predict(IMAGE) == MASK).mean() > 0.85


@pytest.mark.parametrize("method", SEGMENTERS)
def test_an_unfitted_model_names_the_cure(method, tmp_path):
    for use in lambda m: m.predict(IMAGE), lambda m: m.save(tmp_path / "model.npz"):
        with pytest.raises(InputError, match="call fit"):
            use(unfitted(method))


def test_any_executor_gives_the_same_predictions():
    with ThreadPoolExecutor(2) as executor:
        model = unfitted("context").fit(*TRAINING, executor=executor)
        found = model.predict_many([IMAGE, IMAGE[::-1]], executor=executor)
    alone = unfitted("context").fit(*TRAINING)
    assert np.array_equal(found, [alone.predict(IMAGE), alone.predict(IMAGE[::-1])])


def test_a_fitted_model_prints_briefly_and_equals_only_itself(model):
    for part in model, model.learned, model.fitted:
        assert len(repr(part)) < 2000
        assert part == part and part != copy.deepcopy(part)
