"""Takes the deadlines, the groups and the excusals from the LMS."""

from datetime import datetime

from autograder.formats.dates import in_full
from autograder.lms.remote.base import NEVER
from autograder.record.class_facts import CLASS
from autograder.record.facts import Deadline, GradeSent, latest
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow.collecting.filing import Collected
from autograder.workflow.remote.connection import Linked
from autograder.workflow.remote.students import RemoteClass
from autograder.workflow.term.excusals import set_excused
from autograder.workflow.term.extensions import set_extensions
from autograder.workflow.term.groups import set_groups


def take_terms(record: Record, linked: Linked, remote_class: RemoteClass, collected: Collected) -> None:
    name, lms, ours = linked.name, linked.remote.name, remote_class.ours
    dues = {key: each.due or linked.assignment.due or NEVER for key, each in ours.items()}
    earliest = remote_class.earliest_due
    _take_deadline(record, linked, None if earliest == NEVER else earliest, collected)
    later = {key: due if due > earliest else None for key, due in dues.items()}
    collected.problems += set_extensions(record, name, later, source=lms)
    collected.problems += set_groups(record, name, {key: each.group for key, each in ours.items()}, source=lms)
    if linked.remote.takes_excusals:
        excused = {key: each.grade.is_excused for key, each in ours.items()}
        collected.problems += set_excused(record, name, excused, source=lms)
        _note_excusals(record, linked, [key for key in excused if excused[key]])


def _note_excusals(record: Record, linked: Linked, keys: list[str]) -> None:
    """Record that both sides have these excusals, so that one which is then taken back there is not sent again."""
    fact = GradeSent(linked.place, None, is_excused=True, is_confirmed=True)
    with record.assignment(linked.name, keys) as opened:
        for key in keys:
            if opened.standing(key).state is State.EXCUSED and latest(GradeSent, opened.facts.entries(key)) != fact:
                opened.facts.add(key, fact, f"from {linked.remote.name}")


def _take_deadline(record: Record, linked: Linked, due: datetime | None, collected: Collected) -> None:
    """A deadline that a person has set here stays."""
    lms = linked.remote.name
    words = in_full(due, record.course.zone) if due else "none"
    with record.assignment(linked.name, []) as opened:
        present = opened.facts.deadline or Deadline(None)
        if present.due == due:
            return
        if not present.is_by_hand:
            opened.facts.add(CLASS, Deadline(due, source=lms), f"from {lms}")
            collected.remarks.append(f"The deadline is now {words}, as in {lms}.")
        elif due:
            step = (
                "The deadline here was set by hand, so it was not changed. "
                "Change it with `autograder due`, or change the one in the LMS."
            )
            listed = collected.notes if present.is_waived else collected.problems
            listed.append(("the deadline", f"in {lms} it is {words}. {step}"))
