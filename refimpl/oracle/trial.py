"""Try one operation of a port: on edge cases, inputs that Hypothesis finds, and large inputs."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any

import numpy as np
from hypothesis import Phase, Verbosity, find, settings
from hypothesis.errors import Flaky, NoSuchExample

from refimpl.arrays import Array
from refimpl.oracle.calling import Answer, PortError, PortHung, Unwritten
from refimpl.oracle.compare import Mismatch, precision_of
from refimpl.oracle.defaults import SHRINK_SECONDS
from refimpl.oracle.large.cases import SWITCHES, LargeCase
from refimpl.oracle.operation import Case, Operation
from refimpl.oracle.outcome import Failure

READABLE = 200  # elements; edge cases beyond this come later, for a small failure is easier to read


class _Enough(BaseException):
    """Ends a search from inside. Hypothesis lets through what is not an `Exception`."""


@dataclass
class Trial:
    operation: Operation
    call: Callable[[Mapping[str, Any]], Answer]
    float32: bool = False  # hold the port to float32's tolerance, whatever type it returns
    byte_images: bool = False
    cases: int = 0
    precisions: set[str] = field(default_factory=set)
    largest: dict[str, int] = field(default_factory=dict)  # each size that was met

    def small(self, examples: int, seed: int) -> Failure | None:
        """The first failure on the edge cases and on drawn inputs. A stub raises `Unwritten`."""
        return self._edges(True) or self._search(examples, seed) or self._edges(False)

    def large(self, seed: int) -> Failure | None:
        """The first failure on a large case, with its sizes lowered for as long as it fails."""
        failure = next(
            filter(None, map(self.attempt_large, self.operation.large.cases(seed))), None
        )
        deadline = time.monotonic() + SHRINK_SECONDS
        while failure and failure.case and not failure.hung:
            for case in self.operation.large.smaller(failure.case):
                if time.monotonic() >= deadline:
                    return failure
                if smaller := self.attempt_large(case):
                    failure = smaller
                    break
            else:
                break
        return failure

    def large_arguments(self, case: LargeCase) -> Mapping[str, Any]:
        return self._suited(self.operation.typed(self.operation.large.values(case)))

    def attempt_large(self, case: LargeCase) -> Failure | None:
        arguments = self.large_arguments(case)
        failure = self.attempt(arguments, invariants=False)
        self._note({name: size for name, size in case.sizes.items() if name not in SWITCHES})
        return failure and replace(failure, case=case)

    def attempt(self, arguments: Mapping[str, Any], invariants: bool = True) -> Failure | None:
        """Compare the port with the reference on one case, and try the invariants there.

        They explain a small failure, but on a large input they would cost many more calls.
        """
        self.cases += 1
        self._note(self.operation.axes(arguments))
        answer = cache(lambda: self._ask(arguments))

        def port(**changes: Any) -> Array:
            return self._ask({**arguments, **changes}) if changes else answer()

        faults, rule = [], self.operation.rule(arguments)
        try:
            faults += _fault("differs from the reference", rule.verify, port())
            for invariant in self.operation.invariants if invariants else []:
                law = invariant.__name__.replace("_", " ")
                faults += _fault(f'breaks "{law}"', invariant, port, Case(**arguments))
        except PortError as error:
            if isinstance(error, Unwritten) and self.cases == 1:  # later, it is a fault
                raise
            return Failure([*faults, str(error)], arguments, hung=isinstance(error, PortHung))
        return Failure(faults, arguments) if faults else None

    def _suited(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        return self.operation.as_bytes(arguments) if self.byte_images else arguments

    def _note(self, sizes: Mapping[str, int]) -> None:
        for name, size in sizes.items():
            self.largest[name] = max(size, self.largest.get(name, 0))

    def _ask(self, arguments: Mapping[str, Any]) -> Array:
        answer = self.call(arguments).result
        if answer.shape != (shape := self.operation.result_shape(arguments)):
            raise PortError(f"returned shape {answer.shape}, not {shape}: {self.operation.gives}")
        if self.operation.gives.startswith("float"):
            precision = "float32" if self.float32 else precision_of(answer)
            self.precisions.add(precision)
            with np.errstate(over="ignore", invalid="ignore"):
                return answer.astype(precision)
        return answer

    def _edges(self, readable: bool) -> Failure | None:
        for edge, arguments in self.operation.edge_cases.items():
            due = (sum(map(np.size, arguments.values())) <= READABLE) == readable
            if due and (failure := self.attempt(self._suited(arguments))):
                return replace(failure, edge=edge)
        return None

    def _search(self, examples: int, seed: int) -> Failure | None:
        """The smallest failure that Hypothesis can find and, for a few seconds, shrink."""
        failures: list[Failure] = []
        deadline = np.inf

        def fails(arguments: Mapping[str, Any]) -> bool:
            nonlocal deadline
            if failure := self.attempt(self._suited(arguments)):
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
