"""Named mistakes in the formulas. A name that recurs in a later function is charged only the first time."""

from functools import partial

import numpy as np
import outcomes
import problems as p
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
add(PREDICTION, "variance-for-std", 0.4, lambda f, mean, std, theta: with_ones((f - mean) / std**2) @ theta)
