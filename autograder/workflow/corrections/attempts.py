"""Lists one student's attempts, and chooses the one that counts."""

import os
from dataclasses import dataclass
from pathlib import Path

from autograder.course.course import Course
from autograder.model.assignment import Files
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import Attempt, Attempts
from autograder.record.facts import Chosen, Grading, facts_of
from autograder.record.groups import AS_THE_REST, team_of
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work


@dataclass(frozen=True)
class Listed:
    attempt: Attempt
    graded: Grading | None  # its latest grading
    folder: Path

    def files(self, course: Course) -> Files:
        return files_in(self.folder, course)


def files_in(folder: Path, course: Course) -> Files:
    """What was handed in; nothing if it is gone. A note stands in for files that are over the limits."""
    files = Work.read(folder, course).files if folder.is_dir() else {}
    # A name on disk need not be UTF-8, but one in an address or a zip must.
    return {os.fsencode(name).decode(errors="backslashreplace"): content for name, content in files.items()}


@dataclass(frozen=True)
class StudentAttempts:
    standing: Standing
    listed: list[Listed]


def list_attempts(record: Record, assignment: str, student: str) -> StudentAttempts:
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.assignment(name, [key]) as opened:
        return listing(opened, key)


def attempt_files(record: Record, assignment: str, student: str, number: int) -> Files:
    for each in list_attempts(record, assignment, student).listed:
        if each.attempt.number == number and (files := each.files(record.course)):
            return files
    raise Refusal(f"Attempt {number} of {student} has no files. Reload the student's page.")


def choose_attempt(
    record: Record, assignment: str, student: str, number: int | None, reason: str = ""
) -> StudentAttempts:
    """Have the attempt with this number count, or with None have none count. The marks given for it count again.

    An attempt is chosen for the whole group, and none for the student alone.
    """
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.assignment(name, team_of(record, name, key)) as opened:
        standing = opened.standing(key)
        works = {attempt.number: attempt.work for attempt in standing.attempts.by_work.values()}
        if number is not None and number not in works:
            known = ", ".join(map(str, works)) or "none"
            raise Refusal(f"{standing.person.id} has no attempt {number} of {name}. Their attempts: {known}.")
        work = None if number is None else works[number]
        is_counting = work == standing.attempts.counting_work
        if work and not (opened.folders.kept(key, work).is_dir() or (is_counting and opened.folders.has_files(key))):
            raise Refusal(f"The files of attempt {number} are gone. Restore them, collect them again, or choose none.")
        if opened.may_be_work_of(key) or not _is_chosen(standing.attempts, work):
            opened.facts.add(key, Chosen(work), reason)
        opened.folders.show_again(key)
        for mate in opened.standings():
            if mate.key != key and work in mate.attempts.by_work and not _is_chosen(mate.attempts, work):
                opened.facts.add(mate.key, Chosen(work), reason or AS_THE_REST)
        return listing(opened, key)


def _is_chosen(attempts: Attempts, work: str | None) -> bool:
    """Have staff already chosen this work, with no doubt since?"""
    return attempts.counting_work == work and attempts.is_chosen and not attempts.is_undecided


def listing(opened: AssignmentRecord, key: str) -> StudentAttempts:
    standing = opened.standing(key)
    gradings = {graded.work: graded for graded in facts_of(Grading, opened.facts.entries(key))}
    attempts = standing.attempts.by_work.values()
    return StudentAttempts(
        standing, [Listed(each, gradings.get(each.work), opened.folders.kept(key, each.work)) for each in attempts]
    )
