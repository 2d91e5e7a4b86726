"""What happened in a run of a check. The run on the instructor's solution is the precedent for all others."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.check.descriptions import counted, describe
from autograder.check.values import SEQUENCES, is_array, is_frame, is_number, is_series
from autograder.wire.handles import is_handle
from autograder.wire.layouts import Layout

MOST_FORMS = 200


@dataclass
class Trace:
    """What happened in one run of a check."""

    asked: set[str] = field(default_factory=set)  # the operators and methods to which it gave values
    forms: list[tuple[str, str]] = field(default_factory=list)  # of the first results, each with what gave it
    subjects: set[str] = field(default_factory=set)  # the notebook's names that it used, but for those easily guessed
    passed: set[str] = field(default_factory=set)  # the notebook's functions that it gave to those as arguments
    result_layouts: dict[str, Layout] = field(default_factory=dict)  # of the first result of each function
    calls: list[tuple[str, tuple[Any, ...]]] = field(default_factory=list)  # on plain data; kept only of the solution
    items: int = 0  # that it took from the student's iterators
    has_read_data: bool = False  # from a variable of the notebook, as `choice` and `finding` do
    has_changed_arguments: bool = False
    has_changed_a_copy: bool = False  # of a library's object, which the check cannot see
    given_classes: set[str] = field(default_factory=set)  # of the author's objects that the student's code could use

    def note(self, subject: str, form: str) -> None:
        del self.forms[MOST_FORMS:]  # of the rest, only the latest is kept
        self.forms.append((subject, form))

    def first_surprise(self, precedent: "Trace") -> tuple[str, str] | None:
        """Return the first result that has another form than the solution's had."""
        pairs = zip(self.forms, precedent.forms, strict=False)
        return next((own for own, usual in pairs if own[1] != usual[1]), None)


def form_of(value: Any, depth: int = 0) -> str:
    """Say what a value is like, so roughly that a list and an array of the same numbers are alike."""
    if is_handle(value):
        return "an object"
    if value is None:
        return "None"
    if isinstance(value, str | bytes):
        return "text" if value else "empty text"
    if is_frame(value):
        return f"{describe(value)}, named {describe(sorted(map(str, value.columns)))}"
    if is_series(value) or isinstance(value, Mapping):
        labels = value.index if is_series(value) else value
        return f"{counted(len(value), 'value')} under the keys {describe(sorted(map(describe, list(labels)[:50])))}"
    if is_number(value) or (is_array(value) and not np.ndim(value)):
        return "a number"
    if isinstance(value, Set) or is_array(value) or isinstance(value, SEQUENCES):
        first = next(iter(value), None) if depth < 2 else None
        inner = "" if first is None or is_number(first) else f", of which the first is {form_of(first, depth + 1)}"
        return counted(len(value), "item") + inner
    return f"a {type(value).__name__}"
