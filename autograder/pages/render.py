"""Renders self-contained pages. Templates escape everything, and the pages forbid scripts besides."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.formats.dates import duration
from autograder.formats.markdown import with_code_spans
from autograder.formats.text import as_text
from autograder.model.result import Picture

LONGEST = 10_000  # characters of one answer on a page
WIDTH, HEIGHT = 300, 150


@functools.lru_cache(4096)
def highlighted(code: str, marked: tuple[int, ...] = ()) -> Markup:
    """Colour code. If some of its lines are to be marked, all of them get their numbers."""
    coloured = pygments.highlight(shortened(code), _LEXER, _FORMATTER)
    if not marked:
        return Markup(coloured)
    lines = enumerate(coloured.removesuffix("\n").split("\n"), 1)
    tagged = ((("mark" if number in marked else "span"), line) for number, line in lines)
    return Markup("".join(f'<{tag} class="line">{line}\n</{tag}>' for tag, line in tagged))


@functools.lru_cache(4096)
def ticked(text: str) -> Markup:
    """Set what stands between backticks as code."""
    return Markup(with_code_spans(text))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}\n[cut: the rest is in the notebook]"


@dataclass(frozen=True)
class Curves:
    yours: str  # the points of an SVG polyline
    expected: str
    logarithmic: bool


def curves(picture: Picture) -> Curves:
    """Both curves on one scale, logarithmic if they span more than three powers of ten."""
    series = [list(enumerate(values)) for values in (picture.yours, picture.expected)]
    heights = [y for points in series for _, y in points] or [0]
    logarithmic = min(heights) > 0 and max(heights) > 1000 * min(heights)
    scale = math.log if logarithmic else float
    low, span = scale(min(heights)), scale(max(heights)) - scale(min(heights)) or 1
    steps = max(len(picture.yours), len(picture.expected), 2) - 1
    yours, expected = (
        " ".join(f"{WIDTH * i / steps:.1f},{HEIGHT * (1 - (scale(y) - low) / span):.1f}" for i, y in points)
        for points in series
    )
    return Curves(yours, expected, logarithmic)


_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
environment = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.filters |= {
    "number": lambda number: as_text(round(number, 2)),
    "highlighted": highlighted,
    "shortened": shortened,
    "ticked": ticked,
    "curves": curves,
    "duration": duration,
}


def render(template: str, **values: Any) -> bytes:
    return environment.get_template(template).render(**values).encode(errors="replace")
