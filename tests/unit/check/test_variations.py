"""New probes keep what an exercise may assume of the author's."""

import numpy as np

from autograder.check.variations import MOST_NEARBY, nearby, size, smaller
from autograder.wire.copies import identity

RANDOM = np.random.default_rng(0)
FIT = (np.column_stack([np.ones(7), RANDOM.normal(size=(7, 2))]), RANDOM.normal(size=7), np.ones(3), 0.07, 4, len)


def test_a_fit_stays_a_fit():
    for X, y, theta, rate, steps, function in [*smaller(FIT), *nearby([FIT])]:
        assert X.shape == (len(y), len(theta))
        assert len(y) > len(theta) > 1
        assert (X[:, 0] == 1).all()
        assert (type(rate), type(steps), function) == (float, int, len)
        assert 0 < rate < 1 <= steps


def test_a_sorted_list_stays_sorted_and_a_count_stays_within_it():
    probes = [([-5, 1, 2, 7], 4), ([3, 4], 1)]
    for items, count in [*smaller(probes[0]), *nearby(probes)]:
        assert items == sorted(set(items))
        assert 1 <= count <= len(items)


def test_weights_with_an_intercept_follow_the_columns():
    probe = (RANDOM.normal(size=(6, 3)), RANDOM.normal(size=4))
    assert {(X.shape[1], len(theta)) for X, theta in smaller(probe)} == {(1, 2), (2, 3), (3, 4)}


def test_shrinking_ends():
    probe = FIT
    for _ in range(20):
        probe = next(smaller(probe), probe)
    assert not list(smaller(probe))
    assert size(probe) < size(FIT)


def test_nearby_probes_are_new_few_and_always_the_same():
    first, second = ([identity(each) for each in nearby([FIT])] for _ in range(2))
    assert first == second
    assert 10 < len({*first} - {identity(FIT)}) == len(first) <= MOST_NEARBY
