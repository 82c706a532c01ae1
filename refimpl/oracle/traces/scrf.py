"""The stages of SCRF: layers, the search at each node of the first tree, routing and contours."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.forest.canvas import Canvas
from refimpl.forest.grower import grow
from refimpl.forest.splits import SplitTests
from refimpl.forest.tree import Tree
from refimpl.imaging.colour import lab
from refimpl.imaging.filters import bilateral
from refimpl.oracle.traces.stages import Recording, forest_arrays
from refimpl.oracle.traces.watching import Watchers
from refimpl.scrf.coherency import printed_split_score
from refimpl.scrf.edges import forest_edges
from refimpl.scrf.estimator import ContourForest
from refimpl.scrf.node import NodePixels
from refimpl.scrf.search import UNIT, Search

MOST_NODES, MOST_FINALISTS = 31, 8  # a whole tree of the paper's depth; each costs a whole image


@dataclass
class ScrfRecording(Recording):
    trees: list[Tree] = field(default_factory=list)
    leaves: list[Ints] = field(default_factory=list)
    nodes: int = 0

    def watchers(self) -> Watchers:
        return {
            lab: self.lab,
            bilateral: partial(self.add, "bilateral"),
            ContourForest.layers: self.layers,
            Search.draw_candidates: self.drawn,
            Search.screen: self.weighed,
            Search.exact_scores: self.weighed,
            Search.rate: self.rated,
            grow: self.grown,
            forest_edges: self.edges,
        }

    def layers(self, layers: Floats, *_: object) -> None:
        self.image = np.rint(layers * UNIT) / UNIT  # as the trees probe them
        self.show("layers", self.image)

    def drawn(self, tests: SplitTests, *_: object) -> None:
        self.candidates = tests

    def weighed(
        self,
        scores: object,
        search: Search,
        node: NodePixels,
        tests: object,
        weight: float,
        *_: object,
    ) -> None:
        self.weight = weight

    def rated(self, rated: tuple[SplitTests, Floats], search: Search, pixels: Ints) -> None:
        """The allowed finalists, the winner first. One that won on an estimate is scored now."""
        tests, scores = rated
        best = np.argsort(-scores, kind="stable")[: min(MOST_FINALISTS, np.isfinite(scores).sum())]
        if self.trees or self.nodes == MOST_NODES or not len(best):
            return
        node = NodePixels(pixels, search.shape[:2])
        exact = search.exact_scores(node, tests[best], self.weight)
        if not np.isfinite(exact).all():  # an estimate saw a gain where there is none
            return
        self.nodes += 1
        # The printed eq. 8 has a sum, which is the mean times the number of pixels.
        weight = self.weight * (len(pixels) if search.split_score is printed_split_score else 1)
        settings = search.window, weight, search.ridge
        finalists, drawn = vars(_in_units(tests[best])), vars(_in_units(self.candidates))
        self.add(
            "candidate_scores",
            exact,
            self.image,
            node.mask,
            *settings,
            *finalists.values(),
            **drawn,
        )

    def grown(self, grown: tuple[Tree, Ints], canvas: Canvas, *_: object) -> None:
        tree, leaves = grown
        self.trees.append(Tree(_in_units(tree.tests), tree.children))
        self.leaves.append(leaves)

    def edges(self, contours: Floats, paths: Ints) -> None:
        self.route(self.image, self.trees, self.leaves)
        self.add(
            "contour_map", contours, self.image, paths.shape[1] - 1, *forest_arrays(self.trees)
        )


def _in_units(tests: SplitTests) -> SplitTests:
    return replace(tests, bias=tests.bias / UNIT, threshold=tests.threshold / UNIT)
