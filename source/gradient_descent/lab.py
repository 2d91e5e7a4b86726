"""Data sets, tables and pictures for the assignment. Nothing to edit."""

import hashlib
from pathlib import Path

import edition
import numpy as np
from coursekit import cost_map, flat, line_cost, show_curves, with_ones

__all__ = ["flat", "show_curves", "with_ones"]

SWEEP = tuple(map(edition.rate, (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)))
RATES = tuple(sorted((*SWEEP, edition.rate(0.005), edition.rate(0.9))))
POWERS_OF_TEN = tuple(edition.rate(10.0**-power) for power in range(10))  # each is a tenth of the one before


def tidy_id(student_id):
    return str(student_id).strip().lower()


def my_data(student_id):
    """100 points near a line that depends on the id. Returns x and y."""
    prefix = f"{edition.DATA_SEED}:" if edition.DATA_SEED else ""
    seed = hashlib.sha256(f"{prefix}{tidy_id(student_id)}".encode()).digest()[:4]
    generator = np.random.RandomState(int.from_bytes(seed, "big"))  # the same numbers in every version of NumPy
    width, intercept, slope = generator.uniform((1.6, 5, 1), (2.35, 9, 3))
    x = generator.permutation(np.arange(100) + generator.rand(100)) * width / 100
    return x, intercept + slope * x + 0.8 * generator.randn(100)


def penguins():
    """Body mass (g) and bill depth (mm) of 342 penguins, and their flipper lengths (mm).

    Data (CC0): Gorman, Williams and Fraser (2014), Palmer Station LTER; packaged by Horst, Hill and Gorman.
    """
    table = np.genfromtxt(Path(__file__).with_name("penguins.csv"), delimiter=",", skip_header=1, usecols=(5, 3, 4))
    table = table[~np.isnan(table).any(axis=1)]
    return table[:, :2], table[:, 2]


def show_cost(cost):
    cost = flat(cost)[0]
    return f"{cost:.4g}" if np.isfinite(cost) else "overflow"


def show_paths(x, y, paths):
    """Paths over the contours of the cost: all the way, and close up at the end."""
    import matplotlib.pyplot as plt

    slope, intercept = np.polyfit(x, y, 1)
    figure, (whole, close) = plt.subplots(1, 2, figsize=(10, 4))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.13, top=0.85)
    labels = ("intercept", "slope")
    cost_map(line_cost(x, y), (-0.5, intercept + 2), (-0.5, slope + 4), paths, labels, whole)
    ends = {f"_{name}": path[len(path) // 2 :] for name, path in paths.items()}
    cost_map(line_cost(x, y), (intercept - 0.5, intercept + 0.5), (slope - 0.5, slope + 0.5), ends, labels, close)
    for axes, title in ((whole, "From (0, 0): one dot an epoch"), (close, "The second half, close up")):
        axes.plot(intercept, slope, "k*", markersize=11, zorder=4)
        axes.set_title(title, pad=24)
    plt.show()
