"""Finds the cells that a student added below an answer that a person marks, as in "See my calculation below"."""

from autograder.formats.markdown import last_heading
from autograder.model.cells import is_answer, is_code
from autograder.scoring.repair.code import additions, new_statements, words_in
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import StudentCell, code_of


def added_to_answer(matching: Matching, j: int, following: list[StudentCell]) -> list[tuple[StudentCell, bool]]:
    """Of the student's own cells between slot j and the next known cell, list those that may go on with its answer.

    With each comes whether it may as well belong to the next question. Only a person can tell, so it is not hidden.
    """
    later_answers = [answer for k, answer in matching.elsewhere.items() if k > j]
    added, is_under_heading = [], False
    for written in following:
        if written.kind == "code" and written.source in later_answers:
            break
        is_under_heading = is_under_heading or _may_head_next_exercise(matching, j, written)
        is_given = any(written.text == slot.text for slot in matching.slots)
        # Where the text of these cells was taken for the answer, only their outputs and pictures are new.
        is_shown = j in matching.elsewhere and written.kind != "code" and not written.attachments
        if not is_given and not is_shown:
            added.append((written, is_under_heading))
    used_here = words_in("\n".join(each.source for each in matching.cells_of(j)))
    for written, _ in added:
        used_here |= words_in(written.source) - written.names
    only_for_next = _words_of_next_answer(matching, j) - used_here
    return [
        (written, is_doubtful or (bool(written.names & only_for_next) and _only_defines(written)))
        for written, is_doubtful in added
    ]


def _may_head_next_exercise(matching: Matching, j: int, written: StudentCell) -> bool:
    """Tell whether a cell is a heading where the next exercise has no text of its own."""
    later = matching.slots[j + 1 :]
    if written.kind == "code" or not later or not last_heading(written.source):
        return False
    return is_code(later[0].cell) or is_answer(later[0].cell) or not matching.cells_of(j + 1)


def _words_of_next_answer(matching: Matching, j: int) -> set[str]:
    for k in range(j + 1, len(matching.slots)):
        if is_answer(matching.slots[k].cell):
            return words_in(code_of(matching.cells_of(k)))
    return set()


def _only_defines(written: StudentCell) -> bool:
    definitions = additions(written.source, beyond="", variables=written.names) if written.kind == "code" else ""
    return bool(definitions) and not new_statements(written.source, beyond=definitions)
