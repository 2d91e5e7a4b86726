"""Writes an assignment's autograder zip for Gradescope. Everything is verified before anything is written."""

import contextlib
import dataclasses
import zipfile
from collections.abc import Sequence
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import fingerprint
from autograder.course.withheld import with_decoys, withheld_questions, without_files
from autograder.formats.archive import DAMAGE, write_zip
from autograder.formats.folder import replacing
from autograder.grade.pool import Pool
from autograder.gradescope.archive import archive_files
from autograder.gradescope.bundle import Bundle, portable
from autograder.gradescope.requirements import requirements_of
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker
from autograder.workflow.handing_out.hidden_files.decision import MOST_TRIALS
from autograder.workflow.handing_out.release import Verified, verify
from autograder.workflow.summaries import Summary

SOURCE_FILE = "fingerprint.txt"  # in the zip: of the assignment that it was made from


def write_autograder(
    course: Course, assignment: str, pool: Pool, memory_mb: int = 768, minutes: int = 10, packages: Sequence[str] = ()
) -> Summary:
    """Verify the assignment as `release` does, and write the zip. The limits are those that are set in Gradescope."""
    name = course.require(assignment)
    heading = f"No zip was written for {name}:"
    source = fingerprint(course, name)
    verified = verify(course, name, pool, heading)
    exposed = _needed_in_kernel(verified, pool)
    guarded = without_files(verified.assignment, sorted(set(verified.kept_back) - set(exposed)))
    bundle = Bundle(portable(guarded, memory_mb), withheld_questions(verified.assignment, verified.trial))
    requirements = requirements_of(portable(verified.assignment, memory_mb), packages)
    _try_as_on_gradescope(bundle.assignment, verified.assignment, pool, heading)
    archive = course.gradescope_archive(name)
    with replacing(archive) as file:
        write_zip(file, [*archive_files(bundle, requirements, minutes).items(), (SOURCE_FILE, source.encode())])
    questions = verified.trial.result.questions
    return Summary(
        f"Wrote {course.shown(archive)}. It holds the answers, so give it only to Gradescope.",
        [f"In Gradescope, set the autograder's points to {verified.trial.result.score:g}.", *verified.notes],
        {
            "Hidden until grades are published": [each.label for each in questions if each.key in bundle.withheld],
            "Kept back, but a student's code can read them and show them in an error": exposed,
            "To mark by hand": [f"{each.label} (out of {each.points:g})" for each in questions if each.by_hand],
        },
    )


def current_autograder(course: Course, name: str) -> Path | None:
    """The zip, if there is one of the assignment as it is now."""
    archive = course.gradescope_archive(name)
    with contextlib.suppress(*DAMAGE, KeyError, Refusal), zipfile.ZipFile(archive) as opened:
        if opened.read(SOURCE_FILE).decode() == fingerprint(course, name):
            return archive
    return None


def _needed_in_kernel(verified: Verified, pool: Pool) -> list[str]:
    """List the files that are kept back, and that a test or the solution reads in the kernel."""

    def are_needed(names: list[str]) -> bool:
        forms = without_files(verified.assignment, names), with_decoys(verified.assignment, names)
        trials = (pool.submit(Worker.try_solution, form).result() for form in forms)
        return any(trial.result.score != verified.trial.result.score for trial in trials)

    if not (verified.kept_back and are_needed(verified.kept_back)):
        return []
    needed: list[str] = []
    for number, name in enumerate(verified.kept_back, 1):
        if number > MOST_TRIALS or are_needed([each for each in verified.kept_back[:number] if each not in needed]):
            needed.append(name)
    return needed


def _try_as_on_gradescope(assignment: Assignment, local: Assignment, pool: Pool, heading: str) -> None:
    """Refuse if the solution needs more memory than it gets there, or files that only this machine has."""
    limits = dataclasses.replace(assignment.limits, sandbox=local.limits.sandbox)
    trial = pool.submit(Worker.try_solution, dataclasses.replace(assignment, limits=limits)).result()
    if trial.problems:
        needs = [each.sentence for each in trial.result.obstacles]
        step = (
            f"On Gradescope a notebook gets {limits.memory_mb} MB, and cannot read c.Autograder.read_paths. "
            f"Put what it reads into source/{assignment.name}/, or raise the memory there and pass --memory-mb."
        )
        raise Refusal("\n".join([heading, *trial.problems, *needs, step]))
