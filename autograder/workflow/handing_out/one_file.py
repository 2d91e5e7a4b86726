"""Makes the one-file notebooks, which carry the handed-out files in a set-up cell and so run in an empty folder."""

import json
from dataclasses import dataclass
from typing import Any

from autograder.formats.setup_cell import setup_cell
from autograder.formats.text import some
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import is_code
from autograder.model.limits import MB

MOST_MB = 10  # of handed-out files; browsers and Colab are slow with a larger notebook

Notebook = dict[str, Any]


@dataclass(frozen=True)
class Handout:
    """What students get."""

    assignment: Assignment
    files: Files  # with the notebooks

    @property
    def notebooks(self) -> Files:
        names = [f"{master.name}.ipynb" for master in self.assignment.masters]
        return {name: self.files[name] for name in names if name in self.files}

    @property
    def other_files(self) -> Files:
        notebooks = self.notebooks
        return {name: content for name, content in self.files.items() if name not in notebooks}

    def why_not_one_file(self) -> str:
        """Say why the other files cannot go into a notebook, with the next step. Return "" if they can."""
        files, masters = self.other_files, self.assignment.masters
        if not files:
            return ""
        languages = {master.metadata.get("kernelspec", {}).get("language", "python").lower() for master in masters}
        if languages != {"python"}:
            return "The set-up cell is written in Python, and a notebook is not. Hand out the zip."
        # Base64 adds a third, every notebook has its own copy, and a submission needs room for its outputs too.
        most_mb = min(MOST_MB, self.assignment.limits.submission_mb / (2 * len(masters)))
        size = sum(map(len, files.values()))
        if size <= most_mb * MB:
            return ""
        largest = max(files, key=lambda name: len(files[name]))
        setting = ", raise c.Autograder.submission_mb" if most_mb < MOST_MB else ""
        return (
            f"The handed-out files take {size / MB:.1f} MB, and the limit is {most_mb:.3g} MB. "
            f"The largest is {largest}. Make the files smaller{setting}, or hand out the zip."
        )

    def with_setup_cell(self, notebook: Notebook) -> Notebook:
        """Return a notebook with the set-up cell above its first code cell, or as it is if it can have none."""
        if not self.other_files or self.why_not_one_file():
            return notebook
        setup = setup_cell(self.other_files, self.assignment.editable)
        if notebook["nbformat_minor"] < 5:  # such a notebook is invalid if a cell has an id
            del setup["id"]
        cells = notebook["cells"]
        first = next((number for number, cell in enumerate(cells) if is_code(cell)), 0)
        return notebook | {"cells": [*cells[:first], setup, *cells[first:]]}


def one_file_notebooks(handout: Handout) -> tuple[Files, list[str]]:
    """Return the one-file notebooks by name, and notes for the instructor. There are none if none is needed."""
    if not handout.other_files:
        return {}, []
    if reason := handout.why_not_one_file():
        return {}, [f"No one-file notebook was written. {reason}"]
    notebooks = {
        name: as_file(handout.with_setup_cell(json.loads(content))) for name, content in handout.notebooks.items()
    }
    editable = sorted(handout.assignment.editable & handout.other_files.keys())
    note = f"Students who use a one-file notebook must still hand in their changes to {some(editable)} beside it."
    return notebooks, [note] if editable else []


def as_file(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, sort_keys=True).encode() + b"\n"
