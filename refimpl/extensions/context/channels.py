"""What each cell knows: its colour and texture, and their means over ever larger boxes."""

import math

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.extensions.context.layout import Layout
from refimpl.imaging.colour import as_floats, lab
from refimpl.imaging.filters import Shape, box_mean, resize

BOXES = 0.07, 0.2, 0.6  # sides, as shares of the reach


def cell_channels(image: Array, layout: Layout) -> Array:
    """From uint8 (H, W, C) to uint8 (rows, columns, channels), the colours first.

    No channel tells left from right, so mirroring the cells is the same as mirroring the image.
    """
    grid = layout.grid(image.shape)
    colours = lab(as_floats(image))
    cells = resize(colours, grid)
    lightness = colours[..., 0] if image.shape[2] == 3 else colours.mean(axis=2)
    if image.shape[2] == 3:  # most colours are dull: spread them over the levels
        cells = np.dstack([cells[..., 0], 0.5 + 0.5 * np.tanh(3 * cells[..., 1:])])

    planes = [cells]
    step = max(2, math.sqrt(len(image) / grid[0]))
    for _ in range(3):
        planes.append(_texture(lightness, grid))
        lightness = resize(lightness, tuple(math.ceil(side / step) for side in lightness.shape))
    own = np.dstack(planes)

    sides = [2 * max(round(share * layout.reach / 2), n) + 1 for n, share in enumerate(BOXES, 1)]
    channels = [own, *(box_mean(own, side) for side in sides)]
    if layout.positions:
        down, across = np.meshgrid(*(np.linspace(0, 1, n, dtype="f4") for n in grid), indexing="ij")
        channels += [down, np.abs(2 * across - 1)]
    return np.dstack([(255 * channel).clip(0, 255).astype(np.uint8) for channel in channels])


def _texture(plane: Floats, grid: Shape) -> Floats:
    """Six measures of texture at the scale of the plane's pixels, in about [0, 1], by cell."""
    p = np.pad(plane, 1, mode="edge")
    down, across = p[2:, 1:-1] - p[:-2, 1:-1], p[1:-1, 2:] - p[1:-1, :-2]
    curvature = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * plane
    rising, falling = np.abs(down + across), np.abs(down - across)
    measures = np.abs(down), np.abs(across), rising, falling, curvature, np.abs(curvature)
    v, h, r, f, bend, spots = (resize(measure, grid) for measure in measures)
    edges = v + h + (r + f) / math.sqrt(2) + 0.004
    return np.dstack(
        [
            np.sqrt(edges) * 0.8,
            np.sqrt(spots) * 1.4,
            0.5 + 1.4 * (v - h) / edges,  # level or upright
            2 * np.abs(r - f) / edges,  # slanted
            0.5 + 0.5 * bend / (spots + 0.01),  # dark lines or bright ones
            spots / (spots + edges / 2),  # fine or coarse
        ]
    )
