"""Decides which verdicts wait until grades are published, since a student could find the answer by trying."""

import ast
import dataclasses
from collections.abc import Collection

from autograder.formats.python import (
    defines_function,
    globals_of_functions,
    names_bound,
    names_declared_global,
    names_read,
    statements_that_run,
)
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import Cell, cell_key, grade_id, has_hidden_checks, is_answer, is_code, is_test
from autograder.model.result import Trial

LATER, AT_ONCE = "verdict-after-publishing", "verdict-at-once"  # an author's tags on a tests cell
FILLING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault")
LOOPS = (ast.For, ast.While, ast.comprehension)
# Calls that only write a value down, tidy it or show it.
STATING_CALLS = {
    *("array", "bool", "dataclass", "dict", "float", "Fraction", "frozenset", "int", "list", "set", "sorted", "str"),
    *("format", "isinstance", "join", "lower", "print", "split", "strip", "tuple", "upper"),
}
UNREADABLE = b"\xff\x00(\n"  # no text, table, archive or program


def withheld_questions(assignment: Assignment, trial: Trial) -> tuple[str, ...]:
    """The keys of the questions whose hidden tests may read a stated answer, unless a tag says otherwise."""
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


def without_files(assignment: Assignment, names: Collection[str]) -> Assignment:
    """Return the assignment in a form in which only hidden tests can read these files, and no student's code."""
    files = {name: data for name, data in assignment.files.items() if name not in names}
    return dataclasses.replace(assignment, files=files, test_files={name: assignment.files[name] for name in names})


def with_decoys(assignment: Assignment, names: Collection[str]) -> Assignment:
    """Return the form of `without_files`, with an unreadable file beside the notebook in the place of each.

    The solution then fails a test that reads them in the kernel. If they are only absent, a test that loops over the
    files of a folder finds none, and passes for everyone.
    """
    return dataclasses.replace(
        without_files(assignment, names), files=assignment.files | dict.fromkeys(names, UNREADABLE)
    )


def _is_withheld(master: Master, cell: Cell, released: str, trial: Trial) -> bool:
    tags = cell["metadata"].get("tags", ())
    if LATER in tags or AT_ONCE in tags:
        return LATER in tags
    if not has_hidden_checks(cell) and cell["source"] == released:  # students can run all of it themselves
        return False
    values, code = _student_names(master, cell)
    if has_hidden_checks(cell):
        return grade_id(cell) in trial.reading_data or bool(values & trial.subjects.get(grade_id(cell), frozenset()))
    used, own = set[str](), set[str]()
    for node in statements_that_run(cell["source"]):
        used |= _reads(node) - own
        if isinstance(node, ast.Assign):  # from here on, the name is the test's own
            own |= names_bound(node)
    # A test that names none of the student's code finds its answer in some other way, such as in a file.
    return bool(used & values) or not used & code


def _student_names(master: Master, test: Cell) -> tuple[set[str], set[str]]:
    """Return the names of the values that the answers above a test set, and the names of the code that they define.

    Each set includes the names that the given cells make from its names.
    """
    answers: list[ast.stmt] = []
    given: list[ast.stmt] = []
    for cell, solved in zip(master.cells, master.solved, strict=True):
        if cell is test:
            break
        if is_code(cell):
            (answers if is_answer(cell) else given).extend(statements_that_run(solved))
    imports = [node for node in [*given, *answers] if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = set[str]().union(*map(names_bound, imports))
    helpers = {node.name: node for node in given if isinstance(node, ast.FunctionDef)}
    values, code = set[str](), set[str]()
    for node in answers:
        if _is_definition(node):
            (values if _only_states_a_value(node) else code).update(names_bound(node))
        elif node not in imports:
            values |= names_bound(node) | (_names_filled(node) - modules)
            for helper in (helpers[name] for name in names_read([node]) & helpers.keys()):
                values |= (_names_filled(helper) | names_declared_global([helper])) & _reads(helper) - modules
    return _with_derived(values, given), _with_derived(code, given)


def _with_derived(names: set[str], given: list[ast.stmt]) -> set[str]:
    while derived := {name for node in given if _reads(node) & names for name in names_bound(node)} - names:
        names = names | derived
    return names


def _names_filled(node: ast.stmt) -> set[str]:
    """The names whose contents a statement may set, as in `answers["q1"] = "b"` or `answers.append("b")`."""
    parts = [each for each in ast.walk(node) if isinstance(each, ast.Subscript | ast.Attribute)]
    return names_read(
        each.value for each in parts if isinstance(each.ctx, ast.Store) or getattr(each, "attr", "") in FILLING_METHODS
    )


def _only_states_a_value(definition: ast.stmt) -> bool:
    """Tell whether a function or class takes no input and computes nothing, as in `def question_1(): return "b"`."""
    nodes = list(ast.walk(definition))
    takes_input = any(isinstance(each, ast.arg) and each.arg not in ("self", "cls") for each in nodes)
    has_value = any(isinstance(each, ast.Return | ast.Assign | ast.AnnAssign) and each.value for each in nodes)
    return has_value and not takes_input and not _computes(definition)


def _computes(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert | ast.Raise):  # a stub may check that the answer is one of the options
        return False
    if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] not in STATING_CALLS:
        return True
    return isinstance(node, LOOPS) or any(map(_computes, ast.iter_child_nodes(node)))


def _is_definition(node: ast.stmt) -> bool:
    return defines_function(node) or isinstance(node, ast.ClassDef)


def _reads(node: ast.stmt) -> set[str]:
    return globals_of_functions([node]) if _is_definition(node) else names_read([node])
