"""Find the stray values that smoothing leaves along the borders of a mask."""

from collections.abc import Iterable

import numpy as np

from refimpl.arrays import Ints
from refimpl.errors import InputError
from refimpl.files.reading import PathLike

_MAX_PIXELS_TESTED = 1_000_000


def count_blends(codes: Ints, distinct: Ints, colours: Ints) -> list[int]:
    """For each of the sorted `distinct` values of (H, W) `codes`, how many pixels are blends.

    A blend differs from two opposite neighbours, and lies between them in each channel of its
    colour; `colours` is (len(distinct), 3). A thin line on a plain ground is no blend.

    >>> greys = np.array([0, 90, 200])
    >>> count_blends(np.array([[0, 90, 200, 0, 90, 0]]), greys, np.c_[greys, greys, greys])
    [0, 1, 0]
    """
    flat, is_blend = codes.ravel(), np.zeros(codes.size, bool)
    for step in 1, codes.shape[1]:
        changes = flat[step:] != flat[:-step]
        thin = np.flatnonzero(changes[step:] & changes[:-step])[:_MAX_PIXELS_TESTED] + step
        before, own, after = colours[
            np.searchsorted(distinct, flat[[thin - step, thin, thin + step]])
        ]
        is_blend[thin[((own - before) * (after - own) >= 0).all(axis=1)]] = True
    return np.bincount(np.searchsorted(distinct, flat[is_blend]), minlength=len(distinct)).tolist()


def stray_error(path: PathLike, strays: Iterable[object], cause: str) -> InputError:
    """The message for a mask with values that nobody meant as classes."""
    return InputError(
        f"{path}: has stray colours such as {' and '.join(map(spell, strays))}; {cause}; "
        "export masks as PNG with one flat colour for each class, and resize by nearest neighbour"
    )


def spell(value: object) -> str:
    """An id or a colour, as `ignore` and class files take it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return "transparent" if value is None else str(value)
