"""The connection to any kernel other than our own, in Jupyter's protocol. Whatever arrives may have been forged."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session

from autograder.internals.jupyter_client import message_parts, socket_address
from autograder.kernel.protocol import REPLY, Message
from autograder.kernel.watch import TICK, Stopped, Watch
from autograder.model.cells import Role
from autograder.model.limits import MB, Limits


class JupyterConnection:
    """Carries cells and their messages."""

    address = ""  # the kernel listens, at the addresses in `file`

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._session = Session(key=secrets.token_hex(16).encode())
        self._longest = 2 * limits.output_mb * MB
        where: dict[str, Any] = {"transport": "ipc", "ip": str(folder / "s")} if os.name == "posix" else {}
        self.file, self._ports = write_connection_file(str(folder / "kernel.json"), key=self._session.key, **where)
        self._shell = self._connect(zmq.DEALER, "shell_port")
        self._iopub = self._connect(zmq.SUB, "iopub_port")
        self._request = ""
        self._reply: Message | None = None
        self._is_idle = False

    def greet(self, watch: Watch) -> None:
        """Wait until outputs arrive: a subscription takes a moment, and what is published before is lost."""
        self._send("kernel_info_request", {})
        _wait(watch, self._shell)
        while not self._iopub.poll(int(TICK * 1000)):
            self._send("kernel_info_request", {})
            watch.look()

    def send_cell(self, code: str, role: Role, watch: Watch) -> None:
        content = {"code": code, "silent": False, "store_history": True, "user_expressions": {}}
        self._request = self._send("execute_request", content | {"allow_stdin": False, "stop_on_error": False})
        self._reply, self._is_idle = None, False

    def receive(self, watch: Watch) -> Message:
        """The reply can overtake outputs, so it is held back until the kernel says that it is idle."""
        while self._reply is None or not self._is_idle:
            socket = _wait(watch, self._iopub, self._shell)
            message = self._read(socket)
            if message is None:
                continue
            if socket is self._shell:
                self._reply = Message(REPLY, message.content)
            elif message.kind == "status":
                self._is_idle = message.content.get("execution_state") == "idle"
            else:
                return message
        return self._reply

    def close(self) -> None:
        self._shell.close(linger=0)
        self._iopub.close(linger=0)

    def _connect(self, kind: int, port: str) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        socket.maxmsgsize = self._longest
        socket.rcvhwm = 64
        socket.reconnect_ivl = 2
        if kind == zmq.SUB:
            socket.subscribe(b"")
        socket.connect(socket_address(self._ports, port))
        return socket

    def _send(self, kind: str, content: dict[str, Any]) -> str:
        message = self._session.msg(kind, content)
        try:
            self._shell.send_multipart(self._session.serialize(message), zmq.NOBLOCK)
        except zmq.Again:
            raise Stopped("broke the connection to the grader") from None
        return message["msg_id"]

    def _read(self, socket: zmq.Socket[bytes]) -> Message | None:
        """Read one message. Return None if it is malformed, or belongs to another cell.

        Session is not used: a signature proves nothing, since student code holds the key, and parsing dates is slow.
        """
        frames = socket.recv_multipart()
        try:
            header, parent, _, content = (dict(json.loads(part)) for part in message_parts(frames))
            message = Message(str(header["msg_type"]), content, sum(map(len, frames)))
        except (ValueError, TypeError, KeyError, RecursionError):
            return None
        return message if parent.get("msg_id") == self._request else None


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
