"""The connection to our own kernel: one plain socket, which costs far less for a cell than ZeroMQ does."""

import json
from pathlib import Path

from autograder.kernel.link import Link
from autograder.kernel.protocol import ANSWER, CELL, LONGEST_CALL, PUBLISHED, Message
from autograder.kernel.watch import Watch
from autograder.model.cells import Role
from autograder.model.limits import MB, Limits


class OwnConnection:
    """Carries cells and their messages, and also the calls of tests."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._link = Link(folder, "kernel", max(2 * limits.output_mb * MB, LONGEST_CALL))
        self._count = 0
        self.address = self._link.address
        self.file = str(folder / "kernel.json")
        Path(self.file).write_text("{}")  # some libraries look for it

    def greet(self, watch: Watch) -> None:
        self._link.accept(watch)
        self._link.receive(watch)

    def send_cell(self, code: str, role: Role, watch: Watch) -> None:
        self._count += 1
        self._link.send(CELL + json.dumps([code, str(self._count), role]).encode(), watch)

    def receive(self, watch: Watch) -> Message:
        while True:
            data = self._link.receive(watch)
            if data[:1] != PUBLISHED:
                continue
            try:
                kind, request, content = json.loads(data[1:])
                if request == str(self._count):
                    return Message(str(kind), dict(content), len(data))
            except (ValueError, TypeError, RecursionError):
                continue

    def call(self, data: bytes, watch: Watch) -> bytes:
        """Send one message of a conversation, and return the kernel's next. What it publishes meanwhile is dropped."""
        self._link.send(data, watch)
        while (reply := self._link.receive(watch))[:1] != ANSWER:
            continue
        return reply[1:]

    def close(self) -> None:
        self._link.close()
