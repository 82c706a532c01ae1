"""Arrays as pictures to look at: uint8 RGB, (H, W, 3)."""

import colorsys
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from refimpl.arrays import Array, Floats, Ints
from refimpl.imaging.colour import as_floats, has_white
from refimpl.imaging.resizing import resize_labels

Colour = tuple[int, int, int]

FONT_SIZE, LINE_HEIGHT = 13, 16  # in pixels
LETTER_WIDTH = 7  # a generous mean, so that a layout does not depend on the font's version
GAP = 8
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


def display_colour(label: int) -> Colour:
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


def dark_lines(edges: Floats) -> Floats:
    """A contour map as ink on paper, with its strongest contour black."""
    return 1 - edges / (edges.max() or 1)


def at_width(picture: Array, width: int) -> Array:
    """A picture of the same proportions, whose pixels are repeated or dropped, never mixed."""
    height = max(round(len(picture) * width / picture.shape[1]), 1)
    return as_picture(resize_labels(picture, (height, width)))


def blank(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """A white sheet, and a pen for it. The pen's font has ASCII only."""
    sheet = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(sheet)
    pen.font = ImageFont.load_default(FONT_SIZE)
    return sheet, pen


def panels(
    pictures: Mapping[str, Array],
    columns: int | None = None,
    width: int = 200,
    legend: Mapping[str, Colour] | None = None,
) -> Array:
    """Titled pictures in a grid, each resized to `width`. A title may have several lines."""
    cells = [(title.split("\n"), at_width(picture, width)) for title, picture in pictures.items()]
    columns = columns or len(cells)
    rows = []
    for start in range(0, len(cells), columns):
        row = cells[start : start + columns]
        top = max(len(lines) for lines, _ in row) * LINE_HEIGHT + GAP // 2
        height = top + max(len(cell) for _, cell in row) + GAP
        sheet, pen = blank(columns * (width + GAP) + GAP, height)
        for column, (lines, cell) in enumerate(row):
            left = GAP + column * (width + GAP)
            for index, line in enumerate(lines):
                pen.text((left, 2 + index * LINE_HEIGHT), line, "black")
            sheet.paste(Image.fromarray(cell), (left, top))
        rows.append(np.asarray(sheet))
    return with_legend(np.vstack(rows), legend or {})


def with_legend(picture: Array, legend: Mapping[str, Colour]) -> Array:
    """The picture, and below it a swatch of each colour with its name."""
    if not legend:
        return picture
    places, left, top, step = [], GAP, 0, LINE_HEIGHT + GAP // 2
    for name in legend:
        length = step + LETTER_WIDTH * len(name) + 2 * GAP
        if left > GAP and left + length > picture.shape[1]:
            left, top = GAP, top + step
        places.append((left, top))
        left += length
    sheet, pen = blank(picture.shape[1], top + step + GAP // 2)
    for (name, colour), (left, top) in zip(legend.items(), places):
        pen.rectangle((left, top + 2, left + FONT_SIZE, top + 2 + FONT_SIZE), colour, "black")
        pen.text((left + step, top), name, "black")
    return np.vstack([picture, np.asarray(sheet)])
