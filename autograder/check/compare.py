"""Compares a student's result with an expected one: strict about values, easy about containers."""

import contextlib
import itertools
import sys
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.check.arrays import array_difference, number_difference, sparse_difference, without_match
from autograder.check.descriptions import LONGEST, counted, describe
from autograder.check.differences import Difference, Rules
from autograder.check.equality import equals_anything, is_equal
from autograder.check.expected import ANYTHING, APPROX, MOST_ITEMS, AnyOf, Beginning, listed, plain
from autograder.check.objects import object_difference
from autograder.check.pairing import first_unpaired
from autograder.check.tables import table_difference
from autograder.check.tolerance import Tolerance, close
from autograder.check.values import (
    SEQUENCES,
    Numbers,
    as_numpy,
    flat_array,
    is_array,
    is_frame,
    is_number,
    is_series,
    is_sparse,
    items_of,
    number,
    number_array,
    numbers,
)
from autograder.wire.handles import is_handle

__all__ = ["ANYTHING", "AnyOf", "Numbers", "close", "describe", "difference", "number", "numbers", "plain", "same"]

SHORTEST_IN_BULK = 5
FORM_ONLY = Rules(Tolerance(rtol=0, atol=sys.float_info.max))


def same(
    got: Any,
    expected: Any,
    rtol: float | None = None,
    atol: float | None = None,
    *,
    any_order: bool = False,
    ignore_index: bool = False,
) -> bool:
    """Tell whether a result equals the expected one.

    The type of the expected value decides how the two are compared. Floats have a tolerance that fits their precision,
    and NaN matches NaN. Integers must be equal, unless you give a relative tolerance `rtol` or an absolute tolerance
    `atol`. All other values must be equal.

    Axes of length one do not count if either value is an array, a NumPy scalar, a tensor or a pandas object. A Series
    or DataFrame is compared by its labels. An iterator is compared as the list of its items. See docs/checks.md.

    `any_order` ignores the order of a table's rows, and of the items in the outermost list, tuple or array.
    `ignore_index` ignores a table's row labels.

    Example:
        same([[1], [2]], np.array([1.0, 2.0]))  # True
    """
    return difference(got, expected, Rules(Tolerance(rtol, atol), any_order, ignore_index)) is None


def difference(got: Any, expected: Any, rules: Rules) -> Difference | None:
    """Find the first part of a result that is wrong. Return None if there is none."""
    expected = listed(expected)
    most = max(MOST_ITEMS, len(expected)) if type(expected) is list else MOST_ITEMS
    return _difference(listed(got, most), expected, rules)


def _difference(got: Any, expected: Any, rules: Rules) -> Difference | None:
    if isinstance(expected, AnyOf):
        return _difference_from_all(got, expected.options, rules)
    if is_handle(got):
        return object_difference(got, expected, rules, _difference)
    if isinstance(expected, SEQUENCES):
        return _sequence_difference(got, expected, rules)
    if isinstance(expected, np.ndarray):
        return _difference_from_array(got, expected, rules)
    if is_number(expected):
        return number_difference(got, expected, rules)
    if is_series(expected) or is_frame(expected):
        return table_difference(got, expected, rules, _difference)
    if is_array(expected):
        return _difference_from_array(got, expected, rules)
    if isinstance(expected, APPROX):
        return _difference_from_approx(got, expected)
    if is_sparse(expected):  # before Mapping, which one sparse format is
        return sparse_difference(got, expected, rules)
    if isinstance(expected, Mapping):
        return _mapping_difference(got, expected, rules)
    if isinstance(expected, Set):
        return _set_difference(got, expected)
    return _exact_difference(got, expected)


def _difference_from_all(got: Any, options: tuple[Any, ...], rules: Rules) -> Difference | None:
    """Return the difference from the closest option, unless one of the options fits or there are none."""
    differences = []
    for option in options:
        wrong = _difference(got, option, rules)
        if wrong is None:
            return None
        differences.append(wrong)
    return max(differences, key=lambda each: each.progress, default=None)


def _difference_from_array(got: Any, expected: Any, rules: Rules) -> Difference | None:
    wanted = number_array(expected)
    if wanted is not None:
        return array_difference(got, expected, wanted, rules)
    items = items_of(expected)
    if items is not None:
        return _sequence_difference(got, items, rules)
    if isinstance(expected, np.generic):
        return _exact_difference(got, expected.item() if isinstance(expected, str | bytes) else expected)
    return _difference(got, as_numpy(expected)[()], rules)


def _difference_from_approx(got: Any, approx: Any) -> Difference | None:
    """Let `pytest.approx` judge the values only. By itself it would broadcast, and believe the result's own `==`."""
    wrong = _difference(got, approx.expected, FORM_ONLY)
    if wrong is not None:
        return wrong
    array = number_array(got)
    with contextlib.suppress(ArithmeticError, TypeError, ValueError):
        values = got if array is None else array.reshape(np.shape(approx.expected)).tolist()
        if approx == (dict(values) if is_series(values) else values):
            return None
    return Difference(got, approx.expected)


def _sequence_difference(got: Any, expected: Any, rules: Rules) -> Difference | None:
    if not isinstance(expected, tuple | Beginning) and (is_array(got) or is_sparse(got)):
        wanted = number_array(expected)
        if wanted is not None:
            return array_difference(got, expected, wanted, rules)
    items = items_of(got)
    if items is None:
        return _not_a_sequence(got, expected)
    if isinstance(expected, Beginning):
        if rules.any_item_order:
            raise ValueError(f"any_order needs all the expected items, and this iterator has over {MOST_ITEMS}")
        items = items[: len(expected)]
    if len(items) != len(expected):
        wanted_count = "more" if isinstance(expected, Beginning) else len(expected)
        count = "too many items" if isinstance(got, Beginning) else counted(len(items), "item")
        return Difference(got, expected, f"has {count}, and should have {wanted_count} here", "wrong-shape")
    item_rules = rules.for_items()
    if rules.any_item_order:
        i = first_unpaired(items, list(expected), lambda item, other: _difference(item, other, item_rules) is None)
        return None if i is None else without_match(got, expected, i, items[i])
    start = _count_right_numbers(items, expected, rules)
    for i, wanted_item in enumerate(itertools.islice(expected, start, None), start):
        wrong = _difference(items[i], wanted_item, item_rules)
        if wrong is not None and isinstance(expected, tuple):
            return replace(wrong, path=(i, *wrong.path))
        if wrong is not None:
            return wrong.within(got, expected, f"index {i}", right_items=i)
    return None


def _count_right_numbers(items: list[Any], expected: Any, rules: Rules) -> int:
    """Count the first items that can be accepted in bulk, which is much quicker than one by one."""
    if len(items) < SHORTEST_IN_BULK:
        return 0
    array, wanted = flat_array(items), flat_array(expected)
    if array is None or wanted is None:
        return 0
    miss = rules.tolerance.first_miss(array, wanted)
    return len(items) if miss is None else miss


def _not_a_sequence(got: Any, expected: Any) -> Difference:
    if isinstance(expected, tuple):
        return Difference(got, expected, f"should be a tuple of {counted(len(expected), 'item')}", "wrong-shape")
    return Difference(got, expected, "should be a list", "wrong-shape" if is_number(got) else "wrong-type")


def _mapping_difference(got: Any, expected: Mapping[Any, Any], rules: Rules) -> Difference | None:
    """Compare key by key, in any order. A Series counts as the dict of its labels."""
    mapping = got
    if is_series(got):
        with contextlib.suppress(TypeError):  # labels that cannot be keys
            mapping = dict(got.items()) if got.index.is_unique else None
    if not isinstance(mapping, Mapping) or is_sparse(mapping):
        return Difference(got, expected, "should be a dict", "wrong-type")
    for key in expected:
        if key not in mapping:
            return Difference(got, expected, f"has no key {describe(key)}", "wrong-labels")
    for key in mapping:
        if key not in expected or equals_anything(key):
            return Difference(got, expected, f"should not have the key {describe(key)}", "wrong-labels")
    for i, (key, item) in enumerate(expected.items()):
        wrong = _difference(mapping[key], item, rules)
        if wrong is not None:
            return wrong.within(got, expected, f"key {describe(key)}", right_items=i)
    return None


def _set_difference(got: Any, expected: Set[Any]) -> Difference | None:
    if not isinstance(got, Set):
        return Difference(got, expected, "should be a set", "wrong-type")
    extra = [item for item in got if item not in expected or equals_anything(item)]
    if extra:
        return Difference(got, expected, f"should not hold {min(map(describe, extra))}")
    if len(got) < len(expected):
        return Difference(got, expected, f"lacks {counted(len(expected) - len(got), 'item')}")
    return None


def _exact_difference(got: Any, expected: Any) -> Difference | None:
    if isinstance(got, np.ndarray) and got.ndim == 0:
        got = got[()]
    if is_equal(got, expected):
        return None
    if isinstance(expected, str) and not isinstance(got, str):
        return Difference(got, expected, "should be text", "wrong-type")
    if isinstance(expected, str) and len(got) > LONGEST:  # too long to be shown whole
        i = next((i for i, letter in enumerate(got) if expected[i : i + 1] != letter), len(got))
        return Difference(got, expected, place=(f"character {i}",), found=got[i : i + 20])
    return Difference(got, expected)
