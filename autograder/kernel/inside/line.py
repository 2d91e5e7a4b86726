"""A confined process's end of its socket to the grader."""

import os
import signal
import socket
import threading

from autograder.kernel.protocol import HEADER_BYTES, framed

# Their handlers commonly raise, which would leave half a message on the socket.
RAISING_SIGNALS = (signal.SIGINT, signal.SIGALRM) if os.name == "posix" else ()


class Line:
    """Sends and receives whole messages. Any thread may send. It must be made before confinement."""

    def __init__(self, address: str | int) -> None:
        """`address` is the path of a Unix socket, or else a port of this machine."""
        self.socket = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
        self.socket.connect(address if isinstance(address, str) else ("127.0.0.1", address))
        self._sending = threading.RLock()
        self.is_open = True
        if os.name == "posix":
            os.register_at_fork(after_in_child=self._leave_to_parent)

    def send(self, data: bytes) -> None:
        message = framed(data)
        with self._sending:
            if not RAISING_SIGNALS:
                return self.socket.sendall(message)
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
            try:
                signal.pthread_sigmask(signal.SIG_BLOCK, RAISING_SIGNALS)
                self.socket.sendall(message)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def receive(self) -> bytes:
        """Wait for a whole message. Raises EOFError."""
        return self._exactly(int.from_bytes(self._exactly(HEADER_BYTES)))

    def _exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data), socket.MSG_WAITALL)):
                raise EOFError
            data += more
        return data

    def _leave_to_parent(self) -> None:
        self.is_open, self._sending = False, threading.RLock()
        self.socket.close()
