"""Reads an assignment from source/ and reference/ as they are now, through nbgrader's own generation steps."""

import contextlib
import copy
import dataclasses
import json
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, ClearSolutions, SaveCells
from nbgrader.utils import find_all_files
from traitlets.utils.importstring import import_item

from autograder.course.course import QUIET, Course
from autograder.formats.folder import digest, is_litter
from autograder.model.assignment import Assignment, Files, Master
from autograder.model.cells import grade_id
from autograder.model.errors import Refusal
from autograder.model.limits import Limits

NOT_FOR_GRADING = ("rubric.toml", "sample_class.py")


def load_assignment(course: Course, name: str, sandbox: bool = True) -> Assignment:
    steps = generation_steps(course)
    with contextlib.chdir(course.root):  # a header's path is relative to it
        masters = [_master(course, name, path, steps) for path in course.notebooks(name)]
    editable = frozenset(course.config.Autograde.get("exclude_overwriting", {}).get(name, ()))
    limits = dataclasses.replace(course.limits, sandbox=sandbox and course.limits.sandbox)
    files, reference = _handed_out(course, name), _reference(course, name)
    return Assignment(name, masters, files, editable, reference, course.secrets(), limits)


def fingerprint(course: Course, name: str) -> str:
    """Changes when anything that could change a mark does. Running and saving a notebook does not count."""
    parts = {f"given/{path}": data for path, data in _handed_out(course, name).items()} | _reference(course, name)
    framing = [course.config.IncludeHeaderFooter.get(end) for end in ("header", "footer")]
    for path in [*course.notebooks(name), *(course.root / end for end in framing if end)]:
        try:
            notebook = json.loads(path.read_bytes())
            cells = [(c["cell_type"], "".join(c["source"]), c["metadata"].get("nbgrader")) for c in notebook["cells"]]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise Refusal(f"{course.shown(path)} cannot be read as a notebook: {error}.") from None
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("name")
        parts[path.name] = json.dumps([kernel, cells], sort_keys=True).encode()
    if (templates := course.root / "autotests.yml").exists():
        parts[templates.name] = templates.read_bytes()
    changed = {key: value for key, value in vars(course.limits).items() if value != getattr(Limits, key)}
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(name)
    return digest(parts | {"settings": repr([changed, editable]).encode()})


def generation_steps(course: Course) -> list[Any]:
    steps = GenerateAssignment(coursedir=course.directory, config=course.config).preprocessors
    return [import_item(step) if isinstance(step, str) else step for step in steps]


def _master(course: Course, assignment: str, path: Path, steps: list[Any]) -> Master:
    """nbgrader stores a notebook at its SaveCells step: solutions are out by then, and hidden tests still in."""
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"assignment": assignment, "notebook": path.stem}}
    solved: dict[int, str] = {}
    try:
        notebook = master = nbformat.read(path, as_version=4)
        for step in steps:
            if issubclass(step, ClearSolutions):
                solved = {id(cell): cell.source for cell in notebook.cells}
            if issubclass(step, SaveCells):
                master, notebook = notebook, copy.deepcopy(notebook)
            elif notebook is master or step is not CheckCellMetadata:  # once is enough, and it is slow
                notebook, resources = step(config=course.config, log=QUIET)(notebook, resources)
    except Exception as error:
        cause = str(error.__context__ or error).split("\n\n")[0]
        step = "Run `nbgrader update .`" if "schema version" in cause else "Mend it in JupyterLab"
        raise Refusal(f"{course.shown(path)}: {cause}\n{step}, and try again.") from None
    released = {grade_id(cell): cell.source for cell in notebook.cells if grade_id(cell)}
    data = json.loads(json.dumps(master))
    return Master(
        name=path.stem,
        metadata={key: data["metadata"][key] for key in ("kernelspec", "language_info") if key in data["metadata"]},
        cells=data["cells"],
        released=[released.get(grade_id(cell), cell.source) for cell in master.cells],
        solved=[solved.get(id(cell), cell.source) for cell in master.cells],
    )


def _handed_out(course: Course, name: str) -> Files:
    return _read(course.source(name), course.source(name), [*course.directory.ignore, "*.ipynb"])


def _reference(course: Course, name: str) -> Files:
    if not (course.reference / name).is_dir():
        return {}
    shared = {path.name: path.read_bytes() for path in course.reference.glob("*.py")}
    return shared | _read(course.reference / name, course.reference, [*course.directory.ignore, *NOT_FOR_GRADING])


def _read(folder: Path, base: Path, ignore: list[str]) -> Files:
    """The instructor's files. Unlike a student's, they may be links."""
    paths = map(Path, find_all_files(str(folder), ignore))
    return {
        path.relative_to(base).as_posix(): path.read_bytes()
        for path in paths
        if not any(map(is_litter, path.relative_to(base).parts))
    }
