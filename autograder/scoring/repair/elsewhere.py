"""Looks for work that was handed in, but not in the notebook that is graded."""

import posixpath
from dataclasses import dataclass

from autograder.formats.archive import is_zip
from autograder.formats.text import some
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import grade_id, is_answer, is_scored, is_task
from autograder.model.errors import Unreadable
from autograder.scoring.repair.choice import Copies
from autograder.scoring.repair.files import ARCHIVES, DOCUMENTS, is_handed_out, may_hold_work, may_hold_writing, stem
from autograder.scoring.repair.likeness import IS_A_COPY, likeness
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import code_of
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import Slot

NEXT_STEP = "Ask the student for the notebook itself."
LOOK_INTO_IT = (
    f"{NEXT_STEP} If that file holds no more work, move it out of the student's folder in submitted/, and grade again."
)
UNPACK_IT = (
    "Only zip archives are opened. Unpack it into the student's folder in submitted/, "
    "move the archive out of that folder, and grade again."
)

Faults = dict[str, Unreadable]  # why a file that might be or hold a notebook gave no copy of one, by file name


@dataclass(frozen=True)
class Contents:
    """What the files of a submission turned out to be."""

    files: Files  # with the contents of the archives
    copies: dict[str, Copies]  # by notebook
    faults: Faults

    @property
    def copy_names(self) -> set[str]:
        return {name for copies in self.copies.values() for name in copies}


def unread_files(assignment: Assignment, contents: Contents, notebook: str, slots: list[Slot]) -> list[str]:
    """List the files that are not graded and may hold the answers to a notebook."""
    asked = {name for slot in slots for name in slot.names}
    others = _other_files(assignment, contents, notebook)
    damaged_zips = [name for name in contents.faults if is_zip(name)]
    return damaged_zips + [name for name, content in others.items() if may_hold_work(name, content, asked)]


def require_no_work_elsewhere(
    assignment: Assignment, contents: Contents, notebook: str, slots: list[Slot], work: Rebuilt | None
) -> None:
    """Raise Unreadable if a notebook lacks answers that another file may hold. `work` is None if it is missing."""
    if work is None or work.is_barely_begun:
        if others := unread_files(assignment, contents, notebook, slots):
            raise work_elsewhere(f"{notebook}.ipynb is missing or has few answers", others, contents.faults)
        _require_not_pasted(contents, notebook, slots)
    _require_no_writing_elsewhere(assignment, contents, notebook, work)


def _require_no_writing_elsewhere(
    assignment: Assignment, contents: Contents, notebook: str, work: Rebuilt | None
) -> None:
    """Raise Unreadable if a question for a person has no answer, and another file may hold it."""
    [master] = (master for master in assignment.masters if master.name == notebook)
    asked = [grade_id(cell) for cell in master.cells if is_answer(cell) and is_scored(cell)]
    blank = [name for name in asked if work is None or name not in work.work]
    if not blank:
        return
    graded = [copy for copies in contents.copies.values() for copy in copies.values()]
    code = "\n".join(code_of(copy.matching.cells) for copy in graded)
    tasks = "\n".join(cell["source"] for cell in master.cells if is_task(cell))
    exported = {notebook, *map(stem, contents.copy_names)}
    names = []
    for name, content in _other_files(assignment, contents, notebook).items():
        is_used = posixpath.basename(name) in f"{code}\n{tasks}"  # the code reads or writes it, or a task asks for it
        is_export = len(blank) < len(asked) and stem(name) in exported and name.lower().endswith(DOCUMENTS)
        if may_hold_writing(name, content) and not is_used and not is_export:
            names.append(name)
    if names:
        raise work_elsewhere(f"{notebook}.ipynb has no answer to {some(blank)}", names, contents.faults)


def _require_not_pasted(contents: Contents, notebook: str, slots: list[Slot]) -> None:
    """Raise Unreadable if the cells of a notebook stand in a copy of another one."""
    hosts = {
        file: copy for name, copies in contents.copies.items() if name != notebook for file, copy in copies.items()
    }
    for file, host in hosts.items():
        owned, _ = host.matching.by_slot()
        needed = {cells[0].position for cells in owned.values()}
        spare = [written for written in host.matching.cells if written.position not in needed]
        if spare and likeness(Matching(slots, spare)) >= IS_A_COPY:
            raise Unreadable(
                f"{notebook}.ipynb is missing or has few answers, and its cells seem to stand in {file}.",
                f"In submitted/, move those cells from {file} into {notebook}.ipynb. Then grade again.",
            )


def work_elsewhere(state: str, names: list[str], faults: Faults) -> Unreadable:
    """Make the error for a notebook in this state, beside files that may hold the work."""
    causes = [faults[name].cause for name in names if name in faults and is_zip(name)]
    step = UNPACK_IT if all(name.lower().endswith(ARCHIVES) for name in names) else LOOK_INTO_IT
    return Unreadable(" ".join([f"{state}, and the work may be in {some(names)}.", *causes]), step)


def _other_files(assignment: Assignment, contents: Contents, notebook: str) -> Files:
    """Return the student's own files that are no copy of a notebook, and are not named after another than this."""
    other_notebooks = contents.copies.keys() - {notebook}
    return {
        name: content
        for name, content in contents.files.items()
        if name not in contents.copy_names and stem(name) not in other_notebooks and not is_handed_out(assignment, name)
    }
