"""The parameters of an estimator. One declaration gives a default, a meaning and a check."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from refimpl.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """What a parameter means, and which values make sense for it."""

    default: Any
    meaning: str
    kind: type  # int, float, bool, str, or tuple for several numbers or `choices`
    low: float = 0
    high: float = math.inf
    odd: bool = False
    choices: tuple[Any, ...] = ()
    check: Callable[[Any], None] | None = None  # raises for what the limits above cannot express

    def checked(self, name: str, value: Any) -> Any:
        """The value as a plain Python one, fit for JSON, or an error that says what would do."""
        if value is None and self.default is None:
            return None
        if not self._allows(value):
            raise InputError(f"{name} is {value!r}; give {self._wanted()} ({self.meaning})")
        if self.check is not None:
            self.check(value)
        if self.kind is tuple and not self.choices:
            return tuple(map(float, value))
        return self.kind(value)

    def _allows(self, value: Any) -> bool:
        if self.kind is tuple:
            item = replace(self, kind=float)
            is_list = isinstance(value, tuple | list) or np.ndim(value) == 1
            return is_list and all(map(item._allows, value))
        if self.choices or self.kind is bool:
            return np.isscalar(value) and value in (self.choices or (False, True))
        is_number = isinstance(value, Integral if self.kind is int else Real)
        return is_number and self.low <= value <= self.high and (not self.odd or value % 2 == 1)

    def _wanted(self) -> str:
        if self.choices or self.kind is bool:
            listing = ", ".join(map(repr, self.choices or (False, True)))
            return f"a list of some of {listing}" if self.kind is tuple else f"one of {listing}"
        number = "a whole number" if self.kind is int else "a number"
        number = "a list of numbers" if self.kind is tuple else number
        upper = f"to {self.high}" if self.high < math.inf else "up"
        return f"{'an odd number' if self.odd else number} from {self.low} {upper}"


def parameter(default: Any, meaning: str, kind: type | None = None, **limits: Any) -> Any:
    """Declare a parameter. One whose default is None may stay None, and needs its `kind`."""
    declared = Parameter(default, meaning, kind or type(default), **limits)
    return field(default=default, metadata={"parameter": declared})


@dataclass(kw_only=True, eq=False)
class Estimator:
    """The base of all six methods. A parameter is checked whenever it is set."""

    seed: int = parameter(0, "seed of all random draws")
    rgba: bool = parameter(True, "an array of four channels is RGBA, and not four bands")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.parameters():
            value = self.parameters()[name].checked(name, value)
        super().__setattr__(name, value)

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        """The declaration of each parameter, by name."""
        return {f.name: f.metadata["parameter"] for f in fields(cls) if f.metadata}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The keyword arguments that would make this estimator again, as in scikit-learn."""
        return {name: getattr(self, name) for name in self.parameters()}

    def set_params(self, **values: Any) -> Self:
        """Set all of the given parameters or, if one is wrong, none."""
        declared = self.parameters()
        for name, value in values.items():
            if name not in declared:
                raise InputError(f"{name} is no parameter; choose from {', '.join(declared)}")
            declared[name].checked(name, value)
        for name, value in values.items():
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # only scikit-learn calls this

        # Not a "classifier", whose folds would be stratified: here one sample is a whole image.
        return Tags(estimator_type=None, target_tags=TargetTags(required=True))
