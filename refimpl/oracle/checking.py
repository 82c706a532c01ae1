"""Check a port against the table of operations."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from refimpl.errors import InputError
from refimpl.oracle.calling import PortError, PortHung, Unwritten, guarded_call
from refimpl.oracle.defaults import EXAMPLES, MOST_HANGS
from refimpl.oracle.operation import Operation
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.outcome import FAILED, MISSING, PASSED, SKIPPED, Failure, Outcome
from refimpl.oracle.remote import RemotePort
from refimpl.oracle.report import Report
from refimpl.oracle.timing import timed
from refimpl.oracle.trial import Trial

SMALL_NOTE = "only small inputs were tried, so a fault that needs a large one can pass"
BYTES_NOTE = "as the port asks, routing met only byte images and whole thresholds"


def check(
    port: Any,
    *,
    only: str | Iterable[str] | None = None,
    examples: int = EXAMPLES,
    seed: int = 0,
    float32: bool = False,
    small: bool = False,
    bench: bool = False,
    progress: Callable[[Outcome], None] | None = None,
) -> Report:
    """Try each function that `port` has under the name of an operation, or `only` those named.

    The port is a module, a `RemotePort` or any other object. Each operation gets its edge cases,
    `examples` drawn inputs and, unless `small`, its large cases, on which `bench` also times it.
    `float32` is for a port that computes in it but returns float64.
    """
    if examples < 1:
        raise InputError(f"examples is {examples}; ask for 1 or more")
    if small and bench:
        raise InputError("a port is timed on the large cases; ask for small or bench, not both")
    names = [only] if isinstance(only, str) else list(OPERATIONS if only is None else only)
    outcomes: list[Outcome] = []
    for operation in [named(name) for name in dict.fromkeys(names)]:
        if keeps_hanging(outcomes):
            status = SKIPPED if hasattr(port, operation.name) else MISSING
            outcomes.append(Outcome(operation.name, operation.equations, status))
            continue

        def run(trial: Trial) -> Failure | None:
            return trial.small(examples, seed) or (None if small else trial.large(seed))

        outcome = tried(port, operation, run, float32)
        if outcome.failure and outcome.failure.passes_alone:  # it needs the calls that went before
            before = [each.name for each in outcomes if each.status != MISSING]
            settings = {"seed": seed, "examples": examples, "small": small}
            outcome = replace(outcome, options={**outcome.options, **settings}, before=before)
        if bench and outcome.status == PASSED:
            outcome = _with_timing(outcome, trial_of(port, operation, float32), seed)
        outcomes.append(outcome)
        if progress and outcome.status != MISSING:
            progress(outcome)
    notes = [SMALL_NOTE] if small else []
    if getattr(port, "BYTE_IMAGES", False):
        notes.append(BYTES_NOTE)
    return Report(outcomes, notes)


def as_tests(port: Any, **options: Any) -> Callable[[str], None]:
    """A pytest test for each operation that the port offers: `test_port = as_tests(port)`.

    The options are those of `check`. A stub is skipped.
    """
    import pytest

    offered = [name for name in OPERATIONS if hasattr(port, name)]
    if not offered:
        raise InputError("nothing to check; name the functions as in refimpl.oracle.reference")

    @pytest.mark.parametrize("operation", offered)
    def test(operation: str) -> None:
        report = check(port, only=operation, **options)
        if report.named(MISSING):
            pytest.skip("not written yet")
        if not report:
            pytest.fail(str(report), pytrace=False)

    return test


def named(name: str) -> Operation:
    if name not in OPERATIONS:
        nearest = get_close_matches(name, OPERATIONS, n=1, cutoff=0)[0]
        raise InputError(f"there is no operation {name!r}; the nearest is {nearest}")
    return OPERATIONS[name]


def keeps_hanging(outcomes: Iterable[Outcome]) -> bool:
    return sum(outcome.failure.hung for outcome in outcomes if outcome.failure) >= MOST_HANGS


def trial_of(port: Any, operation: Operation, float32: bool) -> Trial:
    if isinstance(port, RemotePort):
        call = partial(port.ask, operation.name)
    else:
        call = partial(guarded_call, getattr(port, operation.name))
    return Trial(operation, call, float32, bool(getattr(port, "BYTE_IMAGES", False)))


def tried(
    port: Any, operation: Operation, run: Callable[[Trial], Failure | None], float32: bool
) -> Outcome:
    """How an operation fares when its trial is `run`. A failure is tried in a fresh process too."""
    missing = Outcome(operation.name, operation.equations, MISSING)
    if not hasattr(port, operation.name):
        return missing
    trial = trial_of(port, operation, float32)
    try:
        failure = run(trial)
    except Unwritten:
        return missing
    options = {"module": getattr(port, "__name__", "MODULE")}
    if isinstance(port, RemotePort):
        options = dict([port.option])
        if failure and not failure.hung and port.calls > 1:
            port.stop()
            again = replace(trial, largest={}).attempt(failure.arguments, failure.is_small)
            failure = replace(failure, passes_alone=again is None)
    return Outcome(
        operation.name,
        operation.equations,
        FAILED if failure else PASSED,
        trial.cases,
        min(trial.precisions, default=None),
        failure,
        {**options, "float32": float32},
        trial.largest,
    )


def _with_timing(outcome: Outcome, trial: Trial, seed: int) -> Outcome:
    try:
        timing = timed(trial, seed)
    except PortError as error:
        fault = f"{error}, when it was timed on inputs that it had passed"
        options = {**outcome.options, "bench": True, "seed": seed}
        failure = Failure([fault], {}, hung=isinstance(error, PortHung), passes_alone=True)
        return replace(outcome, status=FAILED, failure=failure, options=options)
    return replace(outcome, timing=timing)
