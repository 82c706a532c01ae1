"""The thresholds at which the BSDS500 benchmarks cut a map."""

import numpy as np

from refimpl.arrays import Floats
from refimpl.errors import InputError

MAX_THRESHOLDS = 1000


def threshold_levels(count: int) -> Floats:
    """Evenly spaced levels strictly between 0 and 1.

    >>> threshold_levels(3).tolist()
    [0.25, 0.5, 0.75]
    """
    if not 1 <= count <= MAX_THRESHOLDS:
        raise InputError(f"{count} thresholds were asked for; give 1 to {MAX_THRESHOLDS}")
    # Level k is k / (count + 1). Rounded this way, 85 / 255 falls below 1 / 3, as it does in the
    # official code.
    return np.linspace(1 / (count + 1), 1 - 1 / (count + 1), count)
