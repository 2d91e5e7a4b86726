"""Every result that a loop may rightly return. With one part swapped, the same code describes a mistake."""

import itertools
import math

import numpy as np
from solution import compute_cost, compute_gradient

from autograder.check import ANYTHING, AnyOf


def history(costs):
    """`costs` runs from the start to the end. Students may record after each update, before it, or both ends."""
    return AnyOf(costs[1:], costs[:-1], costs)


def walk(X, y, theta, rate, steps, gradient=compute_gradient):
    path = [theta]
    for _ in range(steps):
        path.append(path[-1] - rate * gradient(X, y, path[-1]))
    return path


def batch(X, y, theta, learning_rate, n_iterations, gradient=compute_gradient, cost=compute_cost):
    path = walk(X, y, theta, learning_rate, n_iterations, gradient)
    return path[-1], history([cost(X, y, point) for point in path]) if cost else ANYTHING


def theta_alone(loop):
    """The same loop, with its history left out of the comparison."""

    def described(X, y, theta, learning_rate, *settings):
        return loop(X, y, theta, learning_rate, *settings, cost=None)

    described.__wrapped__ = loop  # so that feedback knows the parameters' names
    return described


def is_settled(X, y, old, new, tolerance):
    return np.abs(new - old).max() < tolerance


def stopping(X, y, theta, learning_rate, tolerance, max_iterations, gradient=compute_gradient, settled=is_settled):
    """The count may be off by one, and the last, tiny step may be left untaken."""
    for steps in range(1, max_iterations + 1):
        old, theta = theta, theta - learning_rate * gradient(X, y, theta)
        if settled(X, y, old, theta, tolerance):
            return AnyOf(theta, old), AnyOf(steps, steps - 1, steps + 1)
    return theta, AnyOf(max_iterations, max_iterations - 1, max_iterations + 1)


def single_rows(m):
    """The ways to go through an epoch of SGD, the plainest first."""
    yield [[row] for row in range(m)]
    yield from ([[row] for row in rows] for rows in itertools.product(range(m), repeat=m))


def batches(m, size):
    """The ways to go through an epoch of mini-batches: any order, and any sizes up to `size`."""
    yield [list(range(start, min(start + size, m))) for start in range(0, m, size)]
    for sizes in itertools.product(range(1, size + 1), repeat=math.ceil(m / size)):
        if sum(sizes) == m:
            cuts = list(itertools.pairwise(itertools.accumulate(sizes, initial=0)))
            splits = {tuple(tuple(sorted(order[a:b])) for a, b in cuts) for order in itertools.permutations(range(m))}
            yield from ([list(rows) for rows in split] for split in sorted(splits))


def epochs(X, y, theta, learning_rate, n_epochs, plans, gradient=compute_gradient, cost=compute_cost):
    """One epoch over a few different rows is followed in every order. Otherwise the first order stands for all."""
    every_order = n_epochs == 1 and len(y) <= 5 and np.ptp(X, axis=0).any()
    results = []
    for plan in itertools.islice(plans, None if every_order else 1):
        path = [theta]
        for _ in range(n_epochs):
            point = path[-1]
            for rows in plan:
                point = point - learning_rate * gradient(X[rows], y[rows], point)
            path.append(point)
        results.append((path[-1], history([cost(X, y, point) for point in path]) if cost else ANYTHING))
    return AnyOf(*results)


def sgd(X, y, theta, learning_rate, n_epochs, rng, **parts):
    return epochs(X, y, theta, learning_rate, n_epochs, single_rows(len(y)), **parts)


def minibatch(X, y, theta, learning_rate, n_epochs, batch_size, rng, **parts):
    return epochs(X, y, theta, learning_rate, n_epochs, batches(len(y), batch_size), **parts)


def scaling(features, centre=np.mean, spread=np.std, axes=(0, 0)):
    """With either ddof."""
    mean = centre(features, axis=axes[0])
    spreads = (spread(features, axis=axes[1], ddof=ddof) for ddof in (0, 1))
    return AnyOf(*(((features - mean) / std, mean, std) for std in spreads))
