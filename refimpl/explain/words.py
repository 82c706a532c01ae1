"""Split tests in words, and in the units of the image rather than those of the canvas."""

from typing import Self

import numpy as np

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.forest.splits import ABSOLUTE_DIFFERENCE, DIFFERENCE, DISTANCE, SUM, VALUE, SplitTests


@record
class ChannelUnits:
    """What a canvas's channels measure. A stored value v stands for `zero + step * v`."""

    names: list[str]
    zero: Floats  # (C,)
    step: Floats  # (C,)
    has_places: bool = True  # false for descriptors, which have no neighbours to probe

    @classmethod
    def named(cls, names: list[str], has_places: bool = True) -> Self:
        """Channels whose values are shown as they are stored."""
        return cls(names, np.zeros(len(names)), np.ones(len(names)), has_places)

    def __add__(self, other: Self) -> Self:
        zero, step = np.append(self.zero, other.zero), np.append(self.step, other.step)
        return type(self)(self.names + other.names, zero, step)

    def question(self, test: SplitTests) -> str:
        """One test. The samples for which it holds go right.

        >>> test = SplitTests(DIFFERENCE, np.array([-1, 2, 0]), np.array([0, 0, 0]), 0, 40)
        >>> ChannelUnits(["L"], zero=np.array([10]), step=np.array([0.5])).question(test)
        'L[1 up, 2 right] - L[here] >= 20'
        """
        a, b, channel = self._probe(test.first), self._probe(test.second), test.first[2]
        bias = self.zero[channel] + self.step[channel] * test.bias
        response = {
            VALUE: a,
            SUM: f"{a} + {b}",
            DIFFERENCE: f"{a} - {b}",
            ABSOLUTE_DIFFERENCE: f"|{a} - {b}|",
            DISTANCE: f"|{a} {'+' if bias < 0 else '-'} {_number(abs(bias))}|",
        }[int(test.kind)]
        return f"{response} >= {self.amount(test, test.threshold)}"

    def amount(self, test: SplitTests, response: Array) -> str:
        """A response or a threshold. A sum has the channel's zero twice, and a difference not."""
        zeros, channel = {VALUE: 1, SUM: 2}.get(int(test.kind), 0), test.first[2]
        return _number(zeros * self.zero[channel] + self.step[channel] * response)

    def _probe(self, probe: Ints) -> str:
        row, column, channel = probe.tolist()
        if not self.has_places:
            return self.names[channel]
        steps = [(row, "down" if row > 0 else "up"), (column, "right" if column > 0 else "left")]
        place = ", ".join(f"{abs(count)} {direction}" for count, direction in steps if count)
        return f"{self.names[channel]}[{place or 'here'}]"


def _number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
