"""One mask file as it is stored, before anyone decides what its values mean."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from refimpl.arrays import Array, Ints
from refimpl.errors import MAX_CLASSES, InputError
from refimpl.files.images.decoding import Picture, read_picture
from refimpl.files.masks.blends import count_blends, stray_error
from refimpl.files.masks.legend import Colour
from refimpl.files.reading import PathLike

Value: TypeAlias = int | Colour | None
"""What a pixel of a mask holds: an id, a colour, or None if it is transparent."""

_MAX_VALUES = 2 * MAX_CLASSES  # leaves room for values that are unlabelled
_TRANSPARENT = -(2**31)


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
    """Refuses JPEG, and files with far too many values."""
    picture = read_picture(path)
    # A sample comes first, so that a photograph is turned away before it costs time or memory.
    step = 1 + int(picture.samples.size**0.5) // 500
    _refuse_strays(path, picture, _codes(picture, path, step))
    codes = _codes(picture, path)
    flat = codes.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    _refuse_strays(path, picture, flat[starts])
    distinct = np.unique(flat[starts])
    run_values = np.searchsorted(distinct, flat[starts]).astype(np.uint16)
    run_lengths = np.diff(starts, append=flat.size).astype(np.int32)
    pixels = np.bincount(run_values, run_lengths).astype(int).tolist()
    ids, colours = map(list, zip(*(_readings(code, picture) for code in distinct.tolist())))
    blends = count_blends(codes, distinct, np.array([colour or (0, 0, 0) for colour in colours]))
    encoding = _encoding(picture, colours)
    return StoredMask(
        path, encoding, ids, colours, pixels, blends, codes.shape, run_values, run_lengths
    )


def _codes(picture: Picture, path: PathLike, step: int = 1) -> Ints:
    """One integer for each pixel: its sample, or its colour as 0xRRGGBB."""
    samples = picture.samples[::step, ::step]
    if samples.ndim == 3:
        codes = _colour_codes(samples, path)
    elif samples.dtype == bool:
        codes = np.where(samples, np.uint8(255), np.uint8(0))
    elif samples.dtype.kind == "f":
        if not (np.abs(samples).max() < 2**31 and (samples == np.rint(samples)).all()):
            raise InputError(f"{path}: has fractions or NaN; save a whole number for each class")
        codes = samples.astype(np.int32)
    else:
        codes = samples
    if picture.alpha is None:
        return codes
    return np.where(picture.alpha[::step, ::step] == 0, _TRANSPARENT, codes.astype(np.int32))


def _colour_codes(samples: Array, path: PathLike) -> Ints:
    if samples.dtype == np.uint16:
        if (samples % 257 == 0).all():  # 8-bit colours, stretched to 16
            samples = samples >> 8
        elif (samples == samples[..., :1]).all():
            return -1 - samples[..., 0].astype(np.int32)  # ids, kept apart from 0xRRGGBB
        else:
            raise InputError(f"{path}: has 16-bit colours; save it as 8-bit colour, or as grey ids")
    codes = samples[..., 0].astype(np.int32)
    for channel in 1, 2:
        codes <<= 8
        codes |= samples[..., channel]
    return codes


def _readings(code: int, picture: Picture) -> tuple[int | None, Colour | None]:
    """A code as an id and as a colour."""
    if code == _TRANSPARENT:
        return None, None
    if picture.palette is not None:
        red, green, blue, alpha = picture.palette[code].tolist()
        return code, (red, green, blue) if alpha else None
    if picture.samples.ndim == 2:
        return code, (code, code, code)
    red, green, blue = code.to_bytes(3) if code >= 0 else [-1 - code] * 3
    return red if red == green == blue else None, (red, green, blue)


def _encoding(picture: Picture, colours: list[Colour | None]) -> str:
    if picture.palette is not None:
        return "palette"
    if picture.samples.ndim == 2:
        return "1-bit" if picture.samples.dtype == bool else "grey"
    return "grey as rgb" if all(map(is_grey, colours)) else "colour"


def is_grey(colour: Colour | None) -> bool:
    """Whether a colour has no hue."""
    return colour is None or len(set(colour)) == 1


def _refuse_strays(path: PathLike, picture: Picture, codes: Ints) -> None:
    distinct, counts = np.unique(codes, return_counts=True)
    if len(distinct) <= _MAX_VALUES and not picture.is_jpeg:
        return
    rarest = [_readings(code, picture) for code in distinct[np.argsort(counts)[:3]].tolist()]
    strays = [colour if label is None else label for label, colour in rarest]
    if picture.is_jpeg:
        raise stray_error(path, strays, "JPEG compression has changed its values")
    raise stray_error(
        path,
        strays,
        f"it has at least {len(distinct):,} values, past the limit of {MAX_CLASSES} classes: "
        "it may be a photograph, compressed with loss, or an id for each object",
    )
