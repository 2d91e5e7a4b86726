"""Runs the instructor's solution until each cell's hidden asserts have a place that gives it its due."""

from collections.abc import Callable

from autograder.kernel.notebook import Unfinished
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_test, points_of
from autograder.scoring.execution import Execution, Executor
from autograder.scoring.placement import Place, key_of
from autograder.scoring.repair.submission import Repaired
from autograder.scoring.scoring import score_of_asserts, shows_an_error


def set_precedents(executor: Executor, solution: Callable[[], Repaired]) -> tuple[Repaired, Execution]:
    """Return the last run. `solution` makes the solution as a submission that has not been run."""
    placement = executor.placement
    due: dict[str, float] | None = None
    while True:
        repaired = solution()
        try:
            execution = executor.run(repaired, is_solution=True)
            scores = _scores(_cells(executor, repaired))
            short = {key for key, (score, points) in scores.items() if score < points or placement.is_idle(key)}
            if short and placement.places and due is None:
                in_one_kernel = executor.run_in_one_kernel(solution(), scores, Execution())
                due = {key: score for key, (score, _) in _scores(in_one_kernel).items()}
        except Unfinished:
            executor.move(dict.fromkeys(placement.parts, Place.UNPROVEN))
            return repaired, Execution()
        moves = {}
        for key in short if due else ():
            assert due is not None
            if not due[key] and key in placement.parts:
                moves[key] = Place.UNPROVEN
            elif due[key] and (scores[key][0] != due[key] or placement.is_idle(key)):
                moves[key] = placement.next_place(key)
        moves = {key: place for key, place in moves.items() if place is not placement.places.get(key)}
        if not moves:
            return repaired, execution
        executor.move(moves)


def _cells(executor: Executor, repaired: Repaired) -> dict[str, Cell]:
    """Return, by key, the cells that run asserts."""
    return {
        key: cell
        for master in executor.assignment.masters
        for cell in repaired.notebooks[master.name].cells
        if (key := key_of(master, grade_id(cell))) in executor.placement.places
        or (is_test(cell) and not has_hidden_checks(cell))
    }


def _scores(cells: dict[str, Cell]) -> dict[str, tuple[float, float]]:
    """Return each cell's score and points. One that is worth nothing counts as one point, for running to its end."""
    return {
        key: (score_of_asserts(cell, True, lambda _: cells[key])[0], points_of(cell))  # noqa: B023
        if is_test(cell) and points_of(cell)
        else (float(not shows_an_error(cell)), 1)
        for key, cell in cells.items()
    }
