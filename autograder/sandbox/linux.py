"""The calls to Linux that Python's standard library lacks."""

import ctypes
import importlib
import os
import signal
from collections.abc import Callable
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_libc = ctypes.CDLL(None, use_errno=True) if os.name == "posix" else None


def call(function: str, *arguments: Any) -> int:
    """Call a function of the C library. Raises OSError if it fails."""
    words = [ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*words)
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def missing_seccomp() -> str:
    try:
        importlib.import_module("autograder.sandbox.seccomp")
    except (ImportError, OSError, RuntimeError):
        return "the libseccomp library is not installed"
    return ""


def succeeds_in_a_child(action: Callable[[], object]) -> bool:
    """Try something that cannot be undone, in a process that ends afterwards."""
    pid = os.fork()
    if pid == 0:
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0
