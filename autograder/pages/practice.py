"""The page that answers one submission in practice."""

from zoneinfo import ZoneInfo

from autograder.formats.dates import in_full
from autograder.model.detail import Detail
from autograder.model.person import Person
from autograder.model.result import Question, Result
from autograder.pages.code import marked_lines
from autograder.pages.render import render
from autograder.record.facts import FREE_VAIN_RUNS, Practised


def practice_page(
    assignment: str, person: Person, fact: Practised, result: Result | None, detail: Detail, zone: ZoneInfo
) -> bytes:
    """Render a page. `result` must hold only what the student may see, with no score where a question is withheld."""
    questions = result.questions if result else ()
    checked = [question for question in questions if question.score is not None]
    return render(
        "practice.html",
        assignment=assignment,
        person=person,
        fact=fact,
        free_runs=FREE_VAIN_RUNS,
        result=result,
        failing=[(each, _answer_shown(each), marked_lines(each)) for each in checked if each.score != each.points],
        passing=[each for each in checked if each.score == each.points],
        not_checked=[question for question in questions if question.score is None],
        has_findings=detail is not Detail.VERDICTS,
        has_points=detail is Detail.POINTS,
        handed_in=in_full(fact.time, zone),
        closes=fact.closes and in_full(fact.closes, zone),
    )


def _answer_shown(question: Question) -> str:
    """Leave out an answer whose faults all lie in other cells, since the findings quote those lines."""
    return "" if question.faults and not question.lines else question.answer
