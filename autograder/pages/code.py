"""Shows code, coloured and with its faulty lines marked."""

import functools

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.model.result import Question, faulty_lines

LONGEST = 30_000  # characters of one answer on a page
LONGEST_COLOURED = 10_000
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


@functools.lru_cache(4096)
def highlighted(code: str, marked: tuple[int, ...] = ()) -> Markup:
    """Colour code. If some of its lines are to be marked, all of them get their numbers."""
    is_short = len(code) <= LONGEST_COLOURED
    coloured = pygments.highlight(code, _LEXER, _FORMATTER) if is_short else str(escape(shortened(code)))
    if not marked:
        return Markup(coloured)
    lines = enumerate(coloured.removesuffix("\n").split("\n"), 1)
    tagged = ((("mark" if number in marked else "span"), line) for number, line in lines)
    return Markup("".join(f'<{tag} class="line">{line}\n</{tag}>' for tag, line in tagged))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}\n[cut: the rest is in the notebook]"


def marked_lines(question: Question) -> tuple[int, ...]:
    """The faulty lines of the answer as it is shown, which may be several cells in one."""
    return faulty_lines(question.answer, [fault for fault in question.faults if not fault.elsewhere])
