import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl import RefinedContours
from refimpl.demo.scenes import disc, noise
from refimpl.extensions.refined.cues import RARE, leaf_contrast, leaf_shares, random_tree
from refimpl.extensions.refined.estimator import WEIGHTS
from refimpl.extensions.refined.merging import RegionSums, merge_levels, rounds
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.imaging.watershed import basins

QUICK = RefinedContours(trees=3)
rngs = st.integers(0, 2**32).map(np.random.default_rng)


def test_trees_on_one_layer_cut_it_into_different_intervals_of_like_size():
    ramp, rng = np.linspace(0, 1, 400, dtype="f4").reshape(1, 1, -1), np.random.default_rng(0)
    cuts = [np.flatnonzero(np.diff(random_tree(ramp, 3, rng))).tolist() for _ in range(2)]
    assert cuts[0] != cuts[1]
    for cut in cuts:
        sizes = np.diff([-1, *cut, 399])
        assert len(sizes) == 8 and sizes.min() > 400 * 0.35**3


def test_leaf_contrast_sees_a_change_of_mix_and_not_the_grain():
    y, x = np.indices((16, 64))
    leaves = (x + y) % 2 + 2 * (x >= 32)  # two chequerboards, with no leaf in common
    contrast = leaf_contrast(leaf_shares(leaves, (4, 16)))[0]
    kernel = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.8**2))
    share = np.cumsum(kernel / kernel.sum())  # of the right board, in cells 6 to 10
    g, h = (np.array([1 - s, 1 - s, s, s]) / 2 + RARE for s in (share[0], share[2]))
    assert contrast[7] == pytest.approx(np.linalg.norm(np.sqrt(g) - np.sqrt(h)), abs=1e-5)
    assert contrast[:4].max() == 0


def random_regions(rng):
    cue, light, relief = rng.random((3, 14, 17))
    finest, trees = basins(relief), rng.integers(4, size=(2, 14, 17))
    return finest, cue, light, trees, RegionSums.of(finest, {"gradient": cue}, light, trees)


@given(rngs)
def test_merged_cues_equal_those_measured_on_the_pixels(rng):
    finest, cue, light, trees, first = random_regions(rng)
    for regions, _, going in rounds(first, WEIGHTS):
        assert len(np.unique(regions.pairs[going])) == 2 * len(going) > 0
        border = rng.integers(len(regions.pairs))
        a, b = (regions.of_basin[finest] == region for region in regions.pairs[border])
        along = [
            np.sqrt((cue[p] + cue[q]) / 2)
            for p in map(tuple, np.argwhere(a))
            for q in map(tuple, np.argwhere(b))
            if abs(p[0] - q[0]) + abs(p[1] - q[1]) == 1
        ]
        overlap = sum(
            np.sqrt((tree[a] == leaf).mean() * (tree[b] == leaf).mean()) / len(trees)
            for tree in trees
            for leaf in range(4)
        )
        assert {name: values[border] for name, values in regions.cues().items()} == pytest.approx(
            {
                "gradient": np.mean(along),
                "region leaves": np.sqrt(1 - overlap),
                "region lightness": np.sqrt(abs(light[a].mean() - light[b].mean())),
                "region size": np.log(min(a.mean(), b.mean())),
            },
            abs=1e-3,
        )


@given(rngs)
def test_a_border_goes_at_the_highest_odds_of_any_merge_inside_its_region(rng):
    first = random_regions(rng)[-1]
    levels, made = merge_levels(first, WEIGHTS), []
    for regions, odds, going in rounds(first, WEIGHTS):
        for border in going:
            inside = np.isin(regions.of_basin, regions.pairs[border])
            made.append((inside, odds[border]))
            highest = max(value for other, value in made if inside[other].all())
            assert levels[regions.of_first_border == border] == pytest.approx(highest)
    assert len(made) == len(first.areas) - 1


def test_a_border_stands_out_from_strong_texture():
    rng, inside = np.random.default_rng(0), disc((120, 120), (60, 60), 36)
    grain = noise(rng, inside.shape, (0.8, 0.8)) * np.where(inside, 0.2, 0.02)
    edges = RefinedContours().contours((0.5 + grain).clip(0, 1))
    radius = np.hypot(*(np.argwhere(edges >= np.sort(edges, axis=None)[-150]) - 60).T)
    assert (np.abs(radius - 36) < 5).mean() > 0.9
    assert edges.min() >= 0 and edges.max() <= 1 and (edges > 0.3).mean() < 0.05


@pytest.mark.parametrize("bands", [1, 2, 3, 40])
@pytest.mark.parametrize("dtype, white", [("u1", 255), ("u2", 4095), ("f8", -1e6)])
def test_a_disc_gets_one_closed_contour_in_any_kind_of_image(bands, dtype, white):
    rng, inside = np.random.default_rng(0), disc((60, 70), (30, 33), 18)
    values = 0.3 + 0.4 * inside[..., None] + rng.normal(0, 0.02, (60, 70, bands))
    edges = QUICK.contours((white * values).astype(dtype))
    assert ndimage.label(edges < 0.5)[1] == 2
    cut = region_hierarchy(edges).cut(2)
    assert ((cut == cut[30, 33]) == inside).mean() > 0.97


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (20, 30, 3), (20, 30, 7)])
def test_a_flat_image_has_no_contours(shape):
    assert (QUICK.contours(np.full(shape, 0.3)) == np.zeros(shape[:2])).all()


@pytest.mark.parametrize("shape", [(1, 50), (50, 1), (3, 50)])
def test_a_step_is_found_in_a_sliver(shape):
    step = np.indices(shape)[np.argmax(shape)]
    assert (QUICK.contours(step >= 20) > 0.5).tolist() == (step == 19).tolist()


def test_the_workers_do_not_change_the_result():
    image = np.random.default_rng(0).random((18, 24, 3))
    assert (QUICK.contours(image) == QUICK.contours(image, jobs=2)).all()
