"""What the four descent loops share: the results that are accepted, common mistakes, and a picture for feedback."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
from credit import TWO_SLIPS
from mistakes import COST_OF_GRADIENT, HINTS, WRONG_COSTS, WRONG_GRADIENTS, Formula, hint
from solution import Array, compute_cost

from autograder.check import ANYTHING, AnyOf, Failure, Mistakes, Picture, numbers, require

# A loop of ours returns every result that is right. With `gradient=` or `cost=` swapped, it describes a mistake.
Loop = Callable[..., Any]


def history(X: Array, y: Array, path: list[Array], cost: Formula | None) -> Any:
    """Return the accepted histories of a path: the costs after each update, before it, or at both ends."""
    if cost is None:
        return ANYTHING
    costs = [cost(X, y, point) for point in path]
    return AnyOf(costs[1:], costs[:-1], costs)


def theta_alone(loop: Loop) -> Loop:
    """Return the same loop, with its history left out of the comparison."""

    @functools.wraps(loop)  # so that feedback knows the parameters' names
    def described(*arguments: Any) -> Any:
        return loop(*arguments, cost=None)

    return described


def theta_of(result: Any) -> Array:
    """Return the theta in what a student's loop gives, or None."""
    return numbers(result[0]) if isinstance(result, tuple | list) and len(result) == 2 else None


def add_formula_mistakes(mistakes: Mistakes, loop: Loop, has_history: bool = True, but: Collection[str] = ()) -> None:
    """Add each wrong gradient and each wrong cost, as it shows when it is written again inside the loop."""
    costs = {name: cost for name, _, cost in WRONG_COSTS} if has_history else {}
    for name, credit, gradient in WRONG_GRADIENTS:
        if name in but:
            continue
        text = HINTS["ascent"] if name == "wrong-sign" else hint(name)
        mistakes.add(name, text, functools.partial(loop, gradient=gradient), **credit)
        cost_name = COST_OF_GRADIENT.get(name, name)
        if cost_name in costs:  # another book's convention, kept up in both the step and the history
            both = name if cost_name == name else f"{name}+{cost_name}"
            wrong = functools.partial(loop, gradient=gradient, cost=costs[cost_name])
            mistakes.add(both, hint(both), wrong, **TWO_SLIPS)
    if has_history:
        for name, credit, cost in WRONG_COSTS:
            mistakes.add(name, f"In the history: {hint(name)}", functools.partial(loop, cost=cost), **credit)


@contextlib.contextmanager
def pictured(function: Loop, right: Loop, probe: tuple[Any, ...], unit: str) -> Iterator[None]:
    """On a failure, show the true cost of what the student's loop returns after more and more steps or epochs."""
    try:
        yield
    except Failure as failure:
        X, y, theta, rate, _, *settings = probe
        with contextlib.suppress(Failure), np.errstate(all="ignore"):
            curves = []
            for loop in (function, right):
                ends = [theta, *(theta_of(loop(X, y, theta, rate, count, *settings)) for count in range(1, 11))]
                require(all(end is not None and end.shape == theta.shape for end in ends), "nothing to draw")
                curves.append([float(compute_cost(X, y, end)) for end in ends])
            yours, expected = curves
            if not np.allclose(yours, expected, rtol=0, atol=0.08 * expected[0]):  # or it would explain nothing
                failure.picture = Picture("Descent on a test problem", unit, "cost", yours, expected)
        raise
