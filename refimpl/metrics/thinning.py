"""Guo and Hall's thinning (CACM 1989, algorithm A1), which the BSDS benchmark uses.

The rule is pure logic, so it is written with bitwise operators, and each bit of a byte carries
a different map: eight thresholds are thinned for the price of one.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from refimpl.arrays import Bools, Ints


def thin(maps: Iterable[Bools]) -> Iterator[Bools]:
    """Thin each of some (H, W) binary maps to lines one pixel wide.

    >>> next(thin([np.ones((3, 5), bool)])).astype(int)
    array([[0, 0, 0, 0, 0],
           [0, 1, 1, 1, 0],
           [0, 0, 0, 0, 0]])
    """
    maps = iter(maps)
    while group := list(islice(maps, 8)):
        packed = np.zeros(group[0].shape, np.uint8)
        for bit, each in enumerate(group):
            packed |= each * np.uint8(1 << bit)
        packed = _thin_bits(packed)
        yield from (packed & (1 << bit) > 0 for bit in range(len(group)))


def _thin_bits(packed: Ints) -> Ints:
    """Alternate the two passes on an (H, W) array of bytes until neither deletes a pixel."""
    padded = np.pad(packed, 1)
    flat, width = padded.ravel(), padded.shape[1]
    steps = np.array([1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1])
    inside = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    # Only a pixel on the rim can go. One that outlasts both passes is safe until a neighbour goes.
    passes_due = np.pad((packed & ~inside > 0) * np.uint8(2), 1).ravel()
    while len(pixels := np.flatnonzero(passes_due > 0)):
        passes_due[pixels] -= 1
        pixels = pixels[flat[pixels] > 0]
        deleted = flat[pixels] & _deletable(*(flat[pixels + step] for step in steps))
        flat[pixels] ^= deleted
        passes_due[np.add.outer(steps, pixels[deleted > 0])] = 2
        steps = -steps  # the second pass is the first, turned by 180°
    return flat.reshape(padded.shape)[1:-1, 1:-1]


def _deletable(*neighbours: Ints) -> Ints:
    """The first pass's three conditions. Neighbours run anticlockwise from the east."""
    x1, x2, x3, x4, x5, x6, x7, x8 = neighbours
    n1 = x1 | x2, x3 | x4, x5 | x6, x7 | x8
    n2 = x2 | x3, x4 | x5, x6 | x7, x8 | x1
    crossings = ~x1 & n2[0], ~x3 & n2[1], ~x5 & n2[2], ~x7 & n2[3]
    one_crossing = _any(*crossings) & ~_two_or_more(*crossings)
    two_or_three = _two_or_more(*n1) & _two_or_more(*n2) & ~(_all(*n1) & _all(*n2))
    return one_crossing & two_or_three & ~((x2 | x3 | ~x8) & x1)


def _any(a: Ints, b: Ints, c: Ints, d: Ints) -> Ints:
    return a | b | c | d


def _two_or_more(a: Ints, b: Ints, c: Ints, d: Ints) -> Ints:
    return a & b | c & d | (a | b) & (c | d)


def _all(a: Ints, b: Ints, c: Ints, d: Ints) -> Ints:
    return a & b & c & d
