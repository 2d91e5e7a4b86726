"""Writes the class report."""

import os
from pathlib import Path
from urllib.parse import quote

from autograder.analysis.asserts import FailedAsserts
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import replace_file
from autograder.formats.text import some
from autograder.pages.report import report_page
from autograder.record.left_out import unsettled
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.advice import with_commands
from autograder.workflow.attention import Concern, Problem, needs_a_person, unknown_senders
from autograder.workflow.results.returning import graded_standings


def write_report(record: Record, assignment: str) -> Path:
    """Write the report into the outbox, with links to the course's files and with the commands that are due."""
    path = record.course.outbox / f"{record.course.require(assignment)}-report.html"
    replace_file(path, make_report(record, assignment, is_in_course=True))
    return path


def make_report(record: Record, assignment: str, *, is_in_course: bool = False) -> bytes:
    """The report's page. One that is carried out of the course's folder names no file and no command."""
    course = record.course
    name = course.require(assignment)
    with record.assignment(name) as opened:
        standings = graded_standings(opened)
        concerns = unknown_senders(unsettled(opened.facts)) + needs_a_person(opened.terms, standings)
        asserts = FailedAsserts(opened, standings)
    if not is_in_course:
        return report_page(load_assignment(course, name), standings, _in_names(name, concerns), None, asserts.of)
    links = {standing.key: _links(course, name, standing) for standing in standings}
    return report_page(load_assignment(course, name), standings, with_commands(name, concerns), links, asserts.of)


def _in_names(assignment: str, concerns: list[Concern]) -> list[Problem]:
    problems = []
    for concern in concerns:
        whole = concern.about if concern.left_out else assignment
        problems.append((some([standing.person.label for standing in concern.students]) or whole, concern.what))
    return problems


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
