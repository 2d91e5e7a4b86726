"""Tells nearly right work from code that a repair happens to complete: a stub, padding, or a list of guesses."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import Any

from autograder.formats.python import FUNCTIONS, called_name
from autograder.scoring.slips.candidates import Candidate
from autograder.scoring.slips.edits.code import Code, error_in
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.pieces import count_operations

SMALLEST_FORMULA = 2  # operations
FEWEST_GUESSES = 3
REPLACING = (Kind.FUNCTION, Kind.OPERATOR, Kind.SIGN)  # the kinds of edit that replace one of the student's operations
HOLDERS = (ast.Tuple, ast.List, ast.Dict, ast.IfExp, ast.BoolOp, ast.Lambda)


class Merit:
    """Weighs a repair. `own` are the positions of the student's pieces, and `given` counts the stub's operations."""

    def __init__(
        self, repair: Candidate, own: Collection[int], given: int, passes: Callable[[Candidate], bool]
    ) -> None:
        self._repair, self._given, self._passes = repair, given, passes
        self._codes = {
            position: Code(repair.texts[position]) for position in own if not error_in(repair.texts[position])
        }

    def is_mostly_own_work(self) -> bool:
        """Tell whether the student wrote more of what the result needs than the repair did, and made few guesses."""
        original, kinds = self._repair.lineage[0], [slip.kind for slip in self._repair.slips]
        total, written = self._operations(self._repair), self._operations(original)
        replaced = sum(kind in REPLACING for kind in kinds)
        added = 0 if any(map(error_in, original.texts)) else max(total - written, 0)
        not_own = self._given + added + replaced
        spare = self._spare_formulas()
        guessed = count_operations(spare) if len(spare) >= FEWEST_GUESSES - 1 else 0
        least = not_own + max(kinds.count(Kind.MISSING_STEP), guessed) + 1
        needed = 0
        for operations in self._needed_operations(spare):
            needed += operations
            if needed >= least:
                return True
        return False

    def _operations(self, candidate: Candidate) -> int:
        return sum(count_operations(candidate.program[position].nodes) for position in self._codes)

    def _spare_formulas(self) -> list[ast.expr]:
        formulas = [(position, node) for position, code in self._codes.items() for node in _formulas(code)]
        if len(formulas) < FEWEST_GUESSES:
            return []
        return [node for position, node in formulas if self._passes_with(position, node, "None")]

    def _needed_operations(self, spare: list[ast.expr]) -> Iterator[int]:
        """Yield, for each statement that the program fails without, the number of its own operations."""
        waiting = [(position, node) for position, code in self._codes.items() for node in code.tree.body]
        while waiting:
            position, node = waiting.pop()
            inner = [each for each in self._codes[position].statements if self._statement_of(position, each) is node]
            own_spare = [each for each in spare if self._statement_of(position, each) is node]
            operations = count_operations([node]) - count_operations([*inner, *own_spare])
            is_frame = isinstance(node, (*FUNCTIONS, ast.ClassDef))
            if is_frame or not (count_operations([node]) == 0 or self._passes_with(position, node, "pass")):
                waiting += [(position, each) for each in inner]
                yield operations

    def _statement_of(self, position: int, node: ast.AST) -> ast.stmt | None:
        return next((each for each in self._codes[position].ancestors(node) if isinstance(each, ast.stmt)), None)

    def _passes_with(self, position: int, node: ast.AST, text: str) -> bool:
        edit = self._codes[position].replace(node, text, Kind.EXTRA_STATEMENT, 0)
        return self._passes(Candidate(self._repair.program, ((position, edit),), self._repair))


def _formulas(code: Code) -> Iterator[ast.expr]:
    """Yield the calculations whose results are stored or returned."""
    waiting: list[Any] = [
        node.value for node in code.statements if isinstance(node, ast.Assign | ast.AugAssign | ast.Return)
    ]
    waiting += [argument for node in code.nodes if called_name(node) == "append" for argument in node.args]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Subscript) and isinstance(node.value, HOLDERS):
            waiting.append(node.value)
        elif isinstance(node, HOLDERS):
            waiting += [child for child in ast.iter_child_nodes(node) if child is not getattr(node, "test", None)]
        elif isinstance(node, ast.expr) and count_operations([node]) >= SMALLEST_FORMULA:
            yield node
