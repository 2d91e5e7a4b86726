"""The mistakes that have a name. A name that recurs in a later function is charged only the first time."""

import itertools
from functools import partial

import numpy as np
import outcomes
import problems as p
from lab import with_ones
from selfcheck import HINTS
from solution import compute_cost, compute_gradient, normal_equation

from autograder.check import ANYTHING, AnyOf, Mistakes, numbers, same

COST = Mistakes("compute_cost", on=p.POINTS)
GRADIENT = Mistakes("compute_gradient", on=p.POINTS)
NORMAL = Mistakes("normal_equation", on=p.FITS[:4])
BATCH = Mistakes("batch_gradient_descent", on=[*p.FEW_STEPS, *p.ONE_STEP])
STOPPING = Mistakes("descend_until_converged", on=[*p.SETTLING, *p.CAPPED])
SGD = Mistakes("stochastic_gradient_descent", on=[*p.ONE_BY_ONE, *p.THREE_ROWS])
MINIBATCH = Mistakes("minibatch_gradient_descent", on=[*p.IN_BATCHES, *p.WITH_A_REST, *p.FEW_BATCHES])
SCALING = Mistakes("standardize", on=p.TABLES)
PREDICTION = Mistakes("predict", on=p.NEWCOMERS[:2])

HINTS = HINTS | {
    "row-count-typed-in": "The number of rows is typed in as 100. Take it from the data that the function is given.",
    "divided-twice": "You divide by m twice. A mean has already divided by it.",
    "not-squared": "You average the errors as they are, so they cancel. Square each one first.",
    "one-number": "Your gradient is one number. It needs one for each parameter: sum over the rows only.",
    "factor-x-missing": "Every parameter gets the same slope. Each error must be weighted by that parameter's column.",
    "intercept-left-out": "The intercept is left out. X already has its column of ones, so treat all columns alike.",
    "squared-residual": "You use the squared errors. After differentiating, the errors appear unsquared.",
    "start-ignored": "You start from zeros. Start from the `theta` that the function is given.",
    "wrong-order": "Your results come back in the wrong order. Follow the order that the docstring gives.",
    "only-two-parameters": "Only the first two parameters are handled. X may have any number of columns.",
}


def of_errors(formula):
    """A function of X, y and theta, written in terms of X, the errors and the number of rows."""
    return lambda X, y, theta: formula(X, X @ theta - y, len(y))


# name, the share of the marks that is kept, and the formula
COSTS = [
    ("half-mse", 0.5, of_errors(lambda X, e, m: e @ e / (2 * m))),
    ("cost-is-sum", 0.4, of_errors(lambda X, e, m: e @ e)),
    ("cost-is-half-sum", 0.4, of_errors(lambda X, e, m: e @ e / 2)),
    ("missing-brackets", 0.4, of_errors(lambda X, e, m: e @ e * m / 2)),
    ("divided-by-columns", 0.4, of_errors(lambda X, e, m: e @ e / X.shape[1])),
    ("divided-twice", 0.4, of_errors(lambda X, e, m: e @ e / m**2)),
    ("row-count-typed-in", 0.5, of_errors(lambda X, e, m: e @ e / 100)),
    ("root-of-cost", 0.3, of_errors(lambda X, e, m: np.sqrt(e @ e / m))),
    ("root-of-cost", 0.3, of_errors(lambda X, e, m: np.sqrt(e @ e) / m)),
    ("root-of-cost", 0.3, of_errors(lambda X, e, m: np.sqrt(e @ e))),
    ("squared-after-sum", 0.2, of_errors(lambda X, e, m: e.sum() ** 2 / m)),
    ("squared-after-sum", 0.2, of_errors(lambda X, e, m: e.mean() ** 2)),
    ("absolute-error", 0.2, of_errors(lambda X, e, m: np.abs(e).mean())),
    ("not-squared", 0, of_errors(lambda X, e, m: e.mean())),
    ("broadcast", 0.4, lambda X, y, theta: np.mean(np.subtract.outer(X @ theta, y) ** 2)),
    ("broadcast", 0.4, lambda X, y, theta: np.sum(np.subtract.outer(X @ theta, y) ** 2) / len(y)),
]
GRADIENTS = [
    ("no-factor-2", 0.5, of_errors(lambda X, e, m: e @ X / m)),
    ("not-averaged", 0.4, of_errors(lambda X, e, m: 2 * e @ X)),
    ("no-factor-2+not-averaged", 0.25, of_errors(lambda X, e, m: e @ X)),
    ("divided-twice", 0.4, of_errors(lambda X, e, m: 2 * e @ X / m**2)),
    ("divided-by-columns", 0.4, of_errors(lambda X, e, m: 2 * e @ X / X.shape[1])),
    ("row-count-typed-in", 0.5, of_errors(lambda X, e, m: 2 * e @ X / 100)),
    ("wrong-sign", 0.4, of_errors(lambda X, e, m: -2 * e @ X / m)),
    ("one-number", 0.2, of_errors(lambda X, e, m: 2 * (e @ X).sum() / m)),
    ("one-number", 0.2, of_errors(lambda X, e, m: 2 * (e @ X).mean() / m)),
    ("one-number", 0.2, of_errors(lambda X, e, m: 2 * (e @ X).mean())),
    ("factor-x-missing", 0.2, of_errors(lambda X, e, m: np.full(X.shape[1], 2 * e.mean()))),
    ("intercept-left-out", 0.3, of_errors(lambda X, e, m: 2 * e @ X / m * (np.arange(X.shape[1]) > 0))),
    ("squared-residual", 0.2, of_errors(lambda X, e, m: 2 * e**2 @ X / m)),
]
# These give a gradient of another shape, which a loop cannot repeat.
MISSHAPEN = [
    ("factor-x-missing", 0, of_errors(lambda X, e, m: 2 * e.mean())),
    ("intercept-left-out", 0.3, of_errors(lambda X, e, m: 2 * e @ X[:, 1:] / m)),
    ("intercept-left-out", 0.3, lambda X, y, theta: 2 * (X[:, 1:] @ theta[1:] - y) @ X / len(y)),
    ("only-two-parameters", 0.3, of_errors(lambda X, e, m: 2 * e @ X[:, :2] / m)),
    ("only-two-parameters", 0.3, lambda X, y, theta: compute_gradient(X[:, :2], y, theta[:2])),
    ("broadcast", 0.4, lambda X, y, theta: 2 * X.T @ np.subtract.outer(X @ theta, y) / len(y)),
    ("broadcast", 0.4, lambda X, y, theta: -2 * X.T @ np.subtract.outer(y, X @ theta) / len(y)),
]


def hint(name):
    return " ".join(HINTS[part] for part in name.split("+"))


def add(catalogue, name, credit, function, **more):
    catalogue.add(name, hint(name), function, credit=credit, **more)


for entry in COSTS:
    add(COST, *entry)
for entry in GRADIENTS + MISSHAPEN:
    add(GRADIENT, *entry)

NORMAL.add(
    "entrywise-inverse",
    "You take one over each entry of the matrix. That is not the inverse of a matrix: see np.linalg.",
    lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
)
NORMAL.add(
    "no-inverse", "You multiply by XᵀX. The equation has to be solved for theta.", lambda X, y: X.T @ X @ X.T @ y
)
NORMAL.add("no-inverse", "You return the right-hand side. The equation has to be solved for theta.", lambda X, y: y @ X)
NORMAL.add(
    "ones-added-again",
    "You add a column of ones, but X already has one.",
    lambda X, y: np.linalg.pinv(with_ones(X)) @ y,
    credit=0.4,
)
add(NORMAL, "intercept-left-out", 0.3, lambda X, y: normal_equation(X[:, 1:], y))
add(NORMAL, "only-two-parameters", 0.3, lambda X, y: normal_equation(X[:, :2], y))


def swapped(result):
    return AnyOf(*map(swapped, result.options)) if isinstance(result, AnyOf) else result[::-1]


# What can go wrong in any of the loops: a gradient or a cost written again inside it, the start, the order.
LOOPS = {BATCH: outcomes.batch, STOPPING: outcomes.stopping, SGD: outcomes.sgd, MINIBATCH: outcomes.minibatch}
SAME_ON_ONE_ROW = ("not-averaged", "no-factor-2+not-averaged", "divided-twice")
for catalogue, loop in LOOPS.items():
    any_history = {} if catalogue is STOPPING else {"cost": None}
    for name, _, gradient in GRADIENTS:
        if name != "one-number" and not (catalogue is SGD and name in SAME_ON_ONE_ROW):
            text = HINTS["ascent"] if name == "wrong-sign" else hint(name)
            catalogue.add(name, text, partial(loop, gradient=gradient, **any_history), credit=0.4)
    for name, _, cost in COSTS if any_history else ():
        catalogue.add(name, f"In the history: {hint(name)}", partial(loop, cost=cost), credit=0.5)
    add(catalogue, "start-ignored", 0.5, lambda X, y, theta, *rest, loop=loop: loop(X, y, 0 * theta, *rest))
    add(catalogue, "wrong-order", 0.6, lambda *arguments, loop=loop: swapped(loop(*arguments)))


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


def planned(plans, **parts):
    """SGD or mini-batch descent with other epochs. `plans` takes m, and for mini-batches their size."""
    return lambda X, y, theta, rate, n, *rest: outcomes.epochs(X, y, theta, rate, n, plans(len(y), *rest[:-1]), **parts)


def scaled_by(loop, divisor):
    """Each update's sum is divided by divisor(m, batch size), and not by its own number of rows."""

    def described(X, y, theta, rate, n, *rest):
        by = divisor(len(y), *rest[:-1])
        return loop(X, y, theta, rate, n, *rest, gradient=of_errors(lambda X, e, m: 2 * e @ X / by), cost=None)

    return described


def unpaired(X, y, theta, rate, n, *rest):
    return (outcomes.minibatch if len(rest) > 1 else outcomes.sgd)(X, np.roll(y, 1), theta, rate, n, *rest)


def steps_rightly(function):
    """On equal rows, where neither the order nor the pairing of rows can matter."""
    is_sgd = function.name == SGD.function
    loop, probes = (outcomes.sgd, p.ONE_BY_ONE) if is_sgd else (outcomes.minibatch, p.IN_BATCHES + p.WITH_A_REST)
    return all(same(function(*probe), loop(*probe, cost=None)) for probe in probes)


def settings(function):
    return (p.rng(),) if function.name == SGD.function else (4, p.rng())


def leaves_the_exact_line(function):
    X, y, _ = p.EXACT
    exact = normal_equation(X, y)
    return not same(function(X, y, exact, 0.03, 3, *settings(function)), (exact, ANYTHING))


def row_weights(function, m, n_epochs, *rest):
    """Each row's weight in all the updates: 1 for a step of its own, 1/4 for a place in a batch of four."""
    result = function(*p.tagged(m), n_epochs, *rest)
    theta = numbers(result[0]) if isinstance(result, tuple | list) and result else None
    return theta[1:] / (2 * p.TINY_RATE) if theta is not None and theta.shape == (m + 1,) else np.full(m, np.nan)


def misses_rows(function):
    """Drawing with replacement, SGD misses one of 6 rows in 360 draws less than once in 10**27."""
    if function.name == SGD.function:
        return not (row_weights(function, 6, 60, p.rng()) > 0.01).all()
    return not np.allclose(row_weights(function, 24, 3, 4, p.rng()), 3 / 4, rtol=1e-3)


def updates(X, y, theta, rate, n_epochs, *rest):
    return n_epochs * -(-len(y) // (rest[0] if len(rest) > 1 else 1))


def records_every_update(function):
    probe = p.ONE_BY_ONE[0] if function.name == SGD.function else p.IN_BATCHES[0]
    costs = numbers(function(*probe)[1])
    return costs is not None and costs.size - updates(*probe) in (0, 1)


for catalogue, loop in ((SGD, outcomes.sgd), (MINIBATCH, outcomes.minibatch)):
    add(catalogue, "still-batch", 0, planned(lambda m, size=1: [[list(range(m))]], cost=None))
    add(catalogue, "still-batch", 0, planned(lambda m, size=1: [[list(range(m))] * -(-m // size)], cost=None))
    add(catalogue, "divided-by-full-m", 0.4, scaled_by(loop, lambda m, size=1: m))
    add(catalogue, "shuffled-separately", 0.3, unpaired, sign=lambda f: steps_rightly(f) and leaves_the_exact_line(f))
    catalogue.add(
        "rows-missed",
        "Some rows are never used." if catalogue is SGD else "An epoch should use each row once; yours skips some.",
        planned(lambda m, size=1: [[[0] * len(rows) for rows in next(outcomes.batches(m, size))]]),
        credit=0.4,
        sign=lambda f: steps_rightly(f) and not leaves_the_exact_line(f) and misses_rows(f),
    )
    add(catalogue, "returns-in-loop", 0.3, lambda X, y, t, r, n, *rest, loop=loop: loop(X, y, t, r, 1, *rest))
    catalogue.add(
        "cost-per-update",
        "You record a cost after every update. Record one an epoch, outside the inner loop.",
        lambda *arguments, loop=loop: (loop(*arguments).options[0][0], np.ones(updates(*arguments))),
        sign=lambda f: steps_rightly(f) and records_every_update(f),
    )


def first_only(plans):
    return lambda *shape: (plan[:1] for plan in plans(*shape))


def full_batches(m, size):
    return ([rows for rows in plan if len(rows) == size] for plan in outcomes.batches(m, size))


def with_an_empty_batch(m, size):
    return ([*plan, []] if m % size == 0 else plan for plan in outcomes.batches(m, size))


add(SGD, "one-update", 0.2, planned(first_only(outcomes.single_rows), cost=None))
add(MINIBATCH, "one-update", 0.2, planned(first_only(outcomes.batches), cost=None))
add(MINIBATCH, "last-batch-dropped", 0.3, planned(full_batches, cost=None))
add(MINIBATCH, "nominal-batch-size", 0.3, scaled_by(outcomes.minibatch, lambda m, size: size))
for gradient in (compute_gradient, of_errors(lambda X, e, m: 2 * e @ X / m)):  # it raises, or gives NaN
    MINIBATCH.add(
        "empty-batch",
        "When the batch size divides m, you make one more batch, with no rows in it.",
        planned(with_an_empty_batch, gradient=gradient, cost=None),
        credit=0.3,
    )


def by_row(features, ddof=0):
    mean, std = features.mean(axis=1), features.std(axis=1, ddof=ddof)
    return (features - mean[:, None]) / std[:, None], mean, std


def rescaled(formula):
    """Right statistics, used wrongly."""
    return lambda f: AnyOf(*((formula(f, mean, std), mean, std) for _, mean, std in outcomes.scaling(f).options))


WRONG_AXIS = "You scale each row. A feature is a column, so take the mean and the spread down the columns."
for axes in ((None, None), (0, None), (None, 0)):
    add(SCALING, "no-axis", 0.3, partial(outcomes.scaling, axes=axes))
for function in (by_row, partial(by_row, ddof=1), partial(outcomes.scaling, axes=(1, 1))):
    SCALING.add("wrong-axis", WRONG_AXIS, function, credit=0.3)
add(SCALING, "variance-for-std", 0.4, partial(outcomes.scaling, spread=np.var))
add(SCALING, "variance-for-std", 0.4, rescaled(lambda f, mean, std: (f - mean) / std**2))
add(SCALING, "wrong-order", 0.6, lambda f: AnyOf(*((a, c, b) for a, b, c in outcomes.scaling(f).options)))
add(SCALING, "wrong-order", 0.6, lambda f: AnyOf(*((b, c, a) for a, b, c in outcomes.scaling(f).options)))
SCALING.add("not-centred", "You do not subtract the mean.", rescaled(lambda f, mean, std: f / std))
SCALING.add("not-divided", "You do not divide by the standard deviation.", rescaled(lambda f, mean, std: f - mean))
BRACKETS = "Only the mean is divided by the standard deviation. Put brackets around the subtraction."
SCALING.add("scaling-brackets", BRACKETS, rescaled(lambda f, mean, std: f - mean / std))

for ddof in (0, 1):
    add(PREDICTION, "own-statistics", 0.3, lambda f, m, s, t, d=ddof: with_ones((f - f.mean(0)) / f.std(0, ddof=d)) @ t)
PREDICTION.add(
    "not-scaled", "You use the raw features, but theta fits scaled ones.", lambda f, m, s, t: with_ones(f) @ t
)
PREDICTION.add("scaling-brackets", BRACKETS, lambda f, mean, std, theta: with_ones(f - mean / std) @ theta)
PREDICTION.add("no-intercept", "The intercept, theta[0], is missing.", lambda f, m, s, theta: (f - m) / s @ theta[1:])
