"""`refimpl check`: test a port, which always runs in a process of its own."""

import json
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from refimpl.cli import with_flags
from refimpl.errors import InputError
from refimpl.oracle.defaults import EXAMPLES, TIMEOUT
from refimpl.oracle.encoding import decode_arguments, loads

if TYPE_CHECKING:
    from refimpl.oracle.report import Report


def configure(parser: ArgumentParser) -> None:
    port = parser.add_mutually_exclusive_group(required=True)
    port.add_argument("--module", metavar="NAME", help="a Python module, or its .py file")
    port.add_argument("--command", metavar="CMD", help="a program that speaks the protocol")
    add = parser.add_argument
    add("--only", nargs="+", action="extend", metavar="OPERATION", help="check only these")
    add("--float32", action="store_true", help="allow float32's error, whatever type is returned")
    add("--examples", type=int, default=EXAMPLES, metavar="N", help="draws for each operation")
    add("--seed", type=int, default=0, metavar="N", help="of the drawn inputs and the large cases")
    add("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for each answer")
    add("--json", action="store_true", help="print the report as JSON")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--bench", action="store_true", help="time what passes beside the reference")
    add("--small", action="store_true", help="leave out the large cases, for slow code")
    add("--trace", type=Path, metavar="DIR", help="try the stages that `refimpl trace` wrote")
    add("--case", metavar="SIZES", help="try just this large case, as a failure's replay does")
    add(
        "--input",
        metavar="JSON|FILE",
        help="try just these arguments, those of a .json or .npz file, or a JSON report's failures",
    )


def require_hypothesis(command: str) -> None:
    if find_spec("hypothesis") is None:
        raise InputError(f"{command} needs the oracle extra; run: pip install hypothesis")


def run(args: Namespace) -> int:
    require_hypothesis("check")
    from refimpl.oracle.checking import check
    from refimpl.oracle.remote import RemotePort
    from refimpl.oracle.traces.checking import check_trace

    if args.module is None:
        port = RemotePort(args.command, args.timeout)
    else:
        port = RemotePort.of_module(args.module, args.timeout)

    def show(outcome: object) -> None:
        if not args.json:
            print(with_flags(outcome), flush=True)

    with port:
        if args.trace:
            report = check_trace(
                port, args.trace, only=args.only, float32=args.float32, progress=show
            )
        elif args.input is None and args.case is None:
            keys = "only", "examples", "seed", "float32", "small", "bench"
            report = check(port, progress=show, **{key: getattr(args, key) for key in keys})
        else:
            report = _replayed(port, args)
            for outcome in report.outcomes:
                show(outcome)
    print(json.dumps(report.as_json()) if args.json else report.summary())
    return 0 if report else 1


def _replayed(port: Any, args: Namespace) -> "Report":
    from refimpl.oracle.replaying import replay, replay_large, replay_report

    given = {} if args.input is None else _given(args.input)
    if "operations" in given:
        return replay_report(port, given, only=args.only, float32=args.float32)
    if len(args.only or ()) != 1:
        raise InputError("--input and --case are for one operation; name it with --only")
    if args.input is None:
        return replay_large(port, args.only[0], args.case, float32=args.float32)
    return replay(port, args.only[0], given, float32=args.float32)


def _given(text: str) -> dict[str, Any]:
    """Arguments by name, or a report. `text` is JSON, or names a file."""
    if text.lower().endswith(".npz"):
        try:
            with np.load(text) as archive:
                return dict(archive)
        except (BadZipFile, EOFError, TypeError, ValueError):
            raise InputError(
                f"{text}: is no archive of arrays; write it with numpy.savez"
            ) from None
    message = loads(text if text.lstrip().startswith("{") else Path(text).read_bytes())
    return message if "operations" in message else decode_arguments(message)
