"""Files the attempts that `collect` has found under their students, and says what became of each."""

from collections.abc import Collection
from dataclasses import dataclass, field

import msgspec

from autograder.course.course import Course
from autograder.lms.delivery import Delivery
from autograder.model.errors import Unreadable
from autograder.model.person import EXCHANGE, Sender
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import Attempts, is_same_upload
from autograder.record.class_facts import CLASS
from autograder.record.facts import Arrived, Chosen, LeftOut, facts_of
from autograder.record.groups import share_work
from autograder.record.left_out import LeftOutWork, first_left_out, left_out_work
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work, keep, left_out_folder
from autograder.workflow.advice import Findings
from autograder.workflow.attention import Problem, unknown_senders, why_held

AT_ONCE = 200  # students in one transaction, so that Formgrader is never locked out for long


@dataclass
class Collected(Findings):
    new: list[str] = field(default_factory=list)  # the students for whom there was new work
    unchanged: list[str] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)  # senders whom no roster has named
    notes: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about the whole download


def leave_out(opened: AssignmentRecord, deliveries: list[Delivery], why: str, collected: Collected) -> None:
    """Keep one sender's attempts under nobody's name, until staff have said whose they are."""
    facts = opened.facts
    deliveries = [delivery for delivery in deliveries if delivery.paths]
    if not deliveries:
        return
    attempts = []
    for delivery in deliveries:
        work, arrival = _read(delivery, facts.course)
        keep(Work(work.files), left_out_folder(facts.course, facts.assignment, arrival.work))
        attempts.append(arrival)
    last = deliveries[-1]
    fact = LeftOut(last.sender, last.paths[0], last.sequence, tuple(attempts))
    known = next((each for each in left_out_work(facts, last.sender) if _is_same(each.fact, fact)), None)
    left_out = known or LeftOutWork(facts.add(CLASS, fact, why).number, fact, why, None)
    if left_out.owner is None:
        collected.concerns += unknown_senders([left_out])
    else:
        owner = facts.id_of(left_out.owner) if left_out.owner else "no student of this class"
        collected.notes.append((fact.file, f"staff have said that it is from {owner}."))


def _is_same(one: LeftOut, other: LeftOut) -> bool:
    """A fresh download of the same upload may date its files anew."""
    works = [[(each.work, each.time, each.sequence, each.is_late) for each in fact.attempts] for fact in (one, other)]
    return one.file == other.file and works[0] == works[1]


def file_all(
    record: Record, deliveries: dict[str, list[Delivery]], known: Collection[Sender], collected: Collected
) -> None:
    """File each student's attempts, which are given by key. Staff have said who the `known` senders are."""
    keys = list(deliveries)
    for start in range(0, len(keys), AT_ONCE):
        batch = keys[start : start + AT_ONCE]
        with record.assignment(collected.assignment, batch) as opened:
            for key in batch:
                if not record.course.is_excluded(opened.facts.id_of(key)):
                    _file(opened, key, deliveries[key], known, collected)
    share_work(record, collected.assignment)


def _file(
    opened: AssignmentRecord, key: str, deliveries: list[Delivery], known: Collection[Sender], collected: Collected
) -> None:
    """File one student's attempts."""
    facts, student = opened.facts, opened.facts.id_of(key)
    before, last = facts.attempts(key), deliveries[-1]
    own = [each for each in before.arrivals() if not each.shared_by]
    senders = {each.sender for each in own if each.sender not in known and not each.sender.is_anonymous}
    numbers = {sender.number for sender in senders if sender.source == last.sender.source}
    is_by_name = last.sender not in known and last.sender.number not in (student, *opened.roster.people[key].other_ids)
    if last.sender.number and is_by_name and numbers - {"", last.sender.number}:
        leave_out(
            opened, deliveries, f"seems to be from {student}, who has already handed in under another number", collected
        )
        return
    had_files = opened.folders.has_files(key)
    for delivery in deliveries[:-1]:
        _take(opened, key, delivery)
    arrival = _take(opened, key, last)
    if not had_files:
        _restore(opened, key, arrival, before)
    standing = opened.standing(key)
    has_changed = standing.attempt and standing.attempt.work != before.counting_work
    is_new = arrival.work not in before.by_work or has_changed or not had_files
    if is_new:
        collected.new.append(student)
    else:
        collected.unchanged.append(student)
    _report(opened, standing, arrival, collected)


def _take(opened: AssignmentRecord, key: str, delivery: Delivery) -> Arrived:
    """Keep one attempt's files and record its arrival, unless that was done before."""
    facts, known = opened.facts, opened.facts.attempts(key).arrivals()
    # A student can still change what they left in the exchange, so what was read once is not read again.
    if delivery.sender.source == EXCHANGE:
        for old in known:
            if old.time == delivery.time and not old.is_refused and opened.folders.kept(key, old.work).is_dir():
                return old
    work, arrival = _read(delivery, facts.course)
    arrival = msgspec.structs.replace(arrival, collected=first_left_out(facts, arrival))
    # A fresh download of the same upload may date its files anew, and is no new arrival for that.
    recorded = [msgspec.structs.replace(old, packed=arrival.packed) for old in facts_of(Arrived, facts.entries(key))]
    others = [old for old in known if old.work != arrival.work and not old.is_refused]
    if arrival not in recorded and not arrival.is_refused and any(is_same_upload(old, arrival) for old in others):
        arrival = msgspec.structs.replace(arrival, time=None)  # as with the worksheet of an earlier download
    keep(Work(work.files, arrival.time, arrival.secret), opened.folders.kept(key, arrival.work))
    if arrival not in recorded:
        facts.add(key, arrival)
    return arrival


def _read(delivery: Delivery, course: Course) -> tuple[Work, Arrived]:
    try:
        work = Work.of(delivery.read(), course)
    except Unreadable as error:  # it still displaces older work, whose score is not its
        work = Work.refused(error)
    return work, Arrived(
        work=work.content.work,
        sender=delivery.sender,
        time=delivery.time,  # never the student's own timestamp.txt, which would move their deadline
        sequence=delivery.sequence,
        is_late=delivery.is_late,
        returned_as=delivery.returned_as,
        secret=work.secret if delivery.sender.source == EXCHANGE else "",
        is_refused=work.refusal is not None,
        packed=delivery.packed,
        attached=delivery.attached,
        is_draft=delivery.is_draft,
        is_said_on_time=delivery.is_said_on_time,
    )


def _restore(opened: AssignmentRecord, key: str, arrival: Arrived, before: Attempts) -> None:
    """Put a student's folder back. Deleting it and collecting an attempt again is a way to choose that attempt."""
    counting = opened.facts.attempts(key).counting
    if counting and opened.folders.kept(key, counting.work).is_dir():
        if before.counting_work == counting.work != arrival.work:
            opened.facts.add(key, Chosen(arrival.work), "its folder was deleted, and this attempt was collected again")
        opened.folders.show_again(key)


def _report(opened: AssignmentRecord, standing: Standing, arrival: Arrived, collected: Collected) -> None:
    """Say what became of the latest attempt that came for a student, unless it simply counts."""
    name, student = opened.facts.assignment, standing.person.id
    collected.concerns += why_held(standing, standing.holds)
    if arrival.is_refused:
        refusal = Work.read(opened.folders.kept(standing.key, arrival.work), opened.facts.course).refusal
        collected.problems.append((student, f"the work was not collected. {refusal}"))
    elif standing.is_attempt_settled and standing.attempts.counting_work != arrival.work:
        number = standing.attempts.by_work[arrival.work].number
        step = f"To go back to it, run `autograder attempt {name} {number} --student {student}`."
        # Where the source gives no order, the student may have gone back to it themselves.
        is_ordered = arrival.time or arrival.sequence or standing.attempts.is_chosen
        listed = collected.notes if is_ordered else collected.problems
        listed.append((student, f"this is attempt {number}, which does not count. {step}"))
