import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.errors import InputError
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.imaging.watershed import border_lines, borders


@st.composite
def contour_maps(draw):
    shape = draw(st.tuples(st.integers(1, 24), st.integers(1, 24)))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    return rng.random(shape) * (rng.random(shape) < draw(st.sampled_from([0.1, 0.5, 1])))


def same_partition(a, b):
    return len(set(zip(a.ravel(), b.ravel()))) == len(np.unique(a)) == len(np.unique(b))


@given(contour_maps())
def test_cuts_are_nested_and_their_regions_connected(contours):
    hierarchy = region_hierarchy(contours)
    coarser = np.zeros(contours.shape, int)
    for count in range(1, hierarchy.size + 1):
        cut = hierarchy.cut(count)
        assert np.unique(cut).tolist() == list(range(count))
        for region in range(count):
            assert len(np.unique(coarser[cut == region])) == 1
            assert ndimage.label(cut == region)[1] == 1
        coarser = cut


@given(contour_maps(), st.sampled_from([0, 0.3]))
def test_each_merge_removes_the_border_of_least_mean_strength(contours, small):
    hierarchy = region_hierarchy(contours, small=small)
    for done, strength in enumerate(hierarchy.strengths):
        cut, cracks = hierarchy.cut(hierarchy.size - done), {}
        for p in np.ndindex(cut.shape):
            for q in ((p[0] + 1, p[1]), (p[0], p[1] + 1)):
                if q[0] < cut.shape[0] and q[1] < cut.shape[1] and cut[p] != cut[q]:
                    border = cracks.setdefault(frozenset((cut[p], cut[q])), [])
                    share = min((cut == cut[p]).mean(), (cut == cut[q]).mean())
                    discount = np.sqrt(share / small) if share < small else 1
                    border.append(discount * max(contours[p], contours[q]))
        assert strength == pytest.approx(min(map(np.mean, cracks.values())))


@given(contour_maps(), st.floats(0, 1), st.sampled_from([1, 2]))
def test_thresholding_ucm2_gives_the_cut(contours, threshold, connectivity):
    hierarchy = region_hierarchy(contours)
    structure = ndimage.generate_binary_structure(2, connectivity)
    components = ndimage.label(hierarchy.ucm2() <= threshold, structure)[0][1::2, 1::2]
    assert same_partition(components, hierarchy.cut(1 + (hierarchy.strengths > threshold).sum()))


@given(contour_maps(), st.integers(1, 6))
def test_the_cap_keeps_the_top_of_the_tree(contours, cap):
    whole, capped = region_hierarchy(contours), region_hierarchy(contours, cap)
    assert capped.size == min(cap, whole.size)
    pixels = {row.tobytes() for row in whole.members()[:, whole.finest]}
    assert {row.tobytes() for row in capped.members()[:, capped.finest]} <= pixels


@given(contour_maps())
def test_drawn_borders_lie_where_the_benchmark_reads_ucm2(contours):
    hierarchy = region_hierarchy(contours)
    pairs, members = borders(hierarchy.finest, contours)[0], hierarchy.members()
    unions = [members[:, pair].all(axis=1).argmax() - hierarchy.size for pair in pairs]
    lines = border_lines(hierarchy.finest, hierarchy.strengths[unions])
    assert lines == pytest.approx(hierarchy.ucm2()[2::2, 2::2])


def test_a_contour_with_a_gap_still_divides_exactly_between_its_two_pixels():
    contours = np.zeros((30, 40))
    contours[:, 19:21] = 0.5
    contours[12:18] = 0
    assert same_partition(region_hierarchy(contours).cut(2), np.indices((30, 40))[1] < 20)


@pytest.mark.parametrize("value", [0, 0.3])
def test_a_flat_map_is_one_region(value):
    hierarchy = region_hierarchy(np.full((5, 7), value))
    assert hierarchy.members().tolist() == [[True]]
    assert np.array_equal(hierarchy.ucm2(), np.zeros((11, 15)))


@pytest.mark.parametrize("contours", [np.zeros((3, 3, 3)), np.zeros((0, 3)), [[np.nan]]])
def test_what_is_no_contour_map_is_refused(contours):
    with pytest.raises(InputError, match="contour map"):
        region_hierarchy(contours)
