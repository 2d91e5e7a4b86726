"""Reads a submitted notebook, keeping only the text of its cells and the few labels that identify them."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.model.cells import squeezed
from autograder.model.errors import Unreadable

MOST_CELLS = 5000
MOST_CHARACTERS = 5_000_000
DEFINITION = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]{0,80})?=(?!=))", re.MULTILINE)
FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page", b"\x89PNG": "a picture"}


@dataclass(frozen=True)
class Written:
    """A cell as the student left it."""

    kind: str
    source: str
    grade_id: str = ""
    cell_id: str = ""
    skipped: bool = False
    attachments: Any = None

    @cached_property
    def text(self) -> str:
        return squeezed(self.source)

    @property
    def is_indented(self) -> bool:
        lines = (line for line in self.source.splitlines() if line.strip() and not line.lstrip().startswith("#"))
        return next(lines, "x")[0].isspace()

    @cached_property
    def names(self) -> frozenset[str]:
        return defined_names(self.source)


def defined_names(source: str) -> frozenset[str]:
    """The names that code defines at its top level. By pattern, since the code may not parse."""
    return frozenset(filter(None, (name for found in DEFINITION.findall(source) for name in found)))


def might_be_notebook(name: str, content: bytes) -> bool:
    return name.lower().endswith(".ipynb") or (b"{" in content[:10] and b'"cell_type"' in content)


def read_cells(name: str, content: bytes) -> list[Written]:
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
    if not cells:
        raise Unreadable(f"{name} is an empty notebook, or not in notebook format 4: it has no cells.")
    if len(cells) > MOST_CELLS:
        raise Unreadable(f"{name} has more than {MOST_CELLS} cells.")
    written = [_read_cell(cell) for cell in cells if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in written if cell.kind == "code") > MOST_CHARACTERS:
        raise Unreadable(f"{name} has more than {MOST_CHARACTERS} characters of code.")
    return written


def _read_cell(cell: dict[str, Any]) -> Written:
    metadata, source = _get(cell, "metadata", dict), cell.get("source")
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    source = source if isinstance(source, str) else ""
    kind = _get(cell, "cell_type", str)
    pictures = {
        title: {mime: data for mime, data in bundle.items() if mime[:6] == "image/" and isinstance(data, str)}
        for title, bundle in _get(cell, "attachments", dict).items()
        if isinstance(bundle, dict)
    }
    return Written(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=source.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", ""),
        grade_id=_get(_get(metadata, "nbgrader", dict), "grade_id", str),
        cell_id=_get(cell, "id", str) or _get(metadata, "id", str),
        skipped="skip-execution" in _get(metadata, "tags", list),
        attachments=pictures,
    )


def _get(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()
