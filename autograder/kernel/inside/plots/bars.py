"""Finds the bars of a plot, drawn as rectangles or as an outline, and the sets that a reader would see in them."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.container import BarContainer
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle, StepPatch
from numpy.typing import NDArray

from autograder.kernel.inside.plots.legends import Entries, Look, look_of, names_of

Table = NDArray[np.float64]  # a row for each bar
POSITION, WIDTH, BASE, HEIGHT = range(4)


@dataclass(frozen=True)
class BarSet:
    """Some bars, such as those that one call drew."""

    orientation: str
    table: Table
    looks: list[Look]  # of each bar


def describe_bars(axes: Axes, entries: Entries) -> list[dict[str, Any]]:
    """Return each set of bars on these axes. A bar may be in several sets."""
    rectangles, outlines = list(_rectangles(axes)), list(_outlines(axes))
    described = {}
    for each in (*_sets(rectangles, entries), *_sets(outlines, entries), *_layers(outlines)):
        table = _piled(each.table)
        names = names_of(each.looks[0], entries) if len(set(each.looks)) == 1 else []
        key = each.orientation, table.tobytes(), *names
        described[key] = {"orientation": each.orientation, "table": table, "names": names}
    return list(described.values())


def _sets(all_calls: list[BarSet], entries: Entries) -> list[BarSet]:
    """Group the bars of each orientation by call, by look, and all together."""
    sets = []
    for orientation in ("vertical", "horizontal"):
        calls = [call for call in all_calls if call.orientation == orientation]
        if not calls:
            continue
        looks = [look for call in calls for look in call.looks]
        together = BarSet(orientation, np.concatenate([call.table for call in calls]), looks)
        if len(looks) > len(calls):  # else the chart was drawn a bar at a time
            sets += [call for call in calls if len(call.looks) > 1 or names_of(call.looks[0], entries)]
        if all(len(set(call.looks)) == len(call.looks) for call in calls):
            sets += _by_look(together)
        sets.append(together)
    return sets


def _by_look(bars: BarSet) -> list[BarSet]:
    """Split bars by their look, unless one bar has a look of its own: then the colours only decorate."""
    rows = defaultdict(list)
    for row, look in zip(bars.table, bars.looks, strict=True):
        rows[look].append(row)
    if min(map(len, rows.values())) == 1:
        return []
    return [BarSet(bars.orientation, np.array(each), [look] * len(each)) for look, each in rows.items()]


def _layers(outlines: list[BarSet]) -> list[BarSet]:
    """Measure each outline from the one just under it. A stack without fill shows nothing but the tops."""
    layers = []
    ordered = sorted(outlines, key=lambda call: float(_tops(call.table).sum()))
    for lower, upper in itertools.pairwise(ordered):
        if lower.orientation != upper.orientation:
            continue
        if not np.array_equal(lower.table[:, POSITION], upper.table[:, POSITION]):
            continue
        floor, tops = _tops(lower.table), _tops(upper.table)
        if (floor <= tops).all() and not np.array_equal(floor, upper.table[:, BASE]):
            layers.append(replace(upper, table=np.column_stack([upper.table[:, :BASE], floor, tops - floor])))
    return layers


def _tops(table: Table) -> NDArray[np.float64]:
    return table[:, BASE] + table[:, HEIGHT]


def _piled(table: Table) -> Table:
    """Sort bars along the axis, and join those in one place into the one bar that they look like."""
    table = table[np.argsort(table[:, POSITION])]
    gaps = np.diff(table[:, POSITION])
    starts = np.flatnonzero(gaps > 1e-6 * table[1:, WIDTH]) + 1
    if len(starts) == len(gaps):
        return table
    rows = []
    for pile in np.split(table, starts):
        height = _length(pile[pile[:, HEIGHT] > 0]) - _length(pile[pile[:, HEIGHT] < 0])
        rows.append((pile[0, POSITION], pile[:, WIDTH].max(), min(pile[:, BASE], key=abs), height))
    return np.array(rows)


def _length(pile: Table) -> float:
    return float(np.ptp([pile[:, BASE], _tops(pile)])) if len(pile) else 0.0


def _table(starts: Any, widths: Any, bases: Any, heights: Any) -> Table:
    """Put bars into a table. A bar without a value has the height 0."""
    table = np.column_stack([starts + widths / 2, np.abs(widths), np.broadcast_to(bases, len(starts)), heights])
    return np.nan_to_num(table.astype(float), posinf=0, neginf=0)


def _rectangles(axes: Axes) -> Iterator[BarSet]:
    """Find what `bar` drew, also on behalf of `hist`, pandas and seaborn."""
    for container in axes.containers:
        if not isinstance(container, BarContainer):
            continue
        bars = [bar for bar in container if isinstance(bar, Rectangle) and bar.get_visible() and bar.axes is axes]
        if not bars:
            continue
        boxes = np.array([(bar.get_x(), bar.get_width(), bar.get_y(), bar.get_height()) for bar in bars], float)
        x, width, y, height = boxes.T
        looks = [look_of(bar) for bar in bars]
        if container.orientation == "horizontal":
            yield BarSet("horizontal", _table(y, height, x, width), looks)
        else:
            yield BarSet("vertical", _table(x, width, y, height), looks)


def _outlines(axes: Axes) -> Iterator[BarSet]:
    """Find the bars that are drawn as one line or area with steps."""
    for artist in axes.get_children():
        if not artist.get_visible():
            continue
        if isinstance(artist, StepPatch) and len(artist.get_data()[0]):
            tops, edges, baseline = artist.get_data()
            bases = 0 if baseline is None else baseline
            table = _table(edges[:-1], np.diff(edges), bases, tops - bases)
            yield BarSet(artist.orientation, table, [look_of(artist)] * len(table))
            continue
        for corners in _paths(artist):
            readings = {"vertical": _steps(corners), "horizontal": _steps(corners[:, ::-1])}
            # A staircase can be read either way, but has fewer steps when it is read sideways.
            orientation, table = max(readings.items(), key=lambda reading: len(reading[1]))
            if len(table):
                yield BarSet(orientation, table, [look_of(artist)] * len(table))


def _paths(artist: Any) -> list[NDArray[np.float64]]:
    """Return the corners of each path of an artist that may have steps."""
    if isinstance(artist, Polygon) or (isinstance(artist, Line2D) and artist.get_drawstyle() != "default"):
        return [np.asarray(artist.get_path().vertices)]
    if isinstance(artist, PolyCollection) and len(artist.get_paths()) == 1:
        return [np.asarray(artist.get_paths()[0].vertices)]
    return []


def _steps(corners: NDArray[np.float64]) -> Table:
    """Read upright bars off a path that runs along their tops, and perhaps back along their bases, or the reverse."""
    none = np.empty((0, 4))
    if not np.isfinite(corners).all():
        return none
    x, y = corners[:-1].T
    run, rise = np.diff(corners, axis=0).T
    if ((run != 0) & (rise != 0)).any():
        return none
    there, back = np.flatnonzero(run > 0), np.flatnonzero(run < 0)[::-1]
    if not len(back):
        return _table(x[there], run[there], 0, y[there])
    if not np.array_equal(x[there], corners[back + 1, 0]):
        return none
    bases, tops = sorted((y[there], y[back]), key=lambda side: float(np.abs(side).sum()))
    return _table(x[there], run[there], bases, tops - bases)
