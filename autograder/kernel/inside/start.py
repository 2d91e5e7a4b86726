"""Turns a new process into a confined kernel."""

import importlib
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder import sandbox
from autograder.kernel import environment
from autograder.kernel.inside.line import Line
from autograder.model.limits import Limits
from autograder.sandbox import linux
from autograder.sandbox.backend import Access, Enclosure
from autograder.sandbox.journal import Journal
from autograder.sandbox.paths import readable_paths
from autograder.sandbox.resources import limit_resources


@dataclass(frozen=True)
class Launch:
    """All that a new kernel is told."""

    scratch: str
    work: str
    connection_file: str
    limits: Limits
    address: str | int = ""  # where the grader listens, for our own kernel or program
    command: tuple[str, ...] = ()  # of a kernel other than our own
    environment: tuple[tuple[str, str], ...] = ()
    wants_tmp: bool = False
    program: str = ""  # a module to serve in the place of a kernel

    @classmethod
    def parse(cls, line: str) -> "Launch":
        return msgspec.json.decode(line, type=cls)

    @property
    def access(self) -> Access:
        readable = readable_paths(self.limits) if self.limits.sandbox else (Path("/"),)
        return Access(readable, Path(self.scratch), Path(self.connection_file).parent, self.wants_tmp)

    def enclose(self) -> Enclosure:
        if not self.limits.sandbox:
            return Enclosure()
        return sandbox.choose_backend().enclose(self.access, self.limits)


def become_kernel(launch: Launch, enclosure: Enclosure) -> None:
    """Confine this process, and then serve as a kernel until it is killed."""
    access = launch.access
    _detach(access.sockets / "log", kept=enclosure.descriptors)
    if not launch.command:
        line = Line(launch.address)
    if not launch.command and not launch.program:
        from autograder.kernel.inside import app  # not at the top: the grader imports Launch

        app.prepared()
    if os.name == "posix":
        limit_resources(launch.limits)
    os.chdir(launch.work)
    os.environ.update(environment.in_scratch(access) | dict(launch.environment))
    tempfile.tempdir = None
    journal = Journal(access, enclosure)
    enclosure.enter()
    if launch.command:
        os.execvp(launch.command[0], launch.command)
    if launch.program:
        importlib.import_module(launch.program).serve(line)
    app.run(line, launch.connection_file, launch.limits, journal, enclosure.has_children)


def _detach(log: Path, kept: tuple[int, ...]) -> None:
    """Give up the parent's terminal and its descriptors, and arrange to die with it."""
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    os.dup2(0, 1)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT, 0o600), 2)
    if sys.platform == "linux":
        linux.die_with_parent()
    if os.name == "posix":
        if os.getsid(0) != os.getpid():
            os.setsid()
        first = 3
        for descriptor in (*sorted(kept), 1 << 16):
            os.closerange(first, descriptor)
            first = descriptor + 1


if __name__ == "__main__":
    _launch = Launch.parse(sys.argv[1])
    assert not _launch.limits.sandbox, "only a forked kernel can be confined"
    become_kernel(_launch, Enclosure())
