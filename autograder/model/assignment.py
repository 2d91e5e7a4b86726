"""All that is needed to grade an assignment, as data that can be sent to another machine."""

import json
import re
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from autograder.model.cells import Cell, grade_id, has_hidden_checks
from autograder.model.limits import Limits

Files = dict[str, bytes]  # by relative POSIX path
IMPORT = re.compile(r"^[ \t]*(?:import +([\w.]+)|from +([\w.]+) +import +(\w+))", re.MULTILINE)


@dataclass(frozen=True)
class Master:
    """The instructor's notebook, with stubs in place of the solutions."""

    name: str
    metadata: dict[str, Any]
    cells: list[Cell]  # hidden tests included
    released: list[str]  # the text of each cell as students get it
    solved: list[str]  # the text of each cell with the instructor's solution

    @property
    def kernel(self) -> str:
        return self.metadata.get("kernelspec", {}).get("name", "")


@dataclass(frozen=True)
class Surroundings:
    """What a notebook finds around it as it runs. A link is a relative path, with the real path that it leads to."""

    course: str = "course"  # the path of the real one
    assignment: str = "assignment"
    in_home: tuple[tuple[str, str], ...] = ()  # links in the home folder
    nearby: tuple[tuple[str, str], ...] = ()  # links in the folder that holds the course
    is_stock_kernel: bool = False  # whether Jupyter's own kernel is started, in the place of our fast one
    has_judge: bool = True  # whether hidden asserts run outside the kernel

    @property
    def working_folder(self) -> PurePath:
        """Where the notebook runs, as under stock nbgrader, from the folder that holds the course."""
        return PurePath(PurePath(self.course).name, "autograded", "student", self.assignment)


@dataclass(frozen=True)
class Assignment:
    name: str
    masters: list[Master]
    files: Files  # handed out beside the notebooks
    editable: frozenset[str]  # those of `files` of which the student's own version is used
    reference: Files  # relative to reference/
    secrets: tuple[str, ...]  # paths that student code must not be able to read
    limits: Limits
    surroundings: Surroundings = Surroundings()
    unchecked: frozenset[str] = frozenset()  # for practice: the cells whose hidden checks pass without being run
    test_files: Files = field(default_factory=dict)  # beside the hidden tests, and not beside a kernel

    @property
    def checked_cells(self) -> list[Cell]:
        return [cell for master in self.masters for cell in master.cells if has_hidden_checks(cell)]

    @property
    def fixed_files(self) -> Files:
        """The handed-out files of which the course's own version is used."""
        return {name: data for name, data in self.files.items() if name not in self.editable}

    def place_of(self, cell: Cell) -> str:
        master = next(master for master in self.masters if cell in master.cells)
        number = master.cells.index(cell) + 1
        return f"source/{self.name}/{master.name}.ipynb, cell {number} ({grade_id(cell)})"


def imports_of(assignment: Assignment) -> set[str]:
    """List the modules that the instructor's notebooks and helpers import, which students' copies will too."""
    sources = [text for master in assignment.masters for text in master.solved]
    sources += [data.decode(errors="replace") for name, data in assignment.files.items() if name.endswith(".py")]
    imports = (match.groups() for source in sources for match in IMPORT.finditer(source))
    return {module or f"{package}.{member}" for module, package, member in imports}


def notebook_bytes(master: Master, cells: list[Cell]) -> bytes:
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()
