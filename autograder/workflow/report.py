"""Writes the class report."""

import os
from pathlib import Path
from urllib.parse import quote

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import replace_file
from autograder.pages.report import report_page
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.advice import with_commands
from autograder.workflow.attention import needs_a_person
from autograder.workflow.returning import graded_standings


def write_report(record: Record, assignment: str) -> Path:
    course = record.course
    name = course.require(assignment)
    with record.assignment(name) as opened:
        standings = graded_standings(opened)
    path = course.outbox / f"{name}-report.html"
    problems = with_commands(name, needs_a_person(opened.terms, standings))
    links = {standing.key: _links(course, name, standing) for standing in standings}
    replace_file(path, report_page(load_assignment(course, name), standings, problems, links))
    return path


def _links(course: Course, assignment: str, standing: Standing) -> dict[str, str]:
    """The addresses, from the outbox, of the student's feedback page and autograded notebooks, where they exist."""
    if standing.result is None:  # any files are of other work
        return {}
    student = standing.person.id
    page = min(course.feedback(assignment, student).glob("*.html"), default=None)
    paths = {"Feedback": page} if page else {}
    notebooks = sorted(course.autograded(assignment, student).glob("*.ipynb"))
    paths |= {"Notebook" if len(notebooks) == 1 else path.name: path for path in notebooks}
    return {label: quote(os.fsencode(os.path.relpath(path, course.outbox))) for label, path in paths.items()}
