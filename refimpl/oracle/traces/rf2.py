"""The stages of (RF)²: regions, descriptors, routing, the field, and some steps of the sampler."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from refimpl.arrays import Array, Counts, Floats, Ints
from refimpl.imaging.colour import lab
from refimpl.imaging.resizing import resized_argmax
from refimpl.imaging.textons import Codebook, filter_responses
from refimpl.oracle.traces.stages import Recording
from refimpl.oracle.traces.watching import Watchers
from refimpl.rf2 import swcut
from refimpl.rf2.chain import Field
from refimpl.rf2.descriptors import describe
from refimpl.rf2.estimates import log_count_ratio, pair_probability
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.rf2.graph import RegionGraph, region_graph
from refimpl.rf2.posterior import log_posterior
from refimpl.rf2.region_forest import RegionForest


@dataclass
class Rf2Recording(Recording):
    words: list[Ints] = field(default_factory=list)
    steps: Counter[bool] = field(default_factory=Counter)  # by whether they changed a label

    def watchers(self) -> Watchers:
        return {
            region_graph: self.regions,
            lab: self.lab,
            filter_responses: self.responses,
            Codebook.nearest: self.coded,
            describe: self.described,
            RegionForest.route: self.routed,
            pair_probability: self.pairs,
            log_count_ratio: self.ratios,
            BaseRandomForestField.field: self.joined,
            swcut.step: self.stepped,
            log_posterior: self.scored,
            resized_argmax: self.prediction,
        }

    def regions(self, graph: RegionGraph, *_: object) -> None:
        del self.stages[1:]  # finding the contours is another method's work, with its own trace
        self.show("finest_regions", graph.finest)
        self.show("relations", graph.relations, members=graph.members)

    def responses(self, responses: Floats, brightness: Floats, layers: Floats) -> None:
        self.show("filter_responses", responses, brightness=brightness, layers=layers)

    def coded(self, words: Ints, codebook: Codebook, values: Floats) -> None:
        self.words.append(words)
        self.add("nearest_words", words, values, codebook.words, codebook.deviation)

    def described(
        self, descriptors: Floats, graph: RegionGraph, image: Array, contours: Floats, *_: object
    ) -> None:
        regions = graph.finest, graph.members
        self.add("region_descriptor", descriptors, *regions, *self.words[-2:], contours)

    def routed(self, leaves: Ints, forest: RegionForest, descriptors: Floats) -> None:
        self.route(descriptors[:, None], forest.trees, leaves)  # an image one pixel wide

    def pairs(self, chances: Floats, pair_counts: Counts, node_counts: Counts) -> None:
        k = pair_counts.shape[-1]
        if k < node_counts.shape[-1]:  # a field that has room for only some classes
            sizes = node_counts.sum(axis=-1, keepdims=True)
            node_counts = np.pad(sizes, [(0, 0), (0, 0), (0, k - 1)])
        self.add("pair_probability", chances, np.rint(pair_counts).astype(int), node_counts)

    def ratios(self, ratios: Floats, counts_b: Counts, counts_a: Counts) -> None:
        self.add("log_count_ratio", *map(np.ravel, np.broadcast_arrays(ratios, counts_b, counts_a)))

    def joined(self, whole: Field, *_: object) -> None:
        for name, terms in ("node", whole.node), ("pair", whole.pair), ("bonds", whole.bonds):
            self.show(f"field_{name}", terms)

    def stepped(
        self,
        move: swcut.StepResult,
        node: Floats,
        pair: Floats,
        bonds: Floats,
        labels: Ints,
        bond_draws: Floats,
        draws: Floats,
        temperature: float,
    ) -> None:
        """Of thousands, the 1st, 4th, 16th and so on of the jumps, and likewise of the refusals."""
        jumped = bool((move.labels != labels).any())
        self.steps[jumped] += 1
        if np.log2(self.steps[jumped]) % 2 or node.shape[1] < 2:
            return
        # The sampler tries a pair from the end that joins first. These draws tie the same cluster.
        cluster = swcut.grow_cluster(bonds, labels, int(draws[0] * len(labels)), bond_draws)
        tried = np.where(~cluster[:, None] & cluster, 1, bond_draws)
        state = node, pair, bonds, labels
        self.add("swcut_step", move.labels, *state, np.minimum(tried, tried.T), draws, temperature)

    def scored(self, scores: Floats, node: Floats, pair: Floats, states: Ints) -> None:
        """The best of the states that are scored together."""
        best = np.unravel_index(np.argmax(scores), np.shape(scores))
        self.add("log_posterior", np.max(scores), node, pair, states[best])
