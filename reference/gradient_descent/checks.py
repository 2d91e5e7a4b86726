"""The hidden checks of the functions. Each docstring is a sentence that the student reads."""

import contextlib

import loop_mistakes
import mistakes
import numpy as np
import outcomes
import problems as p
import sampling_mistakes
import solution
from purity import require_unchanged

from autograder.check import (
    ANYTHING,
    Failure,
    Picture,
    expect,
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
    expect(student.compute_cost, like=solution.compute_cost, on=[*p.POINTS, *p.ODD, perfect], mistakes=mistakes.COST)
    expect(student.compute_cost, like=solution.compute_cost, on=p.SCALED, mistakes=mistakes.COST, atol=0)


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
    expect(student.normal_equation, like=solution.normal_equation, on=p.ODD_FITS, mistakes=mistakes.NORMAL, rtol=1e-3)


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
    expect(student.batch_gradient_descent, like=BATCH_THETA, on=p.ONE_STEP, mistakes=loop_mistakes.BATCH)


@points(3, cell="check_batch_gradient_descent")
def test_several_steps(student):
    """It takes the given number of steps, at the given rate, from the given start."""
    with pictured(student.batch_gradient_descent, solution.batch_gradient_descent, *p.SMALL, 0.07):
        expect(student.batch_gradient_descent, like=BATCH_THETA, on=p.FEW_STEPS, mistakes=loop_mistakes.BATCH)


@points(2, cell="check_batch_gradient_descent")
def test_history(student):
    """The history holds the cost at every step, in short and long runs alike."""
    probes = [*p.FEW_STEPS, *p.ONE_STEP, p.TO_THE_END, *p.ODD_RUNS]
    expect(student.batch_gradient_descent, like=outcomes.batch, on=probes, mistakes=loop_mistakes.BATCH)


def optimum(X, y, theta, learning_rate, n_iterations):
    return solution.normal_equation(X, y), ANYTHING


def require_descent(function):
    """Jumping to the optimum, or starting there, is no convergence."""
    X, y, _ = p.LONG
    near = same(function(*p.LONG, 1e-4, 1), (solution.normal_equation(X, y), ANYTHING), rtol=0.01)
    with naming(function, loop_mistakes.BATCH):
        require(not near, "One tiny step already ends at the optimum, so this is no descent.")
    expect(function, like=optimum, on=[p.TO_THE_END], mistakes=loop_mistakes.BATCH, rtol=1e-4)


@points(2, cell="check_batch_gradient_descent")
def test_converges(student):
    """At a good rate, it arrives at the solution of the normal equation."""
    with naming(student.batch_gradient_descent, loop_mistakes.BATCH):
        require_descent(student.batch_gradient_descent)


@points(1, cell="check_batch_gradient_descent")
def test_diverges(student):
    """The same loop diverges when the rate is above the stability limit."""
    with naming(student.batch_gradient_descent, loop_mistakes.BATCH):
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
    probes = [*p.SETTLING, p.SETTLED, p.TURNING, p.LAST_IS_SLOWEST]
    expect(student.descend_until_converged, like=outcomes.stopping, on=probes, mistakes=loop_mistakes.STOPPING)


@points(3, cell="check_descend_until_converged")
def test_stops_at_the_cap(student):
    """Only otherwise does it stop after max_iterations steps, also when it diverges."""
    probes = [*p.CAPPED, p.UNSTABLE, p.NEVER_SETTLED, p.SETTLED]  # so that a loop with no test at all earns nothing
    expect(student.descend_until_converged, like=outcomes.stopping, on=probes, mistakes=loop_mistakes.STOPPING)


# SGD and mini-batches. No check depends on the order of the rows, so none can fail by chance.

SGD_THETA, MINIBATCH_THETA = outcomes.theta_alone(outcomes.sgd), outcomes.theta_alone(outcomes.minibatch)


def require_every_row(function, catalogue):
    with naming(function, catalogue):
        require(
            not sampling_mistakes.leaves_the_exact_line(function), "Started on a line that fits exactly, it moves away."
        )
        require(not sampling_mistakes.misses_rows(function), "It does not use all the rows as it should.")


@points(3, cell="check_stochastic_gradient_descent")
def test_sgd_steps(student):
    """An epoch of SGD is m updates at the full rate."""
    function = student.stochastic_gradient_descent
    with pictured(function, solution.stochastic_gradient_descent, *p.ONE_BY_ONE[0][:4], p.rng()):
        expect(function, like=SGD_THETA, on=p.ONE_BY_ONE, mistakes=sampling_mistakes.SGD)
    expect(function, like=SGD_THETA, on=[(*run, p.rng()) for run in p.ODD_EPOCHS], mistakes=sampling_mistakes.SGD)


@points(3, cell="check_stochastic_gradient_descent")
def test_sgd_rows(student):
    """Each update uses one row with its own target, and every row gets its turn."""
    expect(student.stochastic_gradient_descent, like=SGD_THETA, on=p.THREE_ROWS, mistakes=sampling_mistakes.SGD)
    require_every_row(student.stochastic_gradient_descent, sampling_mistakes.SGD)


@points(2, cell="check_stochastic_gradient_descent")
def test_sgd_history(student):
    """The history holds one cost an epoch, taken on all the rows."""
    probes = p.ONE_BY_ONE + p.THREE_ROWS
    expect(student.stochastic_gradient_descent, like=outcomes.sgd, on=probes, mistakes=sampling_mistakes.SGD)


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_steps(student):
    """There is one update for each batch, averaged over its rows."""
    function = student.minibatch_gradient_descent
    with pictured(function, solution.minibatch_gradient_descent, *p.IN_BATCHES[0][:4], 4, p.rng()):
        expect(function, like=MINIBATCH_THETA, on=p.IN_BATCHES, mistakes=sampling_mistakes.MINIBATCH)
    probes = [(*run, len(run[1]) // 2, p.rng()) for run in p.ODD_EPOCHS]
    expect(function, like=MINIBATCH_THETA, on=probes, mistakes=sampling_mistakes.MINIBATCH)


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_rest(student):
    """A last, smaller batch is used too, and averaged over its own size."""
    expect(
        student.minibatch_gradient_descent, like=MINIBATCH_THETA, on=p.WITH_A_REST, mistakes=sampling_mistakes.MINIBATCH
    )


@points(2, cell="check_minibatch_gradient_descent")
def test_minibatch_rows(student):
    """Each row is used once an epoch, with its own target."""
    expect(
        student.minibatch_gradient_descent, like=MINIBATCH_THETA, on=p.FEW_BATCHES, mistakes=sampling_mistakes.MINIBATCH
    )
    require_every_row(student.minibatch_gradient_descent, sampling_mistakes.MINIBATCH)


@points(1, cell="check_minibatch_gradient_descent")
def test_minibatch_history(student):
    """The history holds one cost an epoch, taken on all the rows."""
    probes = p.IN_BATCHES + p.WITH_A_REST + p.FEW_BATCHES
    expect(student.minibatch_gradient_descent, like=outcomes.minibatch, on=probes, mistakes=sampling_mistakes.MINIBATCH)


# Scaling


@points(5, cell="check_standardize")
def test_standardize(student):
    """standardize gives each column mean 0 and spread 1, and returns the means and spreads that it used."""
    expect(student.standardize, like=outcomes.scaling, on=p.TABLES, mistakes=mistakes.SCALING)


@points(3, cell="check_predict")
def test_predict(student):
    """predict scales new rows as the training data was scaled, and applies theta."""
    expect(student.predict, like=solution.predict, on=p.NEWCOMERS, mistakes=mistakes.PREDICTION)


@points(3, cell="check_arguments", slips=(0,))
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
