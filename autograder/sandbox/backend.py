"""What every way of confining student code must offer."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autograder.model.limits import Limits

USER = "student"  # the name under which student code runs
DEVICES = (os.devnull, "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/dev/shm")


@dataclass(frozen=True)
class Access:
    """The only paths that a confined process may use."""

    readable: tuple[Path, ...]  # files and folders that it may read and execute
    scratch: Path  # a folder in which it may also write
    sockets: Path  # a folder in which it may read files and listen on sockets, but remove or link nothing
    wants_tmp: bool = False  # whether it is worth the time to give it a /tmp of its own

    @property
    def root(self) -> Path:
        """The launcher's private folder, which holds `scratch` and `sockets`."""
        return self.scratch.parent

    @property
    def home(self) -> Path:
        return self.scratch / "home"

    @property
    def temporary(self) -> Path:
        return self.scratch / "tmp"

    @property
    def shared_memory(self) -> Path:
        return self.scratch / "shm"

    def accounts(self, user: int) -> str:
        """The text that stands in for /etc/passwd, with only the kernel's own line."""
        return f"{USER}:x:{user}:{user}::{self.home}:/bin/sh\n"


class Enclosure:
    """The confinement of one kernel. This base class confines nothing.

    The process that forks the kernel makes it, calls `attend` while the kernel lives, and then `close`.
    """

    has_children = True  # whether the kernel may start processes
    also_writable: tuple[str, ...] = ("/",)  # beside the scratch folder
    descriptors: tuple[int, ...] = ()  # those that `enter` needs, which must stay open until then

    def enter(self) -> None:
        """Confine this process and all that it starts, for good, or raise. The process has only one thread."""

    def attend(self, kernel: int, until: int) -> None:
        """Serve the kernel with this process id. It may return once the descriptor `until` can be read."""

    def close(self) -> None:
        """Clear up, once the kernel and all its processes are gone."""


class Backend(Protocol):
    """One mechanism of the operating system that keeps the promises of docs/sandbox.md.

    The module of a back end must be importable on every platform, so that `missing` can be asked.
    """

    def describe(self) -> str:
        """Name the mechanism, and what it has to work with on this machine."""

    def missing(self) -> str:
        """Say why it cannot be used on this machine. Return an empty string if it can."""

    def enclose(self, access: Access, limits: Limits) -> Enclosure:
        """Prepare the confinement of one kernel."""
