"""Self-checks: each tries your answer on one small example. Nothing to edit."""

import numpy as np
from coursekit import EARLIER, FORMAT_ONLY, as_array, call, compare, drawn, is_near, letters, need, self_check

__all__ = ["letters"]

HINTS = {
    "start-left-out": "Your path leaves out the start. It needs one more row than there are steps.",
    "one-step-short": "You take one step too few. Count how often the loop runs.",
    "aliased-path": "Every row of your path is the last point. You store one array again and again while changing it "
    "in place: make a new array at each step.",
    "ascent": "Your steps go uphill. The gradient points towards higher ground, so step against it.",
    "velocity-forgotten": "Nothing carries over from one step to the next. Keep the velocity between steps.",
    "damped-gradient": "You multiply the gradient by (1 - momentum), as some books do. Here it enters at full size.",
    "highest-end": "You return the highest of the end points. Keep the lowest.",
    "decay-starts-late": "Your first step is already slowed. Count the steps from k = 0.",
    "decay-compounds": "You divide the rate of the step before. Work each rate out from the initial one.",
    "one-sided": "You compare one side with the point itself. Go h to both sides: it is far more accurate.",
    "width-is-h": "Your slopes are twice what they should be. The two points lie 2h apart.",
    "no-absolute-value": "You notice an error in one direction only. Compare the size of each difference.",
    "no-sigmoid": "You compare Xθ itself with y. Turn it into a probability first.",
    "not-averaged": "Your gradient is summed over the rows. It should be their mean.",
    "extra-factor-2": "Your gradient is twice what it should be. This cost has no square, so no factor 2.",
    "weight-left-out": "Each link's slope needs its weight too: the chain rule also passes through w·a.",
    "slopes-added": "You add the slopes of the links. Along a chain they multiply.",
}
START = np.array([4.0, -8.0])


def _bowl_gradient(point):
    return 2 * np.asarray(point)


def _path(path, shares, wrong):
    """On a round bowl, every point of a path is a share of the start."""
    need(as_array(path).ndim == 2, "Return the whole path: one row for each point.")
    need(not is_near(path, np.outer(shares[1:], START)), HINTS["start-left-out"])
    wrong = wrong | {"one-step-short": shares[:-1], "aliased-path": shares[-1:] * len(shares)}
    compare("The path", path, [np.outer(shares, START)], [(np.outer(s, START), HINTS[n]) for n, s in wrong.items()])


@self_check
def descend(function):
    _path(call(function, _bowl_gradient, START, 0.25, 3), [1, 0.5, 0.25, 0.125], {"ascent": [1, 1.5, 2.25, 3.375]})


@self_check
def momentum_descent(function):
    wrong = {"velocity-forgotten": [1, 0.5, 0.25, 0.125], "damped-gradient": [1, 0.75, 0.4375, 0.171875]}
    _path(call(function, _bowl_gradient, START, 0.25, 0.5, 3), [1, 0.5, 0, -0.25], wrong)


@self_check
def decaying_descent(function):
    wrong = {"decay-starts-late": [1, 0.75, 0.625, 0.546875], "decay-compounds": [1, 0.5, 0.375, 0.34375]}
    _path(call(function, _bowl_gradient, START, 0.25, 1.0, 3), [1, 0.5, 0.375, 0.3125], wrong)


@self_check
def best_of_restarts(function):
    starts = np.array([[8.0, 8], [4, -4], [12, 0]])
    best = call(function, lambda point: np.sum(np.square(point)), _bowl_gradient, starts, 0.25, 2)
    compare("The best point", best, [[1, -1]], [([3, 0], HINTS["highest-end"])], EARLIER)


def _cubes(point):
    return np.sum(np.asarray(point) ** 3)


@self_check
def numerical_gradient(function):
    wrong = [([7, 19], HINTS["one-sided"]), ([1, 7], HINTS["one-sided"]), ([8, 26], HINTS["width-is-h"])]
    slopes = call(function, _cubes, np.array([1.0, 2.0]), 1.0)
    compare("The gradient", slopes, [[4, 13]], wrong, "Move one coordinate at a time, by the h that is given.")


@self_check
def gradient_is_right(function):
    def verdict(error):
        result = call(function, _cubes, lambda point: 3 * np.square(point) + error, np.array([1.0, 2.0]))
        need(result is not None and np.size(result) == 1, "Return one True or False for the whole gradient.")
        return result

    need(verdict([0, 0]), "You reject a right gradient. " + EARLIER)
    too_high, too_low = verdict([0, 0.5]), verdict([0, -0.5])
    need(not (too_high and too_low), "You accept a gradient with one wrong entry. Every entry has to be close.")
    need(not (too_high or too_low), HINTS["no-absolute-value"])


X, Y = np.array([[1.0, 2], [1, -1], [1, 0], [1, 3]]), np.array([1.0, 0, 0, 1])


@self_check
def logistic_gradient(function):
    wrong = {"no-sigmoid": [-0.5, -1.25], "not-averaged": [0, -3], "extra-factor-2": [0, -1.5]}
    gradient = call(function, X, Y, np.zeros(2))
    compare("The gradient", gradient, [[0, -0.75]], [(value, HINTS[name]) for name, value in wrong.items()])
    advice = "A large Xθ should give a probability near 1."
    compare("The gradient", call(function, X, Y, np.array([50.0, 0])), [[0.5, -0.25]], advice=advice)


@self_check
def fit_logistic(function):
    compare("theta after one step", call(function, X, Y, 2.0, 1), [[0, 1.5]], advice=EARLIER)


@self_check
def chain_gradient(function):
    wrong = [(1, HINTS["weight-left-out"]), (5, HINTS["slopes-added"])]
    compare("The slope at x = 0", call(function, np.array([2.0, 3.0]), 0.0), [6], wrong)
    advice = "The slope of tanh is 1 minus the square of its output."
    compare("The slope at x = 0.5", call(function, np.array([2.0, 3.0]), 0.5), [0.102316], advice=advice)


@self_check
def plot_chain(function):
    axes = drawn(function, np.array([1.0, 2, 3]), np.array([0.5, -0.1, 0.01]))
    need(axes.get_yscale() == "log", 'Make the y axis logarithmic: plt.yscale("log").')
    need(
        not any(np.min(line.get_ydata()) < 0 for line in axes.lines), "A logarithmic axis needs sizes: drop the signs."
    )


@self_check
def endings(answer):
    kinds = ("global minimum", "local minimum", "saddle", "plateau")
    for run in "ABCD":
        need(str(answer.get(run)).lower() in kinds, f"endings[{run!r}] should be one of {', '.join(map(repr, kinds))}.")
    return FORMAT_ONLY
