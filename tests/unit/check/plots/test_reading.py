import copy
import random

import numpy as np
import pytest
from matplotlib.figure import Figure

from autograder.check import Failure
from autograder.check.plots import read_plot
from autograder.kernel.inside import figures
from tests.unit.check.plots.drawing import data

NEVER_VALID = [None, True, 7, {1}, object(), {"a": 1}, [None], np.array([1j]), np.zeros((1, 1, 1, 1))]
SOMETIMES_VALID = [
    *("", "log", "2024-13", "nan", 0.0, -1.0, 1e308, np.nan, np.inf, [], {}, (), [[]], ["a"], (1.0, "a"), (1e300, 1.0)),
    *(np.full(shape, fill) for shape in ((), (0, 2), (0, 4), (2, 2), (3, 4), (3, 3)) for fill in (0, 1e308, np.nan)),
]


@pytest.fixture(scope="module")
def description():
    figure = Figure()
    left, middle, right = figure.subplots(1, 3)
    left.bar(data["names"], data["heights"], label="bars")
    left.twinx().plot(data["more"])
    left.legend()
    data["wide"].set_index(data["days"]).plot(ax=middle)
    right.imshow(data["matrix"])
    right.set_xticks(range(3), data["names"])
    with figures.held() as drawing:
        return figures.describe(drawing, figure)


def slots(value):
    """Yield each container within a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def spoiled(description, chance, replacements):
    description = copy.deepcopy(description)
    container, key = chance.choice(list(slots(description)))
    replacement = chance.choice(replacements)
    if isinstance(container[key], tuple) and chance.random() < 0.7:
        parts = list(container[key])
        parts[chance.randrange(len(parts))] = replacement
        replacement = tuple(parts)
    container[key] = replacement
    return description


def test_a_description_holds_only_plain_values(description):
    for container, key in slots(description):
        parts = container[key] if isinstance(container[key], tuple) else [container[key]]
        assert {type(part) for part in parts} <= {dict, list, str, float, np.ndarray}


def test_a_malformed_description_fails_the_check(description):
    chance = random.Random(0)
    for forged in (*NEVER_VALID, *(spoiled(description, chance, NEVER_VALID) for _ in range(600))):
        with pytest.raises(Failure, match="could not be read"):
            read_plot("f", forged)


@pytest.mark.filterwarnings("error")
def test_a_description_that_is_read_can_be_asked_anything(description):
    chance = random.Random(0)
    for _ in range(600):
        try:
            plot = read_plot("f", spoiled(description, chance, SOMETIMES_VALID))
        except Failure:
            continue
        for labels in (None, data["names"], data["days"], [0, 1, 2]):
            plot.shows([9, 8, 7], labels)
            plot.shows_bars([9, 8, 7], labels)
        plot.shows_bars([9, 0, 0, 8, 7])
        plot.shows_line(1, 2)
        plot.shows_matrix(np.eye(3))
        assert all(len(bars.labels) in (0, len(bars.heights)) for bars in plot.bars)
