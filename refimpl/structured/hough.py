"""Large-scale context: patches vote for object centres, and peaks become hypotheses (eq. 7)."""

import numpy as np
from scipy import ndimage, sparse

from refimpl.arrays import Floats, Ints, record

BLUR = 3  # in cells: the deviation by which votes are spread, as offsets are only rough
REACH = 2 * BLUR  # a vote spreads this far, so it counts for a peak within this
VOTER_SHARE = 0.05  # a voter gives a peak at least this share of what its strongest voter gives


@record
class Hypothesis:
    """A peak h of the Hough space: an object of some class, centred in some cell."""

    label: int
    cell: tuple[int, int]
    strength: float  # H(h)
    voters: Ints  # (n,) the patches that voted for it
    support: Floats  # (n,) p(h | x) of each


def cast_votes(places: Ints, offsets: Ints, weights: Floats, shape: tuple[int, int]) -> Floats:
    """p(v | x) as a sparse matrix (N, cells + 1). The last column has votes that leave the image.

    Each of N voters at `places` (N, 2) has V `offsets` (N, V, 2) with `weights` (N, V). Places
    and offsets are in cells of a grid of `shape`.
    """
    row, column = (places[:, None, axis] + offsets[..., axis] for axis in (0, 1))
    inside = (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1])
    outside = shape[0] * shape[1]
    cell = np.where(inside, row * shape[1] + column, outside)
    starts = np.arange(len(places) + 1) * weights.shape[1]
    return sparse.csr_array((weights.ravel(), cell.ravel(), starts), (len(places), outside + 1))


def hough_space(likelihood: Floats, votes: Floats) -> Floats:
    """The evidence for an object of class y centred at v [Structured eq. 7].

        H(y, v) = Σ_x p(y | x) p(v | x)

    `likelihood` is (N, K), `votes` is (N, cells), dense or sparse, and the result is (cells, K).

    >>> hough_space(np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([[1.0, 0.0], [0.5, 0.5]]))
    array([[1.25, 0.25],
           [0.25, 0.25]])
    """
    return votes.T @ likelihood


def find_hypotheses(
    likelihood: Floats, votes: Floats, shape: tuple[int, int], count: int
) -> list[Hypothesis]:
    """The `count` most prominent peaks of the smoothed Hough space, each with its voters."""
    space = hough_space(likelihood, votes)[:-1].reshape(*shape, -1)
    space = ndimage.gaussian_filter(space, BLUR, mode="constant", radius=REACH, axes=(0, 1))
    height = space.max(axis=-1)
    is_peak = (height == ndimage.maximum_filter(height, REACH + 1)) & (height > 0)
    highest_first = np.argsort(-height[is_peak], kind="stable")
    rows, columns = np.indices(shape, sparse=True)
    hypotheses = []
    for row, column in np.argwhere(is_peak)[highest_first[:count]]:
        near = (abs(rows - row) <= REACH) & (abs(columns - column) <= REACH)
        label = int(space[row, column].argmax())
        counted = np.append(near, False)  # the last column is outside the image
        support = likelihood[:, label] * (votes @ counted.astype(votes.dtype))
        voters = np.flatnonzero(support >= VOTER_SHARE * support.max())
        strength = float(height[row, column])
        hypotheses.append(Hypothesis(label, (row, column), strength, voters, support[voters]))
    return hypotheses
