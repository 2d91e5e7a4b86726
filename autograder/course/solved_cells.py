"""Makes the cells of a solutions notebook: what students got, with the instructor's answers filled in."""

import ast

from autograder.formats.python import statements_with_magics
from autograder.internals.nbgrader_steps import Delimiters
from autograder.model.assignment import Master
from autograder.model.cells import Cell, is_answer, is_code


def solved_cells(master: Master, delimiters: Delimiters) -> list[Cell]:
    """List the cells with no markers, hidden tests, mark schemes or nbgrader metadata. Empty ones are left out."""
    cells = []
    for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
        source = _without_markers(solved, delimiters) if is_answer(cell) else released
        if is_answer(cell) and is_code(cell):
            source = _without_blanks(source, released)
        metadata = {
            key: each for key, each in cell["metadata"].items() if key not in ("nbgrader", "editable", "deletable")
        }
        if source.strip():
            cells.append(cell | {"source": source.strip("\n"), "metadata": metadata})
    return cells


def _without_markers(source: str, delimiters: Delimiters) -> str:
    """Drop the lines that mark a solution, and the whole of each region that is for staff alone."""
    kept = []
    awaited = ""  # the delimiter that ends the present region
    for line in source.split("\n"):
        if awaited:
            awaited = "" if awaited in line else awaited
            continue
        awaited = next((end for begin, end in delimiters.hidden if begin in line), "")
        if not awaited and not any(delimiter in line for delimiter in delimiters.solution):
            kept.append(line)
    return "\n".join(kept)


def _without_blanks(source: str, released: str) -> str:
    """Drop each statement such as `rate = None` that students were to fill in, and that the solution sets again."""
    lines = source.split("\n")
    statements = statements_with_magics(source) or []
    blanks: set[int] = set()
    for number, statement in enumerate(statements):
        start, end = statement.lineno - 1, statement.end_lineno or statement.lineno
        text, name = "\n".join(lines[start:end]), _name_set_to_literal(statement)
        has_own_lines = len(statements_with_magics(text) or []) == 1
        if name and has_own_lines and text in released and _is_set_again(name, statements[number + 1 :]):
            blanks.update(range(start, end))
    return "\n".join(line for number, line in enumerate(lines) if number not in blanks)


def _is_set_again(name: str, later: list[ast.stmt]) -> bool:
    """Tell whether the first of these statements that mentions a name gives it a value without reading it."""
    for statement in later:
        uses = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name]
        if uses:
            return isinstance(statement, ast.Assign) and all(isinstance(use.ctx, ast.Store) for use in uses)
    return False


def _name_set_to_literal(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return "" if any(isinstance(node, ast.Name) for node in ast.walk(value)) else name
    return ""
