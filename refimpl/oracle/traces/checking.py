"""Replay a trace to a port. Each stage gets the trace's inputs, so no fault spreads."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from refimpl.oracle.checking import keeps_hanging, named, tried
from refimpl.oracle.outcome import MISSING, SKIPPED, Failure, Outcome
from refimpl.oracle.replaying import stored_as_bytes
from refimpl.oracle.report import Report
from refimpl.oracle.traces.folder import read_stages
from refimpl.oracle.trial import Trial


def check_trace(
    port: Any,
    folder: str | PathLike[str],
    *,
    only: str | Collection[str] | None = None,
    float32: bool = False,
    progress: Callable[[Outcome], None] | None = None,
) -> Report:
    """Try each stage whose operation the port offers, and name the first that diverges."""
    wanted = [named(name).name for name in ([only] if isinstance(only, str) else only or [])]
    outcomes: list[Outcome] = []
    notes = []
    for stage in read_stages(Path(folder)):
        operation = named(str(stage.operation))
        if wanted and operation.name not in wanted:
            continue
        typed = operation.typed([stage.arguments[name] for name in operation.parameters])
        arguments = stored_as_bytes(port, operation, typed)
        if arguments is None:
            notes.append(f"stage {stage.name} is left out, as the port takes only byte images")
            continue
        if keeps_hanging(outcomes):
            outcome = Outcome(operation.name, operation.equations, SKIPPED)
        else:
            outcome = tried(port, operation, partial(_attempt, arguments, str(folder)), float32)
        outcomes.append(replace(outcome, stage=stage.name))
        if progress and outcome.status not in (MISSING, SKIPPED):
            progress(outcomes[-1])
    if diverging := [outcome.stage for outcome in outcomes if outcome.failure]:
        notes.append(f"the first stage that diverges is {diverging[0]}")
    return Report(outcomes, notes)


def _attempt(arguments: Mapping[str, Any], folder: str, trial: Trial) -> Failure | None:
    failure = trial.attempt(arguments, invariants=False)
    return failure and replace(failure, trace=folder)
