"""Records what a download and its worksheet say beyond the work: teams, extensions and who was anonymous."""

from collections.abc import Iterable, Mapping

from autograder.formats.text import some
from autograder.lms.delivery import Delivery
from autograder.lms.moodle_worksheet import Worksheet
from autograder.model.names import names_agree
from autograder.model.person import Sender
from autograder.record.class_facts import CLASS
from autograder.record.facts import Extension, Identified, latest
from autograder.record.identity import change_identities
from autograder.record.left_out import unsettled
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.attention import Problem
from autograder.workflow.term.extensions import set_extensions
from autograder.workflow.term.groups import set_groups

SOURCE = "Moodle's worksheet"


def record_worksheet(record: Record, assignment: str, worksheet: Worksheet) -> list[Problem]:
    """Record the teams and the extensions of a worksheet."""
    rows, problems = {}, []
    with record.roster() as roster:
        for row in worksheet.participants.values():
            if student := roster.directory.sure_match(row.sender):
                rows[roster.keys[student]] = row
            elif row.team:
                what = (
                    f"this member of {row.team} does not match exactly one student on the roster. "
                    "Import the worksheet with `autograder roster`."
                )
                problems.append((row.sender.name or row.sender.id, f"{what} Then collect again."))
    if worksheet.has_teams:
        problems += set_groups(record, assignment, {key: row.team for key, row in rows.items()}, SOURCE)
    with record.assignment(assignment, rows) as opened:
        for key, row in rows.items():
            before = latest(Extension, opened.facts.entries(key))
            if before and before.due and before.source == SOURCE and not row.extension:
                what = "this worksheet no longer has their extension, so the extension is removed."
                problems.append(
                    (opened.facts.id_of(key), f"{what} If the worksheet is an old one, collect again with the latest.")
                )
    problems += set_extensions(record, assignment, {key: row.extension for key, row in rows.items()}, SOURCE)
    return problems


def reveal_anonymous(record: Record, assignment: str, deliveries: Mapping[str, Delivery]) -> None:
    """Give students the work and the marks of their anonymous records, once the same upload comes with a name.

    `deliveries` holds each student's latest delivery, by key.
    """
    with record.roster() as roster:
        hidden = [key for key, person in roster.people.items() if person.sender and person.sender.is_anonymous]
    if not hidden:
        return
    named = {
        _upload(each.sender, each.sequence): key for key, each in deliveries.items() if not each.sender.is_anonymous
    }
    merges = {}
    with record.assignment(assignment, hidden) as opened:
        for key in hidden:
            for arrival in opened.facts.attempts(key).arrivals():
                if (into := named.get(_upload(arrival.sender, arrival.sequence), key)) != key:
                    merges[key] = into
    if merges:
        change_identities(record, {}, [], merges, "the LMS has revealed whose work it is")


def _upload(sender: Sender, sequence: int) -> tuple[str, str]:
    """What stays when names are revealed: Canvas's number for the file, or Moodle's for the participant."""
    is_by_file = sender.is_lms_user_id or sender.number.startswith("anon-")
    return sender.source, str(sequence) if is_by_file and sequence else sender.number


def settle_left_out(record: Record, assignment: str, deliveries: Mapping[str, list[Delivery]]) -> None:
    """Close the questions about files that were left out before, and that a worksheet has now explained."""
    owners = {path: key for key, own in deliveries.items() for delivery in own for path in delivery.paths}
    with record.assignment(assignment) as opened:
        for each in unsettled(opened.facts):
            key = owners.get(each.fact.file)
            if key and each.fact.attempts and each.fact.attempts[-1].work in opened.facts.attempts(key).by_work:
                opened.facts.add(CLASS, Identified(each.number, key), f"{SOURCE} says whose it is")


def doubts_of_missing(assignment: str, standings: Iterable[Standing]) -> list[Problem]:
    """Why students who seem to be missing may have handed in: anonymously, or in a group that we do not know."""
    anonymous, groups = [], []
    for standing in standings:
        person = standing.person
        senders = [arrival.sender for arrival in standing.attempt.arrivals] if standing.attempt else []
        if any(sender.is_anonymous for sender in senders) and not (person.name or person.email):
            anonymous.append(person.id)
        elif not (standing.group or standing.attempts.is_chosen):
            names = [sender.name for sender in senders if sender.number and sender.name]
            if names and not any(names_agree(person.known_name, name) for name in names):
                groups.append(f"{names[-1]} (filed under {person.id})")
    problems = []
    if anonymous:
        step = "When the LMS has revealed the names, collect a new download. The marks then follow their students."
        problems.append((some(anonymous), f"this work is anonymous, so nobody counts as missing. {step}"))
    if groups:
        step = (
            f"Give the groups with `autograder groups {assignment} FILE`, or for Moodle collect with "
            f"--worksheet. If it is one student's own work, choose it with `autograder attempt {assignment}`."
        )
        problems.append((some(groups), f"this looks like a group's work, and its other members are not known. {step}"))
    return problems
