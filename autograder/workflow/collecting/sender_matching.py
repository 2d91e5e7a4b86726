"""Finds the student of each sender in a download or in the exchange, and leaves out work whose student is unclear."""

from collections import defaultdict

from autograder.lms.delivery import Delivery
from autograder.model.directory import Directory
from autograder.model.names import split_name
from autograder.model.person import Person, Sender, is_usable_id
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.roster import Roster
from autograder.workflow.collecting.filing import Collected, leave_out


def find_owners(
    opened: AssignmentRecord,
    senders: dict[Sender, list[Delivery]],
    known: dict[Sender, str],
    collected: Collected,
    *,
    may_enrol: bool,
) -> dict[str, list[Sender]]:
    """Return the senders of each student, by key, apart from the `known` ones, whom staff have identified.

    The work of a sender who matches nobody or several students, or who has a namesake, is left out.
    """
    directory = opened.roster.directory
    owners: dict[str, list[Sender]] = defaultdict(list)
    for sender, deliveries in senders.items():
        if sender in known:
            continue
        candidates = directory.match(sender)
        if student := directory.sure_match(sender):
            owners[opened.roster.keys[student]].append(sender)
        elif (
            (may_enrol or sender.is_anonymous)
            and is_usable_id(sender.id)
            and (key := _enrol(opened.roster, sender, directory))
        ):
            owners[key].append(sender)
            collected.enrolled.append(sender.id)
        elif len(candidates) > 1:
            leave_out(opened, deliveries, f"could be from any of {', '.join(sorted(candidates))}", collected)
        else:
            perhaps = f", but it may be from {min(candidates)}" if candidates else ""
            leave_out(opened, deliveries, f"matches nobody on the roster{perhaps}", collected)
    _leave_out_namesakes(opened, owners, senders, directory, collected)
    return owners


def _leave_out_namesakes(
    opened: AssignmentRecord,
    owners: dict[str, list[Sender]],
    senders: dict[Sender, list[Delivery]],
    directory: Directory,
    collected: Collected,
) -> None:
    """Remove from `owners` the senders who look like one student, but may be different people."""
    for key, own in list(owners.items()):
        by_mailbox = [sender for sender in own if sender.login and not directory.by_id(sender.login)]
        if by_mailbox and len(own) > len(by_mailbox):
            owners[key] = [sender for sender in own if sender not in by_mailbox]
            for sender in by_mailbox:
                what = f"is from a second login that looks like {opened.facts.id_of(key)}"
                leave_out(opened, senders[sender], what, collected)
        if len({sender.number for sender in own if sender.number}) > 1:
            for sender in owners.pop(key):
                what = f"is from one of {len(own)} senders who all look like {opened.facts.id_of(key)}"
                leave_out(opened, senders[sender], what, collected)


def _enrol(roster: Roster, sender: Sender, directory: Directory) -> str | None:
    """Make a record for a sender who is on no roster, unless they could be someone who is, or the id is taken."""
    if any(directory.people[student].is_on_roster for student in directory.match(sender)):
        return None
    if sender.id in roster.keys:
        known = roster.people[roster.keys[sender.id]].sender
        return roster.keys[sender.id] if known and (known.source, known.name) == (sender.source, sender.name) else None
    if sender.is_lms_user_id:  # that is Canvas, whose names are run together
        return roster.enrol(Person(sender.id, lms_user_id=sender.number, sender=sender))
    return roster.enrol(Person(sender.id, *split_name(sender.name), sender.email, sender=sender))
