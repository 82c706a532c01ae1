"""The stages of the structured forest: features, routing, each predictor, and their product."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints, Shape
from refimpl.forest.tree import Tree, forest_average
from refimpl.imaging.colour import lab
from refimpl.imaging.resizing import resized_argmax
from refimpl.oracle.traces.stages import Recording, stacked
from refimpl.oracle.traces.watching import Watchers
from refimpl.structured import priors
from refimpl.structured.features import feature_channels, orientation_energy
from refimpl.structured.hough import hough_space
from refimpl.structured.patches import simple_fusion

HOUGH_CELLS = 256  # the votes are sparse, and all their cells together would fill the memory


@dataclass
class StructuredRecording(Recording):
    trees: list[Tree] = field(default_factory=list)
    leaves: list[Ints] = field(default_factory=list)
    hypotheses: list[Floats] = field(default_factory=list)  # their priors, until they are mixed

    def watchers(self) -> Watchers:
        return {
            lab: self.lab,
            orientation_energy: partial(self.add, "orientation_energy"),
            feature_channels: self.features,
            Tree.leaves: self.routed,
            forest_average: self.average,
            simple_fusion: partial(self.add, "simple_fusion"),
            hough_space: self.hough,
            priors.hull_prior: self.hull,
            priors.ism_prior: self.ism,
            priors.mix_hypotheses: self.mixed,
            priors.global_prior: partial(self.add, "global_prior"),
            priors.consensus: self.consensus,
            priors.posterior: self.posterior,
            resized_argmax: self.prediction,
        }

    def features(self, channels: Array, image: Array) -> None:
        self.channels = channels
        self.show("feature_channels", channels, image=image)

    def routed(self, leaves: Ints, tree: Tree, *_: object) -> None:
        self.trees.append(tree)
        self.leaves.append(leaves)
        if len(self.trees) == self.parameters["trees"]:
            self.route(self.channels, self.trees, self.leaves)

    def average(self, mean: Floats, tables: Sequence[Floats], leaves: Ints) -> None:
        rows = mean.reshape(-1, mean.shape[-1])
        self.add("forest_average", rows, stacked(tables), np.reshape(leaves, (len(tables), -1)))

    def hough(self, space: Floats, likelihood: Floats, votes: Any) -> None:
        self.show("whole_hough_space", space, likelihood=likelihood)
        cells = np.sort(np.argsort(-space.max(axis=1), kind="stable")[:HOUGH_CELLS])
        self.add("hough_space", space[cells], likelihood, votes[:, cells].toarray())

    def hull(self, prior: Floats, voters: Ints, likelihood: Floats, shape: Shape) -> None:
        self.hypotheses.append(prior)
        self.add("hull_prior", prior, voters, likelihood, *shape)

    def ism(
        self,
        prior: Floats,
        voters: Ints,
        masks: Bools,
        likelihood: Floats,
        support: Floats,
        shape: Shape,
    ) -> None:
        self.hypotheses.append(prior)
        self.add("ism_prior", prior, voters, masks, likelihood, support, *shape)

    def mixed(self, prior: Floats, _: Iterable[Floats], strengths: Floats, shape: Shape) -> None:
        self.add("mix_hypotheses", prior, np.reshape(self.hypotheses, (-1, *shape)), strengths)
        self.hypotheses = []

    def consensus(self, prior: Floats, likelihood: Floats, window: int | None) -> None:
        self.add("consensus", np.broadcast_to(prior, likelihood.shape), likelihood, window or 0)

    def posterior(self, product: Floats, factors: Sequence[Floats]) -> None:
        rows = product.reshape(-1, product.shape[-1])
        whole = [np.broadcast_to(factor, product.shape).reshape(rows.shape) for factor in factors]
        self.add("posterior", rows, whole)
