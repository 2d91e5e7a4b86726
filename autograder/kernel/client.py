"""The grader's handle on one kernel."""

import contextlib
import secrets
import signal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import psutil

from autograder.kernel.inside.start import Launch
from autograder.kernel.launcher import START_SECONDS, Launcher
from autograder.kernel.own_connection import OwnConnection
from autograder.kernel.protocol import REPLY, Message
from autograder.kernel.scratch import Scratch, destroy
from autograder.kernel.specification import Specification
from autograder.kernel.watch import Interrupted, OutOfTime, Stopped, Watch
from autograder.model.cells import Role
from autograder.model.limits import Limits
from autograder.sandbox.journal import JournalReader

INTERRUPT_SECONDS = 1


class Connection(Protocol):
    """Carries cells to a kernel, and its messages back. Any wait may raise Stopped."""

    file: str  # Jupyter's connection file

    @property
    def address(self) -> str | int:
        """Where the kernel is to connect, if it is our own."""

    def greet(self, watch: Watch) -> None:
        """Wait until the kernel is ready."""

    def send_cell(self, code: str, role: Role, watch: Watch) -> None: ...

    def receive(self, watch: Watch) -> Message:
        """Return the next message about the latest cell. The last one is the reply."""

    def close(self) -> None: ...


class Kernel:
    """Starts a kernel in a scratch folder, and runs cells and calls in it."""

    def __init__(self, launcher: Launcher, scratch: Scratch, spec: Specification, wants_tmp: bool = False) -> None:
        self.launcher, self.scratch = launcher, scratch
        self.folder = scratch.sockets / secrets.token_hex(4)
        self.folder.mkdir(parents=True)
        self._connection = connection = _connection_for(spec, self.folder, scratch.limits)
        self.journal = JournalReader(self.folder)
        launch = Launch(
            scratch=str(scratch.top),
            work=str(scratch.work),
            connection_file=connection.file,
            limits=scratch.limits,
            address=connection.address,
            command=tuple(part.replace("{connection_file}", connection.file) for part in spec.command),
            environment=spec.environment + scratch.limits.environment,
            wants_tmp=wants_tmp,
        )
        self.process = psutil.Process(launcher.start(launch))
        self._serving: Watch | None = None  # while the kernel is answering calls, and so runs no cell
        self.used = 0.0  # seconds
        try:
            connection.greet(Watch(self.process, scratch, START_SECONDS))
        except Stopped as stop:
            log = self.folder / "log"
            last_words = log.read_text(errors="replace")[-600:] if log.exists() else ""
            self.close()
            raise RuntimeError(f"the kernel did not start: it {stop}. {last_words}".strip()) from None

    def close(self) -> None:
        self.launcher.end()
        self._connection.close()
        self.journal.close()
        destroy(self.folder)

    def execute(
        self, code: str, seconds: float, on_output: Callable[[Message], None], role: Role = Role.OTHER
    ) -> dict[str, Any]:
        """Run code and return the kernel's reply. After any Stopped but Interrupted, the kernel is spent."""

        def finish(watch: Watch) -> dict[str, Any]:
            while (message := self._connection.receive(watch)).kind != REPLY:
                on_output(message)
            return message.content

        self._serving = None
        watch = Watch(self.process, self.scratch, seconds)
        try:
            self._connection.send_cell(code, role, watch)
            return finish(watch)
        except OutOfTime as stop:
            with contextlib.suppress(psutil.Error, ValueError):  # Windows has no such signal
                self.process.send_signal(signal.SIGINT)
            try:
                finish(Watch(self.process, self.scratch, INTERRUPT_SECONDS))
            except Stopped:
                raise stop from None
            raise Interrupted(str(stop), stop.barrier) from None
        finally:
            self.used += watch.used

    @contextlib.contextmanager
    def calling(self, conversation: bytes, seconds: float) -> Iterator[Callable[[bytes], bytes]]:
        """Yield a function that sends one message of a conversation and returns the reply.

        It raises Stopped once the kernel has used `seconds` in the block. The kernel is then spent.
        """
        connection = self._connection
        assert isinstance(connection, OwnConnection), "only our own kernel answers calls"
        if self._serving is None:
            self._serving = Watch(self.process, self.scratch, seconds, may_wait_for_us=True)
        watch = self._serving
        watch.start_again(seconds)  # one watch for all calls, so that many short ones count too
        try:
            yield lambda data: connection.call(conversation + data, watch)
        finally:
            self.used += watch.used


def _connection_for(spec: Specification, folder: Path, limits: Limits) -> Connection:
    if not spec.command:
        return OwnConnection(folder, limits)
    from autograder.kernel.jupyter_connection import JupyterConnection  # slow to import, and seldom needed

    return JupyterConnection(folder, limits)
