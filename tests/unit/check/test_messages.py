"""What `expect` says of results of every type."""

import itertools
from math import factorial, nan

import numpy as np
import pandas as pd
import pytest

from autograder.check import AnyOf, Failure, Mistakes, expect
from autograder.check.student import OtherFunction

SALES = pd.DataFrame({"city": ["rome", "oslo", "rome"], "price": [1.0, 5.0, 2.0]})


def as_f(function):
    return OtherFunction(function, "f")


def failure_of(function, like, *arguments, **options):
    with pytest.raises(Failure) as caught:
        expect(as_f(function), like=like, on=[(each,) for each in arguments], **options)
    return caught.value


def test_an_integer_that_is_off_by_one_is_shown_in_full():
    failure = failure_of(lambda n: factorial(n) + 1, lambda n: factorial(n), 12, 13)
    assert failure.message == "f(n: 12) returned 479001601. The result is not right, though it is close."


def test_a_huge_integer_is_not_taken_for_infinity():
    assert failure_of(lambda n: 10**n, lambda n: n, 5000).mistakes == ()


@pytest.mark.parametrize(
    ("function", "like", "words"),
    [
        (lambda n: n, lambda n: [n], "The result should be a list."),
        (lambda n: [n], lambda n: n, "The result should be one number, not a list."),
        (lambda n: [n], lambda n: [n, 777], "The result has 1 item, and should have 2 here."),
        (lambda n: {"a": n}, lambda n: {"a": n, "b": 777}, "The result has no key 'b'."),
        (lambda n: {"a": [n, 2]}, lambda n: {"a": [n, 777]}, "at key 'a', index 1, where it has 2."),
        (lambda n: (n, {"a": "x"}), lambda n: (n, {"a": 777}), "Key 'a' of the second result should be a number"),
        (lambda n: n, lambda n: (n, 777), "It should return 2 results"),
        (lambda n: {n}, lambda n: {n, 777}, "The result lacks 1 item."),
        (lambda n: {n, 2}, lambda n: {n, 777}, "The result should not hold 2."),
        (lambda n: "x" * 20 * n + "y", lambda n: "x" * 20 * n + "777", "at character 100, where it has 'y'."),
        (lambda n: nan, lambda n: 777.0 * n, "The result holds infinity or NaN, where a finite number is needed."),
        (lambda n: ([1, 2], [3, n]), lambda n: np.full(2, 777), "is a tuple of 2 items with 2 numbers each, and"),
        (lambda n: np.ones((3, 1)), lambda n: np.full(2, 777), "has shape (3, 1), and should have shape (2,)"),
        (lambda n: np.ones((2, 1)), lambda n: np.full(2, 777), "returned [[1], [1]]."),
        (lambda n: (1, 2, 3, None), lambda n: (1, 2, 3, 777), "The fourth result is None"),
        (lambda n: ((1, None), 2), lambda n: ((1, 777), 2), "Index 1 of the first result is None"),
        (lambda n: (n, 0), lambda n: AnyOf((777, 1), (n, 777)), "The second result is not right"),
        (lambda n: [1, n, 0], lambda n: AnyOf([777], [777, n, 0], [1, n, 777]), "first goes wrong at index 2"),
    ],
)
def test_a_message_names_the_place_and_hides_the_expected_value(function, like, words):
    message = failure_of(function, like, 5).message
    assert words in message
    assert "777" not in message


def test_the_options_for_tables():
    def means(sales):
        return sales.groupby("city")["price"].mean()

    def unsorted(sales):
        return sales.groupby("city", sort=False)["price"].mean()

    expect(as_f(unsorted), like=means, on=[(SALES,)], any_order=True)
    expect(as_f(lambda sales: means(sales).to_numpy()), like=means, on=[(SALES,)], ignore_index=True)
    assert failure_of(unsorted, means, SALES).message == (
        "The result has its rows in the wrong order: row 'rome' comes too early. "
        "f(sales: a DataFrame of 3 rows and 2 columns) returned a Series of 2 rows."
    )


def test_a_generator_of_the_reference_serves_every_student():
    def squares(n):
        return (i * i for i in range(n)), n

    for _ in range(2):
        expect(as_f(lambda n: ([0, 1, 4], n)), like=squares, on=[(3,)])
    assert "should have more" in failure_of(lambda n: [n], lambda n: itertools.count(n), 1).message


def test_a_mistake_that_gives_nan_explains_a_nan():
    mistakes = Mistakes("f", on=[(1.0,)])
    mistakes.add("breaks", "It breaks.", lambda x: (x, [nan]))
    assert failure_of(lambda x: (x, [nan]), lambda x: (x, [x]), 1.0, mistakes=mistakes).message == "It breaks."
