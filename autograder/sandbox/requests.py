"""A system call that seccomp has paused, so that another process can answer it (see seccomp_unotify(2))."""

import contextlib
import ctypes
import fcntl
import os
import struct
from collections.abc import Iterator

RECEIVE, SEND, IS_VALID, ADD_DESCRIPTOR, SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103, 0x40082104
NOTIFICATION = struct.Struct("QIIiIQ6Q")
CONTINUE = REPLACE = WAKE_ON_SAME_CPU = 1
AT_FDCWD = -100
LONGEST_PATH = 4096


def hasten(listener: int) -> None:
    """Have caller and supervisor take turns on one CPU, as Linux 6.6 and later can."""
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, SET_FLAGS, WAKE_ON_SAME_CPU)


class Request:
    """The next paused call. Its methods raise OSError if the caller has gone.

    The caller can change its memory after we have read it. So what was read decides only what we do ourselves,
    and never that the call may go on.
    """

    def __init__(self, listener: int) -> None:
        self._listener = listener
        notification = bytearray(NOTIFICATION.size)
        fcntl.ioctl(listener, RECEIVE, notification)
        self._id, self.thread, _, self.number, _, _, *self.arguments = NOTIFICATION.unpack(notification)

    def integer(self, position: int) -> int:
        """Return an argument that C declares as int."""
        return ctypes.c_int(self.arguments[position]).value

    def read(self, address: int, size: int) -> bytes:
        with self._memory() as memory:
            return os.pread(memory, size, address)

    def write(self, address: int, data: bytes) -> None:
        with self._memory() as memory:
            os.pwrite(memory, data, address)

    def text(self, position: int) -> str:
        """Return an argument that is a path."""
        return os.fsdecode(self.read(self.arguments[position], LONGEST_PATH).partition(b"\0")[0])

    def reach(self, path: str, folder: int = AT_FDCWD) -> str:
        """Return a path by which we find what the caller means by `path`, relative to its descriptor `folder`."""
        if path.startswith("/proc/self/"):
            return f"/proc/{self.thread}/{path.removeprefix('/proc/self/')}"
        if path.startswith("/"):
            return f"/proc/{self.thread}/root{path}"
        start = "cwd" if folder == AT_FDCWD else f"fd/{folder}"
        return f"/proc/{self.thread}/{start}/{path}".removesuffix("/")

    def lend(self, descriptor: int, closes_on_exec: bool, in_place_of: int | None = None) -> int:
        """Give the caller a copy of one of our descriptors, and return the number that it has there."""
        place = (0, 0) if in_place_of is None else (REPLACE, in_place_of)
        order = struct.pack("QIIiI", self._id, place[0], descriptor, place[1], os.O_CLOEXEC if closes_on_exec else 0)
        return fcntl.ioctl(self._listener, ADD_DESCRIPTOR, bytearray(order))

    def answer(self, value: int | None, error: int = 0) -> None:
        """End the call with a value or an error number. With neither, Linux carries it out as usual."""
        flags = CONTINUE if value is None and not error else 0
        fcntl.ioctl(self._listener, SEND, struct.pack("QqiI", self._id, value or 0, -error, flags))

    @contextlib.contextmanager
    def _memory(self) -> Iterator[int]:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDWR)
        try:
            fcntl.ioctl(self._listener, IS_VALID, struct.pack("Q", self._id))  # or the id may be another's by now
            yield memory
        finally:
            os.close(memory)
