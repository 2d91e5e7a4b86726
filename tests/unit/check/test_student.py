import pytest

from autograder.check import Failure, Raised, Student
from tests.unit.scoring.no_kernel import calls_of, student_of


def test_the_fixture_has_only_its_documented_members():
    members = {name for name in dir(student_of("")) if not name.startswith("_")}
    assert members == {"function", "identify", "impure", "passed_cells"}


@pytest.mark.parametrize("name", ["begin", "ask", "borrowed", "identity", "call", "read"])
def test_any_other_name_is_the_students_function(name):
    assert getattr(student_of(f"def {name}(x): return x + 1"), name)(1) == 2


def test_a_function_named_like_a_member_is_reached_by_name():
    assert student_of("def identify(): return 7").function("identify")() == 7


def test_a_variable_is_read_and_a_missing_one_fails_the_check():
    student = student_of("x = {'a': (1, 2)}")
    assert student["x"] == {"a": (1, 2)}
    with pytest.raises(Raised, match="y is not defined"):
        student["y"]


def test_attempt_returns_the_error():
    assert student_of("def f(): return 1 / 0").f.attempt().kind == "ZeroDivisionError"


def test_changes_are_seen_and_reach_only_a_copy():
    student, values = student_of("def f(a, b): b.sort()"), [2, 1]
    assert student.f.changes([2, 1], values) == [1]
    assert (values, student.impure) == ([2, 1], {"f"})


def test_a_function_that_is_passed_is_called_back():
    assert student_of("def twice(f, x): return f(f(x))").twice(lambda x: 3 * x, 2) == 18


def test_identify_and_passed_cells_are_shared_with_the_grader():
    calls = calls_of("")
    student = Student(calls)
    student.identify("s17")
    calls.passed_cells.add("check_f")
    assert (calls.identity, student.passed_cells) == ("s17", {"check_f"})


def test_drawing_nothing_fails_the_check():
    with pytest.raises(Failure, match="f drew nothing"):
        student_of("def f(): pass").f.draw()
