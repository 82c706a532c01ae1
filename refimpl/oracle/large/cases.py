"""A large case is a seed and some sizes, so it is short to write down and shrinks by size."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.random import RandomState  # unlike `Generator`, it draws the same on every NumPy

from refimpl.errors import InputError

# Fast code changes its ways at these lengths: vectors, tiles, buffers, and 8 or 16 bit indices.
# The last is twice 65,536, so that half of the samples still overflow 16 bits.
STEPS = 8, 16, 32, 64, 128, 256, 1024, 4096, 131_072
SHORT, MEDIUM, LONG = 320, 5000, 140_000  # how far an axis is pushed
WHOLE_VECTORS = 64, 256  # lengths that leave no remainder
ALL_AT_ONCE = 8, 16  # every axis passes these together
SWITCHES = "style", "faint"  # these choose a kind of input, and are no sizes

Sizes = Mapping[str, int]
Maker = Callable[..., Sequence[Any]]


class LargeCase(NamedTuple):
    seed: int
    sizes: Sizes  # those that are not the maker's usual ones
    probes: str = ""

    def __str__(self) -> str:
        return ",".join(f"{name}={n}" for name, n in {"seed": self.seed, **self.sizes}.items())


@dataclass(frozen=True)
class Large:
    """How to make an operation's large inputs, and which ones to make."""

    make: Maker  # takes a `RandomState`, then sizes by name, whose defaults are small
    limits: Sizes  # how far to push each size, while the others stay small
    named: Mapping[str, Sizes] = field(default_factory=dict)  # more cases, by what they probe
    styles: int = 1  # an answer that is one choice tells little, so it gets several inputs

    @property
    def usual(self) -> dict[str, int]:
        _, *sizes = inspect.signature(self.make).parameters.values()
        return {size.name: size.default for size in sizes}

    def cases(self, seed: int) -> list[LargeCase]:
        """Each size alone past each of `STEPS`, then all sizes together, then the named cases."""
        rng = RandomState(seed % 2**32)
        plans: list[tuple[Sizes, str]] = []
        for name, limit in self.limits.items():
            lengths = [_odd_above(step, limit, rng) for step in STEPS if step < limit]
            lengths += [length for length in WHOLE_VECTORS if length < limit]
            plans += [({name: length}, "") for length in sorted(lengths)]
        for step in ALL_AT_ONCE if len(self.limits) > 1 else []:
            plans.append(({n: _odd_above(step, most, rng) for n, most in self.limits.items()}, ""))
        plans += [(sizes, probes) for probes, sizes in self.named.items()]
        styles = [{"style": style} for style in range(self.styles)] if self.styles > 1 else [{}]
        return [
            LargeCase(int(rng.randint(10_000)), {**sizes, **style}, probes)
            for sizes, probes in plans
            for style in styles
        ]

    def values(self, case: LargeCase) -> Sequence[Any]:
        return self.make(RandomState(case.seed), **case.sizes)

    def smaller(self, case: LargeCase) -> Iterator[LargeCase]:
        """The case with one of its sizes lowered, the boldest steps first."""
        for name, size in case.sizes.items():
            step = 0 if name in SWITCHES else size - min(self.usual[name], size)
            while step:
                yield case._replace(sizes={**case.sizes, name: size - step})
                step //= 2

    def parse(self, text: str) -> LargeCase:
        """The case that prints as `text`, such as `seed=7,H=67`."""
        pairs = [part.partition("=")[::2] for part in text.split(",")]
        known = ["seed", *self.usual]
        if not all(name in known and n.isdecimal() and len(n) < 10 for name, n in pairs):
            raise InputError(f"{text!r} is no case; give whole numbers for {'=, '.join(known)}=")
        sizes = {name: int(n) for name, n in pairs}
        return LargeCase(sizes.pop("seed", 0), sizes)


def pushed(
    named: Mapping[str, Sizes] | None = None, styles: int = 1, **limits: int
) -> Callable[[Maker], Large]:
    """Turns a maker into a `Large`. The maker has the name of its operation."""
    return lambda make: Large(make, limits, named or {}, styles)


def _odd_above(step: int, limit: int, rng: RandomState) -> int:
    """An odd length up to a quarter above the step, so that seeds try different remainders."""
    room = min(step // 4, limit - step - 1)
    return step + int(rng.randint(room // 2, room + 1)) | 1
