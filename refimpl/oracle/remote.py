"""A port in another process, made to look like a module. specs/oracle.md has the protocol."""

import shlex
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.oracle.calling import PortError
from refimpl.oracle.defaults import TIMEOUT
from refimpl.oracle.encoding import VERSION, decode, dumps, encode_arguments, loads
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.process import Process


class RemotePort:
    """Use it in a `with` block. After a crash, a hang or rubbish, the next call starts it anew."""

    def __init__(self, command: str | Sequence[str], timeout: float = TIMEOUT) -> None:
        """A string is run by the shell."""
        if not 0 < timeout <= 86_400:
            raise InputError(f"the timeout is {timeout}; give seconds, above 0 and up to 86400")
        self.command, self.timeout = command, timeout
        self.option = "--command", command if isinstance(command, str) else shlex.join(command)
        self.process: Process | None = None
        self.offered: list[str] = []
        self.calls = 0

    @classmethod
    def of_module(cls, name: str, timeout: float = TIMEOUT) -> Self:
        port = cls([sys.executable, "-m", "refimpl.oracle.serve", name], timeout)
        port.option = "--module", name
        return port

    def __enter__(self) -> Self:
        try:
            self._running()
        except PortError as error:
            raise InputError(f"{self.option[1]}: did not start: it {error}") from None
        return self

    def __exit__(self, *error: object) -> None:
        if self.process:
            self.process.end()
            self.process = None

    def __getattr__(self, name: str) -> Callable[..., Array]:
        if name not in OPERATIONS or name not in self.offered:
            raise AttributeError(f"the port does not offer {name!r}")
        return partial(self._call, name)

    def _running(self) -> Process:
        if self.process is None:
            try:
                self.process = Process(self.command)
                self.offered = read_greeting(self.process.exchange(b"", self.timeout))
            except BaseException:
                self.__exit__()
                raise
        return self.process

    def _call(self, name: str, *values: Any) -> Array:
        self.calls += 1
        arguments = encode_arguments(dict(zip(OPERATIONS[name].parameters, values)))
        request = dumps({"id": self.calls, "operation": name, "arguments": arguments})
        try:
            line = self._running().exchange(f"{request}\n".encode(), self.timeout)
            answer = read_reply(line, self.calls)
        except BaseException:  # whatever it writes next would be out of step
            self.__exit__()
            raise
        if isinstance(answer, str):
            raise PortError(answer if self.option[0] == "--module" else f"replied {answer!r}")
        return answer


def read_greeting(line: bytes) -> list[str]:
    """The names of the operations that a port offers."""
    try:
        greeting = loads(line)
    except InputError:
        greeting = {}
    if greeting.get("protocol") != VERSION or not isinstance(greeting.get("operations"), list):
        example = dumps({"protocol": VERSION, "operations": ["coherency"]})
        raise PortError(f"wrote {line[:80]!r}; its first line must be like {example}")
    return greeting["operations"]


def read_reply(line: bytes, number: int) -> Array | str:
    """The result of request `number`, or the error that the port reports."""
    try:
        reply = loads(line)
        if reply.get("id") != number:
            raise InputError(f"{line[:80]!r} lacks the request's id, {number}")
        if "error" in reply:
            return str(reply["error"])[:1000]
        return decode(reply.get("result"))
    except InputError as error:
        raise PortError(f"broke the protocol: {error}") from None
