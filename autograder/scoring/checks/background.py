"""What the checks' calls need to know of an assignment."""

from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.formats.python import attributes_replaced, defines_function, names_bound, statements_that_run
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import is_answer, is_code
from autograder.wire.patches import Patches


@dataclass(frozen=True)
class Background:
    functions: Collection[str] = ()  # the names that the solution defines as functions
    given: Collection[str] = ()  # the texts of the instructor's cells and modules
    patches: Patches = field(default_factory=lambda: Patches(()))  # of modules, by the checks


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
    checks = [node for text in _modules(assignment.reference) for node in statements_that_run(text)]
    return Background(
        functions={name for name in is_function if is_function[name]},
        given={*(released for cell, released, _ in cells if not is_answer(cell)), *_modules(assignment.fixed_files)},
        patches=Patches(attributes_replaced(checks)),
    )


def _modules(files: Files) -> list[str]:
    return [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
