"""Tell a mask with an id for each object from one with an id for each class."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Bools, Ints
from refimpl.errors import InputError, setting
from refimpl.files.reading import PathLike

MOST_IDS = 100  # no one picture shows more classes than this, each in a single place
_IDS_TESTED = 20
_SHARE_OF_BLOBS = 0.8  # some objects are cut in two by others
_SMALLEST_OBJECT = 4  # in pixels; the values of a photograph are single pixels too


def is_instance_mask(codes: Ints, distinct: Ints) -> bool:
    """Whether (H, W) `codes`, whose values are `distinct`, has many ids that are one blob each."""
    if len(distinct) <= MOST_IDS:
        return False
    tested = distinct[np.linspace(0, len(distinct) - 1, _IDS_TESTED).astype(int)]
    return bool(np.mean([_is_one_blob(codes == code) for code in tested]) >= _SHARE_OF_BLOBS)


def instance_error(path: PathLike, count: int) -> InputError:
    """The message for an instance mask with `count` ids."""
    return InputError(
        f"{path}: is an instance mask, with {count:,} ids that are one object each; give all "
        f"objects of a class one id or, if these are classes, list them with "
        f"{setting('classes', 'FILE')}"
    )


def _is_one_blob(pixels: Bools) -> bool:
    rows = np.flatnonzero(pixels.any(axis=1))
    blobs, count = ndimage.label(pixels[rows[0] : rows[-1] + 1], np.ones((3, 3)))
    return bool(count == 1 and np.count_nonzero(blobs) >= _SMALLEST_OBJECT)
