"""What a check found, for people and as JSON."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refimpl.oracle.encoding import dumps, encode_arguments

PASSED, FAILED, MISSING, SKIPPED = "passed", "failed", "missing", "skipped"


@dataclass(frozen=True)
class Failure:
    faults: Sequence[str]  # each goes on from "the port"
    arguments: Mapping[str, Any]
    edge: str | None  # what the input probes, if it is an edge case
    hung: bool = False


@dataclass(frozen=True)
class Outcome:
    """How one operation fared."""

    name: str
    equations: Sequence[str]
    status: str
    cases: int = 0
    precision: str | None = None
    failure: Failure | None = None
    options: Sequence[str] = ()  # of `refimpl check`, to reach the same port in the same way

    @property
    def replay(self) -> str:
        """A command that meets the failure again. An edge case is always tried, unasked."""
        words = ["refimpl", "check", *self.options, "--only", self.name]
        if self.failure and not self.failure.edge:
            words += ["--input", dumps(encode_arguments(self.failure.arguments))]
        return shlex.join(words)

    def __str__(self) -> str:
        title = f"{self.name} ({', '.join(self.equations)})" if self.equations else self.name
        if self.failure is None:
            cases = f"{self.cases} case{'s' * (self.cases != 1)}"
            return f"{self.status}  {title}: {', '.join(filter(None, [cases, self.precision]))}"
        edge = self.failure.edge
        lines = [f"the port {fault}" for fault in self.failure.faults]
        lines.append(f'input, the edge case "{edge}":' if edge else "input, the smallest found:")
        for name, value in self.failure.arguments.items():
            text = np.array2string(
                np.asarray(value), 96, separator=", ", prefix=f"  {name} = ", threshold=300
            )
            lines.append(f"  {name} = {text}")
        lines.append(f"replay: {self.replay}")
        return f"FAILED  {title}\n" + textwrap.indent("\n".join(lines), "    ")

    def as_json(self) -> dict[str, Any]:
        keys = "status", "equations", "cases", "precision"
        entry = {key: getattr(self, key) for key in keys}
        if failure := self.failure:
            entry |= {"faults": failure.faults, "edge": failure.edge, "replay": self.replay}
            entry["input"] = encode_arguments(failure.arguments)
        return entry


@dataclass(frozen=True)
class Report:
    """True if something passed and nothing failed, so `assert check(port)` is a test."""

    outcomes: Sequence[Outcome]

    def named(self, status: str) -> list[str]:
        return [outcome.name for outcome in self.outcomes if outcome.status == status]

    def __bool__(self) -> bool:
        return bool(self.named(PASSED)) and not self.named(FAILED)

    def summary(self) -> str:
        counts = Counter(outcome.status for outcome in self.outcomes)
        lines = [
            textwrap.fill(
                f"{title} {', '.join(self.named(status))}", 100, subsequent_indent=" " * 8
            )
            for status, title in [
                (MISSING, "missing"),
                (SKIPPED, "skipped, as the port keeps hanging:"),
            ]
            if counts[status]
        ]
        lines.append(", ".join(f"{counts[s]} {s}" for s in (PASSED, FAILED, MISSING)))
        if not counts[PASSED] + counts[FAILED]:
            lines.append("nothing was checked; name the functions as in refimpl.oracle.reference")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return "\n".join([*(str(o) for o in self.outcomes if o.failure), self.summary()])

    def as_json(self) -> dict[str, Any]:
        counts = {status: len(self.named(status)) for status in (PASSED, FAILED, MISSING, SKIPPED)}
        operations = {outcome.name: outcome.as_json() for outcome in self.outcomes}
        return {"ok": bool(self), **counts, "operations": operations}
