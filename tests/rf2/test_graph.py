import numpy as np
import pytest
from hypothesis import given
from scipy import ndimage

from refimpl.imaging.hierarchy import Hierarchy, region_hierarchy
from refimpl.rf2.boxes import box_labels
from refimpl.rf2.graph import FAR, NESTED, SELF, TOUCHING, as_variant, region_graph
from refimpl.rf2.samples import mask_labels
from tests.imaging.test_hierarchy import contour_maps

# Three stripes, each 10 pixels wide. Region 3 is the first two, and region 4 is everything.
STRIPES = region_graph(
    Hierarchy(np.indices((10, 30))[1] // 10, np.array([[0, 1], [2, 3]]), np.array([0.1, 0.2]))
)


@given(contour_maps())
def test_relations_and_boxes_agree_with_the_pixels(contours):
    graph = region_graph(region_hierarchy(contours, 6))
    regions = graph.members[:, graph.finest]
    for (i, j), relation in np.ndenumerate(graph.relations):
        a, b = regions[i], regions[j]
        nested, touching = (a <= b).all() or (b <= a).all(), (ndimage.binary_dilation(a) & b).any()
        assert relation == (SELF if i == j else NESTED if nested else TOUCHING if touching else FAR)
    for region, box in zip(regions, graph.boxes()):
        assert box.tolist() == [*np.argwhere(region).min(0), *np.argwhere(region).max(0) + 1]


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_a_variant_tells_that_many_relations_apart(variant):
    seen = as_variant(STRIPES.relations, variant)
    assert len(np.unique(seen[seen != SELF])) == variant
    assert np.array_equal(seen == SELF, np.eye(5))


def test_a_region_has_the_classes_that_fill_it():
    labels = mask_labels(STRIPES, np.array([0, 1, 1])[STRIPES.finest], 3)
    assert labels.astype(int).tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0], [1, 1, 0], [0, 1, 0]]


def test_scribbles_count_but_a_stray_rim_does_not():
    mask = np.full((10, 30), -1)
    mask[5, 2:6], mask[5, 12:16] = 0, 1
    assert mask_labels(STRIPES, mask, 2)[:3].astype(int).tolist() == [[1, 0], [0, 1], [0, 0]]
    mask[:, :10], mask[:, 10:21] = 0, 1
    assert not mask_labels(STRIPES, mask, 2)[2].any()


def test_a_class_smaller_than_any_region_still_has_an_example():
    mask = np.zeros((10, 30), int)
    mask[0, 25] = 1
    assert mask_labels(STRIPES, mask, 2)[:, 1].nonzero()[0].tolist() == [2]


def test_a_region_has_the_label_of_each_box_that_holds_it_or_that_it_covers():
    labels = box_labels(STRIPES, np.array([[0, 0, 10, 12, 1], [2, 13, 8, 17, 2]]), 3)
    assert labels.astype(int).tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1], [0, 1, 1]]
    wide = box_labels(STRIPES, np.array([[0, 0, 10, 25, 1]]), 2)
    assert wide[:3].astype(int).tolist() == [[0, 1], [0, 1], [1, 0]]
