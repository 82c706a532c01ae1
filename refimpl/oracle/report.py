"""What a check found, for people and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refimpl.oracle.formulas import CHAPTERS
from refimpl.oracle.outcome import FAILED, MISSING, PASSED, SKIPPED, Outcome, wrapped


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
        return "\n".join(map(wrapped, lines))

    def __repr__(self) -> str:
        return "\n".join([*(str(o) for o in self.outcomes if o.failure), self.summary()])

    def as_json(self) -> dict[str, Any]:
        counts = {status: len(self.named(status)) for status in (PASSED, FAILED, MISSING, SKIPPED)}
        operations = {each.stage or each.name: each.as_json() for each in self.outcomes}
        return {"ok": bool(self), **counts, "notes": self.notes, "operations": operations}

    def _progress(self) -> list[str]:
        """What is done in each chapter, and what to write next."""
        status = {outcome.name: outcome.status for outcome in self.outcomes}
        lines = []
        for chapter, formulas in CHAPTERS.items():
            if asked := [name for name in formulas if name in status]:
                done = sum(status[name] == PASSED for name in asked)
                missing = [name for name in asked if status[name] == MISSING]
                line = f"{chapter}: {done} of {len(asked)} done"
                lines.append(f"{line}; missing {', '.join(missing)}" if missing else line)
        following = next(outcome for outcome in self.outcomes if outcome.status != PASSED)
        return [*lines, f"next: {following.title}"]
