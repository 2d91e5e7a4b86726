"""Turns a new process into a confined kernel."""

import ctypes
import functools
import os
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder import sandbox
from autograder.model.limits import Limits

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Launch:
    home: str
    work: str
    connection_file: str
    limits: Limits
    command: tuple[str, ...] = ()  # of a kernel other than our own Python
    environment: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, line: str) -> "Launch":
        return msgspec.json.decode(line, type=cls)


_readable = functools.cache(sandbox.readable_paths)


def prepare(launch: Launch) -> list[Path]:
    """The part of the work that the warm parent can do once for all its kernels."""
    return _readable(launch.limits, launch.limits.allow_subprocesses or bool(launch.command))


def become_kernel(launch: Launch) -> None:
    from autograder.kernel.inside import app  # not at the top: the grader imports Launch

    sockets = Path(launch.connection_file).parent
    # The kernel keeps nothing of its parent's: not the pipes to the grader, nor its terminal.
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    os.dup2(0, 1)
    os.dup2(os.open(sockets / "log", os.O_WRONLY | os.O_CREAT, 0o600), 2)
    if sys.platform == "linux":
        if os.getsid(0) != os.getpid():
            os.setsid()
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.closerange(3, 1 << 16)
        sandbox.limit_resources(launch.limits)
    os.chdir(launch.work)
    os.environ.pop("XDG_CACHE_HOME", None)
    os.environ.update(HOME=launch.home, TMPDIR=launch.home, NBGRADER_EXECUTION="autograde")
    os.environ.update(launch.environment)
    tempfile.tempdir = None
    if not launch.command:
        app.prepared()
    if launch.limits.sandbox:
        sandbox.confine(launch.limits, prepare(launch), Path(launch.home), sockets)
    if launch.command:
        os.execvp(launch.command[0], launch.command)
    app.run(launch.connection_file, launch.limits)


if __name__ == "__main__":
    become_kernel(Launch.parse(sys.argv[1]))
