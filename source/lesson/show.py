"""The pictures of the lesson. Slopes are measured here, not derived: deriving them is the assignment."""

import edition
import matplotlib.pyplot as plt
import numpy as np
from coursekit import cost_map, lecture_data, legend_above, line_cost, show_curves


def _cost_on(inputs, targets):
    """The cost of a line on some data, in this course's convention."""
    mean_squared_error = line_cost(inputs, targets)
    return lambda intercept, slope: edition.COST_FACTOR * mean_squared_error(intercept, slope)


x, y, START = lecture_data()
cost = _cost_on(x, y)
BEST = np.polyfit(x, y, 1)[::-1]
LABELS = ("intercept", "slope")


def _feel_and_step(height, point, rate):
    """Feel the ground a little to each side of the point, and step downhill."""
    slopes = [(height(*(point + h)) - height(*(point - h))) / (2 * h.sum()) for h in 1e-4 * np.eye(len(point))]
    return point - rate * np.array(slopes)


def walk(height, start, rate, steps):
    path = [np.array(start, dtype=float, ndmin=1)]
    for _ in range(steps):
        path.append(_feel_and_step(height, path[-1], rate))
    return np.array(path)


def _panels(count, height=3.6):
    return plt.subplots(1, count, figsize=(min(5 * count, 12), height), layout="constrained")[1]


def _fit(axes, lines):
    axes.scatter(x, y, s=10, color="0.6")
    for name, (intercept, slope) in lines.items():
        axes.plot([0, 2], [intercept, intercept + 2 * slope], label=name)
    axes.set(xlabel="x", ylabel="y", ylim=(0, 13))
    legend_above(axes)


def _map(axes, paths):
    cost_map(cost, (-1, 8), (-0.5, 7), paths, LABELS, axes).plot(*BEST, "k*", markersize=11, zorder=4)


def guesses(*lines):
    """Each (intercept, slope) as a line through the data, and as a point on the map of the cost."""
    left, right = _panels(2)
    named = {f"({a:g}, {b:g}): cost {cost(a, b):.2f}": (a, b) for a, b in lines}
    _fit(left, named)
    _map(right, {f"_{name}": [line] for name, line in named.items()})
    plt.show()


def on_curves(runs, reach=(-2, 8)):
    """For each title, a function of one parameter and the points that a descent visited on it."""
    grid = np.linspace(*reach, 300)
    for axes, (title, (height, path)) in zip(np.atleast_1d(_panels(len(runs), 3.2)), runs.items(), strict=True):
        path = np.ravel(path)
        axes.plot(grid, height(grid), color="0.6")
        axes.set(xlim=reach, ylim=axes.get_ylim(), xlabel="w", ylabel="cost", title=title)
        axes.plot(path, height(path), "o-", markersize=4, linewidth=1)
        axes.plot(path[0], height(path[0]), "ks", fillstyle="none", markersize=9)
    plt.show()


def descent(rate, steps=30):
    """One descent on the lecture data: the line, the path and the cost curve."""
    path = walk(cost, START, rate, steps)
    left, middle, right = _panels(3)
    _fit(left, {"start": path[0], f"after {steps} steps": path[-1]})
    _map(middle, {f"rate {rate:g}": path})
    right.semilogy(cost(*path.T))
    right.set(xlabel="step", ylabel="cost")
    plt.show()


def rate_slider():
    """A slider where ipywidgets is installed, and three fixed rates where it is not."""
    try:
        from ipywidgets import FloatSlider, interact
    except ImportError:
        for rate in (0.02, 0.4, 0.5):
            descent(edition.rate(rate))
    else:
        first, least, most = edition.rate(0.1), edition.rate(0.01), edition.rate(0.55)
        slider = FloatSlider(first, min=least, max=most, step=least, continuous_update=False)
        interact(lambda rate: descent(rate), rate=slider)


def _walk_in_batches(size, rate, epochs):
    generator, path = np.random.RandomState(0), [START]
    for _ in range(epochs):
        order = generator.permutation(len(x))
        for rows in np.split(order, range(size, len(x), size)):
            path.append(_feel_and_step(_cost_on(x[rows], y[rows]), path[-1], rate))
    return np.array(path)


def batch_sizes(*sizes, rate=None, epochs=10):
    """The same number of epochs with each batch size: the paths, and the cost against the data read."""
    rate = edition.rate(0.08) if rate is None else rate
    paths = {f"batch size {size}": _walk_in_batches(size, rate, epochs) for size in sorted(sizes)}
    left, right = _panels(2, 4)
    _map(left, paths)
    for name, path in paths.items():
        right.semilogy(np.linspace(0, epochs, len(path)), cost(*path.T), linewidth=1, label=name)
    right.set(xlabel="epoch", ylabel="cost on all the rows")
    legend_above(right)
    plt.show()


def units(stretch):
    """The same data with x in other units, and standardised. Each descent has a rate that is safe for it."""
    versions = {f"x times {stretch:g}": stretch * x, "x standardised": (x - x.mean()) / x.std()}
    for axes, (title, feature) in zip(_panels(2, 4), versions.items(), strict=True):
        height, (slope, intercept) = _cost_on(feature, y), np.polyfit(feature, y, 1)
        rate = edition.rate(0.8) / (1 + np.mean(feature**2))
        paths = {f"20 steps at rate {rate:.2g}": walk(height, (0, 0), rate, 20)}
        cost_map(height, (intercept - 8, intercept + 8), (slope - 6, slope + 6), paths, LABELS, axes)
        axes.plot(intercept, slope, "k*", markersize=11, zorder=4)
        axes.set_title(title, pad=24)
    plt.show()


def saddle(*starts):
    def height(a, b):
        return a**2 + (b**2 - 1) ** 2

    cost_map(height, (-2, 2), (-1.6, 1.6), {f"from {start}": walk(height, start, 0.05, 80) for start in starts})
    plt.show()


def chains(*factors):
    links = np.arange(31)
    show_curves({f"each link {factor:g}": factor**links for factor in factors}, "links", "size of the gradient")
