"""Finding a node's best split by eq. 8: exactly, or after a screen on a sample of its pixels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, Shape, record
from refimpl.forest.canvas import Canvas
from refimpl.forest.gains import log_det_gain
from refimpl.forest.grower import Nodes
from refimpl.forest.splits import KINDS, SplitTests, draw_tests, goes_right, split_response, square
from refimpl.scrf.coherency import sampled_coherency
from refimpl.scrf.node import NodePixels

NO_GAIN = 1e-9  # a smaller gain is rounding
UNIT = 8192  # layers are probed as int16 multiples of 1 / UNIT, which is twice as fast as floats
BATCH_PIXELS = 2**17  # in the pictures of the splits that are scored at once; more misses the cache
TINY_IMAGE = 250  # in pixels: so few are scored exactly sooner than screened, and need few tests

Screens = Sequence[tuple[int, int]]
"""For each round of a screen: the pixels sampled, and the tests that go on."""

QUICK_SCREENS = (64, 24), (1000, 3)  # larger samples find better splits, but no better contours
THOROUGH_SCREENS = (250, 40), (4000, 3)  # these come within 1% of the best score


def canvas_of(layers: Floats, patch: int) -> Canvas:
    """Layers (H, W, C) in about [0, 1], as `Search` probes them."""
    return Canvas.of_image(np.rint(layers * UNIT).astype(np.int16), margin=patch // 2)


@record
class Search:
    """The grower's objective for one tree on one image."""

    canvas: Canvas  # the image's layers
    shape: Shape  # (H, W, layers)
    candidates: int
    patch: int
    window: int
    min_leaf: int
    ridge: float
    screens: Screens
    trusts_screens: bool  # only the root's finalists are scored exactly
    split_score: Callable[[Floats, Floats, float], Floats]  # eq. 8
    draw_weight: Callable[[np.random.Generator], float]  # λ
    rng: np.random.Generator

    def __call__(self, nodes: Nodes) -> tuple[SplitTests, Floats]:
        rated = [self.rate(row[present]) for row, present in zip(nodes.samples, nodes.present)]
        tests, scores = zip(*rated)
        return SplitTests.join(tests, np.stack), np.stack(scores)

    def rate(self, pixels: Ints) -> tuple[SplitTests, Floats]:
        """Candidates for the node that holds `pixels`, with their scores."""
        node = NodePixels(pixels, self.shape[:2])
        tests, weight = self.draw_candidates(node), self.draw_weight(self.rng)
        for sample_size, survivors in self.screens:
            ranking, estimates = self.screen(node, tests, weight, sample_size)
            tests, estimates = tests[ranking[:survivors]], estimates[ranking[:survivors]]
        is_root = len(pixels) == len(self.canvas.origins)
        if self.trusts_screens and not is_root:  # the root's split draws the strongest contours
            return tests, self.first_allowed(node, tests, estimates)
        step = max(BATCH_PIXELS // node.box.size, 1)
        batches = (tests[start : start + step] for start in range(0, len(tests.kind), step))
        return tests, np.concatenate([self.exact_scores(node, batch, weight) for batch in batches])

    def first_allowed(self, node: NodePixels, tests: SplitTests, estimates: Floats) -> Floats:
        """The estimate of the first test that fills two leaves, and -inf for all the others."""
        scores = np.full(len(estimates), -np.inf)
        for index in np.flatnonzero(estimates > -np.inf):
            right, _ = self._apply(tests[[index]], node.pixels)
            if _smaller_side(right) >= self.min_leaf:
                scores[index] = estimates[index]
                break
        return scores

    def draw_candidates(self, node: NodePixels) -> SplitTests:
        """Random tests. Bias and threshold lie between values at two random pixels of the node."""
        tests = draw_tests(self.rng, self.candidates, KINDS, self.shape[2], square(self.patch))
        for_bias, for_threshold = self.rng.choice(node.pixels, (2, 2, self.candidates))
        values = self.canvas.read(for_bias, self.canvas.address(tests.first))
        tests = replace(tests, bias=self._between(values))
        responses = tests.addressed(self.canvas).respond(self.canvas, for_threshold)
        return replace(tests, threshold=self._between(responses))

    def exact_scores(self, node: NodePixels, tests: SplitTests, weight: float) -> Floats:
        """Eq. 8 over all the node's pixels; -inf for a test that leaves too few on one side."""
        right, values = self._apply(tests, node.pixels)
        score = self._scores(values / UNIT, right, node.coherencies(right, self.window), weight)
        return np.where(_smaller_side(right) >= self.min_leaf, score, -np.inf)

    def screen(
        self, node: NodePixels, tests: SplitTests, weight: float, sample_size: int
    ) -> tuple[Ints, Floats]:
        """The tests' order, best first, and estimates of eq. 8 from pixels with a partner each."""
        radius = self.window // 2
        sample = self.rng.choice(node.pixels, sample_size)
        offsets = self.rng.integers(-radius, radius + 1, (2, sample_size))
        partners, partner_in_node = node.partners(sample, offsets)
        sides, values = self._apply(tests, np.concatenate([sample, partners]))
        right, partner_right = sides[:, :sample_size], sides[:, sample_size:]
        C = sampled_coherency(right, partner_right, partner_in_node)
        score = self._scores(values[:, :sample_size] / np.float32(UNIT), right, C, weight)

        # Coherency favours small sides, so the best tests crowd the limit. Admit first those that
        # clear it by a standard error, or the exact scoring might find no finalist allowed.
        needed = self.min_leaf * sample_size / len(node.pixels)
        safety = np.minimum(_smaller_side(right), needed + np.sqrt(needed))
        return np.lexsort((-score, -safety)), score

    def _scores(self, values: Floats, right: Bools, C: Floats, weight: float) -> Floats:
        """Eq. 8, with eq. 6 on the one layer that each test probes. A test must gain something."""
        gain = log_det_gain(values[..., None], right, self.ridge)
        return np.where(gain > NO_GAIN, self.split_score(gain, C, weight), -np.inf)

    def _apply(self, tests: SplitTests, pixels: Ints) -> tuple[Bools, Ints]:
        """Where C tests send N pixels, and the pixels' values in each test's layer: both (C, N)."""
        centre = tests.first * [0, 0, 1]  # the probe's layer, without its offset
        a, b, values = self._read(np.array([tests.first, tests.second, centre]), pixels)
        response = split_response(tests.kind[:, None], a, b, tests.bias[:, None])
        return goes_right(response, tests.threshold[:, None]), values

    def _read(self, probes: Ints, pixels: Ints) -> Ints:
        """Probes (..., 3) at N pixels, (..., N). Many tests share a probe: it is read once."""
        addresses, which = np.unique(self.canvas.address(probes), return_inverse=True)
        # Shifting the values by each address spares a large array of indices.
        values = self.canvas.values.ravel()
        lowest = self.canvas.origins[pixels] + addresses[0]
        distinct = np.array([values[shift:].take(lowest) for shift in addresses - addresses[0]])
        return distinct[which.reshape(probes.shape[:-1])]

    def _between(self, ends: Ints) -> Ints:
        return self.rng.integers(ends.min(axis=0), ends.max(axis=0), endpoint=True, dtype=np.int16)


def _smaller_side(right: Bools) -> Ints:
    count = right.sum(axis=-1, dtype=np.int32)
    return np.minimum(count, right.shape[-1] - count)
