"""A port in another process, made to look like a module. specs/oracle.md has the protocol."""

import math
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.oracle.calling import Answer, PortError, Unwritten
from refimpl.oracle.defaults import TIMEOUT
from refimpl.oracle.encoding import (
    VERSION,
    Read,
    decode,
    dumps,
    encode_arguments,
    encode_binary,
    line_of,
    loads,
)
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.process import Parts, Process

# A reply may be this long, in bytes, and this much longer for each number of the result.
LONGEST_REPLY, LONGEST_NUMBER = 2**22, 64
SLOWEST_READER = 2e6  # bytes of JSON a second; reading a long request is not counted as a hang


class RemotePort:
    """Use it in a `with` block. After a crash, a hang or rubbish, the next call starts it anew."""

    def __init__(self, command: str | Sequence[str], timeout: float = TIMEOUT) -> None:
        """A string is run by the shell."""
        if not 0 < timeout <= 86_400:
            raise InputError(f"the timeout is {timeout}; give seconds, above 0 and up to 86400")
        self.command, self.timeout = command, timeout
        self.option = "command", command if isinstance(command, str) else shlex.join(command)
        self.process: Process | None = None
        self.greeting: dict[str, Any] = {"operations": []}
        self.calls = 0

    @classmethod
    def of_module(cls, name: str, timeout: float = TIMEOUT) -> Self:
        port = cls([sys.executable, "-m", "refimpl.oracle.serve", name], timeout)
        port.option = "module", name
        return port

    def __enter__(self) -> Self:
        try:
            self._running()
        except PortError as error:
            raise InputError(f"{self.option[1]}: did not start: it {error}") from None
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def __getattr__(self, name: str) -> Callable[..., Array]:
        if name not in OPERATIONS or name not in self.greeting["operations"]:
            raise AttributeError(f"the port does not offer {name!r}")
        names = OPERATIONS[name].parameters
        return lambda *values: self.ask(name, dict(zip(names, values))).result

    @property
    def BYTE_IMAGES(self) -> bool:
        """Named like the constant by which a module says the same."""
        return self.greeting.get("byte_images") is True

    def stop(self) -> None:
        """End the process. The next call starts a fresh one."""
        if self.process:
            self.process.end()
            self.process = None

    def ask(self, name: str, arguments: Mapping[str, Any]) -> Answer:
        self.calls += 1
        longest = LONGEST_REPLY + LONGEST_NUMBER * math.prod(
            OPERATIONS[name].result_shape(arguments)
        )
        try:
            process = self._running()
            request = self._request(name, arguments)
            timeout = self.timeout + len(request[0]) // SLOWEST_READER
            line = process.exchange(request, longest, timeout)
            read = partial(process.read, longest=longest, timeout=timeout)
            answer = read_reply(line, self.calls, read)
        except BaseException:  # whatever it writes next would be out of step
            self.stop()
            raise
        if isinstance(answer, Answer):
            return answer
        raise answer if self.option[0] == "module" else type(answer)(f"replied {str(answer)!r}")

    def _running(self) -> Process:
        if self.process is None:
            try:
                self.process = Process(self.command)
                self.greeting = read_greeting(
                    self.process.exchange([], LONGEST_REPLY, self.timeout)
                )
            except BaseException:
                self.stop()
                raise
        return self.process

    def _request(self, name: str, arguments: Mapping[str, Any]) -> Parts:
        head = {"id": self.calls, "operation": name}
        if self.greeting.get("binary") is not True:
            return [line_of(head | {"arguments": encode_arguments(arguments)})]
        entries, data = zip(*map(encode_binary, arguments.values()))
        return [line_of(head | {"arguments": dict(zip(arguments, entries))}), *data]


def read_greeting(line: bytes) -> dict[str, Any]:
    """Which operations a port offers, and how it wants their arguments."""
    try:
        greeting = loads(line)
    except InputError:
        greeting = {}
    if greeting.get("protocol") != VERSION or not isinstance(greeting.get("operations"), list):
        example = dumps({"protocol": VERSION, "operations": ["coherency"]})
        raise PortError(f"wrote {line[:80]!r}; its first line must be like {example}")
    return greeting


def read_reply(line: bytes, number: int, read: Read | None = None) -> Answer | PortError:
    """The answer to request `number`, or the error that the port reports."""
    try:
        reply = loads(line)
        if reply.get("id") != number:
            raise InputError(f"{line[:80]!r} lacks the request's id, {number}")
        if "error" in reply:
            return (Unwritten if reply.get("stub") is True else PortError)(
                str(reply["error"])[:1000]
            )
        seconds = reply.get("seconds")
        if seconds is not None and not (type(seconds) in (int, float) and 0 <= seconds < 1e9):
            raise InputError("seconds is not a time")
        return Answer(decode(reply.get("result"), read), seconds)
    except InputError as error:
        raise PortError(f"broke the protocol: {error}") from None
