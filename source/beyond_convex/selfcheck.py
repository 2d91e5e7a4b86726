"""Self-checks: each tries your answer on one small example. Nothing to edit."""

import numpy as np
from coursekit import (
    FORMAT_ONLY,
    call,
    compare,
    drawn,
    entries,
    function_check,
    heights,
    is_logarithmic,
    is_near,
    letters,
    need,
    need_labels,
    remark_on_form,
    self_check,
    shown,
    word,
)

__all__ = ["letters"]

HINTS = {
    "start-left-out": "Your path leaves out the start. It needs one more row than there are steps.",
    "one-step-short": "The result is that of one step too few. How often does the loop run?",
    "aliased-path": "Every row of your path is the last point. "
    "Do you store one array again and again while changing it in place? Make a new array at each step.",
    "ascent": "Your steps go uphill. The gradient points towards higher ground: do you step against it?",
    "velocity-forgotten": "The path is that of plain descent. Do you keep the velocity from one step to the next?",
    "damped-gradient": "Do you multiply the gradient by (1 - momentum), as some books do? Here it enters at full size.",
    "highest-end": "You return the highest of the end points. Keep the lowest.",
    "decay-starts-late": "Your first step is already slowed. Do you count the steps from k = 0?",
    "decay-compounds": "Do you divide the rate of the step before? Work each rate out from the initial one.",
    "one-sided": "Do you compare one side with the point itself? Go h to both sides: it is far more accurate.",
    "width-is-h": "Your slopes are twice what they should be. Do you allow for the two points lying 2h apart?",
    "no-absolute-value": "You notice an error in one direction only. Do you compare the size of each difference?",
    "no-sigmoid": "Do you compare Xθ itself with y? Turn it into a probability first.",
    "not-averaged": "Your gradient equals the sum over the rows. It should be their mean.",
    "extra-factor-2": "Your gradient is twice what it should be. This cost has no square, so no factor 2.",
    "weight-left-out": "Does each link's slope include its weight? The chain rule also passes through w·a.",
    "slopes-added": "Do you add the slopes of the links? Along a chain they multiply.",
}
START = np.array([4.0, -8.0])


def _bowl_gradient(point):
    return 2 * np.asarray(point)


def _path(path, shares, wrong):
    """On a round bowl, every point of a path is a share of the start."""
    wrong = wrong | {"start-left-out": shares[1:], "one-step-short": shares[:-1], "aliased-path": shares[-1:] * 4}
    hinted = [(np.outer(each, START), HINTS[name]) for name, each in wrong.items()]
    compare("The path of 3 steps", path, [np.outer(shares, START)], hinted)
    return remark_on_form(path)


@function_check
def descend(function):
    return _path(
        call(function, _bowl_gradient, START, 0.25, 3), [1, 0.5, 0.25, 0.125], {"ascent": [1, 1.5, 2.25, 3.375]}
    )


@function_check
def momentum_descent(function):
    wrong = {"velocity-forgotten": [1, 0.5, 0.25, 0.125], "damped-gradient": [1, 0.75, 0.4375, 0.171875]}
    return _path(call(function, _bowl_gradient, START, 0.25, 0.5, 3), [1, 0.5, 0, -0.25], wrong)


@function_check
def decaying_descent(function):
    wrong = {"decay-starts-late": [1, 0.75, 0.625, 0.546875], "decay-compounds": [1, 0.5, 0.375, 0.34375]}
    return _path(call(function, _bowl_gradient, START, 0.25, 1.0, 3), [1, 0.5, 0.375, 0.3125], wrong)


@function_check
def best_of_restarts(function):
    starts = np.array([[8.0, 8], [12, 0], [4, -4], [0, 8]])
    best = call(function, lambda point: np.sum(np.square(point)), _bowl_gradient, starts, 0.25, 2)
    compare("The best point", best, [[1, -1]], [([3, 0], HINTS["highest-end"])])


def _cubes(point):
    return np.sum(np.asarray(point) ** 3)


@function_check
def numerical_gradient(function):
    wrong = [(each, HINTS["one-sided"]) for each in ([4.75, 15.25], [1.75, 9.25])]
    wrong.append(([6.5, 24.5], HINTS["width-is-h"]))
    slopes = call(function, _cubes, np.array([1.0, 2.0]), 0.5)
    advice = "Do you move one coordinate at a time, by the given h, and divide as the formula does?"
    compare("The gradient", slopes, [[3.25, 12.25]], wrong, advice)
    return remark_on_form(slopes)


@function_check
def gradient_is_right(function):
    def verdict(error):
        result = call(function, _cubes, lambda point: 3 * np.square(point) + error, np.array([1.0, 2.0]))
        single = result.item() if isinstance(result, (np.ndarray, np.generic)) and result.size == 1 else result
        is_verdict = isinstance(single, (int, float)) and single in (0, 1)
        need(is_verdict, f"Your function returns {shown(result)}. It should return one True or False.")
        return bool(single)

    need(verdict([0, 0]), "Your function rejects a right gradient. Are h and the tolerance those given above?")
    too_high, too_low = verdict([0, 0.5]), verdict([0, -0.5])
    need(
        not (too_high and too_low), "Your function accepts a gradient with one wrong entry. Must every entry be close?"
    )
    need(not (too_high or too_low), HINTS["no-absolute-value"])


X, Y = np.array([[1.0, 2], [1, -1], [1, 0], [1, 3]]), np.array([1.0, 0, 0, 1])


@function_check
def logistic_gradient(function):
    wrong = {"no-sigmoid": [-0.5, -1.25], "not-averaged": [0, -3], "extra-factor-2": [0, -1.5]}
    gradient = call(function, X, Y, np.zeros(2))
    compare("The gradient", gradient, [[0, -0.75]], [(value, HINTS[name]) for name, value in wrong.items()])
    advice = "There Xθ is 50 in every row. Does that give a probability near 1?"
    compare("The gradient", call(function, X, Y, np.array([50.0, 0])), [[0.5, -0.25]], advice=advice)
    return remark_on_form(gradient)


@function_check
def fit_logistic(function):
    compare("theta after one step", call(function, X, Y, 2.0, 1), [[0, 1.5]])


@function_check
def chain_gradient(function):
    wrong = [(1, HINTS["weight-left-out"]), (5, HINTS["slopes-added"])]
    compare("The slope at x = 0", call(function, np.array([2.0, 3.0]), 0.0), [6], wrong)
    advice = "At x = 0 it is right. Does each link's slope follow the formula, with the a that goes into that link?"
    compare("The slope at x = 0.5", call(function, np.array([2.0, 3.0]), 0.5), [0.102316], advice=advice)


@function_check
def plot_chain(function):
    plots = drawn(function, np.array([1.0, 2, 3]), np.array([0.5, -0.1, 0.01]))
    signed = [axes for axes in plots if any(is_near(each, [0.5, -0.1, 0.01]) for each in heights(axes))]
    plots = [axes for axes in plots if any(is_near(each, [0.5, 0.1, 0.01]) for each in heights(axes))]
    need(plots or not signed, "The gradients are drawn with their signs. A logarithmic axis needs their sizes.")
    need(plots, "Given the gradients 0.5, -0.1 and 0.01, your function draws no curve with their sizes as heights.")
    need(any(map(is_logarithmic, plots)), "The y axis is not logarithmic. See plt.yscale.")
    need_labels(plots[0])


@self_check
def endings(answer):
    answer, kinds = entries("endings", answer), ("global minimum", "local minimum", "saddle", "plateau")
    for run in "ABCD":
        is_kind = word(answer.get(word(run))).startswith(tuple(map(word, kinds)))
        need(is_kind, f"endings[{run!r}] should be one of {', '.join(map(repr, kinds))}.")
    return FORMAT_ONLY
