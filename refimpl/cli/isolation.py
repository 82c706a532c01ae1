"""Work on files in other processes, so that a file that kills its process can be named."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import TypeVar

from refimpl.base.processes import call_function, pool_for
from refimpl.base.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")


def isolated(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    workers: Workers,
    stage: str,
    if_killed: Callable[[Item], Result],
) -> Iterator[Result]:
    """Each item's result, in order. One that kills a process that it has to itself gets another.

    A pool does not say which item broke it. So the next item is tried alone, before the rest go on.
    """
    done, alone = 0, False
    while done < len(items):
        batch = items[done : done + 1] if alone else items[done:]
        try:
            with pool_for(function, min(workers.jobs or 1, len(batch))) as pool:
                for future in [pool.submit(call_function, item) for item in batch]:
                    yield future.result()
                    done += 1
                    if workers.progress:
                        workers.progress(stage, done, len(items))
            alone = False
        except BrokenExecutor:
            if len(batch) == 1:
                yield if_killed(batch[0])
                done += 1
            alone = len(batch) > 1
