"""What a grown forest says about one image, and each of the paper's predictors made from that."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from refimpl.arrays import Floats, Ints, record
from refimpl.forest.histograms import normalise
from refimpl.forest.tree import forest_average
from refimpl.imaging.resizing import resize
from refimpl.structured.hough import Hypothesis, cast_votes, find_hypotheses
from refimpl.structured.leaves import LeafTables, representatives
from refimpl.structured.patches import simple_fusion
from refimpl.structured.priors import consensus, global_prior, hull_prior, ism_prior, mix_hypotheses

CELL = 4  # in pixels: the spacing of the voters, and the size of a cell of the Hough space
RAREST = 1e-4  # a class with a smaller share of the samples gets no more weight at the peaks
TURN_SHIFT = 3  # trees' turns move on by this from row to row, which spreads ten of them evenly


def unified_patches(tables: list[LeafTables], leaves: Ints) -> Ints:
    """The paper's patch at each pixel, (H, W, r²): the most representative of the T trees'."""
    patches = representatives([table.patch for table in tables], leaves.reshape(len(leaves), -1))
    return patches.reshape(*leaves.shape[1:], -1)


def alternating_patches(tables: list[LeafTables], leaves: Ints) -> Ints:
    """The trees take turns to give a pixel its patch, so that all of them vote in eq. 6."""
    row, column = np.ogrid[: leaves.shape[1], : leaves.shape[2]]
    turn = (TURN_SHIFT * row + column) % len(tables)
    patches = np.empty((*turn.shape, tables[0].patch.shape[1]), np.uint8)
    for t, table in enumerate(tables):
        patches[turn == t] = table.patch[leaves[t][turn == t]]
    return patches


@record
class ForestResponse:
    """Distributions are (H, W, K), or (1, 1, K) if they are the same everywhere."""

    tables: list[LeafTables]  # one for each tree
    leaves: Ints  # (T, H, W) the leaf that each pixel reached in each tree
    window: int  # side of the label patch
    peaks: int
    small_base: bool  # the large-scale priors build on `small`, and not on `local`
    unify_patches: bool
    balance_fusion: bool
    balance_peaks: bool

    @cached_property
    def local(self) -> Floats:
        return forest_average([table.likelihood for table in self.tables], self.leaves)

    @cached_property
    def small(self) -> Floats:
        choose = unified_patches if self.unify_patches else alternating_patches
        fused = simple_fusion(choose(self.tables, self.leaves), len(self.tables[0].prior))
        if not self.balance_fusion:
            return fused
        return normalise(fused * np.mean([table.fusion_weights for table in self.tables], axis=0))

    def hull(self) -> Floats:
        grid, p = self.grid, self._voter_likelihood
        priors = (hull_prior(self._cells[h.voters], p[h.voters], grid) for h in self.hypotheses)
        return resize(self._mixed(priors, grid), self.leaves.shape[1:])

    def ism(self) -> Floats:
        patches = unified_patches(self.tables, self._voter_leaves)
        centres = patches[:, [self.window**2 // 2]]
        masks = (patches == centres).reshape(-1, self.window, self.window)
        places, p, shape = self.places, self._voter_likelihood, self.leaves.shape[1:]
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
        return find_hypotheses(self.voting_likelihood, self.votes, self.grid, self.peaks)

    @cached_property
    def votes(self) -> Floats:
        """p(v | x) of the voters at `places`, averaged over the trees, as `cast_votes` gives it."""
        reached = list(zip(self.tables, self._voter_leaves))
        offsets = np.hstack([table.votes[leaf] for table, leaf in reached])
        weights = np.hstack([table.vote_weights[leaf] for table, leaf in reached]) / len(reached)
        return cast_votes(self._cells, (offsets + CELL // 2) // CELL, weights, self.grid)

    @cached_property
    def voting_likelihood(self) -> Floats:
        """p(y | x) in eq. 7, (N, K). Unbalanced, common classes take every peak by numbers."""
        if not self.balance_peaks:
            return self._voter_likelihood
        return self._voter_likelihood * (1 / np.sqrt(np.maximum(self.tables[0].prior, RAREST)))

    def _mixed(self, priors: Iterable[Floats], shape: tuple[int, ...]) -> Floats:
        strengths = np.array([h.strength for h in self.hypotheses], np.float32)
        return mix_hypotheses(priors, strengths, (*shape, self._voter_likelihood.shape[1]))

    @cached_property
    def grid(self) -> tuple[int, int]:
        """The shape of the Hough space, in cells."""
        return math.ceil(self.leaves.shape[1] / CELL), math.ceil(self.leaves.shape[2] / CELL)

    @cached_property
    def _cells(self) -> Ints:
        return np.indices(self.grid).reshape(2, -1).T

    @cached_property
    def places(self) -> Ints:
        """The pixels that vote, (N, 2): one in each cell."""
        return np.minimum(self._cells * CELL + CELL // 2, np.subtract(self.leaves.shape[1:], 1))

    @cached_property
    def _voter_leaves(self) -> Ints:
        return self.leaves[:, *self.places.T]

    @cached_property
    def _voter_likelihood(self) -> Floats:
        if self.small_base:
            return self.small[*self.places.T]
        return forest_average([table.likelihood for table in self.tables], self._voter_leaves)


@record
class Predictor:
    """One factor of the posterior: the label spaces that it needs, and how it is computed."""

    spaces: tuple[str, ...]  # the label spaces that it needs the forest to be trained on
    compute: Callable[[ForestResponse], Floats]


PREDICTORS = {
    "local": Predictor(("local",), lambda e: e.local),
    "small": Predictor(("patch",), lambda e: e.small),
    "hull": Predictor(("local", "hough"), ForestResponse.hull),
    "ism": Predictor(("local", "hough", "binary patch"), ForestResponse.ism),
    "global": Predictor(("local", "global"), ForestResponse.image_wide),
    "consensus-small": Predictor(("local",), lambda e: consensus(e.local, e.window)),
    "consensus-global": Predictor(("local",), lambda e: consensus(e.local, None)),
}
