"""What every way of confining student code must offer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autograder.model.limits import Limits


@dataclass(frozen=True)
class Access:
    """The only paths that a confined process may use."""

    readable: tuple[Path, ...]  # files and folders that it may read and execute
    home: Path  # a folder in which it may also write
    sockets: Path  # a folder in which it may read files and listen on sockets, but remove or link nothing


class Backend(Protocol):
    """One mechanism of the operating system that keeps the promises of docs/sandbox.md.

    The module of a back end must be importable on every platform, so that `missing` can be asked.
    """

    def describe(self) -> str:
        """Name the mechanism, and its version on this machine."""

    def missing(self) -> str:
        """Say why it cannot be used on this machine. Return an empty string if it can."""

    def preload(self) -> None:
        """Import all that `confine` needs. The warm parent calls this once, so that no kernel pays for it."""

    def confine(self, access: Access, limits: Limits) -> None:
        """Confine this process and all that it starts, for good, or raise. The process has only one thread."""
