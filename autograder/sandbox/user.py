"""The back end for root on a Linux without Landlock: each kernel runs as a user of its own, under seccomp.

Where root may make namespaces, the kernel sees only its own view of the files. Elsewhere, file permissions guard them.
"""

import contextlib
import functools
import os
import socket
import stat
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import psutil

from autograder.model.limits import Limits
from autograder.sandbox import linux, view
from autograder.sandbox.backend import Access, Enclosure

USER_IDS = range(60578, 61184)  # a gap that neither distributions nor systemd hand out
OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


class SeparateUser:
    def describe(self) -> str:
        files = "its own view of the files" if view.is_possible() else "file permissions"
        return f"a separate user, {files} and seccomp"

    def missing(self) -> str:
        if sys.platform != "linux" or os.geteuid():
            return "a separate user needs root on Linux"
        return linux.missing_seccomp() or _missing_rights()

    def enclose(self, access: Access, limits: Limits) -> Enclosure:
        return AsAnotherUser(access, limits)


class AsAnotherUser(Enclosure):
    def __init__(self, access: Access, limits: Limits) -> None:
        from autograder.sandbox import seccomp

        self.access, self.limits = access, limits
        self._user, _ = _reserved_user()
        self.has_own_tmp = view.is_possible()
        self.also_writable = view.PRIVATE_FOLDERS if self.has_own_tmp else OPEN_TO_ALL
        self.has_children = _threads_are_capped() if limits.allow_subprocesses is None else limits.allow_subprocesses
        self._policy = seccomp.Policy(
            attributes=seccomp.ALLOW,
            connecting=seccomp.ALLOW if self.has_own_tmp else seccomp.NOT_SUPPORTED,
            processes=seccomp.ALLOW if self.has_children else seccomp.NOT_PERMITTED,
        )
        seccomp.compiled(self._policy)
        self._hand_over()

    def enter(self) -> None:
        from autograder.sandbox import seccomp

        if self.has_own_tmp:
            view.enter(self.access, self.limits, Path.cwd(), self._user)
        else:
            os.umask(0o077)  # other kernels must not read what it leaves in /tmp
        _become(self._user, self.limits.thread_count)
        seccomp.load(self._policy)

    def close(self) -> None:
        if not self.has_own_tmp:
            for folder in filter(os.path.isdir, OPEN_TO_ALL):
                _remove_files_of(self._user, folder)

    def _hand_over(self) -> None:
        """Give the user its scratch folder, and a way to the folder of its sockets."""
        access = self.access
        for path, mode in ((access.root, 0o710), (access.sockets.parent, 0o710), (access.sockets, 0o1770)):
            os.chown(path, -1, self._user)
            path.chmod(mode)
        for path in access.sockets.iterdir():
            os.chown(path, -1, self._user)
            path.chmod(0o640)
        if access.scratch.stat().st_uid != self._user:  # only once: later, it holds what student code has put there
            for path in (access.scratch, *access.scratch.rglob("*")):
                os.chown(path, self._user, self._user, follow_symlinks=False)


def _become(user: int, threads: int) -> None:
    import resource

    _, ceiling = resource.getrlimit(resource.RLIMIT_NPROC)
    allowed = threads if ceiling == resource.RLIM_INFINITY else min(threads, ceiling)
    resource.setrlimit(resource.RLIMIT_NPROC, (allowed, allowed))
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    linux.prctl(linux.PR_SET_DUMPABLE, 1)  # or its own /proc entries would be root's
    linux.die_with_parent()  # a change of user cancels this


@functools.cache
def _reserved_user() -> tuple[int, socket.socket]:
    """Return an id that nobody else uses, and the socket whose name reserves it while this process lives."""
    import pwd

    taken = {account.pw_uid for account in pwd.getpwall()}
    taken |= {process.info["uids"].real for process in psutil.process_iter(["uids"]) if process.info["uids"]}
    reservation = socket.socket(socket.AF_UNIX)
    for user in USER_IDS:
        if user not in taken:
            with contextlib.suppress(OSError):
                reservation.bind(f"\0autograder-user-{user}")
                return user, reservation
    raise RuntimeError("every user id for kernels is in use")


@functools.cache
def _missing_rights() -> str:
    if not linux.succeeds_in_a_child(lambda: _become(USER_IDS[-1], 1)):
        return "root may not become another user here"
    if not view.is_possible():
        for library in map(Path, (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))):
            for folder in library.resolve().parents:
                if not folder.stat().st_mode & stat.S_IXOTH:
                    return f"a separate user could not read this Python, which is installed in the private {folder}"
    return ""


@functools.cache
def _threads_are_capped() -> bool:
    """Tell whether this system enforces RLIMIT_NPROC. An emulated one may not."""

    def pass_the_cap() -> None:
        _become(USER_IDS[-1], 1)
        threading.Thread().start()

    return not linux.succeeds_in_a_child(pass_the_cap)


def _remove_files_of(user: int, folder: str) -> None:
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):
            if entry.stat(follow_symlinks=False).st_uid == user:
                subprocess.run(["rm", "-rf", "--", entry.path], check=False)
