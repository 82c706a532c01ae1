"""The estimators follow scikit-learn's conventions."""

import numpy as np
import pytest

from refimpl import ContextForest, InputError, StructuredForest
from refimpl.api import SEGMENTERS
from refimpl.demo.scenes import landscape
from refimpl.extensions.region_sources import CONTOUR_METHODS

ESTIMATORS = CONTOUR_METHODS | SEGMENTERS
IMAGES, MASKS = map(list, zip(*(landscape(np.random.default_rng(n), (24, 32)) for n in range(4))))


@pytest.mark.parametrize("method", ESTIMATORS)
def test_parameters_are_checked_however_they_are_set(method):
    model = ESTIMATORS[method](trees=7)
    with pytest.raises(InputError, match="trees is -3"):
        model.trees = -3
    with pytest.raises(InputError, match="trees is -3"):
        model.set_params(seed=5, trees=-3)
    with pytest.raises(InputError, match="tress is no parameter"):
        model.set_params(tress=3)
    assert model.get_params() == ESTIMATORS[method]().set_params(trees=7).get_params()


def test_a_check_of_the_whole_value_holds_for_assignment_too():
    with pytest.raises(InputError, match="only priors"):
        StructuredForest().predictors = ["global"]


@pytest.mark.parametrize("method", SEGMENTERS)
def test_an_unfitted_model_has_no_classes(method):
    assert not any(hasattr(SEGMENTERS[method](), name) for name in ("classes", "learned", "report"))


def test_a_changed_parameter_needs_a_new_fit_and_loses_nothing():
    model = ContextForest(trees=2).fit(IMAGES, MASKS)
    before = model.predict(IMAGES[0])
    with pytest.raises(InputError, match="fitted with trees=2"):
        model.set_params(trees=3).predict(IMAGES[0])
    assert (model.set_params(trees=2).predict(IMAGES[0]) == before).all()
    assert hasattr(model.set_params(trees=3).fit(IMAGES, MASKS), "classes")


def test_the_score_is_the_average_jaccard_index():
    model = ContextForest(trees=2).fit(IMAGES[1:], MASKS[1:])
    found, truth = model.predict(IMAGES[0]), MASKS[0]
    each = [
        ((found == k) & (truth == k)).sum() / ((found == k) | (truth == k)).sum() for k in range(4)
    ]
    assert model.score(IMAGES[:1], MASKS[:1]) == pytest.approx(np.mean(each))


@pytest.mark.parametrize("method", ESTIMATORS)
def test_scikit_learn_clones_an_estimator(method):
    model = ESTIMATORS[method](trees=7, seed=np.int64(2))
    assert pytest.importorskip("sklearn").clone(model).get_params() == model.get_params()


def test_scikit_learn_searches_over_lists_of_images():
    selection = pytest.importorskip("sklearn.model_selection")
    assert selection.cross_val_score(ContextForest(trees=2), IMAGES, MASKS, cv=2).min() > 0.6
    grid = {"depth": [1, 9], "predictors": [["local"]]}
    search = selection.GridSearchCV(StructuredForest(trees=1), grid, cv=2, error_score="raise")
    assert search.fit(IMAGES, MASKS).best_params_["depth"] == 9
