"""One integer for each pixel of a mask, whether it stores ids, palette indices or colours."""

from dataclasses import replace

import numpy as np

from refimpl.arrays import Ints
from refimpl.errors import InputError
from refimpl.files.images.picture import Picture
from refimpl.files.masks.legend import Colour
from refimpl.files.reading import PathLike

_TRANSPARENT = -(2**31)


def with_whole_numbers(picture: Picture, path: PathLike) -> Picture:
    """The picture with (H, W) integers or bools, or with (H, W, 3) colours of 8 bits."""
    samples = picture.samples
    if samples.ndim == 3 and samples.shape[2] != 3:
        raise InputError(
            f"{path}: has {samples.shape[2]} bands; save one band of class ids, or RGB colours"
        )
    if samples.dtype.kind == "f" and not (samples == np.rint(samples)).all():
        raise InputError(f"{path}: has fractions or NaN; save a whole number for each class")
    if samples.itemsize > 2 or samples.dtype.kind == "f":
        if not _TRANSPARENT < float(samples.min()) <= float(samples.max()) < 2**31:
            raise InputError(f"{path}: has ids past the limit of {2**31 - 1:,}; renumber them")
        samples = samples.astype(np.int32, copy=False)
    if samples.ndim == 3 and samples.dtype != np.uint8:
        if samples.dtype == np.uint16 and not (samples % 257).any():  # 8 bits, stretched to 16
            samples = (samples >> 8).astype(np.uint8)
        elif samples.min() >= 0 and samples.max() <= 255:
            samples = samples.astype(np.uint8)
        elif (samples == samples[..., :1]).all():
            samples = samples[..., 0]
        else:
            raise InputError(f"{path}: has colours of over 8 bits; save 8-bit colours, or grey ids")
    return replace(picture, samples=samples)


def pixel_codes(picture: Picture, step: int = 1) -> Ints:
    """One integer for each pixel: its sample, or its colour as 0xRRGGBB."""
    codes = samples = picture.samples[::step, ::step]
    if samples.ndim == 3:
        codes = samples[..., 0].astype(np.int32)
        for channel in 1, 2:
            codes <<= 8
            codes |= samples[..., channel]
    elif samples.dtype == bool:
        codes = np.where(samples, np.uint8(255), np.uint8(0))
    if picture.alpha is None or picture.alpha.all():
        return codes
    return np.where(picture.alpha[::step, ::step] == 0, _TRANSPARENT, codes.astype(np.int32))


def readings(code: int, picture: Picture) -> tuple[int | None, Colour | None]:
    """A code as an id and as a colour."""
    if code == _TRANSPARENT:
        return None, None
    if picture.palette is not None:
        red, green, blue, alpha = picture.palette[code].tolist()
        return code, (red, green, blue) if alpha else None
    if picture.samples.ndim == 2:
        return code, (code, code, code)
    red, green, blue = code.to_bytes(3)
    return red if red == green == blue else None, (red, green, blue)
