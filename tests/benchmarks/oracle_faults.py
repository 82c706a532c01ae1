"""Plant each fault of tests/oracle/large_faults.py, and see which check catches it.

python -m tests.benchmarks.oracle_faults [OPERATION ...]
"""

import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from refimpl.oracle import RemotePort, check, trial
from tests.oracle.large_faults import IN_CPP, IN_PYTHON
from tests.oracle.ports import CPP_SOURCE, built, edited, float32_port


def verdict(port, operation):
    [outcome] = check(port, only=operation).outcomes
    if not outcome.failure:
        return "MISSED", ""
    if outcome.failure.case:
        return "large", outcome.failure.case
    fault = outcome.failure.faults[0]  # a crash on a small input is a bad edit, and no subtle fault
    return "small" if fault.startswith(("differs", "breaks")) else "CRASHED", fault


def main(*only):
    warnings.simplefilter("ignore")  # the faults overflow on purpose
    trial.SHRINK_SECONDS, counts = 0, Counter()
    for row in IN_PYTHON + IN_CPP:
        operation, fault, right, wrong = row
        if only and operation not in only:
            continue
        if row in IN_PYTHON:
            found, where = verdict(float32_port(right, wrong), operation)
        else:
            with tempfile.TemporaryDirectory() as folder:
                command = built(Path(folder), edited(CPP_SOURCE, right, wrong), "-Wno-psabi")
                with RemotePort(command) as port:
                    found, where = verdict(port, operation)
        counts[found] += 1
        print(f"{found:<8}{operation}: {fault}  {where}", flush=True)
    print(f"{counts.total()} faults, by the inputs that caught them: {dict(counts)}")
    return counts["MISSED"] + counts["CRASHED"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
