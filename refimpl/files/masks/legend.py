"""What the ids of a mask mean, and how to write them as the user's own masks were written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints
from refimpl.errors import InputError
from refimpl.files.images import save_picture
from refimpl.files.reading import PathLike
from refimpl.imaging.drawing import display_colour, paint

Colour: TypeAlias = tuple[int, int, int]

ENCODINGS = "grey", "grey as rgb", "1-bit", "palette", "colour"


@dataclass(frozen=True)
class Legend:
    """The classes, by increasing id, each with a name and a colour.

    `shares` holds each class's share of the pixels in the masks that were read, and `ignored`
    the share of each value that was taken as unlabelled.
    """

    ids: tuple[int, ...]
    names: tuple[str, ...]
    colours: tuple[Colour, ...]
    encoding: str = "grey"
    shares: tuple[float, ...] = ()
    ignored: dict[str, float] = field(default_factory=dict)

    @classmethod
    def from_ids(cls, ids: Iterable[int]) -> "Legend":
        """The legend of plain ids, which are written as grey levels.

        >>> Legend.from_ids([7, 3]).names
        ('3', '7')
        """
        ordered = tuple(sorted({int(label) for label in ids}))
        return cls(ordered, tuple(map(str, ordered)), tuple(map(display_colour, ordered)))

    def to_json(self) -> dict[str, Any]:
        """A dict that `json.dumps` takes. Model files hold these keys, so they never change."""
        return {
            "ids": self.ids,
            "names": self.names,
            "colours": self.colours,
            "encoding": self.encoding,
            "shares": self.shares,
            "ignored": self.ignored,
        }

    @classmethod
    def from_json(cls, data: Any) -> "Legend":
        """The inverse of `to_json`."""
        try:
            ids = tuple(map(int, data["ids"]))
            colours = tuple((r, g, b) for r, g, b in map(bytes, map(tuple, data["colours"])))
            names, shares = tuple(map(str, data["names"])), tuple(map(float, data["shares"]))
            in_step = list(ids) == sorted(set(ids)) and len(ids) == len(names) == len(colours)
            if not (ids and in_step and data["encoding"] in ENCODINGS):
                raise ValueError("the fields disagree")
            return cls(ids, names, colours, data["encoding"], shares, dict(data["ignored"]))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError("the model's legend is damaged; train the model again") from error

    @property
    def suffix(self) -> str:
        """The suffix for written masks: `.png`, unless the ids need more than its 16 bits."""
        return ".tif" if self.encoding != "colour" and self.ids[-1] > 65535 else ".png"

    def name(self, label: int) -> str:
        """The name of the class with this id."""
        return self.names[self.ids.index(label)]

    def describe(self) -> str:
        """A line for each class, with its share of the pixels, and one on what is ignored."""
        width = max(map(len, self.names))
        lines = [f"{len(self.ids)} classes:"]
        for name, share in zip(self.names, self.shares):
            lines.append(f"  {name:<{width}} {share:7.2%}{'' if share else '  (in no mask)'}")
        return "\n".join([*lines, self.describe_ignored()])

    def describe_ignored(self) -> str:
        """One line with each value that was taken as unlabelled, and its share of the pixels."""
        ignored = "; ".join(f"{value} ({share:.2%})" for value, share in self.ignored.items())
        return f"unlabelled: {ignored or 'nothing'}"

    def spread(self, probabilities: Floats, ids: Ints) -> Floats:
        """Probabilities (..., len(ids)) with a channel for every class, and 0 for the others."""
        if len(ids) == len(self.ids):
            return probabilities
        spread = np.zeros((*probabilities.shape[:-1], len(self.ids)), probabilities.dtype)
        spread[..., np.searchsorted(self.ids, ids)] = probabilities
        return spread

    def paint(self, labels: Ints) -> Array:
        """(H, W) ids as (H, W, 3) uint8 colours. Anything that is not a class is black."""
        positions = np.searchsorted(self.ids, labels).clip(max=len(self.ids) - 1)
        positions[np.take(self.ids, positions) != labels] = -1
        return paint(positions, np.array(self.colours))

    def write(self, path: PathLike, labels: Ints) -> None:
        """Write (H, W) class ids atomically, encoded as the training masks were."""
        if not np.isin(labels, self.ids).all():
            raise InputError(f"{path}: some ids are not classes of the legend; write only those")
        if self.encoding != "colour" and not 0 <= self.ids[0] <= self.ids[-1] < 2**31:
            raise InputError(f"{path}: no picture holds these ids; use ids from 0 to {2**31 - 1}")
        if self.suffix == ".tif" and not str(path).lower().endswith((".tif", ".tiff")):
            raise InputError(f"{path}: ids above 65535 need a TIFF; end the name with .tif")
        save_picture(path, self._encode(labels))

    def _encode(self, labels: Ints) -> Image.Image:
        if self.encoding == "colour":
            return Image.fromarray(self.paint(labels))
        if self.encoding == "1-bit":
            return Image.fromarray(labels != 0)
        if self.ids[-1] > 255:
            return Image.fromarray(labels.astype(np.int32 if self.suffix == ".tif" else np.uint16))
        image = Image.fromarray(labels.astype(np.uint8))
        if self.encoding == "palette":  # all 256 entries, or Pillow would renumber them
            image.putpalette(self.paint(np.arange(256)).tobytes())
        return image.convert("RGB") if self.encoding == "grey as rgb" else image
