"""Files the attempts that `collect` has found under their students, and says what became of each."""

from dataclasses import dataclass, field

import msgspec

from autograder.lms.delivery import Delivery
from autograder.lms.download import BY_FOLDER
from autograder.model.errors import Unreadable
from autograder.model.person import EXCHANGE
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import Attempts, is_same_upload
from autograder.record.class_facts import CLASS
from autograder.record.facts import Arrived, Chosen, LeftOut, facts_of
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work, keep
from autograder.workflow.advice import with_commands
from autograder.workflow.attention import Problem, why_held

AT_ONCE = 200  # students in one transaction, so that Formgrader is never locked out for long


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)  # the students for whom there was new work
    unchanged: list[str] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)  # senders whom no roster has named
    notes: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def leave_out(opened: AssignmentRecord, delivery: Delivery, what: str, collected: Collected) -> None:
    step = f"Import the LMS's grade sheet with `autograder roster`, or {BY_FOLDER}."
    collected.problems += [(path, f"{what}. {step}") for path in delivery.paths]
    if delivery.paths:
        left_out = LeftOut(delivery.sender, delivery.paths[0], delivery.sequence)
        if left_out not in facts_of(LeftOut, opened.facts.entries(CLASS)):
            opened.facts.add(CLASS, left_out)


def file_all(record: Record, assignment: str, deliveries: dict[str, list[Delivery]], collected: Collected) -> None:
    keys = list(deliveries)
    for start in range(0, len(keys), AT_ONCE):
        some = keys[start : start + AT_ONCE]
        with record.assignment(assignment, some) as opened:
            for key in some:
                if not record.course.is_excluded(opened.facts.id_of(key)):
                    _file(opened, key, deliveries[key], collected)


def _file(opened: AssignmentRecord, key: str, deliveries: list[Delivery], collected: Collected) -> None:
    """File one student's attempts."""
    facts, student = opened.facts, opened.facts.id_of(key)
    before, last = facts.attempts(key), deliveries[-1]
    numbers = {each.sender.number for each in before.arrivals() if each.sender.source == last.sender.source}
    is_by_name = last.sender.number not in (student, *opened.roster.people[key].other_ids)
    if last.sender.number and is_by_name and numbers - {"", last.sender.number}:
        leave_out(opened, last, f"looks like {student}, who has handed in under another number", collected)
        return
    had_files = opened.folders.has_files(key)
    arrival = [_take(opened, key, delivery) for delivery in deliveries][-1]
    if not had_files:
        _restore(opened, key, arrival, before)
    standing = opened.standing(key)
    has_changed = standing.attempt and standing.attempt.work != before.counting_work
    is_new = arrival.work not in before.by_work or has_changed or not had_files
    (collected.new if is_new else collected.unchanged).append(student)
    _tell(opened, standing, arrival, collected)


def _take(opened: AssignmentRecord, key: str, delivery: Delivery) -> Arrived:
    """Keep one attempt's files and record its arrival, unless that was done before."""
    facts, known = opened.facts, opened.facts.attempts(key).arrivals()
    is_exchange = delivery.sender.source == EXCHANGE
    if is_exchange:  # a student can still change what they left there, so what was read once is not read again
        for old in known:
            if old.time == delivery.time and not old.is_refused and opened.folders.kept(key, old.work).is_dir():
                return old
    try:
        work = Work.of(delivery.read(), facts.course)
    except Unreadable as error:  # it still displaces older work, whose score is not its
        work = Work.refused(error)
    arrival = Arrived(
        work=work.content.work,
        sender=delivery.sender,
        time=delivery.time,  # never the student's own timestamp.txt, which would move their deadline
        sequence=delivery.sequence,
        is_late=delivery.is_late,
        returned_as=delivery.returned_as,
        secret=work.secret if is_exchange else "",
        is_refused=work.refusal is not None,
        packed=delivery.packed,
        attached=delivery.attached,
    )
    # A fresh download of the same upload may date its files anew, and is no new arrival for that.
    recorded = [msgspec.structs.replace(old, packed=arrival.packed) for old in facts_of(Arrived, facts.entries(key))]
    others = [old for old in known if old.work != arrival.work and not old.is_refused]
    if arrival not in recorded and not arrival.is_refused and any(is_same_upload(old, arrival) for old in others):
        arrival = msgspec.structs.replace(arrival, time=None)  # as with the worksheet of an earlier download
    keep(Work(work.files, arrival.time, arrival.secret), opened.folders.kept(key, arrival.work))
    if arrival not in recorded:
        facts.add(key, arrival)
    return arrival


def _restore(opened: AssignmentRecord, key: str, arrival: Arrived, before: Attempts) -> None:
    """Put a student's folder back. Deleting it and collecting an attempt again is a way to choose that attempt."""
    counting = opened.facts.attempts(key).counting
    if counting and opened.folders.kept(key, counting.work).is_dir():
        if before.counting_work == counting.work != arrival.work:
            opened.facts.add(key, Chosen(arrival.work), "its folder was deleted, and this attempt was collected again")
        opened.folders.show_again(key)


def _tell(opened: AssignmentRecord, standing: Standing, arrival: Arrived, collected: Collected) -> None:
    """Say what became of the latest attempt that came for a student, unless it simply counts."""
    name, student = opened.facts.assignment, standing.person.id
    collected.problems += with_commands(name, why_held(standing, standing.holds))
    if arrival.is_refused:
        refusal = Work.read(opened.folders.kept(standing.key, arrival.work), opened.facts.course).refusal
        collected.problems.append((student, f"not collected: {refusal}"))
    elif standing.is_attempt_settled and standing.attempts.counting_work != arrival.work:
        number = standing.attempts.by_work[arrival.work].number
        step = f"To go back to it, run `autograder attempt {name} {number} --student {student}`."
        # Where the source gives no order, the student may have gone back to it themselves.
        is_ordered = arrival.time or arrival.sequence or standing.attempts.is_chosen
        listed = collected.notes if is_ordered else collected.problems
        listed.append((student, f"this is attempt {number}, which does not count. {step}"))
