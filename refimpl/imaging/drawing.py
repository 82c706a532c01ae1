"""Arrays as pictures to look at: uint8 RGB, (H, W, 3)."""

import colorsys
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from refimpl.arrays import Array, Floats, Ints
from refimpl.imaging.colour import as_floats, has_white
from refimpl.imaging.resizing import resize_labels

_GAP, _TITLE_HEIGHT = 8, 20
SHOWN_PERCENTILES = 0.5, 99.5  # so that a few hot or dead pixels do not set the contrast


def as_picture(image: Array) -> Array:
    """An image that has a white, or a map in [0, 1]. Of many channels, the mean is shown."""
    values = as_floats(np.atleast_3d(image))
    if values.shape[2] != 3:
        values = np.repeat(values.mean(axis=2, keepdims=True), 3, axis=2)
    return np.rint(values * 255).astype(np.uint8)


def preview(image: Array) -> Array:
    """Like `as_picture`, but measurements and dim images of over 8 bits are stretched to be seen.

    >>> preview(np.array([[100, 100, 4000, 4000]], np.uint16))[0, :, 0]
    array([  0,   0, 255, 255], dtype=uint8)
    """
    if image.itemsize == 1 and has_white(image):
        return as_picture(image)
    values = as_floats(np.atleast_3d(image))
    if values.shape[2] != 3:
        values = values.mean(axis=2)
    low, high = np.percentile(values, SHOWN_PERCENTILES)
    if low == high:  # a few spots on a flat ground are the picture
        low, high = values.min(), values.max()
    if has_white(image) and not 0 < high - low < 0.5:
        return as_picture(values)
    return as_picture(((values - low) / (high - low or 1)).clip(0, 1))


def display_colour(label: int) -> tuple[int, int, int]:
    """A colour for an id. Hues step by the golden angle, so that near ids look different."""
    red, green, blue = colorsys.hsv_to_rgb((0.58 + label * 0.382) % 1, 0.65, 0.95 - label % 3 * 0.2)
    return round(255 * red), round(255 * green), round(255 * blue)


def palette(count: int) -> Array:
    """The colours (count, 3) of ids 0 to count - 1."""
    return np.array([display_colour(label) for label in range(count)], np.uint8).reshape(count, 3)


def paint(labels: Ints, colours: Array | None = None) -> Array:
    """Labels 0 to K - 1 in their colours (K, 3). Unlabelled pixels, -1, are black."""
    colours = palette(int(labels.max()) + 1) if colours is None else colours
    return np.vstack([colours, [0, 0, 0]]).astype(np.uint8)[labels]


def blend(probabilities: Floats, colours: Array) -> Array:
    """A distribution at each pixel (H, W, K), as the mix of its classes' colours."""
    return np.rint(probabilities @ colours.astype(np.float32)).astype(np.uint8)


def overlay(image: Array, painted: Array) -> Array:
    """Painted labels, half transparent, over their image."""
    return preview(image) // 2 + painted // 2


def outlined(image: Array, regions: Ints) -> Array:
    """The image with the borders of its regions in yellow."""
    width = 2 + max(regions.shape) // 700
    border = ndimage.maximum_filter(regions, width) != ndimage.minimum_filter(regions, width)
    picture = preview(image)
    picture[border] = 255, 230, 0
    return picture


def panels(pictures: Mapping[str, Array], columns: int | None = None, width: int = 200) -> Array:
    """Titled pictures in a grid, each resized to `width`. Titles should be plain ASCII."""
    cells = [
        as_picture(resize_labels(p, (max(round(len(p) * width / p.shape[1]), 1), width)))
        for p in pictures.values()
    ]
    columns = columns or len(cells)
    step_x, step_y = width + _GAP, max(map(len, cells)) + _TITLE_HEIGHT + _GAP
    sheet = Image.new("RGB", (columns * step_x + _GAP, -(-len(cells) // columns) * step_y), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for index, (title, cell) in enumerate(zip(pictures, cells)):
        left, top = index % columns * step_x + _GAP, index // columns * step_y
        pen.text((left, top + 3), title, fill="black", font=font)
        sheet.paste(Image.fromarray(cell), (left, top + _TITLE_HEIGHT))
    return np.asarray(sheet)
