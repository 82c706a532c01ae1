"""What a grown forest says about one image, and each of the paper's predictors made from that."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from refimpl.arrays import Floats, Ints, record
from refimpl.forest.tree import forest_average
from refimpl.imaging.resizing import resize
from refimpl.structured.hough import Hypothesis, cast_votes, find_hypotheses
from refimpl.structured.leaves import LeafTables, representatives
from refimpl.structured.patches import simple_fusion
from refimpl.structured.priors import consensus, global_prior, hull_prior, ism_prior, mix_hypotheses

CELL = 4  # in pixels: the spacing of the voters, and the size of a cell of the Hough space


@record
class ForestResponse:
    """Distributions are (H, W, K), or (1, 1, K) if they are the same everywhere."""

    tables: list[LeafTables]  # one for each tree
    leaves: Ints  # (T, H, W) the leaf that each pixel reached in each tree
    window: int  # side of the label patch
    peaks: int

    @cached_property
    def local(self) -> Floats:
        return forest_average([table.likelihood for table in self.tables], self.leaves)

    def small(self) -> Floats:
        patches = self._patches(self.leaves).reshape(*self.leaves.shape[1:], -1)
        return simple_fusion(patches, self.tables[0].likelihood.shape[1])

    def hull(self) -> Floats:
        grid, p = self._grid, self._voter_likelihood
        priors = (hull_prior(self._cells[h.voters], p[h.voters], grid) for h in self.hypotheses)
        return resize(self._mixed(priors, grid), self.leaves.shape[1:])

    def ism(self) -> Floats:
        patches = self._patches(self._voter_leaves)
        masks = (patches == patches[:, [self.window**2 // 2]]).reshape(-1, self.window, self.window)
        places, p, shape = self._places, self._voter_likelihood, self.leaves.shape[1:]
        priors = (
            ism_prior(places[h.voters], masks[h.voters], p[h.voters], h.support, shape)
            for h in self.hypotheses
        )
        return self._mixed(priors, shape)

    def image_wide(self) -> Floats:
        histograms = forest_average([table.histogram for table in self.tables], self._voter_leaves)
        return global_prior(histograms)[None, None]

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        reached = list(zip(self.tables, self._voter_leaves))
        offsets = np.hstack([table.votes[leaf] for table, leaf in reached])
        weights = np.hstack([table.vote_weights[leaf] for table, leaf in reached]) / len(reached)
        votes = cast_votes(self._cells, (offsets + CELL // 2) // CELL, weights, self._grid)
        # Common classes would take every peak by sheer numbers.
        rarity = 1 / np.sqrt(np.maximum(self.tables[0].prior, 1e-4))
        return find_hypotheses(self._voter_likelihood * rarity, votes, self._grid, self.peaks)

    def _mixed(self, priors: Iterable[Floats], shape: tuple[int, ...]) -> Floats:
        strengths = np.array([h.strength for h in self.hypotheses], np.float32)
        return mix_hypotheses(priors, strengths, (*shape, self._voter_likelihood.shape[1]))

    def _patches(self, leaves: Ints) -> Ints:
        """One label patch for each pixel, unified over the trees."""
        return representatives([t.patch for t in self.tables], leaves.reshape(len(leaves), -1))

    @cached_property
    def _grid(self) -> tuple[int, int]:
        return math.ceil(self.leaves.shape[1] / CELL), math.ceil(self.leaves.shape[2] / CELL)

    @cached_property
    def _cells(self) -> Ints:
        return np.indices(self._grid).reshape(2, -1).T

    @cached_property
    def _places(self) -> Ints:
        return np.minimum(self._cells * CELL + CELL // 2, np.subtract(self.leaves.shape[1:], 1))

    @cached_property
    def _voter_leaves(self) -> Ints:
        return self.leaves[:, *self._places.T]

    @cached_property
    def _voter_likelihood(self) -> Floats:
        return forest_average([table.likelihood for table in self.tables], self._voter_leaves)


@record
class Predictor:
    spaces: tuple[str, ...]  # the label spaces that it needs the forest to be trained on
    compute: Callable[[ForestResponse], Floats]


PREDICTORS = {
    "local": Predictor(("local",), lambda e: e.local),
    "small": Predictor(("patch",), ForestResponse.small),
    "hull": Predictor(("local", "hough"), ForestResponse.hull),
    "ism": Predictor(("local", "hough", "binary patch"), ForestResponse.ism),
    "global": Predictor(("local", "global"), ForestResponse.image_wide),
    "consensus-small": Predictor(("local",), lambda e: consensus(e.local, e.window)),
    "consensus-global": Predictor(("local",), lambda e: consensus(e.local, None)),
}
