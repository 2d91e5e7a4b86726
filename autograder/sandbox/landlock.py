"""The back end for Linux 5.13 and later: Landlock for files, and seccomp for what Landlock leaves open.

It needs no root. Its libraries exist only on Linux, so each is imported where it is used.
"""

import contextlib
import functools
import os
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.model.limits import Limits
from autograder.sandbox import linux, view
from autograder.sandbox.backend import Access, Enclosure
from autograder.sandbox.journal import Journal

if TYPE_CHECKING:
    from autograder.sandbox.seccomp import Policy

SIGNALS_ARE_SCOPED = 6  # the first level at which Landlock guards signals
OWN_PROCESS_FILES = ("maps", "stat", "statm", "status", "cgroup")


class Landlock:
    def describe(self) -> str:
        children = "" if _can_supervise() else ", with no supervisor, so child processes are off by default"
        return f"Landlock level {_level()} and seccomp{children}"

    def missing(self) -> str:
        if sys.platform != "linux":
            return "Landlock needs Linux"
        if not _level():
            return "Landlock is off here (it needs Linux 5.13, and a container must allow its system calls)"
        return linux.missing_seccomp()

    def enclose(self, access: Access, limits: Limits) -> Enclosure:
        _pin_proc_files(access.readable)
        return Supervised(access, limits) if _can_supervise() else Unsupervised(access, limits)


class UnderLandlock(Enclosure):
    """What holds for files, with a supervisor or without."""

    def __init__(self, access: Access, limits: Limits, wants_view: bool) -> None:
        self.access, self.limits = access, limits
        self.level = min(_level(), limits.landlock_abi or _level())
        self.has_own_tmp = wants_view and view.is_possible()
        self.also_writable = view.PRIVATE_FOLDERS if self.has_own_tmp else ()

    def _restrict_files(self, *also_readable: Path) -> None:
        from landlockpy import AccessFS as Right
        from landlockpy import Ruleset, Scope
        from landlockpy.flags import fs_for_abi, net_for_abi, scope_for_abi

        if self.has_own_tmp:
            view.enter(self.access, self.limits, Path.cwd(), os.getuid())
        read = Right.READ_FILE | Right.EXECUTE
        write = Right.WRITE_FILE | Right.TRUNCATE
        make = Right.MAKE_REG | Right.MAKE_DIR | Right.MAKE_SOCK
        arrange = Right.REMOVE_FILE | Right.REMOVE_DIR | Right.REFER
        scoped = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(self.level)
        with Ruleset(handled_fs=fs_for_abi(self.level), handled_net=net_for_abi(self.level), scoped=scoped) as rules:
            for path in (*self.access.readable, *also_readable):
                rules.allow_path(path, (read | Right.READ_DIR) if path.is_dir() else read)
            rules.allow_path(os.devnull, Right.READ_FILE | write)
            for path in (self.access.scratch, *map(Path, self.also_writable)):
                rules.allow_path(path, read | Right.READ_DIR | write | make | arrange)
            # No removing or linking here, so that the grader connects to the kernel's sockets and to no other.
            rules.allow_path(self.access.sockets, Right.READ_FILE | Right.MAKE_SOCK)
            rules.restrict()


class Unsupervised(UnderLandlock):
    """Nothing can cap the number of its processes, so it starts none unless the course says so."""

    def __init__(self, access: Access, limits: Limits) -> None:
        self.has_children = bool(limits.allow_subprocesses)
        super().__init__(access, limits, access.wants_tmp or self.has_children)  # pools need the view's /dev/shm

    def enter(self) -> None:
        from autograder.sandbox import seccomp

        policy = seccomp.Policy(
            processes=seccomp.ALLOW if self.has_children else seccomp.NOT_PERMITTED,
            signals_only_to=0 if self.level >= SIGNALS_ARE_SCOPED else os.getpid(),
        )
        seccomp.compiled(policy)
        self._restrict_files(*(Path("/proc/self", name) for name in OWN_PROCESS_FILES))
        seccomp.load(policy)


class Supervised(UnderLandlock):
    """The process that forked the kernel answers some of its system calls, which makes child processes safe."""

    def __init__(self, access: Access, limits: Limits) -> None:
        from autograder.sandbox import seccomp

        super().__init__(access, limits, access.wants_tmp)
        self.has_children = limits.allow_subprocesses is not False
        self._policy = _supervised_policy(self.level)
        seccomp.compiled(self._policy)
        self._ours, self._kernels = socket.socketpair()
        self.descriptors = (self._kernels.fileno(),)
        self._shared_memory = os.open(access.shared_memory, os.O_PATH | os.O_NOFOLLOW)

    def enter(self) -> None:
        from autograder.sandbox import seccomp

        self._restrict_files()
        listener = seccomp.load(self._policy)
        socket.send_fds(self._kernels, [b"."], [listener])
        os.close(listener)  # or student code could answer its own calls
        self._kernels.close()

    def attend(self, kernel: int, until: int) -> None:
        from autograder.sandbox.supervisor import Supervisor

        self._kernels.close()
        for listener in socket.recv_fds(self._ours, 1, 1)[1]:  # none, if the kernel failed before
            try:
                with contextlib.closing(Journal(self.access, self)) as journal:
                    shared_memory = None if self.has_own_tmp else self._shared_memory
                    Supervisor(kernel, self.access, self.limits, journal, shared_memory).serve(listener, until)
            finally:
                os.close(listener)

    def close(self) -> None:
        self._ours.close()
        os.close(self._shared_memory)


def _supervised_policy(level: int) -> "Policy":
    from autograder.sandbox.seccomp import ALLOW, NOTIFY, Policy

    signals = ALLOW if level >= SIGNALS_ARE_SCOPED else NOTIFY
    return Policy(files=NOTIFY, attributes=NOTIFY, connecting=NOTIFY, threads=NOTIFY, processes=NOTIFY, signals=signals)


@functools.cache
def _level() -> int:
    """Return the Landlock ABI of this Linux, or 0 if Landlock is off or a container refuses its calls."""
    import landlockpy

    with contextlib.suppress(OSError):
        return landlockpy.abi_version()
    return 0


@functools.cache
def _can_supervise() -> bool:
    """A process can have only one supervisor, and some hosts, such as WSL with mirrored networking, have their own."""
    from autograder.sandbox import seccomp

    policy = _supervised_policy(_level())
    try:
        seccomp.compiled(policy)
    except OSError:  # libseccomp before 2.5
        return False
    return linux.succeeds_in_a_child(lambda: seccomp.load(policy))


@functools.cache
def _pin_proc_files(readable: tuple[Path, ...]) -> None:
    """Linux makes a file in /proc anew when it has dropped it from its cache, and Landlock would not know it again."""
    for path in readable:
        if path.is_relative_to("/proc"):
            os.open(path, os.O_PATH)
