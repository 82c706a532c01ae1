"""One mask file as it is stored, before anyone decides what its values mean."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from refimpl.arrays import Ints
from refimpl.errors import MAX_CLASSES, InputError
from refimpl.files.images.decoding import read_picture
from refimpl.files.images.picture import Picture
from refimpl.files.masks.blends import count_blends, stray_error
from refimpl.files.masks.codes import pixel_codes, readings, with_whole_numbers
from refimpl.files.masks.instances import instance_error, is_instance_mask
from refimpl.files.masks.legend import Colour
from refimpl.files.reading import PathLike

Value: TypeAlias = int | Colour | None
"""What a pixel of a mask holds: an id, a colour, or None if it is transparent."""

_MAX_VALUES = 2 * MAX_CLASSES  # leaves room for values that are unlabelled
_FEW_VALUES = 20  # so few may all be classes, and none can be called a stray
_SAMPLED_SIDE = 500
_OFF_GREY = 8  # how far the palettes of GIF encoders stray from black and white


@dataclass(frozen=True)
class StoredMask:
    """The distinct values of a mask, and its pixels as runs, so that thousands fit in memory.

    The lists have an item for each distinct value: its reading as an id (None for a colour that
    is not grey), as a colour (None if transparent), its pixels, and how many of them look like a
    blend of their neighbours.
    """

    path: PathLike
    encoding: str
    ids: list[int | None]
    colours: list[Colour | None]
    pixels: list[int]
    blends: list[int]
    has_instances: bool
    shape: tuple[int, ...]
    run_values: Ints
    run_lengths: Ints

    def values(self, by_colour: bool) -> list[Value]:
        """The distinct values, read as colours or as ids."""
        return [*self.colours] if by_colour else [*self.ids]

    def decode(self, labels: Ints) -> Ints:
        """The (H, W) mask, given a label for each distinct value."""
        return np.repeat(labels[self.run_values], self.run_lengths).reshape(self.shape)


def read_stored_mask(path: PathLike) -> StoredMask:
    """Refuses lossy files, and those with far too many values."""
    picture = with_whole_numbers(read_picture(path), path)
    # A sample comes first, so that a photograph is turned away before it costs time or memory.
    sample = pixel_codes(picture, step=1 + int(picture.samples.size**0.5) // _SAMPLED_SIDE)
    _refuse_strays(path, picture, sample, sample)
    codes = pixel_codes(picture)
    flat = codes.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    _refuse_strays(path, picture, flat[starts], codes)
    distinct = np.unique(flat[starts])
    run_values = np.searchsorted(distinct, flat[starts]).astype(np.uint16)
    run_lengths = np.diff(starts, append=flat.size).astype(np.int32)
    ids, colours = map(list, zip(*(readings(code, picture) for code in distinct.tolist())))
    if picture.palette is not None:
        colours = _black_and_white(colours)
    shades = np.array([colour or (0, 0, 0) for colour in colours])
    return StoredMask(
        path,
        _encoding(picture, colours),
        ids,
        colours,
        np.bincount(run_values, run_lengths).astype(int).tolist(),
        count_blends(codes, distinct, shades),
        is_instance_mask(codes, distinct),
        codes.shape,
        run_values,
        run_lengths,
    )


def read_region_ids(path: PathLike) -> Ints:
    """A label image as (H, W) integers, one for each of its ids or colours, however many."""
    picture = with_whole_numbers(read_picture(path), path)
    codes = pixel_codes(picture)
    if picture.lossy:
        _refuse_strays(path, picture, codes, codes)
    if 2 * np.count_nonzero(codes[:, 1:] != codes[:, :-1]) > codes.size:
        raise InputError(f"{path}: is a photograph, not a label image; give each region one value")
    return codes


def _black_and_white(colours: list[Colour | None]) -> list[Colour | None]:
    """The colours of a binary GIF, such as (4, 2, 4) and (252, 254, 252), as they were meant."""
    meant: list[Colour | None] = []
    for colour in colours:
        is_off_black = colour and not is_grey(colour) and max(colour) <= _OFF_GREY
        is_off_white = colour and not is_grey(colour) and min(colour) >= 255 - _OFF_GREY
        meant.append((0, 0, 0) if is_off_black else (255, 255, 255) if is_off_white else colour)
    is_binary = set(meant) <= {(0, 0, 0), (255, 255, 255)} and len(set(meant)) == len(meant)
    return meant if is_binary else colours


def _encoding(picture: Picture, colours: list[Colour | None]) -> str:
    if picture.palette is not None:
        return "palette"
    if picture.samples.ndim == 2:
        return "1-bit" if picture.samples.dtype == bool else "grey"
    return "grey as rgb" if all(map(is_grey, colours)) else "colour"


def is_grey(colour: Colour | None) -> bool:
    """Whether a colour has no hue."""
    return colour is None or len(set(colour)) == 1


def _refuse_strays(path: PathLike, picture: Picture, values: Ints, codes: Ints) -> None:
    """`values` has each of the (H, W) `codes` at least once."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _MAX_VALUES and not picture.lossy:
        return
    rarest = [readings(code, picture) for code in distinct[np.argsort(counts)[:3]].tolist()]
    strays = [colour if label is None else label for label, colour in rarest]
    if picture.lossy and len(distinct) <= _FEW_VALUES:
        raise InputError(
            f"{path}: has {picture.lossy} compression, which can change a mask's values; "
            "export the original mask as PNG"
        )
    if picture.lossy:
        raise stray_error(path, strays, f"{picture.lossy} compression has changed its values")
    if is_instance_mask(codes, distinct):
        raise instance_error(path, len(distinct))
    raise stray_error(
        path,
        strays,
        f"it has at least {len(distinct):,} values, past the limit of {MAX_CLASSES} classes: "
        "it may be a photograph, or compressed with loss",
    )
