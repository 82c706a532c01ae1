"""What a check found, for people and as JSON."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from refimpl.oracle.encoding import dumps, encode_arguments
from refimpl.oracle.formulas import CHAPTERS
from refimpl.oracle.large.cases import LargeCase

PASSED, FAILED, MISSING, SKIPPED = "passed", "failed", "missing", "skipped"
SHOWN = 300  # an input of more numbers than this is shown by its shapes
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

    def input_lines(self) -> list[str]:
        title = f'the edge case "{self.edge}"' if self.edge else "the smallest found"
        title = f"the large case {self.case}" if self.case else title
        title = "from the trace" if self.trace else title
        lines = [f"the case probes: {self.case.probes}"] if self.case and self.case.probes else []
        lines += [f"input, {title}:"] if self.arguments else []
        brief = not self.is_small and sum(map(np.size, self.arguments.values())) > SHOWN
        for name, value in self.arguments.items():
            array, prefix = np.asarray(value), f"  {name} = "
            text = np.array2string(array, 96, separator=", ", prefix=prefix, threshold=SHOWN)
            lines.append(
                prefix + (f"<{array.dtype} {array.shape}>" if brief and array.ndim else text)
            )
        return lines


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
        return f"{times}: {self.ratio:,.{1 if self.ratio >= 1 else 3}f} times its speed"


@dataclass(frozen=True)
class Outcome:
    """How one operation fared, or one stage of a trace."""

    name: str
    equations: Sequence[str]
    status: str
    cases: int = 0
    precision: str | None = None
    failure: Failure | None = None
    options: Sequence[str] = ()  # of `refimpl check`, to reach the same port in the same way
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
        """A command that meets the failure again. An edge case is always tried, unasked."""
        words = ["refimpl", "check", *self.options, "--only", *self.before, self.name]
        failure = self.failure
        if failure and failure.trace:
            words += ["--trace", failure.trace]
        elif failure and not (failure.edge or failure.passes_alone):
            case, arguments = failure.case, failure.arguments
            words += (
                ["--case", str(case)] if case else ["--input", dumps(encode_arguments(arguments))]
            )
        return shlex.join(words)

    def __str__(self) -> str:
        if self.status == MISSING:
            return f"{MISSING} {self.title}"
        if self.failure is None and self.stage:
            return f"{self.status}  {self.title}"
        if self.failure is None:
            cases = f"{self.cases} case{'s' * (self.cases != 1)}"
            sizes = ", ".join(f"{name}={size}" for name, size in self.largest.items())
            facts = [cases, self.precision, sizes and f"up to {sizes}"]
            line = f"{self.status}  {self.title}: {', '.join(filter(None, facts))}"
            return _wrapped(line) + f"\n{INDENT}{self.timing}" * bool(self.timing)
        lines = [f"the port {fault}" for fault in self.failure.faults]
        lines += [KEEPS_STATE] * self.failure.passes_alone
        if self.failure.hung and self.failure.case:
            lines.append("if the port is only slow, leave out the large cases with --small")
        lines += [*self.failure.input_lines(), f"replay: {self.replay}"]
        return f"FAILED  {self.title}\n" + textwrap.indent("\n".join(lines), "    ")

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


@dataclass(frozen=True)
class Report:
    """True if something passed and nothing failed, so `assert check(port)` is a test."""

    outcomes: Sequence[Outcome]
    notes: Sequence[str] = ()  # on what was left out, and on a trace's first failure

    def named(self, status: str) -> list[str]:
        return [outcome.name for outcome in self.outcomes if outcome.status == status]

    def __bool__(self) -> bool:
        return bool(self.named(PASSED)) and not self.named(FAILED)

    def summary(self) -> str:
        lines, missing = [], self.named(MISSING)
        if missing and self.outcomes[0].stage:
            lines.append(f"missing {', '.join(dict.fromkeys(missing))}")
        elif missing:
            lines += self._progress()
        if skipped := self.named(SKIPPED):
            lines.append(f"skipped, as the port keeps hanging: {', '.join(skipped)}")
        lines += self.notes
        lines.append(", ".join(f"{len(self.named(s))} {s}" for s in (PASSED, FAILED, MISSING)))
        if not self.named(PASSED) + self.named(FAILED):
            lines.append("nothing was checked; name the functions as in refimpl.oracle.reference")
        return "\n".join(map(_wrapped, lines))

    def __repr__(self) -> str:
        return "\n".join([*(str(o) for o in self.outcomes if o.failure), self.summary()])

    def as_json(self) -> dict[str, Any]:
        counts = {status: len(self.named(status)) for status in (PASSED, FAILED, MISSING, SKIPPED)}
        operations = {each.stage or each.name: each.as_json() for each in self.outcomes}
        return {"ok": bool(self), **counts, "notes": self.notes, "operations": operations}

    def _progress(self) -> list[str]:
        """What is done in each chapter, and what to write next."""
        status, lines = {outcome.name: outcome.status for outcome in self.outcomes}, []
        for chapter, formulas in CHAPTERS.items():
            if asked := [name for name in formulas if name in status]:
                done = sum(status[name] == PASSED for name in asked)
                missing = ", ".join(name for name in asked if status[name] == MISSING)
                lines.append(
                    f"{chapter}: {done} of {len(asked)} done"
                    + f"; missing {missing}" * bool(missing)
                )
        following = next(outcome for outcome in self.outcomes if outcome.status != PASSED)
        return [*lines, f"next: {following.title}"]


def _wrapped(line: str) -> str:
    return textwrap.fill(line, WIDTH, subsequent_indent=INDENT)
