"""Writes an assignment's solutions notebooks, with their outputs, for students to read after the deadline."""

import os
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from traitlets.config import Config

from autograder.course.course import Course
from autograder.course.solved_cells import solved_cells
from autograder.formats.folder import replace_folder, write_files
from autograder.formats.setup_cell import holds_setup
from autograder.grade.pool import Pool
from autograder.internals.nbgrader_steps import QUIET, delimiters_of
from autograder.kernel.scratch import destroy, new_root
from autograder.model.assignment import Master
from autograder.model.cells import SOLUTIONS_NOTICE, SOLUTIONS_OF, Cell
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.workflow.handing_out.one_file import Handout, Notebook, as_file
from autograder.workflow.handing_out.release import handout_of, verify


@dataclass(frozen=True)
class Solutions:
    paths: list[Path]
    notes: list[str]
    errors: list[tuple[str, str]]  # each cell that shows an error, and the error


def write_solutions(course: Course, assignment: str, pool: Pool) -> Solutions:
    """Verify the assignment, run its solutions in an empty folder as a student would, and save them in outbox/."""
    name = course.require(assignment)
    handout = handout_of(course, verify(course, name, pool, f"The solutions of {name} are not written:"))
    reason = handout.why_not_one_file()
    notebooks = {
        f"{each.name}-solutions.ipynb": _notebook(course, handout, each) for each in handout.assignment.masters
    }
    scratch = new_root()
    try:
        write_files(scratch / name, handout.other_files if reason else {})
        notebooks = {file: _run(file, notebook, scratch / name, course.limits) for file, notebook in notebooks.items()}
    finally:
        destroy(scratch)
    replace_folder(course.solutions(name), {file: as_file(notebook) for file, notebook in notebooks.items()})
    return Solutions(
        paths=[course.solutions(name) / file for file in notebooks],
        notes=[f"The solutions need the handed-out files beside them. {reason}"] if reason else [],
        errors=[error for file, notebook in notebooks.items() for error in _errors(file, notebook["cells"])],
    )


def _notebook(course: Course, handout: Handout, master: Master) -> Notebook:
    """Build a solutions notebook. Its notice, and the label on each cell, let the grader know it again."""
    notice = {"cell_type": "markdown", "metadata": {}, "source": f"> {SOLUTIONS_NOTICE}"}
    label = {SOLUTIONS_OF: handout.assignment.name}
    cells = [
        cell | {"id": f"cell-{number}", "metadata": cell["metadata"] | label}
        for number, cell in enumerate([notice, *solved_cells(master, delimiters_of(course.config))], 1)
    ]
    return handout.with_setup_cell({"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5})


def _run(file: str, notebook: Notebook, folder: Path, limits: Limits) -> Notebook:
    """Run a notebook in Jupyter's own kernel. It holds only the instructor's code, so it is not confined."""
    client = NotebookClient(
        nbformat.from_dict(notebook),
        timeout=round(limits.notebook_seconds),
        allow_errors=True,
        record_timing=False,
        coalesce_streams=True,
        log=QUIET,
        # Over TCP, the machine's other users could listen to the kernel.
        config=Config({"KernelManager": {"transport": "ipc", "ip": str(folder.parent / ".kernel")}}),
    )
    try:
        executed = client.execute(cwd=str(folder), env=os.environ | dict(limits.environment))
    except (CellTimeoutError, DeadKernelError) as error:
        cause = "a cell ran out of time" if isinstance(error, CellTimeoutError) else "the kernel died"
        raise Refusal(f"{file} is not written, since {cause}. Run the source notebook in Jupyter to see why.") from None
    for cell in executed.cells:
        if holds_setup(cell.source):  # the files are not ready until the reader runs it
            cell.outputs, cell.execution_count = [], None
    return executed


def _errors(file: str, cells: list[Cell]) -> list[tuple[str, str]]:
    """List the errors that the cells show, each with its place. A cell may be tagged to raise on purpose."""
    return [
        (f"{file}, cell {number}", f"It shows {output['ename']}: {output['evalue'][:200]}")
        for number, cell in enumerate(cells, 1)
        for output in cell.get("outputs", ())
        if output["output_type"] == "error" and "raises-exception" not in cell["metadata"].get("tags", ())
    ]
