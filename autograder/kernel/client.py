"""The grader's end of one kernel's sockets. Whatever arrives on them may have been forged."""

import contextlib
import json
import os
import secrets
import signal
from collections.abc import Callable, Iterator
from typing import Any

import psutil
import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session

from autograder.internals.jupyter_client import message_parts, socket_address
from autograder.kernel.inside.start import Launch
from autograder.kernel.launcher import Launcher
from autograder.kernel.scratch import Scratch, destroy
from autograder.kernel.specification import Specification
from autograder.kernel.watch import TICK, Interrupted, OutOfTime, Stopped, Watch
from autograder.model.cells import Role
from autograder.model.limits import MB
from autograder.sandbox.journal import JournalReader

Message = dict[str, Any]
START_SECONDS = 60
INTERRUPT_SECONDS = 1


class Kernel:
    """Starts a kernel in a scratch folder, and runs cells and calls in it."""

    def __init__(self, launcher: Launcher, scratch: Scratch, spec: Specification, wants_tmp: bool = False) -> None:
        self.launcher, self.scratch = launcher, scratch
        self.folder = scratch.sockets / secrets.token_hex(4)
        self.folder.mkdir(parents=True)
        self.session = Session(key=secrets.token_hex(16).encode())
        if not spec.command:
            self.session.key = b""  # our own kernel checks no signature
        address = {"transport": "ipc", "ip": str(self.folder / "s")} if os.name == "posix" else {}
        file, self.connection = write_connection_file(
            str(self.folder / "kernel.json"),
            key=self.session.key,
            **address,  # type: ignore[arg-type]
        )
        self.journal = JournalReader(self.folder)
        command = tuple(part.replace("{connection_file}", file) for part in spec.command)
        environment = spec.environment + scratch.limits.environment
        launch = Launch(str(scratch.top), str(scratch.work), file, scratch.limits, command, environment, wants_tmp)
        self.process = psutil.Process(launcher.start(launch))
        self.shell = self._connect(zmq.DEALER, "shell_port")
        self.iopub = self._connect(zmq.SUB, "iopub_port")
        self.calls: zmq.Socket[bytes] | None = None
        self._serving: Watch | None = None  # while the kernel is answering calls, and so runs no cell
        self.used = 0.0  # seconds
        try:
            self._greet()
        except Stopped as stop:
            log = self.folder / "log"
            last_words = log.read_text(errors="replace")[-600:] if log.exists() else ""
            self.close()
            raise RuntimeError(f"the kernel did not start: it {stop}. {last_words}".strip()) from None

    def close(self) -> None:
        self.launcher.end()
        for socket in (self.shell, self.iopub, self.calls):
            if socket is not None:
                socket.close(linger=0)
        self.journal.close()
        destroy(self.folder)

    def execute(
        self, code: str, seconds: float, on_output: Callable[[Message], None], role: Role = Role.OTHER
    ) -> Message:
        """Run code and return the kernel's reply. After any Stopped but Interrupted, the kernel is spent."""
        self._stop_serving()
        content = {"code": code, "silent": False, "store_history": True, "user_expressions": {}}
        request = self._send("execute_request", content | {"allow_stdin": False, "stop_on_error": False}, cellId=role)
        reply: Message | None = None
        idle = False

        def finish(watch: Watch) -> Message:
            nonlocal reply, idle
            while reply is None or not idle:
                socket = self._wait(watch, self.iopub, self.shell)
                message = self._receive(socket)
                if message is None or message["parent_header"].get("msg_id") != request:
                    continue
                if socket is self.shell:
                    reply = message["content"]
                elif message["msg_type"] == "status":
                    idle = message["content"].get("execution_state") == "idle"
                else:
                    on_output(message)
            return reply

        watch = Watch(self.process, self.scratch, seconds)
        try:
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
        """Yield a function that sends bytes on the call channel and returns the reply.

        It raises Stopped once the kernel has used `seconds` in the block. The kernel is then spent.
        """
        if self.calls is None:
            self.calls = self._connect(zmq.PAIR, "hb_port")
        if self._serving is None:
            self._serving = Watch(self.process, self.scratch, seconds, may_wait_for_us=True)
        calls, watch = self.calls, self._serving
        watch.start_again(seconds)  # one watch for all calls, so that many short ones count too

        def exchange(data: bytes) -> bytes:
            self._send_call(conversation + data)
            while self._wait(watch, calls, self.iopub) is self.iopub:
                self.iopub.recv_multipart()
            return calls.recv()

        try:
            yield exchange
        finally:
            self.used += watch.used

    def _stop_serving(self) -> None:
        if self._serving:
            self._serving = None
            self._send_call(b"")

    def _send_call(self, data: bytes) -> None:
        assert self.calls
        try:
            self.calls.send(data, zmq.NOBLOCK)
        except zmq.Again:
            raise Stopped("broke the connection to the grader") from None

    def _greet(self) -> None:
        """Wait until outputs arrive: a subscription takes a moment, and what is published before is lost."""
        watch = Watch(self.process, self.scratch, START_SECONDS)
        self._send("kernel_info_request", {})
        self._wait(watch, self.shell)
        while not self.iopub.poll(int(TICK * 1000)):
            self._send("kernel_info_request", {})
            watch.look()

    def _connect(self, kind: int, port: str) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        socket.maxmsgsize = 2 * self.scratch.limits.output_mb * MB
        socket.rcvhwm = 64
        socket.reconnect_ivl = 2
        if kind == zmq.SUB:
            socket.subscribe(b"")
        socket.connect(socket_address(self.connection, port))
        return socket

    def _send(self, kind: str, content: Message, **metadata: str) -> str:
        message = self.session.msg(kind, content, metadata=metadata)
        del message["header"]["date"]  # which is slow to parse
        try:
            self.shell.send_multipart(self.session.serialize(message), zmq.NOBLOCK)
        except zmq.Again:
            raise Stopped("broke the connection to the grader") from None
        return message["msg_id"]

    @staticmethod
    def _wait(watch: Watch, *sockets: zmq.Socket[bytes]) -> zmq.Socket[bytes]:
        """Return the first of the sockets that has a message. Raises Stopped if the kernel passes a limit first."""
        poller = zmq.Poller()
        for socket in sockets:
            poller.register(socket, zmq.POLLIN)
        while True:
            ready = poller.poll(int(TICK * 1000))
            watch.look(silent=not ready)
            if ready:
                return ready[0][0]

    @staticmethod
    def _receive(socket: zmq.Socket[bytes]) -> Message | None:
        """Read one message, or return None if it is malformed.

        Session is not used: a signature proves nothing, since student code holds the key, and parsing dates is slow.
        """
        frames = socket.recv_multipart()
        try:
            header, parent, _, content = (dict(json.loads(part)) for part in message_parts(frames))
            return {
                "header": header,
                "msg_type": str(header["msg_type"]),
                "parent_header": parent,
                "content": content,
                "size": sum(map(len, frames)),
            }
        except (ValueError, TypeError, KeyError, RecursionError):
            return None
