"""Map a function over trees or images: here, on local processes, or on any executor."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from refimpl.base.processes import call_function, pool_for
from refimpl.errors import InputError

ROOM = 50_000_000  # bytes; more than the temporary arrays of any one step
SMALL_BLOCK = 100_000  # the allocator keeps a block under 128 kB on its heap

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the items done, and the items in all."""


@dataclass(frozen=True)
class Workers:
    """Where long work runs, and who hears about its progress.

    Without an executor, `jobs` is a number of processes (by default, only this one). With an
    executor, it is the number of tasks that the work is cut into (by default, this machine's
    number of cores).
    """

    jobs: int | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 1):
            raise InputError(
                f"jobs is {self.jobs!r}; give a whole number of 1 or more, or use executor="
            )

    @property
    def keywords(self) -> dict[str, Any]:
        """These workers as the keyword arguments of `fit`, `predict_many` or `contours`."""
        return {"jobs": self.jobs, "executor": self.executor, "progress": self.progress}

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], stage: str
    ) -> list[Result]:
        """`[function(item) for item in items]`, wherever it runs.

        Bind bulky shared data to `function` with `functools.partial`: the function travels once
        for each worker, not once for each item.
        """
        return list(self.stream(function, items, stage))

    def stream(
        self, function: Callable[[Item], Result], items: Sequence[Item], stage: str
    ) -> Iterator[Result]:
        """Like `map`, but yields each result in order as it arrives."""
        results: Iterator[Result]
        if self.executor is not None:
            results = _on_executor(function, items, self.jobs or cores(), self.executor)
        elif (jobs := min(self.jobs or 1, len(items))) > 1:
            results = _on_processes(function, items, jobs)
        else:
            results = map(function, items)
        report = self.progress or (lambda *_: None)
        report(stage, 0, len(items))
        for done, result in enumerate(results, 1):
            report(stage, done, len(items))
            yield result


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_executor(
    function: Callable[[Item], Result], items: Sequence[Item], tasks: int, executor: Executor
) -> Iterator[Result]:
    size = max(math.ceil(len(items) / tasks), 1)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    for results in _in_order([executor.submit(_run_batch, function, batch) for batch in batches]):
        yield from results


def _run_batch(function: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    with _room_on_the_heap():
        return [function(item) for item in batch]


@contextmanager
def _room_on_the_heap() -> Iterator[None]:
    """Keep some free memory in the process, for NumPy's many short-lived arrays.

    Dask tells the allocator to hand each freed array back to the system, and fetching it again
    takes longer than the arithmetic. A gap below a block that is in use cannot be handed back.
    """
    blocks = [np.empty(SMALL_BLOCK, np.uint8) for _ in range(ROOM // SMALL_BLOCK)]
    blocks = [max(blocks, key=lambda block: block.ctypes.data)]
    yield


def _on_processes(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    with pool_for(function, jobs) as pool:
        yield from _in_order([pool.submit(call_function, item) for item in items])


def _in_order(futures: list[Future[Result]]) -> Iterator[Result]:
    """The results. The first failure is raised when it happens, and cancels what has not begun."""
    waiting = deque(futures)
    finished = as_completed(set(futures))
    futures.clear()  # so that a result is freed once it has been used
    try:
        for future in finished:
            future.result()
            while waiting and waiting[0].done():
                yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
