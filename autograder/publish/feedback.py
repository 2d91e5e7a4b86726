"""One page for each student, returned through the exchange or as a zip for the LMS."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.collect.exchange import publish_feedback
from autograder.course.course import Course
from autograder.formats.archive import write_zip
from autograder.formats.dates import as_stamp, in_full
from autograder.formats.folder import beside, remove, replace_folder
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_scored, is_test
from autograder.model.result import Status
from autograder.publish.page import render
from autograder.record.gradebook import Remark
from autograder.record.origin import read_origin
from autograder.record.receipt import SECRET, STAMP
from autograder.record.standing import Scored, Standing, State

MOST_FIGURES = 40


@dataclass
class Section:
    """One question on the page, with what the cells that lead up to it showed."""

    scored: Scored
    repeats: bool  # its answer was shown with the question before
    is_code: bool = True
    comments: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def deserves_a_look(self) -> bool:
        score, question = self.scored.score, self.scored.question
        return bool(self.comments or question.feedback or (score is not None and score < question.points))


@dataclass
class Returned:
    pages: int = 0
    through_exchange: int = 0
    archive: Path | None = None
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    problem: str = ""


def return_feedback(course: Course, assignment: str, found: list[Standing], on_each: Callable[[], None]) -> Returned:
    returned, by_exchange, by_lms = Returned(), set(), {}
    for standing in found:
        student = standing.person.id
        folder, submitted = course.feedback(assignment, student), course.submitted(assignment, student)
        on_each()
        if standing.result is None or standing.result.status is Status.ERROR:
            remove(folder)  # a page for older work would mislead
            if standing.state is not State.MISSING:
                returned.skipped[standing.status].append(student)
            continue
        # nbgrader finds a student's page by the name that they gave their notebook.
        names = [path.stem for path in sorted(submitted.glob("*.ipynb"))]
        own = [path.stem for path in course.notebooks(assignment)]
        name = f"{next((name for name in own if name in names), (names or own)[0])}.html"
        files = {name: page(course, assignment, standing)}
        secret = submitted / SECRET
        if standing.handed_in and secret.is_file() and not secret.is_symlink():
            files |= {
                SECRET: secret.read_bytes()[:1000].decode("ascii", "replace").encode(),
                STAMP: as_stamp(standing.handed_in),
            }
            by_exchange.add(student)
        else:
            by_lms[read_origin(course, assignment, student).returned_as or f"{student}.html"] = folder / name
        replace_folder(folder, files)
        returned.pages += 1
    if by_exchange:
        returned.problem = publish_feedback(course, assignment, by_exchange)
        returned.through_exchange = 0 if returned.problem else len(by_exchange)
    if by_lms:
        returned.archive = course.outbox / f"{assignment}-feedback.zip"
        course.outbox.mkdir(exist_ok=True)
        with (staged := beside(returned.archive, "new")).open("wb") as file:
            write_zip(file, ((name, path.read_bytes()) for name, path in by_lms.items()))
        staged.replace(returned.archive)
    return returned


def page(course: Course, assignment: str, standing: Standing) -> bytes:
    answers = ["", *(scored.question.answer for scored in standing.scores)]
    sections = {
        scored.question.key: Section(scored, scored.question.answer == before and not scored.question.by_hand)
        for scored, before in zip(standing.scores, answers, strict=False)
    }
    figures: list[tuple[str, str]] = []
    for notebook in dict.fromkeys(scored.question.notebook for scored in standing.scores):
        if (path := course.autograded(assignment, standing.person.id) / f"{notebook}.ipynb").exists():
            cells = json.loads(path.read_bytes())["cells"]
            _annotate(sections, notebook, cells, standing.entry.remarks if standing.entry else {})
            figures += filter(None, (_figure(out.get("data", {})) for cell in cells for out in _shown(cell)))
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        sections=list(sections.values()),
        figures=figures[:MOST_FIGURES],
        handed_in=standing.handed_in and in_full(standing.handed_in, course.zone),
        due=standing.due and in_full(standing.due, course.zone),
    )


def _shown(cell: Cell) -> list[dict[str, Any]]:
    """Never the outputs of a test cell, which may be hidden. Of the others, pages take figures and errors only."""
    return [] if is_test(cell) else cell.get("outputs", [])


def _annotate(sections: dict[str, Section], notebook: str, cells: list[Cell], remarks: dict[str, Remark]) -> None:
    """Give each question the comments on, and the errors of, the student's cells that lead up to it."""
    section, comments, errors = None, [], []
    tests_have_run = False  # from then on, the student's code can quote a hidden test in a message
    for cell in cells:
        tests_have_run |= is_test(cell) and cell["execution_count"] is not None
        key = f"{notebook}/{grade_id(cell)}"
        if key in remarks and (comment := remarks[key].text):
            comments.append(comment)
        for output in _shown(cell) if is_answer(cell) or not grade_id(cell) else ():
            if output["output_type"] == "error" and output["ename"] != "NotImplementedError":
                message = "" if tests_have_run else f": {output['evalue'][:300]}"
                errors.append(output["ename"][:40] + message)
        if is_scored(cell) and key in sections:
            section = sections[key]
            section.is_code, section.comments, section.errors = is_code(cell), comments, errors
            comments, errors = [], []
    if section:
        section.comments += comments


def _figure(data: dict[str, object]) -> tuple[str, str] | None:
    for kind in ("image/png", "image/jpeg"):
        if isinstance(content := data.get(kind), str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", content):
            return kind, content
    return None
