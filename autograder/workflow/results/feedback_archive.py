"""Writes the zip of feedback that staff upload to an LMS, with each page under a name and in a form that arrives."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.archive import write_zip
from autograder.formats.folder import replacing
from autograder.formats.text import some
from autograder.lms.canvas import CANVAS
from autograder.lms.canvas_feedback import as_file_named
from autograder.model.person import Person
from autograder.record.facts import Arrived, Way
from autograder.record.standing import Standing
from autograder.workflow.attention import Problem

PageOf = Callable[[Standing, bool], bytes]  # by a standing, and whether it was made for a whole group


def write_archive(
    course: Course, assignment: str, standings: list[Standing], page_of: PageOf, problems: list[Problem]
) -> Path | None:
    """Write the zip for these students, and add to `problems` those whose page it cannot carry."""
    path = course.feedback_archive(assignment)
    if not standings:
        path.unlink(missing_ok=True)  # an earlier one would hold pages that are no longer right
        return None
    readers = defaultdict(list)
    for standing in standings:
        readers[_name_for_lms(course, assignment, standing)].append(standing)
    unopenable = []

    def files() -> Iterator[tuple[str, bytes]]:
        for name, own in readers.items():
            is_shared = bool(own[0].group and _answered(own[0]))
            page = page_of(_for_group(own) if is_shared else own[0], is_shared)
            if content := as_file_named(name, page):
                yield name, content
            else:
                unopenable.append(own[0].person.id)

    with replacing(path) as file:
        write_zip(file, files())
    if unopenable:
        what = (
            "their pages are not in the zip. "
            "Canvas names feedback after the student's own file, and that kind of file cannot hold a page."
        )
        problems.append((some(unopenable), f"{what} Attach their pages from feedback/ to a comment."))
    return path


def _answered(standing: Standing) -> Arrived | None:
    """Find the upload whose name the feedback takes. For work that staff filed, that is the student's last upload."""
    arrivals = standing.attempts.arrivals()[::-1]
    if standing.attempt:
        arrivals.insert(0, standing.attempt.last_arrival)
    return next((arrival for arrival in arrivals if arrival.returned_as), None)


def _name_for_lms(course: Course, assignment: str, standing: Standing) -> str:
    arrival = _answered(standing)
    if arrival is None:
        return f"{standing.person.id}.html"
    stem, ending = posixpath.splitext(arrival.returned_as)
    if arrival.sender.source == CANVAS and ending == ".html":
        # An older record has this ending whatever the student's file was.
        endings = {path.suffix for path in course.submitted(assignment, standing.person.id).glob("*")}
        ending = next((each for each in (".ipynb", ".html", ".zip") if each in endings), ending)
    return stem + ending


def _for_group(members: list[Standing]) -> Standing:
    """Make a standing without what is one member's own, since the LMS shows one file to the whole group."""
    first, scores = members[0], []
    for column in zip(*(each.scores for each in members if each.result == first.result), strict=True):
        scored = next((each for each in column if not (each.mark and each.mark.way is Way.BY_NAME)), column[0])
        common = {cell: judged for cell, judged in scored.comments.items() if judged.way is Way.BLIND or judged.batch}
        scores.append(replace(scored, comments=common, extra_credit=None))
    shared = Standing(first.key, first.person, first.attempts, result=first.result, scores=scores, group=first.group)
    name = first.group
    if any(each.total != shared.total or each.override is not None for each in members):
        name += ", before changes for single members, such as a late penalty"
    return replace(shared, person=Person(first.person.id, name))
