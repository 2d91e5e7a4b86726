"""Wrong costs and wrong gradients. A loop may repeat one, and a name that recurs is charged only the first time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import selfcheck
from credit import IDEA_OR_SLIP, SLIP, TWO_SLIPS, WRONG_IDEA
from edition import COST_FACTOR as C
from edition import GRADIENT_FACTOR as G
from selfcheck import OTHER_COST, OTHER_FACTOR, OTHER_GRADIENT
from solution import Array

Formula = Callable[..., Any]

HINTS = selfcheck.HINTS | {
    "not-squared": "Your cost follows the errors as they are, so they cancel. Is each one squared?",
    "one-number": "Your gradient is one number. It needs one for each parameter: do you sum over the rows only?",
    "factor-x-missing": "Every parameter gets the same slope. Is each error weighted by that parameter's column?",
    "intercept-left-out": "The result leaves out the intercept. X already has its column of ones: treat all alike.",
    "squared-residual": "The result fits squared errors. After differentiating, the errors appear unsquared.",
    "only-two-parameters": "The result covers only the first two parameters. X may have any number of columns.",
}


def hint(name: str) -> str:
    """Return the hint for a mistake, or for several that are joined by +."""
    return " ".join(HINTS[part] for part in name.split("+"))


def of_errors(formula: Callable[[Array, Array, int], Any]) -> Formula:
    """Make a function of X, y and theta from one of X, the errors and the number of rows."""
    return lambda X, y, theta: formula(X, X @ theta - y, len(y))


# Each has a name, what it keeps, and its formula.
WRONG_COSTS = [
    (OTHER_COST, SLIP, of_errors(lambda X, e, m: OTHER_FACTOR * C * e @ e / m)),
    ("cost-is-sum", SLIP, of_errors(lambda X, e, m: e @ e)),
    ("cost-is-half-sum", SLIP, of_errors(lambda X, e, m: e @ e / 2)),
    ("divided-by-columns", SLIP, of_errors(lambda X, e, m: C * e @ e / X.shape[1])),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.sqrt(C * e @ e / m))),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: C * np.sqrt(e @ e) / m)),
    ("root-of-cost", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.sqrt(e @ e))),
    ("squared-after-sum", IDEA_OR_SLIP, of_errors(lambda X, e, m: C * e.sum() ** 2 / m)),
    ("squared-after-sum", IDEA_OR_SLIP, of_errors(lambda X, e, m: C * e.mean() ** 2)),
    ("absolute-error", WRONG_IDEA, of_errors(lambda X, e, m: C * np.abs(e).mean())),
    ("not-squared", IDEA_OR_SLIP, of_errors(lambda X, e, m: C * e.mean())),
    ("broadcast", SLIP, lambda X, y, theta: C * np.mean(np.subtract.outer(X @ theta, y) ** 2)),
    ("broadcast", SLIP, lambda X, y, theta: C * np.sum(np.subtract.outer(X @ theta, y) ** 2) / len(y)),
]
OTHER_SUM = f"{OTHER_GRADIENT}+not-averaged"
WRONG_GRADIENTS = [
    (OTHER_GRADIENT, SLIP, of_errors(lambda X, e, m: OTHER_FACTOR * G * e @ X / m)),
    ("not-averaged", SLIP, of_errors(lambda X, e, m: G * e @ X)),
    (OTHER_SUM, TWO_SLIPS, of_errors(lambda X, e, m: OTHER_FACTOR * G * e @ X)),
    ("divided-by-columns", SLIP, of_errors(lambda X, e, m: G * e @ X / X.shape[1])),
    ("wrong-sign", SLIP, of_errors(lambda X, e, m: -G * e @ X / m)),
    ("factor-x-missing", IDEA_OR_SLIP, of_errors(lambda X, e, m: np.full(X.shape[1], G * e.mean()))),
    ("intercept-left-out", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * e @ X / m * (np.arange(X.shape[1]) > 0))),
    ("squared-residual", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * e**2 @ X / m)),
]
# The wrong cost of which a wrong gradient is the true slope, where the two have different names.
COST_OF_GRADIENT = {
    OTHER_GRADIENT: OTHER_COST,
    "not-averaged": "cost-is-sum" if C == 1 else "cost-is-half-sum",
    OTHER_SUM: "cost-is-half-sum" if C == 1 else "cost-is-sum",
}
