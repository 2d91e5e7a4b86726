"""One student's page of feedback."""

import re
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from autograder.formats.dates import in_full
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_scored, is_test
from autograder.pages.code import marked_lines
from autograder.pages.render import render
from autograder.record.judgements import Scored
from autograder.record.standing import Standing

MOST_FIGURES = 40
CELL_FILE = re.compile(r"\(\d+\.py, ")  # in a syntax error


@dataclass
class Section:
    """One question on the page, with what the cells that lead up to it showed."""

    scored: Scored
    repeats: bool  # its answer was shown with the question before
    is_code: bool = True
    errors: list[str] = field(default_factory=list)

    @property
    def comments(self) -> list[str]:
        return [str(judged.value) for judged in self.scored.comments.values()]

    @property
    def marked_lines(self) -> tuple[int, ...]:
        return marked_lines(self.scored.question)

    @property
    def deserves_a_look(self) -> bool:
        score, question = self.scored.score, self.scored.question
        return bool(self.comments or question.feedback or (score is not None and score < question.points))


def feedback_page(assignment: str, standing: Standing, notebooks: dict[str, list[Cell]], zone: ZoneInfo) -> bytes:
    """`notebooks` holds the cells of each autograded notebook, by its name."""
    sections, previous = {}, ""
    for scored in standing.scores:
        question = scored.question
        sections[question.key] = Section(scored, repeats=question.answer == previous and not question.by_hand)
        previous = question.answer
    doubtful = standing.result.doubtful if standing.result else ()
    figures = []
    for name, cells in sorted(notebooks.items()):
        _add_errors(sections, name, cells)
        for output in (output for cell in cells for output in _shown(cell)):
            if figure := _figure(output.get("data", {})):
                figures.append(figure)
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        sections=list(sections.values()),
        needs=_needs(standing, notebooks),
        is_made_good=all(each.by_person for each in standing.scores if each.question.key in doubtful),
        figures=figures[:MOST_FIGURES],
        handed_in=standing.handed_in and in_full(standing.handed_in, zone),
        due=standing.due and in_full(standing.due, zone),
    )


def _needs(standing: Standing, notebooks: dict[str, list[Cell]]) -> list[str]:
    """Word the obstacles. A name that is not in the student's own cells may come from a hidden test."""
    own = "\n".join(cell["source"] for cells in notebooks.values() for cell in cells if not is_test(cell))
    obstacles = standing.result.obstacles if standing.result else ()
    needs = (each.need if each.subject in own else "something that the grader does not have" for each in obstacles)
    return list(dict.fromkeys(needs))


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
        if is_scored(cell) and (section := sections.get(f"{notebook}/{grade_id(cell)}")):
            section.is_code, section.errors = is_code(cell), errors
            errors = []


def _figure(data: dict[str, object]) -> tuple[str, str] | None:
    for kind in ("image/png", "image/jpeg"):
        if isinstance(content := data.get(kind), str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", content):
            return kind, content
    return None
