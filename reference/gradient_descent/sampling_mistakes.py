"""Named mistakes in SGD and mini-batch descent."""

import math

import numpy as np
import outcomes
import problems as p
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP
from loop_mistakes import add_common
from mistakes import add, of_errors
from solution import compute_gradient, normal_equation

from autograder.check import ANYTHING, Mistakes, numbers, same

SGD = Mistakes("stochastic_gradient_descent", on=[*p.ONE_BY_ONE, *p.THREE_ROWS])
MINIBATCH = Mistakes("minibatch_gradient_descent", on=[*p.IN_BATCHES, *p.WITH_A_REST, *p.FEW_BATCHES])

# Over one row, a sum is a mean.
add_common(SGD, outcomes.sgd, without=("not-averaged", "no-factor-2+not-averaged"))
add_common(MINIBATCH, outcomes.minibatch)


def planned(plans, **parts):
    """SGD or mini-batch descent with other epochs. `plans` takes m, and for mini-batches their size."""
    return lambda X, y, theta, rate, n, *rest: outcomes.epochs(X, y, theta, rate, n, plans(len(y), *rest[:-1]), **parts)


def scaled_by(loop, divisor):
    """Each update's sum is divided by divisor(m, batch size), and not by its own number of rows."""

    def described(X, y, theta, rate, n, *rest):
        by = divisor(len(y), *rest[:-1])
        return loop(X, y, theta, rate, n, *rest, gradient=of_errors(lambda X, e, m: 2 * e @ X / by))

    return described


def unpaired(X, y, theta, rate, n, *rest):
    return (outcomes.minibatch if len(rest) > 1 else outcomes.sgd)(X, np.roll(y, 1), theta, rate, n, *rest)


def steps_rightly(function, **parts):
    """On equal rows, where neither the order nor the pairing of rows can matter."""
    is_sgd = function.name == SGD.function
    loop, probes = (outcomes.sgd, p.ONE_BY_ONE) if is_sgd else (outcomes.minibatch, p.IN_BATCHES + p.WITH_A_REST)
    return all(same(function(*probe), loop(*probe, **parts)) for probe in probes)


def settings(function):
    return (p.rng(),) if function.name == SGD.function else (4, p.rng())


def leaves_the_exact_line(function):
    X, y, _ = p.EXACT
    exact = normal_equation(X, y)
    return not same(function(X, y, exact, 0.03, 3, *settings(function)), (exact, ANYTHING))


def row_weights(function, m, n_epochs, *rest):
    """Each row's weight in all the updates: 1 for a step of its own, 1/4 for a place in a batch of four."""
    result = function(*p.tagged(m), n_epochs, *rest)
    theta = numbers(result[0]) if isinstance(result, tuple | list) and result else None
    return theta[1:] / (2 * p.TINY_RATE) if theta is not None and theta.shape == (m + 1,) else np.full(m, np.nan)


def misses_rows(function):
    """Drawing with replacement, SGD misses one of 6 rows in 360 draws less than once in 10**27."""
    if function.name == SGD.function:
        return not (row_weights(function, 6, 60, p.rng()) > 0.01).all()
    return not np.allclose(row_weights(function, 24, 3, 4, p.rng()), 3 / 4, rtol=1e-3)


def updates(X, y, theta, rate, n_epochs, *rest):
    batch_size = rest[0] if len(rest) > 1 else 1  # SGD has only the generator here
    return n_epochs * math.ceil(len(y) / batch_size)


def records_every_update(function):
    probe = p.ONE_BY_ONE[0] if function.name == SGD.function else p.IN_BATCHES[0]
    costs = numbers(function(*probe)[1])
    return costs is not None and costs.size - updates(*probe) in (0, 1)


for catalogue, loop in ((SGD, outcomes.sgd), (MINIBATCH, outcomes.minibatch)):
    add(catalogue, "still-batch", UNDONE_OR_SLIP, planned(lambda m, size=1: [[list(range(m))]], cost=None))
    add(
        catalogue,
        "still-batch",
        UNDONE_OR_SLIP,
        planned(lambda m, size=1: [[list(range(m))] * math.ceil(m / size)], cost=None),
    )
    add(catalogue, "divided-by-full-m", SLIP, scaled_by(loop, lambda m, size=1: m))
    add(
        catalogue,
        "shuffled-separately",
        IDEA_OR_SLIP,
        unpaired,
        sign=lambda f: steps_rightly(f) and leaves_the_exact_line(f),
    )
    catalogue.add(
        "rows-missed",
        "Some rows are never used." if catalogue is SGD else "An epoch should use each row once; yours skips some.",
        planned(lambda m, size=1: [[[0] * len(rows) for rows in next(outcomes.batches(m, size))]]),
        **IDEA_OR_SLIP,
        sign=lambda f: steps_rightly(f) and not leaves_the_exact_line(f) and misses_rows(f),
    )
    catalogue.add(
        "cost-per-update",
        "The history holds a cost for every update. Record one an epoch, outside the inner loop.",
        lambda *arguments, loop=loop: (loop(*arguments).options[0][0], np.ones(updates(*arguments))),
        **SLIP,
        sign=lambda f: steps_rightly(f, cost=None) and records_every_update(f),
    )


def first_only(plans):
    return lambda *shape: (plan[:1] for plan in plans(*shape))


def full_batches(m, size):
    return ([rows for rows in plan if len(rows) == size] for plan in outcomes.batches(m, size))


def with_an_empty_batch(m, size):
    return ([*plan, []] if m % size == 0 else plan for plan in outcomes.batches(m, size))


add(SGD, "one-update", IDEA_OR_SLIP, planned(first_only(outcomes.single_rows)))
add(MINIBATCH, "one-update", IDEA_OR_SLIP, planned(first_only(outcomes.batches)))
add(MINIBATCH, "last-batch-dropped", SLIP, planned(full_batches, cost=None))
add(MINIBATCH, "nominal-batch-size", SLIP, scaled_by(outcomes.minibatch, lambda m, size: size))
for gradient in (compute_gradient, of_errors(lambda X, e, m: 2 * e @ X / m)):  # it raises, or gives NaN
    MINIBATCH.add(
        "empty-batch",
        "When the batch size divides m, do you make one more batch, with no rows in it?",
        planned(with_an_empty_batch, gradient=gradient, cost=None),
        **SLIP,
    )
