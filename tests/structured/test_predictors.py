"""Each predictor puts the right leaves into its equation. The leaves here hold random values."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st

from refimpl import StructuredForest, load
from refimpl.forest.classifier import PIXELS_SCORED, TESTS_PER_PLACE
from refimpl.imaging.resizing import resize
from refimpl.structured import estimator, hough, predictors
from refimpl.structured.features import feature_channels
from refimpl.structured.hough import (
    BLUR,
    REACH,
    VOTER_SHARE,
    Hypothesis,
    cast_votes,
    find_hypotheses,
)
from refimpl.structured.leaves import LeafTables
from refimpl.structured.predictors import CELL, PREDICTORS, TURN_SHIFT, ForestResponse
from specs.ports import loops
from tests.drawn import as_arrays, given_few, rngs, spy

SHAPE, GRID = (10, 13), (3, 4)
CELLS = list(np.ndindex(GRID))
PLACES = np.minimum(np.multiply(CELLS, CELL) + CELL // 2, np.subtract(SHAPE, 1))


def random_response(rng, **switches):
    def table():
        likelihood, histogram = rng.dirichlet(np.ones(3), (2, 5))
        patches, votes = (
            rng.integers(3, size=(5, 9), dtype=np.uint8),
            rng.integers(-6, 7, (5, 2, 2)),
        )
        return LeafTables(
            likelihood, patches, votes, rng.random((5, 2)) / 2, histogram, likelihood[0]
        )

    off = dict.fromkeys(["small_base", "unify_patches", "balance_fusion", "balance_peaks"], False)
    leaves = rng.integers(5, size=(3, *SHAPE))
    return ForestResponse([table() for _ in leaves], leaves, window=3, peaks=2, **off | switches)


def averaged(response, name):
    tables = [getattr(table, name) for table in response.tables]
    return loops.forest_average(tables, response.leaves.reshape(3, -1)).reshape(*SHAPE, 3)


def patches_at(response, u):
    return [table.patch[leaves[*u]] for table, leaves in zip(response.tables, response.leaves)]


def with_one_patch_ahead(response):
    """Two of the three trees agree on each patch, so that no tie decides which one is kept."""
    response.leaves[2] = response.leaves[1]
    response.tables[2].patch[:] = response.tables[1].patch
    return response


@given_few(rngs)
def test_the_local_global_and_consensus_predictors_average_the_leaves(rng):
    response = random_response(rng)
    local, histograms = averaged(response, "likelihood"), averaged(response, "histogram")
    for name, expected in {
        "local": local,
        "global": [[loops.global_prior(histograms[*PLACES.T])]],
        "consensus-small": loops.consensus(local, 3),
        "consensus-global": [[loops.global_prior(local.reshape(-1, 3))]],
    }.items():
        np.testing.assert_allclose(PREDICTORS[name].compute(response), expected, atol=1e-6)


@pytest.mark.parametrize("unify, balance", [(True, False), (False, True)])
@given_few(rngs)
def test_the_small_scale_predictor_fuses_the_trees_patches(unify, balance, rng):
    response = random_response(rng, unify_patches=unify, balance_fusion=balance)
    response = with_one_patch_ahead(response) if unify else response
    patches = np.zeros((*SHAPE, 9), int)
    for u in np.ndindex(SHAPE):
        offered = patches_at(response, u)
        patches[u] = (
            loops.most_representative(offered) if unify else offered[(TURN_SHIFT * u[0] + u[1]) % 3]
        )
    expected = loops.simple_fusion(patches, 3)
    if balance:
        shares = ([t.patch[:, [4]] == y, t.patch == y] for t in response.tables for y in range(3))
        weights = [
            centre.mean() / anywhere.mean() if centre.any() else 1 for centre, anywhere in shares
        ]
        expected *= np.reshape(weights, (3, 3)).mean(axis=0)
        expected /= expected.sum(axis=-1, keepdims=True)
    np.testing.assert_allclose(response.small, expected, atol=1e-6)


@pytest.mark.parametrize("balance", [False, True])
@given_few(rngs)
def test_each_voter_votes_for_the_cells_that_its_leaves_point_to(balance, rng):
    response = random_response(rng, balance_peaks=balance)
    with pytest.MonkeyPatch.context() as patch:
        calls = spy(patch, hough, "hough_space")
        assert 1 <= len(response.hypotheses) <= 2
    votes = np.zeros((len(CELLS), len(CELLS)))
    for x, (cell, u) in enumerate(zip(CELLS, PLACES)):
        for table, leaf in zip(response.tables, response.leaves[:, *u]):
            for offset, weight in zip(table.votes[leaf], table.vote_weights[leaf]):
                v = tuple(math.floor(c + d / CELL + 0.5) for c, d in zip(cell, offset))
                if v in CELLS:
                    votes[x, CELLS.index(v)] += weight / 3
    likelihood = averaged(response, "likelihood")[*PLACES.T]
    if balance:
        likelihood /= np.sqrt(response.tables[0].prior.clip(min=predictors.RAREST))
    assert calls[0][1][:-1] == pytest.approx(loops.hough_space(likelihood, votes))


@given_few(rngs, st.integers(1, 4))
def test_a_hypothesis_is_a_peak_and_a_voters_support_is_its_term_of_eq_7(rng, count):
    shape, likelihood = (18, 24), rng.dirichlet(np.ones(3), 12)
    votes = np.zeros((12, 18 * 24 + 1))  # the last column is outside the image
    for row in votes:
        row[[*rng.integers(18 * 24, size=2), -1]] = rng.random(3) ** 3
    cells = np.array(list(np.ndindex(shape)))
    distance = np.abs(cells[:, None] - cells)
    bell = np.exp(-(np.arange(-REACH, REACH + 1) ** 2) / (2 * BLUR**2))
    spread = np.exp(-(distance**2).sum(-1) / (2 * BLUR**2)) * (distance.max(-1) <= REACH)
    space = spread / bell.sum() ** 2 @ loops.hough_space(likelihood, votes[:, :-1])
    height = space.max(axis=1)
    peaks = [
        v for v, d in enumerate(distance.max(-1)) if 0 < height[v] >= height[d <= REACH // 2].max()
    ]
    peaks = sorted(peaks, key=lambda v: -height[v])[:count]

    found = find_hypotheses(likelihood, votes, shape, count)
    assert [h.cell for h in found] == [tuple(cells[v]) for v in peaks]
    for h, v in zip(found, peaks):
        assert (h.label, h.strength) == (space[v].argmax(), pytest.approx(height[v]))
        support = likelihood[:, h.label] * votes[:, :-1][:, spread[v] > 0].sum(axis=1)
        assert np.array_equal(h.voters, np.flatnonzero(support >= VOTER_SHARE * support.max()))
        assert h.support == pytest.approx(support[h.voters])


@pytest.mark.parametrize("small_base", [False, True])
@given_few(rngs)
def test_the_large_scale_priors_mix_what_each_hypothesis_voters_say(small_base, rng):
    response = with_one_patch_ahead(random_response(rng, small_base=small_base))
    found = [
        Hypothesis(0, (0, 0), s, rng.permutation(12)[:4], rng.random(4)) for s in rng.random(2)
    ]
    vars(response)["hypotheses"] = found
    p = (response.small if small_base else averaged(response, "likelihood"))[*PLACES.T]
    patches = np.array([loops.most_representative(patches_at(response, u)) for u in PLACES])
    masks = np.array([patch.reshape(3, 3) == patch[4] for patch in patches])
    hulls = [loops.hull_prior(np.array(CELLS)[h.voters], p[h.voters], *GRID) for h in found]
    isms = [
        loops.ism_prior(PLACES[h.voters], masks[h.voters], p[h.voters], h.support, *SHAPE)
        for h in found
    ]
    for name, priors in ("hull", hulls), ("ism", isms):
        expected = resize(
            loops.mix_hypotheses(np.array(priors), [h.strength for h in found]), SHAPE
        )
        np.testing.assert_allclose(PREDICTORS[name].compute(response), expected, atol=1e-6)


def test_a_model_predicts_the_product_of_what_its_own_training_pixels_left_in_the_leaves():
    rng = np.random.default_rng(0)
    image, mask = rng.integers(256, size=(*SHAPE, 3), dtype=np.uint8), rng.integers(3, size=SHAPE)
    model = StructuredForest(trees=2, depth=4, grid=1, patch=5, label_patch=3, scale="native")
    response = model.fit([image], [mask]).evidence(image)
    trees = model.learned.trees
    nodes = loops.route(feature_channels(model.working_image(image)), *as_arrays(trees))
    for tree, table, reached, leaves in zip(trees, response.tables, nodes, response.leaves):
        assert np.array_equal(tree.leaf_numbers[reached], leaves)
        assert np.abs([tree.tests.first[:, :2], tree.tests.second[:, :2]]).max() == 2
        for leaf, likelihood in enumerate(table.likelihood):
            shares = [(leaves[mask == y] == leaf).mean() for y in range(3)]
            assert likelihood == pytest.approx(loops.normalised(shares))
    assert len(trees) == 2 and not np.array_equal(*nodes)
    factors = [prior.reshape(-1, 3) for prior in model.priors(image).values()]
    found = model.predict_proba(image).reshape(-1, 3)
    np.testing.assert_allclose(found, loops.posterior(factors), atol=1e-5)


@pytest.mark.parametrize("wanted", [False, True])
@pytest.mark.parametrize("base", ["small", "local"])
def test_the_priors_build_on_the_small_scale_result_only_if_it_is_trained(wanted, base):
    forest = StructuredForest(trees=1, depth=1, scale="native", predictors=[base, "hull"])
    model = replace(forest, small_base=wanted).fit([np.eye(4)], [np.eye(4, dtype=int)])
    assert model.evidence(np.eye(4)).small_base == (wanted and base == "small")


@pytest.mark.parametrize("side", [-1, 1])
def test_objects_of_two_classes_just_beyond_each_others_neighbourhood_are_both_found(side):
    places = np.array([[9, 9], [9, 9 + side * (REACH // 2 + 1)], [9, 9]])
    weights = np.array([[1], [1.04], [VOTER_SHARE]])  # the last is the weakest voter that counts
    votes = cast_votes(places, np.zeros((3, 1, 2), int), weights, (19, 19))
    found = find_hypotheses(np.eye(2)[[0, 1, 0]], votes, (19, 19), count=9)
    assert [h.voters.tolist() for h in found] == [[0, 2], [1]]


def test_a_forest_of_one_tree_has_every_predictor_and_is_saved_whole(tmp_path):
    image, mask = np.kron(np.eye(3), np.ones((4, 4))), np.zeros((12, 12), int)
    mask[4:8, 4:8] = 1
    model = StructuredForest(trees=1, scale="native", predictors=tuple(PREDICTORS))
    model.fit([image, 0 * image], [mask, 0 * mask]).save(tmp_path / "model.npz")
    assert model.report.choices["votes"] is True
    restored = load(tmp_path / "model.npz").priors(image)
    assert list(restored) == list(PREDICTORS)
    for name, prior in model.priors(image).items():
        assert np.array_equal(restored[name], prior)


@pytest.mark.parametrize("printed", [False, True])
def test_only_as_printed_does_a_node_try_every_offset_on_every_sample(printed, monkeypatch):
    grown, probed = (
        spy(monkeypatch, estimator, "pixel_tree"),
        spy(monkeypatch, estimator.Canvas, "of_images"),
    )
    make = StructuredForest.as_printed if printed else StructuredForest
    model = make(trees=1, grid=1, patch=5, scale="native", predictors=["local"])
    model.fit([np.eye(4)], [np.eye(4, dtype=int)]).evidence(np.eye(4))
    assert grown[0][0][-2:] == ((None, None) if printed else (PIXELS_SCORED, TESTS_PER_PLACE))
    assert [canvas.values.shape[:2] for _, canvas in probed] == [(4 + 4, 4 + 4)] * 2
    assert "votes" not in model.report.choices
