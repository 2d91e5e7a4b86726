"""Self-checks: each tries your answer on one small example. Nothing to edit."""

import edition
import numpy as np
from coursekit import (
    FORMAT_ONLY,
    NotYet,
    as_array,
    call,
    compare,
    drawn,
    entries,
    function_check,
    has_legend,
    heights,
    is_logarithmic,
    is_near,
    is_number,
    letters,
    need,
    need_labels,
    need_shape,
    parts,
    remark_on_form,
    self_check,
    shown,
    word,
)
from lab import RATES, SWEEP

__all__ = ["letters"]

# The mistakes of a student who keeps to the other convention, and how many times the right values theirs are.
if edition.COST == "1/m":
    OTHER_COST, OTHER_GRADIENT, OTHER_FACTOR, HALF, DIVISOR = "half-mse", "no-factor-2", 0.5, "", "m alone"
else:
    OTHER_COST, OTHER_GRADIENT, OTHER_FACTOR, HALF, DIVISOR = "full-mse", "extra-factor-2", 2, "half ", "(2 * m)"

HINTS = {
    "full-mse": "Your cost is twice what it should be. Some books divide by m; this course divides by 2m.",
    "extra-factor-2": "The result fits a gradient that is twice what it should be. "
    "This course divides the cost by 2m, and that cancels the factor 2 from the square.",
    "half-mse": "Your cost is half of what it should be. Some books divide by 2m; this course divides by m.",
    "cost-is-sum": f"Your cost equals the sum of the squared errors. It should be {HALF}their mean.",
    "cost-is-half-sum": "Your cost equals half the sum of the squared errors, as in some books. "
    f"Here it is {HALF}their mean.",
    "missing-brackets": "Your cost is the sum of the squared errors times m/2. Did you write `1/2*m`? "
    f"Python reads that as (1/2) times m. We divide by {DIVISOR}.",
    "root-of-cost": f"Do you take a square root or a norm? The cost is {HALF}the mean of the squares, with no root.",
    "squared-after-sum": "Do you add the errors up and then square, so that they cancel? Square each error first.",
    "absolute-error": f"Your cost equals {HALF}the mean size of the errors. "
    f"It should be {HALF}the mean of their squares.",
    "broadcast": "Does a column of shape (m, 1) meet a flat array of shape (m,)? "
    "That gives an m by m table of errors, and this result. Keep both flat.",
    "no-factor-2": "The result fits a gradient that is half of what it should be. "
    "Is the factor 2 from the square missing?",
    "not-averaged": "The result fits a gradient that is summed over the rows. "
    "Do you average over the rows that it uses?",
    "divided-by-columns": "Do you divide by the number of columns? m is the number of rows.",
    "wrong-sign": "Your gradient has the wrong sign. Is each error the prediction minus the target?",
    "ascent": "Your steps go uphill. The gradient points towards a higher cost: do you step against it?",
    "sequential-update": "Do you move one parameter, and use its new value for the next? "
    "Work out the whole gradient first, then move them all together.",
    "stale-gradient": "Does every step use the gradient at the start? Work it out again at the current theta.",
    "one-step-short": "The result is that of one step too few. How often does the loop run?",
    "returns-in-loop": "The result is that of the first step alone. Is `return` indented inside the loop?",
    "no-absolute-value": "It stops too early when parameters move one way. Do you compare the size of each move? "
    "A large negative move is also less than the tolerance.",
    "no-cap": "It counts more steps than `max_iterations`. Does it stop there, even if the parameters still move?",
    "still-batch": "The result is that of batch descent. Does every update still use all the rows?",
    "one-update": "The result is that of one update an epoch. Does each epoch go through as many rows as the data has?",
    "divided-by-full-m": "Is each step divided by the size of the whole data set? Average over the rows of that step.",
    "shuffled-separately": "Does each row of X still meet its own y? Shuffle the row numbers, and use them for both.",
    "last-batch-dropped": "When the batch size does not divide m, is the last, smaller batch left out?",
    "nominal-batch-size": "Do you divide the last, smaller batch by `batch_size`? "
    "Average each batch over its own size.",
    "no-axis": "Do you take a mean or a spread over the whole table? Each column needs its own: see `axis`.",
    "variance-for-std": "Do you use the variance? The standard deviation is its square root.",
    "own-statistics": "Do you scale the new rows by their own mean and spread? "
    "Use those of the training data, which is what theta was fitted to.",
}

SWAPPED = "The second result is the right theta. Return theta first."

X = np.array([[1.0, 0, 2], [1, 1, -1], [1, 3, 1], [1, 2, 4]])
Y = np.array([3.0, -1, 2, 7])
THETA = np.array([1.0, -1, 0.5])
AFTER_FOUR_STEPS = [1.23575, -0.256137, 1.45631]
ALIKE_X, ALIKE_Y = np.tile([1.0, 2, -1], (5, 1)), np.full(5, 3.0)  # equal rows, so that their order cannot matter


def _scaled(values):
    """Costs and gradients stand here as they are with 1/m. Return them as they are in this edition."""
    return edition.COST_FACTOR * np.array(values)


def _hinted(values):
    return [(value, HINTS[name]) for name, value in values.items()]


@self_check
def student_id(answer):
    is_typed = isinstance(answer, (str, int)) and any(letter.isalnum() for letter in str(answer))
    advice = "Type your id at the top and run all cells again: your data is made from it."
    need(is_typed, f"`student_id` is {shown(answer)}.\n{advice}")
    return f"Your data is made from the id {answer!r}."


@function_check
def compute_cost(function):
    wrong = {
        OTHER_COST: OTHER_FACTOR * _scaled(12.375),
        "cost-is-sum": 49.5,
        "cost-is-half-sum": 24.75,
        "missing-brackets": 99.0,
        "root-of-cost": np.sqrt(_scaled(12.375)),
        "squared-after-sum": _scaled(25.0),
        "absolute-error": _scaled(2.75),
        "broadcast": _scaled(16.25),
        "divided-by-columns": _scaled(16.5),
    }
    compare("The cost", call(function, X, Y, THETA), _scaled([12.375]), _hinted(wrong))


@function_check
def compute_gradient(function):
    wrong = {
        OTHER_GRADIENT: OTHER_FACTOR * _scaled([-5.0, -11.0, -15.0]),
        "not-averaged": _scaled([-20.0, -44.0, -60.0]),
        "divided-by-columns": _scaled([-6.66667, -14.6667, -20.0]),
        "wrong-sign": _scaled([5.0, 11.0, 15.0]),
    }
    gradient = call(function, X, Y, THETA)
    compare("The gradient", gradient, _scaled([[-5.0, -11.0, -15.0]]), _hinted(wrong))
    compare("The gradient for a single row", call(function, X[:1], Y[:1], THETA), _scaled([[-2, 0, -4]]))
    compare("The gradient for another row", call(function, ALIKE_X[:1], ALIKE_Y[:1], THETA), _scaled([[-9, -18, 9]]))
    return remark_on_form(gradient)


@function_check
def normal_equation(function):
    advice = "Does it satisfy the equation above? Put it in, and compare the two sides."
    compare("theta", call(function, X, Y), [[0.125, 0.1875, 1.5625]], advice=advice)


def _history(history, costs, unit):
    """`costs` runs from before the first update to after the last."""
    costs = _scaled(costs)
    advice = f"The final theta is right here. Do you record the cost on all the rows, once in each {unit}?"
    if isinstance(history, list) and len(history) not in (len(costs) - 1, len(costs)):
        raise NotYet(f"cost_history has length {len(history)} after {len(costs) - 1} {unit}s. {advice}")
    compare("cost_history", history, [costs[1:], costs[:-1], costs], advice=advice)


@function_check
def batch_gradient_descent(function):
    theta, history = parts(call(function, X, Y, THETA, edition.rate(0.05), 4), "theta, cost_history")
    need(not is_near(history, AFTER_FOUR_STEPS), SWAPPED)
    wrong = {
        "ascent": [-2.14625, -7.26414, -8.22769],
        OTHER_GRADIENT: [1.24792, -0.379196, 1.32646] if edition.COST == "1/m" else [1.084, -0.2702, 1.365],
        "sequential-update": [1.28207, -0.220142, 1.4054],
        "stale-gradient": [2.0, 1.2, 3.5],
        "one-step-short": [1.26275, -0.2765, 1.448],
        "returns-in-loop": [1.25, -0.45, 1.25],
    }
    compare("theta after 4 steps", theta, [AFTER_FOUR_STEPS], _hinted(wrong))
    _history(history, [12.375, 1.0775, 0.522037, 0.473692, 0.450522], "step")


def _stop(function, start, cap):
    """The theta and the count at which a descent stops."""
    theta, taken = parts(call(function, X, Y, np.array(start), edition.rate(0.05), 0.01, cap), "theta, n_steps")
    need(is_number(taken), f"The second result is {shown(taken)}. It should be the number of steps.")
    return theta, float(as_array(taken))


@function_check
def descend_until_converged(function):
    for start, steps in (([4.0, 4.0, 4.0], 61), ([-5.0, -4.0, -3.0], 73)):
        _, taken = _stop(function, start, 500)
        seen = f"With a cap of 500, your count of steps is {taken:g} on an example that settles after about {steps}."
        need(taken < 499, f"{seen} Does the loop end, and return its count, once the moves are below `tolerance`?")
        need(taken > 2, f"{seen} Is the count kept up, and can the loop end while a parameter still moves, up or down?")
        need(
            abs(taken - steps) <= 1,
            f"{seen} Are the steps those of batch descent, and do you stop when every parameter has moved, up or "
            "down, by less than the tolerance?",
        )
    theta, taken = _stop(function, THETA, 4)
    seen = f"With a cap of 4, your count of steps is {taken:g} on an example that needs more than 4."
    need(taken <= 5, f"{seen} {HINTS['no-cap']}")
    need(taken >= 3, f"{seen} What do you return when the cap is reached?")
    compare("theta at a cap of 4 steps", theta, [AFTER_FOUR_STEPS])


def _theta(function, *arguments):
    theta, _ = parts(call(function, *arguments, np.random.default_rng(1)), "theta, cost_history")
    return need_shape("theta", theta, THETA.shape)


def _is_not_batch(function, *settings):
    """The settings make four updates."""
    need(
        not is_near(_theta(function, X, Y, THETA, edition.rate(0.05), *settings), AFTER_FOUR_STEPS),
        HINTS["still-batch"],
    )


def _keeps_pairs(function, *settings):
    """On data with no noise, a start on the exact line has no reason to move."""
    theta = _theta(function, X, X @ THETA, THETA, edition.rate(0.02), 5, *settings)
    need(is_near(theta, THETA), "Started on a line that fits exactly, theta moves. " + HINTS["shuffled-separately"])


@function_check
def stochastic_gradient_descent(function):
    result = call(function, ALIKE_X, ALIKE_Y, THETA, edition.rate(0.01), 2, np.random.default_rng(0))
    theta, history = parts(result, "theta, cost_history")
    wrong = {
        "one-update": [1.1692, -0.6616, 0.3308],
        "divided-by-full-m": [1.16175, -0.676493, 0.338247],
        OTHER_GRADIENT: [1.34604, -0.307923, 0.153961] if edition.COST == "1/m" else [1.70178, 0.403567, -0.201783],
        "divided-by-columns": [1.25138, -0.497249, 0.248624],
        "ascent": [-0.579386, -4.15877, 2.07939],
    }
    right = [1.54112, 0.0822485, -0.0411243]
    need(not is_near(history, right), SWAPPED)
    compare("theta after 2 epochs", theta, [right], _hinted(wrong))
    _history(history, [20.25, 5.63964, 1.57065], "epoch")
    _is_not_batch(function, 1)
    _keeps_pairs(function)


@function_check
def minibatch_gradient_descent(function):
    result = call(function, ALIKE_X, ALIKE_Y, THETA, edition.rate(0.01), 2, 2, np.random.default_rng(0))
    theta, history = parts(result, "theta, cost_history")
    wrong = {
        "one-update": [1.1692, -0.6616, 0.3308],
        "last-batch-dropped": [1.30023, -0.399543, 0.199772],
        "nominal-batch-size": [1.35258, -0.294836, 0.147418],
        "divided-by-full-m": [1.16317, -0.67365, 0.336825],
        "not-averaged": [1.55623, 0.112465, -0.0562325],
        "ascent": [0.269633, -2.46073, 1.23037],
    }
    right = [1.4017, -0.196606, 0.0983031]
    need(not is_near(history, right), SWAPPED)
    compare("theta after 2 epochs", theta, [right], _hinted(wrong))
    _history(history, [20.25, 9.40418, 4.36734], "epoch")
    theta = _theta(function, X, Y, THETA, edition.rate(0.05), 4, 4)
    seen = f"With 4 rows and a batch size of 4, theta is {shown(theta)}."
    need(np.isfinite(theta).all(), f"{seen} Do you make one more batch, with no rows?")
    _is_not_batch(function, 2, 2)
    _keeps_pairs(function, 3)


@function_check
def standardize(function):
    features = np.array([[1.0, 10], [3, 50], [8, 30]])
    scaled, mean, std = parts(call(function, features), "scaled, mean, std")
    order = "Is the order scaled, mean, std, with one {} for each column?"
    compare("The second result, mean,", mean, [[4, 30]], _hinted({"no-axis": 17}), order.format("mean"))
    wrong = [(each, HINTS["variance-for-std"]) for each in ([8.66667, 266.667], [13, 400])]
    compare(
        "The third result, std,", std, [[2.94392, 16.3299], [3.60555, 20]], wrong, order.format("standard deviation")
    )
    scaled = need_shape("The first result, scaled,", scaled, features.shape)
    centres = scaled.mean(axis=0)
    need(is_near(centres, [0, 0]), f"The columns of `scaled` have the means {shown(centres)}. Each should be 0.")
    need(
        is_near((scaled[1] - scaled[0]) * as_array(std), [2, 40]),
        f"`scaled` is {shown(scaled)} on the example, which is not right. Is each column centred, and then divided "
        "by the `std` that you return?",
    )


@function_check
def predict(function):
    result = call(function, np.array([[5.0, 10], [7, 40]]), np.array([4.0, 30]), np.array([2.0, 10]), THETA)
    advice = "Do you scale with the given mean and std first, and put the ones in front after that?"
    compare("The prediction", result, [[-0.5, 0]], _hinted({"own-statistics": [1.5, 0.5]}), advice)


def _showing(plots, values):
    """The plots that show these y values."""
    return [axes for axes in plots if any(is_near(each, values) for each in heights(axes))]


@function_check
def plot_cost_curve(function):
    plots = _showing(drawn(function, np.array([9.0, 4, 2])), [9, 4, 2])
    need(plots, "Given the costs 9, 4 and 2, your function draws no curve with those heights.")
    need_labels(plots[0])


APART = "Does plt.show(), plt.figure() or a new subplot come in between?"


@function_check
def plot_fit(function):
    plots = drawn(function, np.array([0.0, 1, 2]), np.array([1.0, 2, 5]), np.array([0.0, 1]), np.array([0.5, 2]))
    axes = max(plots, key=lambda axes: len(heights(axes)))
    count = len(heights(axes))
    need(count > 2 or len(plots) == 1, f"Your function draws {len(plots)} plots, and none holds everything. {APART}")
    need(count > 2, f"The plot holds {count} of three things: the points, and both lines.")
    need_labels(axes)
    need(has_legend(axes), "No legend names both lines. Does each have a `label`, and does plt.legend() come after?")


@function_check
def plot_rates(function):
    histories = {0.2: np.array([9.0, 4, 2]), 0.7: np.array([9.0, 90, 900])}
    plots, homes = drawn(function, histories), []
    for rate, costs in histories.items():
        homes.append({axes for each in (costs, np.log10(costs), np.log(costs)) for axes in _showing(plots, each)})
        need(homes[-1], f"No curve has the heights {shown(costs)}, which are the costs given for the rate {rate}.")
    shared = [axes for axes in plots if axes in homes[0] and axes in homes[1]]
    need(shared, f"The curves are not in one plot. {APART}")
    linear = [axes for axes in _showing(shared, histories[0.2]) if not is_logarithmic(axes)]
    need(linear != shared, "The cost axis is not logarithmic. See plt.yscale.")
    need_labels(shared[0])
    advice = "Does each have its rate as a `label`, and does plt.legend() come after?"
    need(any(map(has_legend, shared)), f"No legend names both curves. {advice}")


@self_check
def learning_rate(verdicts, steps_needed, largest_stable_rate):
    verdicts, steps_needed = entries("verdicts", verdicts), entries("steps_needed", steps_needed)
    for rate in RATES:
        verdict = word(verdicts.get(rate))[:5]
        need(verdict in ("crawl", "conve", "diver"), f'verdicts[{rate}] should be "crawls", "converges" or "diverges".')
        if rate in SWEEP and verdict != "diver":
            need(is_number(steps_needed.get(rate)), f"steps_needed[{rate}] should be a number from your table.")
    need(
        is_number(largest_stable_rate), f"`largest_stable_rate` is {shown(largest_stable_rate)}. It should be a number."
    )
    return FORMAT_ONLY


@self_check
def methods(updates_per_epoch, noisiest):
    counts = entries("updates_per_epoch", updates_per_epoch)
    for name in ("batch", "mini-batch", "sgd"):
        need(is_number(counts.get(word(name))), f'updates_per_epoch["{name}"] should be a number.')
    is_method = word(noisiest).startswith(("batch", "minibatch", "sgd", "stochastic"))
    need(is_method, f'`noisiest` is {shown(noisiest)}. It should be "batch", "mini-batch" or "sgd".')
    return FORMAT_ONLY


@self_check
def numbers(*answers):
    for answer in answers:
        need(is_number(answer), f"One of your answers is {shown(answer)}, where one number is asked for.")
    return FORMAT_ONLY
