"""Trees grown on labelled samples: random candidates, scored by class entropy or a given gain."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.forest.canvas import Canvas
from refimpl.forest.grower import Nodes, Objective, grow
from refimpl.forest.histograms import label_gain
from refimpl.forest.splits import VALUE, SplitTests, draw_tests, goes_right, square
from refimpl.forest.tree import Tree

SCORED = 512  # a node with more samples than this is judged on this many
PIXELS_SCORED = 256  # the same for pixels, which are many and alike
LEAVES_SCORED = 8  # but on enough to fill this many leaves, or few splits would be allowed
FEWEST_CANDIDATES = 24  # with fewer, a small node often finds no allowed split
TESTS_PER_PLACE = 10  # the channels of a place lie together in memory, so sharing places is cheap

Gain = Callable[[Nodes, Floats], Floats]
"""Scores (n, C) from nodes and `right` (n, S, C), which is 1 where a present sample goes right."""


def random_search(
    canvas: Canvas,
    draw: Callable[[int], SplitTests],
    gain: Gain,
    min_leaf: int,
    rng: np.random.Generator,
) -> Objective:
    """An objective for `grow`: score random tests by `gain`.

    `draw(S)` gives the tests for nodes that show S samples; one batch of nodes shares them. Each
    node takes each test's threshold from the response of one of its own samples. `min_leaf` must
    hold among the samples shown, so a large node cannot shed a very small share in one split.
    """

    def objective(nodes: Nodes) -> tuple[SplitTests, Floats]:
        n, width = nodes.samples.shape
        tests = draw(width)
        count = len(tests.kind)
        response = tests.addressed(canvas)[:, None, None].respond(canvas, nodes.samples)
        response = np.moveaxis(response, 0, -1)  # (n, S, C), but each test's values lie together
        size = nodes.present.sum(axis=1, keepdims=True)
        donor = (rng.random((n, count)) * size).astype(np.intp)
        threshold = np.take_along_axis(response, donor[:, None], axis=1)
        right = (goes_right(response, threshold) & nodes.present[..., None]).astype(np.float32)

        right_size = np.ones(width, np.float32) @ right
        allowed = np.minimum(right_size, size - right_size) >= min_leaf
        candidates = tests.apply(lambda field: np.broadcast_to(field, (n, *field.shape)))
        scores = np.where(allowed, gain(nodes, right), -np.inf)
        return replace(candidates, threshold=threshold[:, 0]), scores

    return objective


def class_gain(labels: Ints) -> Gain:
    """The information gain about `labels`, which has one class for each sample."""
    return lambda nodes, right: label_gain(labels[nodes.samples], nodes.present, right)


def descriptor_tree(
    descriptors: Floats,
    labels: Ints,
    samples: Ints,
    rng: np.random.Generator,
    *,
    candidates: int,
    max_depth: int,
    min_leaf: int,
) -> tuple[Tree, Ints]:
    """A classification tree on the rows `samples` of descriptors (N, D), and those rows' leaves.

    Each test compares one value of the descriptor with a threshold. To route other rows, use
    `tree.leaves(Canvas.of_table(rows), np.arange(len(rows)))`.
    """
    canvas = Canvas.of_table(descriptors)

    def draw(_: int) -> SplitTests:
        return draw_tests(rng, candidates, [VALUE], descriptors.shape[1], square(1))

    objective = random_search(canvas, draw, class_gain(labels), min_leaf, rng)
    scored = max(SCORED, LEAVES_SCORED * min_leaf)
    return grow(
        canvas,
        samples,
        objective,
        max_depth=max_depth,
        min_leaf=min_leaf,
        labels=labels,
        scored=scored,
    )


def pixel_tree(
    canvas: Canvas,
    labels: Ints,
    gain: Gain,
    rng: np.random.Generator,
    *,
    kinds: Sequence[int],
    places: Ints,
    candidates: int,
    max_depth: int,
    min_leaf: int,
    min_split: int = 2,
    scored: int | None = PIXELS_SCORED,
    tests_per_place: int | None = TESTS_PER_PLACE,
) -> tuple[Tree, Ints]:
    """A tree on all of a canvas's samples, and their leaves. Tests probe the offsets `places`.

    With `scored=None`, every node tries all `candidates` on all of its samples. With
    `tests_per_place=None`, every test draws its own offsets.
    """

    def draw(samples: int) -> SplitTests:
        count = candidates if scored is None else _fewer_if_small(candidates, samples / scored)
        offsets = places if tests_per_place is None else _few(places, count // tests_per_place, rng)
        return draw_tests(rng, count, kinds, canvas.values.shape[2], offsets)

    return grow(
        canvas,
        np.arange(len(labels)),
        random_search(canvas, draw, gain, min_leaf, rng),
        max_depth=max_depth,
        min_leaf=min_leaf,
        min_split=min_split,
        labels=labels,
        scored=None if scored is None else max(scored, LEAVES_SCORED * min_leaf),
    )


def _fewer_if_small(candidates: int, fullness: float) -> int:
    """Most nodes are small, and there a better split is worth little."""
    return min(max(int(candidates * fullness), FEWEST_CANDIDATES), candidates)


def _few(places: Ints, extra: int, rng: np.random.Generator) -> Ints:
    """The two random offsets that one test needs, and `extra` more."""
    return places[rng.integers(len(places), size=2 + extra)]
