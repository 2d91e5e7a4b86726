"""One student's page, with the files of their attempts and their feedback."""

import dataclasses
import io
import posixpath
from typing import Any

from autograder.analysis.asserts import failed_asserts
from autograder.formats.archive import write_zip
from autograder.model.assignment import Files
from autograder.model.errors import Refusal
from autograder.model.person import Person
from autograder.pages.account import question_lines
from autograder.pages.answers import answer_html, notebook_html
from autograder.web.rendering import screen
from autograder.web.routes import File, Html, Reply, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.collecting.left_out import left_out_files
from autograder.workflow.corrections.attempts import attempt_files
from autograder.workflow.results.feedback import preview_feedback
from autograder.workflow.views.student_view import StudentView, view_student

PARTS = ("questions", "notebook", "history", "feedback")


@page("student")
@unless_busy
def student(visit: Visit) -> Reply:
    view = view_student(visit.record, visit.assignment, visit.text("student"))
    part = visit.text("part") if visit.text("part") in PARTS else PARTS[0]
    files = [{name: len(data) for name, data in each.files(visit.course).items()} for each in view.attempts]
    attempts = list(zip(view.attempts, files, strict=True))
    values = _values_of(part, view)
    return screen(
        visit,
        "student.html",
        assignment=visit.assignment,
        view=view,
        parts=PARTS,
        part=part,
        attempts=attempts,
        **values,
    )


@page("student-feedback")
def feedback(visit: Visit) -> Reply:
    return Html(preview_feedback(visit.record, visit.assignment, visit.text("student")))


@page("attempt")
def download(visit: Visit) -> Reply:
    """One file of an attempt, or all of them in a zip. A browser must save them, and never show them."""
    student, number, name = visit.text("student"), visit.number("number"), visit.text("file")
    files = attempt_files(visit.record, visit.assignment, student, number)
    if not name:
        return _zipped(files, f"{student}-{visit.assignment}-attempt-{number}.zip")
    if name not in files:
        raise Refusal(f"Attempt {number} has no file {name[:200]!r}.")
    return File(files[name], "application/octet-stream", posixpath.basename(name))


@page("left-out")
def download_left_out(visit: Visit) -> Reply:
    number = visit.number("number")
    files = left_out_files(visit.record, visit.assignment, number)
    if len(files) != 1:
        return _zipped(files, f"{visit.assignment}-left-out-{number}.zip")
    [(name, content)] = files.items()
    return File(content, "application/octet-stream", posixpath.basename(name))


def _zipped(files: Files, name: str) -> File:
    archive = io.BytesIO()
    write_zip(archive, files.items())
    return File(archive.getvalue(), "application/zip", name)


def _values_of(part: str, view: StudentView) -> dict[str, Any]:
    """What only one part of the page needs."""
    files = view.graded_files
    if part == "questions":
        unmasked = dataclasses.replace(files, person=Person(""))  # there is no name to hide on the student's own page
        return {
            "answers": [answer_html(scored.question, unmasked) for scored in view.standing.scores],
            "failed_asserts": failed_asserts(files),
            "question_lines": question_lines,
        }
    if part == "notebook":
        return {"notebooks": {name: notebook_html(cells, files) for name, cells in files.notebooks().items()}}
    return {}
