"""Shows code, coloured and with its faulty lines marked."""

import functools

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.model.result import Marked, Question, faulty_lines

LONGEST = 30_000  # characters of one answer on a page
LONGEST_COLOURED = 10_000
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


@functools.lru_cache(4096)
def highlighted(code: str, marked: Marked = ()) -> Markup:
    """Colour code. If lines are to be marked, their cells are numbered as the feedback numbers them."""
    is_short = len(code) <= LONGEST_COLOURED
    coloured = pygments.highlight(code, _LEXER, _FORMATTER) if is_short else str(escape(shortened(code)))
    if not marked:
        return Markup(coloured)
    starts, tagged = sorted(place - number for place, number in marked), []
    for place, line in enumerate(coloured.removesuffix("\n").split("\n"), 1):
        tag = "mark" if place in dict(marked) else "span"
        number = next((place - start for start in reversed(starts) if start < place), "")
        tagged.append(f'<{tag} class="line" data-number="{number}">{line}\n</{tag}>')
    return Markup("".join(tagged))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}\n[The text is cut here. The rest is in the notebook.]"


def marked_lines(question: Question) -> Marked:
    """The faulty lines of the answer as it is shown, which may be several cells in one."""
    return faulty_lines(question.answer, [fault for fault in question.faults if not fault.elsewhere])
