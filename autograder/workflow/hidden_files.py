"""Finds the files of source/ that only hidden tests read. In any doubt, a file is one that students need."""

import posixpath
import re
from dataclasses import dataclass, field

from autograder.formats.folder import parents
from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment
from autograder.model.cells import Cell, is_answer, is_code
from autograder.workflow.traced_run import Read, TracedRun, as_students_have_it, matches, run_traced, without

TEXTS = (".py", ".md", ".txt", ".rst", ".html")  # the files in which another one may be named
MOST_TRIALS = 10  # of running without one file at a time


@dataclass(frozen=True)
class HiddenFiles:
    kept_back: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)  # hidden tests may read them, but students may need them


def sort_files(assignment: Assignment, pool: Pool) -> HiddenFiles:
    """Find out by running the solution: with the hidden tests, without them, and then without the files too."""
    cells = _visible_cells(assignment)
    code = [re.sub(r"(?m)(^|\s)#.*", "", text) for cell, text in cells if is_code(cell)]
    prose = [text for cell, text in cells if not is_code(cell)]
    unnamed = assignment.files.keys() - _with_named_files(assignment, code)[1] - assignment.editable
    if not unnamed:
        return HiddenFiles()
    graded = run_traced(assignment, pool)
    # A library that opens files in C leaves no trace, so a name in a hidden test counts too.
    hidden_text = _hidden_text(assignment)
    tested = (unnamed & graded.opened) | {name for name in unnamed if _names(hidden_text, name)}
    found = unnamed & graded.files  # also by a pattern, or in a listing
    untraced = unnamed - tested - found
    if not untraced or run_traced(without(assignment, untraced), pool).ends_like(graded):
        untraced = set()
    if not (tested or found or untraced):
        return HiddenFiles()

    released = as_students_have_it(assignment)
    ungraded = run_traced(released, pool)
    tested = (tested | (found - ungraded.files)) - ungraded.opened
    visible_text, named = _with_named_files(assignment, [text for _, text in cells])
    candidates = tested - named - ungraded.files
    candidates -= {read.file for read in graded.reads if _is_chosen_by_solution(read, visible_text, named)}
    # Code that stopped at an error has not shown what it reads, so its patterns count as those of the prose do.
    candidates -= _described("\n".join(prose + code if ungraded.errors else prose), candidates)
    kept_back = _dispensable(candidates, released, ungraded, pool) if graded.is_whole and ungraded.is_whole else set()
    return HiddenFiles(sorted(kept_back), sorted((tested | untraced) - kept_back))


def _dispensable(files: set[str], released: Assignment, with_all: TracedRun, pool: Pool) -> set[str]:
    """Return those of the files without which the solved release runs as it does with them."""

    def runs_without(names: set[str]) -> bool:
        return not names or run_traced(without(released, names), pool).ends_like(with_all)

    if runs_without(files):
        return files
    each_alone = {name for name in sorted(files)[:MOST_TRIALS] if runs_without({name})}
    return each_alone if runs_without(each_alone) else set()


def _visible_cells(assignment: Assignment) -> list[tuple[Cell, str]]:
    """List each cell with its released text, and each answer cell with its solution too."""
    cells = []
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            cells.append((cell, f"{released}\n{solved}" if is_answer(cell) else released))
    return cells


def _with_named_files(assignment: Assignment, texts: list[str]) -> tuple[str, set[str]]:
    """Return the texts joined with those of the files that they name, directly or not, and those files."""
    parts = list(texts)
    named: set[str] = set()
    while True:
        text = "\n".join(parts)
        new = {name for name in assignment.files.keys() - named if _is_read_me(name) or _names(text, name)}
        if not new:
            return text, named
        named |= new
        parts += [assignment.files[name].decode(errors="replace") for name in new if name.endswith(TEXTS)]


def _hidden_text(assignment: Assignment) -> str:
    """Return the lines of the hidden tests, and the code of the hidden checks."""
    parts = []
    for master in assignment.masters:
        for cell, released in zip(master.cells, master.released, strict=True):
            parts += [line for line in cell["source"].splitlines() if line not in released]
    parts += [data.decode(errors="replace") for name, data in assignment.reference.items() if name.endswith(".py")]
    return "\n".join(parts)


def _is_read_me(name: str) -> bool:
    return posixpath.basename(name).lower().startswith("readme")


def _names(text: str, file: str) -> bool:
    """Tell whether a text holds a file's name, or imports it. "train/a.csv" does not name "test/a.csv"."""
    folder, base = posixpath.split(file)
    module = posixpath.basename(folder) if base == "__init__.py" else base.removesuffix(".py")
    if base.endswith(".py") and re.search(rf"(?m)^[ \t]*(?:import|from|%run) .*\b{re.escape(module)}\b", text):
        return True
    for spelling in {base, base.replace(" ", "%20")}:
        if spelling in text:
            for found in re.finditer(rf"(?<![\w-])(?:([\w-]+)/)?{re.escape(spelling)}(?!\w)", text):
                if not (found[1] and folder) or folder.endswith(found[1]):
                    return True
    return False


def _described(text: str, files: set[str]) -> set[str]:
    """Return the files that a text speaks of by their folder, as "data/", or by a pattern."""
    words = {word.removeprefix("./").rstrip(".") for word in re.findall(r"[\w./*{}<>-]+", text)}
    patterns = {re.sub(r"\{\w*\}|<\w+>", "*", word) for word in words if "." in word or "/" in word}
    patterns = {pattern for pattern in patterns if "*" in pattern and re.search(r"\w", pattern)}  # not "**.**"
    return {
        name
        for name in files
        if any(f"{parent}/" in words for parent in parents(name))
        or any(matches(name, pattern) or matches(posixpath.basename(name), pattern) for pattern in patterns)
    }


def _is_chosen_by_solution(read: Read, visible_text: str, named: set[str]) -> bool:
    """Tell whether a function that students write or get read the file, without a hidden test having named it."""
    for call in read.calls:
        is_in_notebook = not call.file and re.search(rf"\b(?:def|class) +{re.escape(call.name)}\b", visible_text)
        if is_in_notebook or call.file in named:
            naming = [each for each in call.arguments if each and (each in read.file or each.endswith(read.file))]
            return all(_is_literal_in(visible_text, argument) for argument in naming)
    return False


def _is_literal_in(text: str, argument: str) -> bool:
    if argument.isdigit():  # any number could be one that students are to try
        return True
    return bool(re.search(rf"""["'`]{re.escape(argument)}["'`]""", text))
