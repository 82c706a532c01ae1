"""Make the frozen vectors of a new version: `python -m refimpl.oracle.freeze > v2.jsonl`.

Ports rely on a published file as it is. When an operation changes its meaning, raise `VERSION`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import HealthCheck, given, settings

from refimpl.oracle.compare import TOLERANCE, Close, Exact, Judged, NearlyBest, OneOf, Partition
from refimpl.oracle.encoding import VERSION, dumps, encode, encode_arguments
from refimpl.oracle.operation import Operation
from refimpl.oracle.operations import OPERATIONS

RULES = {Exact: "exact", Close: "close", Partition: "partition", OneOf: "one_of"}
DRAWN = 10


def vectors(operation: Operation) -> Iterator[dict[str, Any]]:
    cases = [
        *operation.edge_cases.items(),
        *(("a drawn input", case) for case in _drawn(operation)),
    ]
    for number, (probe, arguments) in enumerate(cases, start=1):
        rule = operation.rule(arguments)
        if isinstance(rule, Judged | NearlyBest):
            return
        yield {
            "version": VERSION,
            "id": f"{operation.name}/{number}",
            "operation": operation.name,
            "probes": probe,
            "arguments": encode_arguments(arguments),
            "rule": RULES[type(rule)],
            "result": encode(rule.value),
            "tolerance": {
                precision: encode(rule.tolerance(precision) if isinstance(rule, Close) else 0.0)
                for precision in TOLERANCE
            },
        }


def _drawn(operation: Operation) -> list[dict[str, Any]]:
    """Of many drawn cases, those with the most varied values."""
    cases = {}

    @settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(operation.strategy)
    def collect(arguments: dict[str, Any]) -> None:
        cases[dumps(encode_arguments(arguments))] = arguments

    collect()
    ranked = sorted(cases.values(), key=lambda c: -sum(np.unique(x).size for x in c.values()))
    return ranked[: 4 * DRAWN : 4]


if __name__ == "__main__":
    for operation in OPERATIONS.values():
        for vector in vectors(operation):
            print(dumps(vector))
