"""From regions to examples, and from the leaves' counts to the terms of a field."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from refimpl import InputError, RandomForestField
from refimpl.base.workers import Workers
from refimpl.errors import MAX_CLASSES
from refimpl.imaging.colour import lab
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.imaging.textons import filter_responses
from refimpl.rf2 import ancestry, boxes, descriptors, estimator, potentials, region_forest
from refimpl.rf2.descriptors import Vocabulary, describe
from refimpl.rf2.graph import RELATIONS, region_graph
from refimpl.rf2.potentials import NODE_SMOOTHING, PAIR_SMOOTHING, STRONGEST_BOND, LeafCounts
from refimpl.rf2.samples import (
    CLASS_SHARE,
    LABELLED_SHARE,
    ImageExamples,
    RegionSamples,
    learn_ancestry,
    mask_labels,
)
from specs.ports import loops
from tests.drawn import given_few, rngs, spy
from tests.rf2.test_graph import STRIPES


def random_graph(rng, shape=(8, 10)):
    graph = region_graph(region_hierarchy(rng.random(shape), 6))
    return graph, graph.members[:, graph.finest]


@pytest.mark.parametrize("channels", [1, 3, 5])
def test_a_descriptor_equals_the_loops_on_the_words_of_its_pixels(channels, monkeypatch):
    rng = np.random.default_rng(channels)
    image, contours = rng.integers(256, size=(6, 7, channels), dtype=np.uint8), rng.random((6, 7))
    graph, learned = random_graph(rng, (6, 7))[0], spy(monkeypatch, descriptors.Codebook, "learn")
    monkeypatch.setattr(descriptors, "SAMPLED_PIXELS", 59)
    vocabulary = Vocabulary.learn([image, image], 0, Workers())
    assert [len(arguments[0]) for arguments, _ in learned] == [60, 60]

    colours = lab(image / np.float32(255))
    grey = colours[..., 0] if channels == 3 else colours.mean(axis=2)
    bands = {5: [[0, 1], [2, 3], [4]], 3: [[0], [1], [2]], 1: [[0]]}[channels]
    responses = filter_responses(grey, np.dstack([colours[..., band].mean(2) for band in bands]))
    words = vocabulary.colours.nearest(colours), vocabulary.textons.nearest(responses)
    expected = loops.region_descriptor(graph.finest, graph.members, *words, contours)
    np.testing.assert_allclose(describe(graph, image, contours, vocabulary), expected, atol=1e-6)


@given(rngs)
def test_a_region_is_an_example_of_the_classes_that_fill_its_labelled_part(rng):
    (graph, regions), mask = random_graph(rng), rng.integers(3, size=(8, 10))
    mask[:, rng.random(10) < 0.5] = -1
    found = mask_labels(graph, mask, 4)
    for y in range(4):
        fullest = np.argmax([(mask[region] == y).mean() for region in regions])
        for i, region in enumerate(regions):
            pixels, labelled = sum(mask[region] == y), sum(mask[region] >= 0)
            enough = labelled / region.sum() >= LABELLED_SHARE * (mask >= 0).mean()
            fills = enough and pixels >= CLASS_SHARE * labelled
            assert found[i, y] == (pixels > 0 and (fills or i == fullest))


@given(rngs)
def test_a_region_takes_the_label_of_a_box_by_the_papers_rule(rng):
    graph, regions = random_graph(rng)
    expected, rows = np.zeros((len(regions), 4), bool), []
    for y in 1, 2, 3:
        (top, bottom), (left, right) = (np.sort(rng.choice(n + 1, 2, False)) for n in (8, 10))
        box = np.zeros((8, 10), bool)
        box[top:bottom, left:right] = True
        rows.append([top, left, bottom, right, y])
        for i, region in enumerate(regions):
            expected[i, y] = (
                box[region].mean() >= boxes.WITHIN or region[box].mean() >= boxes.COVERS
            )
        expected[np.argmax([(r & box).sum() / (r | box).sum() for r in regions]), y] = True
    expected[:, 0] = ~expected.any(axis=1)
    assert np.array_equal(boxes.box_labels(graph, np.array(rows), 4), expected)


def test_a_region_exactly_at_a_limit_takes_the_label():
    nine_tenths_within, half_covered = [0, 1, 10, 30, 1], [0, 9, 1, 11, 1]
    assert boxes.box_labels(STRIPES, np.array([nine_tenths_within]), 2)[0, 1]
    assert boxes.box_labels(STRIPES, np.array([half_covered]), 2)[:2, 1].all()
    mask = np.full((10, 30), -1)
    mask[0, :15], mask[0, 20:], mask[1, :5] = 0, 1, 0  # region 1 has half the image's density
    assert mask_labels(STRIPES, mask, 2)[1, 0]


def test_pixels_that_touch_at_a_corner_share_a_box():
    assert boxes.boxes_in(np.eye(3, dtype=int) - 1).tolist() == [[0, 0, 3, 3, 1]]
    assert boxes.boxes_in(np.full((2, 2), -1)).shape == (0, 5)


def test_boxes_may_reach_their_limits_and_not_pass_them():
    good = [[0, 0, 4, 6, 1], [3, 5, 4, 6, 2**62]]
    assert boxes.checked_boxes(good, (4, 6, 3)).tolist() == good
    assert boxes.checked_boxes([], (4, 6, 3)).shape == (0, 5)
    for column, value in [(0, -1), (1, -1), (2, 0), (3, 0), (2, 5), (3, 7), (4, 1.5), (4, 2.0**63)]:
        bad = np.array(good, float)
        bad[0, column] = value
        with pytest.raises(InputError, match="class id" if column == 4 else "leaves its image"):
            boxes.checked_boxes(bad, (4, 6, 3))

    rows = np.array([[0, 0, 1, 1, y] for y in range(1, MAX_CLASSES + 1)])
    assert boxes.box_classes([rows[:-1]]).tolist() == list(range(MAX_CLASSES))
    with pytest.raises(InputError, match="give boxes of"):
        boxes.box_classes([rows])


def test_a_shrunk_box_is_the_smallest_that_holds_the_users():
    found = boxes.working_boxes(
        np.array([[3, 5, 7, 13, 9]]), (8, 16, 3), (4, 4, 3), np.array([0, 4, 9])
    )
    assert found.tolist() == [[1, 1, 4, 4, 2]]


def test_the_discriminant_weighs_large_regions_and_rare_classes_more():
    rng = np.random.default_rng(0)
    has_label = rng.random((8, 5, 3)) < [0.7, 0.4, 0.2]
    images = [ImageExamples.of(STRIPES, rng.random((5, 2)), each) for each in has_label]
    x, (_, regions, labels) = (
        np.concatenate([each.ancestry for each in images]),
        has_label.nonzero(),
    )
    areas = np.array([1, 1, 1, 2, 3])[regions] / 3
    assert np.concatenate([each.areas for each in images]) == pytest.approx(areas)
    weights = areas**ancestry.AREA_POWER / has_label.sum((0, 1))[labels] ** ancestry.RARITY_POWER
    means = np.array([np.average(x, 0, weights * (labels == y)) for y in range(3)])
    covariance = np.cov((x - means[labels]).T, aweights=weights, bias=True)
    covariance += ancestry.SHRINKAGE * np.trace(covariance) / 4 * np.eye(4)
    expected = np.transpose([multivariate_normal(mean, covariance).logpdf(x) for mean in means])
    found = learn_ancestry(images).log_probabilities(x)
    assert found == pytest.approx(expected - expected.max(1, keepdims=True), abs=1e-4)


def random_votes(rng):
    """Counts in four trees, for three of five classes."""
    pairs = rng.integers(30, size=(3, 5, 5, 3, 3)) * (rng.random((3, 5, 5, 1, 1)) < 0.6)
    pairs = list(np.float32(pairs + pairs.transpose(0, 2, 1, 4, 3)))
    prior, phi = rng.dirichlet(np.ones(3)), rng.integers(1, 4, (4, 5, 5))
    return LeafCounts(np.array([0, 2, 3]), prior, phi, pairs)


@given_few(rngs, st.sampled_from([0.7, 0, 1]), st.booleans(), st.sampled_from(["eq5", "agreement"]))
def test_a_fields_terms_are_its_counts_smoothed_rebalanced_and_weighed(
    rng, balance, weighted, bonds
):
    votes, evidence = random_votes(rng), rng.normal(size=(5, 5))
    settings = {"balance": balance, "weighted": weighted, "bonds": bonds}
    model = RandomForestField(pseudocounts=3, ancestry=0.4, **settings)
    field, prior = model.field(STRIPES, votes, evidence), votes.prior

    phi = votes.node_counts.sum(axis=0)[:, votes.classes]
    node = np.log((phi + 3 * NODE_SMOOTHING * 4 * prior) / prior**balance)
    assert field.node == pytest.approx(node - node[:, :1] + 0.4 * evidence[:, votes.classes])
    for (i, j), relation in np.ndenumerate(STRIPES.relations):
        if i != j:
            psi, both = votes.pair_counts[RELATIONS.index(relation)], np.outer(prior, prior)
            pair = np.log((psi[i, j] + 3 * PAIR_SMOOTHING * 4 * both) / both**balance)
            degree = (STRIPES.relations == relation).sum() / 5 if weighted else 1
            assert field.pair[i, j] == pytest.approx((pair - pair[0, 0]) / degree, abs=1e-5)

            p = loops.pair_probability(psi, votes.node_counts)[i, j]
            agreement = STRONGEST_BOND * p.trace() / (p.sum() or 1)
            expected = min(p.trace(), STRONGEST_BOND) if bonds == "eq5" else agreement
            assert field.bonds[i, j] == pytest.approx(expected, abs=1e-6)
            assert field.label_bonds[i, j] == pytest.approx(p.diagonal().clip(max=STRONGEST_BOND))


@given_few(rngs)
def test_the_backgrounds_belief_goes_to_the_classes_as_their_votes_do(rng):
    votes, beliefs = random_votes(rng), rng.dirichlet(np.ones(3), 5)
    spread = beliefs @ np.eye(5)[votes.classes]
    assert votes.class_beliefs(beliefs, background=False) == pytest.approx(spread)
    shares = [loops.normalised(counts[1:]) for counts in votes.node_counts.sum(axis=0)]
    expected = spread[:, 1:] + beliefs[:, :1] * shares
    assert votes.class_beliefs(beliefs, background=True) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("states, kept", [(1, [1, 2]), (9, [1, 2, 3]), (15, [0, 1, 2, 3])])
def test_a_field_has_the_classes_that_some_region_is_surest_of(states, kept, monkeypatch):
    monkeypatch.setattr(potentials, "MAX_STATES", states)
    probabilities = np.array([[0.3, 0.7, 0, 0], [0.3, 0, 0.7, 0], [0.3, 0.1, 0.1, 0.5]])
    assert potentials.plausible_classes(probabilities).tolist() == kept


@pytest.mark.parametrize(
    "count, given, min_leaf", [(10, None, 1), (350, None, 3), (2500, None, 20), (10, 7, 7)]
)
def test_leaves_shrink_with_the_data_and_each_tree_has_its_own_bootstrap(
    count, given, min_leaf, monkeypatch
):
    grown, rng = spy(monkeypatch, region_forest, "descriptor_tree"), np.random.default_rng(0)
    examples = RegionSamples(rng.random((count, 2)), np.arange(count) % 2, None, 2)
    RandomForestField(trees=2, depth=1, candidates=2, min_leaf=given).grow(examples, Workers())
    (_, _, first, *growth), (_, _, second, *_) = (arguments for arguments, _ in grown)
    assert growth[1:] == [2, 1, min_leaf]
    assert len(first) == count > len(set(first)) and set(first) != set(second)


@pytest.mark.parametrize("annealing", [False, True])
def test_the_settings_choose_the_search_its_length_and_its_start(annealing, monkeypatch):
    name = "annealed_beliefs" if annealing else "sampled_beliefs"
    calls, votes = spy(monkeypatch, estimator, name), random_votes(np.random.default_rng(0))
    model = RandomForestField(annealing=annealing, sweeps=3, sampler="printed", start="zero")
    field = model.field(STRIPES, votes)
    model.beliefs(field), replace(model, sampler="corrected", start="nodes").beliefs(field)
    found = [(steps, s.kernel.__name__, start.tolist()) for (_, steps, _, s, start), _ in calls]
    assert found == [
        (15, "printed_swendsen_wang", [0] * 5),
        (15, "swendsen_wang", field.node.argmax(axis=1).tolist()),
    ]


def test_a_mask_teaches_as_the_boxes_of_its_pieces_do():
    mask = np.array([0, -1, 1])[STRIPES.finest]
    found = boxes.mask_box_labels(STRIPES, mask, 2)
    assert found[:3].astype(int).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("weight", [0, 0.5])
def test_a_field_has_the_ancestors_evidence_just_if_that_has_weight(weight):
    image = np.kron([[0, 0.5, 1]], np.ones((6, 6)))
    model = RandomForestField(trees=1, regions=3, ancestry=weight, scale="native")
    model.fit_boxes([image], [[(0, 0, 6, 6, 1)]])
    assert (model.learned.discriminant is not None) == bool(weight)
    graph, votes, field = model.image_field(model.working_image(image))
    assert np.allclose(field.node, model.field(graph, votes).node) == (not weight)


def test_boxes_are_learned_at_the_scale_that_is_set():
    model = RandomForestField(trees=1, regions=3, scale="fit")
    model.fit_boxes([np.eye(16), np.eye(32)], [[(0, 0, 6, 6, 1)]] * 2)
    assert model.working_image(np.eye(32)).shape[:2] == (16, 16)
