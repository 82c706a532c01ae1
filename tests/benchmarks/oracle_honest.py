"""Give the honest example ports the default check, with many seeds. A failure is a false alarm.

python -m tests.benchmarks.oracle_honest [FIRST_SEED [SEEDS [EXAMPLES [OPERATION ...]]]]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from refimpl.oracle import OPERATIONS, RemotePort
from refimpl.oracle.checking import trial_of
from refimpl.oracle.defaults import EXAMPLES
from refimpl.oracle.trial import Trial
from tests.oracle.ports import CPP_SOURCE, built, float32_port, float64_port


class Together(Trial):
    """Tries all the ports on each input, so that it is drawn and solved only once."""

    def attempt(self, arguments, invariants=True):
        rule = self.operation.rule(arguments)
        solved = replace(self.operation, comparison=lambda *_: rule)
        for name, port in self.call.items():
            if hasattr(port, solved.name):
                trial = trial_of(port, solved, float32=False)
                if failure := trial.attempt(arguments, invariants):
                    return replace(failure, faults=[name, *failure.faults])
        return None


def main(first="0", seeds="20", examples=EXAMPLES, *only):
    alarms = 0
    with tempfile.TemporaryDirectory() as folder:
        command = built(Path(folder), CPP_SOURCE, "-O3", "-march=native")
        with RemotePort(command, timeout=60) as vectorised:
            ports = {"float32": float32_port(), "float64": float64_port(), "C++": vectorised}
            for seed in range(int(first), int(first) + int(seeds)):
                for name in only or OPERATIONS:
                    trial = Together(OPERATIONS[name], ports)
                    if failure := trial.small(int(examples), seed) or trial.large(seed):
                        alarms += 1
                        print(name, *failure.lines(), sep="\n  ")
                print(f"after seed {seed}: {alarms} false alarms", flush=True)
    return alarms > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
