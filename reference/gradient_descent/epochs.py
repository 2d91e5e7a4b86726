"""What SGD and mini-batch descent share. No check depends on the order of the rows, so none can fail by chance."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP
from edition import GRADIENT_FACTOR, rate
from lab import with_ones
from loops import Loop, history
from mistakes import HINTS, Formula, of_errors
from problems import EXACT, Problem, off_optimum, problem
from solution import Array, compute_cost, compute_gradient

from autograder.check import ANYTHING, AnyOf, Mistakes, naming, numbers, require, same

Plan = list[list[int]]  # the rows of each update in an epoch
Plans = Callable[[int, int], Iterable[Plan]]  # takes m and the batch size, which is 1 for SGD

RNG = np.random.default_rng(7)  # each call gets a copy


def equal_rows(m: int, n: int) -> Problem:
    """Make a problem of equal rows, so that every order of them gives the same descent."""
    X, y, theta = problem(f"{m} equal rows of {n}", 1, n)
    return np.tile(X, (m, 1)), np.tile(y + 3, m), theta


MANY_ROWS = (*equal_rows(300, 2), rate(1e-4), 1)
MANY_EPOCHS = (*equal_rows(2, 3), rate(0.001), 40)
RISING = (np.ones((2, 2)), np.ones(2), np.array([2.0, 1]), rate(0.6), 4)


def batches(m: int, size: int) -> Iterator[Plan]:
    """Yield the ways to use each row once, the plainest first: in any order, and in any sizes up to `size`."""
    yield [list(range(start, min(start + size, m))) for start in range(0, m, size)]
    for sizes in itertools.product(range(1, size + 1), repeat=math.ceil(m / size)):
        if sum(sizes) == m:
            cuts = list(itertools.pairwise(itertools.accumulate(sizes, initial=0)))
            splits = {tuple(tuple(sorted(order[a:b])) for a, b in cuts) for order in itertools.permutations(range(m))}
            yield from ([list(rows) for rows in split] for split in sorted(splits))


def run_epochs(
    start: Problem,
    learning_rate: float,
    n_epochs: int,
    plans: Iterable[Plan],
    gradient: Formula = compute_gradient,
    cost: Formula | None = compute_cost,
) -> AnyOf:
    """Follow one epoch over a few different rows in every order. Otherwise the first order stands for all."""
    X, y, theta = start
    every_order = n_epochs == 1 and len(y) <= 5 and np.ptp(X, axis=0).any()
    results = []
    for plan in itertools.islice(plans, None if every_order else 1):
        path = [theta]
        for _ in range(n_epochs):
            point = path[-1]
            for rows in plan:
                point = point - learning_rate * gradient(X[rows], y[rows], point)
            path.append(point)
        results.append((path[-1], history(X, y, path, cost)))
    return AnyOf(*results)


def batch_size_in(last_arguments: tuple[Any, ...]) -> int:
    """Read the batch size from what follows `n_epochs` in a call. SGD has only the generator there, and one row."""
    return int(last_arguments[0]) if len(last_arguments) > 1 else 1


def planned(plans: Plans, gradient: Formula = compute_gradient, cost: Formula | None = compute_cost) -> Loop:
    """Make a loop whose epochs follow other plans."""

    def loop(X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, *rest: Any) -> AnyOf:
        return run_epochs((X, y, theta), learning_rate, n_epochs, plans(len(y), batch_size_in(rest)), gradient, cost)

    return loop


def divided_by(divisor: Callable[[int, int], int], right: Loop) -> Loop:
    """Make a loop that divides each update's sum by divisor(m, batch size), and not by its own number of rows."""

    def loop(X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, *rest: Any) -> Any:
        count = divisor(len(y), batch_size_in(rest))
        gradient = of_errors(lambda X, e, m: GRADIENT_FACTOR * e @ X / count)
        return right(X, y, theta, learning_rate, n_epochs, *rest, gradient=gradient)

    return loop


def all_rows_once(m: int, size: int) -> list[Plan]:
    return [[list(range(m))]]


def all_rows_each_time(m: int, size: int) -> list[Plan]:
    return [[list(range(m))] * math.ceil(m / size)]


def first_row_each_time(m: int, size: int) -> list[Plan]:
    plainest = next(batches(m, size))
    return [[[0] * len(rows) for rows in plainest]]


def row_weights(function: Loop, m: int, *settings: Any) -> Array:
    """Measure each row's weight in all the updates: 1 for a step of its own, 1/4 for a place in a batch of four.

    Each row has a parameter of its own, which at a tiny rate counts that weight.
    """
    result = function(with_ones(np.eye(m)), np.ones(m), np.zeros(m + 1), rate(1e-9), *settings, RNG)
    theta = numbers(result[0]) if isinstance(result, tuple | list) and result else None
    return theta[1:] / 2e-9 if theta is not None and theta.shape == (m + 1,) else np.full(m, np.nan)


@dataclass(frozen=True)
class Method:
    """SGD or mini-batch descent, with the tests of a student's loop that hold however it draws its rows."""

    loop: Loop
    plans: Plans
    on_equal_rows: list[tuple[Any, ...]]
    batch_size: tuple[int, ...]  # the argument that stands before `rng`, if there is one
    misses_rows: Callable[[Loop], bool]

    def first_update_only(self, m: int, size: int) -> Iterator[Plan]:
        return (plan[:1] for plan in self.plans(m, size))

    def steps_rightly(self, function: Loop, **parts: Any) -> bool:
        return all(same(function(*probe), self.loop(*probe, **parts)) for probe in self.on_equal_rows)

    def leaves_the_exact_line(self, function: Loop) -> bool:
        X, y, exact = off_optimum(EXACT, 0)
        return not same(function(X, y, exact, rate(0.03), 3, *self.batch_size, RNG), (exact, ANYTHING))

    def records_every_update(self, function: Loop) -> bool:
        probe = self.on_equal_rows[0]
        costs = numbers(function(*probe)[1])
        return costs is not None and costs.size - _updates(*probe) in (0, 1)

    def require_every_row(self, function: Any, mistakes: Mistakes) -> None:
        with naming(function, mistakes):
            require(not self.leaves_the_exact_line(function), "Started on a line that fits exactly, it moves away.")
            require(not self.misses_rows(function), "It does not use all the rows as it should.")

    def add_mistakes(self, mistakes: Mistakes, rows_missed: str) -> None:
        """Add what can go wrong in both methods. `rows_missed` is the hint for rows that get no turn."""
        for plans in (all_rows_once, all_rows_each_time):
            mistakes.add("still-batch", HINTS["still-batch"], planned(plans, cost=None), **UNDONE_OR_SLIP)
        mistakes.add("one-update", HINTS["one-update"], planned(self.first_update_only), **IDEA_OR_SLIP)
        by_m = divided_by(lambda m, size: m, self.loop)
        mistakes.add("divided-by-full-m", HINTS["divided-by-full-m"], by_m, **SLIP)
        mistakes.add(
            "shuffled-separately",
            HINTS["shuffled-separately"],
            lambda X, y, *rest: self.loop(X, np.roll(y, 1), *rest),
            sign=lambda f: self.steps_rightly(f) and self.leaves_the_exact_line(f),
            **IDEA_OR_SLIP,
        )
        mistakes.add(
            "rows-missed",
            rows_missed,
            planned(first_row_each_time),
            sign=lambda f: self.steps_rightly(f) and not self.leaves_the_exact_line(f) and self.misses_rows(f),
            **IDEA_OR_SLIP,
        )
        mistakes.add(
            "cost-per-update",
            "The history holds a cost for every update. Record one an epoch, outside the inner loop.",
            lambda *probe: (self.loop(*probe).options[0][0], np.ones(_updates(*probe))),
            sign=lambda f: self.steps_rightly(f, cost=None) and self.records_every_update(f),
            **SLIP,
        )


def _updates(X: Array, y: Array, theta: Array, rate: float, n_epochs: int, *rest: Any) -> int:
    return n_epochs * math.ceil(len(y) / batch_size_in(rest))
