"""The mistakes that have a name. A name that recurs in a later function is charged only the first time."""

import numpy as np
import problems as p
import solution
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP, WRONG_IDEA
from selfcheck import HINTS
from solution import descend, numerical_gradient, sigmoid

from autograder.check import Mistakes

DESCENT = Mistakes("descend", on=p.DESCENTS)
MOMENTUM = Mistakes("momentum_descent", on=p.WITH_MOMENTUM)
DECAY = Mistakes("decaying_descent", on=p.DECAYING)
RESTARTS = Mistakes("best_of_restarts", on=p.RESTARTS)
SLOPE = Mistakes("numerical_gradient", on=p.SLOPES)
CHECKER = Mistakes("gradient_is_right", on=p.SUSPECTS)
LOGISTIC = Mistakes("logistic_gradient", on=p.LOGISTIC)
FIT = Mistakes("fit_logistic", on=p.FITS)
CHAIN = Mistakes("chain_gradient", on=p.CHAINS)

HINTS = HINTS | {
    "end-only": "It returns the last point alone. Return the whole path.",
    "stale-gradient": "Every step is as large as the first. Do you work the gradient out again at the current point?",
    "old-velocity": "Each move is the velocity of the step before. Do you update the velocity first?",
    "look-ahead": "The path is Nesterov's, with the gradient a step ahead. Here it is taken where you stand.",
    "no-decay": "Every step has the same rate. It should shrink as k grows.",
    "judged-by-start": "It picks the descent with the lowest start. What counts is where each one ends.",
    "one-end": "It always returns the end of the same descent, the first or the last. Are all the ends compared?",
    "start-returned": "It returns the start of the best descent. Return its end.",
    "all-at-once": "The result fits all coordinates moving together. Each slope needs its own coordinate moved alone.",
    "any-entry": "It accepts a gradient as soon as one entry is close. Every entry has to be.",
    "exact-equality": "It rejects every gradient here. A numerical slope is never exact: allow the stated difference.",
    "wrong-sign": "Your gradient has the wrong sign. Is each error the probability minus the label?",
    "sigmoid-sign": "The result fits a sigmoid that falls where it should rise. Look at the sign in its exponent.",
    "sigmoid-slope": "Do you multiply by the sigmoid's slope? With this cost, that factor cancels.",
    "tanh-left-out": "The result is the product of the weights alone. Each link's tanh has a slope too.",
    "slope-at-input": "Do you square what goes into a link? The slope of tanh is 1 minus the square of what comes out.",
    "output-returned": "It returns the chain's output. Return its derivative.",
}


def add(catalogue, name, function, credit=IDEA_OR_SLIP):
    catalogue.add(name, HINTS[name], function, **credit)


for catalogue, right in ((DESCENT, descend), (MOMENTUM, solution.momentum_descent), (DECAY, solution.decaying_descent)):
    add(catalogue, "start-left-out", lambda *given, right=right: right(*given)[1:], SLIP)
    add(catalogue, "end-only", lambda *given, right=right: right(*given)[-1])
    add(catalogue, "aliased-path", lambda *given, right=right: np.tile(right(*given)[-1], (given[-1] + 1, 1)), SLIP)
    add(catalogue, "ascent", lambda gradient, *rest, right=right: right(lambda point: -gradient(point), *rest), SLIP)
    add(catalogue, "stale-gradient", lambda g, start, *rest, right=right: right(lambda _: g(start), start, *rest))


def stepping(step):
    """A descent whose step(gradient, point, velocity, rate, setting, k) gives the move and the next velocity."""

    def described(gradient, start, rate, setting, n_steps):
        path, velocity = [start], 0
        for k in range(n_steps):
            move, velocity = step(gradient, path[-1], velocity, rate, setting, k)
            path.append(path[-1] + move)
        return np.array(path)

    return described


def at_rate(rate_at):
    return stepping(lambda gradient, point, _, rate, decay, k: (-rate_at(rate, decay, k) * gradient(point), 0))


add(MOMENTUM, "velocity-forgotten", at_rate(lambda rate, *_: rate))
add(MOMENTUM, "damped-gradient", lambda g, start, rate, b, n: solution.momentum_descent(g, start, (1 - b) * rate, b, n))
add(MOMENTUM, "old-velocity", stepping(lambda g, point, v, rate, b, k: (v, b * v - rate * g(point))), SLIP)
add(
    MOMENTUM, "look-ahead", stepping(lambda g, point, v, rate, b, k: 2 * (b * v - rate * g(point + b * v),)), WRONG_IDEA
)
add(DECAY, "no-decay", at_rate(lambda rate, *_: rate))
add(DECAY, "decay-starts-late", at_rate(lambda rate, decay, k: rate / (1 + decay * (k + 1))), SLIP)
add(DECAY, "decay-compounds", at_rate(lambda rate, decay, k: rate / np.prod(1 + decay * np.arange(k + 1))), SLIP)


def choosing(choose):
    return lambda f, gradient, starts, *rest: choose(f, starts, [descend(gradient, each, *rest)[-1] for each in starts])


add(RESTARTS, "highest-end", choosing(lambda f, starts, ends: max(ends, key=f)), SLIP)
add(RESTARTS, "judged-by-start", choosing(lambda f, starts, ends: ends[np.argmin([*map(f, starts)])]))
add(RESTARTS, "one-end", choosing(lambda f, starts, ends: ends[0]))
add(RESTARTS, "one-end", choosing(lambda f, starts, ends: ends[-1]))
add(RESTARTS, "start-returned", choosing(lambda f, starts, ends: starts[np.argmin([*map(f, ends)])]), SLIP)

for side in (1, -1):
    add(
        SLOPE,
        "one-sided",
        lambda f, x, h, s=side: [(f(x + step) - f(x)) / (s * h) for step in s * h * np.eye(len(x))],
        WRONG_IDEA,
    )
add(SLOPE, "width-is-h", lambda f, point, h: 2 * numerical_gradient(f, point, h), SLIP)
add(SLOPE, "all-at-once", lambda f, point, h: (f(point + h) - f(point - h)) / (2 * h))
add(SLOPE, "all-at-once", lambda f, point, h: np.full(len(point), f(point + h) - f(point - h)) / (2 * h))


def judging(size):
    return lambda f, gradient, point: bool(size(gradient(point) - numerical_gradient(f, point, 1e-5)) <= 1e-4)


add(CHECKER, "no-absolute-value", judging(np.max), SLIP)
add(CHECKER, "no-absolute-value", judging(lambda errors: np.max(-errors)), SLIP)
add(CHECKER, "any-entry", judging(lambda errors: np.abs(errors).min()))
add(CHECKER, "exact-equality", judging(lambda _: np.inf), UNDONE_OR_SLIP)

GRADIENTS = {
    "no-sigmoid": lambda X, y, theta: (X @ theta - y) @ X / len(y),
    "not-averaged": lambda X, y, theta: (sigmoid(X @ theta) - y) @ X,
    "extra-factor-2": lambda *given: 2 * solution.logistic_gradient(*given),
    "wrong-sign": lambda *given: -solution.logistic_gradient(*given),
    "sigmoid-sign": lambda X, y, theta: solution.logistic_gradient(X, y, -theta),
    "sigmoid-slope": lambda X, y, theta: (
        (sigmoid(X @ theta) - y) * sigmoid(X @ theta) * (1 - sigmoid(X @ theta)) @ X / len(y)
    ),
}


def fitting(gradient):
    return lambda X, y, *rest: descend(lambda theta: gradient(X, y, theta), np.zeros(X.shape[1]), *rest)[-1]


for name, gradient in GRADIENTS.items():
    credit = IDEA_OR_SLIP if name in ("no-sigmoid", "sigmoid-slope") else SLIP
    add(LOGISTIC, name, gradient, credit)
    add(FIT, name, fitting(gradient), credit)


def of_links(formula):
    """In terms of the weights, and of the values that go into and come out of the links."""

    def described(weights, x):
        values = [x]
        for weight in weights:
            values.append(np.tanh(weight * values[-1]))
        return formula(weights, np.array(values[:-1]), np.array(values[1:]))

    return described


add(CHAIN, "weight-left-out", of_links(lambda w, into, out: np.prod(1 - out**2)))
add(CHAIN, "tanh-left-out", of_links(lambda w, into, out: np.prod(w)), UNDONE_OR_SLIP)
add(CHAIN, "slopes-added", of_links(lambda w, into, out: np.sum(w * (1 - out**2))))
add(CHAIN, "slope-at-input", of_links(lambda w, into, out: np.prod(w * (1 - into**2))))
add(CHAIN, "output-returned", of_links(lambda w, into, out: out[-1]), UNDONE_OR_SLIP)
