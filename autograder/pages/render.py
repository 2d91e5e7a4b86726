"""Renders self-contained pages. Templates escape everything, and the pages forbid scripts besides."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import jinja2
from markupsafe import Markup

from autograder.formats.dates import duration
from autograder.formats.markdown import with_code_spans
from autograder.formats.text import as_text, signed
from autograder.model.result import Picture
from autograder.pages.code import highlighted, shortened
from autograder.pages.prose import markdown

WIDTH, HEIGHT = 300, 150


@functools.lru_cache(4096)
def ticked(text: str) -> Markup:
    """Set what stands between backticks as code."""
    return Markup(with_code_spans(text))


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


environment = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.filters |= {
    "number": lambda number: as_text(round(number, 2) + 0.0),
    "signed": lambda number: signed(number + 0.0).replace("-", "\N{MINUS SIGN}"),
    "highlighted": highlighted,
    "markdown": functools.lru_cache(4096)(markdown),
    "shortened": shortened,
    "ticked": ticked,
    "curves": curves,
    "duration": duration,
}


def render(template: str, **values: Any) -> bytes:
    return environment.get_template(template).render(**values).encode(errors="replace")
