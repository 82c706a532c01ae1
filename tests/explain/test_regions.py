"""The views of (RF)²."""

import numpy as np
import pytest
from PIL import Image

from refimpl import InputError, RandomForestField
from refimpl.demo.scenes import LANDSCAPE, landscape
from refimpl.explain.chains import chain_of
from refimpl.explain.forests import tree_of
from refimpl.explain.regions import regions_of
from refimpl.rf2.chain import Field, cooling, run_chain
from refimpl.rf2.posterior import log_posterior

RNG = np.random.default_rng(0)
IMAGES, MASKS = zip(*(landscape(RNG, (36, 48)) for _ in range(2)))
_pair = RNG.normal(0, 0.3, (5, 5, 3, 3)) * (1 - np.eye(5))[..., None, None]
FIELD = Field(RNG.normal(size=(5, 3)), _pair + _pair.transpose(1, 0, 3, 2), 0.9 * (1 - np.eye(5)))


@pytest.fixture(scope="module", params=[False, True], ids=["masks", "boxes"])
def model(request):
    return RandomForestField(trees=4, regions=6, boxes=request.param).fit(IMAGES, MASKS)


def test_a_pairs_counts_are_those_of_a_loop_over_the_training_regions(model):
    regions, forest = regions_of(model, IMAGES[0], LANDSCAPE), model.learned.forest
    i, j = regions.at(2, 24), regions.at(34, 2)
    pair, related = regions.pair(i, j), forest.relations.toarray()
    phi, psi = np.zeros((2, forest.class_count)), np.zeros((forest.class_count,) * 2)
    for trained, reached in zip(forest.leaves, regions.leaves):
        with_i, with_j = (
            np.flatnonzero(trained == reached[i]),
            np.flatnonzero(trained == reached[j]),
        )
        np.add.at(phi[0], forest.labels[with_i], 1)
        np.add.at(phi[1], forest.labels[with_j], 1)
        for a in with_i:
            for b in with_j:
                is_related = related[a, b] == regions.graph.relations[i, j]
                psi[forest.labels[a], forest.labels[b]] += is_related
    assert (pair.phi == phi).all() and (pair.psi == psi).all()
    assert regions.pixels(i)[2, 24] and not regions.pixels(j)[2, 24]
    assert ("in no box" in str(pair)) == model.boxes
    assert regions.picture(j).width == pair.picture().width


def test_regions_share_a_leaf_where_their_paths_end_alike(model):
    regions, pixels = regions_of(model, IMAGES[0]), [(2, 24), (34, 2)]
    views = [tree_of(model, IMAGES[0], tree) for tree in range(model.trees)]
    alike = [
        view.path(*pixels[0]).split("leaf")[1] == view.path(*pixels[1]).split("leaf")[1]
        for view in views
    ]
    shared = regions.pair(*(regions.at(*pixel) for pixel in pixels)).shared_leaves
    assert shared.tolist() == np.flatnonzero(alike).tolist()
    with pytest.raises(InputError, match="two different regions"):
        regions.pair(1, 1)


def test_the_chain_that_is_explained_is_the_samplers_own():
    chain = chain_of(FIELD, cooling(100), np.random.default_rng(1))
    assert (chain.states == run_chain(FIELD, cooling(100), np.random.default_rng(1)).labels).all()


def test_a_steps_numbers_give_its_alpha_and_its_outcome():
    chain = chain_of(FIELD, np.full(200, 2.0), np.random.default_rng(0))
    assert 10 < len(chain.accepted) < 190
    for step in chain.steps:
        B = np.where(step.cluster, step.label, step.before)
        in_b, in_a = log_posterior(FIELD.node, FIELD.pair, np.array([B, step.before]))
        assert step.log_posterior_ratio == pytest.approx((in_b - in_a) / 2)
        ratio = np.exp(step.log_cut_ratio + step.log_choice_ratio + step.log_posterior_ratio)
        assert step.alpha == pytest.approx(min(ratio, 1))
        assert (step.after == (B if step.draw < step.alpha else step.before)).all()


def test_an_animation_has_a_frame_for_each_jump(tmp_path):
    chain = chain_of(FIELD, np.full(6, 2.0), np.random.default_rng(0), start=[0] * 5)
    for refused, frames in (False, len(chain.accepted)), (True, 6):
        chain.save_gif(tmp_path / "chain.gif", refused)
        with Image.open(tmp_path / "chain.gif") as animation:
            assert animation.n_frames == frames
    assert chain._repr_html_().startswith('<img src="data:image/gif;base64,R0lGOD')


@pytest.mark.parametrize("start", [[0, 0], [0, 0, 0, 0, 3], [0.5] * 5])
def test_a_start_that_is_no_state_is_refused(start):
    with pytest.raises(InputError, match="a label from 0 to 2 for each of 5 nodes"):
        chain_of(FIELD, cooling(3), RNG, start)
