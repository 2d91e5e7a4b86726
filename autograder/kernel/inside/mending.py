"""Runs edited copies of the student's own statements over the notebook's names, and takes them back."""

import copy
import functools
import traceback
from collections.abc import Callable, Iterable, Sequence
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograder.kernel.inside.steps import FILE_PREFIX
from autograder.wire.forms import Form, in_form

LARGEST_COPY = 20_000  # items of a global variable
Crash = tuple[str, tuple[tuple[int, int], ...]]  # the error's name, and the statement and line of each frame


class Mending:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._before: dict[str, Any] | None = None
        self._rewired: list[tuple[FunctionType, CodeType, Any, Any]] = []  # each with what it had
        self.crash: Crash | None = None  # the last one in edited code

    def apply(self, statements: Sequence[str], forms: Iterable[tuple[str, Form]]) -> None:
        """Run the statements in the place of any earlier ones, and make the named functions give results in a form."""
        self.undo()
        self.crash = None
        if statements or forms:
            self._before = dict(self._namespace)
        for number, text in enumerate(statements):
            try:
                self._run(*_compiled(text, number))
            except BaseException as error:  # as in a notebook, the later ones still run
                self.note(error)
        for name, form in forms:
            if callable(self._namespace.get(name)):
                self._namespace[name] = _giving(form, self._namespace[name])

    def undo(self) -> None:
        while self._rewired:
            function, function.__code__, function.__defaults__, function.__kwdefaults__ = self._rewired.pop()
        if self._before is not None:
            for name in self._namespace.keys() - self._before.keys():
                del self._namespace[name]
            self._namespace.update(self._before)
            self._before = None

    def note(self, error: BaseException) -> None:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno or 1))
        places = [(int(file[len(FILE_PREFIX) : -1]), line) for file, line in frames if file.startswith(FILE_PREFIX)]
        if places:
            self.crash = type(error).__name__, tuple(dict.fromkeys(places[-20:]))

    def _run(self, code: CodeType, names: frozenset[str]) -> None:
        namespace, before = self._namespace, self._before or {}
        for name in names & before.keys():  # an edit must not spoil the data of later questions
            if namespace.get(name) is before[name] and _is_small_data(before[name]):
                namespace[name] = copy.deepcopy(before[name])
        exec(code, namespace)
        for name in code.co_names:
            old, new = before.get(name), namespace.get(name)
            if _is_plain_function(old) and _is_plain_function(new) and new.__code__ in code.co_consts:
                # An alias or a default argument may hold the old function, so that is changed too.
                self._rewired.append((old, old.__code__, old.__defaults__, old.__kwdefaults__))
                old.__code__, old.__defaults__, old.__kwdefaults__ = new.__code__, new.__defaults__, new.__kwdefaults__


@functools.lru_cache(512)
def _compiled(text: str, number: int) -> tuple[CodeType, frozenset[str]]:
    code = compile(text, f"{FILE_PREFIX}{number}>", "exec", dont_inherit=True)
    return code, _names_in(code)


def _names_in(code: CodeType) -> frozenset[str]:
    return frozenset(code.co_names).union(*(_names_in(each) for each in code.co_consts if type(each) is CodeType))


def _is_small_data(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.size <= LARGEST_COPY
    return type(value) in (list, dict, set) and len(value) <= LARGEST_COPY // 20


def _is_plain_function(value: Any) -> Any:
    return type(value) is FunctionType and not value.__closure__ and value.__module__ == "__main__"


def _giving(form: Form, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def conforming(*arguments: Any, **keywords: Any) -> Any:
        return in_form(function(*arguments, **keywords), form)

    return conforming
