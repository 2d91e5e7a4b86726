"""The table of the class, with the histogram and the questions' means."""

import dataclasses

from autograder.web.rendering import screen
from autograder.web.routes import Reply, page
from autograder.web.visit import Visit
from autograder.workflow.class_list import Choice, class_list


@page("students")
def students(visit: Visit) -> Reply:
    name = visit.assignment
    choice = Choice(**{field.name: visit.text(field.name) for field in dataclasses.fields(Choice)})
    with visit.record.assignment(name) as opened:
        standings = opened.standings()
    return screen(visit, "students.html", assignment=name, choice=choice, listed=class_list(standings, choice))
