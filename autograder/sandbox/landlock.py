"""The back end for Linux: Landlock for files, and seccomp for what Landlock leaves open. It needs no root."""

import importlib
import os
import sys

from autograder.model.limits import Limits
from autograder.sandbox.backend import Access

SIGNALS_ARE_SCOPED = 6  # the first level at which Landlock guards signals


class Landlock:
    """Its libraries exist only on Linux, so each is imported where it is used."""

    def describe(self) -> str:
        return f"Landlock level {_level()}, seccomp"

    def missing(self) -> str:
        if sys.platform != "linux":
            return "the sandbox needs Linux"
        if not _level():
            return "Landlock is off here (it needs Linux 5.13, and a container must allow its system calls)"
        try:
            importlib.import_module("pyseccomp")
        except (ImportError, OSError, RuntimeError):
            return "the libseccomp library is not installed"
        return ""

    def preload(self) -> None:
        importlib.import_module("autograder.sandbox.seccomp")

    def confine(self, access: Access, limits: Limits) -> None:
        from autograder.sandbox.seccomp import restrict_system_calls  # first: our own files are unreadable later

        level = _level()
        if limits.landlock_abi:
            level = min(level, limits.landlock_abi)
        _restrict_files(level, access)
        restrict_system_calls(limits.allow_subprocesses, signals_are_scoped=level >= SIGNALS_ARE_SCOPED)


def _level() -> int:
    """Return the Landlock ABI of this Linux, or 0 if Landlock is off."""
    import landlockpy

    return landlockpy.abi_version() if landlockpy.supported() else 0


def _restrict_files(level: int, access: Access) -> None:
    from landlockpy import AccessFS as Right
    from landlockpy import Ruleset, Scope
    from landlockpy.flags import fs_for_abi, net_for_abi, scope_for_abi

    read = Right.READ_FILE | Right.EXECUTE
    write = Right.WRITE_FILE | Right.TRUNCATE
    arrange = Right.MAKE_REG | Right.MAKE_DIR | Right.REMOVE_FILE | Right.REMOVE_DIR | Right.REFER
    scoped = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(level)
    with Ruleset(handled_fs=fs_for_abi(level), handled_net=net_for_abi(level), scoped=scoped) as rules:
        for path in access.readable:
            rules.allow_path(path, (read | Right.READ_DIR) if path.is_dir() else read)
        rules.allow_path(os.devnull, Right.READ_FILE | write)
        rules.allow_path(access.home, read | Right.READ_DIR | write | arrange)
        # No removing or linking here, so that the grader connects to the kernel's sockets and to no other.
        rules.allow_path(access.sockets, Right.READ_FILE | Right.MAKE_SOCK)
        rules.restrict()
