"""`python -m refimpl.oracle.serve MODULE` speaks the protocol for a port written in Python."""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from refimpl.oracle.calling import PortError, Unwritten, guarded_call
from refimpl.oracle.encoding import VERSION, decode_arguments, encode_binary, line_of, loads


def serve(name: str) -> None:
    # The protocol keeps the two streams to itself, so the port is free to print, even from C.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def say(message: dict[str, Any], attached: bytes | memoryview = b"") -> None:
        replies.writelines([line_of(message), attached])
        replies.flush()

    port = _imported(name)
    offered = [name for name in dir(port) if callable(getattr(port, name))]
    byte_images = bool(getattr(port, "BYTE_IMAGES", False))
    say({"protocol": VERSION, "operations": offered, "binary": True, "byte_images": byte_images})
    for request in map(loads, requests):
        arguments = decode_arguments(request["arguments"], requests.read)
        try:
            answer = guarded_call(getattr(port, request["operation"]), arguments)
        except PortError as error:
            say({"id": request["id"], "error": str(error), "stub": isinstance(error, Unwritten)})
        else:
            result, data = encode_binary(answer.result)
            say({"id": request["id"], "result": result, "seconds": answer.seconds}, data)


def _imported(name: str) -> ModuleType:
    """A module by its name, also from the current directory, or by the path of its file."""
    folder, name = (Path(name).parent, Path(name).stem) if name.endswith(".py") else (Path(), name)
    sys.path.insert(0, str(folder.absolute()))
    return import_module(name)


if __name__ == "__main__":
    serve(sys.argv[1])
