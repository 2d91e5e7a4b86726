"""The set-up cell of a one-file notebook: how it is written, and how it is taken out of a submission again.

The cell holds the text of `unpack.py`, and calls it with a zip of the handed-out files. All of that is one string,
which runs in a namespace of its own. So the cell defines no name that an answer could come to need, code formatters
leave it alone, and it is known by its text whatever becomes of its id and metadata.

Notebooks of earlier releases are still handed in, so the title, the opening and the closing must never change.
"""

import base64
import functools
import io
import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path

from autograder.formats.archive import write_zip
from autograder.model.assignment import Files
from autograder.model.cells import Cell

TITLE = '# @title Run this cell first. It writes the files that this notebook needs. { display-mode: "form" }'
BEGINS = "# The set-up begins here. Grading skips it, so put none of your work inside."
ENDS = "# The set-up ends here."
# A formatter may change the quotes and break the lines around the string, and a student may comment out every line.
GAP = r"[\s#]{0,40}"
OPENING = re.compile(rf"""exec\({GAP}r?(?:'''|\"\"\"){re.escape(BEGINS)}""")
CLOSING = re.compile(rf"""{re.escape(ENDS)}(?:'''|\"\"\"),{GAP}\{{\}},?{GAP}\)""")
TITLE_LINE = re.compile(r"[# ]*# ?@title\b")
ARCHIVE = 'COURSE_FILES = "UEsD'  # a zip begins with these letters in Base64


def setup_cell(files: Files, editable: Iterable[str]) -> Cell:
    """Make a collapsed cell that writes these files. Students may change those that are `editable`."""
    write_zip(archive := io.BytesIO(), sorted(files.items()))
    to_hand_in = json.dumps(sorted(files.keys() & set(editable)), ensure_ascii=False)
    to_hand_in = to_hand_in.replace("'", r"\x27")  # quotes in a name could end the string
    lines = [
        TITLE,
        f"exec(r'''{BEGINS}",
        _program(),
        f'COURSE_FILES = "{base64.b64encode(archive.getvalue()).decode()}"',
        f"unpack(COURSE_FILES, {to_hand_in})",
        f"{ENDS}''', {{}})",
    ]
    return {
        "cell_type": "code",
        "id": "autograder-set-up",
        "metadata": {"cellView": "form", "jupyter": {"source_hidden": True}},  # for Colab, and for JupyterLab
        "source": "\n".join(lines),
        "outputs": [],
        "execution_count": None,
    }


def holds_setup(text: str) -> bool:
    """Tell whether a text holds a set-up, or a part of one."""
    return any(part in text for part in (TITLE, BEGINS, ENDS, ARCHIVE))


def without_setup(source: str) -> str:
    """Return the text of a cell less every set-up in it. What a student typed above or below a set-up is kept."""
    if not holds_setup(source):
        return source
    before, *starts = OPENING.split(source.replace("\r\n", "\n"))
    pieces = [_without_end_of_setup(before)]
    for start in starts:
        closing = CLOSING.search(start)
        pieces.append(start[closing.end() :] if closing else _without_start_of_setup(start))
    lines = "\n".join(piece.strip("\n") for piece in pieces if piece.strip("# \n")).split("\n")
    kept = [line for line in lines if not TITLE_LINE.match(line) and ARCHIVE not in line]
    return "\n".join(kept).strip("\n") if any(line.strip("# \t") for line in kept) else ""


def _without_start_of_setup(text: str) -> str:
    """Drop the set-up's lines from the top of a text. Its end was deleted, or split off into another cell."""
    return "\n".join(itertools.dropwhile(_is_line_of_setup, text.split("\n")))


def _without_end_of_setup(text: str) -> str:
    """If a text holds the end of a set-up with no beginning, drop that end and the set-up's lines above it."""
    closing = CLOSING.search(text)
    if closing is None:
        return text
    above = list(itertools.dropwhile(_is_line_of_setup, reversed(text[: closing.start()].split("\n"))))
    return "\n".join(reversed(above)) + text[closing.end() :]


def _is_line_of_setup(line: str) -> bool:
    bare = line.lstrip("# ").rstrip()
    return bare in _program_lines() or bare.startswith((ARCHIVE, "unpack(COURSE_FILES"))


@functools.cache
def _program() -> str:
    return Path(__file__).with_name("unpack.py").read_text(encoding="utf-8")


@functools.cache
def _program_lines() -> set[str]:
    return {line.lstrip("# ") for line in _program().split("\n")}
