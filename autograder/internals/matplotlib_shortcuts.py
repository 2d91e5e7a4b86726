"""Shortcuts that keep matplotlib from doing the same work again. None of them changes a pixel."""

import copy
import functools
import operator
import os
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axis import Axis, XAxis, XTick, YAxis, YTick
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cbook import CallbackRegistry
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

Method = Callable[..., Any]
PARTS_OF_A_TICK = ("tick1line", "tick2line", "gridline", "label1", "label2")
PROPERTIES_OF_A_LAYOUT = operator.attrgetter(
    "figure.dpi",
    "_text",
    "_horizontalalignment",
    "_verticalalignment",
    "_multialignment",
    "_linespacing",
    "_rotation_mode",
    "_usetex",
    "_parse_math",
)
TEXT_SETTINGS = [name for name in matplotlib.rcParams if name.startswith(("font.", "text.", "mathtext."))]
MOST_TEXTS = 5000  # that are remembered


@functools.cache
def install() -> None:
    """Put the shortcuts into matplotlib, for the rest of this process and for its forks."""
    _wrap(Axis, "get_major_ticks", functools.partial(_copying_ticks, "majorTicks"))
    _wrap(Axis, "get_minor_ticks", functools.partial(_copying_ticks, "minorTicks"))
    _wrap(Axis, "draw", _placing_ticks_once)
    _wrap(RendererAgg, "get_text_width_height_descent", _remembering_sizes)
    _wrap(Text, "_get_layout", _remembering_layouts)
    _wrap(MathTextParser, "parse", _remembering_formulas)


def _wrap(cls: type, name: str, wrapper: Callable[[Method], Method]) -> None:
    method = getattr(cls, name)
    setattr(cls, name, functools.wraps(method)(wrapper(method)))


# Ticks


def _copying_ticks(attribute: str, get_ticks: Method) -> Method:
    """When an axis needs several more ticks, build one and copy it. Building takes ten times as long."""

    def wrapped(axis: Axis, numticks: int | None = None) -> Any:
        ticks = getattr(axis, attribute)
        if numticks is not None and numticks > len(ticks) + 1 and type(axis) in (XAxis, YAxis):
            model = get_ticks(axis, len(ticks) + 1)[-1]
            if type(model) in (XTick, YTick):
                ticks.extend(_copy_of_tick(model) for _ in range(numticks - len(ticks)))
        return get_ticks(axis, numticks)

    return wrapped


def _copy_of_tick(tick: Any) -> Any:
    duplicate = _copy_of_artist(tick)
    for name in PARTS_OF_A_TICK:
        setattr(duplicate, name, _copy_of_artist(getattr(tick, name)))
    return duplicate


def _copy_of_artist(artist: Any) -> Any:
    """Copy a new tick or a part of one. The two share only what matplotlib replaces, and never changes in place."""
    members = dict(vars(artist))
    members["_callbacks"] = CallbackRegistry(signals=["pchanged"])
    if members["_sticky_edges"] is not None:
        members["_sticky_edges"] = type(artist.sticky_edges)(*map(list, artist.sticky_edges))
    if "_fontproperties" in members:
        members["_fontproperties"] = copy.copy(members["_fontproperties"])
    duplicate = object.__new__(type(artist))
    duplicate.__dict__ = members
    return duplicate


def _placing_ticks_once(draw: Method) -> Method:
    """While an axis is drawn, place and measure its ticks once. matplotlib does so again for its label and spine."""

    def wrapped(axis: Any, renderer: Any) -> Any:
        if type(axis) not in (XAxis, YAxis) or not axis.get_visible():
            return draw(axis, renderer)
        ticks = axis._update_ticks()
        boxes = axis._get_ticklabel_bboxes(ticks, renderer)
        axis._update_ticks, axis._get_ticklabel_bboxes = lambda: ticks, lambda *_, **__: boxes
        try:
            return draw(axis, renderer)
        finally:
            del axis._update_ticks, axis._get_ticklabel_bboxes

    return wrapped


# Text. matplotlib remembers its size and its layout only within one figure.


def _remembering_sizes(measure: Method) -> Method:
    sizes: dict[Any, Any] = {}

    def wrapped(renderer: RendererAgg, s: str, prop: Any, ismath: Any) -> Any:
        key = s, copy.copy(prop), ismath, renderer.dpi, _text_settings()
        size = sizes.get(key) or measure(renderer, s, prop, ismath)
        if len(sizes) < MOST_TEXTS:
            sizes[key] = size
        return size

    return wrapped


def _remembering_layouts(lay_out: Method) -> Method:
    layouts: dict[Any, Any] = {}

    def wrapped(text: Any, renderer: Any) -> Any:
        if type(text) is not Text or type(renderer) is not RendererAgg or text.get_wrap():
            return lay_out(text, renderer)
        properties = PROPERTIES_OF_A_LAYOUT(text)
        key = properties, copy.copy(text.get_fontproperties()), text.get_rotation(), renderer.dpi, _text_settings()
        layout = layouts.get(key) or lay_out(text, renderer)
        if len(layouts) < MOST_TEXTS:
            layouts[key] = layout
        return layout

    return wrapped


def _remembering_formulas(parse: Method) -> Method:
    formulas: dict[Any, tuple[Any, int]] = {}  # each with the process that laid it out

    def wrapped(parser: Any, s: str, dpi: float = 72, prop: Any = None, *, antialiased: bool | None = None) -> Any:
        is_smooth = matplotlib.rcParams["text.antialiased"] if antialiased is None else antialiased
        key = s, copy.copy(prop), dpi, is_smooth, parser._output_type, _text_settings()
        formula, process = formulas.get(key) or (parse(parser, s, dpi, prop, antialiased=antialiased), os.getpid())
        if len(formulas) < MOST_TEXTS:
            formulas[key] = formula, process
        if process != os.getpid() and hasattr(formula, "glyphs"):  # a font's open file does not survive a fork
            glyphs = [(font_manager.get_font(font.fname), *rest) for font, *rest in formula.glyphs]
            return formula._replace(glyphs=glyphs)
        return formula

    return wrapped


def _text_settings() -> tuple[Any, ...]:
    """Return everything besides a text's own properties that decides how it looks."""
    values = [dict.__getitem__(matplotlib.rcParams, name) for name in TEXT_SETTINGS]
    return len(font_manager.fontManager.ttflist), *[tuple(each) if type(each) is list else each for each in values]
