"""Split tests: a question about one or two values near a pixel, and a threshold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from refimpl.arrays import Array, Bools, Ints, record
from refimpl.forest.canvas import Canvas

VALUE, SUM, DIFFERENCE, ABSOLUTE_DIFFERENCE, DISTANCE = KINDS = range(5)


def split_response(kind: Ints, first: Array, second: Array, bias: Array) -> Array:
    """φ(x) for the five kinds of test, from two probed values a and b [Structured eq. 3].

        0 VALUE  a      1 SUM  a + b      2 DIFFERENCE  a - b
        3 ABSOLUTE_DIFFERENCE  |a - b|    4 DISTANCE  |a - bias|

    The arguments broadcast, and each test has its own kind, so the five share one formula,
    a + sign · b - bias, with no branches. The sign is int16, which keeps bytes from wrapping.

    >>> split_response(np.arange(5), np.array(3), np.array(5), np.array(9))
    array([ 3,  8, -2,  2,  6])
    """
    subtracts = (kind == DIFFERENCE) | (kind == ABSOLUTE_DIFFERENCE)
    sign = (kind == SUM).astype(np.int16) - subtracts
    linear = first + sign * second - (kind == DISTANCE) * bias
    flip = 1 - 2 * (kind >= ABSOLUTE_DIFFERENCE).astype(np.int16)
    return np.maximum(linear, flip * linear)  # |x| = max(x, -x)


def goes_right(response: Array, threshold: Array) -> Bools:
    """Which samples a test sends to the right child [SCRF eq. 2] [SCRF eq. 3] [Structured eq. 2].

        S_L = {p in S | φ(p) < τ},   S_R = S - S_L

    >>> goes_right(np.array([1, 2, 3]), np.array(2))
    array([False,  True,  True])
    """
    return response >= threshold


@record
class SplitTests:
    """An array of tests θ, of any shape (...). It is indexed like an array."""

    kind: Ints  # (...)
    first: Ints  # (..., 3): the probe that reads a, as (row offset, column offset, channel)
    second: Ints  # (..., 3): the probe that reads b
    bias: Array  # (...)
    threshold: Array  # (...)

    def __getitem__(self, index: Any) -> Self:
        return self.apply(lambda field: field[index])

    def apply(self, function: Callable[[Array], Array]) -> Self:
        return type(self)(*map(function, vars(self).values()))

    @classmethod
    def join(
        cls, parts: Sequence[Self], how: Callable[[Any], Array] = np.concatenate
    ) -> "SplitTests":
        return cls(*map(how, zip(*(vars(part).values() for part in parts))))

    @classmethod
    def from_probes(cls, kind: Ints, first: Ints, second: Ints) -> Self:
        """Tests whose bias and threshold are still 0."""
        zeros = np.zeros(kind.shape, np.int16)
        return cls(
            kind.astype(np.int8), first.astype(np.int16), second.astype(np.int16), zeros, zeros
        )

    def addressed(self, canvas: Canvas) -> Self:
        """The same tests with their probes translated for `canvas`, ready to `respond`."""
        return replace(self, first=canvas.address(self.first), second=canvas.address(self.second))

    def respond(self, canvas: Canvas, samples: Ints | slice) -> Array:
        """φ of `addressed` tests on samples. The two broadcast."""
        a, b = canvas.read(samples, self.first), canvas.read(samples, self.second)
        return split_response(self.kind, a, b, self.bias)


def draw_tests(
    rng: np.random.Generator, count: int, kinds: Sequence[int], channels: int, places: Ints
) -> SplitTests:
    """Tests of a random kind, on one random channel, at two of the offsets `places` (P, 2)."""
    channel = rng.integers(channels, size=(count, 1))
    first, second = places[rng.integers(len(places), size=(2, count))]
    kind = np.asarray(kinds)[rng.integers(len(kinds), size=count)]
    return SplitTests.from_probes(kind, np.hstack([first, channel]), np.hstack([second, channel]))


def square(side: int) -> Ints:
    """All offsets (side², 2) in a square patch."""
    return np.indices((side, side)).reshape(2, -1).T - side // 2
