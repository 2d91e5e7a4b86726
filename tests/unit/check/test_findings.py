"""`finding`: what it says, what each part earns, and whose functions it follows."""

from math import nan
from types import SimpleNamespace

import pandas as pd
import pytest

from autograder.check import Failure, finding
from tests.unit.scoring.no_kernel import student_of

VERDICTS = dict(enumerate("aaaabbbcc"))
COUNTS = {"batch": 1, "mini": 7, "sgd": 100}


def failure_of(source, measure, like=None, **options):
    try:
        finding(student_of(source), "answer", like=like, measure=measure, hint="Look.", **options)
    except Failure as failure:
        return failure
    return None


def report(answer, right, **options):
    return failure_of(f"answer = {answer}", lambda code: right, **options)


def test_a_finding_names_the_column():
    sales = pd.DataFrame({"price": [1.0, 5.0]})
    assert report("__import__('pandas').DataFrame({'price': [1.0, 5.0]})", sales) is None
    failure = report("__import__('pandas').DataFrame({'price': ['1.0', '5.0']})", sales)
    assert failure.message.endswith("Column 'price' holds text, not numbers. Look.")


def test_nan_is_no_finding_even_if_the_students_code_gives_it():
    failure = failure_of("answer = result = np.nan", lambda code: code.result, SimpleNamespace(result=1.0))
    assert "is nan, which is not what the experiment shows" in failure.message
    assert report("np.nan", nan) is None


@pytest.mark.parametrize(
    ("answer", "right", "credit", "words"),
    [
        (VERDICTS | {2: "b"}, VERDICTS, 4 / 5, "is not right for 2. Look."),
        (dict.fromkeys(VERDICTS, "a"), VERDICTS, 0, "is not right for 4, 5, 6, 7 and 8."),
        (COUNTS | {"mini": 6}, COUNTS, 2 / 3, "is not right for 'mini'."),
        (COUNTS | {"mini": None}, COUNTS, 2 / 3, "has no value for 'mini'."),
        (COUNTS | {"more": 1}, COUNTS, 3 / 4, "should not have the key 'more'."),
        (dict.fromkeys(COUNTS, 1), COUNTS, 0, "is not right for 'mini' and 'sgd'."),
        (dict.fromkeys(COUNTS), COUNTS, 0, "is not filled in."),
        ([1.5, 2], (1.5, 3), 1 / 2, "is not right for index 1."),
        (5, COUNTS, 0, "is 5, which is not what the experiment shows."),
    ],
)
def test_credit_part_by_part(answer, right, credit, words):
    failure = report(answer, right)
    assert failure.credit == credit
    assert words in failure.message


def test_the_author_may_say_how_keys_and_parts_are_compared():
    options = {"key": str.lower, "each": lambda answer, count: abs(answer - count) <= 1}
    assert report({"Batch": 2, "MINI": 7, "sgd": 99, "more": 0}, COUNTS, **options) is None
    assert report("'all'", COUNTS, **options).credit == 0
    assert report(COUNTS | {"mini": 6}, COUNTS, agrees=dict.__eq__).credit == 0


@pytest.mark.parametrize(
    ("body", "is_followed"),
    [
        ("start - rate * steps", True),
        ("start + 0.1 * steps", True),
        ("1.0", False),
        ("start", False),
        ("1 + 1e-12 * (start + rate + steps)", False),
    ],
)
def test_only_an_honest_attempt_is_followed(body, is_followed):
    like = SimpleNamespace(walk=lambda start, rate, steps, unit: start + rate * steps)
    source = f"def walk(start, rate, steps, unit=1): return {body}\nanswer = walk(2.0, 0.5, 10)"
    failure = failure_of(source, lambda code: code.walk(2.0, 0.5, 10, unit=1), like)
    assert (failure is None) == is_followed
