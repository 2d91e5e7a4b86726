"""Settles work that collecting left out: files it under the student whom staff name, or under nobody."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.course import Course
from autograder.lms.delivery import Delivery
from autograder.model.assignment import Files
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import Attempts
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Arrived, Chosen, Contested, Identified, LeftOut
from autograder.record.left_out import LeftOutWork, claims, left_out_work
from autograder.record.record import Record
from autograder.record.standing import Cause, Standing
from autograder.record.work import Work, left_out_folder
from autograder.workflow.collecting.filing import Collected, file_all
from autograder.workflow.corrections.attempts import files_in


@dataclass(frozen=True)
class _Claim:
    about: LeftOut
    key: str  # of the student who is named; empty for nobody in the class
    former: set[str]  # the keys of the others who were named before
    reason: str


def identify(
    record: Record, assignment: str, number: int, student: str | None, reason: str = "", *, may_change: bool = True
) -> Standing | None:
    """Say whose the left-out work with this number is, and with it all that came from the same account.

    With None it is from nobody in the class. If someone else was named for the account before, its work moves in every
    assignment, and that student is held until staff choose again.
    """
    name = record.course.require(assignment)
    key = "" if student is None else record.find(student, name)
    with record.locks.writing():
        with record.assignment(name, []) as opened:
            named = _find(opened.facts, number)
            sender = named.fact.sender
            if sender.is_account:
                uploads = left_out_work(opened.facts, sender)
                owners = {owner for fact, owner in claims(opened.facts) if fact.sender == sender}
            else:
                uploads, owners = [named], {named.owner or ""}
        if named.owner is not None and not may_change:
            raise Refusal(
                f"Nothing was saved, because someone has already said whose {named.fact.file} is. Reload the page."
            )
        if key:
            _require_kept(record.course, name, named)
        claim = _Claim(named.fact, key, owners - {key, ""}, reason)
        if sender.is_account and claim.former:
            for other in sorted(set(record.assignments()) - {name}):
                with record.assignment(other, []) as opened:
                    given = [each for each in left_out_work(opened.facts, sender) if each.owner]
                _settle(record, other, claim, given)
        _settle(record, name, claim, uploads)
        if not key:
            return None
        with record.assignment(name, [key]) as opened:
            return opened.standing(key)


def _settle(record: Record, assignment: str, claim: _Claim, uploads: list[LeftOutWork]) -> None:
    """Carry a claim out in one assignment: for these uploads, and for what the account's former owners were given."""
    course, key, sender = record.course, claim.key, claim.about.sender
    if key:
        uploads = [each for each in uploads if _is_kept(course, assignment, each)]
    folders = {
        arrival: left_out_folder(course, assignment, arrival.work) for each in uploads for arrival in each.fact.attempts
    }
    if sender.is_account and claim.former:
        with record.assignment(assignment, claim.former) as opened:
            for other in sorted(claim.former):
                theirs = [each for each in opened.facts.attempts(other).arrivals() if each.sender == sender]
                folders |= {each: opened.folders.kept(other, each.work) for each in theirs}
    works = {arrival.work for arrival in folders}
    deliveries = [_delivery(course, arrival, folder) for arrival, folder in folders.items() if folder.is_dir()]
    if key and deliveries:
        # Filing comes first, so that a crash leaves the work listed or filed, and never forgotten.
        file_all(record, {key: deliveries}, [sender], Collected(assignment=assignment))
    with record.assignment(assignment, {*claim.former, key} - {""}) as opened:
        for each in uploads:
            if each.owner != key:
                opened.facts.add(CLASS, Identified(each.number, key), claim.reason)
        for other in sorted(claim.former):
            if opened.facts.attempts(other).counting_work in works:
                opened.facts.add(other, Contested(), f"{claim.about.file} is not theirs after all")
        if key:
            if _may_displace_later_work(opened.facts.attempts(key), works):
                opened.facts.add(key, Contested(), f"{claim.about.file} may be older than their other work")
            _confirm(opened, key, works, claim.reason)


def _may_displace_later_work(attempts: Attempts, works: set[str]) -> bool:
    """Does claimed work count, though no times say that it followed the student's own? It may have waited for long."""
    claimed = attempts.counting
    if claimed is None or claimed.work not in works or attempts.is_chosen or attempts.is_undecided:
        return False
    senders = {arrival.sender for arrival in claimed.arrivals if arrival.sender.is_account}
    return any(
        not (each.handed_in and claimed.handed_in and each.handed_in < claimed.handed_in)
        for each in attempts.by_work.values()
        if each.work not in works and any(arrival.sender not in senders for arrival in each.arrivals)
    )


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
    raise Refusal(
        f"{facts.assignment} has no left-out file with the number {number}. Run `autograder status` to see the numbers."
    )


def _is_kept(course: Course, assignment: str, left_out: LeftOutWork) -> bool:
    folders = [left_out_folder(course, assignment, attempt.work) for attempt in left_out.fact.attempts]
    return bool(folders) and all(folder.is_dir() for folder in folders)


def _require_kept(course: Course, assignment: str, left_out: LeftOutWork) -> None:
    if not _is_kept(course, assignment, left_out):
        raise Refusal(
            f"There is no copy of {left_out.fact.file}. Collect its download again, and then say whose it is."
        )


def _delivery(course: Course, kept: Arrived, folder: Path) -> Delivery:
    def read() -> Files:
        files = Work.read(folder, course).files
        return Work(files, secret=kept.secret).with_notes()

    return Delivery(
        sender=kept.sender,
        paths=(),
        read=read,
        time=kept.time,
        sequence=kept.sequence,
        is_late=kept.is_late,
        returned_as=kept.returned_as,
        packed=kept.packed,
        attached=kept.attached,
        is_draft=kept.is_draft,
        is_said_on_time=kept.is_said_on_time,
    )


def _confirm(opened: AssignmentRecord, key: str, works: set[str], reason: str) -> None:
    """Lift the hold that says that the work could be a namesake's, since staff have just said whose it is."""
    standing = opened.standing(key)
    causes, work = {hold.cause for hold in standing.holds}, standing.attempts.counting_work
    if work in works and Cause.OTHER_OWNER in causes and Cause.UNDECIDED not in causes:
        opened.facts.add(key, Chosen(work), reason)
