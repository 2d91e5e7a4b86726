"""The generic edits that the search tries. They come from the student's text alone, and never from the reference."""

from collections.abc import Set

from autograder.scoring.slips.edits import calls, indexing, missing, moves, names, operators, statements, syntax
from autograder.scoring.slips.edits.code import Code, Edit, error_in

FAMILIES = (operators, names, calls, indexing, statements, moves, missing)


def edits_of(text: str, known: Set[str]) -> list[Edit]:
    """List the edits of some code. `known` holds the names that the notebook defines."""
    if error := error_in(text):
        return list(syntax.edits(text, error))
    code = Code(text, known)
    return [edit for family in FAMILIES for edit in family.edits(code)]
