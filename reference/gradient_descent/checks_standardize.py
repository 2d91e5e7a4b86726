"""standardize."""

from functools import partial
from typing import Any

import numpy as np
from credit import IDEA_OR_SLIP, SLIP, Credit
from mistakes import HINTS, Formula
from solution import Array
from streams import stream

from autograder.check import AnyOf, Mistakes, Student, expect


def uneven_table(m: int, n: int) -> Array:
    """Make features whose columns differ much in scale."""
    return stream(f"table of {m} by {n}").normal(50, 9, (m, n)) * np.geomspace(0.1, 80, n)


UNEVEN = [uneven_table(7, 3), uneven_table(30, 2), uneven_table(4, 4), uneven_table(6, 1)]
NEGATIVE = stream("negative table").normal(-1, 0.3, (3, 5))
FLAGS_AND_AN_OUTLIER = np.column_stack(
    [np.arange(20) % 3 == 0, np.append(stream("column with an outlier").rand(19), 50), stream("plain column").rand(20)]
)
TABLES = [(table,) for table in (*UNEVEN, NEGATIVE, FLAGS_AND_AN_OUTLIER)]


def accepted(features: Array, spread: Formula = np.std, axes: tuple[Any, Any] = (0, 0)) -> AnyOf:
    """Scale with either ddof."""
    mean = np.mean(features, axis=axes[0])
    spreads = (spread(features, axis=axes[1], ddof=ddof) for ddof in (0, 1))
    return AnyOf(*(((features - mean) / std, mean, std) for std in spreads))


def by_row(features: Array, ddof: int = 0) -> tuple[Array, Array, Array]:
    mean, std = features.mean(axis=1), features.std(axis=1, ddof=ddof)
    return (features - mean[:, None]) / std[:, None], mean, std


def scaled_by(formula: Formula) -> Formula:
    """Make a function that returns the right means and spreads, and uses them wrongly."""
    return lambda f: AnyOf(*((formula(f, mean, std), mean, std) for _, mean, std in accepted(f).options))


HINTS = HINTS | {
    "wrong-axis": "The result is scaled row by row. A feature is a column: take the mean and spread down the columns.",
    "not-centred": "The scaled features still hold their mean. Do you subtract it?",
    "not-divided": "The scaled features are only centred. Do you divide by the standard deviation?",
}
MISTAKES = Mistakes("standardize", on=TABLES)
WRONG: list[tuple[str, Credit, Formula]] = [
    ("no-axis", SLIP, partial(accepted, axes=(None, None))),
    ("no-axis", SLIP, partial(accepted, axes=(0, None))),
    ("no-axis", SLIP, partial(accepted, axes=(None, 0))),
    ("wrong-axis", SLIP, by_row),
    ("wrong-axis", SLIP, partial(by_row, ddof=1)),
    ("wrong-axis", SLIP, partial(accepted, axes=(1, 1))),
    ("variance-for-std", SLIP, partial(accepted, spread=np.var)),
    ("variance-for-std", SLIP, scaled_by(lambda f, mean, std: (f - mean) / std**2)),
    ("not-centred", IDEA_OR_SLIP, scaled_by(lambda f, mean, std: f / std)),
    ("not-divided", IDEA_OR_SLIP, scaled_by(lambda f, mean, std: f - mean)),
]
for name, credit, wrong in WRONG:
    MISTAKES.add(name, HINTS[name], wrong, **credit)


def test_standardize(student: Student) -> None:
    """standardize gives each column mean 0 and spread 1, and returns the means and spreads that it used."""
    expect(student.standardize, like=accepted, on=TABLES, mistakes=MISTAKES)
