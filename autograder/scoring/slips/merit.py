"""Tells nearly right work from code that a repair happens to complete: a stub, or a list of guesses."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import Any

from autograder.scoring.slips.candidates import Candidate
from autograder.scoring.slips.edits.code import Code, error_in
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.pieces import count_operations

SMALLEST_FORMULA = 2  # operations
MOST_FORMULAS = 40
HOLDERS = (ast.Tuple, ast.List, ast.Dict, ast.IfExp, ast.BoolOp, ast.Lambda)


def is_mostly_own_work(
    repair: Candidate, own: Collection[int], given: int, passes: Callable[[Candidate], bool]
) -> bool:
    """Tell whether the student's own code does most of the repaired program's work.

    `own` are the positions of their pieces, and `given` counts the operations that the stub had.
    """
    first = repair.lineage[0]
    written, kept = (_operations(each, own) - given for each in (first, repair))
    if any(error_in(first.texts[position]) for position in own):
        written = kept
    replaced = sum(slip.kind in (Kind.FUNCTION, Kind.OPERATOR, Kind.SIGN) for slip in repair.slips)
    sound = min(written, kept - _count_spare_operations(repair, own, passes)) - replaced
    return sound > 0 and 2 * sound >= max(written, kept)


def _operations(candidate: Candidate, own: Collection[int]) -> int:
    return sum(count_operations(candidate.program[position].nodes) for position in own)


def _count_spare_operations(repair: Candidate, own: Collection[int], passes: Callable[[Candidate], bool]) -> int:
    """Count the operations of the formulas that the program passes without."""
    codes = {position: Code(repair.texts[position]) for position in own if not error_in(repair.texts[position])}
    formulas = [(position, node) for position, code in codes.items() for node in _formulas(code)]
    if len(formulas) < 2:
        return 0
    spare = sum(count_operations([node]) for _, node in formulas[MOST_FORMULAS:])
    for position, node in formulas[:MOST_FORMULAS]:
        blanked = codes[position].replace(node, "None", Kind.VALUE, 0)
        if passes(Candidate(repair.program, ((position, blanked),), repair)):
            spare += count_operations([node])
    return spare


def _formulas(code: Code) -> Iterator[ast.expr]:
    waiting: list[Any] = [node.value for node in code.statements if isinstance(node, ast.Assign | ast.Return)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Subscript) and isinstance(node.value, HOLDERS):
            waiting.append(node.value)
        elif isinstance(node, HOLDERS):
            waiting += [child for child in ast.iter_child_nodes(node) if child is not getattr(node, "test", None)]
        elif isinstance(node, ast.expr) and count_operations([node]) >= SMALLEST_FORMULA:
            yield node
