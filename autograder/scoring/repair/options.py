"""Deals with a multiple-choice answer that was given to options in another order than the assignment now has."""

import ast
import functools
import re
from collections import Counter
from dataclasses import dataclass

from autograder.formats.python import all_nodes, names_read
from autograder.model.cells import grade_id, is_answer, is_code, is_test, squeezed
from autograder.scoring.repair.code import is_idle, statements
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.slots import Slot

LABEL = re.compile(r"(?:^|[\s|])[*_`(\[]*([a-z]|\d)[*_`]*(?:[.):\]]+|\s*\|)[*_`]*\s")  # such as "**a.** " or "(2) "
PLACEHOLDER = re.compile(r"""(["']\?*["']|none)[,\])}]*""")  # as in the stub `steps = { 1: None, 2: "?" }`
LONGEST = 20_000  # characters of a cell that are searched

Option = tuple[str, str]  # a label and its text


@dataclass(frozen=True)
class MovedChoice:
    """An answer that names a label which meant another option in the student's notebook."""

    slot: Slot
    corrected: str  # the answer with the present label of the same option; "" if that is not certain


def moved_choices(matching: Matching, answers: dict[str, str]) -> list[MovedChoice]:
    """Find the answers whose labels have changed their meaning since the student's release."""
    found = []
    for j, slot in enumerate(matching.slots):
        ours = _without_placeholders(slot, _our_options(slot.released))
        if len(ours) < 2 or slot.is_read_by_person:  # a person sees the list as the student has it
            continue
        for written in matching.cells_of(j) or matching.extra_cells():
            if written.text != slot.text:
                theirs = _without_placeholders(slot, _options(written.source))
                found += _moved_choices(matching.slots, j, ours, theirs, answers)
    # Two lists of options before one answer leave open which of them it is about.
    times = Counter(grade_id(each.slot.cell) for each in found)
    return [each if times[grade_id(each.slot.cell)] == 1 else MovedChoice(each.slot, "") for each in found]


def _moved_choices(
    slots: list[Slot], j: int, ours: list[Option], theirs: list[Option], answers: dict[str, str]
) -> list[MovedChoice]:
    """Look at the answers to one list of options, which stands in slot `j`."""
    moved = _moved_labels(ours, theirs)
    if not moved:
        return []
    labels = {label for label, _ in [*ours, *theirs]}
    asking = [slot for slot in _answer_slots(slots[j:]) if _asks_for_label(slot, labels)]
    found = []
    for slot in asking:
        answer = answers.get(grade_id(slot.cell), "")
        chosen = moved & _labels_chosen(slot, answer, labels)
        if not chosen:
            continue
        variables = set(_choices(slot.solved, labels))
        functions = [node for node in statements(slot.solved) or [] if isinstance(node, ast.FunctionDef)]
        are_numbers = any(label.isdigit() for label in chosen)
        if are_numbers and variables and variables <= names_read(functions):  # they are settings of the exercise
            continue
        # A number may as well be a count that follows numbered steps, and a letter that code reads may be a setting.
        is_label = not are_numbers and variables.isdisjoint(names_read(_solution_statements(slots)))
        is_certain = is_label and len(asking) == 1 and not slot.is_read_by_person
        found.append(MovedChoice(slot, _corrected(slot, answer, _new_labels(ours, theirs)) if is_certain else ""))
    return found


def _solution_statements(slots: list[Slot]) -> list[ast.stmt]:
    """List the statements of the solved notebook that are no tests."""
    sources = [slot.solved for slot in slots if is_code(slot.cell) and not is_test(slot.cell)]
    return [node for source in sources for node in statements(source) or [] if not isinstance(node, ast.Assert)]


def _options(text: str) -> list[Option]:
    """List the labelled options in the text of a cell."""
    options = []
    for line in text[:LONGEST].lower().splitlines():
        _, *parts = LABEL.split(line)
        for label, words in zip(parts[::2], parts[1::2], strict=True):
            options.append((label, squeezed(words).strip("*_.,;|")))
    return [option for option in options if option[1]]


_our_options = functools.cache(_options)  # the assignment's own cells are read again for every student


def _without_placeholders(slot: Slot, options: list[Option]) -> list[Option]:
    """The keys of a table that the student is to fill in only look like labels."""
    is_stub = is_answer(slot.cell) and is_code(slot.cell)
    return [each for each in options if not (is_stub and PLACEHOLDER.fullmatch(each[1]))]


def _moved_labels(ours: list[Option], theirs: list[Option]) -> set[str]:
    """Return the labels under which an option stood for the student or stands now, where the two differ."""
    if Counter(ours) == Counter(theirs):  # two questions of one cell may share their options
        pairs = zip(sorted(ours, key=lambda each: each[0]), sorted(theirs, key=lambda each: each[0]), strict=True)
        return {our[0] for our, their in pairs if our != their}
    moved = set()
    for label, text in set(theirs) - set(ours):
        present_labels = {our_label for our_label, our_text in ours if our_text == text}
        if present_labels:
            moved |= {label, *present_labels}
    return moved


def _new_labels(ours: list[Option], theirs: list[Option]) -> dict[str, str]:
    """Map the student's labels to the present ones. Return nothing unless the options were only shuffled."""
    by_text = {text: label for label, text in ours}
    new = {label: by_text.get(text, "") for label, text in theirs}
    is_shuffled = len(ours) == len(theirs) == len(new) and sorted(new) == sorted(new.values())
    return new if is_shuffled else {}


def _answer_slots(slots: list[Slot]) -> list[Slot]:
    """Return the answer cells from a question on, up to the text that follows them."""
    found = []
    for slot in slots:
        if is_answer(slot.cell):
            found.append(slot)
        elif found and not is_code(slot.cell):
            break
    return found


def _asks_for_label(slot: Slot, labels: set[str]) -> bool:
    """Tell a question's options from the numbered steps of an exercise, by the instructor's own answer."""
    has_no_solution = not slot.solved.strip() or is_idle(slot.solved, slot.released)
    return has_no_solution or bool(_labels_chosen(slot, slot.solved, labels))


def _labels_chosen(slot: Slot, answer: str, labels: set[str]) -> set[str]:
    """Return the labels that an answer may mean."""
    if not is_code(slot.cell):  # "a" before a word is the article
        return labels & set(re.findall(r"\b(?!a [a-z])\w\b", answer.lower()))
    nodes = all_nodes(statements(answer) or [])
    values = [node.value for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return)]
    return {label for value in values for label in _labels_in(value, labels)}


def _labels_in(value: ast.expr | None, labels: set[str]) -> set[str]:
    """Return the labels in a literal value, such as "b", "ac" or [1, 3]."""
    if isinstance(value, ast.List | ast.Tuple | ast.Set):
        return {label for item in value.elts for label in _labels_in(item, labels)}
    if isinstance(value, ast.Dict):
        return {label for item in [*value.keys, *value.values] for label in _labels_in(item, labels)}
    if not isinstance(value, ast.Constant) or type(value.value) not in (str, int):
        return set()
    text = str(value.value).lower()
    return set(text) if text.isalpha() and set(text) <= labels else labels & set(re.findall(r"\b\w\b", text))


def _corrected(slot: Slot, answer: str, new_labels: dict[str, str]) -> str:
    """Rewrite the answer with the present label, if it and the solution give one label to one variable."""
    theirs, ours = _choices(answer, set(new_labels)), _choices(slot.solved, set(new_labels))
    if len(theirs) != 1 or theirs.keys() != ours.keys():
        return ""
    [value] = theirs.values()
    if (
        not isinstance(value, ast.Constant)
        or str(value.value).lower() not in new_labels
        or value.lineno != value.end_lineno
    ):
        return ""
    label = new_labels[str(value.value).lower()]
    if str(value.value).isupper():
        label = label.upper()
    lines = answer.encode().splitlines(keepends=True)  # a node's columns count bytes
    line = lines[value.lineno - 1]
    lines[value.lineno - 1] = line[: value.col_offset] + repr(label).encode() + line[value.end_col_offset :]
    return b"".join(lines).decode()


def _choices(code: str, labels: set[str]) -> dict[str, ast.expr]:
    """Return the value of each variable that code leaves set to labels."""
    nodes = statements(code) or []
    values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    return {name: value for name, value in values.items() if _labels_in(value, labels)}
