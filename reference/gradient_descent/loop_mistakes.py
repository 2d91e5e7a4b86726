"""Named mistakes in batch descent and its stopping rule."""

import itertools
from functools import partial

import numpy as np
import outcomes
import problems as p
from credit import IDEA_OR_SLIP, SLIP, TWO_SLIPS, UNDONE, UNDONE_OR_SLIP, WRONG_IDEA
from mistakes import COSTS, GRADIENTS, HINTS, add, hint
from solution import compute_cost, compute_gradient, normal_equation

from autograder.check import ANYTHING, Mistakes

BATCH = Mistakes("batch_gradient_descent", on=[*p.FEW_STEPS, *p.ONE_STEP])
STOPPING = Mistakes("descend_until_converged", on=[*p.SETTLING, *p.CAPPED])


# A convention of another book, kept up in both the step and the history.
CONVENTIONS = {"no-factor-2": "half-mse", "not-averaged": "cost-is-sum", "no-factor-2+not-averaged": "cost-is-half-sum"}


def add_common(catalogue, loop, has_history=True, without=()):
    """What can go wrong in any loop: a gradient or a cost written again inside it."""
    costs = {name: cost for name, _, cost in COSTS} if has_history else {}
    for name, credit, gradient in GRADIENTS:
        if name not in ("one-number", *without):
            text = HINTS["ascent"] if name == "wrong-sign" else hint(name)
            catalogue.add(name, text, partial(loop, gradient=gradient), **credit)
            other = CONVENTIONS.get(name, name)
            if other in costs:
                both = "+".join(dict.fromkeys([name, other]))
                add(catalogue, both, TWO_SLIPS, partial(loop, gradient=gradient, cost=costs[other]))
    if has_history:
        for name, credit, cost in COSTS:
            catalogue.add(name, f"In the history: {hint(name)}", partial(loop, cost=cost), **credit)


add_common(BATCH, outcomes.batch)
add_common(STOPPING, outcomes.stopping, has_history=False)


def one_by_one(X, y, theta, rate, steps, order=1):
    theta = theta.copy()
    for _, j in itertools.product(range(steps), range(len(theta))[::order]):
        theta[j] -= rate * compute_gradient(X, y, theta)[j]
    return theta, ANYTHING


def first_two(X, y, theta):
    return compute_gradient(X, y, theta) * (np.arange(len(theta)) < 2)


add(BATCH, "sequential-update", WRONG_IDEA, one_by_one)
add(BATCH, "sequential-update", WRONG_IDEA, partial(one_by_one, order=-1))
add(
    BATCH, "stale-gradient", IDEA_OR_SLIP, lambda X, y, t, rate, n: (t - n * rate * compute_gradient(X, y, t), ANYTHING)
)
add(BATCH, "only-two-parameters", WRONG_IDEA, partial(outcomes.batch, gradient=first_two, cost=None))
add(
    BATCH,
    "only-two-parameters",
    WRONG_IDEA,
    lambda X, y, t, *rest: outcomes.batch(X[:, :2], y, t[:2], *rest, cost=None),
)
BATCH.add(
    "normal-equation-instead",
    "It returns the exact optimum whatever the number of steps. This function is to walk there by gradient steps.",
    lambda X, y, *_: (normal_equation(X, y), ANYTHING),
    **UNDONE,
)


def stops_when(name, text, settled, credit=IDEA_OR_SLIP):
    STOPPING.add(name, text, partial(outcomes.stopping, settled=settled), **credit)


def stops_on_move(name, text, size, credit=IDEA_OR_SLIP):
    stops_when(name, text, lambda X, y, old, new, tolerance: size(new - old) < tolerance, credit)


for size in (np.max, lambda move: np.max(-move), lambda move: abs(move.max()), lambda move: abs(move.min())):
    stops_on_move("no-absolute-value", HINTS["no-absolute-value"], size, SLIP)
EVERY = "Stop when every parameter, each by itself, has moved less than the tolerance."
stops_on_move("any-parameter", f"It stops as soon as one parameter settles. {EVERY}", lambda move: np.abs(move).min())
for size in (np.linalg.norm, lambda move: np.abs(move).sum(), lambda move: np.abs(move).mean()):
    stops_on_move("moves-combined", f"Do you combine the moves into a length, a sum or a mean? {EVERY}", size, SLIP)
stops_on_move(
    "tolerance-unused",
    "It runs to the cap in each of these tests, whatever `tolerance` is.",
    lambda _: np.inf,
    UNDONE_OR_SLIP,
)
COST_TESTED = f"Do you compare the cost, or its change, with the tolerance? {EVERY}"
stops_when(
    "tests-the-cost", COST_TESTED, lambda X, y, old, new, tolerance: compute_cost(X, y, new) < tolerance, WRONG_IDEA
)
stops_when(
    "tests-the-cost",
    COST_TESTED,
    lambda X, y, a, b, t: abs(compute_cost(X, y, a) - compute_cost(X, y, b)) < t,
    WRONG_IDEA,
)
stops_when(
    "tests-the-gradient",
    f"Do you compare the gradient with the tolerance? A move is the gradient times the rate. {EVERY}",
    lambda X, y, old, new, tolerance: np.abs(compute_gradient(X, y, old)).max() < tolerance,
)
add(STOPPING, "no-cap", IDEA_OR_SLIP, lambda *arguments: outcomes.stopping(*arguments[:5], 10_000))
