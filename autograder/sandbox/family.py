"""A kernel's family: the kernel and every process that stems from it.

The kernel leads a session and a process group, and confined code can leave neither.
"""

import contextlib
import os
import signal
import sys

import psutil


def is_member(pid: int, kernel: int) -> bool:
    try:
        return pid == kernel or (os.name == "posix" and os.getsid(pid) == kernel)
    except (OSError, OverflowError):
        return False


def members(kernel: int) -> list[psutil.Process]:
    family = []
    for pid in psutil.pids():
        if pid and is_member(pid, kernel):
            with contextlib.suppress(psutil.Error):
                family.append(psutil.Process(pid))
    return family


def count_threads(kernel: int) -> int:
    """Count the threads of the whole family. A process that has ended, and was not waited for, counts as one."""
    return sum(map(threads_of, members(kernel)))


def threads_of(process: psutil.Process) -> int:
    """On Linux, psutil reads the number from a text that begins with the process's name, which code can choose."""
    try:
        return len(os.listdir(f"/proc/{process.pid}/task")) if sys.platform == "linux" else process.num_threads()  # noqa: PTH208
    except (OSError, psutil.Error):
        return 0


def kill(kernel: int) -> None:
    """Kill the whole family at once. The kernel must not have been waited for, so that its id is still its own."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(kernel, signal.SIGKILL)  # it may not have its own group yet
    kill_group(kernel)


def kill_group(kernel: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses if only zombies are left
        os.killpg(kernel, signal.SIGKILL)
