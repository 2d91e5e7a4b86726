"""Similarity leads, side by side."""

from autograder.analysis.scores import settled
from autograder.analysis.similarity import leads
from autograder.course.source import load_assignment
from autograder.record.standing import shared_identities
from autograder.web.rendering import screen
from autograder.web.routes import Reply, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy


@page("similarity")
@unless_busy
def similarity(visit: Visit) -> Reply:
    name = visit.assignment
    with visit.record.assignment(name) as opened:
        standings = opened.standings()
    graded = settled(standings)
    return screen(
        visit,
        "similarity.html",
        assignment=name,
        compared=len(graded),
        leads=leads(load_assignment(visit.course, name), graded) if graded else [],
        identities=shared_identities(standings),
    )
