"""Random arrays of any size. Floats lie on binary grids, so they lose nothing as float32."""

import numpy as np
from numpy.random import RandomState

from refimpl.arrays import Bools, Floats, Shape

LEVELS = 4096  # more than float16 can tell apart
PHOTO = {"H": 321, "W": 481}  # the size of a BSDS image
SQUARE = {"H": 259, "W": 263}  # past 256 both ways, and so past 65,536 pixels
LONG_SUM = "a long sum, which one float32 accumulator cannot hold"
OFFSET = "low contrast on a large offset, where uncentred float32 sums cancel"

# A float32 total above 32,768 drops a part of a term that is smaller than this. A sum in pairs,
# in blocks, or in four or more lanes never adds one of 140,000 terms to so large a total.
FAINT = 2**-9


def fractions(rng: RandomState, shape: Shape) -> Floats:
    """Values in [0, 1)."""
    return rng.randint(LEVELS, size=shape, dtype=np.int16) / LEVELS


def faint_terms(rng: RandomState, shape: Shape) -> Floats:
    """Values just above ¾, whose long sum goes wrong in a single float32."""
    return 0.75 + FAINT * fractions(rng, shape)


def distributions(rng: RandomState, shape: Shape, faint: int = 0) -> Floats:
    """Rows that sum to exactly 1. If `faint`, the first column has `faint_terms`."""
    cuts = rng.randint(2**16, size=(*shape[:-1], shape[-1] - 1)) / 2**16
    if faint:
        cuts = np.maximum(cuts, faint_terms(rng, (*shape[:-1], 1)))
    return np.diff(np.sort(cuts), prepend=0, append=1)


def blobs(rng: RandomState, shape: Shape, share: float) -> Bools:
    """Maps (..., H, W) of random rectangles with some specks. About `share` of each is set."""
    *batch, height, width = shape
    rows, columns = (np.cumsum(rng.rand(side) < side**-0.5) for side in (height, width))
    blocks = rng.rand(*batch, rows[-1] + 1, columns[-1] + 1) < share
    return blocks[..., rows[:, None], columns] ^ (fractions(rng, shape) < 1 / 16)


def split_samples(rng: RandomState, N: int, D: int, offset: int, faint: int) -> tuple:
    """Values (N, D), and `right` (N,). Both drift, so that no part is like the rest."""
    drift = np.linspace(0, 1, N)
    right = rng.rand(N) < 0.25 + drift / 2
    if faint:  # pairs of opposite values, whose squares are faint terms
        signs = 1 - 2 * (np.arange(N)[:, None] % 2)
        return signs * np.sqrt(faint_terms(rng, (N, D))), np.arange(N) // 2 % 16 > 0
    values = fractions(rng, (N, D)) * (1 + drift[:, None]) + right[:, None] * rng.rand(D)
    return offset + np.rint(values * 256) / 512, right
