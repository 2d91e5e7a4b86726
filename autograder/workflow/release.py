"""Releases an assignment. Everything is verified before anything is touched."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder import sandbox
from autograder.course.course import Course
from autograder.course.leaks import leaks, repeated_lines
from autograder.course.rubric import guides
from autograder.course.source import load_assignment
from autograder.formats.archive import write_zip
from autograder.formats.folder import replace_folder, replacing, walk
from autograder.formats.text import some
from autograder.grade.pool import Pool
from autograder.grade.trial import judge_trial
from autograder.internals.nbgrader_steps import copy_as_exchange_does, generated
from autograder.lms.exchange import publish_assignment
from autograder.model.assignment import Assignment, Files
from autograder.model.errors import Refusal
from autograder.model.result import Trial
from autograder.record.gradings import record_layout
from autograder.record.record import Record
from autograder.scoring.worker import Worker
from autograder.workflow.hidden_files.decision import find_hidden_files


@dataclass(frozen=True)
class Released:
    assignment: str
    folder: Path
    archive: Path
    unpublished: str  # why it is not in the exchange, if it is not
    kept_back: list[str]  # the files of source/ that only hidden tests read
    notes: list[str]  # what the author may want to look at


@dataclass(frozen=True)
class Verified:
    assignment: Assignment
    trial: Trial
    files: Files  # the student version
    kept_back: list[str]
    notes: list[str]


def verify(course: Course, name: str, pool: Pool, heading: str) -> Verified:
    """Try the solution, the checks and the student version. A Refusal lists what is wrong below `heading`."""
    # Only the instructor's own code runs, so a machine with no sandbox will do.
    loaded = load_assignment(course, name, sandbox=not sandbox.missing())
    for guide in guides(course, loaded).values():
        guide.first_rubric()  # a faulty rubric is refused now, and not when marking begins
    pool.prepare(loaded, 2)
    trial, audit = pool.submit(Worker.try_solution, loaded), pool.submit(Worker.verify, loaded)
    files = generate(course, name)
    problems = [*judge_trial(loaded, trial.result()), *audit.result()]
    hidden = find_hidden_files(loaded, pool)
    files = {path: content for path, content in files.items() if path not in hidden.kept_back}
    if problems := [*leaks(loaded, files), *problems]:
        raise Refusal("\n".join([heading, *problems]))
    notes = [*map(": ".join, trial.result().notes), *repeated_lines(loaded, files)]
    if hidden.shared:
        notes.append(
            f"Handed out since students may need them, though hidden tests may read them: {some(hidden.shared)}"
        )
    return Verified(loaded, trial.result(), files, hidden.kept_back, notes)


def release(record: Record, assignment: str, pool: Pool, *, publish: bool = True) -> Released:
    """Verify the assignment, then write the student version, zip it and, if asked, publish it to the exchange."""
    course = record.course
    name = course.require(assignment)
    verified = verify(course, name, pool, f"{name} is not released:")
    notes = list(verified.notes)
    if re.search(r"\[.+\]", name):
        notes.append("`nbgrader fetch_feedback` takes the brackets in this name for a pattern, and finds no feedback.")
    with record.locks.writing():
        record_layout(record, verified.assignment)
        replace_folder(course.release(name), verified.files)
        archive = _write_archive(course, name)
        unpublished = publish_assignment(course, name) if publish else "that was not asked for."
        return Released(name, course.release(name), archive, unpublished, verified.kept_back, notes)


def generate(course: Course, name: str) -> Files:
    """What `nbgrader generate_assignment` would write."""
    with generated(course.config, course.directory, name, course.notebooks(name)) as folder:
        return _files_in(folder)


def _write_archive(course: Course, name: str) -> Path:
    """Zip the release for an LMS, with the same files as the exchange hands out."""
    with tempfile.TemporaryDirectory() as scratch:
        copy_as_exchange_does(course.directory, course.release(name), Path(scratch, name))
        files = _files_in(Path(scratch))
    archive = course.release_archive(name)
    with replacing(archive) as file:
        write_zip(file, files.items())
    return archive


def _files_in(folder: Path) -> Files:
    return {path: Path(entry.path).read_bytes() for path, entry in walk(folder)}
