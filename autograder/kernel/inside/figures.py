"""Figures in the kernel: inline, drawn once, and described as data for the checks."""

import base64
import contextlib
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import print_figure
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D
from PIL import Image

from autograder.internals.ipython import on_matplotlib_magic
from autograder.internals.matplotlib import INLINE, only_new_figures, replace_windows_by_inline


def warm_up() -> None:
    """Fill matplotlib's caches of fonts, signatures and typeset numbers."""
    pyplot.switch_backend(INLINE)
    figure, (left, right) = pyplot.subplots(1, 2)
    left.semilogy([1e-3, 1e3], "o--", label="line")
    left.legend()
    right.contour(np.eye(3))
    right.scatter([0], [0])
    right.set(title="title", xlabel="x", ylabel="y")
    as_png(figure)
    pyplot.close(figure)


def as_png(figure: Figure) -> str | None:
    """Draw a figure as a PNG in base64, or return None for an empty one.

    IPython draws every figure twice to crop it. Only one that spills over its edge needs that.
    """
    if not figure.axes and not figure.lines:
        return None
    canvas = figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    if any((edge != pixels[0, 0]).any() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])):
        return print_figure(figure, base64=True)
    png = io.BytesIO()
    image = Image.fromarray(pixels)
    if pixels[0, 0, 3] == 255:  # an opaque background
        image = image.convert("RGB")
    image.save(png, "png", compress_level=1)
    return base64.b64encode(png.getbuffer()).decode()


def show_inline(shell: InteractiveShell) -> None:
    """Make figures land in the notebook, also if it asks for windows."""
    on_matplotlib_magic(shell, replace_windows_by_inline(shell))
    shell.display_formatter.formatters["image/png"].for_type(Figure, as_png)  # type: ignore[union-attr]


@contextlib.contextmanager
def held() -> Iterator[list[Axes]]:
    """Keep the figures drawn in this block from being shown or closed. Afterwards, the list has their axes."""
    axes: list[Axes] = []
    with only_new_figures():
        yield axes
        for number in pyplot.get_fignums():
            axes += pyplot.figure(number).axes


def describe(axes: Axes) -> dict[str, Any]:
    """Return the data and the words of one plot, as values that can cross the wire."""
    series: list[tuple[Any, Artist]] = [(_points(line), line) for line in axes.lines if line.get_visible()]
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            series.append((collection.get_offsets(), collection))
        elif isinstance(collection, LineCollection):
            series += [(segment, collection) for segment in collection.get_segments()]
    legends = [each for each in (axes.get_legend(), *axes.figure.legends) if each and each.get_visible()]
    entries = [
        (_look(handle), text.get_text())
        for each in legends
        for handle, text in zip(each.legend_handles, each.texts, strict=False)
    ]
    return {
        "series": [(np.asarray(points, float), _names(_look(artist), entries)) for points, artist in series],
        "x_label": axes.get_xlabel() or axes.figure.get_supxlabel(),
        "y_label": axes.get_ylabel() or axes.figure.get_supylabel(),
        "y_scale": axes.get_yscale(),
    }


def _points(line: Line2D) -> Any:
    if not isinstance(line, AxLine):
        return line.get_xydata()
    x, y = line.get_xy1() or (0, 0)
    slope = line.get_slope()
    if slope is None:
        return [(x, y), line.get_xy2()]
    return [(x, y), (x + 1, y + slope)]


Look = tuple[str, tuple[Any, ...]]


def _look(artist: Any) -> Look:
    """Return the colour and the style by which a reader finds a series in a legend."""
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color()), (artist.get_linestyle(), artist.get_marker())
    colours = to_rgba_array(artist.get_edgecolor() if isinstance(artist, LineCollection) else artist.get_facecolor())
    return to_hex(colours[0]) if len(colours) else "", (type(artist),)


def _names(look: Look, entries: list[tuple[Look, str]]) -> list[str]:
    """Return the legend entries that look like a series. One that was made by hand may match in colour alone."""
    same = [text for other, text in entries if other == look]
    return same or [text for (colour, style), text in entries if colour == look[0] and style != (PathCollection,)]
