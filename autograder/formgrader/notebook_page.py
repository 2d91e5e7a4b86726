"""Formgrader's page for one notebook, on which nothing of the student's can run.

The file may have been written by stock nbgrader, so none of it reaches Formgrader's template. The template gets a new
notebook, whose text and outputs are rendered as the staff app renders them.
"""

import base64
import hashlib
import html
import json
import re
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import HTMLExporter

from autograder.model.cells import Cell, joined
from autograder.model.errors import Refusal
from autograder.pages.cells import CellRenderer
from autograder.pages.pictures import Reader

STYLE = """<style>
.rendered_html img { max-width: 100%; }
.rendered_html .outputs img { border: 0; }
.rendered_html pre { margin: 0.3em 0; white-space: pre-wrap; }
.rendered_html .remark, .rendered_html .hint { color: #666; font-style: italic; }
.rendered_html .stderr, .rendered_html .raised { background: #fdd; }
.rendered_html summary { cursor: pointer; display: list-item; }
</style>"""
SCRIPT = re.compile(r"<script[^>]*>(.*?)</script>|\sonclick=\"(.*?)\"", re.DOTALL)
FROM_THE_WEB = re.compile(r'<script src="https://[^>]*>\s*</script>')  # MathJax, which would read students' text again


def notebook_page(config: Any, path: Path, values: dict[str, Any], script: str = "") -> tuple[str, dict[str, str]]:
    """The page, and the headers that let only Formgrader's own scripts and `script` run on it."""
    renderer = CellRenderer(_reader(path.parent))
    try:
        cells = [_rendered(cell, renderer) for cell in json.loads(path.read_bytes())["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refusal("This graded notebook is damaged. Press Autograde to write it again.") from None
    exporter = HTMLExporter(config=config, sanitize_html=False, filters={"markdown2html": lambda text: text})

    def page_of(shown: list[Any]) -> str:
        notebook = nbformat.v4.new_notebook(cells=shown)
        page = FROM_THE_WEB.sub("", exporter.from_notebook_node(notebook, dict(values))[0])
        return page.replace("</head>", f"{STYLE}{script}</head>", 1)

    own_scripts = ["".join(found) for found in SCRIPT.findall(page_of([]))]
    allowed = " ".join(sorted({f"'sha256-{_digest(code)}'" for code in own_scripts if code.strip()}))
    policy = f"default-src 'self'; script-src 'self' 'unsafe-hashes' {allowed}; style-src 'self' 'unsafe-inline'; "
    policy += "img-src data:; frame-src 'none'; object-src 'none'; base-uri 'none'; form-action 'none'"
    return page_of(cells), {"Content-Security-Policy": policy}


def _rendered(cell: Cell, renderer: CellRenderer) -> Any:
    metadata = _labels(cell["metadata"].get("nbgrader"))
    if cell["cell_type"] != "code":
        return nbformat.v4.new_markdown_cell(str(renderer.cell(cell)), metadata=metadata)
    shown = str(renderer.outputs(cell))
    outputs = [nbformat.v4.new_output("display_data", {"text/html": shown})] if shown else []
    number = cell.get("execution_count")
    return nbformat.v4.new_code_cell(
        joined(cell["source"]).encode(errors="replace").decode(),
        metadata=metadata,
        outputs=outputs,
        execution_count=number if type(number) is int and number >= 0 else None,
    )


def _labels(labels: Any) -> dict[str, Any]:
    """The metadata from which Formgrader makes its boxes for a score and a comment."""
    if not labels:
        return {}
    flags = {name: bool(labels.get(name)) for name in ("grade", "solution", "task")}
    name, points = html.escape(str(labels.get("grade_id", ""))), float(labels.get("points") or 0)
    return {"nbgrader": {**flags, "grade_id": name, "points": points}}


def _reader(folder: Path) -> Reader:
    """Reads the files beside the notebook, and nothing that a path or a link leads to elsewhere."""

    def read(name: str, most: int) -> bytes | None:
        try:
            path = (folder / name).resolve()
            if not (path.is_relative_to(folder.resolve()) and path.is_file()):
                return None
            with path.open("rb") as file:
                return file.read(most)
        except (OSError, ValueError, RuntimeError):
            return None

    return read


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
