"""The hidden checks of gradient_descent. Each docstring is a sentence that the student reads."""

import contextlib
import re
from functools import partial

import experiments
import lab
import mistakes
import numpy as np
import outcomes
import problems as p
import pytest
import solution
from purity import require_unchanged

from autograder.check import (
    ANYTHING,
    Failure,
    Option,
    Picture,
    choice,
    expect,
    finding,
    naming,
    number,
    numbers,
    points,
    require,
    same,
)

# The cost and its gradient


@points(4, cell="check_compute_cost")
def test_cost(student):
    """compute_cost gives the mean squared error."""
    expect(student.compute_cost, like=solution.compute_cost, on=[p.SMALL, p.LINE, p.WIDE], mistakes=mistakes.COST)


@points(3, cell="check_compute_cost")
def test_cost_in_general(student):
    """It is right for any number of rows and columns, and for tiny and huge errors."""
    perfect = (*p.EXACT[:2], solution.normal_equation(*p.EXACT[:2]))
    expect(student.compute_cost, like=solution.compute_cost, on=[*p.POINTS, perfect], mistakes=mistakes.COST)


def slope_of(cost, X, y, theta):
    """By central differences, which are exact for a quadratic."""
    steps = 1e-3 * np.eye(len(theta))
    return np.array([(number(cost(X, y, theta + h)) - number(cost(X, y, theta - h))) / 2e-3 for h in steps])


@contextlib.contextmanager
def following_the_cost(student):
    """The true gradient of the student's own wrong cost is no second mistake."""
    try:
        yield
    except Failure as failure:
        with contextlib.suppress(Failure, TypeError):
            slopes = [(each, slope_of(student.compute_cost, *each)) for each in (p.SMALL, p.WIDE, p.LINE, p.ONE_ROW)]
            follows = all(s.all() and same(student.compute_gradient(*each), s, rtol=1e-4) for each, s in slopes)
            if follows and "check_compute_cost" not in student.passed_cells:
                failure.excuse("This is the true gradient of your own cost, so it keeps its marks. Mend both together.")
        raise


@points(5, cell="check_compute_gradient")
def test_gradient_is_the_slope_of_the_cost(student):
    """compute_gradient gives the slope of the cost in every direction."""
    with following_the_cost(student):
        expect(student.compute_gradient, like=slope, on=[p.SMALL, p.LINE, p.WIDE], mistakes=mistakes.GRADIENT)


def slope(X, y, theta):
    return slope_of(solution.compute_cost, X, y, theta)


@points(3, cell="check_compute_gradient")
def test_gradient_in_general(student):
    """It is right for any number of columns and rows, down to a single row."""
    with following_the_cost(student):
        expect(student.compute_gradient, like=solution.compute_gradient, on=p.ROWS, mistakes=mistakes.GRADIENT)


@points(5, cell="check_normal_equation")
def test_normal_equation(student):
    """normal_equation gives the exact optimum, for any number of columns."""
    expect(student.normal_equation, like=solution.normal_equation, on=p.FITS, mistakes=mistakes.NORMAL)


# Batch descent

BATCH_THETA = outcomes.theta_alone(outcomes.batch)


def theta_of(result):
    return numbers(result[0]) if isinstance(result, tuple | list) and len(result) == 2 else None


@contextlib.contextmanager
def pictured(function, right, X, y, theta, rate, *settings):
    """On a failure, show the true cost of what the student's loop returns after more and more steps."""
    try:
        yield
    except Failure as failure:
        with contextlib.suppress(Failure), np.errstate(all="ignore"):
            curves = []
            for loop in (function, right):
                ends = [theta, *(theta_of(loop(X, y, theta, rate, count, *settings)) for count in range(1, 11))]
                require(all(end is not None and end.shape == theta.shape for end in ends), "nothing to draw")
                curves.append([float(solution.compute_cost(X, y, end)) for end in ends])
            if not np.allclose(*curves, rtol=0, atol=0.08 * curves[1][0]):  # or it would explain nothing
                failure.picture = Picture(
                    "Descent on a test problem", "epochs" if settings else "steps", "cost", *curves
                )
        raise


@points(2, cell="check_batch_gradient_descent")
def test_one_step(student):
    """One step moves all the parameters together, against the gradient."""
    expect(student.batch_gradient_descent, like=BATCH_THETA, on=p.ONE_STEP, mistakes=mistakes.BATCH)


@points(3, cell="check_batch_gradient_descent")
def test_several_steps(student):
    """It takes the given number of steps, at the given rate, from the given start."""
    with pictured(student.batch_gradient_descent, solution.batch_gradient_descent, *p.SMALL, 0.07):
        expect(student.batch_gradient_descent, like=BATCH_THETA, on=p.FEW_STEPS, mistakes=mistakes.BATCH)


@points(2, cell="check_batch_gradient_descent")
def test_history(student):
    """The history holds the cost at every step."""
    probes = [*p.FEW_STEPS, *p.ONE_STEP, p.TO_THE_END]
    expect(student.batch_gradient_descent, like=outcomes.batch, on=probes, mistakes=mistakes.BATCH)


def optimum(X, y, theta, learning_rate, n_iterations):
    return solution.normal_equation(X, y), ANYTHING


def require_descent(function):
    """Jumping to the optimum, or starting there, is no convergence."""
    X, y, _ = p.LONG
    near = same(function(*p.LONG, 1e-4, 1), (solution.normal_equation(X, y), ANYTHING), rtol=0.01)
    with naming(function, mistakes.BATCH):
        require(not near, "One tiny step already ends at the optimum, so this is no descent.")
    expect(function, like=optimum, on=[p.TO_THE_END], mistakes=mistakes.BATCH, rtol=1e-4)


@points(2, cell="check_batch_gradient_descent")
def test_converges(student):
    """At a good rate, it arrives at the solution of the normal equation."""
    with naming(student.batch_gradient_descent, mistakes.BATCH):
        require_descent(student.batch_gradient_descent)


@points(1, cell="check_batch_gradient_descent")
def test_diverges(student):
    """The same loop diverges when the rate is above the stability limit."""
    with naming(student.batch_gradient_descent, mistakes.BATCH):
        require_descent(student.batch_gradient_descent)  # a loop that always blows up shows nothing
        (X, y, start), end = p.LONG, theta_of(student.batch_gradient_descent(*p.TOO_FAST))
        require(
            end is not None and end.shape == start.shape, "Above the limit, it does not return theta and a history."
        )
        has_fallen = solution.compute_cost(X, y, end) <= solution.compute_cost(X, y, start)
        require(
            not has_fallen, "Above the limit the cost should rise, and yours does not. Keep the rate as it is given."
        )


@points(4, cell="check_descend_until_converged")
def test_stops_in_time(student):
    """It stops after the first step in which every parameter moves less than the tolerance."""
    probes = [*p.SETTLING, p.SETTLED]
    expect(student.descend_until_converged, like=outcomes.stopping, on=probes, mistakes=mistakes.STOPPING)


@points(3, cell="check_descend_until_converged")
def test_stops_at_the_cap(student):
    """Otherwise it stops after max_iterations steps, also when it diverges."""
    probes = [*p.CAPPED, p.UNSTABLE]
    expect(student.descend_until_converged, like=outcomes.stopping, on=probes, mistakes=mistakes.STOPPING)


# SGD and mini-batches. No check depends on the order of the rows, so none can fail by chance.

SGD_THETA, MINIBATCH_THETA = outcomes.theta_alone(outcomes.sgd), outcomes.theta_alone(outcomes.minibatch)


def require_every_row(function, catalogue):
    with naming(function, catalogue):
        require(not mistakes.leaves_the_exact_line(function), "Started on a line that fits exactly, it moves away.")
        require(not mistakes.misses_rows(function), "It does not use all the rows as it should.")


@points(3, cell="check_stochastic_gradient_descent")
def test_sgd_steps(student):
    """An epoch of SGD is m updates at the full rate."""
    function = student.stochastic_gradient_descent
    with pictured(function, solution.stochastic_gradient_descent, *p.ONE_BY_ONE[0][:4], p.rng()):
        expect(function, like=SGD_THETA, on=p.ONE_BY_ONE, mistakes=mistakes.SGD)


@points(3, cell="check_stochastic_gradient_descent")
def test_sgd_rows(student):
    """Each update uses one row with its own target, and every row gets its turn."""
    expect(student.stochastic_gradient_descent, like=SGD_THETA, on=p.THREE_ROWS, mistakes=mistakes.SGD)
    require_every_row(student.stochastic_gradient_descent, mistakes.SGD)


@points(2, cell="check_stochastic_gradient_descent")
def test_sgd_history(student):
    """The history holds one cost an epoch, taken on all the rows."""
    probes = p.ONE_BY_ONE + p.THREE_ROWS
    expect(student.stochastic_gradient_descent, like=outcomes.sgd, on=probes, mistakes=mistakes.SGD)


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_steps(student):
    """There is one update for each batch, averaged over its rows."""
    function = student.minibatch_gradient_descent
    with pictured(function, solution.minibatch_gradient_descent, *p.IN_BATCHES[0][:4], 4, p.rng()):
        expect(function, like=MINIBATCH_THETA, on=p.IN_BATCHES, mistakes=mistakes.MINIBATCH)


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_rest(student):
    """A last, smaller batch is used too, and averaged over its own size."""
    expect(student.minibatch_gradient_descent, like=MINIBATCH_THETA, on=p.WITH_A_REST, mistakes=mistakes.MINIBATCH)


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_rows(student):
    """Each row is used once an epoch, with its own target."""
    expect(student.minibatch_gradient_descent, like=MINIBATCH_THETA, on=p.FEW_BATCHES, mistakes=mistakes.MINIBATCH)
    require_every_row(student.minibatch_gradient_descent, mistakes.MINIBATCH)


@points(1, cell="check_minibatch_gradient_descent")
def test_minibatch_history(student):
    """The history holds one cost an epoch, taken on all the rows."""
    probes = p.IN_BATCHES + p.WITH_A_REST + p.FEW_BATCHES
    expect(student.minibatch_gradient_descent, like=outcomes.minibatch, on=probes, mistakes=mistakes.MINIBATCH)


# Scaling


@points(5, cell="check_standardize")
def test_standardize(student):
    """standardize gives each column mean 0 and spread 1, and returns the means and spreads that it used."""
    expect(student.standardize, like=outcomes.scaling, on=p.TABLES, mistakes=mistakes.SCALING)


@points(3, cell="check_predict")
def test_predict(student):
    """predict scales new rows as the training data was scaled, and applies theta."""
    expect(student.predict, like=solution.predict, on=p.NEWCOMERS, mistakes=mistakes.PREDICTION)


@points(3, cell="check_arguments")
def test_arguments_are_left_alone(student):
    """None of your functions changes an array that it is given."""
    probes = {
        "compute_cost": p.SMALL,
        "compute_gradient": p.SMALL,
        "normal_equation": p.FITS[0],
        "batch_gradient_descent": p.FEW_STEPS[0],
        "descend_until_converged": p.CAPPED[0],
        "stochastic_gradient_descent": (*p.WIDE, 0.01, 2, p.rng()),
        "minibatch_gradient_descent": (*p.WIDE, 0.01, 2, 4, p.rng()),
        "standardize": p.TABLES[0],
        "predict": p.NEWCOMERS[0],
    }
    require_unchanged(student, solution, probes)


# Plots, drawn from the checks' own data, so that they do not depend on any other answer

COSTS = np.array([31.0, 17.5, 9.25, 6.5, 5.75, 5.5])
POINTS = np.array([2.5, -1.0, 4.0, 0.5, 6.0]), np.array([3.0, 7.5, 1.0, 4.5, -2.0])
LINES = np.array([4.0, -0.5]), np.array([5.9, -1.3])
HISTORIES = {0.3: COSTS / np.arange(1, 7), 0.02: COSTS, 0.9: np.geomspace(31, 1e9, 6), 0.7: np.geomspace(31, 4e6, 6)}


def require_cost_labels(plot):
    plot.require_labels()
    cost, step = "cost|mse|loss|error", "iter|step|epoch"
    swapped = re.search(cost, plot.x_label.lower()) and not re.search(cost, plot.y_label.lower())
    swapped = swapped and re.search(step, plot.y_label.lower()) and not re.search(step, plot.x_label.lower())
    require(not swapped, "The labels are swapped: steps run along x, and the cost up y.", "labels-swapped")


@points(1, cell="check_plot_cost_curve")
def test_cost_curve(student):
    """The plot shows the given costs against the step."""
    require(student.plot_cost_curve.draw(COSTS).shows(COSTS), "No curve holds the costs that the function was given.")


@points(1, cell="check_plot_cost_curve")
def test_cost_curve_labels(student):
    """Both axes are labelled."""
    require_cost_labels(student.plot_cost_curve.draw(COSTS))


@points(2, cell="check_plot_fit")
def test_fit(student):
    """One plot shows the points, the line of theta and the line of theta_exact."""
    plot = student.plot_fit.draw(*POINTS, *LINES)
    drawn = [plot.shows(POINTS[1], POINTS[0]), *(plot.shows_line(*line) for line in LINES)]
    require(drawn[0], "The points (x, y) that the function was given are not drawn.")
    for name, line in zip(("theta", "theta_exact"), drawn[1:], strict=True):
        require(line, f"No line has the intercept {name}[0] and the slope {name}[1].")
    require(len({each.panel for each in drawn}) == 1, "The points and the lines are not in one plot.", "separate-plots")


@points(1, cell="check_plot_fit")
def test_fit_labels(student):
    """Both axes are labelled, and a legend tells the lines apart."""
    plot = student.plot_fit.draw(*POINTS, *LINES)
    plot.require_labels()
    if all(lines := [plot.shows_line(*line) for line in LINES]):  # a wrong line is charged above
        ours, exact = (" ".join(line.names).lower() for line in lines)
        require(ours and exact and ours != exact, "There is no legend that tells the two lines apart.", "no-legend")
        sounds_exact = [bool(re.search("exact|normal|closed|analytic", name)) for name in (ours, exact)]
        require(sounds_exact != [True, False], "The legend gives each line the other's name.", "legend-mixed-up")
    else:
        require(sum(bool(each.names) for each in plot.series) > 1, "There is no legend for the lines.", "no-legend")


def rate_curves(plot):
    """The curve of each rate, and whether the student took the logarithms themselves."""
    for log in (np.log10, np.log):
        if all(curves := [plot.shows(log(costs)) for costs in HISTORIES.values()]):
            return curves, True
    return [plot.shows(costs) for costs in HISTORIES.values()], False


@points(2, cell="check_plot_rates")
def test_rates(student):
    """One plot shows each rate's costs, on a logarithmic axis."""
    plot = student.plot_rates.draw(HISTORIES)
    curves, are_logarithms = rate_curves(plot)
    require(all(curves), "Not every history that the function was given is drawn.")
    require(len({curve.panel for curve in curves}) == 1, "The curves are not all in one plot.", "separate-plots")
    if plot.y_scale != "log" and not are_logarithms:
        raise Failure("The cost axis is linear, so a diverging curve flattens the rest.", "linear-axis", credit=0.5)


def rates_in(names):
    return {
        float(found) for name in names for found in re.findall(r"\d*\.?\d+(?:e[-+]?\d\d?)?", name.replace(",", "."))
    }


@points(1, cell="check_plot_rates")
def test_rates_labels(student):
    """Both axes are labelled, and a legend names each rate."""
    plot = student.plot_rates.draw(HISTORIES)
    require_cost_labels(plot)
    named = rates_in(name for each in plot.series for name in each.names)
    require(named & set(HISTORIES), "There is no legend that gives each curve's rate.", "no-legend")
    for rate, curve in zip(HISTORIES, rate_curves(plot)[0], strict=True):
        fits = not curve or rates_in(curve.names) & set(HISTORIES) == {rate}
        require(fits, "The legend does not give every curve its own rate.", "legend-mixed-up")


# Findings. Each is right if it follows from the reference, or from the student's own functions.


def student_id(student):
    """Marks follow the id as typed."""
    typed = lab.tidy_id(student["student_id"])
    student.identify(typed)
    return typed


def by_key(answer, tidy=number):
    return {tidy(key): value for key, value in answer.items()} if isinstance(answer, dict) else {}


def rate_key(key):
    with contextlib.suppress(TypeError, ValueError):
        return float(key)


def word(answer):
    return re.sub("[^a-z]", "", str(answer).lower())


def within(share=0.0, amount=0.0):
    return lambda answer, measured: same(answer, measured, rtol=share, atol=amount) and measured is not None


@points(2, cell="check_learning_rate")
def test_verdicts(student):
    """You tell which rates crawl, converge and diverge on your data."""

    def agrees(answer, table):
        return all(word(by_key(answer, rate_key).get(rate))[:5] == verdict[:5] for rate, (verdict, _) in table.items())

    hint = "Apply the three definitions to each row of your table."
    finding(student, "verdicts", measure=partial(experiments.sweep, student_id(student)), agrees=agrees, hint=hint)


@points(2, cell="check_learning_rate")
def test_steps_needed(student):
    """You report the steps that each rate needs on your data."""

    def agrees(answer, table):
        rates = [rate for rate in lab.SWEEP if table[rate][0] != "diverges"]
        steps = by_key(answer, rate_key)
        return rates and all(same(steps.get(rate), table[rate][1], rtol=0, atol=1) for rate in rates)

    hint = "The numbers depend on your student id: run the experiment again after changing it."
    finding(student, "steps_needed", measure=partial(experiments.sweep, student_id(student)), agrees=agrees, hint=hint)


@points(2, cell="check_learning_rate")
def test_largest_stable_rate(student):
    """You find the largest stable rate for your data, to within 0.01."""

    def agrees(answer, is_stable):
        rate = number(answer)
        return (
            rate is not None
            and 0 < rate < 1e6
            and is_stable(max(rate - 0.012, rate / 2))
            and not is_stable(rate + 0.017)
        )

    hint = "Narrow the gap between a rate that converges and one that diverges."
    measure = partial(experiments.stability, student_id(student))
    finding(student, "largest_stable_rate", measure=measure, agrees=agrees, hint=hint)


@points(1, cell="check_iterations")
def test_gap(student):
    """You measure the gap to the optimum after 50 steps."""
    hint = "Take the larger of the two distances, in the intercept and in the slope."
    measure = partial(experiments.gap_after_50, student_id(student))
    finding(student, "gap_after_50", measure=measure, agrees=within(share=0.05), hint=hint)


@points(1, cell="check_iterations")
def test_more_steps(student):
    """You know what still more steps would do."""
    wrong = {
        "a": Option("cost-reaches-zero", "The points do not lie on one line, so even the best line has a cost."),
        "b": Option("overshoots-later", "At the optimum the gradient is zero, so nothing carries theta past it."),
    }
    choice(student["more_steps"], right="c", wrong=wrong)


@points(1, cell="check_methods")
def test_updates_per_epoch(student):
    """You count the updates in an epoch of each method."""
    counts = by_key(student["updates_per_epoch"], word)
    require(
        any(value is not None for value in counts.values()), "`updates_per_epoch` is not filled in.", "not-answered"
    )
    for method, right in (("batch", 1), ("mini-batch", 7), ("sgd", 100)):
        hint = f"The count for {method} is not right. How many groups of rows are there, a last, smaller one included?"
        require(same(counts.get(word(method)), right), hint)


@points(1, cell="check_methods")
def test_noisiest(student):
    """You see which method is the noisiest at the end."""
    answer = word(student["noisiest"])
    require(answer, "`noisiest` is not filled in.", "not-answered")
    loops = {"check_stochastic_gradient_descent", "check_minibatch_gradient_descent", "check_compute_gradient"}
    if answer in ("batch", "minibatch") and not loops <= student.passed_cells:
        with contextlib.suppress(Failure):  # their own picture may really show that
            student.stochastic_gradient_descent(*p.THREE_ROWS[0])
            return
    require(
        answer.startswith(("sgd", "stochastic")), "Look at the close-up: the fewer rows a step sees, the more it errs."
    )


@points(2, cell="check_scaling")
@pytest.mark.parametrize("variable", ["largest_rate_raw", "largest_rate_scaled"])
def test_rate_for_penguins(student, variable):
    """You find the largest usable rate, for the raw and for the scaled features."""
    measure = partial(experiments.largest_power_of_ten, variable.endswith("scaled"))
    hint = "Take the largest rate in the table whose cost ends below the cost at the start."
    finding(student, variable, measure=measure, agrees=within(share=0.01), hint=hint)


@points(1, cell="check_scaling")
def test_new_bird(student):
    """You predict the flipper length of the new bird."""
    hint = "Use the theta, mean and std of the scaled fit."
    finding(student, "new_flipper", measure=experiments.new_flipper, agrees=within(amount=0.51), hint=hint)


# Concepts


@points(2, cell="check_zero_start")
def test_zero_start(student):
    """You know whether a start at zero works for linear regression."""
    wrong = {
        "a": Option("zeros-wipe-out-inputs", "The predictions are 0, but the gradient is made of errors and inputs."),
        "b": Option(
            "symmetry-must-be-broken",
            "That is true of a network's hidden units. Here each parameter has its own column, and so its own slope.",
        ),
        "d": Option("worse-local-minimum", "This cost is a single bowl: it has no other minimum to fall into."),
    }
    choice(student["zero_start"], right="c", wrong=wrong)


@points(2, cell="check_trade_off")
def test_trade_off(student):
    """You know how batch, mini-batch and stochastic descent differ."""
    wrong = {
        "a": Option("minibatch-updates-once", "Mini-batch descent updates after every batch, many times in one pass."),
        "c": Option("sgd-divides-by-m", "An SGD step is the gradient on one row, at full size. Nothing divides by m."),
        "d": Option("sgd-settles-exactly", "At a fixed rate each row keeps pulling its own way, so SGD never rests."),
    }
    choice(student["trade_off"], right="b", wrong=wrong)


@points(2, cell="check_remedies")
def test_remedies(student):
    """You know two remedies for a cost that falls very slowly."""
    wrong = {
        "a": Option(
            "stuck-in-local-minimum", "This cost has no local minimum to be stuck in, and it is still falling."
        ),
        "c": Option("lower-the-rate", "A lower rate cures a cost that rises. It makes a slow descent slower."),
        "e": Option("tighten-the-tolerance", "The tolerance says when to stop. It makes no step any longer."),
    }
    choice(student["remedies"], right="bd", neutral="f", wrong=wrong)


@points(2, cell="check_why_scale")
def test_why_scale(student):
    """You know why scaling the features helps."""
    wrong = {
        "b": Option("scaling-avoids-local-optima", "The cost is one bowl before scaling and after. Its shape changes."),
        "c": Option("scaling-makes-steps-cheaper", "A step takes the same arithmetic. You need fewer steps."),
        "d": Option("scaling-fixes-singularity", "Columns that depend on each other still do so after scaling."),
    }
    choice(student["why_scale"], right="a", wrong=wrong)
