"""The table of the class, with the histogram and the questions' means."""

import dataclasses

from autograder.web.rendering import screen
from autograder.web.routes import Reply, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.views.student_table import Choice, student_table


@page("students")
@unless_busy
def students(visit: Visit) -> Reply:
    name = visit.assignment
    choice = Choice(**{field.name: visit.text(field.name) for field in dataclasses.fields(Choice)})
    with visit.record.assignment(name) as opened:
        standings = opened.standings()
    return screen(visit, "students.html", assignment=name, choice=choice, listed=student_table(standings, choice))
