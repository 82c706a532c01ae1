"""What counts as the same answer. Each rule holds what is expected, and verifies an array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints

TOLERANCE = {"float64": 1e-10, "float32": 1e-5}
# The share of raw squares in a scale: room for uncentred sums in float64, but not in float32.
UNCENTRED = 1e-4
LISTED = 12  # a message spells out no more values than this


class Mismatch(AssertionError):
    """An answer is wrong. The message says where."""


@dataclass(frozen=True)
class Exact:
    value: Array

    def verify(self, got: Array) -> None:
        if (wrong := got != self.value).any():
            worst = _element(got, self.value, wrong.argmax())
            raise Mismatch(f"{worst}; {wrong.sum()} of {wrong.size} differ")


@dataclass(frozen=True)
class Close:
    """Floats agree within `scale` times the tolerance of the coarser of the two types.

    `slack` is added where the reference itself jumps on a rounding, as at the edge of a bin.
    """

    value: Floats
    scale: Floats | float = 1.0
    slack: Floats | float = 0.0

    def tolerance(self, precision: str) -> Floats:
        coarser = max(TOLERANCE[precision], TOLERANCE[precision_of(self.value)])
        return np.multiply(coarser, self.scale) + self.slack

    def verify(self, got: Floats) -> None:
        with np.errstate(all="ignore"):  # equal infinities are no error, and NaN is the worst
            error = np.where(got == self.value, 0, np.abs(got - self.value))
            allowed = np.broadcast_to(self.tolerance(precision_of(got)), error.shape)
            excess = np.where(error <= allowed, 0, error / allowed)
        if excess.any():
            worst = excess.argmax()
            message = f"{_element(got, self.value, worst)} ± {allowed.flat[worst]:.1e}"
            if (error <= self.tolerance("float32")).all():
                message += " (close enough for float32: return that type, or pass float32=True)"
            raise Mismatch(message)


@dataclass(frozen=True)
class Partition:
    """The same groups, however they are numbered."""

    value: Ints  # (N,)

    def verify(self, got: Ints) -> None:
        together = self.value[:, None] == self.value
        for i, j in np.argwhere(together != (got[:, None] == got))[:1]:
            where = "one group" if together[i, j] else "different groups"
            raise Mismatch(f"elements {i} and {j} are {got[i]} and {got[j]}, but belong in {where}")


@dataclass(frozen=True)
class OneOf:
    """Any of several answers, between which rounding may decide."""

    value: Ints  # (answers, ...)

    def verify(self, got: Ints) -> None:
        if not any(np.array_equal(got, answer) for answer in self.value):
            if got.size > LISTED:
                Exact(self.value[0]).verify(got)
            raise Mismatch(f"got {got}, expected {' or '.join(map(str, self.value[:LISTED]))}")


@dataclass(frozen=True)
class NearlyBest:
    """Each element is a choice among K. An index tells no precision, so float32's holds."""

    value: Ints  # (...)
    allowed: Bools  # (..., K)

    @classmethod
    def of(cls, value: Ints, scores: Floats, scale: Floats | float) -> Self:
        enough = scores.max(axis=-1) - TOLERANCE["float32"] * scale
        return cls(value, scores >= enough[..., None])

    def verify(self, got: Ints) -> None:
        is_choice = np.isin(got, range(self.allowed.shape[-1]))
        choice = np.where(is_choice, got, 0).astype(np.intp)[..., None]
        good = is_choice & np.take_along_axis(self.allowed, choice, axis=-1)[..., 0]
        Exact(np.where(good, got, self.value)).verify(got)


@dataclass(frozen=True)
class Judged:
    """There are too many right answers to list, and a function tells them from the wrong."""

    verify: Callable[[Array], None]


Rule = Exact | Close | Partition | OneOf | NearlyBest | Judged


def precision_of(values: Array) -> str:
    """The tolerance that values are held to. float16 has none of its own."""
    dtype = np.asarray(values).dtype
    return "float32" if dtype.kind == "f" and dtype.itemsize < 8 else "float64"


def nearly_best(scores: Floats, scale: Floats | float) -> Ints:
    """The choices that may pass for the argmax. An index tells no precision, so float32's holds."""
    return np.flatnonzero(scores >= scores.max() - TOLERANCE["float32"] * scale)


def at_most(low: Floats | float, high: Floats | float, scale: Floats | float = 1.0) -> None:
    """Verify that low ≤ high, but for rounding."""
    Close(np.minimum(low, high), scale).verify(np.asarray(low))


def _element(got: Array, expected: Array, index: int | np.integer) -> str:
    got, expected = np.broadcast_arrays(got, expected)
    place = [int(i) for i in np.unravel_index(index, got.shape)]
    at = f"at {place}: " if place else ""
    return f"{at}got {got.flat[index]!s}, expected {expected.flat[index]!s}"
