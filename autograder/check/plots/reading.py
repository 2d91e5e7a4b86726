"""Turns the kernel's untrusted description of figures into a Plot, and refuses one of any other form."""

import math
from typing import Any, TypeVar

import numpy as np

from autograder.check.compare import Numbers
from autograder.check.failure import Failure, require
from autograder.check.plots.axis import Axis
from autograder.check.plots.bars import Bars
from autograder.check.plots.matrix import Matrix
from autograder.check.plots.plot import Plot
from autograder.check.plots.series import Series

T = TypeVar("T")
Place = tuple[int, int, int, Axis, Axis]  # the fields of a Drawn


def read_plot(name: str, described: Any) -> Plot:
    """Build a Plot from the description of what the function `name` drew. Raises Failure."""
    try:
        plot = _plot([figure for figure in _list_of(dict, described) if _list_of(list, figure["panels"])])
    except (TypeError, ValueError, LookupError, OverflowError):
        raise Failure(f"What {name} drew could not be read.") from None
    require(plot.panel_count, f"{name} drew nothing. Draw with pyplot, as in plt.plot(...).", "no-plot")
    return plot


def _plot(figures: list[dict[str, Any]]) -> Plot:
    panels = [(number, panel) for number, figure in enumerate(figures) for panel in figure["panels"]]
    series, bars, matrices, x_axes, y_axes = [], [], [], [], []
    for panel_number, (figure_number, panel) in enumerate(panels):
        _insist(panel)
        for axes in _list_of(dict, panel):
            x_axes.append(_axis(axes["x"]))
            y_axes.append(_axis(axes["y"]))
            place = figure_number, panel_number, len(x_axes) - 1, x_axes[-1], y_axes[-1]
            series += [_series(place, *each) for each in _list_of(tuple, axes["series"])]
            bars += [_bars(place, each) for each in _list_of(dict, axes["bars"])]
            matrices += [_matrix(place, each) for each in _list_of(dict, axes["matrices"])]
    return Plot(
        series,
        bars,
        matrices,
        title=_first_text(figures, "title"),
        x_label=_first_text(figures, "x_label"),
        y_label=_first_text(figures, "y_label"),
        x_scale=_scale(x_axes),
        y_scale=_scale(y_axes),
        figure_count=len(figures),
        panel_count=len(panels),
    )


def _first_text(figures: list[dict[str, Any]], key: str) -> str:
    texts = [_of(str, figure[key]) for figure in figures]
    return next(filter(None, texts), "")


def _scale(axes: list[Axis]) -> str:
    """Return "log" if any of the axes is logarithmic, and else the scale of the first."""
    scales = [axis.scale for axis in axes]
    if "log" in scales or "symlog" in scales:
        return "log"
    return next(iter(scales), "")


def _axis(described: Any) -> Axis:
    ticks = _list_of(tuple, _of(dict, described)["ticks"])
    positions = np.array([_of(float, position) for position, _ in ticks])
    names = [_of(str, name) for _, name in ticks]
    periods = _table(described["periods"], columns=2)
    for each in (positions, *periods.T):
        _insist(np.isfinite(each).all() and _is_sorted(each))
    return Axis(_of(str, described["scale"]), positions, names, periods)


def _series(place: Place, points: Any, names: Any) -> Series:
    points = _table(points, columns=2)
    is_gap = np.isnan(points).any(axis=1)  # pandas pads a short column with these
    return Series(*place, points[~is_gap], _list_of(str, names))


def _bars(place: Place, described: dict[str, Any]) -> Bars:
    table = _table(described["table"], columns=4)
    positions, widths, bases, heights = table.T
    _insist(len(table) and np.isfinite(table).all() and _is_sorted(positions))
    horizontal = _one_of(described["orientation"], "vertical", "horizontal") == "horizontal"
    return Bars(*place, positions, widths, bases, heights, horizontal, _list_of(str, described["names"]))


def _matrix(place: Place, described: dict[str, Any]) -> Matrix:
    values = _floats(described["values"])
    rows, columns = map(_count, _of(tuple, described["size"]))
    block = _count(described["block"])
    _insist(block <= max(rows, columns))
    _insist(values.shape[:2] == (math.ceil(rows / block), math.ceil(columns / block)))
    _insist(values.shape[2:] in ((), (3,), (4,)))
    return Matrix(
        *place,
        values=values,
        size=(rows, columns),
        block=block,
        origin=_one_of(described["origin"], "upper", "lower"),
        row_labels=_list_of(str, described["row_labels"]),
        column_labels=_list_of(str, described["column_labels"]),
        may_be_flipped=_one_of(described["row_order"], "as given", "either") == "either",
    )


def _insist(condition: object) -> None:
    if not condition:
        raise ValueError("the description is malformed")


def _of(kind: type[T], value: Any) -> T:
    _insist(isinstance(value, kind))
    return value


def _list_of(kind: type[T], value: Any) -> list[T]:
    return [_of(kind, item) for item in _of(list, value)]


def _one_of(value: Any, *options: str) -> str:
    _insist(_of(str, value) in options)
    return value


def _count(value: Any) -> int:
    _insist(_of(float, value).is_integer() and value >= 1)
    return int(value)


def _floats(value: Any) -> Numbers:
    _insist(_of(np.ndarray, value).dtype == np.float64)
    return value


def _table(value: Any, columns: int) -> Numbers:
    _insist(_floats(value).shape[1:] == (columns,))
    return value


def _is_sorted(values: Numbers) -> bool:
    return bool((values[:-1] <= values[1:]).all())
