"""The papers' experiments on their data sets. Each module has two functions that return tables.

`reproduce(data, workers, seed, as_printed)` gives the paper's tables, with our figures beside its
own. `ablation(data, workers, seed)` goes from the printed method to our default.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

Result = TypeVar("Result")

Settings = dict[str, Any]
"""Parameters of an estimator, by name."""


@dataclass(frozen=True)
class Row:
    """Our figures and the paper's, by column name. The paper may lack some or all."""

    name: str
    ours: dict[str, float]
    paper: dict[str, float] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)  # CPU time, as of "train" or "image"


@dataclass(frozen=True)
class Table:
    """Figures are fractions. `percent` prints them times 100, where the paper does."""

    title: str
    rows: list[Row]
    percent: bool = False


def one_at_a_time(departures: Mapping[str, Settings]) -> Iterator[tuple[str, Settings]]:
    """The rows of an ablation: each one's name, and what it gives to `as_printed`.

    >>> dict(one_at_a_time({"deeper": {"depth": 9}, "more trees": {"trees": 20}}))
    {'as printed': {}, '+ deeper': {'depth': 9}, '+ more trees': {'depth': 9, 'trees': 20}}
    """
    settings: Settings = {}
    yield "as printed", settings
    for name, departure in departures.items():
        settings = settings | departure
        yield f"+ {name}", settings


def timed(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """A call's result, and its CPU seconds. Only this process counts, so time inside a worker."""
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start
