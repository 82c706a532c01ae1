"""What each pixel knows: the shape of the lightness around it at five scales, and its colour."""

from collections.abc import Iterator

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.imaging.colour import as_floats, lab, lightness

STEPS = 1, 2, 4, 8, 16  # smoothing with each in turn gives σ = 0.7, 1.6, 3.2, 6.5 and 13 pixels


def pixel_features(image: Array, places: Ints) -> Floats:
    """A row (N, F) for each pixel of a uint8 image (H, W, C) whose number is in `places`."""
    return np.array([plane.take(places) for plane in _planes(image)]).T.copy()


def _planes(image: Array) -> Iterator[Floats]:
    colours = lab(as_floats(image))
    yield from np.moveaxis(colours, -1, 0)
    smoothed = scale_space(lightness(colours), STEPS)
    for step, plane in zip(STEPS, smoothed):
        yield plane
        yield from _derivatives(plane, step)
    for plane in smoothed[:-1]:
        yield plane - smoothed[-1]  # the same under any lighting
    if image.shape[2] > 1:
        first = 1 if image.shape[2] == 3 else 0  # L has had its turn
        for band in np.moveaxis(colours[..., first:], -1, 0):
            fine, _, coarse = scale_space(band, STEPS[:3])
            yield from (fine, coarse)


def scale_space(values: Floats, steps: tuple[int, ...]) -> list[Floats]:
    """Ever smoother copies of (H, W, ...), by the à trous algorithm.

    Each is a mean with weights 1, 2, 1 of the last one's pixels, `step` apart.

    >>> scale_space(np.diag([0.0, 16, 0]), steps=(1,))[0]
    array([[1., 2., 1.],
           [2., 4., 2.],
           [1., 2., 1.]])
    """
    copies = []
    for step in steps:
        p = np.pad(values, [(step, step), (step, step), (0, 0)][: values.ndim], mode="symmetric")
        p = p[: -2 * step] + 2 * p[step:-step] + p[2 * step :]
        values = (p[:, : -2 * step] + 2 * p[:, step:-step] + p[:, 2 * step :]) / 16
        copies.append(values)
    return copies


def _derivatives(plane: Floats, step: int) -> tuple[Floats, Floats, Floats]:
    """The squared gradient, and both eigenvalues of the Hessian, from pixels `step` apart."""
    p = np.pad(plane, step, mode="symmetric")
    before, middle, after = np.s_[: -2 * step], np.s_[step:-step], np.s_[2 * step :]
    above, below, left, right = (
        p[before, middle],
        p[after, middle],
        p[middle, before],
        p[middle, after],
    )
    dyy, dxx = below + above - 2 * plane, right + left - 2 * plane
    dxy = (p[after, after] + p[before, before] - p[after, before] - p[before, after]) / 2
    trace, gap = dyy + dxx, np.sqrt((dyy - dxx) ** 2 + dxy**2)
    return (below - above) ** 2 + (right - left) ** 2, trace + gap, trace - gap
