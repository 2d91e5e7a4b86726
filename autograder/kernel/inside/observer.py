"""Notes where the code meets the grader's surroundings: in an error, or in an attempt that must fail."""

import errno
import os
import re
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell

from autograder.kernel.inside.cells import Cells
from autograder.kernel.inside.imports import missing_package
from autograder.kernel.inside.shell import INSTALLING
from autograder.model.cells import Role
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import WRITING, Journal

REFUSALS = {
    errno.EPERM: Barrier.SYSTEM_CALL,
    errno.EACCES: Barrier.SYSTEM_CALL,
    errno.EROFS: Barrier.SYSTEM_CALL,
    errno.EXDEV: Barrier.SYSTEM_CALL,
    errno.ENOSYS: Barrier.SYSTEM_CALL,
    errno.EINTR: Barrier.SYSTEM_CALL,  # a signal can break a call that waits for the supervisor
    errno.EMFILE: Barrier.SYSTEM_CALL,
    errno.EOPNOTSUPP: Barrier.NETWORK,
    errno.ENOMEM: Barrier.MEMORY,
    errno.EFBIG: Barrier.DISK,
    errno.ENOSPC: Barrier.DISK,
    errno.EAGAIN: Barrier.THREADS,
}
PATH_IN_COMMAND = re.compile(r"""(>\s*)?(?<![^\s'"=<>])((?:~|\.\.)?/[^\s'";&|)<>]+)""")
URL = re.compile(r"\b(?:https?|ftp|git|ssh)://")
# Many libraries say in their own words, and in errors of any type, that a path is absent.
ABSENCE = re.compile(r"not found|not exist|non-existent", re.IGNORECASE)
ABSENT_PATH = re.compile(r"""\b(?:file|directory|folder)\b:? (?:`?['"]([^'"]+)|(\S+) does not)""", re.IGNORECASE)
GRAPHICS_CARD = re.compile(r"\b(?:CUDA|NVIDIA|GPUs?|MPS|XPU)\b|\b(?:cuda|mps) devices?\b")
LONGEST_CHAIN = 20


class Observer:
    def __init__(self, shell: InteractiveShell, cells: Cells, journal: Journal) -> None:
        self._cells, self._journal = cells, journal
        self._own_folders = os.path.expanduser("~/"), f"{Path.cwd()}/"
        self._last_error: BaseException | None = None
        self._last_program: object = ""
        shell.events.register("post_run_cell", self._after_cell)

    def listen(self, has_children: bool) -> None:
        """From now on, note the attempts that the sandbox will refuse, since the code may catch the error."""
        self._has_children = has_children
        handlers: dict[str, Callable[..., None]] = {
            "open": lambda path, mode, flags: self._use(path, writes=bool(flags & WRITING)),
            "subprocess.Popen": self._start_program,
            "os.system": self._start,
            "os.fork": lambda: self._start(""),
            "socket.__new__": self._make_socket,
            "socket.getaddrinfo": lambda *_: self._journal.write(Barrier.NETWORK),
            "socket.gethostbyname": lambda *_: self._journal.write(Barrier.NETWORK),
            "os.killpg": lambda *_: self._journal.write(Barrier.SYSTEM_CALL, "a process group of its own"),
            "resource.setrlimit": self._set_limit,
        }
        for event in ("os.listdir", "os.scandir"):
            handlers[event] = lambda path: self._use(path, writes=False)
        handlers["sqlite3.connect"] = self._open_database
        for event in ("os.mkdir", "os.remove", "os.rmdir"):
            handlers[event] = lambda path, *_: self._use(path, writes=True)

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                try:  # noqa: SIM105 - it runs inside every call of open
                    handlers[event](*arguments)
                except (OSError, TypeError, ValueError):  # the call itself will say what is wrong with its arguments
                    pass

        sys.addaudithook(hook)

    def note_error(self, error: BaseException) -> None:
        """Note the obstacles, if any, behind an error that ended a cell or a call."""
        for cause in _with_causes(error):
            if obstacle := self._obstacle_in(cause):
                self._journal.write(*obstacle, is_fatal=True)

    def note_failed_conversion(self) -> None:
        self._journal.write(Barrier.CONVERSION, is_fatal=True)

    def _after_cell(self, result: Any) -> None:
        shown = getattr(sys, "last_value", None)  # %run and %time show an error, and do not raise it
        for error in (result and result.error_in_exec, shown if shown is not self._last_error else None):
            if error is not None and not self._is_missed_by_a_test(error):
                self.note_error(error)
        self._last_error = shown
        self._journal.begin_anew()

    def _is_missed_by_a_test(self, error: BaseException) -> bool:
        """A test may look for a file that the answer was to write."""
        return isinstance(error, FileNotFoundError) and self._is_a_test(traceback.walk_tb(error.__traceback__))

    def _is_a_test(self, frames: Iterator[tuple[FrameType, int]]) -> bool:
        return self._cells.role is Role.TEST and not self._cells.is_within_answer(frames)

    def _obstacle_in(self, error: BaseException) -> tuple[Barrier, str] | None:
        if isinstance(error, ModuleNotFoundError):
            return (Barrier.PACKAGE, package) if (package := missing_package(error)) else None
        if isinstance(error, MemoryError):
            return Barrier.MEMORY, ""
        if isinstance(error, StdinNotImplementedError):
            return Barrier.INPUT, ""
        if isinstance(error, socket.gaierror):
            return Barrier.NETWORK, ""
        if isinstance(error, subprocess.CalledProcessError) and INSTALLING.search(_command_line(error.cmd)):
            return Barrier.NETWORK, ""
        if isinstance(error, FileNotFoundError) and error.filename == self._last_program:
            return Barrier.PROGRAM, str(error.filename)
        if isinstance(error, FileNotFoundError):  # NumPy gives the name only in its message
            return Barrier.ABSENT_FILE, _absolute(error.filename or text_of(error).removesuffix(" not found."))
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS) and error.filename:
            path = _absolute(error.filename)
            if not self._journal.allows(path, writes=True):
                return Barrier.WRITING if self._journal.was_written(path) else Barrier.READING, path
        text = text_of(error)
        if isinstance(error, RuntimeError | AssertionError | ValueError) and GRAPHICS_CARD.search(text):
            return Barrier.GPU, ""
        if ABSENCE.search(text) and (named := ABSENT_PATH.search(text)):
            return Barrier.ABSENT_FILE, _absolute(named[1] or named[2])
        for number, barrier in REFUSALS.items():  # C libraries put the system's words into errors of any type
            if os.strerror(number) in text:
                return barrier, os.strerror(number) if barrier is Barrier.SYSTEM_CALL else ""
        return None

    def _use(self, path: Any, writes: bool) -> None:
        if isinstance(path, int | None):
            return
        path = _absolute(path)
        self._journal.write_if_refused(path, writes)
        is_absent = not writes and path.startswith(self._own_folders) and not os.path.exists(path)  # theirs hold more
        if is_absent and not self._is_a_test(traceback.walk_stack(None)):
            self._journal.write(Barrier.ABSENT_FILE, path)

    def _open_database(self, path: Any) -> None:
        if path not in ("", ":memory:"):  # an absent one is made, and then has none of the student's tables
            self._use(path, writes=False)

    def _start_program(self, program: Any, words: Any, *_: object) -> None:
        self._last_program = program
        self._start(words)

    def _start(self, words: Any) -> None:
        """A program cannot tell us what it was refused, so its command line has to."""
        if not self._has_children:
            self._journal.write(Barrier.PROCESSES)
        line = _command_line(words)
        if URL.search(line) and not INSTALLING.search(line):
            self._journal.write(Barrier.NETWORK)
        for redirection, path in PATH_IN_COMMAND.findall(line):
            self._use(os.path.expanduser(path), writes=bool(redirection))

    def _make_socket(self, _: object, family: int, *rest: object) -> None:
        if family == socket.AF_INET:  # libraries try other families only to see whether they exist
            self._journal.write(Barrier.NETWORK)

    def _set_limit(self, kind: int, _: object) -> None:
        import resource  # which Windows lacks

        if kind not in (resource.RLIMIT_STACK, resource.RLIMIT_CPU):
            self._journal.write(Barrier.SYSTEM_CALL, "setrlimit")


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    waiting: list[BaseException | None] = [error]
    for _ in range(LONGEST_CHAIN):
        if waiting and (cause := waiting.pop(0)) is not None:
            yield cause
            waiting += getattr(cause, "exceptions", ()) if isinstance(cause, BaseExceptionGroup) else ()
            waiting.append(cause.__cause__ or cause.__context__)


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else str(path))


def _command_line(words: Any) -> str:
    if isinstance(words, list | tuple):
        return " ".join(map(_command_line, words))
    return os.fsdecode(words)


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except BaseException:
        return ""
