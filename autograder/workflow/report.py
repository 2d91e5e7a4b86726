"""Writes the class report."""

from pathlib import Path

from autograder.course.source import load_assignment
from autograder.formats.folder import replace_file
from autograder.pages.report import report_page
from autograder.record.record import Record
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
    replace_file(path, report_page(load_assignment(course, name), standings, problems))
    return path
