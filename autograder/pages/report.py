"""The class report, for staff."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.result import Question, Verdict
from autograder.pages.render import render
from autograder.pages.similarity import leads
from autograder.record.standing import Standing, State, shared_identities

BINS = 10
MOST_MISTAKES = 20
UNTAUGHT = ("not-answered",)  # says nothing of what to teach again


@dataclass(frozen=True)
class Difficulty:
    question: Question
    share: float | None  # the mean of the marks given so far, over the points
    full: int
    waiting: int


@dataclass(frozen=True)
class Common:
    name: str
    question: Question
    example: Verdict  # the shortest finding
    students: int


def report_page(assignment: Assignment, standings: list[Standing], problems: list[tuple[str, str]]) -> bytes:
    graded = [standing for standing in standings if standing.is_graded and not standing.obstacles]
    totals = [standing.total for standing in graded]
    maximum = graded[0].max_score if graded else 0
    bins = Counter(min(int(BINS * total / (maximum or 1)), BINS - 1) for total in totals)
    return render(
        "report.html",
        assignment=assignment.name,
        students=len(standings),
        graded=len(graded),
        maximum=maximum,
        mean=statistics.fmean(totals or [0]),
        median=statistics.median(totals or [0]),
        bins=[bins[i] for i in range(BINS)],
        questions=_difficulties(graded),
        mistakes=_commonest(graded),
        attention=problems,
        waiting={state: [s.person for s in standings if s.state is state] for state in State},
        late=[standing for standing in standings if standing.is_late],
        notes=[(s.person.id, s.result.repairs + s.result.incidents) for s in graded if s.result],
        unconfined=sum(not s.result.sandboxed for s in graded if s.result),
        identities=shared_identities(standings),
        leads=leads(assignment, graded),
    )


def _difficulties(graded: list[Standing]) -> list[Difficulty]:
    difficulties = []
    for column in zip(*(standing.scores for standing in graded), strict=True):
        question, marks = column[0].question, [scored.score for scored in column if scored.score is not None]
        waiting = len(column) - len(marks)
        # The blanks alone are no measure of a question that nobody has marked yet.
        known = question.points and (not waiting or any(scored.by_person for scored in column))
        share = statistics.fmean(marks) / question.points if known else None
        difficulties.append(Difficulty(question, share, sum(mark >= question.points for mark in marks), waiting))
    return difficulties


def _commonest(graded: list[Standing]) -> list[Common]:
    """A student who repeats a mistake in a later question counts once, where they first made it."""
    seen: dict[tuple[str, str], list[tuple[Question, Verdict]]] = defaultdict(list)
    for standing in graded:
        for question in (scored.question for scored in standing.scores):
            charged = [verdict for verdict in question.verdicts if verdict.earned < verdict.points]
            for name, verdict in {n: v for v in charged for n in _causes(v)}.items():
                seen[name, question.key].append((question, verdict))
    common = [
        Common(name, cases[0][0], min((verdict for _, verdict in cases), key=lambda v: len(v.feedback)), len(cases))
        for (name, _), cases in seen.items()
    ]
    return sorted(common, key=lambda each: -each.students)[:MOST_MISTAKES]


def _causes(verdict: Verdict) -> list[str]:
    """A slip says more than the symptom that comes with it."""
    slips = [name for name in verdict.mistakes if name in {fault.kind for fault in verdict.faults}]
    return slips or [name for name in verdict.mistakes if name not in UNTAUGHT]
