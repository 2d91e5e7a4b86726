"""Gives one score or comment to a group of answers that fail in the same way, and undoes that as a whole."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime

from autograder.analysis.mistakes import failure_of
from autograder.formats.text import count, in_words
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Entry, Judged, Kind, Retracted
from autograder.record.judgements import Scored, number
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.versions import version_of
from autograder.workflow.corrections.override import record_override, require_fitting
from autograder.workflow.typed_text import checked_comment, checked_reason


@dataclass(frozen=True)
class GroupMark:
    """What a person wants to give, and what they had before them."""

    question: str  # its key
    failure: str  # the group's
    members: dict[str, str]  # the version of each chosen answer as it was shown, by the student's key
    score: float | None = None
    comment: str = ""
    reason: str = ""
    may_replace: bool = False  # whether marks and comments that people have given may be replaced
    may_lower: bool = False  # whether the person has seen that some scores go down


@dataclass(frozen=True)
class Change:
    standing: Standing
    scored: Scored
    score: float | None  # None if it stays
    comment: str  # empty if it stays

    @property
    def before(self) -> float:
        """The score that is replaced. Extra credit stays on top of either."""
        return (number(self.scored.mark) if self.scored.mark else self.scored.question.score) or 0

    @property
    def is_lower(self) -> bool:
        return self.score is not None and self.score < self.before

    @property
    def replaced(self) -> str:
        """What people have given that this replaces, in words; or nothing."""
        parts = []
        if self.score is not None and self.scored.mark:
            parts.append(f"a score of {self.before:g} from {self.scored.marker}")
        if self.comment and self.scored.comment:
            parts.append(f"the comment {in_words(self.scored.comment)}")
        return " and ".join(parts)


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    left_alone: list[tuple[Standing, str]] = field(default_factory=list)  # each with why
    replaceable: int = 0  # how many of those `may_replace` would reach

    @property
    def lowered(self) -> list[Change]:
        return [change for change in self.changes if change.is_lower]


@dataclass
class Batch:
    """What was given to one group at once, and has not been undone."""

    id: str
    question: str
    by: str
    at: datetime
    reason: str
    score: float | None = None
    comment: str = ""
    entries: dict[str, list[Entry]] = field(default_factory=dict)  # by the student's key


def plan_group_mark(record: Record, assignment: str, mark: GroupMark) -> Plan:
    """Say what `give_group_mark` would do, and change nothing."""
    with record.assignment(record.course.require(assignment), _known(record, mark)) as opened:
        return _plan(opened, mark)


def give_group_mark(record: Record, assignment: str, mark: GroupMark) -> Plan:
    """Give it to all the members whom it can safely reach, in one transaction. A score is an override."""
    with record.assignment(record.course.require(assignment), _known(record, mark)) as opened:
        plan, batch, reason = _plan(opened, mark), uuid.uuid4().hex, mark.reason.strip()
        if plan.lowered and not mark.may_lower:
            raise Refusal(f"This lowers the score of {count(len(plan.lowered), 'student')}. Confirm that you mean it.")
        for change in plan.changes:
            standing = change.standing
            if change.score is not None:
                record_override(opened, standing, change.scored, change.score, reason, batch)
            if change.comment:
                comment = standing.judgement(change.scored, Kind.COMMENT, change.comment, batch=batch)
                opened.facts.add(standing.key, comment, reason)
        return plan


def batches_in(opened: AssignmentRecord) -> list[Batch]:
    """List what was given to groups of answers and has not been undone, the latest first."""
    batches: dict[str, Batch] = {}
    for key in opened.facts.keys:
        for entry in opened.facts.entries(key):
            fact = entry.fact
            if isinstance(fact, Judged) and fact.batch:
                batch = batches.setdefault(fact.batch, Batch(fact.batch, fact.cell, entry.by, entry.at, entry.why))
                batch.entries.setdefault(key, []).append(entry)
                if fact.kind is Kind.MARK:
                    batch.score = number(fact)
                else:
                    batch.comment = str(fact.value)
    return sorted(batches.values(), key=lambda batch: batch.at, reverse=True)


def undo_group_mark(record: Record, assignment: str, batch_id: str) -> tuple[Batch, list[str]]:
    """Take a batch back, so that what it replaced counts again.

    Also returns the ids of the students who have been given something else since. They keep that.
    """
    with record.assignment(record.course.require(assignment)) as opened:
        batch = next((each for each in batches_in(opened) if each.id == batch_id), None)
        if batch is None:
            raise Refusal("This has already been undone. Reload the page.")
        changed = []
        for key, entries in batch.entries.items():
            if any(_replaces(later, entry) for later in opened.facts.entries(key) for entry in entries):
                changed.append(opened.facts.id_of(key))
            for entry in entries:
                opened.facts.add(key, Retracted(entry.number), "undone for the whole group")
        return batch, changed


def _replaces(later: Entry, entry: Entry) -> bool:
    new, old = later.fact, entry.fact
    if not (isinstance(new, Judged) and isinstance(old, Judged)):
        return False
    return later.number > entry.number and (new.kind, new.cell) == (old.kind, old.cell)


def _known(record: Record, mark: GroupMark) -> list[str]:
    """The members' keys, which a browser has sent."""
    if not mark.members:
        raise Refusal("No student is chosen. Tick the students who should get this score or comment.")
    with record.roster() as roster:
        if any(key not in roster.people for key in mark.members):
            raise Refusal("The list of students has changed. Reload the page.")
    return list(mark.members)


def _plan(opened: AssignmentRecord, mark: GroupMark) -> Plan:
    comment = checked_comment(mark.comment)
    if mark.score is None and not comment:
        raise Refusal("Give a score, a comment, or both.")
    if not checked_reason(mark.reason) and mark.score is not None:
        raise Refusal("A score needs a reason. It is kept in each student's history, and students do not see it.")
    plan = Plan()
    for standing in opened.standings():
        scored = standing.scored(mark.question)
        if scored is None:
            plan.left_alone.append((standing, "The work or the assignment has changed, and must be graded again."))
            continue
        if mark.score is not None:
            require_fitting(mark.score, scored.question.points, mark.reason)
        score = None if scored.mark and number(scored.mark) == mark.score else mark.score
        change = Change(standing, scored, score, "" if scored.comment == comment else comment)
        if why := _why_not(change, mark):
            plan.left_alone.append((standing, why))
        elif change.replaced and not mark.may_replace:
            plan.left_alone.append((standing, f"The answer already has {change.replaced}."))
            plan.replaceable += 1
        else:
            plan.changes.append(change)
    return plan


def _why_not(change: Change, mark: GroupMark) -> str:
    """Why one member must be left alone, whatever the person has allowed; or nothing."""
    standing, scored = change.standing, change.scored
    if standing.holds:
        return "The work is held for a person."
    if version_of(scored) != mark.members.get(standing.key):
        return "The answer, its score or its comments have changed since you opened this page."
    if scored.question.by_hand or failure_of(scored.question) != mark.failure:
        return "The answer does not fail in the same way as this group."
    if scored.outdated:
        return "A mark or comment for an earlier answer is set aside. Resolve that first, on the student's page."
    if change.score is not None and standing.override is not None:
        return "The final score was set by hand, so the score of a question would not count."
    if change.score is None and not change.comment:
        return "The answer already has this score or comment."
    return ""
