"""The mistakes that several exercises share. A name that recurs in a later function is charged only the first time."""

from collections.abc import Callable

import numpy as np
from credit import IDEA_OR_SLIP, SLIP
from selfcheck import HINTS
from solution import Array, logistic_gradient, sigmoid

from autograder.check import Mistakes

LogisticGradient = Callable[[Array, Array, Array], Array]


def add_path_mistakes(mistakes: Mistakes, right: Callable[..., Array]) -> None:
    """Add the mistakes that any descent can make. `right(gradient, start, ..., n_steps)` returns the right path."""
    mistakes.add("start-left-out", HINTS["start-left-out"], lambda *given: right(*given)[1:], **SLIP)
    mistakes.add("end-only", HINTS["end-only"], lambda *given: right(*given)[-1], **IDEA_OR_SLIP)
    mistakes.add(
        "aliased-path", HINTS["aliased-path"], lambda *given: np.tile(right(*given)[-1], (given[-1] + 1, 1)), **SLIP
    )
    mistakes.add("ascent", HINTS["ascent"], lambda gradient, *rest: right(lambda at: -gradient(at), *rest), **SLIP)
    mistakes.add(
        "stale-gradient",
        HINTS["stale-gradient"],
        lambda gradient, start, *rest: right(lambda _: gradient(start), start, *rest),
        **IDEA_OR_SLIP,
    )


def _with_sigmoid_slope(X: Array, y: Array, theta: Array) -> Array:
    probabilities = sigmoid(X @ theta)
    return (probabilities - y) * probabilities * (1 - probabilities) @ X / len(y)


WRONG_LOGISTIC_GRADIENTS: dict[str, LogisticGradient] = {
    "no-sigmoid": lambda X, y, theta: (X @ theta - y) @ X / len(y),
    "not-averaged": lambda X, y, theta: (sigmoid(X @ theta) - y) @ X,
    "extra-factor-2": lambda X, y, theta: 2 * logistic_gradient(X, y, theta),
    "wrong-sign": lambda X, y, theta: -logistic_gradient(X, y, theta),
    "sigmoid-sign": lambda X, y, theta: logistic_gradient(X, y, -theta),
    "sigmoid-slope": _with_sigmoid_slope,
}


def add_logistic_mistakes(mistakes: Mistakes, using: Callable[[LogisticGradient], Callable[..., Array]]) -> None:
    """Add each wrong gradient of logistic regression. `using(gradient)` makes the exercise's function from it."""
    for name, gradient in WRONG_LOGISTIC_GRADIENTS.items():
        credit = IDEA_OR_SLIP if name in ("no-sigmoid", "sigmoid-slope") else SLIP
        mistakes.add(name, HINTS[name], using(gradient), **credit)
