"""Counts the steps of edited code. Unlike its time, their number is the same on a busy machine."""

import contextlib
import gc
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

FILE_PREFIX = "<edited "


class OutOfSteps(BaseException):
    """It is no Exception, so that the student's own handlers let it through."""


class Steps:
    def __init__(self, most_lines: int) -> None:
        self.lines = 0  # that the edited code has run
        self.calls = 0  # of any Python function, which stand for the work of libraries
        self._most_lines = most_lines

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        earlier, was_collecting = sys.gettrace(), gc.isenabled()
        gc.disable()  # which would run finalizers at moments of its own
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(earlier)
            if was_collecting:
                gc.enable()

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        self.calls += 1
        return self._on_line if frame.f_code.co_filename.startswith(FILE_PREFIX) else None

    def _on_line(self, *_: Any) -> Any:
        self.lines += 1
        if self.lines > self._most_lines:
            raise OutOfSteps
        return self._on_line
