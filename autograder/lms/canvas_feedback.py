"""Puts a page of feedback into the kind of file that the student handed in, since Canvas gives it that name."""

import io
import json
import posixpath
import re

from bs4 import BeautifulSoup, Tag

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
            lines = [line for part in _parts(page) for line in part.get_text().splitlines() if line.strip()]
            return "".join(f"# {line}\n" for line in lines).encode()
        case _:
            return None


def _as_notebook(page: bytes) -> bytes:
    """One Markdown cell for each part. There is no code to run, so the notebook needs no kernel and no trust."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": _in_one_line(part)} for part in _parts(page)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def _parts(page: bytes) -> list[Tag]:
    """The parts of the page, changed so that they can be read without its styles, which Jupyter drops."""
    soup = BeautifulSoup(page[page.index(b"<main>") :].decode(), "html.parser")
    for tag in list(soup.find_all()):
        classes = tag.get_attribute_list("class")
        if tag.name == "svg" or "meter" in classes:
            tag.extract()
        elif tag.name == "math":
            tag.replace_with(_as_plain_formula(tag))
        elif "line" in classes and tag.has_attr("data-number"):
            tag.insert(0, f"{tag['data-number']:>3}  ")
        elif "number" in classes:
            tag.insert(0, ": ")
        elif tag.name == "a" and str(tag.get("href")).startswith("#"):
            tag.unwrap()
    assert soup.main
    return list(soup.main.find_all(recursive=False))


def _as_plain_formula(tag: Tag) -> str:
    parts = [_as_plain_formula(part) for part in tag.find_all(recursive=False)] or [tag.get_text()]
    if signs := FORMULA_SIGNS.get(tag.name):
        return "".join(sign + part for sign, part in zip(signs, [*parts, ""], strict=False))
    if tag.name == "msqrt":
        return f"√({''.join(parts)})"
    return {"mtable": "; ", "mtr": ", "}.get(tag.name, "").join(parts)


def _in_one_line(part: Tag) -> str:
    """Markdown leaves a line of HTML alone. Jupyter would still look for formulas and code in it."""
    return re.sub(r"[\r\n$\\`]", lambda sign: f"&#{ord(sign[0])};", f"<div>{part}</div>")
