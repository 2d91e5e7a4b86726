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

from IPython.core.interactiveshell import InteractiveShell

from autograder.kernel.inside.cells import Cells
from autograder.kernel.inside.errors import absolute, by_type, by_words, with_causes
from autograder.kernel.inside.shell import INSTALLING
from autograder.model.cells import Role
from autograder.model.obstacle import Barrier, Obstacle
from autograder.sandbox.journal import WRITING, Journal

PATH_IN_COMMAND = re.compile(r"""(>\s*)?(?<![^\s'"=<>])((?:~|\.\.)?/[^\s'";&|)<>]+)""")
FILE_IN_COMMAND = re.compile(r"\b(?:cat|head|tail|wc|unzip|python3?|bash|sh) +(?:-\w+ +(?:\d+ +)?)*([\w/-]+\.\w+)")
URL = re.compile(r"\b(?:https?|ftp|git|ssh)://")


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
        for cause in with_causes(error):
            if obstacle := self._obstacle_in(cause):
                self._journal.write(obstacle.barrier, obstacle.subject, is_fatal=True)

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

    def _obstacle_in(self, error: BaseException) -> Obstacle | None:
        if isinstance(error, subprocess.CalledProcessError) and INSTALLING.search(_command_line(error.cmd)):
            return Obstacle(Barrier.NETWORK)
        if isinstance(error, FileNotFoundError) and error.filename == self._last_program:
            return Obstacle(Barrier.PROGRAM, str(error.filename))
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS) and error.filename:
            path = absolute(error.filename)
            if not self._journal.allows(path, writes=True):
                return Obstacle(Barrier.WRITING if self._journal.was_written(path) else Barrier.READING, path)
        if isinstance(error, AssertionError) and self._is_a_test(traceback.walk_tb(error.__traceback__)):
            return None  # its words are the instructor's
        return by_type(error) or by_words(error)

    def _use(self, path: Any, writes: bool) -> None:
        if isinstance(path, int | None):
            return
        path = absolute(path)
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
        for name in FILE_IN_COMMAND.findall(line):
            self._use(name, writes=False)
        for redirection, path in PATH_IN_COMMAND.findall(line):
            self._use(os.path.expanduser(path), writes=bool(redirection))

    def _make_socket(self, _: object, family: int, *rest: object) -> None:
        if family == socket.AF_INET:  # libraries try other families only to see whether they exist
            self._journal.write(Barrier.NETWORK)

    def _set_limit(self, kind: int, _: object) -> None:
        import resource  # which Windows lacks

        if kind not in (resource.RLIMIT_STACK, resource.RLIMIT_CPU):
            self._journal.write(Barrier.SYSTEM_CALL, "setrlimit")


def _command_line(words: Any) -> str:
    if isinstance(words, list | tuple):
        return " ".join(map(_command_line, words))
    return os.fsdecode(words)
