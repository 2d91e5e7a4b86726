"""Decides which verdicts wait until grades are published, since a student could find the answer by trying."""

import ast

from autograder.formats.python import defines_function, names_bound, names_read, statements_that_run
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_test
from autograder.model.result import Trial
from autograder.scoring.scoring import tested_answers

LATER, AT_ONCE = "verdict-after-publishing", "verdict-at-once"  # an author's tags on a tests cell


def withheld_questions(assignment: Assignment, trial: Trial) -> tuple[str, ...]:
    """The keys of the questions whose hidden tests read a variable of the student's, unless a tag says otherwise."""
    return tuple(
        f"{master.name}/{grade_id(cell)}"
        for master in assignment.masters
        for cell, released in zip(master.cells, master.released, strict=True)
        if is_test(cell) and _is_withheld(master, cell, released, trial)
    )


def _is_withheld(master: Master, cell: Cell, released: str, trial: Trial) -> bool:
    tags = cell["metadata"].get("tags", ())
    if LATER in tags or AT_ONCE in tags:
        return LATER in tags
    if has_hidden_checks(cell):
        return grade_id(cell) in trial.reading_data
    if cell["source"] == released:  # students can run all of it themselves
        return False
    answers = tested_answers(master)[grade_id(cell)]
    solved = [text for each, text in zip(master.cells, master.solved, strict=True) if grade_id(each) in answers]
    return not names_read(statements_that_run(cell["source"])).isdisjoint(_variables(solved))


def _variables(sources: list[str]) -> set[str]:
    """The names that code binds to anything but a function, a class or a module."""
    names: set[str] = set()
    for source in sources:
        for node in statements_that_run(source):
            if not (defines_function(node) or isinstance(node, ast.ClassDef | ast.Import | ast.ImportFrom)):
                names |= names_bound(node)
    return names
