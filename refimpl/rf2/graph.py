"""The graph of an image: its regions at all scales, and the relation between each two."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Bools, Counts, Ints, record
from refimpl.imaging.hierarchy import Hierarchy
from refimpl.imaging.watershed import borders

SELF, NESTED, TOUCHING, FAR = range(4)
RELATIONS = (NESTED, TOUCHING, FAR)

VARIANTS = {
    1: (SELF, FAR, FAR, FAR),
    2: (SELF, TOUCHING, TOUCHING, FAR),
    3: (SELF, NESTED, TOUCHING, FAR),
}
"""What (RF)²-1, -2 and -3 take each relation for. They tell apart one, two and three kinds."""


@record
class RegionGraph:
    """N regions, of which the first n are the finest.

    `finest` (H, W) numbers the pixels 0..n-1, `members` (N, n) says which finest regions make up
    each region, and `relations` (N, N) holds the paper's e_ij.
    """

    finest: Ints
    members: Bools
    relations: Ints

    def histograms(self, values: Ints, bins: int) -> Counts:
        """How many pixels of each region have each value: (H, W) in 0..bins-1 to (N, bins)."""
        size = self.members.shape[1]
        counts = np.bincount((self.finest * bins + values).ravel(), minlength=size * bins)
        return self.members @ counts.reshape(size, bins).astype(float)

    def areas(self) -> Counts:
        """The number of pixels in each region, (N,)."""
        return self.members @ np.bincount(self.finest.ravel())

    def boxes(self) -> Ints:
        """Each region's (top, left, bottom, right), without the last two, (N, 4)."""
        spans = ndimage.find_objects(self.finest + 1)
        corners = np.array([(r.start, c.start, r.stop, c.stop) for r, c in spans])
        return np.array([[*corners[m, :2].min(0), *corners[m, 2:].max(0)] for m in self.members])

    def paint(self, values: Array) -> Array:
        """Give each pixel the value of its finest region: (N, ...) to (H, W, ...)."""
        return values[self.finest]


def region_graph(hierarchy: Hierarchy) -> RegionGraph:
    """Every region of the hierarchy is a node, and every two nodes are related.

    >>> row = Hierarchy(np.array([[0, 1, 2]]), np.array([[0, 1], [2, 3]]), np.array([0.1, 0.2]))
    >>> region_graph(row).relations[0].tolist() == [SELF, TOUCHING, FAR, NESTED, NESTED]
    True
    """
    members = hierarchy.members()
    a, b = borders(hierarchy.finest, np.zeros(hierarchy.finest.shape))[0].T
    beside = np.zeros((hierarchy.size, hierarchy.size))
    beside[a, b] = beside[b, a] = 1
    # In a strict hierarchy, regions that overlap at all are nested.
    overlap = members.astype(float) @ members.T > 0
    touch = members @ beside @ members.T > 0
    same = np.eye(len(members), dtype=bool)
    relations = np.select([same, overlap, touch], [SELF, NESTED, TOUCHING], FAR)
    return RegionGraph(hierarchy.finest, members, relations.astype(np.uint8))


def as_variant(relations: Ints, variant: int) -> Ints:
    """The relations as (RF)²-1, -2 or -3 sees them; any shape."""
    return np.array(VARIANTS[variant], np.uint8)[relations]
