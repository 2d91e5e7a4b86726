"""Records what the engine has graded, and writes autograded/."""

from dataclasses import dataclass

from autograder.formats.folder import remove, replace_folder
from autograder.internals.nbgrader_layout import sync_layout
from autograder.model.assignment import Assignment
from autograder.model.result import Graded, Status
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Grading, latest
from autograder.record.marked_answers import notebooks_fingerprint, notebooks_in
from autograder.record.record import Record


@dataclass(frozen=True)
class Finished:
    key: str  # the student's
    work: str
    graded: Graded
    stands: Grading | None = None  # where only autograded/ was to be rebuilt: the grading that stays in force


def record_layout(record: Record, assignment: Assignment) -> None:
    """Give nbgrader's tables the assignment's present notebooks and cells."""
    with record.locks.writing():
        record.read_in(assignment.name)  # what people have marked is read in before any of its rows can go
        with record.roster() as roster:
            sync_layout(roster.gradebook, assignment)


def record_gradings(record: Record, assignment: str, source: str, batch: list[Finished]) -> None:
    """Record a few gradings at once. `source` is the fingerprint of the assignment that they were graded by.

    The old folders go before the commit and the new ones come after it. So a crash leaves a folder absent, which
    the next `grade` repairs, and never at odds with the marks that Formgrader shows beside it.
    """
    with record.locks.writing():
        folders = {}
        with record.assignment(assignment, [finished.key for finished in batch]) as opened:
            shown = {}
            for finished in batch:
                key, result = opened.roster.current_key(finished.key), finished.graded.result
                graded = finished.stands or _new_grading(opened, finished, source)
                if latest(Grading, opened.facts.entries(key)) != graded:
                    opened.facts.add(key, graded, "the earlier result applies again" if finished.stands else "")
                shown[key] = graded, notebooks_fingerprint(finished.graded.files)
                folder = record.course.autograded(assignment, opened.facts.id_of(key))
                remove(folder)
                if result.status is Status.GRADED:
                    folders[folder] = finished.graded.files
            opened.rows.show(shown)
        for folder, files in folders.items():
            replace_folder(folder, files)


def _new_grading(opened: AssignmentRecord, finished: Finished, source: str) -> Grading:
    result = finished.graded.result
    return Grading(finished.work, source, opened.facts.ledger.keep_result(result), result.status, result.score)


def is_shown(opened: AssignmentRecord, key: str) -> bool:
    """Do autograded/ and nbgrader's tables show the grading that the student's standing rests on?"""
    graded = opened.grading(key)
    if graded is None or opened.rows.shown_grading(key) != graded:
        return False
    folder = opened.facts.course.autograded(opened.facts.assignment, opened.facts.id_of(key))
    return opened.rows.shown[key].notebooks == notebooks_fingerprint(notebooks_in(folder))
