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
from autograder.sandbox.backend import Access
from autograder.sandbox.paths import readable_paths
from autograder.sandbox.resources import limit_resources

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Launch:
    """All that a new kernel is told."""

    home: str
    work: str
    connection_file: str
    limits: Limits
    command: tuple[str, ...] = ()  # of a kernel other than our own Python
    environment: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, line: str) -> "Launch":
        return msgspec.json.decode(line, type=cls)


_remembered_paths = functools.cache(readable_paths)


def access_of(launch: Launch) -> Access:
    """Return the paths that this kernel may use."""
    runs_programs = launch.limits.allow_subprocesses or bool(launch.command)
    readable = _remembered_paths(launch.limits, runs_programs)
    return Access(readable, home=Path(launch.home), sockets=Path(launch.connection_file).parent)


def become_kernel(launch: Launch) -> None:
    """Confine this process, and then serve as a kernel until it is killed."""
    from autograder.kernel.inside import app  # not at the top: the grader imports Launch

    access = access_of(launch)
    _detach(log=access.sockets / "log")
    if sys.platform == "linux":
        limit_resources(launch.limits)
    _enter_scratch(launch)
    if not launch.command:
        app.prepared()
    if launch.limits.sandbox:
        sandbox.choose_backend().confine(access, launch.limits)
    if launch.command:
        os.execvp(launch.command[0], launch.command)
    app.run(launch.connection_file, launch.limits)


def _detach(log: Path) -> None:
    """Give up the parent's terminal and its pipes to the grader, and arrange to die with it."""
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    os.dup2(0, 1)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT, 0o600), 2)
    if sys.platform == "linux":
        if os.getsid(0) != os.getpid():
            os.setsid()
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.closerange(3, 1 << 16)


def _enter_scratch(launch: Launch) -> None:
    os.chdir(launch.work)
    os.environ.pop("XDG_CACHE_HOME", None)
    os.environ.update(HOME=launch.home, TMPDIR=launch.home, NBGRADER_EXECUTION="autograde")
    os.environ.update(launch.environment)
    tempfile.tempdir = None


if __name__ == "__main__":
    become_kernel(Launch.parse(sys.argv[1]))
