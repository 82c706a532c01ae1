"""A child process that exchanges lines, cannot hold us up, and leaves nothing behind."""

import os
import signal
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen, TimeoutExpired
from threading import Thread
from typing import Any, BinaryIO

from refimpl.oracle.calling import PortError, PortHung

Parts = Sequence[bytes | memoryview]
Reading = Callable[[BinaryIO], bytes]


class Process:
    """Each pipe is used, and closed, by a thread alone, for any of them may block for ever."""

    def __init__(self, command: str | Sequence[str]) -> None:
        self.requests: SimpleQueue[tuple[Parts, Reading] | None] = SimpleQueue()
        self.replies: SimpleQueue[bytes] = SimpleQueue()
        self.log: deque[bytes] = deque(maxlen=20)
        self.child: Any = Popen(
            command,
            shell=isinstance(command, str),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,  # a group of its own, so that its children can be ended too
        )
        self.listener = Thread(target=self._listen, daemon=True)
        self.listener.start()
        Thread(target=self._talk, daemon=True).start()

    def exchange(self, request: Parts, longest: int, timeout: float) -> bytes:
        """Write the request, and read one line of less than `longest` bytes."""
        line = self._transfer(request, lambda stdout: stdout.readline(longest), timeout)
        if not line:
            raise PortError(self._last_words())
        if len(line) == longest:
            raise PortError(f"wrote {longest} bytes with no end of line")
        return line

    def read(self, size: int, longest: int, timeout: float) -> bytes:
        """The bytes that follow a line."""
        if size > longest:
            raise PortError(f"announced {size} bytes, far more than the answer can take")
        data = self._transfer([], lambda stdout: stdout.read(size), timeout)
        if len(data) < size:
            raise PortError(self._last_words())
        return data

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self.child.pid, signal.SIGKILL)
            self.child.kill()
        self.child.wait()
        self.requests.put(None)

    def _transfer(self, parts: Parts, reading: Reading, timeout: float) -> bytes:
        self.requests.put((parts, reading))
        try:
            return self.replies.get(timeout=timeout)
        except Empty:
            raise PortHung(
                f"gave no answer in {timeout:.3g} s; flush after each reply, or raise the timeout"
            ) from None

    def _talk(self) -> None:
        with suppress(OSError), self.child.stdin as stdin, self.child.stdout as stdout:
            for parts, reading in iter(self.requests.get, None):
                with suppress(OSError):  # if the child is gone, the read will say so
                    stdin.writelines(parts)
                    stdin.flush()
                self.replies.put(reading(stdout))

    def _listen(self) -> None:
        with self.child.stderr as stderr:
            self.log.extend(iter(lambda: stderr.readline(300), b""))

    def _last_words(self) -> str:
        try:
            status = self.child.wait(timeout=1)
        except TimeoutExpired:
            return "closed its standard output"
        self.listener.join(timeout=1)
        ending = f"exited with status {status}"
        if status < 0:
            ending = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        lines = [line.decode(errors="replace").strip() for line in list(self.log)]
        # Some languages put the cause last, and others before the stack.
        causes = [line for line in lines if "error" in line.lower()] or list(filter(None, lines))
        return f"{ending}, saying {causes[-1]!r}" if causes else ending
