"""Decides which files are kept back from students. In any doubt, a file is handed out with a warning."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment
from autograder.model.cells import is_answer, is_code
from autograder.workflow.handing_out.hidden_files.mentions import described_files, follow_names, named_files
from autograder.workflow.handing_out.hidden_files.traced_run import (
    Read,
    TracedRun,
    as_students_have_it,
    run_traced,
    without,
)

MOST_TRIALS = 10  # of running without one file at a time

Run = Callable[[Assignment], TracedRun]


@dataclass(frozen=True)
class HiddenFiles:
    kept_back: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)  # hidden tests may read them, but students may need them


def find_hidden_files(assignment: Assignment, pool: Pool) -> HiddenFiles:
    """Find the files that only hidden tests read, by running the solution with those tests and without them."""
    return decide(assignment, partial(run_traced, pool=pool))


def decide(assignment: Assignment, run: Run) -> HiddenFiles:
    """Sort the files by the table in docs/secrets.md. For each file, the first row that fits decides."""
    names = sorted(assignment.files.keys() - assignment.editable)
    evidence = _Evidence(assignment, run)
    kept_back, shared = [], []
    for name in names:
        if evidence.is_read_by_visible_code(name) or evidence.is_unread(name):
            continue
        if (
            evidence.may_be_read_without_trace(name)
            or evidence.is_pointed_out_to_students(name)
            or evidence.is_chosen_by_solution(name)
            or evidence.is_missed_when_absent(name)
        ):
            shared.append(name)
        else:
            kept_back.append(name)
    return HiddenFiles(kept_back, shared)


class _Solution:
    """The solution of one version of the assignment. It is run only when a question needs it."""

    def __init__(self, assignment: Assignment, run: Run) -> None:
        self._assignment, self._run = assignment, run
        self._trials: dict[frozenset[str], bool] = {}

    @cached_property
    def trace(self) -> TracedRun:
        return self._run(self._assignment)

    def runs_without(self, names: set[str]) -> bool:
        """Tell whether it ends in the same way when these files are absent."""
        key = frozenset(names)
        if key not in self._trials:
            self._trials[key] = not names or self._run(without(self._assignment, names)).ends_like(self.trace)
        return self._trials[key]


class _Evidence:
    """What runs and texts say about the files. Each public method is a row of the table in docs/secrets.md."""

    def __init__(self, assignment: Assignment, run: Run) -> None:
        self._assignment = assignment
        self._names = assignment.files.keys() - assignment.editable
        self._graded = _Solution(assignment, run)
        self._released = _Solution(as_students_have_it(assignment), run)
        self._code, self._prose = _visible_texts(assignment)

    def is_read_by_visible_code(self, name: str) -> bool:
        """Tell whether the solution reads the file when there are no hidden tests."""
        return name in self._released.trace.opened or name in self._needed_by_visible_code

    def is_unread(self, name: str) -> bool:
        """Tell whether there is no sign that hidden tests read the file."""
        return name not in self._tested and not self.may_be_read_without_trace(name)

    def may_be_read_without_trace(self, name: str) -> bool:
        """Tell whether the file is one of those that no run is seen to read, though grading needs some of them."""
        return name in self._untraced and not self._graded.runs_without(self._untraced)

    def is_pointed_out_to_students(self, name: str) -> bool:
        """Tell whether what students see names the file or describes it, or given code lists it."""
        _, named = self._visible
        return name in named or name in self._described or name in self._released.trace.files

    def is_chosen_by_solution(self, name: str) -> bool:
        """Tell whether a function that students write or get opens the file without a hidden test naming it."""
        return name in self._chosen

    def is_missed_when_absent(self, name: str) -> bool:
        """Tell whether the solved release could not be shown to run without the file."""
        return name not in self._dispensable

    @cached_property
    def _tested(self) -> set[str]:
        """The files that are opened or found with the hidden tests and not without them."""
        graded, released = self._graded.trace, self._released.trace
        # A library that opens files in C leaves no trace, so a name in a hidden test counts too.
        named = named_files(_hidden_text(self._assignment), self._assignment.files.keys(), graded.opened)
        read = graded.opened | (graded.files - released.files) | named
        return {name for name in read & self._names if not self.is_read_by_visible_code(name)}

    @cached_property
    def _untraced(self) -> set[str]:
        unseen = self._names - self._tested - self._graded.trace.files
        return {name for name in unseen if not self.is_read_by_visible_code(name)}

    @cached_property
    def _needed_by_visible_code(self) -> set[str]:
        """The files that visible code names and cannot do without, though no run is seen to open them."""
        released = self._released.trace
        if not released.is_whole:
            return set()
        _, named = follow_names(self._code, self._assignment.files, released.opened)
        unopened = (named & self._names) - released.opened - self._graded.trace.opened
        if self._released.runs_without(unopened):
            return set()
        return {name for name in sorted(unopened)[:MOST_TRIALS] if not self._released.runs_without({name})}

    @cached_property
    def _visible(self) -> tuple[str, set[str]]:
        """All the text that students are led to, and the files that it names."""
        return follow_names(f"{self._code}\n{self._prose}", self._assignment.files, self._released.trace.opened)

    @cached_property
    def _described(self) -> set[str]:
        # Code that stopped at an error has not shown what it reads, so its patterns count as those of the prose do.
        text = f"{self._prose}\n{self._code}" if self._released.trace.errors else self._prose
        return described_files(text, self._tested)

    @cached_property
    def _chosen(self) -> set[str]:
        text, named = self._visible
        return {read.file for read in self._graded.trace.reads if _is_choice_of_visible_function(read, text, named)}

    @cached_property
    def _dispensable(self) -> set[str]:
        """The files that no earlier row hands out, and without which the solved release runs as it does with them."""
        if not (self._graded.trace.is_whole and self._released.trace.is_whole):
            return set()
        names = {name for name in self._tested - self._chosen if not self.is_pointed_out_to_students(name)}
        if self._released.runs_without(names):
            return names
        each_alone = {name for name in sorted(names)[:MOST_TRIALS] if self._released.runs_without({name})}
        return each_alone if self._released.runs_without(each_alone) else set()


def _visible_texts(assignment: Assignment) -> tuple[str, str]:
    """Return the released code and the released prose, each with the solutions of its answer cells."""
    code, prose = [], []
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            text = f"{released}\n{solved}" if is_answer(cell) else released
            if is_code(cell):
                code.append(text)
            else:
                prose.append(text)
    return "\n".join(code), "\n".join(prose)


def _hidden_text(assignment: Assignment) -> str:
    """Return the lines of the hidden tests, and the code of the hidden checks."""
    parts = []
    for master in assignment.masters:
        for cell, released in zip(master.cells, master.released, strict=True):
            parts += [line for line in cell["source"].splitlines() if line not in released]
    parts += [data.decode(errors="replace") for name, data in assignment.reference.items() if name.endswith(".py")]
    return "\n".join(parts)


def _is_choice_of_visible_function(read: Read, visible_text: str, named: set[str]) -> bool:
    """Tell whether a function that students write or get made a read, without a hidden test having named the file."""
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
