"""One student's page of feedback."""

import re
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from markupsafe import Markup

from autograder.formats.dates import in_full
from autograder.formats.text import as_text, some
from autograder.model.cells import Cell, cell_key, grade_id, is_answer, is_scored, is_task, is_test
from autograder.model.obstacle import needs_for_student
from autograder.model.person import EXCHANGE, FOLDER, SUBMITTED
from autograder.pages.account import Line, question_lines, shown, total_lines
from autograder.pages.answers import own_work_html
from autograder.pages.code import marked_lines
from autograder.pages.pictures import bundle_url
from autograder.pages.render import render
from autograder.record.attempts import Attempt
from autograder.record.graded_files import GradedFiles
from autograder.record.judgements import Scored
from autograder.record.standing import Standing

MOST_FIGURES = 40
CELL_FILE = re.compile(r"\(\d+\.py, ")  # in a syntax error


@dataclass
class Section:
    """One question on the page, with what the cells that lead up to it showed."""

    scored: Scored
    lines: list[Line]
    answer: Markup  # empty if it was shown with the question before
    is_task: bool = False
    errors: list[str] = field(default_factory=list)

    @property
    def comments(self) -> list[str]:
        return [str(judged.value) for judged in self.scored.comments.values()]

    @property
    def deserves_a_look(self) -> bool:
        scored, question = self.scored, self.scored.question
        is_explained = self.comments or question.feedback or scored.items or scored.extra_credit
        return bool(
            is_explained or (scored.score is not None and (scored.score < question.points or scored.is_waiting))
        )


def feedback_page(assignment: str, standing: Standing, files: GradedFiles, names: list[str], zone: ZoneInfo) -> bytes:
    """`names` are those of the files that the student handed in."""
    notebooks = files.notebooks()
    sections, previous = {}, ""
    for scored in standing.scores:
        question = scored.question
        repeats = question.answer == previous and not question.by_hand and not marked_lines(question)
        answer = Markup() if repeats else own_work_html(question, notebooks.get(question.notebook, []), files)
        sections[question.key] = Section(scored, question_lines(scored), answer)
        previous = question.answer
    doubtful = standing.result.doubtful if standing.result else ()
    figures = []
    for name, cells in notebooks.items():
        _add_errors(sections, name, cells)
        for output in (output for cell in cells for output in _shown(cell)):
            if figure := bundle_url(output.get("data"), ("image/png", "image/jpeg")):
                figures.append(Markup(figure))  # it is checked, and long to escape
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        sections=list(sections.values()),
        total_lines=total_lines(standing),
        exact_total=as_text(standing.total) if round(standing.total, 4) != shown(standing.total) else "",
        needs=_needs(standing, notebooks),
        is_made_good=all(each.by_person for each in standing.scores if each.question.key in doubtful),
        figures=figures[:MOST_FIGURES],
        way=standing.attempt and _way(standing.attempt),
        names=some(names),
        handed_in=standing.handed_in and in_full(standing.handed_in, zone),
        due=standing.due and in_full(standing.due, zone),
    )


def _way(attempt: Attempt) -> str:
    """Where the attempt came from, at the time that counts for it."""
    source = next(each for each in attempt.arrivals if each.time == attempt.first_handed_in).sender.source
    if source in (FOLDER, SUBMITTED):
        return "Filed by course staff"
    return "Through nbgrader" if source == EXCHANGE else f"Through {source}"


def _needs(standing: Standing, notebooks: dict[str, list[Cell]]) -> list[str]:
    own = "\n".join(cell["source"] for cells in notebooks.values() for cell in cells if not is_test(cell))
    return needs_for_student(standing.result.obstacles if standing.result else (), own)


def _shown(cell: Cell) -> list[dict[str, Any]]:
    """Never the outputs of a test cell, which may be hidden. Of the others, pages take figures and errors only."""
    return [] if is_test(cell) else cell.get("outputs", [])


def _add_errors(sections: dict[str, Section], notebook: str, cells: list[Cell]) -> None:
    """Give each question the errors of the student's cells that lead up to it."""
    errors = []
    tests_have_run = False  # from then on, the student's code can quote a hidden test in a message
    for cell in cells:
        if is_test(cell) and cell["execution_count"] is not None:
            tests_have_run = True
        if is_answer(cell) or not grade_id(cell):
            for output in _shown(cell):
                if output["output_type"] == "error" and output["ename"] != "NotImplementedError":
                    message = "" if tests_have_run else f": {CELL_FILE.sub('(', output['evalue'][:300])}"
                    errors.append(output["ename"][:40] + message)
        if is_scored(cell) and (section := sections.get(cell_key(notebook, cell))):
            section.is_task, section.errors = is_task(cell), errors
            errors = []
