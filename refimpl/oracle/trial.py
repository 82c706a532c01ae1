"""Try one operation of a port: on its edge cases, and on inputs that Hypothesis finds."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any

import numpy as np
from hypothesis import Phase, Verbosity, find, settings
from hypothesis.errors import Flaky, NoSuchExample

from refimpl.arrays import Array
from refimpl.oracle.calling import PortError, PortHung, guarded_call
from refimpl.oracle.compare import Mismatch, precision_of
from refimpl.oracle.defaults import SHRINK_SECONDS
from refimpl.oracle.operation import Case, Operation
from refimpl.oracle.report import Failure

LARGE = 200  # elements; edge cases beyond this come last, for a small failure is easier to read


class _Enough(BaseException):
    """Ends a search from inside. Hypothesis lets through what is not an `Exception`."""


@dataclass
class Trial:
    operation: Operation
    function: Callable[..., Any]
    float32: bool = False  # hold the port to float32's tolerance, whatever type it returns
    cases: int = 0
    precisions: set[str] = field(default_factory=set)

    def run(self, examples: int, seed: int) -> Failure | None:
        return self._edges(large=False) or self._search(examples, seed) or self._edges(large=True)

    def attempt(self, arguments: Mapping[str, Any], edge: str | None = None) -> Failure | None:
        """Compare the port with the reference on one case, and try the invariants there."""
        self.cases += 1
        answer = cache(lambda: self._ask(arguments))

        def port(**changes: Any) -> Array:
            return self._ask({**arguments, **changes}) if changes else answer()

        faults, rule = [], self.operation.rule(arguments)
        try:
            faults += _fault("differs from the reference", rule.verify, port())
            for invariant in self.operation.invariants:
                law = invariant.__name__.replace("_", " ")
                faults += _fault(f'breaks "{law}"', invariant, port, Case(**arguments))
        except PortError as error:
            return Failure([*faults, str(error)], arguments, edge, isinstance(error, PortHung))
        return Failure(faults, arguments, edge) if faults else None

    def _ask(self, arguments: Mapping[str, Any]) -> Array:
        answer = guarded_call(self.function, arguments)
        if answer.shape != (shape := self.operation.result_shape(arguments)):
            raise PortError(f"returned shape {answer.shape}, not {shape}: {self.operation.gives}")
        if self.operation.gives.startswith("float"):
            precision = "float32" if self.float32 else precision_of(answer)
            self.precisions.add(precision)
            with np.errstate(over="ignore"):
                return answer.astype(precision)
        return answer

    def _edges(self, large: bool) -> Failure | None:
        for edge, arguments in self.operation.edge_cases.items():
            due = (sum(map(np.size, arguments.values())) > LARGE) == large
            if due and (failure := self.attempt(arguments, edge)):
                return failure
        return None

    def _search(self, examples: int, seed: int) -> Failure | None:
        """The smallest failure that Hypothesis can find and, for a few seconds, shrink."""
        failures: list[Failure] = []
        deadline = np.inf

        def fails(arguments: Mapping[str, Any]) -> bool:
            nonlocal deadline
            if failure := self.attempt(arguments):
                failures.append(failure)
                deadline = min(deadline, time.monotonic() + SHRINK_SECONDS)
            if time.monotonic() > deadline or (failure and failure.hung):
                raise _Enough
            return failure is not None

        rules = settings(
            max_examples=examples,
            phases=[Phase.generate, Phase.shrink],
            deadline=None,
            database=None,
            derandomize=False,
            verbosity=Verbosity.quiet,
        )
        with suppress(NoSuchExample, Flaky, _Enough):  # a failure that comes and goes is one too
            find(self.operation.strategy, fails, settings=rules, random=Random(seed))
        return failures[-1] if failures else None


def _fault(title: str, verify: Callable[..., None], *arguments: Any) -> list[str]:
    try:
        with np.errstate(all="ignore"):  # a port's NaN is reported, and needs no warning
            verify(*arguments)
    except Mismatch as mismatch:
        return [f"{title}: {mismatch}"]
    return []
