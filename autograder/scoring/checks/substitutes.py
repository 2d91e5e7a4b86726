"""What stands in the place of a student's own code while checks run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.wire.layouts import Layout


@dataclass(frozen=True)
class Substitutes:
    lent: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # the reference's functions, by name
    statements: tuple[str, ...] = ()  # the student's own, some of them edited. They are run before each check
    cells: Mapping[str, str] = field(default_factory=dict)  # repaired cells by their own text, for a new kernel to run
    layouts: Mapping[str, Layout] = field(default_factory=dict)  # into which the results of these functions are put
    most_lines: int = 0  # that those statements may run in one check; 0 if they are not counted
