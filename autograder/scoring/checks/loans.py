"""The grader's end of lending the reference's functions to a student's later code."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograder.wire.errors import Refused


class Loans:
    """Serves the calls that the student's code makes to lent functions."""

    def __init__(self) -> None:
        self.borrowed: set[str] = set()  # the lent functions that the student's code has called
        self._lent: Mapping[str, Callable[..., Any]] = {}
        self._array_positions: defaultdict[str, set[int]] = defaultdict(set)

    def lend(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        """Lend these functions, and no longer any others."""
        self._lent, self.borrowed = functions, set()

    def note_call(self, name: str, arguments: tuple[Any, ...]) -> None:
        """Learn from a check's call which arguments of a function are arrays."""
        self._array_positions[name].update(i for i, each in enumerate(arguments) if type(each) is np.ndarray)

    def function(self, name: str) -> Callable[..., Any]:
        """Return what the kernel calls in the place of the student's function of this name."""

        def lent(*arguments: Any, **keywords: Any) -> Any:
            if name not in self._lent:  # the student's code has kept it
                raise Refused(f"{name} is no longer lent")
            self.borrowed.add(name)
            arrays = self._array_positions[name]
            given = [_as_array(each) if i in arrays else each for i, each in enumerate(arguments)]
            return self._lent[name](*given, **keywords)

        return lent


def _as_array(argument: Any) -> Any:
    """Turn a list of numbers into an array. The reference is written for arrays, and the student's may take lists."""
    if type(argument) is list:
        with contextlib.suppress(ValueError, TypeError):
            return np.asarray(argument, float)
    return argument
