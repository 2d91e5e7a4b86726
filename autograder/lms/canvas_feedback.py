"""Puts a page of feedback into the kind of file that the student handed in, since Canvas gives it that name."""

import io
import json
import posixpath
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from autograder.formats.archive import write_zip

# Jupyter drops the tags of MathML, so signs are put around the parts of each: before, between and after them.
FORMULA_SIGNS = {
    "mfrac": ("(", ")/(", ")"),
    "msup": ("", "^(", ")"),
    "mover": ("", "^(", ")"),
    "msub": ("", "_(", ")"),
    "munder": ("", "_(", ")"),
    "msubsup": ("", "_(", ")^(", ")"),
    "munderover": ("", "_(", ")^(", ")"),
    "mroot": ("(", ")^(1/", ")"),
}


def as_file_named(name: str, page: bytes) -> bytes | None:
    """The page as a file that opens under this name; None if there is no such form."""
    match posixpath.splitext(name)[1].lower():
        case ".html" | ".htm":
            return page
        case ".ipynb":
            return _as_notebook(page)
        case ".zip":
            write_zip(archive := io.BytesIO(), [("feedback.html", page)])
            return archive.getvalue()
        case ".py" | ".txt" | ".md":
            return "".join(f"# {line}\n" for part in _parts(page) for line in _text_lines(part)).encode()
        case _:
            return None


def _as_notebook(page: bytes) -> bytes:
    """One Markdown cell for each part. There is no code to run, so the notebook needs no kernel and no trust."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": _in_one_line(part)} for part in _parts(page)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def _text_lines(part: LexborNode) -> list[str]:
    """The lines of a part as plain text. Only code keeps its indentation."""
    for fact in part.css("dd"):
        _begin_with(fact, ": ")
    code = set()
    for block in part.css("pre"):
        block.insert_before("\n")
        code.update(block.text().splitlines())
    # A number stays on the line of its label. The pattern takes each gap whole, so that it is read only once.
    lines = re.sub(r"\n[ \n]*(: )?", lambda gap: gap[1] or gap[0], part.text()).splitlines()
    return [line if line in code else line.strip() for line in lines if line.strip()]


def _parts(page: bytes) -> list[LexborNode]:
    """The parts of the page, changed so that they can be read without its styles, which Jupyter drops."""
    main = LexborHTMLParser(page).css("main")[0]
    for drawing in main.css("svg, .meter"):
        drawing.decompose()
    for formula in main.css("math"):
        formula.replace_with(_as_plain_formula(formula))
    for line in main.css(".line[data-number]"):
        _begin_with(line, f"{line.attributes['data-number'] or '':>3}  ")
    for number in main.css(".number"):
        _begin_with(number, ": ")
    for link in main.css("a[href^='#']"):
        link.unwrap()
    return _elements_in(main)


def _elements_in(tag: LexborNode) -> list[LexborNode]:
    return [child for child in tag.iter() if child.is_element_node]


def _begin_with(tag: LexborNode, text: str) -> None:
    if tag.first_child:
        tag.first_child.insert_before(text)


def _as_plain_formula(tag: LexborNode) -> str:
    name = tag.tag or ""
    parts = [_as_plain_formula(part) for part in _elements_in(tag)] or [tag.text()]
    if signs := FORMULA_SIGNS.get(name):
        return "".join(sign + part for sign, part in zip(signs, [*parts, ""], strict=False))
    if name == "msqrt":
        return f"√({''.join(parts)})"
    return {"mtable": "; ", "mtr": ", "}.get(name, "").join(parts)


def _in_one_line(part: LexborNode) -> str:
    """Markdown leaves a line of HTML alone. Jupyter would still look for formulas and code in it."""
    return re.sub(r"[\r\n$\\`]", lambda sign: f"&#{ord(sign[0])};", f"<div>{part.html}</div>")
