"""Reads version 1, which kept receipts and origins in files, into the ledger. No file is deleted.

A course that only stock nbgrader has graded has no such files, and its marks are read in as anyone's edits are.
"""

import contextlib
import dataclasses
import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.course.course import Course
from autograder.course.source import fingerprint
from autograder.formats.dates import clock_number
from autograder.formats.folder import beside
from autograder.internals.nbgrader_tables import Gradebook, Submission
from autograder.model.errors import Refusal
from autograder.model.person import EXCHANGE, FOLDER, SUBMITTED, Sender
from autograder.model.result import Question, Result
from autograder.record.class_facts import ClassFacts
from autograder.record.edits import ShownRows, as_shown
from autograder.record.facts import Arrived, Chosen, Grading, Judged, Kind, Received, Seen
from autograder.record.folder_view import folder_owners
from autograder.record.judgements import owners_of_cells, seen_in
from autograder.record.ledger import Ledger
from autograder.record.marked_answers import AnswerReader, notebooks_fingerprint, notebooks_in
from autograder.record.roster import Roster
from autograder.record.work import Content, Work, attempts_folder, kept_folder
from autograder.scoring.answers import with_answer_cells

WHY = "carried over from format version 1"
Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Origin:
    lms: str = ""
    returned_as: str = ""
    attempt: int = 0
    late: bool | None = False
    time: datetime | None = None


@dataclass(frozen=True)
class Receipt:
    assignment: str
    submission: str  # the work's fingerprint, or the reason why it could not be read
    result: dict[str, Any]
    outdated: dict[str, str] = field(default_factory=dict)


def import_into(ledger: Ledger, course: Course) -> None:
    roster = Roster(ledger, Gradebook(ledger.connection, course.directory.course_id))
    for name in sorted({*course.assignments(), *roster.gradebook.deadlines()}):
        owners = folder_owners(course, name, roster)
        facts, rows = ClassFacts(course, name, roster, None), roster.gradebook.submissions(name)
        sources = _renewed_fingerprint(course, name)
        for key, names in owners.items():
            student = facts.id_of(key)
            receipt = _read(beside(course.autograded(name, student), "json"), Receipt)
            origin = _read(beside(course.submitted(name, student), "origin.json"), Origin)
            for each in sorted(names, key=lambda each: each == student):
                _read_attempts(facts, key, each, origin if each == student else None, receipt is not None)
            if origin:
                _note_if_only_a_sender(roster, key, origin)
            if receipt and student in rows:
                _read_receipt(facts, key, receipt, sources.get(receipt.assignment, receipt.assignment), rows[student])
    roster.write_view()


def _read(path: Path, kind: type[Stored]) -> Stored | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _renewed_fingerprint(course: Course, name: str) -> dict[str, str]:
    """Version 1 counted `download_mb` among what could change a mark."""
    try:
        return {fingerprint(course, name, ignored_limits=()): fingerprint(course, name)}
    except Refusal:
        return {}


def _read_attempts(facts: ClassFacts, key: str, student: str, origin: Origin | None, is_graded: bool) -> None:
    """The earlier attempts get the names by which they are now found. Doing that twice does no harm."""
    course, name = facts.course, facts.assignment
    folder = course.submitted(name, student)
    earlier = sorted(attempts_folder(course, name, student).glob("[!.]*"), key=lambda path: path.stat().st_mtime)
    if not (earlier or origin or is_graded):
        return
    current = Work.read(folder, course).content if folder.is_dir() else None
    for path in earlier:
        content = Work.read(path, course).content
        if not (kept := kept_folder(course, name, student, content.work)).exists():
            path.rename(kept)
        if content != current:
            facts.add(key, _arrival(content, None, False, course), WHY)
    if current:
        arrival = _arrival(current, origin, is_graded, course)
        facts.add(key, arrival, WHY)
        if current.time and current.time != arrival.time:
            facts.add(key, Received(current.work, current.time), WHY)
    attempts, work = facts.attempts(key), current.work if current else None
    if attempts.is_undecided or attempts.counting_work != work:
        facts.add(key, Chosen(work, is_firm=False), WHY)


def _arrival(content: Content, origin: Origin | None, is_graded: bool, course: Course) -> Arrived:
    if origin is None:
        # Version 1 took a folder with no time and no origin to be on time.
        is_late = False if is_graded and not content.time else None
        sender = Sender(EXCHANGE if content.secret else SUBMITTED)
        return Arrived(content.work, sender, content.time, is_late=is_late, secret=content.secret)
    return Arrived(
        work=content.work,
        sender=Sender(origin.lms or (EXCHANGE if content.secret else FOLDER)),
        time=origin.time or (content.time if content.secret else None),
        sequence=origin.attempt or clock_number(origin.time, course.zone),
        is_late=None if origin.time or content.time else origin.late,
        returned_as=origin.returned_as,
        secret=content.secret,
    )


def _note_if_only_a_sender(roster: Roster, key: str, origin: Origin) -> None:
    """With no roster, version 1 enrolled senders under the LMS's numbers, and did not note that."""
    person = roster.people[key]
    number = re.escape(person.id.removeprefix("participant-"))
    patterns = {
        "Canvas": rf"(.+?)_(LATE_)?{number}_.*",
        "Moodle": rf"(.+)_{number}_assignsubmission_.*",
        "Brightspace": rf"{number}-\d+ - (.*)",
    }
    named = re.fullmatch(patterns.get(origin.lms, r"(?!)"), origin.returned_as)
    if named and not person.email and not (origin.lms == "Canvas" and person.name):
        sender = Sender(
            origin.lms, number=person.id, is_lms_user_id=origin.lms == "Canvas", name=person.name or named[1]
        )
        roster.enrol(dataclasses.replace(person, sender=sender), key, WHY)


def _read_receipt(facts: ClassFacts, key: str, receipt: Receipt, source: str, rows: Submission) -> None:
    student = facts.id_of(key)
    cause, stop, advice = receipt.result.get("reason", "").rpartition(". ")  # its last sentence was for staff
    result = msgspec.convert(receipt.result | {"cause": cause + stop.strip(), "advice": advice}, Result)
    scores = {question.key: question.score for question in result.questions}
    if any(grade.auto_score != scores.get(cell) for cell, grade in rows.grades.items()):
        return  # stock nbgrader has graded since
    work = receipt.submission
    if work == result.reason:
        submitted = Work.read(facts.course.submitted(facts.assignment, student), facts.course)
        work = submitted.content.work if submitted.refusal else work
    folder = facts.course.autograded(facts.assignment, student)
    result = _with_answer_cells(result, folder)
    graded = Grading(work, source, facts.ledger.keep_result(result), result.status, result.score)
    facts.add(key, graded, WHY)
    owners = owners_of_cells(result.questions)
    outdated = {cell for cell in receipt.outdated if cell in rows.grades and rows.grades[cell].needs_manual_grade}
    given: list[tuple[Kind, str, float | str | None]] = [(Kind.COMMENT, *each) for each in rows.comments.items()]
    for cell, grade in rows.grades.items():
        given += [(Kind.MARK, cell, grade.manual_score), (Kind.EXTRA_CREDIT, cell, grade.extra_credit)]
    for kind, cell, value in given:
        if value is not None:
            if cell in outdated:
                seen = _earlier_answer(facts, key, cell, receipt.outdated[cell])
            else:
                seen = seen_in(owners[cell], cell, work) if cell in owners else Seen("")
            facts.add(key, Judged(kind, cell, seen, value), WHY)
    # The extension is left out, so that it is read in with the deadline.
    shown = as_shown(
        dataclasses.replace(rows, extension=None), ShownRows(graded, notebooks_fingerprint(notebooks_in(folder)))
    )
    facts.ledger.note_shown(facts.assignment, "rows", {key: shown})


def _earlier_answer(facts: ClassFacts, key: str, cell: str, basis: str) -> Seen:
    """The written answer of an earlier attempt that a mark was given for, of which a receipt has only a digest."""
    reader = AnswerReader(facts.course, facts.assignment)
    for work in facts.attempts(key).by_work:
        with contextlib.suppress(Refusal):
            for question in reader.questions_in(kept_folder(facts.course, facts.assignment, facts.id_of(key), work)):
                text = "\n".join(line.rstrip() for line in question.answer.strip().splitlines() if line.strip())
                own = hashlib.sha256(repr([text, question.score, question.points]).encode()).hexdigest()[:16]
                if question.key == cell and own == basis:
                    return dataclasses.replace(seen_in(question, cell, work), output=None)
    return Seen("")


def _with_answer_cells(result: Result, folder: Path) -> Result:
    """A receipt lacks the fingerprints of the answer cells, so they are taken from the autograded notebooks."""
    questions: list[Question] = []
    for notebook in dict.fromkeys(question.notebook for question in result.questions):
        own = [question for question in result.questions if question.notebook == notebook]
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            own = with_answer_cells(own, json.loads((folder / f"{notebook}.ipynb").read_bytes())["cells"])
        questions += own
    return dataclasses.replace(result, questions=tuple(questions))
