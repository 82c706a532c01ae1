"""Try a port on given inputs. They hold values or sizes, so nothing depends on Hypothesis."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from refimpl.errors import InputError
from refimpl.oracle.checking import named, tried
from refimpl.oracle.encoding import decode_arguments
from refimpl.oracle.operation import Operation
from refimpl.oracle.outcome import Outcome
from refimpl.oracle.report import Report


def replay(port: Any, name: str, arguments: Mapping[str, Any], *, float32: bool = False) -> Report:
    """Try one operation on its arguments, by name."""
    operation = named(name)
    with _must_suit(operation, f"give {operation.takes}"):
        typed = operation.typed([arguments[key] for key in operation.parameters])
        operation.axes(typed)
        with np.errstate(divide="raise", invalid="raise"):
            operation.rule(typed)
    suited = stored_as_bytes(port, operation, typed)
    if suited is None:
        raise InputError("the port takes only byte images, and this input has other values")
    return Report([tried(port, operation, lambda trial: trial.attempt(suited), float32)])


def replay_large(port: Any, name: str, text: str, *, float32: bool = False) -> Report:
    """Try one operation on the large case that prints as `text`, such as `seed=7,H=67`."""
    operation = named(name)
    case = operation.large.parse(text)
    with _must_suit(operation, "give sizes of 1 or more, as a report prints them"):
        operation.rule(operation.typed(operation.large.values(case)))
    return Report([tried(port, operation, lambda trial: trial.attempt_large(case), float32)])


def replay_report(
    port: Any,
    report: Mapping[str, Any],
    *,
    only: Collection[str] | None = None,
    float32: bool = False,
) -> Report:
    """Try again each failure of a report in JSON."""
    outcomes: list[Outcome] = []
    try:
        for name, entry in report["operations"].items():
            if "faults" not in entry or (only and name not in only):
                continue
            if "case" in entry:
                again = replay_large(port, name, entry["case"], float32=float32)
            else:
                again = replay(port, name, decode_arguments(entry["input"]), float32=float32)
            outcomes += again.outcomes
    except (AttributeError, KeyError, TypeError):
        raise InputError("the report is not whole, or is of a trace; check the port anew") from None
    if not outcomes:
        raise InputError("the report has no failure to replay")
    return Report(outcomes)


def stored_as_bytes(
    port: Any, operation: Operation, arguments: Mapping[str, Any]
) -> Mapping[str, Any] | None:
    """The same values in the types that the port takes, or None if they do not fit those."""
    if not getattr(port, "BYTE_IMAGES", False):
        return arguments
    with np.errstate(invalid="ignore"):
        cast = {name: arguments[name].astype(dtype) for name, dtype in operation.byte_types.items()}
    fits = all(np.array_equal(cast[name], arguments[name]) for name in cast)
    return {**arguments, **cast} if fits else None


@contextmanager
def _must_suit(operation: Operation, cure: str) -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise InputError(f"the input does not suit {operation.name}; {cure}") from None
