"""Runs nbgrader's own steps as a library: its settings, its generation of a release, and its late plugins."""

import contextlib
import copy
import fnmatch
import json
import logging
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import (
    AssignLatePenalties,
    CheckCellMetadata,
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    NbGraderPreprocessor,
    SaveCells,
)
from nbgrader.utils import ignore_patterns
from traitlets.config import Application, Config
from traitlets.utils.importstring import import_item

from autograder.formats.edition import EDITION_FILE, fill_in

QUIET = logging.getLogger("autograder.nbgrader")  # nbgrader's errors reach the user as ours
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False
_working_directory = threading.RLock()


@contextlib.contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Change the working directory, from which nbgrader reads relative paths. Threads take turns."""
    with _working_directory, contextlib.chdir(folder):
        yield


def is_own_step(step: Any) -> bool:
    """Did the toolkit make this converter or this step of the exchange? It gives each a log of its own."""
    return step.log.name.startswith(QUIET.name)


def read_config(folder: Path) -> tuple[Config, CourseDirectory]:
    """The settings that nbgrader would have in that folder. Raises whatever nbgrader_config.py raises."""
    with working_in(folder):
        app = NbGrader(raise_config_file_errors=True, log=QUIET)
        app.init_syspath()
        sys.path[:] = dict.fromkeys(sys.path)  # a server reads the settings again and again
        app.load_config_file(suppress_errors=False)
        Application.load_config_file(app, "nbgrader_config.py", path=CourseDirectory(parent=app).root)
        directory = CourseDirectory(config=app.config, log=QUIET)
        directory.root = str(Path(directory.root).absolute())
        if "root" in app.config.Exchange:
            app.config.Exchange.root = str(Path(app.config.Exchange.root).absolute())
        return app.config, directory


def find_all_files(folder: str, ignore: list[str]) -> list[str]:
    """List the files below a folder, less the ignored ones.

    nbgrader's function of this name takes the folder's own path for a pattern, so in "CS101 [Fall]" it ignores
    nothing. It also finds nothing in an assignment that is called "feedback".
    """

    def is_wanted(name: str) -> bool:
        patterns = [pattern for pattern in ignore if pattern.startswith(".") or not name.startswith(".")]  # as glob
        return not any(fnmatch.fnmatch(name, pattern) for pattern in patterns)

    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = filter(is_wanted, folders)
        found += [str(Path(parent, name)) for name in files if is_wanted(name)]
    return found


@dataclass(frozen=True)
class Stages:
    """One source notebook on its way to students."""

    solved_sources: list[str]  # the text of each cell of the master before its solution was taken out
    master: dict[str, Any]  # with stubs for solutions, and the hidden tests still in
    released_cells: list[dict[str, Any]]


def generation_stages(config: Config, directory: CourseDirectory, assignment: str, path: Path) -> Stages:
    """Put a source notebook through the course's generation steps. The master is what SaveCells would store."""
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"assignment": assignment, "notebook": path.stem}}
    solved: dict[int, str] = {}
    notebook = master = nbformat.read(path, as_version=4)
    with working_in(Path(directory.root)):  # a header's path is relative to it
        for step in _generation_steps(config, directory):
            if issubclass(step, ClearSolutions):
                solved = {id(cell): cell.source for cell in notebook.cells}
            if issubclass(step, SaveCells):
                master, notebook = notebook, copy.deepcopy(notebook)
            elif notebook is master or step is not CheckCellMetadata:  # once is enough, and it is slow
                notebook, resources = step(config=config, log=QUIET)(notebook, resources)
    sources = [solved.get(id(cell), cell.source) for cell in master.cells]
    return Stages(sources, json.loads(json.dumps(master)), notebook.cells)


@dataclass(frozen=True)
class Delimiters:
    """The words that begin and end the regions of a source cell."""

    solution: tuple[str, str]
    hidden: list[tuple[str, str]]  # of hidden tests, and of mark schemes


def delimiters_of(config: Config) -> Delimiters:
    solution, tests, scheme = (
        step(config=config, log=QUIET) for step in (ClearSolutions, ClearHiddenTests, ClearMarkScheme)
    )
    return Delimiters(
        (solution.begin_solution_delimeter, solution.end_solution_delimeter),
        [
            (tests.begin_test_delimeter, tests.end_test_delimeter),
            (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
        ],
    )


def is_old_schema(error: BaseException) -> bool:
    """Did generation fail because the notebook's metadata is from an older nbgrader?"""
    return isinstance(error, SchemaTooOldError) or isinstance(error.__context__, SchemaTooOldError)


@contextlib.contextmanager
def generated(config: Config, directory: CourseDirectory, assignment: str, notebooks: list[Path]) -> Iterator[Path]:
    """A temporary folder with what `nbgrader generate_assignment` would write. The gradebook is not touched."""
    steps = [step for step in _generation_steps(config, directory) if not issubclass(step, SaveCells)]
    with tempfile.TemporaryDirectory() as folder, working_in(Path(directory.root)):
        source, target = notebooks[0].parent, Path(folder, "release")

        def copy_other_files(*_: str) -> None:
            for path in map(Path, find_all_files(str(source), [*directory.ignore, "*.ipynb"])):
                (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target / path.relative_to(source))

        converter = GenerateAssignment(
            copy.copy(directory), config=config, log=QUIET, no_database=True, preprocessors=steps
        )
        # The converter would search for the files with the course's path and the assignment's name as patterns.
        spelt = converter._format_source(assignment, ".")  # with the "/./" that its regular expressions expect
        converter.assignments = {spelt: [f"{spelt}{os.sep}{path.name}" for path in notebooks]}
        converter.init_notebooks = lambda: None
        converter.init_assignment = copy_other_files
        converter._format_dest = lambda *_, **__: str(target)
        converter.set_permissions = lambda *_: None  # with `groupshared`, it fails unless release/ is there
        converter.start()
        yield target


def copy_as_exchange_does(directory: CourseDirectory, folder: Path, target: Path) -> None:
    """Copy a folder, less the files that the course's `ignore`, `include` and `max_file_size` keep out."""
    shutil.copytree(
        folder, target, ignore=ignore_patterns(directory.ignore, directory.include, directory.max_file_size)
    )


def late_plugin(config: Config) -> Callable[[str, float, float], float | None] | None:
    """The course's late plugin, if it has one: the points lost, given a student, a score and the seconds late."""
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in config.AssignLatePenalties:
        return None
    step = AssignLatePenalties(config=config, log=QUIET)
    step.init_plugin()
    step.plugin_inst.log = QUIET
    return step.plugin_inst.late_submission_penalty


class FillInEdition(NbGraderPreprocessor):
    """The first step of generation: writes in the values of the edition.py beside the notebook, if there is one."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        file = Path(resources["metadata"]["path"], EDITION_FILE)
        if file.exists():
            fill_in(nb.cells, file)
        return nb, resources


def _generation_steps(config: Config, directory: CourseDirectory) -> list[Any]:
    steps = GenerateAssignment(coursedir=directory, config=config).preprocessors
    return [FillInEdition, *(import_item(step) if isinstance(step, str) else step for step in steps)]
