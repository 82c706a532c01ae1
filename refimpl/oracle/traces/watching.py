"""See what some functions are given, and what they return, while a method runs as it always does.

A trace is therefore the real pipeline, with the model's own settings, and not a second copy of it.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

Watchers = Mapping[Callable[..., Any], Callable[..., None]]
"""When a function returns, its watcher is called with the result and then the arguments."""


@contextmanager
def watching(watchers: Watchers) -> Iterator[None]:
    by_code = {function.__code__: watcher for function, watcher in watchers.items()}
    open_calls: list[list[Any]] = []

    def on_event(frame: FrameType, event: str, result: Any) -> None:
        code = frame.f_code
        if code in by_code and event == "call":
            open_calls.append([frame.f_locals[n] for n in code.co_varnames[: code.co_argcount]])
        elif code in by_code and event == "return":
            arguments = open_calls.pop()
            if result is not None:  # None means that the function raised
                by_code[code](result, *arguments)

    profiler = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(profiler)
