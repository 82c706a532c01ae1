"""Call a port's function, and trust nothing that it does."""

import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from refimpl.arrays import Array
from refimpl.oracle.encoding import DTYPES


class PortError(Exception):
    """The port gave no usable answer. The message goes on from "the port"."""


class PortHung(PortError):
    """The port gave no answer in time."""


class Unwritten(PortError):
    """The function is still a stub."""


class Answer(NamedTuple):
    result: Array
    seconds: float | None  # in the function alone, if the port says


def guarded_call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Answer:
    """The function's answer to copies of the arguments, which it must leave as they are."""
    copies = {name: x.copy() if isinstance(x, np.ndarray) else x for name, x in arguments.items()}
    try:
        start = time.perf_counter()
        result = function(*copies.values())
        answer = np.asarray(result)  # a lazy array is computed here, so this is timed too
        seconds = time.perf_counter() - start
    except PortError:
        raise
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[1:][-1:]
        where = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in place)
        kind = Unwritten if isinstance(error, NotImplementedError) else PortError
        raise kind(f"raised {type(error).__name__}: {error}{where}") from error
    for name, value in arguments.items():
        if not np.array_equal(copies[name], value):
            raise PortError(f"changed its input `{name}`")
    if answer.dtype.name not in DTYPES:
        raise PortError(
            f"returned {type(result).__name__} ({answer.dtype}), not an array of numbers"
        )
    return Answer(answer.copy(), seconds)  # a port may reuse its buffer
