"""Takes work in from a download or from the exchange, and files it under its students."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.dates import clock_number, parse_moment
from autograder.lms.base import Upload
from autograder.lms.class_list import ClassList
from autograder.lms.delivery import Delivery
from autograder.lms.download import BY_FOLDER, by_sender, deliveries_of, open_download, uploads_in
from autograder.lms.exchange import open_inbox
from autograder.lms.moodle import MOODLE, participant_of
from autograder.model.directory import Directory
from autograder.model.errors import Refusal, Unreadable
from autograder.model.names import split_name
from autograder.model.person import CANVAS, EXCHANGE, Person, Sender, is_usable_id
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS
from autograder.record.facts import Arrived, Chosen, LeftOut, facts_of
from autograder.record.record import Record
from autograder.record.roster import Roster
from autograder.record.work import Work, keep
from autograder.scoring.repair.submission import NotThisAssignment, Repairer
from autograder.workflow.attention import Problem, explain

SAMPLE = 20  # submissions, by which a download is known to be this assignment's
AT_ONCE = 200  # students in one transaction, so that Formgrader is never locked out for long


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)  # the students for whom another attempt now counts
    unchanged: list[str] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)  # senders whom no roster has named
    notes: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def collect_exchange(record: Record, assignment: str) -> Collected:
    """Take in every attempt that the exchange holds. A login that is on no roster is filed as it is."""
    name = record.course.require(assignment)
    with open_inbox(record.course, name) as inbox, record.locks.writing():
        collected, senders = Collected(problems=inbox.problems), defaultdict(list)
        for delivery in inbox.deliveries:
            senders[delivery.sender].append(delivery)
        with record.assignment(name, []) as opened:
            owners = _owners(opened, {sender: each[-1] for sender, each in senders.items()}, True, collected)
        deliveries = {key: [each for sender in own for each in senders[sender]] for key, own in owners.items()}
        _file_all(record, name, deliveries, collected)
    return collected


def collect_download(record: Record, assignment: str, download: Path, worksheet: Path | None = None) -> Collected:
    """Take in an LMS's download, or a plain folder or zip. With no roster, its senders become the class."""
    course, collected = record.course, Collected()
    name = course.require(assignment)
    with open_download(download, course.limits) as readers, record.locks.writing():
        with record.assignment(name, []) as opened:
            uploads = uploads_in(list(readers), opened.roster.directory, course, name)
            senders = by_sender(_with_worksheet(uploads, worksheet, course) if worksheet else uploads)
            latest = {sender: deliveries_of(own, readers, course, name)[-1] for sender, own in senders.items()}
            _require_assignment(course, name, download, list(latest.values()))
            owners = _owners(opened, latest, not opened.roster.on_roster(), collected)
        deliveries = {}
        for key, own in owners.items():
            files = {path: upload for sender in own for path, upload in senders[sender].items()}
            deliveries[key] = deliveries_of(files, readers, course, name)
        _file_all(record, name, deliveries, collected)
    return collected


def _with_worksheet(uploads: dict[str, Upload], worksheet: Path, course: Course) -> dict[str, Upload]:
    """Moodle's download has neither times nor emails. Its grading worksheet has both."""
    listing = ClassList(worksheet)
    column = listing.sheet.column("lastmodifiedsubmission")
    if listing.lms.name != MOODLE or column is None:
        raise Refusal(
            f"{worksheet} has no column 'Last modified (submission)'. "
            "Download Moodle's grading worksheet with your language set to English."
        )
    rows = {participant_of(student): row for row, student in listing.students.items()}
    if rows.keys().isdisjoint(upload.sender.number for upload in uploads.values()):
        raise Refusal(f"{worksheet} has none of the download's participants. Download this assignment's worksheet.")
    completed = dict(uploads)
    for path, upload in uploads.items():
        if upload.sender.number in rows:
            row = rows[upload.sender.number]
            typed = listing.sheet.cell(row, column)
            time = parse_moment(typed, course.zone) if typed.strip("-") else None
            sender = dataclasses.replace(upload.sender, email=listing.students[row].email)
            completed[path] = dataclasses.replace(
                upload, sender=sender, time=time, sequence=clock_number(time, course.zone)
            )
    return completed


def _require_assignment(course: Course, assignment: str, download: Path, deliveries: list[Delivery]) -> None:
    """Refuse next week's download, which would displace everyone's work as a later attempt."""
    repairer, own, foreign = Repairer(load_assignment(course, assignment)), 0, 0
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
            f"{download} holds few or no notebooks of {assignment}, so nothing was collected. "
            "Check that it is this assignment's download."
        )


def _owners(
    opened: AssignmentRecord, senders: dict[Sender, Delivery], may_enrol: bool, collected: Collected
) -> dict[str, list[Sender]]:
    """The senders of each student, by key. One who could be nobody or several, or who has a namesake, is listed."""
    directory = opened.roster.directory
    owners: dict[str, list[Sender]] = defaultdict(list)
    for sender, delivery in senders.items():
        candidates = directory.match(sender)
        if student := directory.sure_match(sender):
            owners[opened.roster.keys[student]].append(sender)
        elif may_enrol and is_usable_id(sender.id) and (key := _enrol(opened.roster, sender, directory)):
            owners[key].append(sender)
            collected.enrolled.append(sender.id)
        elif len(candidates) > 1:
            _leave_out(opened, delivery, f"could be any of {', '.join(sorted(candidates))}", collected)
        else:
            perhaps = f" for sure, though it may be from {min(candidates)}" if candidates else ""
            _leave_out(opened, delivery, f"matches nobody on the roster{perhaps}", collected)
    for key, own in list(owners.items()):
        if len({sender.number for sender in own if sender.number}) > 1:
            for sender in owners.pop(key):
                what = f"is from one of {len(own)} senders who all look like {opened.facts.id_of(key)}"
                _leave_out(opened, senders[sender], what, collected)
    return owners


def _enrol(roster: Roster, sender: Sender, directory: Directory) -> str | None:
    """Make a record for a sender who is on no roster, unless they could be someone who is, or the id is taken."""
    if any(directory.people[student].is_on_roster for student in directory.match(sender)):
        return None
    if sender.id in roster.keys:
        known = roster.people[roster.keys[sender.id]].sender
        return roster.keys[sender.id] if known and (known.source, known.name) == (sender.source, sender.name) else None
    if sender.source == CANVAS:  # its names are run together
        return roster.enrol(Person(sender.id, lms_user_id=sender.number, sender=sender))
    return roster.enrol(Person(sender.id, *split_name(sender.name), sender.email, sender=sender))


def _leave_out(opened: AssignmentRecord, delivery: Delivery, what: str, collected: Collected) -> None:
    step = f"Import the LMS's grade sheet with `autograder roster`, or {BY_FOLDER}."
    collected.problems += [(path, f"{what}. {step}") for path in delivery.paths]
    if delivery.paths:
        left_out = LeftOut(delivery.sender, delivery.paths[0], delivery.sequence)
        if left_out not in facts_of(LeftOut, opened.facts.entries(CLASS)):
            opened.facts.add(CLASS, left_out)


def _file_all(record: Record, assignment: str, deliveries: dict[str, list[Delivery]], collected: Collected) -> None:
    keys = list(deliveries)
    for start in range(0, len(keys), AT_ONCE):
        some = keys[start : start + AT_ONCE]
        with record.assignment(assignment, some) as opened:
            for key in some:
                if not record.course.is_excluded(opened.facts.id_of(key)):
                    _file(opened, key, deliveries[key], collected)


def _file(opened: AssignmentRecord, key: str, deliveries: list[Delivery], collected: Collected) -> None:
    """File one student's attempts, and say what became of the latest."""
    facts, student = opened.facts, opened.facts.id_of(key)
    before, last = facts.attempts(key), deliveries[-1]
    numbers = {each.sender.number for each in before.arrivals() if each.sender.source == last.sender.source}
    is_by_name = last.sender.number not in (student, *opened.roster.people[key].other_ids)
    if last.sender.number and is_by_name and numbers - {"", last.sender.number}:
        _leave_out(opened, last, f"looks like {student}, who has handed in under another number", collected)
        return
    had_files = opened.folders.has_files(key)
    arrivals = [_take(opened, key, delivery, collected, delivery is last) for delivery in deliveries]
    counting = facts.attempts(key).counting
    if counting and not had_files and opened.folders.kept(key, counting.work).is_dir():
        # Deleting a student's folder and collecting an attempt again is a way to choose that attempt.
        if counting.work != arrivals[-1].work and before.counting and counting.work == before.counting.work:
            facts.add(key, Chosen(arrivals[-1].work), "its folder was deleted, and this attempt was collected again")
        opened.folders.show_again(key)
    standing = opened.standing(key)
    is_new = standing.attempt and not (had_files and before.counting and before.counting.work == standing.attempt.work)
    (collected.new if is_new else collected.unchanged).append(student)
    collected.problems += [(student, explain(facts.assignment, student, hold)) for hold in standing.holds]
    if not standing.holds and (standing.attempt is None or standing.attempt.work != arrivals[-1].work):
        number = standing.attempts.by_work[arrivals[-1].work].number
        step = f"To go back to it, run `autograder attempt {facts.assignment} {number} --student {student}`."
        # Where the source gives no order, the student may have gone back to it themselves.
        is_ordered = arrivals[-1].time or arrivals[-1].sequence or standing.attempts.is_chosen
        listed = collected.notes if is_ordered else collected.problems
        listed.append((student, f"this is attempt {number}, which another has replaced. {step}"))


def _take(opened: AssignmentRecord, key: str, delivery: Delivery, collected: Collected, is_last: bool) -> Arrived:
    """Keep one attempt's files and record its arrival, unless that was done before."""
    facts, attempts = opened.facts, opened.facts.attempts(key)
    is_exchange = delivery.sender.source == EXCHANGE
    if is_exchange:  # a student can still change what they left there, so what was read once is not read again
        for arrival in attempts.arrivals():
            if (
                arrival.time == delivery.time
                and not arrival.is_refused
                and opened.folders.kept(key, arrival.work).is_dir()
            ):
                return arrival
    try:
        work = Work.of(delivery.read(), facts.course)
    except Unreadable as error:  # it still displaces older work, whose score is not its
        work = Work.refused(error)
        if is_last:
            collected.problems.append((facts.id_of(key), f"not collected: {error}"))
    fingerprint, time, sequence = work.content.work, delivery.time, delivery.sequence
    others = [each for each in attempts.arrivals() if each.work != fingerprint and not each.is_refused]
    if delivery.sender.source == MOODLE and any(each.time == time for each in others):
        time, sequence = None, 0  # the worksheet is that of another download
    # A student's own timestamp.txt would move their deadline, and their own secret would misdirect feedback.
    work = Work(work.files, time, work.secret if is_exchange else "")
    arrival = Arrived(
        fingerprint,
        delivery.sender,
        time,
        sequence,
        delivery.is_late,
        delivery.returned_as,
        work.secret,
        bool(work.refusal),
    )
    keep(work, opened.folders.kept(key, fingerprint))
    if arrival not in facts_of(Arrived, facts.entries(key)):
        facts.add(key, arrival)
    return arrival
