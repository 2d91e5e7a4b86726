"""Takes work in from a download or from the exchange, and files it under its students."""

from collections import defaultdict
from pathlib import Path

from autograder.course.source import load_assignment
from autograder.formats.text import some
from autograder.lms.delivery import Delivery
from autograder.lms.download import by_sender, deliveries_of, open_download, uploads_in
from autograder.lms.exchange import open_inbox, waiting_in_folder
from autograder.lms.gradescope import read_export
from autograder.lms.moodle import MOODLE
from autograder.lms.moodle_worksheet import Worksheet
from autograder.model.directory import Directory
from autograder.model.errors import Refusal, Unreadable
from autograder.model.names import split_name
from autograder.model.person import Person, Sender, is_usable_id
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import WIDEST_ZONE_GAP
from autograder.record.class_facts import CLASS
from autograder.record.facts import LeftOut, facts_of
from autograder.record.left_out import known_senders, left_out_work
from autograder.record.record import Record
from autograder.record.roster import Roster
from autograder.scoring.repair.submission import NotThisAssignment, Repairer
from autograder.workflow.download_terms import doubts_of_missing, record_worksheet, reveal_anonymous, settle_left_out
from autograder.workflow.filing import Collected, file_all, leave_out
from autograder.workflow.gradescope_export import hold_reactivated, student_keys, take_groups

SAMPLE = 20  # submissions, by which a download is known to be this assignment's


def collect_exchange(record: Record, assignment: str) -> Collected:
    """Take in every attempt that the exchange holds. A login that is on no roster is filed as it is."""
    name = record.course.require(assignment)
    with open_inbox(record.course, name) as inbox, record.locks.writing():
        collected, senders = Collected(assignment=name, problems=inbox.problems), defaultdict(list)
        for delivery in inbox.deliveries:
            senders[delivery.sender].append(delivery)
        with record.assignment(name, []) as opened:
            known = known_senders(opened.facts)
            owners = _owners(opened, senders, known, True, collected)
        deliveries = {key: [each for sender in own for each in senders[sender]] for key, own in owners.items()}
        file_all(record, deliveries, known, collected)
        _file_known(record, senders, known, collected)
        _tell_of_before_duedate(record, collected)
    return collected


def collect_download(
    record: Record, assignment: str, download: Path, worksheet: Path | None = None, worksheet_zone: str = ""
) -> Collected:
    """Take in an LMS's download, or a plain folder or zip. With no roster, its senders become the class."""
    course = record.course
    name = course.require(assignment)
    collected = Collected(assignment=name)
    if worksheet_zone and not worksheet:
        raise Refusal("You gave a time zone for Moodle's worksheet, but no worksheet. Give the worksheet too.")
    sheet = Worksheet(worksheet, course.zone, worksheet_zone) if worksheet else None
    repairer = Repairer(load_assignment(course, name))
    with open_download(download, course.limits) as readers, record.locks.writing():
        export = read_export(readers, course.limits)
        with record.assignment(name, []) as opened:
            known = known_senders(opened.facts)
            ids = {sender: opened.facts.id_of(key) for sender, key in known.items()}
            uploads = uploads_in(list(readers), Directory(opened.roster.directory.people.values(), ids), course, name)
            if sheet:
                uploads = sheet.complete(uploads, opened.roster.directory)
                sheet.require_zone(opened.facts.deadline.due if opened.facts.deadline else None, WIDEST_ZONE_GAP)
            senders = export.senders if export else by_sender(uploads)
            sent = {sender: deliveries_of(own, readers, course, repairer) for sender, own in senders.items()}
            _require_assignment(repairer, download, [each[-1] for each in sent.values()])
            owners = _owners(opened, sent, known, not opened.roster.on_roster(), collected)
        deliveries = {}
        for key, own in owners.items():
            if len(own) == 1:
                deliveries[key] = sent[own[0]]
            else:  # the files of a student's several senders make up their attempts together
                files = {path: upload for sender in own for path, upload in senders[sender].items()}
                deliveries[key] = deliveries_of(files, readers, course, repairer)
        reveal_anonymous(record, name, {key: each[-1] for key, each in deliveries.items()})
        if sheet:
            collected.problems += record_worksheet(record, name, sheet)
        if export:  # first, or the work of someone who has left a group would reach its members
            take_groups(record, export, student_keys(export, owners, known), collected)
        file_all(record, deliveries, known, collected)
        _file_known(record, sent, known, collected)
        if export:
            collected.problems += export.problems
            hold_reactivated(record, export, student_keys(export, owners, known), collected)
        if sheet:
            settle_left_out(record, name, deliveries)
        _remark(record, {sender.source for sender in sent}, sheet, collected)
    return collected


def _remark(record: Record, sources: set[str], sheet: Worksheet | None, collected: Collected) -> None:
    """Say what the download has left open."""
    if sheet:
        collected.remarks.append(f"The worksheet's times were read in the time zone {sheet.zone}.")
    elif MOODLE in sources:
        collected.remarks.append("Without Moodle's worksheet, times, drafts, extensions and teams are not known.")
    with record.assignment(collected.assignment) as opened:
        doubts = doubts_of_missing(collected.assignment, opened.standings())
    collected.remarks += [f"{who}: {what}" for who, what in doubts]


def _tell_of_before_duedate(record: Record, collected: Collected) -> None:
    """Name the students of whom nbgrader's setting would have collected an earlier attempt."""
    if not record.course.config.ExchangeCollect.get("before_duedate", False):
        return
    with record.assignment(collected.assignment) as opened:
        late = [each for each in opened.standings() if each.is_late and not each.attempts.is_chosen]
    students = [
        each.person.id
        for each in late
        if any(attempt.is_late(each.due) is False for attempt in each.attempts.by_work.values())
    ]
    if students:
        what = "their late attempt counts, because this toolkit ignores c.ExchangeCollect.before_duedate."
        step = f"Choose the attempt that was on time with `autograder attempt {collected.assignment} --student ID`."
        collected.problems.append((some(students), f"{what} {step}"))


def waiting_in_exchange(opened: AssignmentRecord) -> set[str]:
    """The students, or the unknown logins, with something in the exchange that is later than all that was collected."""
    facts, waiting = opened.facts, set()
    known = {sender: facts.id_of(key) for sender, key in known_senders(facts).items()}
    nobodys = [each.fact for each in left_out_work(facts) if each.owner == ""]
    dismissed = {(fact.sender, attempt.time) for fact in nobodys for attempt in fact.attempts}
    for delivery in waiting_in_folder(facts.course, facts.assignment):
        if (delivery.sender, delivery.time) in dismissed:
            continue
        student = known.get(delivery.sender) or opened.roster.directory.sure_match(delivery.sender)
        arrivals = facts.attempts(opened.roster.keys[student]).arrivals() if student else []
        if not any(each.time and delivery.time and each.time >= delivery.time for each in arrivals):
            waiting.add(student or delivery.sender.login)
    left_out = {each.sender.login for each in facts_of(LeftOut, facts.entries(CLASS))}
    return {
        each
        for each in waiting
        if not facts.course.is_excluded(each) and (each in opened.roster.keys or each not in left_out)
    }


def _require_assignment(repairer: Repairer, download: Path, deliveries: list[Delivery]) -> None:
    """Refuse next week's download, which would displace everyone's work as a later attempt."""
    own, foreign = 0, 0
    for delivery in deliveries[:SAMPLE]:
        try:
            repairer.repair(delivery.read())
            own += 1
        except NotThisAssignment:
            foreign += 1
        except Unreadable:
            continue
        if 3 * own >= SAMPLE:
            break
    if foreign > 3 * own:
        raise Refusal(
            f"{download} holds few or no notebooks of {repairer.assignment.name}, so nothing was collected. "
            "Check that it is this assignment's download."
        )


def _file_known(
    record: Record, senders: dict[Sender, list[Delivery]], known: dict[Sender, str], collected: Collected
) -> None:
    """File the work of senders whom staff have identified. It is never mixed with the student's other files."""
    for sender, deliveries in senders.items():
        if sender in known:
            file_all(record, {known[sender]: deliveries}, known, collected)


def _owners(
    opened: AssignmentRecord,
    senders: dict[Sender, list[Delivery]],
    known: dict[Sender, str],
    may_enrol: bool,
    collected: Collected,
) -> dict[str, list[Sender]]:
    """The senders of each student, by key. One who could be nobody or several, or who has a namesake, is listed."""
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
    return owners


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
