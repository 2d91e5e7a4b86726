"""Reads an assignment from source/ and reference/ as they are now, through nbgrader's own generation steps."""

import dataclasses
import json
import os
import shlex
from pathlib import Path
from typing import Any

from autograder.course.course import Course
from autograder.course.settings import kernel_name
from autograder.course.surroundings import surroundings_of
from autograder.formats.edition import EDITION_FILE
from autograder.formats.folder import digest, is_litter
from autograder.formats.text import as_number
from autograder.internals.nbgrader_steps import find_all_files, generation_stages, is_old_schema
from autograder.model.assignment import Assignment, Files, Master
from autograder.model.cells import grade_id
from autograder.model.errors import Refusal
from autograder.model.limits import Limits

NOT_FOR_GRADING = ("rubric.toml", "sample_class.py")


def load_assignment(course: Course, name: str, sandbox: bool = True) -> Assignment:
    """Everything that is needed to grade the assignment."""
    _require_one_edition(course, name)
    masters = [_master(course, name, path) for path in course.notebooks(name)]
    editable = frozenset(_editable(course, name) or ())
    limits = dataclasses.replace(course.limits, sandbox=sandbox and course.limits.sandbox)
    files, reference = _handed_out(course, name), _reference(course, name)
    return Assignment(
        name, masters, files, editable, reference, course.secrets(), limits, surroundings_of(course, name)
    )


def fingerprint(course: Course, name: str, ignored_limits: tuple[str, ...] = ("download_mb",)) -> str:
    """A digest of everything that could change a mark. Running and saving a notebook does not change it."""
    parts = {f"given/{path}": data for path, data in _handed_out(course, name).items()} | _reference(course, name)
    for name_of_file, (kernel, cells) in _outlines(course, name).items():
        parts[name_of_file] = json.dumps([kernel, cells], sort_keys=True).encode()
    if (templates := course.root / "autotests.yml").exists():
        parts[templates.name] = templates.read_bytes()
    limits = {key: value for key, value in vars(course.limits).items() if key not in ignored_limits}
    changed = {key: value for key, value in limits.items() if (value or None) != (getattr(Limits, key) or None)}
    return digest(parts | {"settings": repr([changed, _editable(course, name)]).encode()})


def total_points(course: Course, name: str) -> float:
    """What the source notebooks are worth, without generating them."""
    flags = [flags or {} for _, cells in _outlines(course, name).values() for _, _, flags in cells]
    points = [as_number(str(each.get("points"))) or 0 for each in flags if each.get("grade") or each.get("task")]
    return round(sum(points), 6)


def _editable(course: Course, name: str) -> list[str] | None:
    """Return the handed-out files of which a student's own version is graded, as the settings list them."""
    return course.config.Autograde.get("exclude_overwriting", {}).get(name)


def _outlines(course: Course, name: str) -> dict[str, tuple[str | None, list[tuple[str, str, Any]]]]:
    """Each notebook's kernel, and the type, text and nbgrader's metadata of its cells, by the file's name."""
    outlines = {}
    for path in [*course.notebooks(name), *course.header_and_footer()]:
        try:
            notebook = json.loads(path.read_bytes())
            cells = [(c["cell_type"], "".join(c["source"]), c["metadata"].get("nbgrader")) for c in notebook["cells"]]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise Refusal(f"{course.shown(path)} cannot be read as a notebook: {error}.") from None
        outlines[path.name] = notebook.get("metadata", {}).get("kernelspec", {}).get("name"), cells
    return outlines


def _require_one_edition(course: Course, name: str) -> None:
    """Refuse if a copy has taken the place of the link to the course's edition.py, and has fallen behind it."""
    shared, own = course.root / course.directory.source_directory / EDITION_FILE, course.source(name) / EDITION_FILE
    if shared.is_file() and own.is_file() and shared.read_bytes() != own.read_bytes():
        raise Refusal(
            f"{course.shown(own)} differs from {course.shown(shared)}, where the course's edition is set. "
            f"Make it a link again: ln -sf {os.path.relpath(shared, own.parent)} {shlex.quote(course.shown(own))}"
        )


def _master(course: Course, assignment: str, path: Path) -> Master:
    try:
        stages = generation_stages(course.config, course.directory, assignment, path)
    except Refusal as refusal:
        raise Refusal(f"{course.shown(path)}: {refusal}") from None
    except Exception as error:
        cause = str(error.__context__ or error).split("\n\n")[0]
        step = "Run `nbgrader update .`" if is_old_schema(error) else "Fix it in JupyterLab"
        raise Refusal(f"{course.shown(path)}: {cause}\n{step}, and try again.") from None
    released = {grade_id(cell): cell["source"] for cell in stages.released_cells if grade_id(cell)}
    metadata = stages.master["metadata"]
    if kernel := kernel_name(course.config):
        metadata["kernelspec"] = {"display_name": kernel} | metadata.get("kernelspec", {}) | {"name": kernel}
    return Master(
        name=path.stem,
        metadata={key: metadata[key] for key in ("kernelspec", "language_info") if key in metadata},
        cells=stages.master["cells"],
        released=[released.get(grade_id(cell), cell["source"]) for cell in stages.master["cells"]],
        solved=stages.solved_sources,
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
