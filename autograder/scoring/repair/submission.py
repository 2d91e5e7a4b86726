"""Finds each notebook of the assignment among the files handed in, and says what is left in doubt."""

import posixpath
from dataclasses import dataclass, field

from autograder.formats.archive import is_zip, unzipped
from autograder.formats.folder import Allowance
from autograder.formats.text import some
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import SOLUTIONS_NOTICE
from autograder.model.errors import Unreadable
from autograder.scoring.repair.choice import WHICH_COUNTS, choose, notes_on_choice, require_same_writing, rivals_of
from autograder.scoring.repair.elsewhere import (
    LOOK_INTO_IT,
    NEXT_STEP,
    UNPACK_IT,
    Contents,
    Faults,
    require_no_work_elsewhere,
    unread_files,
    work_elsewhere,
)
from autograder.scoring.repair.files import ARCHIVES, edited_files, own_files
from autograder.scoring.repair.likeness import IS_A_COPY, likeness
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import might_be_notebook, read_cells
from autograder.scoring.repair.rebuild import rebuild
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import slots_of

MOST_NOTEBOOKS = 50
RIGHT_NAME_BONUS = 0.2  # added to a likeness, since the notebooks of one assignment may be much alike
BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


class NotThisAssignment(Unreadable):
    """No notebook was handed in, or all that were belong to another assignment."""


@dataclass(frozen=True)
class Rival:
    """Another way to read a submission, and why a person must decide if it earns more."""

    submission: "Repaired"
    name: str  # completes "The work may earn more with ..."
    doubt: Unreadable


@dataclass(frozen=True)
class Repaired:
    """A submission that is ready to run."""

    notebooks: dict[str, Rebuilt]  # by name; one that was not handed in is absent
    files: Files  # all that lies beside the notebooks while they run
    repairs: list[str]
    rivals: list[Rival] = field(default_factory=list)
    damaged: Unreadable | None = None  # a notebook beside the graded ones cannot be read
    unread: Unreadable | None = None  # a file of another kind may hold work
    left_behind: list[str] = field(default_factory=list)  # files that students may change, and this one has not sent
    unused: Files = field(default_factory=dict)  # the student's own versions of files that students may not change


class Repairer:
    """Repairs the submissions of one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._slots = {master.name: slots_of(master) for master in assignment.masters}
        self._fixed = assignment.fixed_files

    def repair(self, submitted: Files) -> Repaired:
        """Find and rebuild each notebook. Raises Unreadable, or its NotThisAssignment, where a person has to decide."""
        contents = self._read(submitted)
        if not contents.copy_names:
            raise _no_copy(contents.files, contents.faults)
        chosen = {name: choose(f"{name}.ipynb", copies) for name, copies in contents.copies.items() if copies}
        notebooks = {name: contents.copies[name][file] for name, file in chosen.items()}
        damaged = self._damaged(contents)
        repairs, unread = [], []
        for name in self._slots:
            work = notebooks.get(name)
            if damaged and (work is None or work.share_done < 1):
                raise damaged
            require_no_work_elsewhere(self.assignment, contents, name, self._slots[name], work)
            unread += unread_files(self.assignment, contents, name, self._slots[name])
            repairs += notes_on_choice(f"{name}.ipynb", chosen.get(name), [*contents.copies[name], *contents.faults])
            if work:
                require_same_writing(chosen[name], contents.copies[name])
                _require_known_choices(work)
                prefix = f"{name}: " if len(self._slots) > 1 else ""
                repairs += [prefix + repair for repair in work.repairs]
        own = self._own_files(contents, chosen)
        edited = edited_files(own, self._fixed)
        repairs += [f"{name} differs from the course's version, which was used in its place." for name in edited]
        left_behind = sorted(self.assignment.files.keys() - self._fixed.keys() - own.keys())
        repairs += [f"{name} was not handed in, and the course's version was used." for name in left_behind]
        rivals = self._other_copies(contents, chosen)
        if edited:
            rivals.append(_with_own_files(notebooks, self.assignment.files | own, edited))
        unread = list(dict.fromkeys(unread))
        doubt = work_elsewhere("The notebook earns no points", unread, contents.faults) if unread else None
        unused = {name: own[name] for name in edited}
        return Repaired(notebooks, self._with_ours(own), repairs, rivals, damaged, doubt, left_behind, unused)

    def notebooks_in(self, name: str, content: bytes) -> set[str]:
        """Return the assignment's notebooks that a file is or holds. Raises Unreadable if that cannot be told."""
        contents = self._read({name: content})
        if contents.faults and not contents.copy_names:
            raise _no_copy({}, contents.faults)
        return {notebook for notebook, copies in contents.copies.items() if copies}

    def _with_archives(self, submitted: Files) -> tuple[Files, Faults]:
        """Return the files together with the contents of the student's zip files, and the zips that do not open."""
        allowance = Allowance(self.assignment.limits)
        files, faults = Files(), Faults()
        for name, content in submitted.items():
            is_disguised = name.lower().endswith(".ipynb") and content.startswith(b"PK\x03\x04")
            is_ours = self.assignment.files.get(name) == content
            if (is_zip(name) or is_disguised) and not is_ours:
                try:
                    files |= unzipped(name, content, allowance)
                except Unreadable as fault:
                    faults[name] = fault
            if not is_disguised:
                files[name] = content
        return files, faults

    def _read(self, submitted: Files) -> Contents:
        """Sort the files that might be notebooks into the copies of each of the assignment's, and the rest."""
        files, faults = self._with_archives(submitted)
        names = [name for name, content in files.items() if might_be_notebook(name, content)]
        if len(names) > MOST_NOTEBOOKS:
            raise Unreadable(f"The submission holds more than {MOST_NOTEBOOKS} notebooks.", NEXT_STEP)
        contents = Contents(files, {notebook: {} for notebook in self._slots}, faults)
        for name in names:
            try:
                notebook, matching = self._recognise(name, files[name])
            except Unreadable as fault:
                faults[name] = fault
                continue
            contents.copies[notebook][name] = rebuild(matching)
            if files[name].startswith(BYTE_ORDER_MARKS):
                contents.copies[notebook][name].repairs.append(
                    "The file began with a byte order mark, which was ignored."
                )
        return contents

    def _recognise(self, name: str, content: bytes) -> tuple[str, Matching]:
        """Say which of the assignment's notebooks a file is a copy of, and match its cells. Raises Unreadable."""
        cells = read_cells(name, content)
        matchings = {notebook: Matching(slots, cells) for notebook, slots in self._slots.items()}
        ratings = {}
        for notebook, matching in matchings.items():
            rating = likeness(matching)
            if rating >= IS_A_COPY:
                ratings[notebook] = rating + RIGHT_NAME_BONUS if name == f"{notebook}.ipynb" else rating
        if not ratings:
            raise NotThisAssignment(f"{name} is another assignment, or a notebook with none of this one's cells.")
        # It would earn full marks, and only a person can tell how the student came by it.
        if any(cell.solutions_of == self.assignment.name or SOLUTIONS_NOTICE in cell.source for cell in cells):
            raise Unreadable(
                f"{name} is the course's solutions notebook, or holds cells that were copied from it.",
                "Ask the student for their own work, or set the score with `autograder override`.",
            )
        best = max(ratings, key=lambda notebook: ratings[notebook])
        return best, matchings[best]

    def _damaged(self, contents: Contents) -> Unreadable | None:
        """Make the error for the notebooks that cannot be read, and may be later copies than the graded ones."""
        expected = {f"{notebook}.ipynb" for notebook in self._slots}
        causes = []
        for name, fault in contents.faults.items():
            is_other_file = is_zip(name) or isinstance(fault, NotThisAssignment) or contents.files.get(name) == b""
            if name in expected or not is_other_file:
                causes.append(fault.cause)
        return Unreadable(" ".join(causes), LOOK_INTO_IT) if causes else None

    def _own_files(self, contents: Contents, chosen: dict[str, str]) -> Files:
        """Return the student's files in the folder of the first notebook that is graded."""
        return own_files(self.assignment, contents.files, posixpath.dirname(next(iter(chosen.values()))))

    def _with_ours(self, own: Files) -> Files:
        """Add the course's files. They replace the student's, except those that students may edit."""
        return self.assignment.files | own | self._fixed

    def _other_copies(self, contents: Contents, chosen: dict[str, str]) -> list[Rival]:
        """Make a rival of each copy that holds other answers than the chosen one."""
        rivals = []
        for notebook, file in chosen.items():
            for other in rivals_of(file, contents.copies[notebook]):
                choice = chosen | {notebook: other}
                notebooks = {name: rebuild(contents.copies[name][choice[name]].matching) for name in choice}
                submission = Repaired(notebooks, self._with_ours(self._own_files(contents, choice)), [])
                cause = f"The submission holds different solved copies, and {other} earns more than {file}."
                rivals.append(Rival(submission, other, Unreadable(cause, WHICH_COUNTS)))
        return rivals


def _with_own_files(notebooks: dict[str, Rebuilt], files: Files, edited: list[str]) -> Rival:
    """Make the rival in which the student's versions of the course's files are used."""
    doubt = Unreadable(
        f"The answers earn more with the submitted version of {some(edited)} than with the course's.",
        "Compare the two. To allow changes, list the file in c.Autograde.exclude_overwriting. "
        "To grade with the course's version, move the student's out of the folder.",
    )
    unrun = {name: rebuild(work.matching) for name, work in notebooks.items()}
    return Rival(Repaired(unrun, files, []), f"the submitted version of {some(edited)}", doubt)


def _require_known_choices(work: Rebuilt) -> None:
    """Raise Unreadable if the options of a question have moved, and it is not certain which one was chosen."""
    if work.unclear_choices:
        raise Unreadable(
            f"The options of {some(work.unclear_choices)} stand in another order than in the assignment, "
            "as in an earlier release.",
            "In submitted/, give the question its present text and the answer the label that its option has now. "
            "Then grade again.",
        )


def _no_copy(submitted: Files, faults: Faults) -> Unreadable:
    """Make the error for a submission that holds none of the assignment's notebooks."""
    if not faults:
        names = [name for name in submitted if not name.endswith(".txt")]
        only = f", only {', '.join(names[:5])}" if names else ""
        step = UNPACK_IT if any(name.lower().endswith(ARCHIVES) for name in names) else NEXT_STEP
        return NotThisAssignment(f"No notebook was handed in{only}.", step)
    cause = " ".join(fault.cause for fault in faults.values())
    if all(isinstance(fault, NotThisAssignment) for fault in faults.values()):
        return NotThisAssignment(cause, NEXT_STEP)
    return Unreadable(cause, next((fault.advice for fault in faults.values() if fault.advice), NEXT_STEP))
