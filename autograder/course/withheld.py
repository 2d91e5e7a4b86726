"""Decides which verdicts wait until grades are published, since a student could find the answer by trying."""

import ast
import dataclasses
from collections.abc import Collection

from autograder.formats.python import (
    defines_function,
    globals_of_functions,
    names_bound,
    names_read,
    statements_that_run,
)
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import Cell, cell_key, grade_id, has_hidden_checks, is_answer, is_code, is_test
from autograder.model.result import Trial

LATER, AT_ONCE = "verdict-after-publishing", "verdict-at-once"  # an author's tags on a tests cell


def withheld_questions(assignment: Assignment, trial: Trial) -> tuple[str, ...]:
    """The keys of the questions whose hidden tests read a variable of the student's, unless a tag says otherwise."""
    return tuple(
        cell_key(master.name, cell)
        for master in assignment.masters
        for cell, released in zip(master.cells, master.released, strict=True)
        if is_test(cell) and _is_withheld(master, cell, released, trial)
    )


def without_hidden_tests(assignment: Assignment, keys: Collection[str]) -> Assignment:
    """Return the assignment in a form that never runs the hidden tests of these questions on a student's work.

    Nothing in a result can then give their verdicts away: no total, hold, repair or remark on another question.
    The scores of these questions mean nothing in such a result, so it must never be recorded as a grading.
    """
    masters, unchecked = [], set()
    for master in assignment.masters:
        cells, solved = list(master.cells), list(master.solved)
        for position, cell in enumerate(master.cells):
            if cell_key(master.name, cell) not in keys:
                continue
            if has_hidden_checks(cell):
                unchecked.add(grade_id(cell))
            else:
                cells[position] = cell | {"source": master.released[position]}
                solved[position] = master.released[position]
        masters.append(dataclasses.replace(master, cells=cells, solved=solved))
    return dataclasses.replace(assignment, masters=masters, unchecked=frozenset(unchecked))


def _is_withheld(master: Master, cell: Cell, released: str, trial: Trial) -> bool:
    tags = cell["metadata"].get("tags", ())
    if LATER in tags or AT_ONCE in tags:
        return LATER in tags
    if has_hidden_checks(cell):
        return grade_id(cell) in trial.reading_data
    if cell["source"] == released:  # students can run all of it themselves
        return False
    answers = _student_variables(master, cell)
    for node in statements_that_run(cell["source"]):
        if _reads(node) & answers:
            return True
        if isinstance(node, ast.Assign):  # from here on, the name is the test's own
            answers -= names_bound(node)
    return False


def _student_variables(master: Master, test: Cell) -> set[str]:
    """The variables that any answer above a test sets, and the names that the given cells make from them."""
    names: set[str] = set()
    given: list[ast.stmt] = []
    for cell, solved in zip(master.cells, master.solved, strict=True):
        if cell is test:
            break
        if not is_code(cell):
            continue
        for node in statements_that_run(solved):
            if not is_answer(cell):
                given.append(node)
            elif not (_is_definition(node) or isinstance(node, ast.Import | ast.ImportFrom)):
                names |= names_bound(node) | _names_filled(node)
    while derived := {name for node in given if _reads(node) & names for name in names_bound(node)} - names:
        names |= derived
    return names


def _names_filled(node: ast.stmt) -> set[str]:
    """The names whose items or attributes a statement sets, as in `answers["q1"] = "b"`."""
    parts = [each for each in ast.walk(node) if isinstance(each, ast.Subscript | ast.Attribute)]
    return names_read(each.value for each in parts if isinstance(each.ctx, ast.Store))


def _is_definition(node: ast.stmt) -> bool:
    return defines_function(node) or isinstance(node, ast.ClassDef)


def _reads(node: ast.stmt) -> set[str]:
    return globals_of_functions([node]) if _is_definition(node) else names_read([node])
