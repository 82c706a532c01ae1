"""The stages of a trace, and those that the three methods have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.forest.splits import SplitTests
from refimpl.forest.tree import Tree
from refimpl.oracle.operations import OPERATIONS


class Stage(NamedTuple):
    """One step of a method. Without an operation, it only shows where later inputs come from."""

    name: str
    operation: str | None
    arguments: Mapping[str, Array]
    result: Array
    draws: Mapping[str, Array]  # random values behind the arguments, which are not among them


@dataclass
class Recording:
    """A method's stages so far. Each method adds the watchers that fill it."""

    method: str
    parameters: Mapping[str, Any]
    stages: list[Stage] = field(default_factory=list)

    def add(self, operation: str, result: Any, *arguments: Any, **draws: Any) -> None:
        """An operation's stage, with the arguments in the table's order."""
        named = dict(zip(OPERATIONS[operation].parameters, arguments, strict=True))
        self._append(operation, operation, named, result, draws)

    def show(self, name: str, result: Any, **arguments: Any) -> None:
        """A stage that is no operation."""
        self._append(name, None, arguments, result, {})

    def lab(self, result: Floats, image: Floats) -> None:
        if image.shape[2] == 3:  # any other image is left as it is
            self.add("lab", result, image)

    def route(self, image: Array, trees: Sequence[Tree], leaves: Sequence[Ints] | Ints) -> None:
        """`leaves` has the leaf numbers of each tree, which the operation gives as nodes."""
        nodes = [np.flatnonzero(tree.is_leaf)[reached] for tree, reached in zip(trees, leaves)]
        self.add("route", np.reshape(nodes, (-1, *image.shape[:2])), image, *forest_arrays(trees))

    def prediction(self, labels: Ints, posterior: Floats, shape: Sequence[int]) -> None:
        if shape[0] >= posterior.shape[0] and shape[1] >= posterior.shape[1]:
            self.add("predict_labels", labels, posterior, *shape[:2])
        else:
            self.show("shrunk_labels", labels, posterior=posterior)

    def _append(
        self, name: str, operation: str | None, arguments: dict, result: Any, draws: dict
    ) -> None:
        arguments, draws = ({k: compact(v) for k, v in each.items()} for each in (arguments, draws))
        numbered = f"{len(self.stages):02}-{name}"
        self.stages.append(Stage(numbered, operation, arguments, compact(result), draws))


def compact(value: Any) -> Array:
    """A copy, for the method may go on to change it: float32, or the smallest integers that fit."""
    array = np.asarray(value)
    if array.dtype.kind in "iu":
        low, high = int(array.min(initial=0)), int(array.max(initial=0))
        extreme = min(low, -high - 1) if low < 0 else high  # a signed type must hold `high` too
        return array.astype(np.min_scalar_type(extreme), order="C")
    return array.astype(np.float32 if array.dtype.kind == "f" else array.dtype, order="C")


def stacked(tables: Sequence[Array]) -> Array:
    """Arrays of different lengths as one, each filled up with zeros."""
    longest = max(map(len, tables))
    widths = [(0, 0)] * (tables[0].ndim - 1)
    return np.array([np.pad(table, [(0, longest - len(table)), *widths]) for table in tables])


def forest_arrays(trees: Sequence[Tree]) -> list[Array]:
    """The six arrays of `route`. A small tree is filled up with leaves that nothing leads to."""
    tests = SplitTests.join([tree.tests for tree in trees], stacked)
    children = np.indices((*tests.kind.shape, 2))[1]
    for row, tree in zip(children, trees):
        row[: len(tree.children)] = tree.children
    return [children, tests.kind, tests.first, tests.second, tests.bias, tests.threshold]
