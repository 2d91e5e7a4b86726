"""Turns help texts and docstrings into Markdown."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence

EXAMPLE = "Example:\n"
BARE_OPTION = re.compile(r"(`[^`]*`)|(?<![\w-])(--[a-z][\w-]*)")
MANUAL_PAGE = re.compile(r"docs/([\w-]+\.md)")


def paragraphs(text: str) -> list[str]:
    """Return each paragraph as one line. Options become code, and a path such as docs/term.md becomes a link."""
    text = BARE_OPTION.sub(lambda match: match[1] or f"`{match[2]}`", inspect.cleandoc(text))
    text = MANUAL_PAGE.sub(r"[\1](\1)", text)
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph.strip()]


def one_line(text: str) -> str:
    return " ".join(paragraphs(text))


def with_example(docstring: str) -> list[str]:
    """Return the paragraphs of a docstring, and then the code that follows its line "Example:"."""
    prose, _, example = docstring.partition(EXAMPLE)
    if not example:
        return paragraphs(prose)
    return [*paragraphs(prose), "Example:", code(textwrap.dedent(example), "python")]


def code(text: str, language: str) -> str:
    return f"```{language}\n{text.strip()}\n```"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row(headings), "|---" * len(headings) + "|", *map(_row, rows)]
    return "\n".join(lines)


def link_to_heading(name: str) -> str:
    return f"[`{name}`](#{name.lower()})"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
