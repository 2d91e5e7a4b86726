"""Where a student stands on an assignment. One pure function derives it, for every screen, page and sheet."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from autograder.formats.dates import days_later
from autograder.model.obstacle import Obstacle
from autograder.model.person import Person
from autograder.model.result import Result, Status
from autograder.record import facts
from autograder.record.attempts import Attempt, Attempts, attempts_of
from autograder.record.facts import Deadline, Entry, Grading, Judged, Kind, Overridden, RubricSet, Way, facts_of, latest
from autograder.record.judgements import Scored, scores_of, seen_in
from autograder.record.lateness import Penalty, late_penalties, own_deadline, slip_days_used


class State(StrEnum):
    """How far one student's work has come. Only FINAL has a score that may go into a grade sheet."""

    MISSING = "missing"
    HELD = "held"  # a person must say which work counts, whose it is, or whether its score is fair
    UNGRADED = "not graded"  # or graded, but the submission or the assignment has changed since
    NO_SCORE = "no score"  # unreadable, unfinished, or a grader error
    UNMARKED = "not yet marked"
    UNTIMED = "lateness unknown"
    FINAL = "final"
    EXCUSED = "excused"


class Cause(StrEnum):
    """Why a score is held."""

    UNDECIDED = "undecided"
    FILES_GONE = "files gone"
    OUTDATED_OVERRIDE = "outdated override"
    OTHER_OWNER = "other owner"
    LEFT_OUT = "left out"
    OTHER_RECORD = "other record"
    DRAFT = "draft"
    OBSTACLE = "obstacle"
    SLIP_DAYS = "slip days"


@dataclass(frozen=True)
class Hold:
    cause: Cause
    about: str = ""  # the other student, or the file


@dataclass(frozen=True)
class Terms:
    """What holds for the whole class."""

    source: str  # the fingerprint of the assignment as it is now
    deadline: Deadline | None = None
    penalty: Penalty | None = None
    fault: str = ""  # why the source cannot be read, if it cannot. No grading is then current
    rubrics: Mapping[str, RubricSet] = field(default_factory=dict)
    points: float | None = None  # of the assignment as it is now, if its source can be read
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))  # whose clock counts the days
    grace_minutes: float = 0

    @property
    def lacks_deadline(self) -> bool:
        """Is there a late policy with no deadline to go by, which nobody has said that they mean?"""
        return bool(self.penalty) and not (self.deadline and (self.deadline.due or self.deadline.is_waived))


@dataclass(frozen=True)
class Leeway:
    """What one student brings to an assignment from the rest of the term."""

    extra_days: float = 0
    slip_days: int | None = None  # that are left; None without a budget
    in_doubt: str = ""  # an earlier assignment that may have used some, since its lateness is not known


NO_LEEWAY = Leeway()


@dataclass
class Standing:
    """One student's position on one assignment: their attempts, scores, deadline, and what holds the score up."""

    key: str
    person: Person
    attempts: Attempts
    due: datetime | None = None
    result: Result | None = None  # of the attempt that counts, by the assignment as it is now
    scores: list[Scored] = field(default_factory=list)
    override: float | None = None  # a final score that staff have set
    holds: list[Hold] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # the keys of the questions that an obstacle holds up
    is_late: bool = False
    is_untimed: bool = False  # a penalty may be due, but the time of handing in is not known
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    extension: datetime | None = None  # as it was granted; `due` says whether it counts
    group: str = ""
    extra_days: float = 0  # by which an accommodation has moved `due`
    slip_days: int = 0  # used on this assignment
    slip_days_left: int | None = None  # after this assignment; None without a budget
    is_excused: bool = False

    @property
    def state(self) -> State:
        if self.is_excused:
            return State.EXCUSED
        if self.holds:
            return State.HELD
        if self.override is not None:
            return State.FINAL
        if self.attempt is None:
            return State.MISSING
        if self.result is None:
            return State.UNGRADED
        if not self.is_graded:
            return State.NO_SCORE
        if any(scored.is_waiting for scored in self.scores):
            return State.UNMARKED
        return State.UNTIMED if self.is_untimed else State.FINAL

    @property
    def status(self) -> str:
        """The state, with the reason in the place of "no score"."""
        return self.result.status if self.result and self.state is State.NO_SCORE else self.state

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts.counting

    @property
    def work(self) -> str:
        """The fingerprint of the attempt that counts, for a student who has scores."""
        assert self.attempt, "there are no scores without an attempt"
        return self.attempt.work

    def scored(self, question: str) -> Scored | None:
        """The answer to the question with this key, if it is graded."""
        return next((scored for scored in self.scores if scored.question.key == question), None)

    def judgement(
        self, scored: Scored, kind: Kind, value: float | str | None, way: Way = Way.BY_NAME, batch: str = ""
    ) -> Judged:
        """A new judgement of one of these answers, to be recorded."""
        cell = scored.question.key
        seen = seen_in(scored.question, cell, self.work)
        return Judged(kind, cell, seen, value, way, batch=batch, supersedes=kind is Kind.MARK)

    @property
    def is_attempt_settled(self) -> bool:
        """Is it clear that the attempt counts, and for this student?"""
        return all(hold.cause is Cause.OBSTACLE for hold in self.holds)

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """The obstacles for which the score is held."""
        return self.result.obstacles if self.result and self.doubtful else ()

    @property
    def handed_in(self) -> datetime | None:
        return self.attempt.handed_in if self.attempt else None

    @property
    def seconds_late(self) -> float:
        return (self.handed_in - self.due).total_seconds() if self.is_late and self.handed_in and self.due else 0

    @property
    def is_graded(self) -> bool:
        return self.result is not None and self.result.status is Status.GRADED

    @property
    def earned(self) -> float:
        """The marks so far, before any late penalty."""
        return round(sum(scored.score or 0 for scored in self.scores), 6)

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

    @property
    def total(self) -> float:
        """The score so far."""
        return round(self.earned - self.penalty, 6) if self.override is None else self.override

    @property
    def final_score(self) -> float | None:
        return self.total if self.state is State.FINAL else None

    @property
    def max_score(self) -> float:
        return sum(scored.question.points for scored in self.scores)


def standing_of(
    key: str,
    person: Person,
    entries: list[Entry],
    terms: Terms,
    results: Mapping[str, Result],
    leeway: Leeway = NO_LEEWAY,
) -> Standing:
    """Derive a standing from one student's entries. `results` must hold the one that `current_grading` names."""
    extension = latest(facts.Extension, entries) or facts.Extension(None)
    due = own_deadline(terms.deadline, extension, leeway.extra_days, terms.zone)
    standing = Standing(key, person, attempts_of(entries), due, extension=extension.due)
    standing.group = (latest(facts.Grouped, entries) or facts.Grouped("")).name
    standing.is_excused = (latest(facts.Excused, entries) or facts.Excused(False)).is_excused
    standing.slip_days_left = leeway.slip_days
    if due != extension.due:
        standing.extra_days = leeway.extra_days
    attempt = standing.attempt
    if standing.attempts.is_undecided:
        standing.holds.append(Hold(Cause.UNDECIDED))
    _apply_override(standing, facts_of(Overridden, entries), terms.points)
    if attempt is None:
        return standing
    if attempt.is_draft and not standing.attempts.is_chosen and standing.override is None:
        standing.holds.append(Hold(Cause.DRAFT))
    if graded := current_grading(entries, attempt, terms.source):
        standing.result = results[graded.result]
        standing.scores = scores_of(standing.result, attempt.work, entries, terms.rubrics)
        is_accepted = facts.Accepted.of(attempt.work, standing.result) in facts_of(facts.Accepted, entries)
        if standing.override is None and not is_accepted:
            _hold_doubtful(standing, standing.result.doubtful)
    _apply_lateness(standing, attempt, terms, leeway)
    return standing


def shared_identities(standings: list[Standing]) -> dict[str, list[str]]:
    """The data-set ids that more than one student typed, each with those students. Teammates share nothing."""
    users, teams = defaultdict(list), defaultdict(set)
    for standing in standings:
        if standing.result and standing.result.identity:
            users[standing.result.identity].append(standing.person.id)
            teams[standing.result.identity].add(standing.group or standing.key)
    return {identity: students for identity, students in users.items() if len(teams[identity]) > 1}


def current_grading(entries: list[Entry], attempt: Attempt | None, source: str) -> Grading | None:
    """The latest grading of this attempt by the assignment as it is now."""
    for graded in reversed(facts_of(Grading, entries)):
        if attempt and (graded.work, graded.source) == (attempt.work, source):
            return graded
    return None


def _apply_lateness(standing: Standing, attempt: Attempt, terms: Terms, leeway: Leeway) -> None:
    """Say whether the work is late, use slip days, and charge the late penalty for the time beyond them."""
    due, handed_in = standing.due, attempt.handed_in
    is_late = attempt.is_late(due)  # None if that is not known
    standing.is_late = any(arrival.is_late for arrival in attempt.arrivals) if is_late is None else is_late
    if (terms.deadline and terms.deadline.is_waived) or standing.override is not None or standing.is_excused:
        return
    standing.is_untimed = terms.penalty is not None and is_late is None
    if not (standing.is_late and due and handed_in):
        return
    if leeway.slip_days is not None:
        less_grace = handed_in - timedelta(minutes=terms.grace_minutes)
        standing.slip_days = slip_days_used(due, less_grace, leeway.slip_days, terms.zone)
        standing.slip_days_left = leeway.slip_days - standing.slip_days
        if less_grace > due and leeway.in_doubt and terms.penalty:
            standing.holds.append(Hold(Cause.SLIP_DAYS, leeway.in_doubt))
    if terms.penalty:
        moved_due = days_later(due, standing.slip_days, terms.zone)
        standing.penalties = late_penalties(standing.person.id, standing.scores, moved_due, handed_in, terms.penalty)


def _apply_override(standing: Standing, overrides: list[Overridden], points: float | None) -> None:
    """Apply a final score that staff have set. It holds only for its attempt, and while the points stay the same."""
    for_this_work = [override for override in overrides if override.work == standing.attempts.counting_work]
    last = next(reversed(for_this_work or overrides), None)
    if last is None or last.score is None:
        return
    if for_this_work and (points is None or last.out_of in (None, points)):
        standing.override = last.score
    else:
        standing.holds.append(Hold(Cause.OUTDATED_OVERRIDE, f"{last.score:g}"))


def _hold_doubtful(standing: Standing, doubtful: tuple[str, ...]) -> None:
    """Hold the questions that an obstacle may have affected. A person's mark settles only an automatic one."""
    for scored in standing.scores:
        question = scored.question
        if question.key in doubtful and (question.by_hand or not scored.by_person):
            standing.doubtful.append(question.key)
    if standing.doubtful:
        standing.holds.append(Hold(Cause.OBSTACLE))
