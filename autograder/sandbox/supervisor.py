"""Answers the system calls for which Landlock has no rule fine enough. It runs outside the sandbox.

It caps the number of processes, and gives them their own /proc entries, shared memory, signals and local sockets.
"""

import contextlib
import errno
import fcntl
import os
import re
import select
import socket
import struct
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.model.limits import Limits
from autograder.model.obstacle import Barrier
from autograder.sandbox import family
from autograder.sandbox.backend import Access
from autograder.sandbox.journal import WRITING, Journal
from autograder.sandbox.requests import AT_FDCWD, Request, hasten
from autograder.sandbox.seccomp import CLONE_THREAD, number_of

SHARED_MEMORY = re.compile(r"/dev/shm/(?!\.\.?\Z)([^/]+)")
PROCESS_FILE = re.compile(
    r"/proc/(self|\d{1,9})((?:/task/\d+)?/(?:auxv|cgroup|cmdline|comm|fd|io|limits|maps|smaps\w*|stat\w*|task))/?"
)
SA_RESTART = 0x10000000
UTIME_NOW, UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2

Answer = int | None  # the call's result, or None to have Linux carry it out, under Landlock


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Supervisor:
    """Serves one kernel's family."""

    def __init__(
        self, kernel: int, access: Access, limits: Limits, journal: Journal, shared_memory: int | None
    ) -> None:
        """`shared_memory` is the descriptor of a folder that stands in for /dev/shm. A view needs none."""
        self._kernel, self._access, self._limits, self._journal = kernel, access, limits, journal
        self._shared_memory, self._has_view = shared_memory, shared_memory is None
        self._spare_threads = limits.thread_count - 1
        handlers: dict[str, Callable[[Request], Answer]] = {
            "open": lambda call: self._open(call, 0),
            "openat": lambda call: self._open(call, 1),
            "link": lambda call: self._link(call, 0, 1),
            "linkat": lambda call: self._link(call, 1, 3),
            "unlink": lambda call: self._unlink(call, 0),
            "unlinkat": lambda call: self._unlink(call, 1),
            "chmod": lambda call: self._chmod(call, call.text(0), AT_FDCWD, call.integer(1)),
            "fchmod": lambda call: self._chmod(call, "", call.integer(0), call.integer(1)),
            "fchmodat": lambda call: self._chmod(call, call.text(1), call.integer(0), call.integer(2)),
            "utimensat": self._utime,
            "socket": self._refuse_network,
            "connect": self._connect,
            "kill": self._signal,
            "tgkill": self._signal,
            "rt_sigaction": self._restart_after_signal,
            "clone": lambda call: self._start(is_thread=bool(call.arguments[0] & CLONE_THREAD)),
            "fork": lambda call: self._start(is_thread=False),
            "vfork": lambda call: self._start(is_thread=False),
        }
        self._handlers = {number_of(name): handler for name, handler in handlers.items()}

    def serve(self, listener: int, until: int) -> None:
        """Answer calls until the descriptor `until` can be read, or the whole family has ended."""
        hasten(listener)
        waiting = select.poll()
        for descriptor in (listener, until):
            waiting.register(descriptor, select.POLLIN)
        while waiting.poll() == [(listener, select.POLLIN)]:
            with contextlib.suppress(OSError):  # the caller was killed or interrupted
                self._answer(Request(listener))

    def _answer(self, call: Request) -> None:
        try:
            value = self._handlers[call.number](call)
        except (OSError, ValueError, OverflowError, struct.error) as error:
            call.answer(None, getattr(error, "errno", None) or errno.EINVAL)
        else:
            call.answer(value)

    def _start(self, is_thread: bool) -> Answer:
        """Allow a new thread or process if there is room. The family is counted only once the room seems used up."""
        if not is_thread and self._limits.allow_subprocesses is False:
            self._journal.write(Barrier.PROCESSES)
            raise failure(errno.EPERM)
        if self._spare_threads <= 0:
            _reap_orphans(self._kernel)
            self._spare_threads = self._limits.thread_count - family.count_threads(self._kernel)
        if self._spare_threads <= 0:
            self._journal.write(Barrier.THREADS)
            raise failure(errno.EAGAIN)
        self._spare_threads -= 1
        return None

    def _signal(self, call: Request) -> Answer:
        target = call.integer(0)
        if target not in (0, -self._kernel) and not (target > 0 and family.is_member(target, self._kernel)):
            raise failure(errno.ESRCH)
        return None

    def _restart_after_signal(self, call: Request) -> Answer:
        """Keep SIGCHLD from breaking a call that waits for us, or a shell could not fork as a child of it ends."""
        if action := call.arguments[1]:
            with contextlib.suppress(OSError):
                handler, flags = struct.unpack("LL", call.read(action, struct.calcsize("LL")))
                call.write(action, struct.pack("LL", handler, flags | SA_RESTART))
        return None

    def _open(self, call: Request, position: int) -> Answer:
        path, flags = _path_or_nothing(call, position), call.integer(position + 1)
        opened = self._stand_in(call, path, flags)
        if opened is None:
            if path.startswith("/"):
                self._journal.write_if_refused(path, writes=bool(flags & WRITING))
            return None
        try:
            return call.lend(opened, closes_on_exec=bool(flags & os.O_CLOEXEC))
        finally:
            os.close(opened)

    def _stand_in(self, call: Request, path: str, flags: int) -> int | None:
        """Open what the family gets under a path that Landlock refuses. Return None for any other path."""
        if name := self._shared_name(path):
            return os.open(name, flags | os.O_NOFOLLOW, 0o600, dir_fd=self._shared_memory)
        if flags & WRITING:
            return None
        if path == "/proc":  # only the numbers of the processes
            return os.open(path, os.O_RDONLY)
        if found := PROCESS_FILE.fullmatch(path):
            pid = _process_of(call.thread) if found[1] == "self" else int(found[1])
            if not family.is_member(pid, self._kernel):
                raise failure(errno.ENOENT)
            return os.open(f"/proc/{pid}{found[2]}", os.O_RDONLY | os.O_NOFOLLOW)
        if path == "/etc/passwd":
            accounts = os.memfd_create("passwd", os.MFD_ALLOW_SEALING)
            os.pwrite(accounts, self._access.accounts(os.getuid()).encode(), 0)
            fcntl.fcntl(accounts, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW)
            return accounts
        return None

    def _shared_name(self, path: str) -> str:
        found = None if self._has_view else SHARED_MEMORY.fullmatch(path)
        return found[1] if found else ""

    def _link(self, call: Request, old: int, new: int) -> Answer:
        source, target = (self._shared_name(_path_or_nothing(call, position)) for position in (old, new))
        if not (source and target):
            return None
        folder = self._shared_memory
        os.link(source, target, src_dir_fd=folder, dst_dir_fd=folder, follow_symlinks=False)
        return 0

    def _unlink(self, call: Request, position: int) -> Answer:
        name = self._shared_name(_path_or_nothing(call, position))
        if not name:
            return None
        os.unlink(name, dir_fd=self._shared_memory)
        return 0

    def _chmod(self, call: Request, path: str, folder: int, mode: int) -> Answer:
        with self._own_file(call.reach(path, folder)) as file:
            if file:
                file.chmod(mode & 0o777)
        return 0

    def _utime(self, call: Request) -> Answer:
        path = call.text(1) if call.arguments[1] else ""
        with self._own_file(call.reach(path, call.integer(0))) as file:
            if file and call.arguments[2]:
                os.utime(file, ns=_times(call.read(call.arguments[2], struct.calcsize("4l")), file))
            elif file:
                os.utime(file)
        return 0

    def _refuse_network(self, call: Request) -> Answer:
        if call.integer(0) == socket.AF_INET:  # libraries try other families only to see whether they exist
            self._journal.write(Barrier.NETWORK)
        raise failure(errno.EOPNOTSUPP)

    def _connect(self, call: Request) -> Answer:
        """Connect for the caller if the socket is one of the family's own, and put ours in the place of its."""
        descriptor, address = call.integer(0), call.read(call.arguments[1], min(call.integer(2), 110))
        path = os.fsdecode(address[2:].partition(b"\0")[0])
        if not path:  # an abstract address could be anyone's
            raise failure(errno.EOPNOTSUPP)
        details = Path(f"/proc/{call.thread}/fdinfo/{descriptor}").read_text()
        flags = int(details.partition("flags:")[2].split()[0], 8)
        with self._own_file(call.reach(path)) as file, socket.socket(socket.AF_UNIX) as connected:
            if not file:
                raise failure(errno.EOPNOTSUPP)
            _limit_waiting(connected, 1)  # a listener that never accepts must not hold us up
            connected.connect(str(file))
            _limit_waiting(connected, 0)
            connected.setblocking(not flags & os.O_NONBLOCK)
            call.lend(connected.fileno(), bool(flags & os.O_CLOEXEC), in_place_of=descriptor)
        return 0

    @contextlib.contextmanager
    def _own_file(self, path: str) -> Iterator[Path | None]:
        """Yield a path that stays with the file whatever is renamed meanwhile, or None if it is not the family's."""
        descriptor = os.open(path, os.O_PATH)
        try:
            pinned, root = Path(f"/proc/self/fd/{descriptor}"), Path(f"/proc/{self._kernel}/root")
            scratch = root.readlink() / self._access.scratch.relative_to("/")
            is_in_tmp = self._has_view and pinned.stat().st_dev == root.stat().st_dev
            yield pinned if is_in_tmp or scratch in pinned.readlink().parents else None
        finally:
            os.close(descriptor)


def _path_or_nothing(call: Request, position: int) -> str:
    """Some systems let no process read another's memory. The call is then left to Landlock."""
    try:
        return call.text(position)
    except OSError:
        return ""


def _limit_waiting(connection: socket.socket, seconds: int) -> None:
    """Set how long connecting and sending may wait; 0 for ever."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", seconds, 0))


def _process_of(thread: int) -> int:
    return int(Path(f"/proc/{thread}/status").read_bytes().partition(b"\nTgid:")[2].split()[0])


def _times(timespecs: bytes, file: Path) -> tuple[int, int]:
    """Turn the two times of utimensat(2) into nanoseconds."""
    status, times = file.stat(), []
    for (seconds, nanoseconds), old in zip(
        struct.iter_unpack("2l", timespecs), (status.st_atime_ns, status.st_mtime_ns), strict=True
    ):
        times.append({UTIME_NOW: time.time_ns(), UTIME_OMIT: old}.get(nanoseconds, seconds * 10**9 + nanoseconds))
    return times[0], times[1]


def _reap_orphans(kernel: int) -> None:
    """Wait for the ended processes that have become ours, so that they no longer count."""
    for member in family.members(kernel):
        if member.pid != kernel:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(member.pid, os.WNOHANG)
