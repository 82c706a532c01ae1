"""From soft, oriented evidence to thin, closed contours: an oriented watershed and a hierarchy."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Ints
from refimpl.imaging.hierarchy import merge_regions
from refimpl.imaging.watershed import basins

SMALL_REGION = 0.0005  # of the image; smaller regions merge sooner
OWN_SHARE = 0.5  # how much a pixel's own evidence counts, beside that of its whole border
DIRECTION_BLUR = 1.5  # in pixels; enough to smooth the staircase of a slanting border


def closed_contours(evidence: Floats) -> Floats:
    """From evidence (8, H, W) to a map (H, W) of lines one pixel wide."""
    regions = basins(evidence.max(axis=0))
    # A weak border that runs into a strong one must not borrow its strength.
    along = np.take_along_axis(evidence, border_directions(regions)[None], axis=0)[0].clip(min=0)
    borders = merge_regions(regions, along, SMALL_REGION).ucm2()[2::2, 2::2]
    return (borders > 0) * (borders + OWN_SHARE * along)


def border_directions(regions: Ints) -> Ints:
    """Which of the 8 directions the borders of regions (H, W) have near each pixel."""
    border = np.zeros(regions.shape, bool)
    border[:-1] |= regions[:-1] != regions[1:]
    border[:, :-1] |= regions[:, :-1] != regions[:, 1:]
    down, across = (ndimage.gaussian_filter(np.float32(border), 1, o) for o in ((1, 0), (0, 1)))
    # Squaring doubles the angle, so the slopes on a line's two sides add up and do not cancel.
    doubled = ndimage.gaussian_filter((down - 1j * across) ** 2, DIRECTION_BLUR)
    return np.rint(np.angle(doubled) / 2 / (np.pi / 8)).astype(np.intp) % 8
