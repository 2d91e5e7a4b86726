"""Writes the values of a course's edition.py into a source notebook, and reads which edition a notebook is of.

In the source, `edition.NAME` and `edition.function(...)` are ordinary Python, so it runs in JupyterLab as it is.
"""

import ast
import re
import runpy
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from autograder.formats.python import names_bound, statements_that_run
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_scored, is_test, points_of
from autograder.model.errors import Refusal

EDITION_FILE = "edition.py"
IMPORT = re.compile(r"^import edition *(\n|\Z)", re.MULTILINE)
VALUE = re.compile(r"(?<![A-Za-z0-9.])edition\.(?:[A-Z][A-Z0-9_]*\b|[a-z_]+\([^()]*\))")
# This line stops a student whose edition.py is not the notebook's, and tells the grader what the work was made for.
STAMP = (
    "assert __import__('edition').NAME == '{}', "
    "'This notebook needs another edition.py. Fetch all the files of the assignment again.'\n"
)
# A student may delete the line that stops them. So the first text names the edition too, where nobody sees it.
UNSEEN_STAMP = "\n\n<!-- __import__('edition').NAME == '{}' -->"
STAMPED_NAME = re.compile(r"""edition["']\)\.NAME == ["']([^"'\n]{1,200})""")  # a formatter may change the quotes


def fill_in(cells: list[Cell], file: Path) -> None:
    """Replace each use of `edition` in the cells by its value, and its import by the edition's stamp."""
    edition = SimpleNamespace(**_points(cells) | _read(file))
    name = getattr(edition, "NAME", "")
    if not isinstance(name, str) or not re.fullmatch(r"[ -~]{0,200}", name) or set(name) & set("\"'\\<>&"):
        raise Refusal(f"NAME in {EDITION_FILE} must be a short ASCII text with no quote, backslash, <, > or &.")
    texts = [cell for cell in cells if cell["cell_type"] == "markdown" and not is_answer(cell)]
    if name and texts and any(is_code(cell) and imports_edition(cell["source"]) for cell in cells):
        texts[0]["source"] += UNSEEN_STAMP.format(name)
    for number, cell in enumerate(cells, 1):
        try:
            cell["source"] = VALUE.sub(lambda use: _value(use[0], edition), cell["source"])
        except Refusal as refusal:
            raise Refusal(f"in cell {number} ({grade_id(cell) or cell.get('id')}), {refusal}") from None
        if is_code(cell):
            cell["source"] = IMPORT.sub(STAMP.format(name) if name else "", cell["source"])


def editions_in(texts: Iterable[str]) -> set[str]:
    """Return the names of the editions whose stamps stand in some cells."""
    return {name for text in texts for name in STAMPED_NAME.findall(text)}


def imports_edition(source: str) -> bool:
    """Tell whether a cell is from a source notebook, which follows every edition."""
    return bool(IMPORT.search(source))


def settings_in(file: bytes) -> dict[str, str]:
    """Return the plain values that the top level of an edition.py sets, without running it."""
    statements = statements_that_run(file.decode("utf-8-sig", errors="replace"))
    return {
        name: repr(node.value.value)
        for node in statements
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant)
        for name in names_bound(node)
    }


def _read(file: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(file))
    except Exception as error:
        raise Refusal(f"{EDITION_FILE} fails with {type(error).__name__}: {error}.") from None


def _points(cells: list[Cell]) -> dict[str, Any]:
    """Return the values that come from the notebook itself."""
    worth = {grade_id(cell): points_of(cell) for cell in cells if is_scored(cell)}
    total, automatic = sum(worth.values()), sum(points_of(cell) for cell in cells if is_test(cell))

    def points(name: str) -> str:
        if name not in worth:
            raise LookupError(f"no cell with points has the id {name}. If you dropped it, delete this text too")
        return f"{worth[name]:g} point{'' if worth[name] == 1 else 's'}"

    sums = {"TOTAL_POINTS": total, "AUTOMATIC_POINTS": automatic, "MANUAL_POINTS": total - automatic}
    return {name: f"{round(value, 6):g}" for name, value in sums.items()} | {"points": points}


def _value(use: str, edition: SimpleNamespace) -> str:
    try:
        value = eval(use, {"edition": edition})  # the instructor's own code, like nbgrader_config.py
    except AttributeError:
        raise Refusal(f"{use} is not defined in {EDITION_FILE}.") from None
    except Exception as error:
        raise Refusal(f"{use} has no value: {error}.") from None
    if not isinstance(value, str | int | float):
        raise Refusal(f"{use} is a {type(value).__name__}. Only a number or a text can be written into a notebook.")
    return str(value)
