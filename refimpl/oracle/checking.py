"""Check a port against the table of operations."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from refimpl.errors import InputError
from refimpl.oracle.defaults import EXAMPLES, MOST_HANGS
from refimpl.oracle.operation import Operation
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.remote import RemotePort
from refimpl.oracle.report import FAILED, MISSING, PASSED, SKIPPED, Failure, Outcome, Report
from refimpl.oracle.trial import Trial


def check(
    port: Any,
    *,
    only: str | Iterable[str] | None = None,
    examples: int = EXAMPLES,
    seed: int = 0,
    float32: bool = False,
    progress: Callable[[Outcome], None] | None = None,
) -> Report:
    """Try each function that `port` has under the name of an operation, or `only` those named.

    The port is a module, a `RemotePort` or any other object. Each operation gets its edge cases
    and `examples` drawn inputs. `float32` is for a port that computes in it but returns float64.
    """
    if examples < 1:
        raise InputError(f"examples is {examples}; ask for 1 or more")
    names = [only] if isinstance(only, str) else OPERATIONS if only is None else only
    outcomes: list[Outcome] = []
    for operation in [_named(name) for name in dict.fromkeys(names)]:
        if not hasattr(port, operation.name):
            outcomes.append(Outcome(operation.name, operation.equations, MISSING))
        elif sum(outcome.failure.hung for outcome in outcomes if outcome.failure) >= MOST_HANGS:
            outcomes.append(Outcome(operation.name, operation.equations, SKIPPED))
        else:
            trial = Trial(operation, getattr(port, operation.name), float32)
            outcomes.append(_outcome(port, trial, trial.run(examples, seed)))
            if progress:
                progress(outcomes[-1])
    return Report(outcomes)


def replay(port: Any, name: str, arguments: Mapping[str, Any], *, float32: bool = False) -> Report:
    """Try one operation on one input."""
    operation = _named(name)
    if not hasattr(port, name):
        return Report([Outcome(name, operation.equations, MISSING)])
    try:
        arguments = operation.typed([arguments[key] for key in operation.parameters])
        with np.errstate(divide="raise", invalid="raise"):
            operation.rule(arguments)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise InputError(f"the input does not suit {name}; give {operation.takes}") from None
    trial = Trial(operation, getattr(port, name), float32)
    return Report([_outcome(port, trial, trial.attempt(arguments))])


def as_tests(port: Any, **options: Any) -> Callable[[str], None]:
    """A pytest test for each operation that the port offers: `test_port = as_tests(port)`.

    The options are those of `check`.
    """
    import pytest

    offered = [name for name in OPERATIONS if hasattr(port, name)]
    if not offered:
        raise InputError("nothing to check; name the functions as in refimpl.oracle.reference")

    @pytest.mark.parametrize("operation", offered)
    def test(operation: str) -> None:
        if not (report := check(port, only=operation, **options)):
            pytest.fail(str(report), pytrace=False)

    return test


def _named(name: str) -> Operation:
    if name not in OPERATIONS:
        nearest = get_close_matches(name, OPERATIONS, n=1, cutoff=0)[0]
        raise InputError(f"there is no operation {name!r}; the nearest is {nearest}")
    return OPERATIONS[name]


def _outcome(port: Any, trial: Trial, failure: Failure | None) -> Outcome:
    module = "--module", getattr(port, "__name__", "MODULE")
    options = port.option if isinstance(port, RemotePort) else module
    return Outcome(
        trial.operation.name,
        trial.operation.equations,
        FAILED if failure else PASSED,
        trial.cases,
        min(trial.precisions, default=None),
        failure,
        [*options, *["--float32"] * trial.float32],
    )
