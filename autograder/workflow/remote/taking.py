"""Collects from the LMS: the deadlines, the excusals, the groups, and the work that is new."""

import dataclasses
import re

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import Allowance
from autograder.lms.base import Reader, Upload
from autograder.lms.canvas import without_copy_number
from autograder.lms.delivery import Delivery
from autograder.lms.download import deliveries_of
from autograder.lms.remote.base import LmsError, RemoteAttempt, RemoteFile, RemoteSubmission, Unreachable
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.model.limits import MB
from autograder.model.person import Sender
from autograder.model.progress import OnProgress, ignore_progress
from autograder.record.facts import Fetched, facts_of
from autograder.record.record import Record
from autograder.scoring.repair.submission import Repairer
from autograder.workflow.collecting.filing import AT_ONCE, Collected, file_all
from autograder.workflow.remote.connection import Linked, open_assignment
from autograder.workflow.remote.outdated import hold_work_of_former_groups
from autograder.workflow.remote.students import RemoteClass, read_class
from autograder.workflow.remote.terms import take_terms
from autograder.workflow.remote.uploads import as_fetched, attempts_handed_in, why_not_collected

MOST_IN_MEMORY = 200 * MB  # of downloads that are not yet filed
LONGEST_NAME = 200  # bytes, of each part of a file's name


def collect_remote(record: Record, assignment: str, on_progress: OnProgress = ignore_progress) -> Collected:
    """Take in what the LMS has. If it stops answering, what has come is kept, and the next run goes on from there."""
    with open_assignment(record.course, assignment) as linked:
        collected, remote_class = Collected(assignment=linked.name), read_class(record, linked)
        collected.problems += remote_class.problems
        take_terms(record, linked, remote_class, collected)
        wanted = _new_attempts(record, linked, remote_class, collected)
        downloads = Downloads(record.course, linked)
        ready: dict[str, list[Delivery]] = {}
        for done, (key, attempts) in enumerate(wanted.items()):
            on_progress(done, len(wanted))
            person, submission = remote_class.people[key], remote_class.ours[key]
            sender = Sender(linked.remote.name, number=submission.user, is_lms_user_id=True, name=person.name)
            try:
                ready[key] = downloads.deliveries(sender, submission, attempts)
            except Unreachable as error:
                collected.problems.append((f"{len(wanted) - done} not collected", f"{error} Then collect again."))
                break
            except LmsError as error:
                collected.problems.append((person.id, f"the work was not collected: {error}"))
            if len(ready) >= AT_ONCE or downloads.size > MOST_IN_MEMORY:
                _file(record, ready, wanted, collected)
                ready, downloads = {}, Downloads(record.course, linked)
        _file(record, ready, wanted, collected)
        collected.problems += hold_work_of_former_groups(record, linked, remote_class)
    return collected


def _new_attempts(
    record: Record, linked: Linked, remote_class: RemoteClass, collected: Collected
) -> dict[str, list[RemoteAttempt]]:
    """The attempts to download, by key. Work that was refused, or whose folder is gone, is taken again."""
    wanted = {}
    with record.assignment(linked.name) as opened:
        for key, submission in remote_class.ours.items():
            student, entries = opened.facts.id_of(key), opened.facts.entries(key)
            attempts = attempts_handed_in(submission)
            if record.course.is_excluded(student):
                continue
            if submission.attempts and submission.attempts[-1] not in attempts:
                why = why_not_collected(submission, entries, linked.remote.name)
                collected.problems.append((student, f"{why}. That was not collected."))
            counting = opened.facts.attempts(key).counting
            new = [attempt for attempt in attempts if as_fetched(attempt) not in facts_of(Fetched, entries)]
            if not new and counting and (counting.last_arrival.is_refused or not opened.folders.has_files(key)):
                new = attempts[-1:]
            if new:
                wanted[key] = new
            elif attempts:
                collected.unchanged.append(student)
    return wanted


def _file(
    record: Record, ready: dict[str, list[Delivery]], wanted: dict[str, list[RemoteAttempt]], collected: Collected
) -> None:
    senders = {delivery.sender for deliveries in ready.values() for delivery in deliveries}
    file_all(record, ready, senders, collected)
    with record.assignment(collected.assignment, ready) as opened:
        for key in ready:
            for fact in map(as_fetched, wanted[key]):
                if fact not in facts_of(Fetched, opened.facts.entries(key)):
                    opened.facts.add(key, fact)


class Downloads:
    """Files from the LMS. Each is asked for once, though all the members of a group have it."""

    def __init__(self, course: Course, linked: Linked) -> None:
        self.course, self.remote, self.size = course, linked.remote, 0
        self._repairer = Repairer(load_assignment(course, linked.name))
        self._given = {path.name for path in course.source(linked.name).iterdir()}
        self._contents: dict[RemoteFile, bytes] = {}

    def deliveries(self, sender: Sender, submission: RemoteSubmission, wanted: list[RemoteAttempt]) -> list[Delivery]:
        """The wanted attempts, with their files in memory. As in a download, a later report joins the earlier work."""
        attempts, uploads, readers = attempts_handed_in(submission), {}, {}
        for number, attempt in enumerate(attempts):
            for name, file in self._named(attempt).items():
                uploads[f"{number}/{name}"] = Upload(Sender(""), name, time=attempt.time)
                readers[f"{number}/{name}"] = self._reader(file)
        made = deliveries_of(uploads, readers, self.course, self._repairer)
        by_time = dict(zip(sorted({attempt.time for attempt in attempts}), made, strict=True))
        return [_in_memory(by_time[attempt.time], sender) for attempt in wanted]

    def _named(self, attempt: RemoteAttempt) -> dict[str, RemoteFile]:
        """An attempt's files, under names that stay within a folder. Canvas adds -1 to a name that it has seen."""
        named: dict[str, RemoteFile] = {}
        for file in attempt.files:
            parts = [part for part in re.split(r"[/\\\0]", file.name) if part.strip(". ")][-5:] or ["file"]
            name = "/".join(part.encode(errors="replace")[-LONGEST_NAME:].decode(errors="ignore") for part in parts)
            plain = without_copy_number(name)
            if name not in self._given and plain in self._given and all(each.name != plain for each in attempt.files):
                name = name if plain in named else plain
            named[f"{len(named)}-{name}" if name in named else name] = file
        return named

    def _reader(self, file: RemoteFile) -> Reader:
        def read(allowance: Allowance) -> bytes:
            if file in self._contents:
                allowance.take(len(self._contents[file]))
            else:
                self._contents[file] = self.remote.download(file, allowance)
                self.size += len(self._contents[file])
            return self._contents[file]

        return Reader(read, None)


def _in_memory(delivery: Delivery, sender: Sender) -> Delivery:
    """Read the delivery now, so that filing it waits for no network."""
    outcome: Files | Unreadable
    try:
        outcome = delivery.read()
    except Unreadable as error:
        outcome = error

    def read() -> Files:
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome

    return dataclasses.replace(delivery, sender=sender, read=read)
