"""The findings of the experiment on batch, mini-batch and stochastic descent."""

import functools
from collections.abc import Callable
from typing import Any

import edition
import lab
import numpy as np
import solution
from coursekit import word
from experiments import my_problem, student_id
from solution import Array

from autograder.check import Student, finding, require

RATE = edition.rate(0.08)
USED = ("compute_gradient", "batch_gradient_descent", "minibatch_gradient_descent", "stochastic_gradient_descent")


def jitter(one_epoch: Callable[[Array], Any]) -> float:
    """Measure how much the move changes from epoch to epoch in the close-up. An overflow counts as infinite."""
    path = [np.zeros(2)]
    for _ in range(30):
        path.append(lab.flat(one_epoch(path[-1].copy())[0]))
    change = np.abs(np.diff(path[15:], n=2, axis=0)).mean()
    return change if np.isfinite(change) else np.inf


@functools.lru_cache(2)
def noisiest(typed_id: str, code: Any) -> set[str]:
    """Return the methods that jump about at least half as much as any other."""
    (X, y, _), rng = my_problem(typed_id), np.random.default_rng(0)
    jitters = {
        "batch": jitter(lambda theta: code.batch_gradient_descent(X, y, theta, RATE, 1)),
        "minibatch": jitter(lambda theta: code.minibatch_gradient_descent(X, y, theta, RATE, 1, 16, rng)),
        "sgd": jitter(lambda theta: code.stochastic_gradient_descent(X, y, theta, RATE, 1, rng)),
    }
    return {method for method, each in jitters.items() if each >= max(jitters.values()) / 2}


def test_updates_per_epoch(student: Student) -> None:
    """You count the updates in an epoch of each method."""
    hint = "Each group of rows, of whatever size, gives one update. Count the groups in an epoch."
    counts = {"batch": 1, "mini-batch": 7, "sgd": 100}
    finding(student, "updates_per_epoch", like=solution, measure=lambda code: counts, key=word, hint=hint)


def test_noisiest(student: Student) -> None:
    """You see which method is the noisiest at the end."""
    answer = word(student["noisiest"])
    require(answer, "`noisiest` is not filled in.", "not-answered")
    if answer.startswith(("sgd", "stochastic")):
        return
    hint = "Look at the close-up: the fewer rows a step sees, the more it errs."
    has_wrong_loop = any(f"check_{name}" not in student.passed_cells for name in USED)
    require(answer in ("batch", "minibatch") and has_wrong_loop, hint)  # their own picture may really show that
    measure = functools.partial(noisiest, student_id(student))
    finding(student, "noisiest", like=solution, measure=measure, agrees=lambda _, noisy: answer in noisy, hint=hint)
