"""What each cell knows: its colour and texture, and their means over ever larger boxes."""

import math

import numpy as np

from refimpl.arrays import Array, Floats, Shape
from refimpl.extensions.context.layout import Layout
from refimpl.imaging.colour import as_floats, lab, lightness
from refimpl.imaging.filters import box_mean, gradient
from refimpl.imaging.resizing import resize

BOXES = 3  # from a cell's neighbours to a good part of the reach
WIDEST_BOX, NARROWEST_WIDEST_BOX = 0.3, 4  # its radius: this share of the reach, or this many cells
SCALES, MEASURES = 3, 6  # of texture
SIDED = 2 * SCALES  # the channels that tell left from right
FLAT = 0.002  # added to a cell's edges, so that noise on a flat area has no direction

# These gains spread the values of ordinary images over the 256 levels.
CHROMA_GAIN, EDGE_GAIN, LINE_GAIN, SIGNED_GAIN = 3, 1.2, 1.4, 5


def cell_channels(image: Array, layout: Layout) -> Array:
    """From uint8 (H, W, C) to uint8 (rows, columns, channels), the colours first.

    Only without `layout.mirror` do some channels tell left from right. They are the last.
    """
    grid = layout.grid(image.shape)
    colours = lab(as_floats(image))
    cells = resize(colours, grid)
    if image.shape[2] == 3:
        cells = np.dstack([cells[..., 0], _squashed(CHROMA_GAIN * cells[..., 1:])])

    planes = [lightness(colours)]
    step = max(2, math.sqrt(len(image) / grid[0]))
    while len(planes) < SCALES:
        planes.append(resize(planes[-1], tuple(math.ceil(n / step) for n in planes[-1].shape)))
    own = np.dstack([cells, *(_texture(plane, grid) for plane in planes)])

    widest = max(WIDEST_BOX * layout.reach, NARROWEST_WIDEST_BOX)
    sides = [2 * round(radius) + 1 for radius in np.geomspace(1, widest, BOXES)]
    channels = [own, *(box_mean(own, side) for side in sides)]
    if layout.positions:
        down, across = np.meshgrid(*(np.linspace(0, 1, n, dtype="f4") for n in grid), indexing="ij")
        channels += [down, np.abs(2 * across - 1)]
    if not layout.mirror:
        channels += [_sided(plane, grid) for plane in planes]
    return np.dstack([(255 * channel).clip(0, 255).astype(np.uint8) for channel in channels])


def mirrored(channels: Array) -> Array:
    """The channels of the mirrored image, from those of a layout without `mirror`."""
    return np.dstack([channels[..., :-SIDED], 255 - channels[..., -SIDED:]])[:, ::-1]


def cell_colours(channels: Array, layout: Layout) -> Floats:
    """The part of `cell_channels` that is the image's own channels, in [0, 1]."""
    others = 2 * layout.positions + SIDED * (not layout.mirror)
    own = (channels.shape[2] - others) // (1 + BOXES)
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
    edges = level + upright + FLAT
    return np.dstack(
        [
            np.sqrt(edges) * EDGE_GAIN,
            level / edges,
            np.abs(slant) / edges,
            _squashed(SIGNED_GAIN * bend),  # darker or brighter than its surroundings
            np.sqrt(lines) * LINE_GAIN,
            lines / (lines + edges),  # fine or coarse
        ]
    )


def _sided(plane: Floats, grid: Shape) -> Floats:
    """Whether a cell brightens to the right, and which way its edges lean."""
    dy, dx = gradient(plane)
    measures = dx, np.abs(dy + dx) - np.abs(dy - dx)
    return np.dstack([_squashed(SIGNED_GAIN * resize(measure, grid)) for measure in measures])


def _squashed(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(values)
