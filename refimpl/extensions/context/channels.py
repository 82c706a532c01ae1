"""What each cell knows: its colour and texture, and their means over ever larger boxes."""

import math

import numpy as np

from refimpl.arrays import Array, Floats, Shape
from refimpl.extensions.context.layout import Layout
from refimpl.imaging.colour import as_floats, lab, lightness
from refimpl.imaging.filters import box_mean
from refimpl.imaging.resizing import resize

BOXES, SCALES, MEASURES = 3, 3, 6


def cell_channels(image: Array, layout: Layout) -> Array:
    """From uint8 (H, W, C) to uint8 (rows, columns, channels), the colours first.

    No channel tells left from right, so mirroring the cells is the same as mirroring the image.
    """
    grid = layout.grid(image.shape)
    colours = lab(as_floats(image))
    cells = resize(colours, grid)
    plane = lightness(colours)
    if image.shape[2] == 3:  # most colours are dull: spread them over the levels
        cells = np.dstack([cells[..., 0], 0.5 + 0.5 * np.tanh(3 * cells[..., 1:])])

    own_channels = [cells]
    step = max(2, math.sqrt(len(image) / grid[0]))
    for _ in range(SCALES):
        own_channels.append(_texture(plane, grid))
        plane = resize(plane, tuple(math.ceil(side / step) for side in plane.shape))
    own = np.dstack(own_channels)

    widest = max(0.3 * layout.reach, 4)
    sides = [2 * round(radius) + 1 for radius in np.geomspace(1, widest, BOXES)]
    channels = [own, *(box_mean(own, side) for side in sides)]
    if layout.positions:
        down, across = np.meshgrid(*(np.linspace(0, 1, n, dtype="f4") for n in grid), indexing="ij")
        channels += [down, np.abs(2 * across - 1)]
    return np.dstack([(255 * channel).clip(0, 255).astype(np.uint8) for channel in channels])


def cell_colours(channels: Array, layout: Layout) -> Floats:
    """The part of `cell_channels` that is the image's own channels, in [0, 1]."""
    own = (channels.shape[2] - 2 * layout.positions) // (1 + BOXES)
    return channels[..., : own - SCALES * MEASURES] / np.float32(255)


def _texture(plane: Floats, grid: Shape) -> Floats:
    """Six measures of texture at the scale of the plane's pixels, in about [0, 1], by cell."""
    p = np.pad(plane, 1, mode="edge")
    above, below, left, right = p[:-2, 1:-1], p[2:, 1:-1], p[1:-1, :-2], p[1:-1, 2:]
    dy, dx = below - above, right - left
    dyy, dxx = below + above - 2 * plane, right + left - 2 * plane
    dxy = (p[2:, 2:] + p[:-2, :-2] - p[2:, :-2] - p[:-2, 2:]) / 2
    saddle = np.sqrt((dyy - dxx) ** 2 + dxy**2)  # the gap between the Hessian's eigenvalues
    measures = np.abs(dy), np.abs(dx), np.abs(dy + dx) - np.abs(dy - dx), dyy + dxx, saddle
    level, upright, slant, bend, lines = (resize(measure, grid) for measure in measures)
    edges = level + upright + 0.002
    return np.dstack(
        [
            np.sqrt(edges) * 1.2,
            level / edges,
            np.abs(slant) / edges,
            0.5 + 0.5 * np.tanh(5 * bend),  # darker or brighter than its surroundings
            np.sqrt(lines) * 1.4,
            lines / (lines + edges),  # fine or coarse
        ]
    )
