"""Settles work that collecting left out: files it under the student whom staff name, or under nobody."""

from autograder.course.course import Course
from autograder.lms.delivery import Delivery
from autograder.model.assignment import Files
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Arrived, Chosen, Contested, Identified
from autograder.record.left_out import LeftOutWork, left_out_work
from autograder.record.record import Record
from autograder.record.standing import Cause, Standing
from autograder.record.work import Work, left_out_folder
from autograder.workflow.attempts import files_in
from autograder.workflow.filing import Collected, file_all


def identify(
    record: Record, assignment: str, number: int, student: str | None, reason: str = "", *, may_change: bool = True
) -> Standing | None:
    """Say whose the left-out work with this number is, and with it all that came from the same account.

    With None it is from nobody in the class. A student to whom it was given before is held until staff choose again.
    """
    name = record.course.require(assignment)
    key = "" if student is None else record.find(student, name)
    with record.locks.writing():
        with record.assignment(name, []) as opened:
            named = _find(opened.facts, number)
            sender = named.fact.sender
            uploads = left_out_work(opened.facts, sender) if sender.is_account else [named]
        if named.owner is not None and not may_change:
            raise Refusal(f"Nothing was saved, since someone has said whose {named.fact.file} is. Reload the page.")
        if key:
            _require_kept(record.course, name, named)
            uploads = [each for each in uploads if _is_kept(record.course, name, each)]
            deliveries = [_delivery(record.course, name, attempt) for each in uploads for attempt in each.fact.attempts]
            # Filing comes first, so that a crash leaves the work listed or filed, and never forgotten.
            file_all(record, {key: deliveries}, [sender], Collected(assignment=name))
        former = {each.owner for each in uploads if each.owner} - {key}
        works = {attempt.work for each in uploads for attempt in each.fact.attempts}
        with record.assignment(name, {*former, key} - {""}) as opened:
            for each in uploads:
                if each.owner != key:
                    opened.facts.add(CLASS, Identified(each.number, key), reason)
            for other in former:
                if opened.facts.attempts(other).counting_work in works:
                    opened.facts.add(other, Contested(), f"{named.fact.file} is not theirs after all")
            if key:
                _confirm(opened, key, works, reason)
        if not key:
            return None
        with record.assignment(name, [key]) as opened:
            return opened.standing(key)


def left_out_files(record: Record, assignment: str, number: int) -> Files:
    """The files of the latest attempt, by which staff can tell whose it is."""
    name = record.course.require(assignment)
    with record.assignment(name, []) as opened:
        named = _find(opened.facts, number)
    _require_kept(record.course, name, named)
    return files_in(left_out_folder(record.course, name, named.fact.attempts[-1].work), record.course)


def _find(facts: ClassFacts, number: int) -> LeftOutWork:
    for each in left_out_work(facts):
        if each.number == number:
            return each
    raise Refusal(f"{facts.assignment} has no left-out file with the number {number}. Look at the list again.")


def _is_kept(course: Course, assignment: str, left_out: LeftOutWork) -> bool:
    folders = [left_out_folder(course, assignment, attempt.work) for attempt in left_out.fact.attempts]
    return bool(folders) and all(folder.is_dir() for folder in folders)


def _require_kept(course: Course, assignment: str, left_out: LeftOutWork) -> None:
    if not _is_kept(course, assignment, left_out):
        raise Refusal(
            f"There is no copy of {left_out.fact.file}. Collect its download again, and then say whose it is."
        )


def _delivery(course: Course, assignment: str, kept: Arrived) -> Delivery:
    def read() -> Files:
        files = Work.read(left_out_folder(course, assignment, kept.work), course).files
        return Work(files, secret=kept.secret).with_notes()

    told = (kept.time, kept.sequence, kept.is_late, kept.returned_as, kept.packed, kept.attached)
    return Delivery(kept.sender, (), read, *told, kept.is_draft, kept.is_said_on_time)


def _confirm(opened: AssignmentRecord, key: str, works: set[str], reason: str) -> None:
    """The roster may still suggest a namesake, but staff have just answered that."""
    standing = opened.standing(key)
    causes, work = {hold.cause for hold in standing.holds}, standing.attempts.counting_work
    if work in works and Cause.OTHER_OWNER in causes and Cause.UNDECIDED not in causes:
        opened.facts.add(key, Chosen(work), reason)
