"""What all views share: a picture that notebooks show, and the names and colours of classes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Self

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints, Shape, record
from refimpl.errors import InputError
from refimpl.imaging.drawing import Colour, display_colour

Names = Sequence[str] | Mapping[str, Colour] | None
"""A name for each class, by increasing id. A mapping also gives each its colour."""

PANEL = 220  # the width of a panel, so that four fit across a page
SMALLEST_SHOWN = 0.005  # a smaller probability would print as 0.00
MARK, BLACK, WHITE, GREY = (255, 0, 160), (0, 0, 0), (255, 255, 255), (150, 150, 150)


class View(ABC):
    """`print` gives it as text. As a notebook cell's last line, it shows its picture."""

    @abstractmethod
    def picture(self) -> Image.Image:
        """A Pillow image, to `show` or `save`."""

    def _repr_png_(self) -> bytes:
        file = BytesIO()
        self.picture().save(file, "PNG")
        return file.getvalue()


@record
class ClassPalette:
    """The names and colours of the labels 0 to K - 1."""

    names: list[str]
    colours: Array  # uint8 (K, 3)

    @classmethod
    def of(cls, ids: Ints, names: Names = None) -> Self:
        if names is None:
            names = [f"class {each}" for each in ids]
        if isinstance(names, str) or len(set(names)) != len(ids) or len(names) != len(ids):
            raise InputError(f"give {len(ids)} different names, for the classes {ids.tolist()}")
        if isinstance(names, Mapping):
            return cls(list(names), np.array(list(names.values()), np.uint8))
        return cls(list(names), np.array([display_colour(int(each)) for each in ids], np.uint8))

    def __getitem__(self, labels: Ints) -> Self:
        return type(self)([self.names[label] for label in labels], self.colours[labels])

    @property
    def legend(self) -> dict[str, Colour]:
        return {name: tuple(colour) for name, colour in zip(self.names, self.colours.tolist())}

    @property
    def blend_legend(self) -> dict[str, Colour]:
        """For pictures of distributions, in which the classes' colours are mixed."""
        red, green, blue = self.colours.mean(axis=0).round().astype(int).tolist()
        return self.legend | {"all equally likely": (red, green, blue)}

    def in_words(self, distribution: Floats, most: int = 4) -> str:
        """The likeliest classes of a distribution (K,).

        >>> classes = ClassPalette.of(np.arange(3), ["sky", "hill", "ball"])
        >>> classes.in_words(np.array([0.25, 0, 0.75]))
        'ball 0.75, sky 0.25'
        """
        likeliest = np.argsort(-distribution, kind="stable")[:most]
        shown = [label for label in likeliest if distribution[label] >= SMALLEST_SHOWN]
        return ", ".join(f"{self.names[label]} {distribution[label]:.2f}" for label in shown)


def checked_index(name: str, index: int, count: int) -> int:
    if index not in range(count):
        raise InputError(f"there is no {name} {index!r}; choose from 0 to {count - 1}")
    return int(index)


def working_pixel(row: int, column: int, shape: Shape, working: Shape) -> tuple[int, int]:
    """Where a pixel of an image of `shape` lies, once a method has resized that to `working`."""
    row, column = checked_index("row", row, shape[0]), checked_index("column", column, shape[1])
    return int((row + 0.5) * working[0] / shape[0]), int((column + 0.5) * working[1] / shape[1])
