"""The kernel's main loop: it runs the grader's cells and calls, and sends back what they publish."""

import asyncio
import contextvars
import json
import os
from collections.abc import Callable

from autograder.internals.ipykernel import ForkableKernel
from autograder.kernel.inside.line import Line
from autograder.kernel.protocol import CELL, PUBLISHED, REPLY, TOO_LARGE

LONGEST_ERROR = 2000  # characters, in a reply


class Server:
    """Cells run within an event loop, as they do in Jupyter, so that they can await and start tasks."""

    def __init__(self, kernel: ForkableKernel, line: Line, largest_output: int) -> None:
        self._kernel, self._line, self._largest_output = kernel, line, largest_output
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)

    def publish(self, kind: str, request: str, content: bytes) -> None:
        if len(content) > self._largest_output:
            kind, content = TOO_LARGE, b"{}"
        if self._line.is_open:
            self._line.send(b"%s%s,%s]" % (PUBLISHED, json.dumps([kind, request])[:-1].encode(), content))

    def serve(self, answer_calls: Callable[[bytes], bytes]) -> None:
        """Serve until the process ends. `answer_calls` takes the first of some calls, and returns the next cell."""
        self._answer_calls = answer_calls
        self._variables = contextvars.copy_context()  # cells and calls share them
        self._loop.add_reader(self._line.socket, self._read)
        self._line.send(b"")  # ready
        self._loop.run_forever()

    def _read(self) -> None:
        try:
            request = self._line.receive()
            if request[:1] != CELL:
                request = self._variables.run(self._answer_calls, request)
            self._cell = self._loop.create_task(self._run_cell(*json.loads(request[1:])), context=self._variables)
        except Exception:
            _give_up()

    async def _run_cell(self, code: str, request: str, role: str) -> None:
        try:
            reply = await self._kernel.run_cell(code, request, role)
            content = {key: reply[key][:LONGEST_ERROR] for key in ("status", "ename", "evalue") if key in reply}
            self._line.send(PUBLISHED + json.dumps([REPLY, request, content]).encode())
        except Exception:
            _give_up()


def _give_up() -> None:
    """End the process on an error of ours. With no reply, the code would seem to hang, and lose its points."""
    os._exit(1)
