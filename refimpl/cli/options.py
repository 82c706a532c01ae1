"""Options that several commands share."""

import sys
import time
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from refimpl.base.parameters import Estimator, Parameter
from refimpl.base.workers import Workers, cores
from refimpl.cli import flag
from refimpl.errors import InputError

Method = TypeVar("Method", bound=Estimator)

PRINTED = "scrf", "structured", "rf2"  # the methods that have a paper


def add_work_options(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")


def add_list_option(parser: ArgumentParser) -> None:
    parser.add_argument("--list", type=Path, metavar="FILE", help="use only the stems in FILE")


def add_overwrite_option(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace existing outputs")


def add_mask_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--classes", metavar="msrc21|FILE", help="class names with their ids or colours"
    )
    parser.add_argument(
        "--ignore",
        action="append",
        metavar="VALUE|none",
        help="an id, a colour R,G,B or a class's name that is unlabelled; may be repeated",
    )


def add_pattern_option(parser: ArgumentParser, noun: str) -> None:
    parser.add_argument(
        "--pattern", metavar="GLOB", help=f'use only the {noun} so named, as in "*_labelIds.png"'
    )


def add_printed_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--as-printed",
        action="store_true",
        help="follow the paper to the letter; any parameters that you give still apply",
    )


def add_method_options(parser: ArgumentParser, methods: Mapping[str, type[Estimator]]) -> None:
    """`--method`, whose default is the first, and a flag for each parameter of each method."""
    parser.add_argument("--method", choices=list(methods), help=f"(default: {next(iter(methods))})")
    uses: dict[str, list[tuple[str, Parameter]]] = {}
    for method, estimator in methods.items():
        for name, declared in estimator.parameters().items():
            uses.setdefault(name, []).append((method, declared))
    del uses["rgba"]  # a file says itself whether it has an alpha channel
    group = parser.add_argument_group("parameters, with each method's default")
    for name, users in uses.items():
        defaults = ", ".join(f"{method}: {_shown(each.default)}" for method, each in users)
        choices = dict.fromkeys(choice for _, each in users for choice in each.choices)
        rule = replace(users[0][1], choices=tuple(choices))
        text = f"{rule.meaning} [{defaults}]".replace("%", "%%")
        group.add_argument(flag(name), default=SUPPRESS, help=text, **_parsing(rule))


def estimator(args: Namespace, methods: Mapping[str, type[Method]]) -> Method:
    """The chosen method, with the parameters that were given."""
    as_printed = getattr(args, "as_printed", False)
    printed = [method for method in methods if method in PRINTED]
    method = args.method or (
        printed[0] if as_printed and len(printed) == 1 else next(iter(methods))
    )
    if as_printed and method not in printed:
        raise InputError(
            f"--method {method} comes from no paper, so it has no --as-printed; "
            f"choose --method {' or '.join(printed)}"
        )
    chosen: Any = methods[method]
    given = {n: getattr(args, n) for m in methods.values() for n in m.parameters() if n in args}
    for name in given.keys() - chosen.parameters().keys():
        raise InputError(f"--method {method} has no {flag(name)}; leave it out")
    given["rgba"] = False  # `read_image` has dealt with alpha, so four channels are four bands
    return chosen.as_printed(**given) if as_printed else chosen(**given)


def workers(args: Namespace) -> Workers:
    return Workers(cores() if args.jobs is None else args.jobs, progress=ProgressLine())


class ProgressLine:
    """Progress on standard error: one live line in a terminal, an occasional line in a log."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.shown_at = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self.live:
            line = f"{stage}: {done}/{total}" if done < total else ""
            print(f"\x1b[K{line}", end="\r", file=sys.stderr, flush=True)
        elif time.monotonic() - self.shown_at >= 2:
            print(f"{stage}: {done}/{total}", file=sys.stderr, flush=True)
            self.shown_at = time.monotonic()


def clear_progress() -> None:
    """Make room for a line of output."""
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)


def numbers(text: str) -> tuple[float, ...]:
    """A list such as `1,0.4`. Of any other text, argparse says "invalid numbers value"."""
    return tuple(map(float, text.split(",")))


def _shown(default: Any) -> str:
    return (
        ",".join(map(str, default))
        if isinstance(default, tuple)
        else str(default).replace("None", "unset")
    )


def _parsing(rule: Parameter) -> dict[str, Any]:
    if rule.kind is bool:
        return {"action": BooleanOptionalAction}
    if rule.kind is tuple and not rule.choices:
        return {"type": numbers, "metavar": "X,X,..."}
    if rule.kind is tuple:
        return {"type": lambda text: tuple(text.split(",")), "metavar": ",".join(rule.choices)}
    if rule.choices:
        return {"type": rule.kind, "choices": rule.choices}
    return {"type": rule.kind, "metavar": "N" if rule.kind is int else "X"}
