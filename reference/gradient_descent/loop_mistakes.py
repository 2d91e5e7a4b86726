"""Named mistakes in batch descent and its stopping rule."""

import itertools
from functools import partial

import numpy as np
import outcomes
import problems as p
from mistakes import COSTS, GRADIENTS, HINTS, add, hint
from solution import compute_cost, compute_gradient, normal_equation

from autograder.check import ANYTHING, AnyOf, Mistakes

BATCH = Mistakes("batch_gradient_descent", on=[*p.FEW_STEPS, *p.ONE_STEP])
STOPPING = Mistakes("descend_until_converged", on=[*p.SETTLING, *p.CAPPED])


def swapped(result):
    return AnyOf(*map(swapped, result.options)) if isinstance(result, AnyOf) else result[::-1]


# A convention of another book, kept up in both the step and the history.
CONVENTIONS = {"no-factor-2": "half-mse", "not-averaged": "cost-is-sum", "no-factor-2+not-averaged": "cost-is-half-sum"}


def add_common(catalogue, loop, has_history=True, without=()):
    """What can go wrong in any loop: a gradient or a cost written again inside it, the start, the order."""
    costs = {name: cost for name, _, cost in COSTS} if has_history else {}
    for name, _, gradient in GRADIENTS:
        if name not in ("one-number", *without):
            text = HINTS["ascent"] if name == "wrong-sign" else hint(name)
            catalogue.add(name, text, partial(loop, gradient=gradient), credit=0.4)
            other = CONVENTIONS.get(name, name)
            if other in costs:
                both = "+".join(dict.fromkeys([name, other]))
                add(catalogue, both, 0.3, partial(loop, gradient=gradient, cost=costs[other]))
    if has_history:
        for name, _, cost in COSTS:
            catalogue.add(name, f"In the history: {hint(name)}", partial(loop, cost=cost), credit=0.5)
    add(catalogue, "start-ignored", 0.5, lambda X, y, theta, *rest: loop(X, y, 0 * theta, *rest))
    add(catalogue, "wrong-order", 0.6, lambda *arguments: swapped(loop(*arguments)))


add_common(BATCH, outcomes.batch)
add_common(STOPPING, outcomes.stopping, has_history=False)


def one_by_one(X, y, theta, rate, steps, order=1):
    theta = theta.copy()
    for _, j in itertools.product(range(steps), range(len(theta))[::order]):
        theta[j] -= rate * compute_gradient(X, y, theta)[j]
    return theta, ANYTHING


def with_history(change):
    """Right steps, and a history made by `change` from the costs at the start and after each step."""

    def described(X, y, theta, rate, steps):
        path = outcomes.walk(X, y, theta, rate, steps)
        return path[-1], change([compute_cost(X, y, point) for point in path])

    return described


def steps_taken(count):
    return lambda X, y, theta, rate, steps: outcomes.batch(X, y, theta, rate, count(steps), cost=None)


def first_two(X, y, theta):
    return compute_gradient(X, y, theta) * (np.arange(len(theta)) < 2)


add(BATCH, "sequential-update", 0.4, one_by_one)
add(BATCH, "sequential-update", 0.4, partial(one_by_one, order=-1))
add(BATCH, "stale-gradient", 0.2, lambda X, y, t, rate, n: (t - n * rate * compute_gradient(X, y, t), ANYTHING))
add(BATCH, "one-step-short", 0.6, steps_taken(lambda steps: steps - 1))
add(BATCH, "returns-in-loop", 0.2, steps_taken(lambda steps: 1))
add(BATCH, "only-two-parameters", 0.3, partial(outcomes.batch, gradient=first_two, cost=None))
add(BATCH, "only-two-parameters", 0.3, lambda X, y, t, *rest: outcomes.batch(X[:, :2], y, t[:2], *rest, cost=None))
BATCH.add("one-step-extra", "You take one step too many.", steps_taken(lambda steps: steps + 1), credit=0.6)
BATCH.add("never-moves", "theta comes back as it went in. Is the update stored in theta?", steps_taken(lambda _: 0))
BATCH.add(
    "normal-equation-instead",
    "You return the exact optimum whatever the number of steps. This function is to walk there by gradient steps.",
    lambda X, y, *_: (normal_equation(X, y), ANYTHING),
)
BATCH.add(
    "unfilled-history",
    "One slot of your history is never filled, and keeps its 0. Compare the array's length with the loop's indices.",
    with_history(lambda c: AnyOf([*c[1:], 0], [*c[:-1], 0], [0, *c[1:]], [*c[1:-1], 0], [0, *c[1:-1]], [0, *c[2:]])),
)
BATCH.add(
    "last-cost-only",
    "Your history holds only one cost. Record one inside the loop, at every step.",
    with_history(lambda costs: AnyOf(costs[-1], costs[-2])),
)


def stops_when(name, text, settled, credit=0.4):
    STOPPING.add(name, text, partial(outcomes.stopping, settled=settled), credit=credit)


def stops_on_move(name, text, size, credit=0.4):
    stops_when(name, text, lambda X, y, old, new, tolerance: size(new - old) < tolerance, credit)


for size in (np.max, lambda move: np.max(-move), lambda move: abs(move.max()), lambda move: abs(move.min())):
    stops_on_move("no-absolute-value", HINTS["no-absolute-value"], size)
EVERY = "Stop when every parameter, each by itself, has moved less than the tolerance."
stops_on_move("any-parameter", f"You stop as soon as one parameter settles. {EVERY}", lambda move: np.abs(move).min())
for size in (np.linalg.norm, lambda move: np.abs(move).sum(), lambda move: np.abs(move).mean()):
    stops_on_move("moves-combined", f"You combine the moves into a length, a sum or a mean. {EVERY}", size, 0.6)
stops_on_move("tolerance-unused", "You always run to the cap: `tolerance` never stops the loop.", lambda _: np.inf, 0)
stops_on_move(
    "stops-at-once",
    "You stop at the first step. Look at the direction of the comparison, at where `return` stands, and at whether "
    "the old theta is a copy or just another name for the new one.",
    lambda _: 0,
    0.2,
)
COST_TESTED = f"You compare the cost, or its change, with the tolerance. {EVERY}"
stops_when("tests-the-cost", COST_TESTED, lambda X, y, old, new, tolerance: compute_cost(X, y, new) < tolerance, 0.2)
stops_when("tests-the-cost", COST_TESTED, lambda X, y, a, b, t: abs(compute_cost(X, y, a) - compute_cost(X, y, b)) < t)
stops_when(
    "tests-the-gradient",
    f"You compare the gradient with the tolerance, but a move is the gradient times the rate. {EVERY}",
    lambda X, y, old, new, tolerance: np.abs(compute_gradient(X, y, old)).max() < tolerance,
)
add(STOPPING, "no-cap", 0, lambda *arguments: outcomes.stopping(*arguments[:5], 10_000))
