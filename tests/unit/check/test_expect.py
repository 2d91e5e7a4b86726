"""`expect`, with the named mistakes and the general symptoms that it reports."""

import numpy as np
import pytest

from autograder.check import ANYTHING, Failure, Mistakes, expect, naming, require
from tests.unit.scoring.no_kernel import student_of

PROBES = [(np.array([[1.0, 2], [3, 5], [4, 9]]), 2.0), (np.array([[2.0, 7], [1, 3]]), 0.5)]


def right(X, scale):
    return scale * X.mean(axis=0)


def function(body):
    return student_of(f"def f(X, scale): {body}").f


def failure_of(body, mistakes=None):
    with pytest.raises(Failure) as caught:
        expect(function(body), like=right, on=PROBES, mistakes=mistakes)
    return caught.value


@pytest.mark.parametrize(
    ("body", "symptom", "words"),
    [
        ("pass", "no-return", "The result is None"),
        ("return str(scale * X)", "wrong-type", "should be a number"),
        ("return scale * X.mean()", "wrong-shape", "should have shape (2,)"),
        ("return scale * X.mean(0) * [1, np.inf]", "not-finite", "infinity or NaN"),
        ("return -scale * X.mean(0)", "wrong-sign", "the wrong sign"),
        ("return scale * X.mean(0) / 2", "constant-factor", "is 1/2 times"),
        ("return 2 * X.mean(0)", "ignores-argument", "when `scale` was changed"),
        ("return scale * X.sum(0) / 3", "one-size-only", "with 3 rows"),
        ("X += 1; return scale * X.mean(0)", "changes-input", "changed `X`"),
    ],
)
def test_symptoms(body, symptom, words):
    failure = failure_of(body)
    assert failure.mistakes == (symptom,)
    assert words in failure.message


def test_with_no_symptom_the_call_is_shown_and_the_expected_value_is_not():
    assert failure_of("return scale * X.mean(0) + [0, 1]").message == (
        "f(X: shape (3, 2), scale: 2) returned [5.333, 11.67]. "
        "The result is not right; it first goes wrong at index 1, where it has 11.6667."
    )


def share(part, whole=10):
    assert part <= whole, "the part is too large"
    return part / whole


def square(X):
    assert X.shape[0] == X.shape[1], "the matrix is not square"
    return np.trace(X)


@pytest.mark.parametrize(
    ("source", "like", "probes", "words"),
    [
        ("def f(): return 2", lambda: 1, [()], "f() returned 2."),
        ("def f(a, b=10): return a + b", share, [(1, 20), (2,)], "f(part: 1, whole: 20) returned 21."),
        ("def f(a, b=10): return a / 10", share, [(2,), (1, 20)], "when `whole` was changed"),
        ("def f(*a): a[-1].append(0); return 1", lambda *a: len(a), [([1],), ([1], [2])], "changed `argument 2`"),
        ("def f(a, b): return a + b", share, [(9, 10)], "f(part: 9, whole: 10) returned 19."),
        ("def f(X): return X[0, 0] + X[1, 1]", square, [(np.eye(2),), (np.eye(3),)], "returned 2."),
    ],
    ids=["no arguments", "a default later", "a default first", "any number", "other number refused", "resize refused"],
)
def test_looking_for_a_symptom_does_not_break_the_check(source, like, probes, words):
    with pytest.raises(Failure) as caught:
        expect(student_of(source).f, like=like, on=probes)
    assert words in caught.value.message


def test_a_reference_that_never_ends_on_a_made_up_probe_is_given_up():
    def halves(n):
        steps = 0
        while n != 0:
            n, steps = n - 2, steps + 1
        return steps

    with pytest.raises(Failure) as caught:
        expect(student_of("def f(n): return n // 2 + 1").f, like=halves, on=[(4,)])
    assert "f(n: 4) returned 3." in caught.value.message


def test_a_check_with_no_probes_is_the_authors_error():
    with pytest.raises(ValueError, match="could not fail"):
        expect(function("pass"), like=right, on=[])


@pytest.fixture
def mistakes():
    known = Mistakes("f", on=PROBES)
    known.add("sum+unscaled", "You add up.", lambda X, scale: X.sum(axis=0), credit=0.25)
    return known


def test_a_mistake_that_matches_every_probe_is_named(mistakes):
    failure = failure_of("return X.sum(0)", mistakes)
    assert (failure.message, failure.mistakes, failure.credit) == ("You add up.", ("sum", "unscaled"), 0.25)


def test_a_mistake_that_matches_only_some_probes_is_not(mistakes):
    assert not failure_of("return X[:2].sum(0)", mistakes).named


def test_of_two_mistakes_that_match_neither_is_named(mistakes):
    mistakes.add("other", "Or this.", lambda X, scale: np.ones(len(X)) @ X)
    assert not failure_of("return X.sum(0)", mistakes).named


def test_a_sign_speaks_only_where_no_result_matches(mistakes):
    mistakes.add("random", "It is random.", right, sign=lambda function: True)
    assert failure_of("return X.sum(0)", mistakes).message == "You add up."
    assert failure_of("return X.max(0)", mistakes).message == "It is random."


def test_naming_replaces_a_failure_of_the_authors_own(mistakes):
    with pytest.raises(Failure, match="You add up"), naming(function("return X.sum(0)"), mistakes):
        require(False, "Something is wrong.")


def test_a_mistake_knows_where_it_was_added(mistakes):
    assert mistakes.known[0].place.startswith(f"{__file__}:")


def parts(X, scale):
    return X.mean(axis=0), scale * X.sum(), scale, len(X), 7, ANYTHING


def failure_of_parts(body, mistakes=None):
    with pytest.raises(Failure) as caught:
        expect(function(f"return {body}"), like=parts, on=PROBES, mistakes=mistakes)
    return caught.value


@pytest.mark.parametrize(
    ("body", "credit"),
    [
        ("X.mean(0), 0, scale, len(X), 7, 0", 1 / 2),
        ("X.mean(0), scale * X.sum(), scale, len(X), 8, 0", 2 / 3),
        ("0, 0, scale, len(X), 7, 0", 0),
        ("X[:2].mean(0), 0, scale, len(X), 7, 0", 0),
        ("X.mean(0), 0", 0),
    ],
)
def test_parts_that_are_right_on_every_probe_and_not_free_keep_their_share(body, credit):
    assert failure_of_parts(body).credit == credit


def test_the_message_says_which_part_is_wrong():
    message = failure_of_parts("X.mean(0), X.max() + scale, scale, len(X), 7, 0").message
    assert message.endswith("The first result is right in each test here, and the second result is not.")


def test_a_named_mistake_keeps_its_own_credit_whatever_parts_are_right():
    known = Mistakes("f", on=PROBES)
    known.add("zero", "It is zero.", lambda X, scale: (X.mean(0), 0, scale, len(X), 7, 0), credit=0.1)
    assert failure_of_parts("X.mean(0), 0, scale, len(X), 7, 0", known).credit == 0.1
