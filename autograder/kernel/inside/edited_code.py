"""Runs edited copies of the student's own statements over the notebook's names, and takes them back."""

import contextlib
import copy
import functools
import re
import traceback
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograder.kernel.inside.steps import Steps
from autograder.wire.layouts import Layout, in_layout

FILE_PREFIX = "<edited "
CATCHING_EVERYTHING = re.compile(r"(?m)^([ \t]*)except(?: *(?=:)| +BaseException\b)")
LARGEST_COPY = 20_000  # items of a global variable


class EditedCode:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._before: dict[str, Any] | None = None
        self._rewired: list[tuple[FunctionType, CodeType, Any, Any]] = []  # each with what it had
        self._crash: tuple[str, tuple[tuple[int, int], ...]] = "", ()
        self.layouts: Sequence[tuple[str, Layout]] = ()
        self.steps: Steps | None = None

    def apply(self, statements: Sequence[str], layouts: Sequence[tuple[str, Layout]], most_lines: int) -> None:
        """Run statements in the place of any earlier ones, and make some functions give their results in a layout.

        Unless `most_lines` is 0, steps are counted from now on.
        """
        self.undo()
        self._crash, self.layouts, self.steps = (
            ("", ()),
            layouts,
            Steps(self._namespace, most_lines) if most_lines else None,
        )
        if statements or layouts:
            self._before = dict(self._namespace)
        for number, text in enumerate(statements):
            try:
                code, names = _compiled(text, number)
                if self.steps:
                    self._protect(names)
                with self.steps.counting() if self.steps else contextlib.nullcontext():
                    exec(code, self._namespace)
                self._rewire(code)
            except BaseException as error:  # as in a notebook, the later ones still run
                self.note(error)
        for name, layout in layouts:
            if callable(self._namespace.get(name)):
                self._namespace[name] = _giving(layout, self._namespace[name])

    def undo(self) -> None:
        while self._rewired:
            function, code, defaults, keyword_defaults = self._rewired.pop()
            function.__code__, function.__defaults__, function.__kwdefaults__ = code, defaults, keyword_defaults
        if self._before is not None:
            for name in self._namespace.keys() - self._before.keys():
                del self._namespace[name]
            self._namespace.update(self._before)
            self._before = None

    def step_count(self) -> tuple[Any, ...]:
        """Return the lines and calls so far, the name of the last error, and the statement and line of its frames."""
        return *((self.steps.lines, self.steps.calls) if self.steps else (0, 0)), *self._crash

    def note(self, error: BaseException) -> None:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno or 1))
        places = [(int(file[len(FILE_PREFIX) : -1]), line) for file, line in frames if file.startswith(FILE_PREFIX)]
        if places:
            self._crash = type(error).__name__, tuple(dict.fromkeys(places[-20:]))

    def _protect(self, names: frozenset[str]) -> None:
        """Give the code copies of the data that it names, so that no edit spoils that for the next one."""
        before = self._before or {}
        for name in names & before.keys():
            if self._namespace.get(name) is before[name] and _is_small_data(before[name]):
                self._namespace[name] = copy.deepcopy(before[name])

    def _rewire(self, code: CodeType) -> None:
        """An alias or a default argument may hold the function that a statement has replaced, so that changes too."""
        for name in code.co_names:
            old: Any = (self._before or {}).get(name)
            new: Any = self._namespace.get(name)
            if _is_plain_function(old) and _is_plain_function(new) and new.__code__ in code.co_consts:
                self._rewired.append((old, old.__code__, old.__defaults__, old.__kwdefaults__))
                old.__code__, old.__defaults__, old.__kwdefaults__ = new.__code__, new.__defaults__, new.__kwdefaults__


@functools.lru_cache(512)
def _compiled(text: str, number: int) -> tuple[CodeType, frozenset[str]]:
    text = CATCHING_EVERYTHING.sub(r"\1except Exception", text)  # which would swallow the end of its steps
    code = compile(text, f"{FILE_PREFIX}{number}>", "exec", dont_inherit=True)
    return code, _names_in(code)


def _names_in(code: CodeType) -> frozenset[str]:
    return frozenset(code.co_names).union(*(_names_in(each) for each in code.co_consts if type(each) is CodeType))


def _is_small_data(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.size <= LARGEST_COPY
    return isinstance(value, list | dict | set) and len(value) <= LARGEST_COPY // 20


def _is_plain_function(value: Any) -> bool:
    return type(value) is FunctionType and not value.__closure__ and value.__module__ == "__main__"


def _giving(layout: Layout, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def conforming(*arguments: Any, **keywords: Any) -> Any:
        return in_layout(function(*arguments, **keywords), layout)

    return conforming
