"""`refimpl check`: test a port, which always runs in a process of its own."""

import json
from argparse import ArgumentParser, Namespace
from functools import partial
from importlib.util import find_spec

from refimpl.errors import InputError
from refimpl.oracle.defaults import EXAMPLES, TIMEOUT
from refimpl.oracle.encoding import decode_arguments, loads


def configure(parser: ArgumentParser) -> None:
    port = parser.add_mutually_exclusive_group(required=True)
    port.add_argument("--module", metavar="NAME", help="a Python module, or its .py file")
    port.add_argument("--command", metavar="CMD", help="a program that speaks the protocol")
    add = parser.add_argument
    add("--only", nargs="+", action="extend", metavar="OPERATION", help="check only these")
    add("--float32", action="store_true", help="allow float32's error, whatever type is returned")
    add("--examples", type=int, default=EXAMPLES, metavar="N", help="draws for each operation")
    add("--seed", type=int, default=0, metavar="N", help="of the drawn inputs")
    add("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for each answer")
    add("--input", metavar="JSON", help="try just these arguments, as a failure's replay does")
    add("--json", action="store_true", help="print the report as JSON")


def run(args: Namespace) -> int:
    if find_spec("hypothesis") is None:
        raise InputError("check needs the oracle extra; run: pip install hypothesis")
    if args.input is not None and len(args.only or ()) != 1:
        raise InputError("--input is for one operation; name it with --only")
    from refimpl.oracle.checking import check, replay
    from refimpl.oracle.remote import RemotePort

    if args.module is None:
        port = RemotePort(args.command, args.timeout)
    else:
        port = RemotePort.of_module(args.module, args.timeout)
    show = (lambda outcome: None) if args.json else partial(print, flush=True)
    with port:
        if args.input is None:
            options = {key: getattr(args, key) for key in ("only", "examples", "seed", "float32")}
            report = check(port, progress=show, **options)
        else:
            arguments = decode_arguments(loads(args.input))
            report = replay(port, args.only[0], arguments, float32=args.float32)
            show(report.outcomes[0])
    print(json.dumps(report.as_json()) if args.json else report.summary())
    return 0 if report else 1
