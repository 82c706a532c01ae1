"""How one operation fared, for people and as JSON."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from refimpl.oracle.encoding import dumps, encode_arguments
from refimpl.oracle.large.cases import LargeCase

PASSED, FAILED, MISSING, SKIPPED = "passed", "failed", "missing", "skipped"
SHOWN = 300  # a larger input is cut short, or shown only by its shapes
WIDTH, INDENT = 100, " " * 8
KEEPS_STATE = (
    "the port keeps state between calls, reads memory that it never set, or is random: "
    "in a fresh process this input passes"
)


@dataclass(frozen=True)
class Failure:
    faults: Sequence[str]  # each goes on from "the port"
    arguments: Mapping[str, Any]
    edge: str | None = None  # what the input probes, if it is an edge case
    case: LargeCase | None = None
    trace: str | None = None  # its folder, if the input is a stage's
    hung: bool = False
    passes_alone: bool = False

    @property
    def is_small(self) -> bool:
        return not (self.case or self.trace)

    @property
    def origin(self) -> str:
        if self.edge:
            return f'the edge case "{self.edge}"'
        if self.case:
            return f"the large case {self.case}"
        return "from the trace" if self.trace else "the smallest found"

    def lines(self) -> list[str]:
        lines = [f"the port {fault}" for fault in self.faults]
        if self.passes_alone:
            lines.append(KEEPS_STATE)
        if self.case and self.hung:
            lines.append("if the port is only slow, leave out the large cases with small=True")
        if self.case and self.case.probes:
            lines.append(f"the case probes: {self.case.probes}")
        if self.arguments:
            lines.append(f"input, {self.origin}:")
        only_shapes = not self.is_small and sum(map(np.size, self.arguments.values())) > SHOWN
        for name, value in self.arguments.items():
            array, prefix = np.asarray(value), f"  {name} = "
            if only_shapes and array.ndim:
                text = f"<{array.dtype} {array.shape}>"
            else:
                text = np.array2string(array, 96, separator=", ", prefix=prefix, threshold=SHOWN)
            lines.append(prefix + text)
        return lines

    def replay_options(self) -> dict[str, Any]:
        """An edge case is always tried, unasked, and state needs the whole run."""
        if self.trace:
            return {"trace": self.trace}
        if self.edge or self.passes_alone:
            return {}
        if self.case:
            return {"case": str(self.case)}
        return {"input": dumps(encode_arguments(self.arguments))}


class Timing(NamedTuple):
    """Seconds on all the large cases; None if the port does not time itself."""

    port: float | None
    reference: float | None

    @property
    def ratio(self) -> float | None:
        """How many times faster the port is."""
        return self.reference / self.port if self.port and self.reference else None

    def __str__(self) -> str:
        if not (self.port and self.reference and self.ratio):
            return 'not timed: its replies must give their "seconds", or transport would count'
        times = f"{1000 * self.port:,.2f} ms, and the reference {1000 * self.reference:,.2f} ms"
        decimals = 1 if self.ratio >= 1 else 3
        return f"{times}: {self.ratio:,.{decimals}f} times its speed"


@dataclass(frozen=True)
class Outcome:
    """How one operation fared, or one stage of a trace."""

    name: str
    equations: Sequence[str]
    status: str
    cases: int = 0
    precision: str | None = None
    failure: Failure | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # to reach the port in the same way
    largest: Mapping[str, int] = field(default_factory=dict)
    timing: Timing | None = None
    before: Sequence[str] = ()  # operations that must run first, for a port that keeps state
    stage: str | None = None

    @property
    def title(self) -> str:
        name = f"stage {self.stage}" if self.stage else self.name
        return f"{name} ({', '.join(self.equations)})" if self.equations else name

    @property
    def replay(self) -> str:
        """A command that meets the failure again."""
        options = {**self.options, "only": [*self.before, self.name]}
        options |= self.failure.replay_options() if self.failure else {}
        words = ["refimpl", "check"]
        for name, value in options.items():
            if value is not False:
                values = [] if value is True else value if isinstance(value, list) else [str(value)]
                words += [f"--{name}", *values]
        return shlex.join(words)

    def __str__(self) -> str:
        if self.failure:
            lines = [*self.failure.lines(), f"replay: {self.replay}"]
            return f"FAILED  {self.title}\n" + textwrap.indent("\n".join(lines), "    ")
        if self.stage or self.status != PASSED:
            return f"{self.status:<7} {self.title}"
        cases = "1 case" if self.cases == 1 else f"{self.cases} cases"
        sizes = ", ".join(f"{name}={size}" for name, size in self.largest.items())
        facts = filter(None, [cases, self.precision, sizes and f"up to {sizes}"])
        line = wrapped(f"{self.status}  {self.title}: {', '.join(facts)}")
        return f"{line}\n{INDENT}{self.timing}" if self.timing else line

    def as_json(self) -> dict[str, Any]:
        keys = "status", "equations", "cases", "precision", "largest"
        entry = {key: getattr(self, key) for key in keys}
        if self.timing:
            entry |= {"seconds": self.timing._asdict(), "ratio": self.timing.ratio}
        if failure := self.failure:
            entry |= {"faults": failure.faults, "edge": failure.edge, "replay": self.replay}
            entry["keeps_state"] = failure.passes_alone
            if failure.case:
                entry["case"] = str(failure.case)
            elif failure.is_small:
                entry["input"] = encode_arguments(failure.arguments)
        return entry


def wrapped(line: str) -> str:
    return textwrap.fill(line, WIDTH, subsequent_indent=INDENT)
