"""How far each assignment has come, and what comes next."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.folder import walk
from autograder.grade.batch import job_for
from autograder.model.person import Person
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Deadline
from autograder.record.left_out import LeftOutWork, left_out_work, unsettled
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow.attention import Concern, needs_a_person, unknown_senders
from autograder.workflow.collecting.collect import waiting_in_exchange
from autograder.workflow.results.returning import EXPORT, FEEDBACK, Sending, last_sending


class Step(StrEnum):
    RELEASE = "release"
    AWAIT_WORK = "await work"  # collect, once students have handed in
    COLLECT = "collect"  # what waits in the exchange
    GRADE = "grade"
    RESOLVE = "resolve"  # what needs a person
    MARK = "mark"
    FEEDBACK = "feedback"
    EXPORT = "export"
    NOTHING = "nothing"


@dataclass(frozen=True)
class AssignmentStatus:
    is_released: bool
    deadline: Deadline | None  # None until someone has set one, or has said that there is none
    counts: dict[str, int]  # of students, by their status
    in_exchange: list[str]  # the students whose latest work waits there
    handed_in: int
    to_grade: int
    graded: int
    groups: int
    feedback: Sending | None
    sheet: Sending | None
    concerns: list[Concern]
    identified: list[LeftOutWork]  # left-out files of which staff have said whose they are
    people: dict[str, Person]  # by key; first those from whom nothing has come

    @property
    def due(self) -> datetime | None:
        return self.deadline.due if self.deadline else None

    @property
    def unmarked(self) -> int:
        return self.counts.get(State.UNMARKED, 0)

    @property
    def next_step(self) -> Step:
        if self.in_exchange:
            return Step.COLLECT
        if not self.handed_in:
            return Step.AWAIT_WORK if self.is_released else Step.RELEASE
        if self.to_grade:
            return Step.GRADE
        if State.HELD in self.counts or not self.graded or any(concern.left_out for concern in self.concerns):
            return Step.RESOLVE
        if self.unmarked:
            return Step.MARK
        if not (self.feedback and self.feedback.is_current):
            return Step.FEEDBACK
        if not (self.sheet and self.sheet.is_current):
            return Step.EXPORT
        return Step.RESOLVE if self.concerns else Step.NOTHING


@dataclass(frozen=True)
class CourseStatus:
    on_roster: int
    not_on_roster: list[str]  # known only from their work
    assignments: dict[str, AssignmentStatus]


@dataclass(frozen=True)
class ReleaseArchive:
    path: Path
    made: datetime
    is_older_than_source: bool


def release_archive(course: Course, assignment: str) -> ReleaseArchive | None:
    """The zip that the last release made for an LMS, if it is there."""
    path = course.release_archive(assignment)
    if not path.is_file():
        return None
    made, source = path.stat().st_mtime, course.source(assignment)
    files = [source / name for name, _ in walk(source, course.directory.ignore)]
    folders = {file.parent for file in files}  # their times tell of files that were moved or deleted
    is_older = any(each.stat().st_mtime > made for each in (*files, *folders))
    return ReleaseArchive(path, datetime.fromtimestamp(made, UTC).replace(tzinfo=None), is_older)


def course_status(record: Record) -> CourseStatus:
    assignments = {name: assignment_status(record, name) for name in record.course.assignments()}
    with record.roster() as roster:
        others = sorted(person.id for person in roster.not_on_roster())
        return CourseStatus(len(roster.on_roster()), others, assignments)


def assignment_status(record: Record, assignment: str) -> AssignmentStatus:
    with record.assignment(assignment) as opened:
        return _status(opened)


def _status(opened: AssignmentRecord) -> AssignmentStatus:
    facts, name, standings = opened.facts, opened.facts.assignment, opened.standings()
    is_released = bool(facts.gradebook.notebooks(name)) and facts.course.release(name).is_dir()
    handed_in = [standing for standing in standings if standing.attempt]
    return AssignmentStatus(
        is_released=is_released,
        deadline=facts.deadline,
        counts=dict(Counter(standing.status for standing in standings if is_released or handed_in)),
        in_exchange=sorted(waiting_in_exchange(opened)),
        handed_in=len(handed_in),
        to_grade=sum(job_for(opened, standing, sandbox=False) is not None for standing in handed_in),
        graded=sum(standing.is_graded for standing in standings),
        groups=len({standing.group for standing in standings} - {""}),
        feedback=last_sending(facts, FEEDBACK, standings),
        sheet=last_sending(facts, EXPORT, standings),
        concerns=unknown_senders(unsettled(facts)) + needs_a_person(opened.terms, standings),
        identified=[each for each in left_out_work(facts) if each.owner is not None],
        people={each.key: each.person for each in sorted(standings, key=lambda each: each.attempt is not None)},
    )
