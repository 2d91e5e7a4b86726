"""Finds the entries of a legend that belong to something drawn, as a reader does: by its look."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.lines import Line2D

from autograder.internals.matplotlib import twins

Look = tuple[str, tuple[Any, ...]]
Entries = list[tuple[Look, str]]
DOTS = ("dots",)


def legend_entries(axes: Axes) -> Entries:
    """Return the look and the text of each entry in the legends of a panel and of its figure."""
    legends = [*(twin.get_legend() for twin in twins(axes) if twin is not axes), axes.get_legend()]
    entries = []
    for legend in (*legends, *axes.figure.legends):
        if legend and legend.get_visible():
            pairs = zip(legend.legend_handles, legend.texts, strict=False)
            entries += [(look_of(handle), text.get_text()) for handle, text in pairs if handle is not None]
    return entries


def look_of(artist: Any) -> Look:
    """Return the colour and the style of a line, a set of dots or an area."""
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color()), (artist.get_linestyle(), artist.get_marker())
    if isinstance(artist, LineCollection):
        return _first_colour(artist.get_edgecolor()), ("lines",)
    if isinstance(artist, PathCollection):
        return _first_colour(artist.get_facecolor()), DOTS
    is_filled = to_rgba_array(artist.get_facecolor())[:, 3].any()
    return _first_colour(artist.get_facecolor() if is_filled else artist.get_edgecolor()), ("area", artist.get_hatch())


def _first_colour(colours: Any) -> str:
    rows = to_rgba_array(colours)
    return to_hex(rows[0]) if len(rows) else ""


def names_of(look: Look, entries: Entries) -> list[str]:
    """Return the entries that have this look. One that was made by hand may match in colour alone."""
    same = [text for other, text in entries if other == look]
    return same or [text for (colour, style), text in entries if colour == look[0] and style != DOTS]
