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
    "end-only": "Your function returns only the last point. Return the whole path.",
    "one-step-short": "Your result has one step too few. How often does the loop run?",
    "aliased-path": "Every row of your path is the last point. "
    "Do you store one array again and again while changing it in place? Make a new array at each step.",
    "ascent": "Your steps go uphill. The gradient points towards higher ground: do you step against it?",
    "stale-gradient": "Every step follows the gradient at the start. Do you compute it again at the current point?",
    "velocity-forgotten": "The path is that of plain descent. Do you keep the velocity from one step to the next?",
    "damped-gradient": "Do you multiply the gradient by (1 - momentum), as some books do? Here it enters at full size.",
    "old-velocity": "Each move is the velocity of the step before. Do you update the velocity first?",
    "highest-end": "You return the highest of the end points. Keep the lowest.",
    "judged-by-start": "Your function picks the descent with the lowest start. Compare the descents by where they end.",
    "one-end": "Your function always returns the end of the first descent, or of the last. Do you compare all ends?",
    "start-returned": "Your function returns the start of the best descent. Return its end.",
    "no-decay": "Every step has the same rate. The rate should shrink as k grows.",
    "decay-starts-late": "Your first step already has a smaller rate. Do you count the steps from k = 0?",
    "decay-compounds": "Do you divide the rate of the step before? Compute each rate from the initial one.",
    "one-sided": "Do you compare one side with the point itself? Go h to both sides: it is far more accurate.",
    "width-is-h": "Your slopes are twice what they should be. The two points are 2h apart: do you divide by that?",
    "all-at-once": "Do you move all the coordinates together? For each slope, move only its own coordinate.",
    "no-absolute-value": "You notice an error in one direction only. Do you compare the size of each difference?",
    "no-sigmoid": "Do you compare Xθ itself with y? Turn it into a probability first.",
    "not-averaged": "Your gradient equals the sum over the rows. It should be their mean.",
    "extra-factor-2": "Your gradient is twice what it should be. This cost has no square, so no factor 2.",
    "wrong-sign": "Your gradient has the wrong sign. Is each error the probability minus the label?",
    "sigmoid-sign": "Your sigmoid seems to fall where it should rise. Look at the sign in its exponent.",
    "sigmoid-slope": "Do you multiply by the sigmoid's slope? With this cost, that factor cancels.",
    "weight-left-out": "Does each link's slope include its weight? The chain rule also passes through w·a.",
    "tanh-left-out": "Your result is the product of the weights alone. Each link's tanh has a slope too.",
    "slopes-added": "Do you add the slopes of the links? Along a chain they multiply.",
    "slope-at-input": "Do you square what goes into a link? The slope of tanh is 1 minus the square of what comes out.",
    "output-returned": "Your function returns the chain's output. Return its derivative.",
}
START = np.array([4.0, -8.0])


def _bowl_gradient(point):
    return 2 * np.asarray(point)


def _hinted(wrong):
    return [(value, HINTS[name]) for name, value in wrong.items()]


def _path(path, shares, wrong):
    """On a round bowl, every point of a path is a share of the start."""
    wrong = wrong | {
        "start-left-out": shares[1:],
        "end-only": shares[-1:],
        "one-step-short": shares[:-1],
        "aliased-path": shares[-1:] * 4,
    }
    paths = {name: np.outer(each, START) for name, each in wrong.items()}
    compare("The path of 3 steps", path, [np.outer(shares, START)], _hinted(paths))
    return remark_on_form(path)


@function_check
def descend(function):
    wrong = {"ascent": [1, 1.5, 2.25, 3.375], "stale-gradient": [1, 0.5, 0, -0.5]}
    return _path(call(function, _bowl_gradient, START, 0.25, 3), [1, 0.5, 0.25, 0.125], wrong)


@function_check
def momentum_descent(function):
    wrong = {
        "ascent": [1, 1.5, 2.5, 4.25],
        "stale-gradient": [1, 0.5, -0.25, -1.125],
        "velocity-forgotten": [1, 0.5, 0.25, 0.125],
        "damped-gradient": [1, 0.75, 0.4375, 0.171875],
        "old-velocity": [1, 1, 0.5, -0.25],
    }
    return _path(call(function, _bowl_gradient, START, 0.25, 0.5, 3), [1, 0.5, 0, -0.25], wrong)


@function_check
def decaying_descent(function):
    wrong = {
        "ascent": [1, 1.5, 1.875, 2.1875],
        "stale-gradient": [1, 0.5, 0.25, 1 / 12],
        "no-decay": [1, 0.5, 0.25, 0.125],
        "decay-starts-late": [1, 0.75, 0.625, 0.546875],
        "decay-compounds": [1, 0.5, 0.375, 0.34375],
    }
    return _path(call(function, _bowl_gradient, START, 0.25, 1.0, 3), [1, 0.5, 0.375, 0.3125], wrong)


def _ravine(point):
    return np.sum([1, 10] * np.ravel(point) ** 2)


@function_check
def best_of_restarts(function):
    starts = np.array([[8.0, 8], [12, 0], [4, -4], [0, 8]])
    best = call(function, lambda point: np.sum(np.square(point)), _bowl_gradient, starts, 0.25, 2)
    wrong = _hinted({"highest-end": [3, 0], "start-returned": [4, -4], "one-step-short": [2, -2]})
    wrong += [(end, HINTS["one-end"]) for end in ([2, 2], [0, 2])]
    compare("The best point", best, [[1, -1]], wrong)
    starts = np.array([[3.0, 0], [0.5, 1]])  # in this ravine, the higher start ends lower
    best = call(function, _ravine, lambda point: [2, 20] * np.ravel(point), starts, 0.05, 2)
    compare("The best point in a ravine", best, [[0.405, 0]], _hinted({"judged-by-start": [2.43, 0]}))


def _cubes(point):
    return np.sum(np.asarray(point) ** 3)


@function_check
def numerical_gradient(function):
    wrong = [(each, HINTS["one-sided"]) for each in ([4.75, 15.25], [1.75, 9.25])]
    wrong += [(each, HINTS["all-at-once"]) for each in (15.5, [15.5, 15.5])]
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
    wrong = {
        "no-sigmoid": [-0.5, -1.25],
        "not-averaged": [0, -3],
        "extra-factor-2": [0, -1.5],
        "wrong-sign": [0, 0.75],
        "sigmoid-slope": [0, -0.1875],
    }
    gradient = call(function, X, Y, np.zeros(2))
    compare("The gradient", gradient, [[0, -0.75]], _hinted(wrong))
    advice = "In this example, Xθ is 50 in every row. Does that give a probability near 1?"
    at_fifty = call(function, X, Y, np.array([50.0, 0]))
    compare("The gradient", at_fifty, [[0.5, -0.25]], _hinted({"sigmoid-sign": [-0.5, -1.25]}), advice)
    return remark_on_form(gradient)


@function_check
def fit_logistic(function):
    wrong = [
        ([[0, 0], [0, 1.5]], "That is the whole path. Return only its last row."),
        ([0, 0], HINTS["one-step-short"]),
    ]
    compare("theta after one step", call(function, X, Y, 2.0, 1), [[0, 1.5]], wrong)
    advice = "One step is right. Do you take all the steps? Is the gradient also right where theta is not zero?"
    compare("theta after two steps", call(function, X, Y, 2.0, 2), [[-0.312006, 1.655119]], advice=advice)


@function_check
def chain_gradient(function):
    weights = np.array([2.0, 3.0])
    wrong = {"weight-left-out": 1, "slopes-added": 5, "output-returned": 0}
    compare("The slope at x = 0", call(function, weights, 0.0), [6], _hinted(wrong))
    wrong = {"tanh-left-out": 6, "slope-at-input": 1.889885}
    advice = "At x = 0 it is right. Does each link's slope follow the formula, with the a that goes into that link?"
    compare("The slope at x = 0.5", call(function, weights, 0.5), [0.102316], _hinted(wrong), advice)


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
