"""A strict hierarchy of regions from any contour map: watershed, then the weakest border first."""

import heapq

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.imaging.watershed import basins, borders


@record
class Hierarchy:
    """A binary tree of 2n - 1 regions over n finest ones.

    `finest` (H, W) numbers the pixels 0..n-1. Region n + k is the union of the two regions
    `merges[k]`, whose border had the mean strength `strengths[k]`; strengths never decrease.
    """

    finest: Ints
    merges: Ints
    strengths: Floats

    @property
    def size(self) -> int:
        """n, the number of finest regions."""
        return len(self.merges) + 1

    def members(self) -> Bools:
        """Which finest regions make up each region, (2n - 1, n). The last is the whole image."""
        members = np.eye(2 * self.size - 1, self.size, dtype=bool)
        for region, (a, b) in enumerate(self.merges, self.size):
            members[region] = members[a] | members[b]
        return members

    def cut(self, regions: int) -> Ints:
        """The segmentation into that many regions (or n, if fewer): (H, W) ids from 0."""
        return self.top(regions).finest

    def top(self, regions: int) -> "Hierarchy":
        """The same hierarchy without its weakest borders, so that n is at most `regions`."""
        if regions < 1:
            raise InputError(f"the number of regions is {regions}; give 1 or more")
        done = max(self.size - regions, 0)
        owner = np.arange(2 * self.size - 1)
        for k in reversed(range(done)):
            owner[self.merges[k]] = owner[self.size + k]
        _, number = np.unique(owner, return_inverse=True)
        return Hierarchy(number[self.finest], number[self.merges[done:]], self.strengths[done:])

    def ucm2(self) -> Floats:
        """The ultrametric contour map in the BSDS convention, (2H + 1, 2W + 1).

        Pixels sit at odd rows and columns, and are 0. The crack between two pixels holds the
        strength at which they merge, and a corner holds the strongest crack that meets there.
        """
        height, width = self.finest.shape
        ucm = np.zeros((2 * height + 1, 2 * width + 1), self.strengths.dtype)
        for ids, view in ((self.finest, ucm), (self.finest.T, ucm.T)):
            cracks = view[2:-1:2, 1::2]
            apart = ids[:-1] != ids[1:]
            cracks[apart] = self._merge_strength(ids[:-1][apart], ids[1:][apart])
            for corners in (view[2:-1:2, :-1:2], view[2:-1:2, 2::2]):
                np.maximum(corners, cracks, out=corners)
        return ucm

    def _merge_strength(self, a: Ints, b: Ints) -> Floats:
        """The strength at which distinct finest regions `a` and `b` become one."""
        parent = np.full(2 * self.size - 1, 2 * self.size - 2)
        parent[self.merges] = np.arange(self.size, 2 * self.size - 1)[:, None]
        pairs, pair = np.unique(a * self.size + b, return_inverse=True)
        a, b = np.divmod(pairs, self.size)
        while (a != b).any():  # parents have higher numbers, so the lower of the two climbs
            a, b = np.where(a < b, parent[a], a), np.where(b < a, parent[b], b)
        return self.strengths[a - self.size][pair]


def region_hierarchy(contours: Floats, max_regions: int = 2000, small: float = 0) -> Hierarchy:
    """The hierarchy of a contour map (H, W), with at most `max_regions` finest regions.

    A region with less than the share `small` of the image has its borders weakened by the square
    root of how far it falls short. Otherwise sharp specks outlast large, faint regions.

    >>> contours = np.zeros((2, 18))
    >>> contours[:, 5:7], contours[:, 11:13] = 0.75, 0.25
    >>> hierarchy = region_hierarchy(contours)
    >>> hierarchy.strengths, np.bincount(hierarchy.cut(2).ravel())
    (array([0.25, 0.75]), array([12, 24]))
    """
    contours = np.asarray(contours, dtype=float)
    if contours.ndim != 2 or not contours.size or not np.isfinite(contours).all():
        raise InputError("the contour map is not an (H, W) array of finite numbers; give one")
    return merge_regions(basins(contours), contours, small).top(max_regions)


def merge_regions(finest: Ints, contours: Floats, small: float) -> Hierarchy:
    """The hierarchy over given finest regions (H, W)."""
    sizes = np.bincount(finest.ravel()) / max(small * finest.size, 1)
    merges, strengths = _merge_weakest_first(sizes.tolist(), *borders(finest, contours))
    separated = 1 + int((strengths > 0).sum())  # a border with no contour separates nothing
    return Hierarchy(finest, merges, strengths).top(separated)


def _merge_weakest_first(
    sizes: list[float], pairs: Ints, totals: Floats, lengths: Ints
) -> tuple[Ints, Floats]:
    """Join regions across the weakest border until one is left. Sizes below 1 are small."""
    count = len(sizes)
    around: list[dict[int, tuple[float, int]]] = [{} for _ in range(count)]
    queue: list[tuple[float, int, int]] = []

    def border_strength(a: int, b: int) -> float:
        total, length = around[a][b]
        return total / length * min(sizes[a], sizes[b], 1) ** 0.5

    def add_border(a: int, b: int, total: float, length: int) -> None:
        old_total, old_length = around[a].get(b, (0.0, 0))
        around[a][b] = around[b][a] = (total + old_total, length + old_length)
        heapq.heappush(queue, (border_strength(a, b), a, b))

    for (a, b), total, length in zip(pairs.tolist(), totals.tolist(), lengths.tolist()):
        add_border(a, b, total, length)

    region = list(range(count))  # the region of the tree that each slot of `around` now holds
    merges: list[tuple[int, int]] = []
    strengths = []
    while queue:
        strength, a, b = heapq.heappop(queue)
        if b not in around[a]:
            continue  # this border has vanished since it was queued
        if border_strength(a, b) > strength:
            heapq.heappush(queue, (border_strength(a, b), a, b))
            continue
        if len(around[a]) < len(around[b]):
            a, b = b, a  # moving the fewer borders keeps the whole near-linear
        merges.append((region[a], region[b]))
        strengths.append(strength)
        region[a], sizes[a] = count + len(merges) - 1, sizes[a] + sizes[b]
        while around[b]:
            other, border = around[b].popitem()
            del around[other][b]
            if other != a:
                add_border(a, other, *border)
    # Means of borders never fall below the weakest; the running maximum only absorbs rounding.
    return np.array(merges, np.intp).reshape(-1, 2), np.maximum.accumulate(np.array(strengths))
