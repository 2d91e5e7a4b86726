"""The failing call that a student can paste, and the literals in it."""

import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.check.differences import Rules
from autograder.check.literals import NoLiteral, literal
from autograder.check.smallest_call import MOST_CALLS, smallest_call
from autograder.check.symptoms import Case
from autograder.check.tolerance import Tolerance
from tests.unit.scoring.no_kernel import student_of

TABLE = np.random.default_rng(0).normal(5, 2, (40, 3))
DTYPES = st.sampled_from(["float64", "float32", "int64", "uint8", "bool"])
ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.binary(max_size=3)
NUMPY = (
    arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=2))
    | DTYPES.map(np.dtype).flatmap(arrays.from_dtype)
    | st.integers(0, 99).map(np.random.default_rng)
)
VALUES = st.recursive(
    ATOMS | NUMPY | st.sets(st.integers(0, 7)),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def right(X, steps):
    return steps * X.sum(axis=0)


def case_of(body, probes, like=right):
    student = student_of(f"calls = []\ndef f(X, steps):\n calls.append(1)\n {body}")
    return Case(student.f, like, probes, Rules(Tolerance())), student


@settings(max_examples=60)
@given(VALUES)
def test_a_literal_gives_exactly_its_value(value):
    text = literal(value)
    again = eval(text, {"np": np})
    assert "`" not in text
    assert type(again) is type(value)
    np.testing.assert_equal(comparable(again), comparable(value))


def comparable(value):
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, np.ndarray | np.generic):
        return [str(value.dtype), value.shape, value]
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    return [type(value), *map(comparable, value)] if isinstance(value, list | tuple) else [type(value), value]


def test_a_used_generator_has_no_literal():
    generator = np.random.default_rng(7)
    generator.random()
    with pytest.raises(NoLiteral):
        literal(generator)


def test_the_call_is_small_and_fails_when_pasted():
    case, student = case_of("return steps * X[:2].sum(0)", [(TABLE, 50), (TABLE[:2], 3)])
    text = smallest_call(case)
    assert text == "Try `f(np.array([[5.0], [5.0], [8.0]]), 1)`: it returned [10]. The result is not right."
    X, steps = eval(re.search("`f(.*)`", text)[1])
    assert student.f(X, steps) != right(X, steps)
    assert len(student.calls) <= MOST_CALLS + 3


def test_it_keeps_failing_in_the_same_way():
    case, _ = case_of("return 1 / 0 if steps > 2 else None", [(TABLE, 50)])
    assert smallest_call(case).endswith(", 3)`: f raised ZeroDivisionError: division by zero.")


def test_no_call_is_shown_on_which_the_solution_would_fail_too(monkeypatch):
    monkeypatch.setitem(sys.modules, "solution", SimpleNamespace(f=lambda X, steps: X * (1 - 0.5**steps)))
    case, _ = case_of("return 0.0", [(3.0, 50)], like=lambda X, steps: X)
    assert int(re.search(r"(\d+)\)`", smallest_call(case))[1]) >= 20


@pytest.mark.parametrize(
    ("body", "probe"),
    [("hang()", (TABLE, 2)), ("return 0", (len, 2)), ("return 0 if len(X) == 40 else 2 * X.sum(0)", (TABLE, 2))],
)
def test_there_may_be_nothing_to_show(body, probe):
    case, _ = case_of(body, [probe], like=right if probe[0] is TABLE else lambda X, steps: 1)
    assert smallest_call(case) == ""
