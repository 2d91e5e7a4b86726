"""Compares an object that has stayed in the student's kernel with an expected value, without asking the object."""

import enum
from typing import Any

from autograder.check.differences import Compare, Difference, Rules
from autograder.check.expected import APPROX, listed
from autograder.check.failure import Raised
from autograder.wire.handles import is_handle
from autograder.wire.kinds import ATOMS, kind_of
from autograder.wire.offers import is_authors, state_of

_under_way: set[tuple[int, int]] = set()


def object_difference(got: Any, expected: Any, rules: Rules, compare: Compare) -> Difference | None:
    """An instance of one of the author's classes is compared by its public attributes, and a class by its name."""
    if is_handle(expected):
        return None if (got == expected) is True else Difference(got, expected)
    if isinstance(expected, type):
        return None if getattr(got, "__name__", "") == expected.__name__ else Difference(got, expected)
    if type(expected) in ATOMS or kind_of(expected) or isinstance(expected, (bytes, tuple, list, dict, APPROX)):
        return Difference(got, expected, "has the wrong type", "wrong-type")
    pair = id(got), id(expected)
    if pair in _under_way:  # as in a list whose nodes also point back
        return None
    _under_way.add(pair)
    try:
        return _attribute_difference(got, expected, rules, compare)
    finally:
        _under_way.remove(pair)


def _attribute_difference(got: Any, expected: Any, rules: Rules, compare: Compare) -> Difference | None:
    for name, wanted in _public_state(expected).items():
        try:
            part = listed(getattr(got, name))
        except Raised:
            return Difference(got, expected, f"has no attribute `{name}`", "wrong-type")
        if wrong := compare(part, listed(wanted), rules):
            return wrong.within(got, expected, f"attribute `{name}`")
    return None


def _public_state(expected: Any) -> dict[str, Any]:
    if isinstance(expected, enum.Enum):
        return {"name": expected.name}
    state = state_of(expected) if is_authors(type(expected)) else {}
    public = {name: value for name, value in state.items() if not name.startswith("_")}
    if not public:
        kind = type(expected).__name__
        raise NotImplementedError(f"a {kind} cannot be compared as a whole: compare what its methods return")
    return public
