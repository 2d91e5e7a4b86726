"""What the notebooks of this course share: the voice of the self-checks, and a map of a cost. Nothing to edit."""

import copy
import functools

import numpy as np


class NotYet(AssertionError):
    """A self-check found something to mend."""

    def _render_traceback_(self):
        """Jupyter shows this in the place of a traceback."""
        return [f"Not yet. {self}"]


def self_check(check):
    """Make a function a self-check, which ends by saying what passing it means."""

    @functools.wraps(check)
    def run(*answers):
        with np.errstate(all="ignore"):
            print(check(*answers) or "Passed on a small example. Hidden checks will try other data and other sizes.")

    return run


EARLIER = "If an earlier self-check fails, mend that first: this function may be right."
FORMAT_ONLY = "The form of your answer is fine. Whether it is right is for the hidden checks to say."


def need(condition, hint):
    if not condition:
        raise NotYet(hint)


def call(function, *arguments):
    """Call the student's function on copies, and see that it leaves them alone."""
    given = copy.deepcopy(arguments)
    try:
        result = function(*given)
    except NotImplementedError:
        raise NotYet("Write your code, and delete the line `raise NotImplementedError()`.") from None
    except ValueError as error:
        if not any(word in str(error) for word in ("broadcast", "mismatch", "aligned")):
            raise
        shapes = ", ".join(str(each.shape) for each in arguments if isinstance(each, np.ndarray))
        raise NotYet(
            f"Two arrays do not fit together ({str(error).strip()}). This check passes arrays of shapes {shapes}. "
            "Use the function's own arguments, not the notebook's variables, and print shapes to see where it goes."
        ) from None
    for before, after in zip(arguments, given, strict=True):
        if isinstance(before, np.ndarray):
            need(
                before.shape == after.shape and (before == after).all(),
                "Your function changes an array that it was given. `a -= b` and `a[i] = b` write into the "
                "caller's array: work on a copy, or write `a = a - b`.",
            )
    return result


def parts(result, names):
    """The results of a function that returns several."""
    count = len(names.split(","))
    need(isinstance(result, (tuple, list)) and len(result) == count, f"End the function with `return {names}`.")
    return result


def as_array(value):
    need(value is not None, "Your function returns nothing. Is there a `return` at its end?")
    try:
        return np.squeeze(np.asarray(value, dtype=float))
    except (TypeError, ValueError):
        raise NotYet(f"Expected numbers, and got {str(value)[:80]}.") from None


def is_near(value, expected):
    value, expected = as_array(value), as_array(expected)
    return value.shape == expected.shape and np.allclose(value, expected, rtol=1e-4, atol=1e-6)


def compare(what, value, right, wrong=(), advice="Work the first step out on paper, and compare."):
    """`right` lists the values that pass; `wrong` pairs a value with the hint for it."""
    if any(is_near(value, each) for each in right):
        return
    for each, hint in wrong:
        need(not is_near(value, each), hint)
    value, shape = as_array(value), as_array(right[0]).shape
    wanted = f"have shape {shape}" if shape else "be one number"
    need(value.shape == shape, f"{what} has shape {value.shape} on the example, and should {wanted}.")
    raise NotYet(f"{what} is {np.round(value, 4)} on the example, which is not right. {advice}")


def drawn(function, *arguments):
    """The axes that the function draws on. The figure is not shown."""
    import matplotlib.pyplot as plt

    show, close, before = plt.show, plt.close, set(plt.get_fignums())
    plt.show = lambda *args, **kwargs: plt.figure()  # what comes after it is another figure
    plt.close = lambda *args, **kwargs: None
    try:
        call(function, *arguments)
        found = [axes for number in set(plt.get_fignums()) - before for axes in plt.figure(number).axes]
    finally:
        plt.show, plt.close = show, close
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
    need(found, "Nothing was drawn. Use plt.plot and its relatives.")
    need(found[0].get_xlabel() and found[0].get_ylabel(), "Label both axes, with plt.xlabel and plt.ylabel.")
    return found[0]


def has_legend(axes):
    return any(len(legend.get_texts()) > 1 for legend in [axes.get_legend(), *axes.figure.legends] if legend)


def is_number(value):
    return isinstance(value, (int, float, np.number)) and not isinstance(value, bool)


@self_check
def letters(answer, offered, count=1):
    """The form of an answer to a choice question."""
    chosen = [letter for letter in "".join(map(str, answer)).lower().replace(" and ", "") if letter.isalpha()]
    example = f'"{offered[-1]}"' if count == 1 else f'"{offered[-2]}, {offered[-1]}"'
    need(
        len(set(chosen)) == count and set(chosen) <= set(offered),
        f"Choose {count} of the letters {', '.join(offered)}, and write your choice in quotes, like {example}.",
    )
    return FORMAT_ONLY


def with_ones(features):
    """The features, after a column of ones."""
    return np.column_stack([np.ones(len(features)), features])


def flat(values):
    """Numbers as a plain one-dimensional array, whichever way they were packed."""
    return np.asarray(values, dtype=float).ravel()


def show_curves(curves, x_label="step", y_label="cost"):
    """Named curves, on a logarithmic axis."""
    import matplotlib.pyplot as plt

    for name, values in curves.items():
        plt.plot(flat(values), label=name)
    plt.gca().set(xlabel=x_label, ylabel=y_label, yscale="log")
    plt.legend(loc="upper right")
    plt.show()


def cost_map(cost, across, up, paths, labels=("first parameter", "second parameter"), axes=None):
    """Draw the contours of cost(a, b), which must take arrays, and over them some named paths of points."""
    import matplotlib.pyplot as plt

    axes = axes or plt.subplots(figsize=(6.4, 4.4))[1]
    a, b = np.meshgrid(np.linspace(*across, 70), np.linspace(*up, 70))
    heights = cost(a, b)
    levels = heights.min() + np.ptp(heights) * np.linspace(0.04, 1, 14) ** 2.5
    axes.contour(a, b, heights, levels, colors="0.75", linewidths=0.8, linestyles="solid")
    for name, path in paths.items():
        path = np.array([np.ravel(point) for point in path], dtype=float)
        (line,) = axes.plot(*path.T, ".-", markersize=4, linewidth=1, label=name)
        axes.plot(*path[-1], "o", color=line.get_color(), markeredgecolor="black", zorder=3)
    axes.set(xlim=across, ylim=up, xlabel=labels[0], ylabel=labels[1])
    if any(not name.startswith("_") for name in paths):
        axes.legend(loc="upper right")
    return axes


def line_cost(x, y):
    """The height of the bowl over (intercept, slope), for drawing only: from the data's means and spreads."""
    (xx, xy), (_, yy) = np.cov(x, y, bias=True)
    return lambda a, b: (a + b * x.mean() - y.mean()) ** 2 + b * b * xx - 2 * b * xy + yy


def lecture_data():
    """The 100 points of the lecture, and its starting guess."""
    generator = np.random.RandomState(42)
    x = 2 * generator.rand(100)
    return x, 4 + 3 * x + generator.randn(100), generator.randn(2)
