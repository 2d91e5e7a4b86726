"""Figures in the kernel: shown inline, and described as data for the checks."""

import contextlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from autograder.internals import matplotlib_shortcuts
from autograder.internals.ipython import on_matplotlib_magic
from autograder.internals.matplotlib import only_new_figures, replace_windows_by_inline
from autograder.kernel.inside.pictures import as_png
from autograder.kernel.inside.plots.description import describe_figure, limit_matrices

USUAL_EXPONENTS = (-8, 13)
PYPLOT_FUNCTIONS = {name: value for name, value in vars(pyplot).items() if inspect.isfunction(value)}


@matplotlib.rc_context({"interactive": False})  # or the first cell would take the figure for its own
def warm_up() -> None:
    """Fill matplotlib's caches of fonts and signatures, and typeset the usual labels of a logarithmic axis."""
    figure, (left, right) = pyplot.subplots(1, 2)
    left.semilogy([1, 10], "o--", label="line")
    left.set_yticks(10.0 ** np.arange(*USUAL_EXPONENTS))
    left.minorticks_off()
    left.legend()
    right.contour(np.eye(3))
    right.scatter([0], [0])
    right.set(title="title", xlabel="x", ylabel="y")
    as_png(figure)
    pyplot.close(figure)


def show_inline(shell: InteractiveShell) -> None:
    """Make figures land in the notebook, also if it asks for windows."""
    matplotlib_shortcuts.install()
    on_matplotlib_magic(shell, replace_windows_by_inline(shell))
    shell.display_formatter.formatters["image/png"].for_type(Figure, as_png)  # type: ignore[union-attr]


@dataclass(frozen=True)
class Drawing:
    """The figures of one call."""

    opened: list[Figure]
    shown: dict[Figure, dict[str, Any]]  # as each was at `plt.show`: a student never sees what is added later


@contextlib.contextmanager
def held() -> Iterator[Drawing]:
    """Keep the figures drawn in this block out of the notebook, and collect them for `describe`."""
    shown: dict[Figure, dict[str, Any]] = {}

    def on_show(figure: Figure) -> None:
        with contextlib.suppress(Exception):  # not the student's error; `describe` meets it again, if it is called
            shown[figure] = describe_figure(figure)

    _restore_pyplot()
    with only_new_figures(on_show) as opened:
        yield Drawing(opened, shown)


def _restore_pyplot() -> None:
    """Undo assignments such as `plt.xlabel = "step"`, which would break every later plot. A wrapper stays."""
    names = vars(pyplot)
    for name, function in PYPLOT_FUNCTIONS.items():
        if not callable(names.get(name)):
            names[name] = function


def are_open() -> bool:
    return bool(pyplot.get_fignums())


def describe(drawing: Drawing, returned: Any) -> list[dict[str, Any]]:
    """Describe each figure that a call drew with pyplot or returned, as values that can cross the wire."""
    figures = dict.fromkeys([*drawing.opened, *_figures_in(returned)])
    return limit_matrices([drawing.shown.get(figure) or describe_figure(figure) for figure in figures])


def _figures_in(value: Any) -> list[Figure]:
    """Find the figures that a value is, is part of, or holds."""
    if isinstance(value, Figure):
        return [value]
    if isinstance(value, Artist):
        return _figures_in(value.figure)
    if isinstance(value, dict):
        return _figures_in(list(value.values()))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _figures_in(value.tolist())
    if isinstance(value, list | tuple):
        return [figure for item in value for figure in _figures_in(item)]
    return []
