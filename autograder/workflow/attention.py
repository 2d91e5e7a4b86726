"""Finds what needs a person, and the ways to resolve it. The app shows those as forms, and `advice` as commands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from autograder.formats.text import count
from autograder.model.obstacle import Obstacle
from autograder.model.result import Question, Status
from autograder.record.facts import Judged, Kind
from autograder.record.judgements import Scored, is_for_answer, seen_in
from autograder.record.left_out import LeftOutWork
from autograder.record.standing import Cause, Hold, Standing, State, Terms
from autograder.workflow.term.deadlines import deadline_version

Problem = tuple[str, str]  # a line for the terminal: who or what it is about, and what to do
VERY_LATE = 7 * 24 * 3600  # seconds
FEWEST_TO_JUDGE = 3


class Trouble(StrEnum):
    """What can need a person, besides the causes for which a score is held."""

    BROKEN_SOURCE = "broken source"
    NO_DEADLINE = "no deadline"
    UNLIKELY_DEADLINE = "unlikely deadline"
    UNLIKELY_MARK = "unlikely mark"
    UNREADABLE = "unreadable"
    NOT_FINISHED = "not finished"  # out of time, or a grader error
    SET_ASIDE = "set aside"
    UNTIMED = "untimed"
    UNKNOWN_SENDER = "unknown sender"  # of work that collecting left out
    RUBRIC_CHANGED = "rubric changed"


class Remedy(StrEnum):
    CHOOSE_ATTEMPT = "choose attempt"
    ACCEPT = "accept"
    SET_SCORE = "set score"
    GIVE_TIME = "give time"
    SET_DEADLINE = "set deadline"
    MERGE = "merge"
    GRADE_AGAIN = "grade again"
    LOOK_AGAIN = "look again"
    REPLACE_WORK = "replace work"
    IDENTIFY = "identify"
    SCORE_QUESTION = "score question"


REMEDIES: dict[Trouble | Cause, tuple[Remedy, ...]] = {  # the likeliest first
    Trouble.BROKEN_SOURCE: (),
    Trouble.NO_DEADLINE: (Remedy.SET_DEADLINE,),
    Trouble.UNLIKELY_DEADLINE: (Remedy.SET_DEADLINE,),
    Trouble.UNLIKELY_MARK: (Remedy.LOOK_AGAIN,),
    Trouble.UNREADABLE: (Remedy.REPLACE_WORK, Remedy.SET_SCORE),
    Trouble.NOT_FINISHED: (Remedy.GRADE_AGAIN, Remedy.REPLACE_WORK, Remedy.SET_SCORE),
    Trouble.SET_ASIDE: (Remedy.LOOK_AGAIN,),
    Trouble.UNTIMED: (Remedy.GIVE_TIME,),
    Trouble.UNKNOWN_SENDER: (Remedy.IDENTIFY,),
    Trouble.RUBRIC_CHANGED: (Remedy.LOOK_AGAIN,),
    Cause.UNDECIDED: (Remedy.CHOOSE_ATTEMPT,),
    Cause.FILES_GONE: (Remedy.CHOOSE_ATTEMPT, Remedy.REPLACE_WORK),
    Cause.OUTDATED_OVERRIDE: (Remedy.SET_SCORE,),
    Cause.OTHER_OWNER: (Remedy.CHOOSE_ATTEMPT,),
    Cause.LEFT_OUT: (Remedy.REPLACE_WORK, Remedy.CHOOSE_ATTEMPT),
    Cause.OTHER_RECORD: (Remedy.MERGE, Remedy.CHOOSE_ATTEMPT),
    Cause.DRAFT: (Remedy.CHOOSE_ATTEMPT, Remedy.SET_SCORE),
    Cause.SLIP_DAYS: (Remedy.SET_SCORE,),
    Cause.OBSTACLE: (Remedy.ACCEPT, Remedy.GRADE_AGAIN, Remedy.SCORE_QUESTION, Remedy.SET_SCORE),
}


@dataclass(frozen=True)
class Concern:
    """One thing that needs a person."""

    kind: Trouble | Cause
    what: str  # what is wrong, with no word of what to do
    students: Sequence[Standing] = ()  # none if it is about the whole assignment
    about: str = ""  # the other student, the file, the earlier score, or the version of the deadline
    questions: Sequence[Question] = ()  # those to look at again
    obstacle: Obstacle | None = None
    left_out: LeftOutWork | None = None

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return REMEDIES[self.kind]

    @property
    def with_no_other_cause(self) -> list[Standing]:
        """The students who may be dealt with together. Accepting a score accepts all its obstacles."""
        return [standing for standing in self.students if self.obstacle is None or len(standing.obstacles) == 1]

    @staticmethod
    def at_stake(standing: Standing) -> str:
        """Say how many points an obstacle may have cost one of the students, and from which question on."""
        doubtful = [scored for scored in standing.scores if scored.question.key in standing.doubtful]
        scored = [each for each in doubtful if each.score is not None]
        lost = sum(each.question.points - (each.score or 0) for each in scored)
        parts = [f"{lost:g} points lost on {_first_and_more(scored)}"] if scored else []
        if unmarked := [each for each in doubtful if each.score is None]:
            parts.append(f"no mark yet on {_first_and_more(unmarked)}")
        return "; ".join(parts)


def _first_and_more(scores: list[Scored]) -> str:
    return scores[0].question.label + (f" and {len(scores) - 1} more" if len(scores) > 1 else "")


def needs_a_person(terms: Terms, standings: list[Standing]) -> list[Concern]:
    """List everything about an assignment that staff must decide or correct, apart from routine marking."""
    concerns = [Concern(Trouble.BROKEN_SOURCE, terms.fault)] if terms.fault else []
    if any(standing.attempt for standing in standings):
        concerns += deadline_concerns(terms, standings)
    concerns += unlikely_marks(standings) + held_by_obstacles(standings)
    for standing in (each for each in standings if not each.is_excused):
        concerns += why_held(standing, standing.holds) + _no_score(standing) + _set_aside(standing)
    if untimed := [standing for standing in standings if standing.is_untimed and standing.is_graded]:
        concerns.append(
            Concern(
                Trouble.UNTIMED,
                "the time of handing in is not known, so the late penalty cannot be calculated.",
                untimed,
            )
        )
    return concerns


def unknown_senders(left_out: list[LeftOutWork]) -> list[Concern]:
    return [
        Concern(Trouble.UNKNOWN_SENDER, f"this file {each.why}.", about=each.fact.file, left_out=each)
        for each in left_out
    ]


def deadline_concerns(terms: Terms, standings: list[Standing]) -> list[Concern]:
    version = deadline_version(terms.deadline)
    return [replace(each, about=version) for each in _missing_deadline(terms) + unlikely_deadline(standings)]


def _missing_deadline(terms: Terms) -> list[Concern]:
    if not terms.lacks_deadline:
        return []
    return [Concern(Trouble.NO_DEADLINE, "there is a late policy but no deadline, so nobody gets a late penalty.")]


def unlikely_deadline(standings: list[Standing]) -> list[Concern]:
    """Notice a mistyped month or year, by which everyone without an extension is charged for being very late."""
    timed = [standing for standing in standings if standing.due and standing.handed_in]
    deadline = min((standing.due for standing in timed if standing.due), default=None)
    usual = [standing for standing in timed if standing.due == deadline]
    is_everyone = len(usual) >= FEWEST_TO_JUDGE and all(standing.seconds_late > VERY_LATE for standing in usual)
    if not (is_everyone and any(standing.penalty for standing in usual)):
        return []
    return [Concern(Trouble.UNLIKELY_DEADLINE, "everyone is more than a week late for the deadline.")]


def unlikely_marks(standings: list[Standing]) -> list[Concern]:
    concerns = []
    for standing in standings:
        for scored in standing.scores:
            if scored.is_out_of_range and standing.override is None:
                what = (
                    f"the mark on {scored.question.label} is not between 0 and its {scored.question.points:g} points."
                )
                concerns.append(Concern(Trouble.UNLIKELY_MARK, what, [standing], questions=[scored.question]))
    return concerns


def held_by_obstacles(standings: list[Standing]) -> list[Concern]:
    """One concern for each obstacle, with the commonest first."""
    students: dict[Obstacle, list[Standing]] = defaultdict(list)
    for standing in standings:
        for obstacle in standing.obstacles:
            students[obstacle].append(standing)
    concerns = []
    for obstacle, held in sorted(students.items(), key=lambda item: -len(item[1])):
        what = f"{count(len(held), 'student')} need{'s' if len(held) == 1 else ''} {obstacle.need}"
        concerns.append(Concern(Cause.OBSTACLE, what, held, obstacle=obstacle))
    return concerns


def why_held(standing: Standing, holds: list[Hold]) -> list[Concern]:
    """The holds that are about one student alone. Obstacles are told for the whole class, by `held_by_obstacles`."""
    own = [hold for hold in holds if hold.cause is not Cause.OBSTACLE]
    return [Concern(hold.cause, _explain(hold), [standing], hold.about) for hold in own]


def _explain(hold: Hold) -> str:
    match hold.cause:
        case Cause.UNDECIDED:
            return "it is not clear which attempt should count."
        case Cause.SLIP_DAYS:
            return (
                f"their slip days depend on how late {hold.about} was, which is not known. "
                f"Give the time of handing in for {hold.about}, or choose its attempt."
            )
        case Cause.FILES_GONE:
            return "the attempt that counts is not in submitted/."
        case Cause.OUTDATED_OVERRIDE:
            return (
                f"a final score of {hold.about} was set by hand before this attempt arrived, or before the points "
                "changed."
            )
        case Cause.OTHER_OWNER:
            return f"according to the current roster, this work could be from {hold.about}."
        case Cause.DRAFT:
            return "this work is a draft, which the student uploaded and did not submit."
        case Cause.LEFT_OUT:
            return f"{hold.about} was not collected, and may be this student's work."
        case _:
            return f"the work filed under {hold.about} may be this student's work."


def _no_score(standing: Standing) -> list[Concern]:
    if not (standing.result and standing.state is State.NO_SCORE):
        return []
    kind = Trouble.UNREADABLE if standing.result.status is Status.UNREADABLE else Trouble.NOT_FINISHED
    return [Concern(kind, f"{standing.result.status}: {standing.result.reason}", [standing])]


def _why_set_aside(old: Judged, question: Question, work: str) -> Trouble:
    now = seen_in(question, old.cell, work)
    if old.items and is_for_answer(old, now) and old.seen.automatic == now.automatic:
        return Trouble.RUBRIC_CHANGED
    return Trouble.SET_ASIDE


def _set_aside(standing: Standing) -> list[Concern]:
    """Find the marks and comments that no longer count. Under a final score by hand, only comments still matter."""
    by_kind: dict[Trouble, list[tuple[Judged, Question]]] = defaultdict(list)
    for scored in standing.scores:
        for old in scored.outdated:
            if standing.override is None or old.kind is Kind.COMMENT:
                by_kind[_why_set_aside(old, scored.question, standing.work)].append((old, scored.question))
    concerns = []
    for kind, marks in by_kind.items():
        names = ", ".join(dict.fromkeys(f"the {old.kind} on {question.label}" for old, question in marks))
        changed = "the rubric" if kind is Trouble.RUBRIC_CHANGED else "the answer or the question"
        questions = list({question.key: question for _, question in marks}.values())
        what = f"{changed} has changed, so the following is set aside and does not count: {names}."
        concerns.append(Concern(kind, what, [standing], questions=questions))
    return concerns
