"""What we rely on in matplotlib and matplotlib-inline beyond their documented interfaces."""

import contextlib
import os
import sys
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends import BackendFilter, backend_registry
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from numpy.typing import NDArray

INLINE = "module://matplotlib_inline.backend_inline"


def replace_windows_by_inline(shell: Any) -> Callable[[str | None], None]:
    """Show figures in this IPython shell's outputs, also when the code asks for a backend with windows or widgets.

    Backends that only write files work as usual. Returns the function that carries out `%matplotlib NAME`.
    """
    from matplotlib_inline.backend_inline import InlineBackend, configure_inline_support

    without_windows = backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)
    switch = pyplot.switch_backend

    def switch_backend(name: Any, *_: Any, **__: Any) -> None:
        switch(name if str(name).lower() in without_windows else INLINE)

    def magic(name: str | None) -> None:
        switch_backend(name)
        InlineBackend.instance().close_figures = name in (None, "inline")  # a window stays open from cell to cell

    os.environ["MPLBACKEND"] = INLINE  # as ipykernel sets it
    switch(INLINE)
    matplotlib.interactive(True)
    configure_inline_support(shell, INLINE)
    matplotlib.use = pyplot.switch_backend = switch_backend  # type: ignore[assignment]
    return magic


class _OpenFigures(OrderedDict[int, Any]):
    """Stands in for pyplot's table of open figures, and remembers each figure that was ever in it."""

    def __init__(self) -> None:
        super().__init__()
        self.opened: list[Figure] = []

    def __setitem__(self, number: int, manager: Any) -> None:
        super().__setitem__(number, manager)
        if manager.canvas.figure not in self.opened:
            self.opened.append(manager.canvas.figure)


@contextlib.contextmanager
def only_new_figures(on_show: Callable[[Figure], None]) -> Iterator[list[Figure]]:
    """Hide the open figures within the block, and list those that pyplot opens there, also if they are closed again.

    `plt.show` closes the figures if it would do so in the notebook, and hands each to `on_show` in place of drawing it.
    """
    from matplotlib_inline.config import InlineBackend

    def show(*_: Any, **__: Any) -> None:
        if InlineBackend.instance().close_figures:
            for manager in Gcf.get_all_fig_managers():
                on_show(manager.canvas.figure)
            Gcf.destroy_all()

    real_show, earlier, table = pyplot.show, Gcf.figs, _OpenFigures()
    pyplot.show, Gcf.figs = show, table
    try:
        yield table.opened
    finally:
        Gcf.destroy_all()
        pyplot.show, Gcf.figs = real_show, earlier


def is_colour_bar(axes: Axes) -> bool:
    """Tell whether these axes hold a colour bar."""
    return hasattr(axes, "_colorbar")


def twins(axes: Axes) -> list[Axes]:
    """Return these axes and all that `twinx` and `twiny` have laid over or under them."""
    return axes._twinned_axes.get_siblings(axes)  # type: ignore[attr-defined]


def mesh_values(mesh: Collection) -> Any:
    """Return the array of a mesh with its masked cells, which `pcolor`'s own method drops in matplotlib 3.9."""
    return Collection.get_array(mesh)


def counts_periods(axis: Axis) -> bool:
    """Tell whether pandas has drawn dates on this axis, which it then counts in periods such as months."""
    return "pandas" in sys.modules and hasattr(axis.get_major_formatter(), "freq")


def period_starts(axis: Axis, positions: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """Return the time at which each position begins, on an axis that counts periods."""
    unit = axis.get_major_formatter().freq.base  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):  # periods of business days are deprecated
        periods = sys.modules["pandas"].PeriodIndex.from_ordinals(positions.astype(np.int64), freq=unit)
        return np.asarray(periods.start_time)
