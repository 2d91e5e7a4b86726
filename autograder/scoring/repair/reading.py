"""Reads a submitted notebook, keeping only the text of its cells and the few labels that identify them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.formats.setup_cell import holds_setup, without_setup
from autograder.internals.nbgrader_checksum import has_own_checksum
from autograder.model.cells import SOLUTIONS_OF, squeezed
from autograder.model.errors import Unreadable
from autograder.scoring.repair.code import defined_names

MOST_CELLS = 5000
MOST_CHARACTERS = 5_000_000
FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page", b"\x89PNG": "a picture"}


@dataclass(frozen=True)
class StudentCell:
    """A cell as the student left it."""

    kind: str
    source: str
    position: int | None = None
    grade_id: str = ""
    cell_id: str = ""
    skipped: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    is_as_released: bool = False  # by its checksum; the release may be an earlier one than the present
    solutions_of: str = ""  # the assignment from whose solutions notebook it comes

    @cached_property
    def text(self) -> str:
        """The source without its white space."""
        return squeezed(self.source)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that the cell defines, if it is read as code."""
        return defined_names(self.source)


def code_of(cells: list[StudentCell]) -> str:
    return "\n".join(written.source for written in cells if written.kind == "code")


def first_position(cells: list[StudentCell]) -> int | None:
    return cells[0].position if cells else None


def might_be_notebook(name: str, content: bytes) -> bool:
    return name.lower().endswith(".ipynb") or (b"{" in content[:10] and b'"cell_type"' in content)


def read_cells(name: str, content: bytes) -> list[StudentCell]:
    """Read the cells of a notebook file, less the set-up of a one-file notebook. Raises Unreadable, with the cause.

    The set-up never runs in grading, where the course's own files lie beside the notebook.
    """
    if not content.strip():
        raise Unreadable(f"{name} is empty.")
    for start, kind in FORMATS.items():
        if content.lstrip().startswith(start):
            raise Unreadable(f"{name} is {kind}, not a notebook.")
    try:
        notebook = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        if b"{" not in content[:10]:
            raise Unreadable(f"{name} is not a notebook: it does not hold JSON.") from error
        cause = "damaged" if content.rstrip().endswith(b"\n}") else "truncated or damaged"
        raise Unreadable(f"{name} is {cause}: {str(error)[:120]}.") from error
    cells = _get(notebook, "cells", list)
    if not cells and _get(notebook, "nbformat", int) != 4:
        raise Unreadable(f"{name} is not in notebook format 4: it has no cells.")
    if len(cells) > MOST_CELLS:
        raise Unreadable(f"{name} has more than {MOST_CELLS} cells.")
    cells = [cell for cell in cells if isinstance(cell, dict) and not _is_only_setup(cell)]
    written = [_read_cell(cell, position) for position, cell in enumerate(cells)]
    if sum(len(cell.source) for cell in written if cell.kind == "code") > MOST_CHARACTERS:
        raise Unreadable(f"{name} has more than {MOST_CHARACTERS} characters of code.")
    return written


def _is_only_setup(cell: dict[str, Any]) -> bool:
    source = _source_of(cell)
    return holds_setup(source) and not without_setup(source)


def _source_of(cell: dict[str, Any]) -> str:
    source = cell.get("source")
    if isinstance(source, list):
        return "".join(line for line in source if isinstance(line, str))
    return source if isinstance(source, str) else ""


def _read_cell(cell: dict[str, Any], position: int) -> StudentCell:
    metadata, source = _get(cell, "metadata", dict), without_setup(_source_of(cell))
    kind, labels = _get(cell, "cell_type", str), _get(metadata, "nbgrader", dict)
    pictures = {
        title: {mime: data for mime, data in bundle.items() if mime.startswith("image/") and isinstance(data, str)}
        for title, bundle in _get(cell, "attachments", dict).items()
        if isinstance(bundle, dict)
    }
    return StudentCell(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=source.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", ""),
        position=position,
        grade_id=_get(labels, "grade_id", str),
        cell_id=_get(cell, "id", str) or _get(metadata, "id", str),
        skipped="skip-execution" in _get(metadata, "tags", list),
        attachments=pictures,
        is_as_released=has_own_checksum(source, kind, labels),
        solutions_of=_get(metadata, SOLUTIONS_OF, str),
    )


def _get(holder: Any, key: str, kind: type) -> Any:
    """Return `holder[key]` if it is of this type, and an empty value of the type otherwise."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()
