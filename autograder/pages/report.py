"""The class report, for staff: one page without scripts, whose names lead to the students' code."""

import itertools
from collections import defaultdict
from collections.abc import Mapping

from autograder.analysis.mistakes import FindAssert, Group, mistake_groups, wrong_answers
from autograder.analysis.scores import distribution, question_scores, settled
from autograder.analysis.similarity import leads
from autograder.model.assignment import Assignment
from autograder.pages.render import render
from autograder.record.standing import Standing, State, shared_identities

MOST_MISTAKES = 10  # under "What to teach again"
MOST_CODE = 150_000  # characters of wrong answers on the page
Links = Mapping[str, Mapping[str, str]]  # by a student's key: the addresses of their files, by what each is


def report_page(
    assignment: Assignment,
    standings: list[Standing],
    problems: list[tuple[str, str]],
    links: Links | None,
    failed_assert: FindAssert,
) -> bytes:
    """Without `links`, the page is for use away from the course's folder."""
    graded = settled(standings)
    groups = {key: mistake_groups(answers, failed_assert) for key, answers in wrong_answers(standings).items()}
    commonest = sorted(itertools.chain(*groups.values()), key=lambda group: -len(group.answers))
    shown = _codes_shown(commonest)
    return render(
        "report.html",
        assignment=assignment.name,
        standings=standings,
        graded=len(graded),
        anchors={standing.key: f"s{number}" for number, standing in enumerate(standings)},
        links=links,
        distribution=distribution(standings),
        questions=question_scores(standings),
        groups=groups,
        commonest=[group for group in commonest if not group.is_unwritten][:MOST_MISTAKES],
        shown=shown,
        places=_places(commonest, shown),
        attention=problems,
        waiting={state: [s for s in standings if s.state is state] for state in State},
        notes=[(s, s.result.repairs + s.result.incidents) for s in graded if s.result],
        unconfined=sum(not s.result.sandboxed for s in graded if s.result),
        identities=shared_identities(standings),
        leads=leads(assignment, graded),
    )


def _codes_shown(groups: list[Group]) -> dict[str, int]:
    """How many of each group's texts fit on the page, by its id. Every group gets one before any gets a second."""
    shown, room = dict.fromkeys((group.id for group in groups), 0), MOST_CODE
    ranked = [(rank, group, code) for group in groups for rank, code in enumerate(group.codes)]
    for _, group, code in sorted(ranked, key=lambda each: each[0]):
        room -= len(code.text) + len("".join(code.edits))
        if room < 0:
            break
        shown[group.id] += 1
    return shown


def _places(groups: list[Group], shown: dict[str, int]) -> dict[str, dict[str, str]]:
    """The anchor of each wrong answer, by student and question: that of its code, or else that of its group."""
    places: dict[str, dict[str, str]] = defaultdict(dict)
    for group in groups:
        for rank, code in enumerate(group.codes):
            for standing, scored in code.answers:
                places[standing.key][scored.question.key] = f"{group.id}-{rank}" if rank < shown[group.id] else group.id
    return places
