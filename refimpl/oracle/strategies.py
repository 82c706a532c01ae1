"""Hypothesis strategies for small arrays, from which each operation builds its arguments.

An array is drawn as one string of bytes, which is many times faster than an element at a time
and still shrinks towards zeros. Floats lie on binary grids, so that ties are common and mean the
same in float32 and float64.
"""

import math
from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from refimpl.arrays import Array, Bools, Floats, Ints

Shape = Sequence[int]
windows = st.sampled_from([1, 3, 5, 9])


def sizes(*most: int) -> SearchStrategy[tuple[int, ...]]:
    return st.tuples(*(st.integers(1, size) for size in most))


def integers(shape: Shape, count: int) -> SearchStrategy[Ints]:
    """Values from 0 to `count` - 1, for a count of at most 256."""
    size = math.prod(shape)
    return st.binary(min_size=size, max_size=size).map(
        lambda data: np.frombuffer(data, np.uint8).astype(np.int64).reshape(shape) % count
    )


def choices(shape: Shape, values: Sequence[float]) -> SearchStrategy[Array]:
    return integers(shape, len(values)).map(np.array(values).take)


@st.composite
def masks(draw: DrawFn, shape: Shape) -> Bools:
    """Even, sparse or nearly full."""
    return draw(integers(shape, 8)) >= draw(st.sampled_from([4, 7, 1]))


@st.composite
def fractions(draw: DrawFn, shape: Shape) -> Floats:
    """Values in [0, 1), on a coarse grid or a fine one."""
    steps = draw(st.sampled_from([4, 256]))
    return draw(integers(shape, steps)) / steps


@st.composite
def counts(draw: DrawFn, shape: Shape) -> Ints:
    """Histograms: small and with many zeros, or large."""
    return draw(integers(shape, draw(st.sampled_from([3, 20, 256]))))


def distributions(shape: Shape) -> SearchStrategy[Floats]:
    """Rows that sum to exactly 1, so a port may divide by their number or by their sum."""
    cuts = fractions((*shape[:-1], shape[-1] - 1))
    return cuts.map(lambda cuts: np.diff(np.sort(cuts), prepend=0, append=1))


def scrambled(shape: Shape, count: int) -> Ints:
    """Irregular values below `count` for a large edge case, the same on every NumPy."""
    index = np.arange(1, math.prod(shape) + 1).reshape(shape)
    return index**3 % 1_000_003 * 7919 % 10_007 % count
