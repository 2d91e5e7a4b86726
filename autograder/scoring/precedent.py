"""Runs the instructor's solution until each cell's hidden asserts have a place that gives it its due."""

import functools
from collections.abc import Callable

from autograder.kernel.notebook import Unfinished
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_test, points_of
from autograder.scoring.asserts.placement import Place, Placement, key_of
from autograder.scoring.execution import Execution, Executor
from autograder.scoring.repair.submission import Repaired
from autograder.scoring.scoring import score_of_asserts, shows_an_error

Scores = dict[str, tuple[float, float]]  # by key: the score, and the points


def set_precedents(executor: Executor, solution: Callable[[], Repaired]) -> tuple[Repaired, Execution]:
    """Return the last run. `solution` makes the solution as a submission that has not been run."""

    @functools.cache
    def in_one_kernel() -> Scores:
        keys = _cells(executor, solution())
        return _scores(executor.run_in_one_kernel(solution(), keys, Execution()))

    while True:
        repaired = solution()
        try:
            execution = executor.run(repaired, is_solution=True)
            moves = _moves(executor.placement, _scores(_cells(executor, repaired)), in_one_kernel)
        except Unfinished:
            executor.move(dict.fromkeys(executor.placement.parts, Place.UNPROVEN))
            return repaired, Execution()
        if not moves:
            return repaired, execution
        executor.move(moves)


def _moves(placement: Placement, scores: Scores, in_one_kernel: Callable[[], Scores]) -> dict[str, Place]:
    """Find the cells that need another place."""
    if not placement.places:
        return {}
    moves = {}
    for key, (score, points) in scores.items():
        if placement.adds_up_in_the_kernel(key):
            moves[key] = Place.WHOLE
        elif score < points or placement.may_test_nothing(key):
            due = in_one_kernel()[key][0]
            if not due and key in placement.parts:
                moves[key] = Place.UNPROVEN
            elif due and (score != due or placement.may_test_nothing(key)):
                moves[key] = placement.next_place(key)
    return {key: place for key, place in moves.items() if place is not placement.places.get(key)}


def _cells(executor: Executor, repaired: Repaired) -> dict[str, Cell]:
    """Return, by key, the cells that run asserts."""
    return {
        key: cell
        for master in executor.assignment.masters
        for cell in repaired.notebooks[master.name].cells
        if (key := key_of(master, grade_id(cell))) in executor.placement.places
        or (is_test(cell) and not has_hidden_checks(cell))
    }


def _scores(cells: dict[str, Cell]) -> Scores:
    """Return each cell's score and points. One that is worth nothing counts as one point, for running to its end."""
    return {
        key: (score_of_asserts(cell, True, lambda _: cells[key])[0], points_of(cell))  # noqa: B023
        if is_test(cell) and points_of(cell)
        else (float(not shows_an_error(cell)), 1)
        for key, cell in cells.items()
    }
