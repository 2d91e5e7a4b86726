"""Self-checks: each tries your answer on one small example. Nothing to edit."""

import numpy as np
from coursekit import (
    EARLIER,
    FORMAT_ONLY,
    as_array,
    call,
    compare,
    drawn,
    has_legend,
    is_near,
    is_number,
    letters,
    need,
    parts,
    self_check,
)
from lab import SWEEP

__all__ = ["letters"]

HINTS = {
    "half-mse": "Your cost is half of what it should be. Some books divide by 2m; this course divides by m.",
    "cost-is-sum": "Your cost is the sum of the squared errors. It should be their mean.",
    "cost-is-half-sum": "Your cost is half the sum of the squared errors, as in some books. Here it is their mean.",
    "missing-brackets": "Your cost is multiplied by m/2: Python reads `1/2*m` as (1/2) times m. We divide by m alone.",
    "root-of-cost": "You take a square root or a norm. The cost is the mean of the squares, with no root.",
    "squared-after-sum": "You add the errors up and then square, so they cancel. Square each error first.",
    "absolute-error": "You average the sizes of the errors. The cost averages their squares.",
    "broadcast": "A column of shape (m, 1) meets a flat array of shape (m,), which gives an m by m table of errors. "
    "Keep both flat.",
    "no-factor-2": "Your gradient is half of what it should be: the derivative of a square brings a factor 2.",
    "not-averaged": "Your gradient is summed over the rows. It should be averaged over the rows that it uses.",
    "divided-by-columns": "You divide by the number of columns. m is the number of rows.",
    "wrong-sign": "Your gradient has the wrong sign. An error is the prediction minus the target.",
    "ascent": "Your steps go uphill. The gradient points towards a higher cost, so step against it.",
    "sequential-update": "You move one parameter, and use its new value for the next. "
    "Work out the whole gradient first, then move them all together.",
    "stale-gradient": "Every step uses the gradient at the start. Work it out again at the current theta.",
    "one-step-short": "You take one step too few. Count how often the loop runs.",
    "returns-in-loop": "You stop after the first step. Is `return` indented inside the loop?",
    "no-absolute-value": "You stop too early when parameters move one way: a large negative move is also less than "
    "the tolerance. Compare the size of each move.",
    "no-cap": "You go on past `max_iterations`. Stop there even if the parameters still move.",
    "still-batch": "Every update still uses all the rows, so this is batch descent.",
    "one-update": "You make one update an epoch. An epoch goes through as many rows as the data has.",
    "divided-by-full-m": "Each step is divided by the size of the whole data set. Average over the rows of that step.",
    "shuffled-separately": "Rows of X no longer meet their own y. Shuffle the row numbers, and use them for both.",
    "last-batch-dropped": "When the batch size does not divide m, you leave out the last, smaller batch.",
    "nominal-batch-size": "You divide the last, smaller batch by `batch_size`. Average each batch over its own size.",
    "no-axis": "You take a mean or a spread over the whole table. Each column needs its own: see `axis`.",
    "variance-for-std": "You use the variance. The standard deviation is its square root.",
    "own-statistics": "You scale the new rows by their own mean and spread. Use those of the training data, "
    "which is what theta was fitted to.",
}

X = np.array([[1.0, 0, 2], [1, 1, -1], [1, 3, 1], [1, 2, 4]])
Y = np.array([3.0, -1, 2, 7])
THETA = np.array([1.0, -1, 0.5])
AFTER_FOUR_STEPS = [1.23575, -0.256137, 1.45631]
ALIKE_X, ALIKE_Y = np.tile([1.0, 2, -1], (5, 1)), np.full(5, 3.0)  # equal rows, so that their order cannot matter


def _hinted(values):
    return [(value, HINTS[name]) for name, value in values.items()]


@self_check
def compute_cost(function):
    wrong = {
        "half-mse": 6.1875,
        "cost-is-sum": 49.5,
        "cost-is-half-sum": 24.75,
        "missing-brackets": 99.0,
        "root-of-cost": 3.51781,
        "squared-after-sum": 25.0,
        "absolute-error": 2.75,
        "broadcast": 16.25,
        "divided-by-columns": 16.5,
    }
    compare("The cost", call(function, X, Y, THETA), [12.375], _hinted(wrong))


@self_check
def compute_gradient(function):
    wrong = {
        "no-factor-2": [-2.5, -5.5, -7.5],
        "not-averaged": [-20.0, -44.0, -60.0],
        "divided-by-columns": [-6.66667, -14.6667, -20.0],
        "wrong-sign": [5.0, 11.0, 15.0],
    }
    compare("The gradient", call(function, X, Y, THETA), [[-5.0, -11.0, -15.0]], _hinted(wrong))
    compare("The gradient for a single row", call(function, X[:1], Y[:1], THETA), [[-2, 0, -4]])


@self_check
def normal_equation(function):
    advice = "Remember that `*` and `/` work entry by entry, and `@` multiplies matrices."
    compare("theta", call(function, X, Y), [[0.125, 0.1875, 1.5625]], advice=advice)


def _history(history, costs):
    """`costs` runs from before the first update to after the last."""
    compare("cost_history", history, [costs[1:], costs[:-1], costs], advice="Record the cost on all rows. " + EARLIER)


@self_check
def batch_gradient_descent(function):
    theta, history = parts(call(function, X, Y, THETA, 0.05, 4), "theta, cost_history")
    need(not is_near(history, AFTER_FOUR_STEPS), "Return theta first, and cost_history second.")
    wrong = {
        "ascent": [-2.14625, -7.26414, -8.22769],
        "no-factor-2": [1.24792, -0.379196, 1.32646],
        "sequential-update": [1.28207, -0.220142, 1.4054],
        "stale-gradient": [2.0, 1.2, 3.5],
        "one-step-short": [1.26275, -0.2765, 1.448],
        "returns-in-loop": [1.25, -0.45, 1.25],
    }
    compare("theta after 4 steps", theta, [AFTER_FOUR_STEPS], _hinted(wrong), EARLIER)
    _history(history, [12.375, 1.0775, 0.522037, 0.473692, 0.450522])


@self_check
def descend_until_converged(function):
    for start, steps in (([4.0, 4.0, 4.0], 61), ([-5.0, -4.0, -3.0], 73)):
        _, taken = parts(call(function, X, Y, np.array(start), 0.05, 0.01, 500), "theta, n_steps")
        need(is_number(taken), "Return theta first, and the number of steps second.")
        need(taken < 499, "You run to the cap on an example that settles long before. Is `tolerance` used?")
        need(taken > 2, "You stop at once. Compare the size of each move, and keep the old theta apart from the new.")
        need(
            abs(taken - steps) <= 1,
            f"You stop after {taken} steps, which is not right. Stop when every parameter has moved, in either "
            "direction, by less than the tolerance. " + EARLIER,
        )
    theta, taken = call(function, X, Y, THETA, 0.05, 0.01, 4)
    need(taken <= 5, HINTS["no-cap"])
    compare("theta at a cap of 4 steps", theta, [AFTER_FOUR_STEPS], advice=EARLIER)


def _is_not_batch(function, *settings):
    """The settings make four updates."""
    theta, _ = call(function, X, Y, THETA, 0.05, *settings, np.random.default_rng(0))
    need(not is_near(theta, AFTER_FOUR_STEPS), HINTS["still-batch"])


def _keeps_pairs(function, *settings):
    """On data with no noise, a start on the exact line has no reason to move."""
    theta, _ = call(function, X, X @ THETA, THETA, 0.02, 5, *settings, np.random.default_rng(1))
    need(is_near(theta, THETA), HINTS["shuffled-separately"])


@self_check
def stochastic_gradient_descent(function):
    result = call(function, ALIKE_X, ALIKE_Y, THETA, 0.01, 2, np.random.default_rng(0))
    theta, history = parts(result, "theta, cost_history")
    wrong = {
        "one-update": [1.1692, -0.6616, 0.3308],
        "divided-by-full-m": [1.16175, -0.676493, 0.338247],
        "no-factor-2": [1.34604, -0.307923, 0.153961],
        "divided-by-columns": [1.25138, -0.497249, 0.248624],
        "ascent": [-0.579386, -4.15877, 2.07939],
    }
    compare("theta after 2 epochs", theta, [[1.54112, 0.0822485, -0.0411243]], _hinted(wrong), EARLIER)
    _history(history, [20.25, 5.63964, 1.57065])
    _is_not_batch(function, 1)
    _keeps_pairs(function)


@self_check
def minibatch_gradient_descent(function):
    result = call(function, ALIKE_X, ALIKE_Y, THETA, 0.01, 2, 2, np.random.default_rng(0))
    theta, history = parts(result, "theta, cost_history")
    wrong = {
        "one-update": [1.1692, -0.6616, 0.3308],
        "last-batch-dropped": [1.30023, -0.399543, 0.199772],
        "nominal-batch-size": [1.35258, -0.294836, 0.147418],
        "divided-by-full-m": [1.16317, -0.67365, 0.336825],
        "not-averaged": [1.55623, 0.112465, -0.0562325],
        "ascent": [0.269633, -2.46073, 1.23037],
    }
    compare("theta after 2 epochs", theta, [[1.4017, -0.196606, 0.0983031]], _hinted(wrong), EARLIER)
    _history(history, [20.25, 9.40418, 4.36734])
    try:
        theta, _ = call(function, X, Y, THETA, 0.05, 4, 4, np.random.default_rng(0))
    except ZeroDivisionError:
        theta = np.nan
    need(np.isfinite(as_array(theta)).all(), "When the batch size divides m, you make one more batch, with no rows.")
    _is_not_batch(function, 2, 2)
    _keeps_pairs(function, 3)


@self_check
def standardize(function):
    features = np.array([[1.0, 10], [3, 50], [8, 30]])
    scaled, mean, std = parts(call(function, features), "scaled, mean, std")
    compare("mean", mean, [[4, 30]], _hinted({"no-axis": 17}), "Each column has one mean.")
    wrong = [(each, HINTS["variance-for-std"]) for each in ([8.66667, 266.667], [13, 400])]
    compare("std", std, [[2.94392, 16.3299], [3.60555, 20]], wrong, "Each column has one standard deviation.")
    need(as_array(scaled).shape == features.shape, "`scaled` should have the shape of `features`.")
    need(is_near(as_array(scaled).mean(axis=0), [0, 0]), "Each column of `scaled` should have mean 0.")
    need(is_near(np.ptp(as_array(scaled), axis=0) * as_array(std), [7, 40]), "Each column of `scaled` needs spread 1.")


@self_check
def predict(function):
    result = call(function, np.array([[5.0, 10], [7, 40]]), np.array([4.0, 30]), np.array([2.0, 10]), THETA)
    compare("The prediction", result, [[-0.5, 0]], _hinted({"own-statistics": [1.5, 0.5]}), "Scale, then add the ones.")


@self_check
def plot_cost_curve(function):
    axes = drawn(function, np.array([9.0, 4, 2]))
    heights = [line.get_ydata() for line in axes.lines] + [dots.get_offsets()[:, 1] for dots in axes.collections]
    need(any(is_near(each, [9, 4, 2]) for each in heights), "Draw the costs that the function is given.")


@self_check
def plot_fit(function):
    axes = drawn(function, np.array([0.0, 1, 2]), np.array([1.0, 2, 5]), np.array([0.0, 1]), np.array([0.5, 2]))
    need(len(axes.lines) + len(axes.collections) > 2, "Draw three things: the points, and both lines.")
    need(has_legend(axes), "Give each line a `label`, and call plt.legend().")


@self_check
def plot_rates(function):
    axes = drawn(function, {0.2: np.array([9.0, 4, 2]), 0.7: np.array([9.0, 90, 900])})
    need(len(axes.lines) > 1, "Draw one curve for each rate in `histories`.")
    need(axes.get_yscale() == "log", 'Make the cost axis logarithmic: plt.yscale("log").')
    need(has_legend(axes), "Give each curve its rate as a `label`, and call plt.legend().")


@self_check
def learning_rate(verdicts, steps_needed, largest_stable_rate):
    for rate in (0.005, 0.9, *SWEEP):
        verdict = str(verdicts.get(rate)).lower()
        need(verdict in ("crawls", "converges", "diverges"), f'verdicts[{rate}]: "crawls", "converges" or "diverges".')
        if rate in SWEEP and verdict != "diverges":
            need(is_number(steps_needed.get(rate)), f"steps_needed[{rate}] should be a number from your table.")
    need(is_number(largest_stable_rate), "largest_stable_rate should be a number.")
    return FORMAT_ONLY


@self_check
def methods(updates_per_epoch, noisiest):
    names = ("batch", "mini-batch", "sgd")
    need(all(is_number(updates_per_epoch.get(name)) for name in names), "Give a number for each of the three methods.")
    need(str(noisiest).lower() in names, 'noisiest should be "batch", "mini-batch" or "sgd".')
    return FORMAT_ONLY


@self_check
def numbers(*answers):
    need(all(np.size(each) == 1 and is_number(np.ravel(each)[0]) for each in answers), "Replace each None by a number.")
    return FORMAT_ONLY
