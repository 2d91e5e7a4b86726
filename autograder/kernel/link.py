"""The grader's end of the socket to one of our confined processes. Whatever arrives on it may have been forged."""

import os
import socket
from pathlib import Path

from autograder.kernel.protocol import HEADER_BYTES, framed
from autograder.kernel.watch import TICK, Stopped, Watch
from autograder.model.obstacle import Barrier


class Link:
    """Carries whole messages. While it waits, a watch holds the process to its limits, and may raise Stopped."""

    def __init__(self, folder: Path, name: str, longest: int) -> None:
        """Listen in a folder for the process, which messages call `name`. It may send `longest` bytes at a time."""
        self._name, self._longest = name, longest
        self._inbox = bytearray()
        self.address: str | int
        if os.name == "posix":
            self.address = str(folder / "s")
            self._socket = socket.create_server(self.address, family=socket.AF_UNIX)
        else:
            self._socket = socket.create_server(("127.0.0.1", 0))
            self.address = self._socket.getsockname()[1]
        self._socket.settimeout(TICK)

    def accept(self, watch: Watch) -> None:
        """Wait until the process has connected, and let no other do so."""
        with self._socket as listener:
            while self._socket is listener:
                try:
                    self._socket = listener.accept()[0]
                except TimeoutError:
                    watch.look()
        self._socket.settimeout(TICK)

    def send(self, data: bytes, watch: Watch) -> None:
        unsent = memoryview(framed(data))
        while unsent:
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except TimeoutError:
                watch.look()
            except OSError:
                raise self._ended() from None

    def receive(self, watch: Watch) -> bytes:
        while len(self._inbox) < (end := self._end_of_message()):
            try:
                data = self._socket.recv(1 << 18)
            except TimeoutError:
                watch.look()
                continue
            except OSError:
                data = b""
            if not data:
                raise self._ended()
            self._inbox += data
            watch.look(silent=False)
        message = bytes(self._inbox[HEADER_BYTES:end])
        del self._inbox[:end]
        return message

    def close(self) -> None:
        self._socket.close()

    def _end_of_message(self) -> int:
        """Return how many bytes the inbox must hold for its first message, as far as that is known."""
        size = int.from_bytes(self._inbox[:HEADER_BYTES]) if len(self._inbox) >= HEADER_BYTES else 0
        if size > self._longest:
            raise Stopped("broke the connection to the grader", Barrier.CRASH)
        return HEADER_BYTES + size

    def _ended(self) -> Stopped:
        return Stopped(f"ended the {self._name}", Barrier.CRASH)
