"""Marks on pictures, and small charts."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from refimpl.arrays import Array, Bools, Floats
from refimpl.explain.view import MARK, PANEL, ClassPalette
from refimpl.imaging.drawing import FONT_SIZE, GAP, LINE_HEIGHT, Colour, at_width, blank

Place = tuple[float, float] | Array  # (row, column), in the pixels of the picture as it was given

LEFT_OUT = 255, 248, 215  # the tint of what is not in a spotlight
MOST_BARS = 8  # more would not fit beside a picture


class Overlay:
    """A picture at `width`, to draw on in its own rows and columns."""

    def __init__(self, picture: Array, width: int = PANEL) -> None:
        enlarged = at_width(picture, width)
        self.zoom = width / picture.shape[1]
        self.sheet, self.pen = blank(width, len(enlarged))
        self.sheet.paste(Image.fromarray(enlarged))

    @property
    def array(self) -> Array:
        return np.asarray(self.sheet)

    def dot(self, place: Place, colour: Colour = MARK, radius: float = 3) -> None:
        _dot(self.pen, *self._xy(place), colour, radius)

    def line(self, *places: Place, colour: Colour = MARK, width: int = 2) -> None:
        self.pen.line([self._xy(place) for place in places], colour, width)

    def square(self, centre: Place, side: float, colour: Colour = MARK) -> None:
        (x, y), half = self._xy(centre), side * self.zoom / 2
        self.pen.rectangle((x - half, y - half, x + half, y + half), outline=colour, width=2)

    def text(self, place: Place, text: str) -> None:
        xy = self._xy(place)
        self.pen.text(xy, text, "black", anchor="mm", stroke_width=2, stroke_fill="white")

    def _xy(self, place: Place) -> tuple[float, float]:
        return float((place[1] + 0.5) * self.zoom), float((place[0] + 0.5) * self.zoom)


def faded(picture: Array) -> Array:
    """A picture (H, W, 3) in pale greys, for marks to stand out on."""
    return np.repeat(223 + picture.mean(axis=2, keepdims=True) / 8, 3, axis=2).astype(np.uint8)


def spotlight(picture: Array, member: Bools) -> Array:
    """A picture in which all but the members are faded, and tinted, as grey would hide in grey."""
    tinted = (faded(picture) * (np.array(LEFT_OUT) / 255)).astype(np.uint8)
    return np.where(member[..., None], picture, tinted)


def bars(distribution: Floats, classes: ClassPalette) -> Array:
    """A bar for each class of a distribution (K,), or for the likeliest if there are many."""
    shown = np.sort(np.argsort(-distribution, kind="stable")[:MOST_BARS])
    if len(distribution) > MOST_BARS:
        shown = shown[distribution[shown] > 0]
    step, left, longest = LINE_HEIGHT + GAP, 70, PANEL - 105
    sheet, pen = blank(PANEL, len(shown) * step + GAP)
    for row, label in enumerate(shown):
        top, end = GAP + row * step, left + float(distribution[label]) * longest
        pen.text((left - 6, top), classes.names[label], "black", anchor="ra")
        pen.rectangle((left, top, end, top + LINE_HEIGHT), tuple(classes.colours[label].tolist()))
        pen.text((end + 4, top), f"{distribution[label]:.2f}", "black")
    return np.asarray(sheet)


def scatter(x: Floats, y: Floats, labelled: Mapping[str, int]) -> Array:
    """Points between their least and greatest values. `labelled` names some by their index."""
    left, top, side = 36, 12, PANEL - 48
    sheet, pen = blank(PANEL, PANEL)
    pen.rectangle((left - 5, top - 5, left + side + 5, top + side + 5), outline="grey")
    across = left + side * (x - x.min()) / (np.ptp(x) or 1)
    down = top + side * (y.max() - y) / (np.ptp(y) or 1)
    for column, row in zip(across.tolist(), down.tolist()):
        _dot(pen, column, row, (90, 120, 200), 1)
    for order, index in enumerate(dict.fromkeys(labelled.values())):
        name = " ".join(name for name, same in labelled.items() if same == index)
        column, row = float(across[index]), float(down[index])
        _dot(pen, column, row, MARK, 3)
        inward, anchor = (-6, "rm") if column > left + side / 2 else (6, "lm")
        place = column + inward, row + (0 if order else FONT_SIZE)  # the best often lie together
        pen.text(place, name, "black", anchor=anchor, stroke_width=2, stroke_fill="white")
    pen.text((left - 5, top + side + 8), f"{x.min():.2f}", "black")
    pen.text((left + side + 5, top + side + 8), f"{x.max():.2f}", "black", anchor="ra")
    pen.text((left - 8, top + side), f"{y.min():.2f}", "black", anchor="rm")
    pen.text((left - 8, top), f"{y.max():.2f}", "black", anchor="rm")
    return np.asarray(sheet)


def _dot(pen: ImageDraw.ImageDraw, x: float, y: float, colour: Colour, radius: float) -> None:
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
