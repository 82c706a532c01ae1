"""`python -m refimpl.oracle.serve MODULE` speaks the protocol for a port written in Python."""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from refimpl.oracle.calling import PortError, guarded_call
from refimpl.oracle.encoding import VERSION, decode_arguments, dumps, encode, loads


def serve(name: str) -> None:
    # The protocol keeps the two streams to itself, so the port is free to print, even from C.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    port = _imported(name)
    offered = [name for name in dir(port) if callable(getattr(port, name))]
    print(dumps({"protocol": VERSION, "operations": offered}), file=replies, flush=True)
    for request in map(loads, requests):
        reply = {"id": request["id"]}
        try:
            function = getattr(port, request["operation"])
            reply["result"] = encode(guarded_call(function, decode_arguments(request["arguments"])))
        except PortError as error:
            reply["error"] = str(error)
        print(dumps(reply), file=replies, flush=True)


def _imported(name: str) -> ModuleType:
    """A module by its name, also from the current directory, or by the path of its file."""
    folder, name = (Path(name).parent, Path(name).stem) if name.endswith(".py") else (Path(), name)
    sys.path.insert(0, str(folder.absolute()))
    return import_module(name)


if __name__ == "__main__":
    serve(sys.argv[1])
