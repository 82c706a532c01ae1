"""Time a port beside the reference, on the large cases."""

import math

from refimpl.oracle import reference
from refimpl.oracle.calling import guarded_call
from refimpl.oracle.defaults import TIMED_RUNS
from refimpl.oracle.outcome import Timing
from refimpl.oracle.trial import Trial


def timed(trial: Trial, seed: int) -> Timing:
    """Each side's best time on each case, summed. The port times itself, so transport is left out.

    The two take turns, so a machine that is busy for a while slows both.
    """
    function = getattr(reference, trial.operation.name)
    port_total = reference_total = 0.0
    for case in trial.operation.large.cases(seed):
        arguments = trial.large_arguments(case)
        port_best = reference_best = math.inf
        for _ in range(TIMED_RUNS):
            if (seconds := trial.call(arguments).seconds) is None:
                return Timing(None, None)
            port_best = min(port_best, seconds)
            reference_best = min(reference_best, guarded_call(function, arguments).seconds or 0)
        port_total += port_best
        reference_total += reference_best
    return Timing(port_total, reference_total)
