"""Finds an author's slips in the checks, and says where they are."""

import math
import sys
from collections.abc import Iterator

from autograder.check.mistakes import Mistakes
from autograder.check.student import Student
from autograder.model.assignment import Assignment
from autograder.model.cells import GUARD, grade_id, points_of
from autograder.model.result import Result
from autograder.scoring.follow_through import Marking
from autograder.scoring.grader import Grader, sample
from autograder.scoring.session import Session


def misfits(assignment: Assignment, session: Session) -> Iterator[str]:
    """Where the checks and the notebook's cells disagree."""
    cells = {grade_id(cell): cell for cell in assignment.checked_cells}
    if len(cells) < len(assignment.checked_cells):
        yield f"source/{assignment.name}: two notebooks use one grade id for hidden checks. Rename one."
    for check in session.checks:
        if check.cell not in cells:
            yield (
                f"{check.place}: no cell {check.cell!r} is marked by hidden checks. Those that are: "
                f"{', '.join(cells) or 'none'}. Such a cell is an autograder test cell with the line\n    {GUARD}"
            )
    for name, cell in cells.items():
        own = [check for check in session.checks if check.cell == name]
        total = sum(check.points for check in own)
        if not own:
            yield f"{assignment.place_of(cell)}: reference/{assignment.name}/checks.py has no check for it."
        elif not math.isclose(total, points_of(cell)):
            yield (
                f"{own[0].place}: the checks for {name} add up to {total:g} points, "
                f"but {assignment.place_of(cell)} is worth {points_of(cell):g}."
            )


def lost_points(grader: Grader, solution: Result) -> Iterator[str]:
    """Where the instructor's own solution falls short."""
    if solution.reason:
        yield solution.reason
    for place, earned, worth, feedback in _items(grader, solution):
        if earned < worth:
            yield f"{place}: the source notebook earns {earned:g} of {worth:g} points. {feedback}"


def free_points(grader: Grader) -> Iterator[str]:
    blank = grader.grade(sample(grader.assignment, solved=False)).result
    if blank.reason:
        yield blank.reason
    for place, earned, _, _ in _items(grader, blank):
        if earned:
            yield f"{place}: a blank notebook earns {earned:g} points here. Make the check need an answer."


def _items(grader: Grader, result: Result) -> Iterator[tuple[str, float, float, str]]:
    cells = {(m.name, grade_id(cell)): cell for m in grader.assignment.masters for cell in m.cells}
    for question in result.questions:
        checks = [check for check in grader.session.checks if check.cell == question.id]
        for check, verdict in zip(checks, question.verdicts, strict=False):
            yield check.place, verdict.earned, verdict.points, verdict.feedback
        if not question.by_hand and not question.verdicts:
            place = grader.assignment.place_of(cells[question.notebook, question.id])
            yield place, question.score or 0, question.points, question.feedback


def missed_mistakes(grader: Grader) -> Iterator[str]:
    """Put each named mistake into the solution: the checks must charge it, and by its name."""
    names = {path.stem for path in (grader.session.root / "reference").rglob("*.py")}
    modules = [vars(sys.modules[name]) for name in names if name in sys.modules]
    catalogues = {value for module in modules for value in module.values() if isinstance(value, Mistakes)}
    if not catalogues:
        return
    repaired = grader.repairer.repair(sample(grader.assignment, solved=True))
    for master in grader.assignment.masters:
        cells = repaired.notebooks[master.name].cells
        with grader.scratch(repaired.files) as scratch, grader.running(master, cells, scratch) as run:
            for name in map(grade_id, run.steps()):
                for catalogue in [each for each in catalogues if name == f"check_{each.function}"]:
                    catalogues.remove(catalogue)
                    yield from _try_mistakes(grader.session, Student(run), catalogue, name)
    for catalogue in catalogues:
        for mistake in catalogue.known[:1]:
            yield f"{grader.session.relative(mistake.place)}: there is no cell check_{catalogue.function}."


def _try_mistakes(session: Session, student: Student, catalogue: Mistakes, cell: str) -> Iterator[str]:
    for mistake in catalogue.known:
        student.stand_ins[catalogue.function] = mistake.function
        verdicts = Marking(session, student).mark(cell)
        what = f"{session.relative(mistake.place)}: the mistake {'+'.join(mistake.names)!r}"
        if all(verdict.earned == verdict.points for verdict in verdicts):
            yield f"{what} passes every check of {cell}. Add a check or a probe that it fails."
        elif not any(verdict.mistakes == mistake.names for verdict in verdicts):
            yield f"{what} is caught but not named. Pass `mistakes=`, or add a probe that tells it from the rest."
