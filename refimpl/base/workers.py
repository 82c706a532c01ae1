"""Map a function over trees or images: here, on local processes, or on any executor."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

from refimpl.errors import InputError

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
    size = -(-len(items) // tasks) or 1
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    for future in [executor.submit(_run_batch, function, batch) for batch in batches]:
        yield from future.result()


def _run_batch(function: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _on_processes(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, initializer=_adopt, initargs=(function,)) as pool:
        try:
            futures = [pool.submit(_run_adopted, item) for item in items][::-1]
            while futures:
                yield futures.pop().result()
        except BaseException:
            # Leaving the pool would wait for running tasks, and Ctrl-C should not.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


_adopted: Callable[[Any], Any]


def _adopt(function: Callable[[Any], Any]) -> None:
    global _adopted
    _adopted = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinding removes half-written files


def _run_adopted(item: Any) -> Any:
    try:
        return _adopted(item)
    except SystemExit:
        os._exit(1)  # or the pool would catch it, and hand this worker its next item
