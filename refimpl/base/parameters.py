"""Parameter tables. One declaration gives a default, its check, and its command-line flag."""

import math
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from refimpl.errors import InputError


@dataclass(frozen=True)
class Rule:
    """What a parameter means, and which values make sense for it."""

    meaning: str
    kind: type  # int, float, bool, str, or tuple for several of `choices`
    low: float = 0
    high: float = math.inf
    odd: bool = False
    choices: tuple[Any, ...] = ()

    def allows(self, value: Any) -> bool:
        if self.kind is tuple:
            return isinstance(value, tuple | list) and all(v in self.choices for v in value)
        if self.choices or self.kind is bool:
            return value in (self.choices or (False, True))
        is_number = isinstance(value, Integral if self.kind is int else Real)
        return is_number and self.low <= value <= self.high and (not self.odd or value % 2 == 1)

    def __str__(self) -> str:
        if self.choices or self.kind is bool:
            listing = ", ".join(map(repr, self.choices or (False, True)))
            return f"a list of some of {listing}" if self.kind is tuple else f"one of {listing}"
        number = (
            "an odd number" if self.odd else "a whole number" if self.kind is int else "a number"
        )
        bounded = self.high < math.inf
        return f"{number} from {self.low} " + (f"to {self.high}" if bounded else "up")


def setting(default: Any, meaning: str, kind: type | None = None, **limits: Any) -> Any:
    """Declare a parameter. One whose default is None may stay None, and needs its `kind`."""
    rule = Rule(meaning, kind or type(default), **limits)
    return field(default=default, metadata={"rule": rule})


@dataclass(kw_only=True)
class Estimator:
    """The base of every estimator: its parameters are checked when it is made."""

    seed: int = setting(0, "seed of all random draws")

    def __post_init__(self) -> None:
        for name, (default, rule) in self.rules().items():
            value = getattr(self, name)
            if value is None and default is None:
                continue
            if not rule.allows(value):
                raise InputError(f"{name} is {value!r}; give {rule} ({rule.meaning})")
            setattr(self, name, rule.kind(value))  # a plain Python value, fit for JSON

    @classmethod
    def rules(cls) -> dict[str, tuple[Any, Rule]]:
        """Each parameter's default and rule."""
        return {f.name: (f.default, f.metadata["rule"]) for f in fields(cls) if f.metadata}

    def settings(self) -> dict[str, Any]:
        """The parameters, as keyword arguments that would make this estimator again."""
        return {name: getattr(self, name) for name in self.rules()}
