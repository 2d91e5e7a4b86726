"""Takes work in from a download or from the exchange, and files it under its students."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.course.source import load_assignment
from autograder.formats.text import some
from autograder.lms.base import Reader, Upload
from autograder.lms.delivery import Delivery
from autograder.lms.download import by_sender, deliveries_of, open_download, uploads_in
from autograder.lms.exchange import open_inbox, waiting_in_folder
from autograder.lms.gradescope import Export, read_export
from autograder.lms.moodle import MOODLE
from autograder.lms.moodle_worksheet import Worksheet
from autograder.model.directory import Directory
from autograder.model.errors import Refusal, Unreadable
from autograder.model.person import Sender
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import WIDEST_ZONE_GAP
from autograder.record.class_facts import CLASS
from autograder.record.facts import LeftOut, facts_of
from autograder.record.left_out import known_senders, left_out_work
from autograder.record.record import Record
from autograder.scoring.repair.submission import NotThisAssignment, Repairer
from autograder.workflow.collecting.download_terms import (
    doubts_of_missing,
    record_worksheet,
    reveal_anonymous,
    settle_left_out,
)
from autograder.workflow.collecting.filing import Collected, file_all
from autograder.workflow.collecting.gradescope_export import hold_reactivated, student_keys, take_groups
from autograder.workflow.collecting.sender_matching import find_owners

SAMPLE = 20  # submissions, by which a download is known to be this assignment's


@dataclass(frozen=True)
class _Download:
    path: Path
    readers: dict[str, Reader]  # of its files, by path
    repairer: Repairer  # which knows the assignment's notebooks


@dataclass(frozen=True)
class _Matched:
    """The attempts that have come, and whose they are. Students are given by key."""

    by_sender: dict[Sender, list[Delivery]]
    by_student: dict[str, list[Delivery]]  # without those of the `known` senders
    owners: dict[str, list[Sender]]  # the senders whom the roster gives to each student
    known: dict[Sender, str]  # the senders whom staff have identified


def collect_exchange(record: Record, assignment: str) -> Collected:
    """Take in every attempt that the exchange holds. A login that is on no roster is filed as it is."""
    name = record.course.require(assignment)
    with open_inbox(record.course, name) as inbox, record.locks.writing():
        collected, senders = Collected(assignment=name, problems=inbox.problems), defaultdict(list)
        for delivery in inbox.deliveries:
            senders[delivery.sender].append(delivery)
        with record.assignment(name, []) as opened:
            known = known_senders(opened.facts)
            owners = find_owners(opened, senders, known, collected, may_enrol=True)
        deliveries = {key: [each for sender in own for each in senders[sender]] for key, own in owners.items()}
        _file_matched(record, _Matched(senders, deliveries, owners, known), collected)
        _warn_of_before_duedate(record, collected)
    return collected


def collect_download(
    record: Record, assignment: str, download: Path, worksheet: Path | None = None, worksheet_zone: str = ""
) -> Collected:
    """Take in an LMS's download, or a plain folder or zip. With no roster, its senders become the class."""
    course = record.course
    name = course.require(assignment)
    if worksheet_zone and not worksheet:
        raise Refusal("You gave a time zone for Moodle's worksheet, but no worksheet. Give the worksheet too.")
    sheet = Worksheet(worksheet, course.zone, worksheet_zone) if worksheet else None
    repairer, collected = Repairer(load_assignment(course, name)), Collected(assignment=name)
    with open_download(download, course.limits) as readers, record.locks.writing():
        files = _Download(download, readers, repairer)
        export = read_export(readers, course.limits)
        if export and sheet:
            raise Refusal(f"{download} is from Gradescope, so Moodle's worksheet does not fit. Give no worksheet.")
        if export:
            _collect_gradescope(record, files, export, collected)
        else:
            _collect_named_files(record, files, sheet, collected)
        with record.assignment(name) as opened:
            collected.remarks += [f"{who}: {what}" for who, what in doubts_of_missing(name, opened.standings())]
    return collected


def _collect_gradescope(record: Record, files: _Download, export: Export, collected: Collected) -> None:
    """Collect Gradescope's export, whose metadata names the senders and their groups."""
    matched = _match(record, files, export.senders, collected)
    keys = student_keys(export, matched.owners, matched.known)
    take_groups(record, export, keys, collected)  # first, or the work of someone who has left would reach the group
    _file_matched(record, matched, collected)
    collected.problems += export.problems
    hold_reactivated(record, export, keys, collected)


def _collect_named_files(record: Record, files: _Download, sheet: Worksheet | None, collected: Collected) -> None:
    """Collect a download whose file names give the senders. Moodle's worksheet adds times, teams and extensions."""
    name = collected.assignment
    with record.assignment(name, []) as opened:
        directory, deadline = opened.roster.directory, opened.facts.deadline
        ids = {sender: opened.facts.id_of(key) for sender, key in known_senders(opened.facts).items()}
    uploads = uploads_in(list(files.readers), Directory(directory.people.values(), ids), record.course, name)
    if sheet:
        uploads = sheet.complete(uploads, directory)
        sheet.require_zone(deadline.due if deadline else None, WIDEST_ZONE_GAP)
    matched = _match(record, files, by_sender(uploads), collected)
    if sheet:
        collected.problems += record_worksheet(record, name, sheet)
    _file_matched(record, matched, collected)
    if sheet:
        settle_left_out(record, name, matched.by_student)
        collected.remarks.append(f"The worksheet's times were read in the time zone {sheet.zone}.")
    elif any(sender.source == MOODLE for sender in matched.by_sender):
        collected.remarks.append("Without Moodle's worksheet, times, drafts, extensions and teams are not known.")


def _match(
    record: Record, files: _Download, uploads: dict[Sender, dict[str, Upload]], collected: Collected
) -> _Matched:
    """Sort each sender's files into attempts, and find the student of each sender."""
    course, readers, repairer = record.course, files.readers, files.repairer
    sent = {sender: deliveries_of(own, readers, course, repairer) for sender, own in uploads.items()}
    _require_assignment(repairer, files.path, [each[-1] for each in sent.values()])
    with record.assignment(collected.assignment, []) as opened:
        known = known_senders(opened.facts)
        owners = find_owners(opened, sent, known, collected, may_enrol=not opened.roster.on_roster())
    by_student = {}
    for key, senders in owners.items():
        if len(senders) == 1:
            by_student[key] = sent[senders[0]]
        else:  # the files of a student's several senders make up their attempts together
            together = {path: upload for sender in senders for path, upload in uploads[sender].items()}
            by_student[key] = deliveries_of(together, readers, course, repairer)
    reveal_anonymous(record, collected.assignment, {key: each[-1] for key, each in by_student.items()})
    return _Matched(sent, by_student, owners, known)


def _file_matched(record: Record, matched: _Matched, collected: Collected) -> None:
    """File the work. That of a sender whom staff have identified is never mixed with the student's other files."""
    file_all(record, matched.by_student, matched.known, collected)
    for sender, deliveries in matched.by_sender.items():
        if sender in matched.known:
            file_all(record, {matched.known[sender]: deliveries}, matched.known, collected)


def _warn_of_before_duedate(record: Record, collected: Collected) -> None:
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
