"""Releases an assignment. Everything is verified before anything is touched."""

import copy
import io
import tempfile
from dataclasses import dataclass
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells

from autograder.collect.exchange import publish_assignment
from autograder.course.course import QUIET, Course
from autograder.course.rubric import rubrics
from autograder.course.source import generation_steps, load_assignment
from autograder.scoring.worker import Worker
from autograder.formats.archive import write_zip
from autograder.formats.folder import replace_file, replace_folder, walk
from autograder.grade.batch import judge_trial
from autograder.grade.pool import Pool
from autograder.model.assignment import Files
from autograder.model.errors import Refusal
from autograder.record.gradebook import open_gradebook
from autograder.record.layout import sync_layout
from autograder.release.leaks import leaks
from autograder import sandbox


@dataclass(frozen=True)
class Released:
    archive: Path
    unpublished: str  # why it is not in the exchange, if it is not


def release(course: Course, name: str, pool: Pool) -> Released:
    # Only the instructor's own code runs, so a machine with no sandbox will do.
    assignment = load_assignment(course, name, sandbox=not sandbox.missing())
    rubrics(course, assignment)
    pool.prepare(assignment, 2)
    trial, audit = pool.submit(Worker.try_solution, assignment), pool.submit(Worker.verify, assignment)
    files = generate(course, name)
    if problems := [*leaks(assignment, files), *judge_trial(assignment, trial.result()), *audit.result()]:
        raise Refusal("\n".join([f"{name} is not released:", *problems]))
    with open_gradebook(course) as gradebook:
        sync_layout(gradebook, assignment)
    replace_folder(course.release(name), files)
    write_zip(archive := io.BytesIO(), ((f"{name}/{path}", content) for path, content in files.items()))
    replace_file(course.outbox / f"{name}.zip", archive.getvalue())
    return Released(course.outbox / f"{name}.zip", publish_assignment(course, name))


def generate(course: Course, name: str) -> Files:
    """What `nbgrader generate_assignment` would write."""
    with tempfile.TemporaryDirectory() as folder:
        directory = copy.copy(course.directory)
        directory.assignment_id, directory.release_directory = name, folder
        steps = [step for step in generation_steps(course) if not issubclass(step, SaveCells)]
        converter = GenerateAssignment(
            directory, config=course.config, log=QUIET, no_database=True, preprocessors=steps
        )
        converter.start()
        made = Path(directory.format_path(folder, ".", name))
        return {path: Path(entry.path).read_bytes() for path, entry in walk(made)}
