"""From basins to closed contours: merge regions across the least likely border, again and again."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from refimpl.arrays import Floats, Ints, record
from refimpl.imaging.resizing import resize, resize_labels
from refimpl.imaging.watershed import cracks, touching_pairs

WEAKEST_SHARE = 0.5  # of the borders may go in one round, so that strong ones are judged last
GONE = -1


@record
class RegionSums:
    """n regions and the E borders between them. Every measure is a sum, so that merging adds."""

    pairs: Ints  # (E, 2)
    lengths: Floats  # (E,)
    along: dict[str, Floats]  # each cue, summed along the border, (E,)
    areas: Floats  # (n,)
    lightness: Floats  # (n,)
    leaves: Floats  # the pixels in each leaf of each tree, (n, B)
    of_basin: Ints  # the region that each basin is now in
    of_first_border: Ints  # the border that each one between basins is now part of, or GONE

    @classmethod
    def of(cls, basins: Ints, cues: dict[str, Floats], lightness: Floats, trees: Ints) -> Self:
        """Measure basins (H, W). The cues, and the leaves (T, h, w), may be on coarser grids."""
        sides, ids = cracks(basins), basins.ravel()
        pairs, border = touching_pairs(basins, sides)
        areas = np.bincount(ids)
        along, leaves = {}, []
        for name, cue in cues.items():
            values = np.sqrt(resize(cue, basins.shape).ravel()[sides].mean(axis=0))
            along[name] = np.bincount(border, values)
        for tree in trees:
            bins = int(tree.max()) + 1
            keys = ids * bins + resize_labels(tree, basins.shape).ravel()
            leaves.append(np.bincount(keys, minlength=len(areas) * bins).reshape(-1, bins))
        return cls(
            pairs=pairs,
            lengths=np.bincount(border),
            along=along,
            areas=areas,
            lightness=np.bincount(ids, lightness.ravel()),
            leaves=np.hstack(leaves, dtype=np.float32),
            of_basin=np.arange(len(areas)),
            of_first_border=np.arange(len(pairs)),
        )

    def cues(self) -> dict[str, Floats]:
        """What speaks for or against each border: its own cues, and its two regions. Each (E,)."""
        a, b = self.pairs.T
        roots = np.sqrt(self.leaves / self.leaves.sum(axis=1, keepdims=True))
        overlap = np.einsum("eb,eb->e", roots[a], roots[b])
        lightness = self.lightness / self.areas
        return {name: total / self.lengths for name, total in self.along.items()} | {
            "region leaves": np.sqrt(np.maximum(1 - overlap, 0)),  # Hellinger's distance
            "region lightness": np.sqrt(np.abs(lightness[a] - lightness[b])),
            "region size": np.log(np.minimum(self.areas[a], self.areas[b]) / self.areas.sum()),
        }

    def without(self, borders: Ints) -> "RegionSums":
        """Merge the two regions of each of these borders. No two of them may share a region."""
        owner = np.arange(len(self.areas))
        owner[self.pairs[borders, 1]] = self.pairs[borders, 0]
        region = np.unique(owner, return_inverse=True)[1]
        stays = region[self.pairs[:, 0]] != region[self.pairs[:, 1]]
        pairs, kept = touching_pairs(region, self.pairs[stays].T)
        border = np.full(len(stays) + 1, GONE)  # the last entry keeps what is GONE so
        border[:-1][stays] = kept
        members = csr_matrix((np.ones(len(region), np.float32), (region, np.arange(len(region)))))
        return RegionSums(
            pairs=pairs,
            lengths=np.bincount(kept, self.lengths[stays]),
            along={name: np.bincount(kept, total[stays]) for name, total in self.along.items()},
            areas=members @ self.areas,
            lightness=members @ self.lightness,
            leaves=members @ self.leaves,
            of_basin=region[self.of_basin],
            of_first_border=border[self.of_first_border],
        )


def log_odds(regions: RegionSums, weights: Mapping[str, float]) -> Floats:
    """That a person would draw each border, (E,)."""
    cues = regions.cues()
    return weights["bias"] + np.sum([weights[name] * cues[name] for name in cues], axis=0)


def rounds(
    regions: RegionSums, weights: Mapping[str, float]
) -> Iterator[tuple[RegionSums, Floats, Ints]]:
    """Merge until one region is left. Yields the regions, `log_odds`, and the borders that go.

    A border goes if it is the weakest of both its regions, so one round makes many merges.
    """
    while len(regions.pairs):
        odds = log_odds(regions, weights)
        weak = np.argsort(odds, kind="stable")[: 1 + int(WEAKEST_SHARE * len(odds))]
        _, first_mentions = np.unique(regions.pairs[weak], return_index=True)
        going = weak[np.bincount(first_mentions // 2, minlength=len(weak)) == 2]
        yield regions, odds, going
        regions = regions.without(going)


def merge_levels(regions: RegionSums, weights: Mapping[str, float]) -> Floats:
    """The log odds at which each border goes, (E,). No merge is weaker than one inside it."""
    levels = np.zeros(len(regions.pairs))
    inside = np.full(len(regions.areas), -np.inf)  # for each basin, the last merge of its region
    for now, odds, going in rounds(regions, weights):
        last = np.empty(len(now.areas))
        last[now.of_basin] = inside
        ends = now.pairs[going].T
        last[ends] = np.maximum(odds[going], last[ends].max(axis=0))
        inside = last[now.of_basin]
        gone = np.isin(now.of_first_border, going, kind="table")
        levels[gone] = inside[regions.pairs[gone, 0]]
    return levels
