"""Describes a figure: its words, and what each of its panels holds."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D

from autograder.internals.matplotlib import is_colour_bar, twins
from autograder.kernel.inside.plots.bars import describe_bars
from autograder.kernel.inside.plots.legends import Entries, legend_entries, look_of, names_of
from autograder.kernel.inside.plots.matrices import describe_matrices, shrink
from autograder.kernel.inside.plots.ticks import describe_axis

MOST_MATRIX_NUMBERS = 800_000  # in all; they fill half a message


def describe_figure(figure: Figure) -> dict[str, Any]:
    """Return the words of a figure and its panels. A panel is a list of twin axes on which something is drawn."""
    visible = [axes for axes in figure.axes if axes.get_visible() and not is_colour_bar(axes)]
    used = [axes for axes in visible if axes.has_data()]
    panels: dict[frozenset[Axes], list[dict[str, Any]]] = {}
    for axes in used:
        panels.setdefault(frozenset(twins(axes)), []).append(_describe_axes(axes))
    labelled = [*used, *visible]  # empty axes may carry the labels that several panels share
    parents = [figure, *(axes.figure for axes in used)]
    titles = [axes.get_title(side) for axes in labelled for side in ("center", "left", "right")]
    return {
        "title": _first([*(parent.get_suptitle() for parent in parents), *titles]),
        "x_label": _first([*(axes.get_xlabel() for axes in labelled), *(each.get_supxlabel() for each in parents)]),
        "y_label": _first([*(axes.get_ylabel() for axes in labelled), *(each.get_supylabel() for each in parents)]),
        "panels": list(panels.values()),
    }


def limit_matrices(figures: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Shrink the matrices of described figures, so that together they fit into a message. Return the figures."""
    all_axes = [axes for figure in figures for panel in figure["panels"] for axes in panel]
    matrices = sorted((each for axes in all_axes for each in axes["matrices"]), key=lambda each: each["values"].size)
    left = MOST_MATRIX_NUMBERS
    for done, matrix in enumerate(matrices):
        shrink(matrix, left // (len(matrices) - done))
        left -= matrix["values"].size
    return figures


def _first(texts: Iterable[str]) -> str:
    return next((text for text in texts if text.strip()), "")


def _describe_axes(axes: Axes) -> dict[str, Any]:
    entries = legend_entries(axes)
    return {
        "series": _describe_series(axes, entries),
        "bars": describe_bars(axes, entries),
        "matrices": describe_matrices(axes),
        "x": describe_axis(axes.xaxis),
        "y": describe_axis(axes.yaxis),
    }


def _describe_series(axes: Axes, entries: Entries) -> list[tuple[Any, list[str]]]:
    """Return the points of each line and of each set of dots, with its names in the legend."""
    series: list[tuple[Any, Artist]] = [(_points(line), line) for line in axes.lines]
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            series.append((collection.get_offsets(), collection))
        elif isinstance(collection, LineCollection):
            series += [(segment, collection) for segment in collection.get_segments()]
    return [
        (np.array(points, float).reshape(-1, 2), names_of(look_of(artist), entries))
        for points, artist in series
        if artist.get_visible()
    ]


def _points(line: Line2D) -> Any:
    if not isinstance(line, AxLine):
        return line.get_xydata()
    x, y = line.get_xy1() or (0, 0)
    slope = line.get_slope()
    if slope is None:
        return [(x, y), line.get_xy2()]
    return [(x, y), (x + 1, y + slope)]
