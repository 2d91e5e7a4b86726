"""Counts the steps of edited code. Unlike its time, their number is the same on a busy machine."""

import contextlib
import gc
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from autograder.kernel.protocol import OutOfSteps

CALLS_OF_A_REQUEST = 200  # what our own work for one counts as
LOOK_EVERY = 7  # lines
LARGEST = {int: 10_000, str: 2 << 20, list: 4 << 20, tuple: 4 << 20, np.ndarray: 64 << 20}  # bytes


class Steps:
    def __init__(self, namespace: dict[str, Any], most_lines: int) -> None:
        self.lines = 0  # that the notebook's code has run
        self.calls = 0  # of any Python function, which stand for the work of libraries
        self._namespace, self._most_lines = namespace, most_lines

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
        return self._on_line if frame.f_globals is self._namespace else None

    def _on_line(self, frame: FrameType, *_: Any) -> Any:
        self.lines += 1
        if self.lines > self._most_lines or (self.lines % LOOK_EVERY == 0 and _has_exploded(frame)):
            raise OutOfSteps
        return self._on_line


def _has_exploded(frame: FrameType) -> bool:
    """Tell whether a variable is huge. An edit such as `xs += xs` fills any memory within a few steps."""
    values = frame.f_locals.values()
    return any(sys.getsizeof(each) > LARGEST[type(each)] for each in values if type(each) in LARGEST)


def fits(value: Any, most_items: int) -> bool:
    """Tell whether a result is small enough to compare. A list that holds itself is not."""
    waiting = [value]
    while waiting and most_items >= 0:
        item = waiting.pop()
        if type(item) in (list, tuple, set, dict):
            most_items -= len(item)
            waiting += item.values() if type(item) is dict else item
        elif type(item) is np.ndarray:
            most_items -= item.size // 10
    return most_items >= 0
