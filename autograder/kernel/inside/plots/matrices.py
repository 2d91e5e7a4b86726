"""Finds the images and the heatmaps of a plot."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyQuadMesh, QuadMesh
from numpy.typing import NDArray

from autograder.internals.matplotlib import mesh_values
from autograder.kernel.inside.plots.ticks import named_ticks
from autograder.kernel.shrinking import block_means

Edges = NDArray[np.float64]


def describe_matrices(axes: Axes) -> list[dict[str, Any]]:
    """Describe each matrix on these axes. Its values are still matplotlib's own array, until `shrink` is called."""
    described = []
    for values, x_edges, y_edges in _grids(axes):
        rows_ascend = y_edges[0] < y_edges[-1]
        first_row_on_top = rows_ascend == axes.yaxis_inverted()
        has_numbers = axes.axison and len(axes.get_yticks()) > 0 and not named_ticks(axes.yaxis)
        # Students flip a matrix so that its rows count up the y axis, or down the page if that axis has no numbers.
        may_be_flipped = not rows_ascend if has_numbers else not first_row_on_top
        described.append(
            {
                "values": values,
                "origin": "upper" if first_row_on_top else "lower",
                "row_order": "either" if may_be_flipped else "as given",
                "row_labels": _labels(axes.yaxis, y_edges),
                "column_labels": _labels(axes.xaxis, x_edges),
            }
        )
    return described


def _grids(axes: Axes) -> Iterator[tuple[Any, Edges, Edges]]:
    """Find the values of each image and mesh, with the edges of its columns and of its rows."""
    for image in axes.images:
        values = image.get_array()
        if image.get_visible() and values is not None and values.size:
            left, right, first, last = image.get_extent()
            if image.origin == "upper":
                first, last = last, first
            yield values, np.linspace(left, right, values.shape[1] + 1), np.linspace(first, last, len(values) + 1)
    for mesh in axes.collections:
        if not isinstance(mesh, QuadMesh | PolyQuadMesh) or not mesh.get_visible():
            continue
        values, corners = mesh_values(mesh), np.asarray(mesh.get_coordinates())
        if values is not None and values.size:
            if values.ndim == 1:
                values = values.reshape(len(corners) - 1, -1)
            yield values, corners[0, :, 0], corners[:, 0, 1]


def _labels(axis: Axis, edges: Edges) -> list[str]:
    """Return the name of each row or column, or an empty list if the axis has no named ticks."""
    ticks = named_ticks(axis)
    if not ticks:
        return []
    centres = (edges[:-1] + edges[1:]) / 2
    names = {int(np.abs(centres - position).argmin()): text for position, text in ticks}
    return [names.get(i, "") for i in range(len(centres))]


def shrink(matrix: dict[str, Any], most_numbers: int) -> None:
    """Replace the values of a described matrix by at most so many floats. Colours get the range from 0 to 1."""
    values = matrix["values"]
    rows, columns = values.shape[:2]
    most_cells = max(1, most_numbers // values[0, 0].size)
    side = 1
    while math.ceil(rows / side) * math.ceil(columns / side) > most_cells:
        side += 1
    means = block_means(values, side)
    if values.ndim == 3 and values.dtype.kind in "iu":
        means /= 255
    matrix.update(values=means, size=(float(rows), float(columns)), block=float(side))
