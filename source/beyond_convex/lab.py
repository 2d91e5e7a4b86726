"""Landscapes, data and pictures for the assignment. Nothing to edit."""

import numpy as np
from coursekit import cost_map, flat, legend_above, show_curves, with_ones

__all__ = ["flat", "show_curves"]


def hollows(point):
    """Two hollows side by side. The left one is the deeper."""
    a, b = point
    return (a**2 - 1) ** 2 + 0.3 * a + b**2


def hollows_gradient(point):
    a, b = point
    return np.array([4 * a * (a**2 - 1) + 0.3, 2 * b])


def mountain_pass(point):
    """Two equal hollows, one above the other, with a pass between them."""
    a, b = point
    return a**2 + (b**2 - 1) ** 2


def mountain_pass_gradient(point):
    a, b = point
    return np.array([2 * a, 4 * b * (b**2 - 1)])


def crater(point):
    """One hollow in a wide plain."""
    a, b = point
    return 1 - np.exp(-3 * (a**2 + b**2))


def crater_gradient(point):
    return 6 * flat(point) * (1 - crater(point))


def ravine(point):
    """A bowl that is fifty times as steep across as along."""
    a, b = point
    return 0.1 * a**2 + 5 * b**2


def ravine_gradient(point):
    return np.array([0.2, 10]) * point


def ripples(point):
    """A bowl with many dents. The deepest is in the middle."""
    a, b = point
    return 0.5 * (a**2 + b**2) + 2 - np.cos(4 * a) - np.cos(4 * b)


def ripples_gradient(point):
    return flat(point) + 4 * np.sin(4 * flat(point))


RUNS = {
    "A": (hollows, hollows_gradient, (1.6, 1.3)),
    "B": (mountain_pass, mountain_pass_gradient, (1.6, 0.0)),
    "C": (crater, crater_gradient, (1.4, 1.3)),
    "D": (hollows, hollows_gradient, (-0.1, 1.5)),
}


def noisy_gradient():
    """The gradient of a round bowl at (0, 0), blurred as one row's gradient is in SGD."""
    generator = np.random.RandomState(3)
    return lambda point: 2 * flat(point) + generator.randn(2)


def two_clouds():
    """Generated points of two classes that overlap. Returns X, with its ones, and y."""
    y = np.arange(120) % 2.0
    return with_ones(np.random.RandomState(5).randn(120, 2) + np.outer(y, [2.4, 1.6])), y


def show_paths(function, paths, reach=2.0, axes=None):
    return cost_map(lambda a, b: function((a, b)), (-reach, reach), (-reach, reach), paths, ("a", "b"), axes)


def show_runs(paths):
    import matplotlib.pyplot as plt

    figure, row = plt.subplots(1, len(paths), figsize=(12, 3.3), sharey=True)
    figure.subplots_adjust(left=0.06, right=0.98, bottom=0.17, wspace=0.1)
    for axes, (name, path) in zip(row, paths.items(), strict=True):
        function = RUNS[name][0]
        show_paths(function, {"_": path}, axes=axes).set_title(f"{name}: {function.__name__}")
        axes.label_outer()
    plt.show()


def show_boundary(X, y, theta):
    import matplotlib.pyplot as plt

    theta, ends = flat(theta), np.array([X[:, 1].min(), X[:, 1].max()])
    for label in (0, 1):
        plt.scatter(*X[y == label, 1:].T, s=16, label=f"class {label}")
    plt.ylim(plt.ylim())  # the points set the range, and the line does not
    plt.plot(ends, -(theta[0] + theta[1] * ends) / theta[2], "k", label="probability 1/2")
    plt.gca().set(xlabel="first feature", ylabel="second feature")
    legend_above(plt.gca())
    plt.show()
