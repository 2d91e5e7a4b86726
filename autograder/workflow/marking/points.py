"""Changes what a written question is worth. Every mark keeps its share, and no notebook has to run again."""

import dataclasses
import math

import msgspec
import nbformat

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import replace_file
from autograder.model.cells import cell_key, is_scored, is_test, points_of
from autograder.model.errors import Refusal
from autograder.model.result import Result, clamped
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Grading, Judged, Kind
from autograder.record.gradings import record_layout
from autograder.record.judgements import applies, number, seen_in
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.marking.rubrics import rubric_in_use

MOST_POINTS = 10_000


def set_points(record: Record, assignment: str, question: str, shown: float, points: float) -> None:
    """Write the points into the source notebook, and carry results and marks over. `shown` are the points so far.

    A crash between the two leaves the class to be graded again, as any other change to the source does.
    """
    course = record.course
    name = course.require(assignment)
    if not (math.isfinite(points) and 0 < points <= MOST_POINTS):
        raise Refusal(f"The points must be above 0, and at most {MOST_POINTS}.")
    with record.locks.grading(name), record.locks.writing():
        with record.assignment(name) as opened:
            graded = [(each, grading) for each in opened.standings() if (grading := opened.grading(each.key))]
            rubric_in_use(opened, question)  # recorded at the old points, so that its items are scaled
            _write_points(course, name, question, shown, points)
            opened.read_source()
            why = f"{record.user} changed the points from {shown:g} to {points:g}"
            for standing, grading in graded:
                _carry_result_over(opened, standing, grading, question, points, why)
                _scale_marks(opened, standing, question, points, why)
        record_layout(record, load_assignment(course, name))


def _write_points(course: Course, assignment: str, question: str, shown: float, points: float) -> None:
    for path in course.notebooks(assignment):
        notebook = nbformat.read(path, nbformat.NO_CONVERT)
        for cell in notebook.cells:
            if cell_key(path.stem, cell) == question and is_scored(cell) and not is_test(cell):
                if points_of(cell) != shown:
                    raise Refusal(
                        f"Someone has changed the question's points to {points_of(cell):g} in the meantime. "
                        "Reload the page."
                    )
                cell.metadata.nbgrader.points = int(points) if points == int(points) else points
                replace_file(path.resolve(), f"{nbformat.writes(notebook)}\n".encode())
                return
    raise Refusal(f"{question} is not a written question in source/{assignment}/. Change its points in JupyterLab.")


def _carry_result_over(
    opened: AssignmentRecord, standing: Standing, before: Grading, question: str, points: float, why: str
) -> None:
    assert standing.result
    result = opened.facts.ledger.keep_result(_with_points(standing.result, question, points))
    after = msgspec.structs.replace(before, source=opened.terms.source, result=result)
    opened.facts.add(standing.key, after, why)
    if opened.rows.shown_grading(standing.key) == before:
        opened.rows.show({standing.key: (after, opened.rows.shown[standing.key].notebooks)})


def _with_points(result: Result, key: str, points: float) -> Result:
    questions = (dataclasses.replace(each, points=points) if each.key == key else each for each in result.questions)
    return dataclasses.replace(result, questions=tuple(questions))


def _scale_marks(opened: AssignmentRecord, standing: Standing, question: str, points: float, why: str) -> None:
    """Give a typed mark again at the new points, with the marks beneath it, which an undo would bring back.

    A mark by the rubric follows by itself. One out of no points has no share, and waits for a person.
    """
    scored = standing.scored(question)
    if not (scored and scored.mark and scored.question.points) or scored.mark.items or scored.is_out_of_range:
        return
    seen = seen_in(scored.question, question, standing.work)
    for entry in opened.facts.entries(standing.key):
        mark = entry.fact
        if isinstance(mark, Judged) and (mark.kind, mark.cell) == (Kind.MARK, question) and applies(mark, seen):
            old = number(mark)
            score = None if old is None else clamped(old * points / scored.question.points, points)
            at_points = dataclasses.replace(mark.seen, points=points)
            scaled = msgspec.structs.replace(mark, seen=at_points, value=score, supersedes=False)
            opened.facts.add(standing.key, scaled, why, entry.by)
