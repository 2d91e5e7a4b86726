"""The findings of the experiment on the learning rate."""

from collections.abc import Callable
from functools import partial
from typing import Any

import edition
import lab
import solution
from coursekit import word
from experiments import has_grown, my_problem, student_id, sweep, within

from autograder.check import Student, finding, number

HUNDREDTH = edition.rate(0.01)  # how closely the notebook asks for the largest stable rate


def verdicts(typed_id: str, code: Any) -> dict[float, str]:
    return {rate: verdict for rate, (verdict, _) in sweep(typed_id, code).items()}


def steps_needed(typed_id: str, code: Any) -> dict[float, Any]:
    """Return the steps of each rate that the notebook asks about, and that does not diverge."""
    table = sweep(typed_id, code)
    return {rate: table[rate][1] for rate in lab.SWEEP if table[rate][0] != "diverges"}


def stability(typed_id: str, code: Any) -> Callable[[float], bool]:
    """Return a test of whether a rate is stable."""
    start = my_problem(typed_id)
    return lambda rate: not has_grown(code, start, code.batch_gradient_descent(*start, rate, 200)[0])


def is_at_the_limit(answer: Any, is_stable: Callable[[float], bool]) -> bool:
    rate = number(answer)
    if rate is None or not 0 < rate < 1e6:
        return False
    return is_stable(max(rate - 1.2 * HUNDREDTH, rate / 2)) and not is_stable(rate + 1.7 * HUNDREDTH)


def as_rate(key: Any) -> float | None:
    try:
        return float(key)
    except (TypeError, ValueError):
        return None


def test_verdicts(student: Student) -> None:
    """You tell which rates crawl, converge and diverge on your data."""
    finding(
        student,
        "verdicts",
        like=solution,
        measure=partial(verdicts, student_id(student)),
        key=as_rate,
        each=lambda answer, verdict: word(answer)[:5] == verdict[:5],
        hint="Apply the three definitions to each row of your table.",
    )


def test_steps_needed(student: Student) -> None:
    """You report the steps that each rate needs on your data."""
    hint = "Run the experiment with your student id as it is now, and compare with its table."
    measure = partial(steps_needed, student_id(student))
    finding(student, "steps_needed", like=solution, measure=measure, key=as_rate, each=within(amount=1), hint=hint)


def test_largest_stable_rate(student: Student) -> None:
    """You find the largest stable rate for your data, as closely as was asked."""
    hint = "Narrow the gap between a rate that converges and one that diverges."
    measure = partial(stability, student_id(student))
    finding(student, "largest_stable_rate", like=solution, measure=measure, agrees=is_at_the_limit, hint=hint)
