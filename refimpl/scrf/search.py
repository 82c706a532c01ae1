"""Finding a node's best split by eq. 8: exactly, or after a screen on a sample of its pixels."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.forest.canvas import Canvas
from refimpl.forest.gains import log_det_gain
from refimpl.forest.grower import Nodes
from refimpl.forest.splits import KINDS, SplitTests, draw_tests, goes_right, split_response, square
from refimpl.scrf.coherency import coherency, sampled_coherency, split_score

RIDGE = 3e-3  # a variance, for layers whose range is about 1
NO_GAIN = 1e-9
UNIT = 8192  # layers are probed as int16 multiples of 1 / UNIT, which is twice as fast as floats
SCREENS = ((250, 40), (4000, 3))  # in each round: pixels sampled, and tests that go on
EXACT_AT_ONCE = 4


@record
class Search:
    """The grower's objective for one tree on one image."""

    canvas: Canvas  # the image's layers
    shape: tuple[int, ...]  # (H, W, layers)
    candidates: int
    patch: int
    window: int
    min_leaf: int
    exhaustive: bool
    draw_weight: Callable[[], float]  # λ
    rng: np.random.Generator

    def __call__(self, nodes: Nodes) -> tuple[SplitTests, Floats]:
        tests, scores = zip(
            *(self.rate(pixels[present]) for pixels, present in zip(nodes.samples, nodes.present))
        )
        return SplitTests.join(tests, np.stack), np.stack(scores)

    def rate(self, pixels: Ints) -> tuple[SplitTests, Floats]:
        """Candidates for the node that holds `pixels`, with their exact scores."""
        tests, weight = self.draw_candidates(pixels), self.draw_weight()
        if not self.exhaustive:
            for sample_size, survivors in SCREENS:
                tests = tests[self.screen(pixels, tests, weight, sample_size)[:survivors]]
        return tests, self.exact_scores(pixels, tests, weight)

    def draw_candidates(self, pixels: Ints) -> SplitTests:
        """Random tests. Bias and threshold lie between values at two random pixels of the node."""
        tests = draw_tests(self.rng, self.candidates, KINDS, self.shape[2], square(self.patch))
        for_bias, for_threshold = self.rng.choice(pixels, (2, 2, self.candidates))
        values = self.canvas.read(for_bias, self.canvas.address(tests.first))
        tests = replace(tests, bias=self._between(values))
        responses = tests.addressed(self.canvas).respond(self.canvas, for_threshold)
        return replace(tests, threshold=self._between(responses))

    def exact_scores(self, pixels: Ints, tests: SplitTests, weight: float) -> Floats:
        """Eq. 8 over all the node's pixels; -inf for a test that leaves too few on one side."""
        node = self._mask(pixels)
        rows, columns = np.flatnonzero(node.any(axis=1)), np.flatnonzero(node.any(axis=0))
        node = node[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        inside = np.flatnonzero(node)
        scores = []
        for start in range(0, len(tests.kind), EXACT_AT_ONCE):
            some = tests[start : start + EXACT_AT_ONCE]
            right = self._sides(pixels, some)
            right_map = np.zeros((len(right), *node.shape), bool)
            for picture, sides in zip(right_map, right):
                picture[node] = sides
            C = coherency(node, right_map, self.window).reshape(len(right), -1).take(inside, axis=1)
            score = self._scores(pixels, some, right, C, weight, np.float64)
            scores.append(np.where(_smaller_side(right) >= self.min_leaf, score, -np.inf))
        return np.concatenate(scores)

    def screen(self, pixels: Ints, tests: SplitTests, weight: float, sample_size: int) -> Ints:
        """Rank tests, best first, by an estimate of eq. 8: some pixels, each with one partner."""
        sample = self.rng.choice(pixels, sample_size)
        partner, partner_in_node = self.partners(sample, self._mask(pixels))
        right, partner_right = self._sides(sample, tests), self._sides(partner, tests)
        C = sampled_coherency(right, partner_right, partner_in_node)
        score = self._scores(sample, tests, right, C, weight, np.float32)

        # Coherency favours small sides, so the best tests crowd the limit. Admit first those that
        # clear it by a standard error, or the exact scoring might find no finalist allowed.
        smaller = _smaller_side(right)
        needed = self.min_leaf * len(sample) / len(pixels)
        safety = np.minimum(smaller, needed + np.sqrt(needed))
        return np.lexsort((-score, -safety))

    def _scores(
        self, pixels: Ints, tests: SplitTests, right: Bools, C: Floats, weight: float, dtype: type
    ) -> Floats:
        """Eq. 8, with eq. 6 on the one layer that each test probes. A test must gain something."""
        own_value = tests.first * [0, 0, 1]  # the probe's layer, without its offset
        values = np.divide(self._read(pixels, own_value), UNIT, dtype=dtype)
        gain = log_det_gain(values[..., None], right, RIDGE)
        return np.where(gain > NO_GAIN, split_score(gain, C, weight), -np.inf)

    def _sides(self, pixels: Ints, tests: SplitTests) -> Bools:
        """Where C tests send N pixels, (C, N)."""
        a, b = self._read(pixels, np.array([tests.first, tests.second]))
        tests = tests[:, None]
        return goes_right(split_response(tests.kind, a, b, tests.bias), tests.threshold)

    def _read(self, pixels: Ints, probes: Ints) -> Ints:
        """Probes (..., 3) at N pixels, (..., N). Many tests share a probe: it is read once."""
        distinct, which = np.unique(self.canvas.address(probes), return_inverse=True)
        return self.canvas.read(pixels, distinct[:, None])[which.reshape(probes.shape[:-1])]

    def partners(self, pixels: Ints, node: Bools) -> tuple[Ints, Bools]:
        """A random pixel from the window of each pixel, and whether it is in the node."""
        radius = self.window // 2
        offset = self.rng.integers(-radius, radius + 1, (2, len(pixels)))
        place = np.unravel_index(pixels, node.shape) + offset
        in_node = np.pad(node, radius)[tuple(place + radius)]
        return np.ravel_multi_index(tuple(place), node.shape, mode="clip"), in_node

    def _between(self, ends: Ints) -> Ints:
        return self.rng.integers(ends.min(axis=0), ends.max(axis=0), endpoint=True, dtype=np.int16)

    def _mask(self, pixels: Ints) -> Bools:
        mask = np.zeros(self.shape[:2], bool)
        mask.ravel()[pixels] = True
        return mask


def _smaller_side(right: Bools) -> Ints:
    count = right.sum(axis=-1, dtype=np.int32)
    return np.minimum(count, right.shape[-1] - count)
