"""A pool of local processes that never outlives its work, or its parent."""

import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

WINDOWS_LIMIT = 61  # it can wait on no more processes than this

_function: Callable[[Any], Any]


@contextmanager
def pool_for(function: Callable[[Any], Any], jobs: int) -> Iterator[Executor]:
    """Processes that each hold `function`. Submit `call_function` with an item."""
    jobs = min(jobs, WINDOWS_LIMIT) if sys.platform == "win32" else jobs
    others = set(multiprocessing.active_children())
    with (
        _parcel(function) as parcel,
        ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(parcel,)) as pool,
    ):
        try:
            yield pool
        except BaseException:
            # Leaving the pool would wait for running tasks, and Ctrl-C should not.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def call_function(item: Any) -> Any:
    try:
        return _function(item)
    except SystemExit:
        os._exit(1)  # or the pool would catch it, and hand this worker its next item


@contextmanager
def _parcel(function: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any] | Path]:
    """The function itself for forked workers, which share it, and otherwise a file that has it.

    A spawned worker gets its arguments through a pipe. If it dies before it has read them all, as
    it does when a script has no `__main__` guard, the parent waits at that pipe for ever.
    """
    if multiprocessing.get_start_method() == "fork":
        yield function
        return
    with tempfile.TemporaryDirectory(prefix="refimpl-") as folder:
        path = Path(folder, "function")
        with path.open("wb") as file:
            pickle.dump(function, file, pickle.HIGHEST_PROTOCOL)
        yield path


def _start_worker(parcel: Callable[[Any], Any] | Path) -> None:
    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinding removes half-written files
    threading.Thread(target=_end_with_parent, args=(parcel,), daemon=True).start()
    if isinstance(parcel, Path):
        with parcel.open("rb") as file:
            _function = pickle.load(file)
    else:
        _function = parcel


def _end_with_parent(parcel: Callable[[Any], Any] | Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        if isinstance(parcel, Path):
            shutil.rmtree(parcel.parent, ignore_errors=True)
        os.kill(os.getpid(), signal.SIGTERM)
