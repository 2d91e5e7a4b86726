import numpy as np
import pytest

from autograder.check import Raised, Student
from autograder.scoring.checks.calls import MOST_STOPS
from autograder.scoring.checks.substitutes import Substitutes
from tests.unit.scoring.no_kernel import calls_of


def raised_by(calls, name, *arguments):
    with pytest.raises(Raised) as caught:
        calls.probe(name, arguments, {})
    return caught.value


def test_each_call_happens_and_only_an_explanation_recalls_one():
    f = Student(calls_of("seen = []\ndef f(x):\n    seen.append(x)\n    return len(seen)")).f
    assert [f(1), f(1), f.attempt(1), f.attempt(1), f.recall(1), f.recall(2)] == [1, 2, 3, 4, 4, 5]


def test_a_function_that_keeps_hanging_is_given_up_until_the_next_cell():
    calls = calls_of("def f(x): return x or hang()")
    for falsy in (0, "", None)[:MOST_STOPS]:
        assert "Does every loop in it end?" in raised_by(calls, "f", falsy).message
    assert "was not tried again" in raised_by(calls, "f", 1).message
    assert calls.run.incidents == ["f ran for more than 5 seconds."] * MOST_STOPS
    calls.begin(Substitutes())
    assert Student(calls).f(1) == 1


def test_a_lent_function_is_used_and_noted_but_never_answers_for_itself():
    calls = calls_of("def f(): return 'own'\ndef g(): return f()")
    calls.begin(Substitutes({"f": lambda: "lent"}))
    assert (Student(calls).f(), calls.loans.borrowed) == ("own", set())
    assert (Student(calls).g(), calls.loans.borrowed) == ("lent", {"f"})


def test_a_lent_function_cannot_be_kept():
    calls = calls_of("f = None\ndef g(): global kept; kept = f")
    calls.begin(Substitutes({"f": lambda: "lent"}))
    Student(calls).g()
    calls.begin(Substitutes())
    assert "no longer lent" in raised_by(calls, "kept").message


@pytest.mark.parametrize(("probe", "kind"), [([1], "list"), (np.ones(1), "ndarray")])
def test_a_lent_function_gets_an_array_for_a_list_only_where_its_checks_pass_arrays(probe, kind):
    calls = calls_of("def f(x): pass\ndef g(): return f([2])")
    Student(calls).f(probe)
    calls.begin(Substitutes({"f": lambda x: type(x).__name__}))
    assert Student(calls).g() == kind


@pytest.mark.parametrize(
    ("source", "message", "mistakes", "is_unknown_name"),
    [
        ("", "f is not defined.", ("not-defined",), True),
        ("def f(): return later", "f raised NameError: name 'later' is not defined.", (), True),
        ("def f(): raise NotImplementedError", "f is not written yet", ("not-answered",), False),
        ("def f(): raise SystemExit(3)", "f raised SystemExit: 3.", (), False),
        ("def f(): return np.mat([1])", "np.mat is gone", ("old-numpy-idiom",), False),
    ],
)
def test_errors_are_worded_for_the_student(source, message, mistakes, is_unknown_name):
    calls = calls_of(source)
    raised = raised_by(calls, "f")
    assert message in raised.message
    assert (raised.mistakes, calls.met_unknown_name) == (mistakes, is_unknown_name)


def test_a_result_that_is_too_large_is_a_doubt_and_not_the_students_error():
    calls = calls_of("def f(): return np.zeros(1 << 22)")
    with pytest.raises(TypeError) as caught:
        calls.probe("f", (), {})
    assert calls.doubts and not isinstance(caught.value, Raised)


def test_one_list_for_all_calls_is_seen():
    calls = calls_of("def f(x, history=[]):\n    history.append(x)\n    return history")
    assert calls.probe("f", (1,), {}).value == [1]
    assert raised_by(calls, "f", 2).mistakes == ("shared-list",)
