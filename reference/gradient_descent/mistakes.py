"""Named mistakes in the formulas. A name that recurs in a later function is charged only the first time."""

from functools import partial

import numpy as np
import outcomes
import problems as p
from credit import IDEA_OR_SLIP, SLIP, TWO_SLIPS, UNDONE_OR_SLIP, WRONG_IDEA
from lab import with_ones
from selfcheck import HINTS
from solution import compute_gradient, normal_equation

from autograder.check import AnyOf, Mistakes

COST = Mistakes("compute_cost", on=p.POINTS)
GRADIENT = Mistakes("compute_gradient", on=p.POINTS)
NORMAL = Mistakes("normal_equation", on=p.FITS[:4])
SCALING = Mistakes("standardize", on=p.TABLES)
PREDICTION = Mistakes("predict", on=p.NEWCOMERS[:2])

HINTS = HINTS | {
    "not-squared": "Your cost equals the mean of the errors as they are, so they cancel. Is each one squared?",
    "one-number": "Your gradient is one number. It needs one for each parameter: do you sum over the rows only?",
    "factor-x-missing": "Every parameter gets the same slope. Is each error weighted by that parameter's column?",
    "intercept-left-out": "The result leaves out the intercept. X already has its column of ones: treat all alike.",
    "squared-residual": "The result fits squared errors. After differentiating, the errors appear unsquared.",
    "only-two-parameters": "The result covers only the first two parameters. X may have any number of columns.",
    "entrywise-inverse": "The result fits one over each entry of XᵀX. That is not its inverse: see np.linalg.",
    "no-inverse": "The result fits a product with no inverse in it. Is the equation solved for theta?",
    "ones-added-again": "The result has a second intercept. Do you add a column of ones? X already has one.",
    "wrong-axis": "The result is scaled row by row. A feature is a column: take the mean and spread down the columns.",
    "not-centred": "The scaled features still hold their mean. Do you subtract it?",
    "not-divided": "The scaled features are only centred. Do you divide by the standard deviation?",
    "not-scaled": "The result is that of the raw features, but theta fits scaled ones.",
    "no-intercept": "The predictions lack the intercept, theta[0].",
}


def of_errors(formula):
    """A function of X, y and theta, written in terms of X, the errors and the number of rows."""
    return lambda X, y, theta: formula(X, X @ theta - y, len(y))


# name, what is kept, and the formula
COSTS = [
    ("half-mse", SLIP, of_errors(lambda X, e, m: e @ e / (2 * m))),
    ("cost-is-sum", SLIP, of_errors(lambda X, e, m: e @ e)),
    ("cost-is-half-sum", SLIP, of_errors(lambda X, e, m: e @ e / 2)),
    ("divided-by-columns", SLIP, of_errors(lambda X, e, m: e @ e / X.shape[1])),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.sqrt(e @ e / m))),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.sqrt(e @ e) / m)),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.sqrt(e @ e))),
    ("squared-after-sum", IDEA_OR_SLIP, of_errors(lambda X, e, m: e.sum() ** 2 / m)),
    ("squared-after-sum", IDEA_OR_SLIP, of_errors(lambda X, e, m: e.mean() ** 2)),
    ("absolute-error", WRONG_IDEA, of_errors(lambda X, e, m: np.abs(e).mean())),
    ("not-squared", IDEA_OR_SLIP, of_errors(lambda X, e, m: e.mean())),
    ("broadcast", SLIP, lambda X, y, theta: np.mean(np.subtract.outer(X @ theta, y) ** 2)),
    ("broadcast", SLIP, lambda X, y, theta: np.sum(np.subtract.outer(X @ theta, y) ** 2) / len(y)),
]
GRADIENTS = [
    ("no-factor-2", SLIP, of_errors(lambda X, e, m: e @ X / m)),
    ("not-averaged", SLIP, of_errors(lambda X, e, m: 2 * e @ X)),
    ("no-factor-2+not-averaged", TWO_SLIPS, of_errors(lambda X, e, m: e @ X)),
    ("divided-by-columns", SLIP, of_errors(lambda X, e, m: 2 * e @ X / X.shape[1])),
    ("wrong-sign", SLIP, of_errors(lambda X, e, m: -2 * e @ X / m)),
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * (e @ X).sum() / m)),
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * (e @ X).mean() / m)),
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * (e @ X).mean())),
    ("factor-x-missing", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.full(X.shape[1], 2 * e.mean()))),
    ("intercept-left-out", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * e @ X / m * (np.arange(X.shape[1]) > 0))),
    ("squared-residual", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * e**2 @ X / m)),
]
# These give a gradient of another shape, which a loop cannot repeat.
MISSHAPEN = [
    ("factor-x-missing", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * e.mean())),
    ("intercept-left-out", IDEA_OR_SLIP, of_errors(lambda X, e, m: 2 * e @ X[:, 1:] / m)),
    ("intercept-left-out", IDEA_OR_SLIP, lambda X, y, theta: 2 * (X[:, 1:] @ theta[1:] - y) @ X / len(y)),
    ("only-two-parameters", WRONG_IDEA, of_errors(lambda X, e, m: 2 * e @ X[:, :2] / m)),
    ("only-two-parameters", WRONG_IDEA, lambda X, y, theta: compute_gradient(X[:, :2], y, theta[:2])),
    ("broadcast", SLIP, lambda X, y, theta: 2 * X.T @ np.subtract.outer(X @ theta, y) / len(y)),
    ("broadcast", SLIP, lambda X, y, theta: -2 * X.T @ np.subtract.outer(y, X @ theta) / len(y)),
]


def hint(name):
    return " ".join(HINTS[part] for part in name.split("+"))


def add(catalogue, name, credit, function, **more):
    catalogue.add(name, hint(name), function, **credit, **more)


for entry in COSTS:
    add(COST, *entry)
for entry in GRADIENTS + MISSHAPEN:
    add(GRADIENT, *entry)

add(NORMAL, "entrywise-inverse", WRONG_IDEA, lambda X, y: (1 / (X.T @ X)) @ X.T @ y)
add(NORMAL, "no-inverse", IDEA_OR_SLIP, lambda X, y: X.T @ X @ X.T @ y)
add(NORMAL, "no-inverse", UNDONE_OR_SLIP, lambda X, y: y @ X)
add(NORMAL, "ones-added-again", SLIP, lambda X, y: np.linalg.pinv(with_ones(X)) @ y)
add(NORMAL, "intercept-left-out", IDEA_OR_SLIP, lambda X, y: normal_equation(X[:, 1:], y))
add(NORMAL, "only-two-parameters", WRONG_IDEA, lambda X, y: normal_equation(X[:, :2], y))


def by_row(features, ddof=0):
    mean, std = features.mean(axis=1), features.std(axis=1, ddof=ddof)
    return (features - mean[:, None]) / std[:, None], mean, std


def rescaled(formula):
    """Right statistics, used wrongly."""
    return lambda f: AnyOf(*((formula(f, mean, std), mean, std) for _, mean, std in outcomes.scaling(f).options))


for axes in ((None, None), (0, None), (None, 0)):
    add(SCALING, "no-axis", SLIP, partial(outcomes.scaling, axes=axes))
for function in (by_row, partial(by_row, ddof=1), partial(outcomes.scaling, axes=(1, 1))):
    add(SCALING, "wrong-axis", SLIP, function)
add(SCALING, "variance-for-std", SLIP, partial(outcomes.scaling, spread=np.var))
add(SCALING, "variance-for-std", SLIP, rescaled(lambda f, mean, std: (f - mean) / std**2))
add(SCALING, "not-centred", IDEA_OR_SLIP, rescaled(lambda f, mean, std: f / std))
add(SCALING, "not-divided", IDEA_OR_SLIP, rescaled(lambda f, mean, std: f - mean))

for ddof in (0, 1):
    add(
        PREDICTION,
        "own-statistics",
        WRONG_IDEA,
        lambda f, m, s, t, d=ddof: with_ones((f - f.mean(0)) / f.std(0, ddof=d)) @ t,
    )
add(PREDICTION, "not-scaled", IDEA_OR_SLIP, lambda f, mean, std, theta: with_ones(f) @ theta)
add(PREDICTION, "no-intercept", SLIP, lambda f, mean, std, theta: (f - mean) / std @ theta[1:])
add(PREDICTION, "variance-for-std", SLIP, lambda f, mean, std, theta: with_ones((f - mean) / std**2) @ theta)
