"""What the checks' calls need to know of an assignment."""

import ast
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field

from autograder.formats.python import (
    attributes_replaced,
    defines_function,
    formulas_in,
    names_bound,
    names_read,
    statements_that_run,
)
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import grade_id, is_answer, is_code
from autograder.scoring.scoring import tested_answers
from autograder.wire.patches import Patches


@dataclass(frozen=True)
class Background:
    functions: Collection[str] = ()  # the names that the solution defines as functions
    given: Collection[str] = ()  # the texts of the instructor's cells and modules
    patches: Patches = field(default_factory=lambda: Patches(()))  # of modules, by the checks
    worked_out: Set[str] = frozenset()  # the names whose values the solution's answers compute, and do not type in
    formulas: Set[str] = frozenset()  # those that the solution's answers assign or return
    stubs: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by test cell: its answers as released, by id


def background_of(assignment: Assignment) -> Background:
    if not assignment.checked_cells:
        return Background()
    cells = [
        each for master in assignment.masters for each in zip(master.cells, master.released, master.solved, strict=True)
    ]
    is_function = {
        name: defines_function(node)
        for cell, _, solved in cells
        for node in (statements_that_run(solved) if is_code(cell) else ())
        for name in names_bound(node)
    }
    is_worked_out = {
        name: bool(names_read([node])) or is_function[name] or isinstance(node, ast.ClassDef)
        for cell, _, solved in cells
        for node in (statements_that_run(solved) if is_code(cell) and is_answer(cell) else ())
        for name in names_bound(node)
    }
    released = {grade_id(cell): text for cell, text, _ in cells}
    tested = {test: answers for master in assignment.masters for test, answers in tested_answers(master).items()}
    checks = [node for text in _modules(assignment.reference) for node in statements_that_run(text)]
    return Background(
        functions={name for name in is_function if is_function[name]},
        given={*(text for cell, text, _ in cells if not is_answer(cell)), *_modules(assignment.fixed_files)},
        patches=Patches(attributes_replaced(checks)),
        worked_out={name for name in is_worked_out if is_worked_out[name]},
        formulas=formulas_in(
            node
            for cell, _, solved in cells
            if is_code(cell) and is_answer(cell)
            for node in statements_that_run(solved)
        ),
        stubs={test: {name: released[name] for name in answers} for test, answers in tested.items()},
    )


def _modules(files: Files) -> list[str]:
    return [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
