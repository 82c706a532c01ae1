"""A row of the oracle's table: one function that a port may offer, and how it is checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

import numpy as np
from hypothesis.strategies import SearchStrategy

from refimpl.arrays import Array
from refimpl.oracle import reference
from refimpl.oracle.compare import Close, Exact, Rule
from refimpl.oracle.formulas import FORMULAS
from refimpl.oracle.large import LARGE
from refimpl.oracle.large.cases import Large
from refimpl.oracle.large.trees import BYTE_STEP

DTYPES = {"bool": np.bool_, "int": np.int64, "float": np.float64}


class Case(SimpleNamespace):
    """The arguments of one call, by name and in order."""


class Call(Protocol):
    def __call__(self, **changes: Any) -> Array:
        """The port's or the reference's answer to a case, with any of its arguments replaced."""


Comparison = Callable[[Call, Case], Rule]
"""Makes the rule for a case from the reference."""

Invariant = Callable[[Call, Case], None]
"""Raises `Mismatch` if the port breaks the law that the function is named for."""


def exact(reference: Call, case: Case) -> Rule:
    return Exact(reference())


def close(scale: Callable[[Case], float] | None = None) -> Comparison:
    """The tolerance grows with the result, or where terms cancel with a `scale` of their size."""

    def comparison(reference: Call, case: Case) -> Rule:
        value = reference()
        size = 1 + np.abs(value).max(where=np.isfinite(value), initial=0)
        return Close(value, scale(case) if scale else float(size))

    return comparison


class Type(NamedTuple):
    """`float[N,K]` is an array, and `float` a number."""

    dtype: type
    axes: list[str]

    @classmethod
    def parse(cls, text: str) -> "Type":
        kind, _, axes = text.rstrip("]").partition("[")
        return cls(DTYPES[kind], axes.split(",") if axes else [])


@dataclass(frozen=True)
class Operation:
    name: str  # of the function in `reference`, and in a port
    equations: Sequence[str]
    takes: str  # "name:type name:type"
    gives: str
    arguments: SearchStrategy[Sequence[Any]]
    edges: Mapping[str, Sequence[Any]]  # arguments, by what they probe
    comparison: Comparison = close()
    invariants: Sequence[Invariant] = ()
    byte_types: Mapping[str, type] = field(default_factory=dict)  # for a port of byte images

    @property
    def formula(self) -> str:
        """All that one must know to write the function."""
        return FORMULAS[self.name]

    @property
    def large(self) -> Large:
        return LARGE[self.name]

    @cached_property
    def parameters(self) -> dict[str, Type]:
        pairs = (parameter.split(":") for parameter in self.takes.split())
        return {name: Type.parse(text) for name, text in pairs}

    @property
    def strategy(self) -> SearchStrategy[dict[str, Any]]:
        """Valid arguments by name, for `@given`. Pass them in order: `f(*arguments.values())`."""
        return self.arguments.map(self.typed)

    @property
    def edge_cases(self) -> dict[str, dict[str, Any]]:
        return {probe: self.typed(values) for probe, values in self.edges.items()}

    def typed(self, values: Sequence[Any]) -> dict[str, Any]:
        """Name the arguments. Floats are float64, but lose nothing when a port makes them 32."""
        named = {}
        for (name, (dtype, axes)), value in zip(self.parameters.items(), values, strict=True):
            array = np.array(value, np.float32 if dtype is np.float64 else None)
            named[name] = array.astype(dtype, order="C") if axes else dtype(array).item()
        return named

    def as_bytes(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A like case with bytes for pixels and whole numbers for thresholds, as in a model."""
        changed = dict(arguments)
        for name, dtype in self.byte_types.items():
            limits: np.iinfo = np.iinfo(dtype)
            whole = np.rint(arguments[name] / BYTE_STEP)
            changed[name] = whole.clip(limits.min, limits.max).astype(dtype)
        return changed

    def axes(self, arguments: Mapping[str, Any]) -> dict[str, int]:
        """The length of each axis of the arguments, by its letter."""
        lengths: dict[str, int] = {}
        for name, parameter in self.parameters.items():
            shape = np.shape(arguments[name])
            if len(shape) != len(parameter.axes):
                raise ValueError(f"{name} has {len(shape)} axes")
            for axis, length in zip(parameter.axes, shape):
                if length != (int(axis) if axis.isdigit() else lengths.setdefault(axis, length)):
                    raise ValueError(f"{name} has the shape {shape}")
        return lengths

    def result_shape(self, arguments: Mapping[str, Any]) -> tuple[int, ...]:
        """The shape that `gives` stands for. An axis adds up letters, arguments and numbers."""
        sizes = {**arguments, **self.axes(arguments)}
        return tuple(
            sum(int(term) if term.isdigit() else sizes[term] for term in axis.split("+"))
            for axis in Type.parse(self.gives).axes
        )

    def rule(self, arguments: Mapping[str, Any]) -> Rule:
        """What the answer to these arguments must be."""

        def call(**changes: Any) -> Array:
            return np.asarray(getattr(reference, self.name)(*{**arguments, **changes}.values()))

        return self.comparison(call, Case(**arguments))
