"""The notebook's experiments, to be run with the reference or with a student's own functions."""

import functools

import lab
import numpy as np
import solution

from autograder.check import number

RATES = (0.005, 0.9, *lab.SWEEP)
NEW_BIRD = np.array([[4500.0, 16.0]])
PENGUINS = lab.penguins()


def my_problem(student_id):
    x, y = lab.my_data(student_id)
    return lab.with_ones(x), y, np.zeros(2)


def _has_grown(code, X, y, start, theta):
    return not number(code.compute_cost(X, y, lab.flat(theta))) <= number(code.compute_cost(X, y, start))


def _run(code, X, y, start, rate):
    theta, steps = code.descend_until_converged(X, y, start, rate, 1e-4, 2000)
    return _has_grown(code, X, y, start, theta), number(steps)


def _foreseen(X, y, start, rate):
    """The same as the reference's run, without its 2,000 steps: along each axis of the bowl, a step is a product."""
    curvatures, axes = np.linalg.eigh(2 * X.T @ X / len(y))
    shrinking = 1 - rate * curvatures
    if np.abs(shrinking).max() > 1:
        return True, 2000
    first = rate * solution.compute_gradient(X, y, start) @ axes
    settled = np.abs(first * shrinking ** np.arange(2000)[:, None] @ axes.T).max(axis=1) < 1e-4
    return False, settled.argmax() + 1 if settled.any() else 2000


@functools.lru_cache(2)
def sweep(student_id, code):
    """For each rate, its verdict and its steps."""
    run = _foreseen if code is solution else functools.partial(_run, code)
    problem = my_problem(student_id)
    table = {}
    for rate in RATES:
        diverges, steps = run(*problem, rate)
        if diverges:
            table[rate] = "diverges", steps
        elif steps > 1000:
            table[rate] = "crawls", steps
        else:
            table[rate] = "converges", steps
    return table


def verdicts(student_id, code):
    return {rate: verdict for rate, (verdict, _) in sorted(sweep(student_id, code).items())}


def steps_needed(student_id, code):
    """The steps of each rate that the notebook asks about, and that does not diverge."""
    table = sweep(student_id, code)
    return {rate: table[rate][1] for rate in lab.SWEEP if table[rate][0] != "diverges"}


def _jitter(one_epoch):
    """How much the move changes from epoch to epoch in the close-up. A run that overflows has no limit to it."""
    path = [np.zeros(2)]
    for _ in range(30):
        path.append(lab.flat(one_epoch(path[-1].copy())[0]))
    jitter = np.abs(np.diff(path[15:], n=2, axis=0)).mean()
    return jitter if np.isfinite(jitter) else np.inf


@functools.lru_cache(2)
def noisiest(student_id, code):
    """The methods that jump about at least half as much as any other."""
    (X, y, _), rng = my_problem(student_id), np.random.default_rng(0)
    jitters = {
        "batch": _jitter(lambda theta: code.batch_gradient_descent(X, y, theta, 0.08, 1)),
        "minibatch": _jitter(lambda theta: code.minibatch_gradient_descent(X, y, theta, 0.08, 1, 16, rng)),
        "sgd": _jitter(lambda theta: code.stochastic_gradient_descent(X, y, theta, 0.08, 1, rng)),
    }
    return {method for method, jitter in jitters.items() if jitter >= max(jitters.values()) / 2}


def stability(student_id, code):
    """A test of whether a rate is stable."""
    X, y, start = my_problem(student_id)
    return lambda rate: not _has_grown(code, X, y, start, code.batch_gradient_descent(X, y, start, rate, 200)[0])


def gap_after_50(student_id, code):
    X, y, start = my_problem(student_id)
    theta, _ = code.batch_gradient_descent(X, y, start, 0.1, 50)
    return np.abs(lab.flat(theta) - lab.flat(code.normal_equation(X, y))).max()


@functools.lru_cache(4)
def largest_power_of_ten(scaled, code):
    features, flipper = PENGUINS
    X, start = lab.with_ones(code.standardize(features)[0] if scaled else features), np.zeros(3)
    ends = ((rate, code.batch_gradient_descent(X, flipper, start, rate, 30)[0]) for rate in lab.POWERS_OF_TEN)
    return next((rate for rate, theta in ends if not _has_grown(code, X, flipper, start, theta)), 0)


@functools.lru_cache(2)
def new_flipper(code):
    features, flipper = PENGUINS
    scaled, mean, std = code.standardize(features)
    theta, _ = code.batch_gradient_descent(lab.with_ones(scaled), flipper, np.zeros(3), 0.1, 200)
    return number(code.predict(NEW_BIRD, lab.flat(mean), lab.flat(std), lab.flat(theta)))
