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
from autograder.formats.folder import remove, replace_folder, replacing, walk, write_files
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
from autograder.workflow.handing_out.hidden_files.decision import find_hidden_files
from autograder.workflow.handing_out.one_file import Handout, one_file_notebooks


@dataclass(frozen=True)
class Released:
    """What a release wrote, and what the instructor should know about it."""

    assignment: str
    folder: Path
    archive: Path
    one_file_notebooks: list[Path]
    unpublished: str  # why it is not in the exchange, if it is not
    kept_back: list[str]  # the files of source/ that only hidden tests read
    notes: list[str]  # what the author may want to look at


@dataclass(frozen=True)
class Verified:
    """An assignment that is fit to release."""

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
    trying, auditing = pool.submit(Worker.try_solution, loaded), pool.submit(Worker.verify, loaded)
    files = generate(course, name)
    trial = trying.result()
    problems = [*judge_trial(loaded, trial), *auditing.result()]
    hidden = find_hidden_files(loaded, pool)
    files = {path: content for path, content in files.items() if path not in hidden.kept_back}
    if problems := [*leaks(loaded, files), *problems]:
        raise Refusal("\n".join([heading, *problems]))
    notes = [f"{cell}: {note}" for cell, note in trial.notes]
    notes += repeated_lines(loaded, files)
    if hidden.shared:
        notes.append(
            "Hidden tests may read these files, but they are handed out because students may need them: "
            + some(hidden.shared)
        )
    return Verified(loaded, trial, files, hidden.kept_back, notes)


def release(record: Record, assignment: str, pool: Pool, *, publish: bool = True) -> Released:
    """Verify an assignment, and write the student version as a folder, a zip and one-file notebooks.

    With `publish`, the folder also goes to the exchange.
    """
    course = record.course
    name = course.require(assignment)
    verified = verify(course, name, pool, f"{name} is not released:")
    handout = handout_of(course, verified)
    notebooks, notes = one_file_notebooks(handout)
    notes = [*verified.notes, *notes]
    if re.search(r"\[.+\]", name):
        notes.append(
            "`nbgrader fetch_feedback` finds no feedback for a name with square brackets. "
            "If students use the exchange, rename the assignment."
        )
    folder, archive, one_file = course.release(name), course.release_archive(name), course.one_file(name)
    with record.locks.writing():
        record_layout(record, verified.assignment)
        replace_folder(folder, verified.files)
        with replacing(archive) as file:
            write_zip(file, [(f"{name}/{path}", content) for path, content in handout.files.items()])
        if notebooks:
            replace_folder(one_file, notebooks)
        else:
            remove(one_file)
        unpublished = publish_assignment(course, name) if publish else "Publishing was not asked for."
    paths = [one_file / notebook for notebook in notebooks]
    return Released(name, folder, archive, paths, unpublished, verified.kept_back, notes)


def generate(course: Course, name: str) -> Files:
    """Return the files that `nbgrader generate_assignment` would write."""
    with generated(course.config, course.directory, name, course.notebooks(name)) as folder:
        return _files_in(folder)


def handout_of(course: Course, verified: Verified) -> Handout:
    """Return the student version less the files that the course's settings keep out of the exchange."""
    with tempfile.TemporaryDirectory() as scratch:
        whole, copy = Path(scratch, "whole"), Path(scratch, "copy")
        write_files(whole, verified.files)
        copy_as_exchange_does(course.directory, whole, copy)
        return Handout(verified.assignment, _files_in(copy))


def _files_in(folder: Path) -> Files:
    return {path: Path(entry.path).read_bytes() for path, entry in walk(folder)}
