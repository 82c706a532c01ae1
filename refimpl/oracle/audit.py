"""Audit a grown tree node by node.

One tie that falls the other way changes a whole subtree, so two right trees need not be alike.
Instead, each split must be one of its node's candidates, and as good as the best of them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.arrays import Bools, Floats, Ints
from refimpl.forest.canvas import Canvas
from refimpl.forest.gains import entropy, information_gain
from refimpl.forest.grower import Nodes, Objective
from refimpl.forest.splits import SplitTests, goes_right
from refimpl.oracle.compare import TOLERANCE, Mismatch, nearly_best

Candidates = Callable[[Ints], Bools]
"""From a node's n samples, in rising order, to where its C candidates send them: (C, n)."""

Score = Callable[[Ints, Bools], tuple[Floats, Floats | float]]
"""From the samples and those sides to the scores (C,), and the scale of their tolerance."""


def audit_tree(
    paths: Ints, candidates: Candidates, score: Score, *, max_depth: int, min_leaf: int = 1
) -> None:
    """Raise `Mismatch` at the first node that a right grower could not have made.

    Row i of `paths` (N, D + 1) has the node of sample i at each depth, and repeats its leaf.
    A node may be a leaf if it is at `max_depth`, or if no allowed candidate scores above 0.
    """
    paths = np.pad(paths, [(0, 0), (0, 1)], mode="edge")
    if (paths[:, 0] != paths[0, 0]).any():
        raise Mismatch("the paths start at different roots")
    waiting = [(np.arange(len(paths)), 0)]
    for samples, depth in waiting:
        children, side = np.unique(paths[samples, depth + 1], return_inverse=True)
        at = f"node {paths[samples[0], depth]} (depth {depth}, {len(samples)} samples)"
        if len(children) == 1 and (paths[samples, depth:] != children).any():
            raise Mismatch(f"{at} sends all its samples one way")
        if len(children) > 2:
            raise Mismatch(f"{at} has {len(children)} children")
        if len(children) == 2 and depth >= max_depth:
            raise Mismatch(f"{at} is split, though at the greatest depth")
        if depth < max_depth and (fault := _fault(samples, side == 1, candidates, score, min_leaf)):
            raise Mismatch(f"{at} {fault}")
        if len(children) == 2:
            waiting += [(samples[side == child], depth + 1) for child in (0, 1)]


def _fault(samples: Ints, right: Bools, candidates: Candidates, score: Score, min_leaf: int) -> str:
    sides = candidates(samples)
    sides = sides[np.minimum(sides.sum(axis=1), (~sides).sum(axis=1)) >= min_leaf]
    scores, scale = score(samples, sides) if len(sides) else (np.zeros(0), 1)
    if not right.any():
        if (scores > TOLERANCE["float32"] * scale).any():
            return f"is a leaf, but a candidate scores {scores.max():.6g}"
        return ""
    chosen = np.flatnonzero((sides == right).all(axis=1) | (sides != right).all(axis=1))
    if not len(chosen):
        return f"makes a split that is no candidate with {min_leaf} or more samples on each side"
    if not np.isin(chosen, nearly_best(scores, scale)).any():
        return (
            f"makes a split that scores {scores[chosen].max():.6g}; the best is {scores.max():.6g}"
        )
    return ""


def every_threshold(features: Floats) -> Candidates:
    """A cut between each two neighbouring values of each column of `features` (N, F)."""
    return lambda samples: np.concatenate(
        [goes_right(column, np.unique(column)[1:, None]) for column in features[samples].T]
    )


def entropy_score(labels: Ints) -> Score:
    """The information gain about `labels` (N,)."""

    def score(samples: Ints, sides: Bools) -> tuple[Floats, float]:
        member = 1.0 * (labels[samples, None] == np.unique(labels[samples]))
        # The children's terms add up to no more than the parent's.
        scale = 1 + 2 * float(entropy(member.sum(axis=0)))
        return information_gain(~sides @ member, sides @ member), scale

    return score


def sklearn_paths(model: Any, features: Floats) -> Ints:
    """The paths of the samples through a fitted scikit-learn tree."""
    visits = model.decision_path(features)
    steps = visits.indptr[:-1, None] + np.arange(model.get_depth() + 1)
    return visits.indices[np.minimum(steps, visits.indptr[1:, None] - 1)]


class Recorder:
    """An objective for `grow`, with `scored` unset, that remembers each node's candidates."""

    def __init__(self, objective: Objective, source: Canvas) -> None:
        self.objective, self.source = objective, source
        self.tests: dict[frozenset[int], SplitTests] = {}

    def __call__(self, nodes: Nodes) -> tuple[SplitTests, Floats]:
        tests, scores = self.objective(nodes)
        for row, samples in enumerate(nodes.samples):
            self.tests[frozenset(samples.tolist())] = tests[row]
        return tests, scores

    def candidates(self, samples: Ints) -> Bools:
        tests = self.tests.get(frozenset(samples.tolist()))
        if tests is None:  # too small or too pure for the grower to ask
            return np.zeros((0, len(samples)), bool)
        tests = tests.addressed(self.source)[:, None]
        return goes_right(tests.respond(self.source, samples), tests.threshold)
