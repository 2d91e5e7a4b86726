"""Chooses, among the files handed in, the one for each notebook of the assignment."""

import posixpath
from dataclasses import dataclass

from autograder.formats.archive import is_zip, unzipped
from autograder.formats.folder import Allowance, parents, without_clashes
from autograder.model.assignment import Assignment, Files, Master
from autograder.model.errors import Unreadable
from autograder.scoring.repair.likeness import IS_A_COPY, likeness
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import might_be_notebook, read_cells
from autograder.scoring.repair.rebuild import Rebuilt, rebuild
from autograder.scoring.repair.slots import slots_of

MOST_NOTEBOOKS = 50
NEXT_STEP = "Ask the student for the notebook itself."
RIGHT_NAME_BONUS = 0.2  # added to a likeness, since the notebooks of one assignment may be much alike
BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")

Copies = dict[str, Rebuilt]  # of one notebook, by file name
Faults = dict[str, Unreadable]  # why a file that might be a notebook is no copy of one, by file name


class NotThisAssignment(Unreadable):
    """No notebook was handed in, or all that were belong to another assignment."""


@dataclass(frozen=True)
class Repaired:
    """A submission that is ready to run."""

    notebooks: dict[str, Rebuilt]  # by name; one that was not handed in is absent
    files: Files  # all that lies beside the notebooks while they run
    repairs: list[str]


class Repairer:
    """Repairs the submissions of one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._slots = {master.name: slots_of(master) for master in assignment.masters}

    def repair(self, submitted: Files) -> Repaired:
        """Find and rebuild each notebook. Raises Unreadable, or its NotThisAssignment, where a person has to decide."""
        copies, faults = self._read(submitted)
        if not all(map(_with_answers, copies.values())):  # the work may be in an archive
            submitted = self._with_archives(submitted)
            copies, faults = self._read(submitted)
        if not any(copies.values()):
            raise _no_copy(submitted, faults)
        repairs: list[str] = []
        notebooks = {}
        chosen_files = []
        for master in self.assignment.masters:
            name = _choose(master, copies[master.name], faults)
            repairs += _notes_on_choice(master, name, [*copies[master.name], *faults])
            if name is not None:
                chosen_files.append(name)
                notebooks[master.name] = copies[master.name][name]
                prefix = f"{master.name}: " if len(self.assignment.masters) > 1 else ""
                repairs += [prefix + repair for repair in notebooks[master.name].repairs]
        return Repaired(notebooks, self._surroundings(submitted, posixpath.dirname(chosen_files[0])), repairs)

    def notebooks_in(self, name: str, content: bytes) -> set[str]:
        """Which of the assignment's notebooks a file is, or holds. Raises Unreadable if that cannot be told."""
        copies, faults = self._read(self._with_archives({name: content}))
        if faults and not any(copies.values()):
            raise _no_copy({}, faults)
        return {notebook for notebook in copies if copies[notebook]}

    def _with_archives(self, submitted: Files) -> Files:
        """Return the files together with the contents of the student's zip files."""
        allowance = Allowance(self.assignment.limits)
        files = Files()
        for name, content in submitted.items():
            is_disguised = name.lower().endswith(".ipynb") and content.startswith(b"PK\x03\x04")
            if (is_zip(name) or is_disguised) and name not in self.assignment.files:
                files |= unzipped(name, content, allowance)
            if not is_disguised:
                files[name] = content
        return files

    def _read(self, submitted: Files) -> tuple[dict[str, Copies], Faults]:
        """Sort the files that might be notebooks into the copies of each of the assignment's, and the rest."""
        names = [name for name, content in submitted.items() if might_be_notebook(name, content)]
        if len(names) > MOST_NOTEBOOKS:
            raise Unreadable(f"It holds more than {MOST_NOTEBOOKS} notebooks.", NEXT_STEP)
        copies: dict[str, Copies] = {notebook: {} for notebook in self._slots}
        faults: Faults = {}
        for name in names:
            try:
                notebook, matching = self._recognise(name, submitted[name])
            except Unreadable as fault:
                faults[name] = fault
                continue
            copies[notebook][name] = rebuild(matching)
            if submitted[name].startswith(BYTE_ORDER_MARKS):
                copies[notebook][name].repairs.append("A byte order mark was dropped.")
        return copies, faults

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
        best = max(ratings, key=lambda notebook: ratings[notebook])
        return best, matchings[best]

    def _surroundings(self, submitted: Files, folder: str) -> Files:
        """Return the student's files in the notebook's folder, with the handed-out ones put back over them."""
        prefix = f"{folder}/" if folder else ""
        own = {name.removeprefix(prefix): data for name, data in submitted.items() if name.startswith(prefix)}
        given = {name: data for name, data in self.assignment.files.items() if name not in self.assignment.editable}
        # A file of theirs may be named like a folder of ours, or the other way round.
        our_files = {*given, *(f"{notebook}.ipynb" for notebook in self._slots)}
        our_folders = {parent for name in our_files for parent in parents(name)}
        kept = {
            name: data
            for name, data in without_clashes(own).items()
            if name not in our_folders and our_files.isdisjoint(parents(name))
        }
        return kept | given


def _with_answers(copies: Copies) -> Copies:
    return {name: copy for name, copy in copies.items() if copy.answers}


def _no_copy(submitted: Files, faults: Faults) -> Unreadable:
    """Make the error for a submission that holds none of the assignment's notebooks."""
    if not faults:
        names = [name for name in submitted if not name.endswith(".txt")]
        only = f", only {', '.join(names[:5])}" if names else ""
        return NotThisAssignment(f"No notebook was handed in{only}.", NEXT_STEP)
    message = " ".join(map(str, faults.values()))
    if all(isinstance(fault, NotThisAssignment) for fault in faults.values()):
        return NotThisAssignment(message, NEXT_STEP)
    return Unreadable(message, NEXT_STEP)


def _choose(master: Master, copies: Copies, faults: Faults) -> str | None:
    """Return the name of the copy to grade, or None if the notebook was not handed in. Raises Unreadable."""
    expected = f"{master.name}.ipynb"
    candidates = _with_answers(copies)
    if not candidates:
        # The work may be in a file that cannot be read, so this is no zero.
        doubts = [
            fault for name, fault in faults.items() if name == expected or not isinstance(fault, NotThisAssignment)
        ]
        if doubts:
            raise Unreadable(" ".join(map(str, doubts)), NEXT_STEP)
        if not copies:
            return None
        candidates = copies
    complete = [name for name, copy in candidates.items() if _holds_all_answers(copy, candidates)]
    if complete:
        return expected if expected in complete else complete[0]
    most_answers = max(len(copy.answers) for copy in candidates.values())
    if expected in candidates and len(candidates[expected].answers) == most_answers:
        return expected
    raise Unreadable(
        f"It holds different solved copies: {', '.join(candidates)}.",
        "Ask the student which one counts, and move the others out of the folder.",
    )


def _holds_all_answers(copy: Rebuilt, copies: Copies) -> bool:
    return all(other.answers.items() <= copy.answers.items() for other in copies.values())


def _notes_on_choice(master: Master, chosen: str | None, considered: list[str]) -> list[str]:
    expected = f"{master.name}.ipynb"
    if chosen is None:
        return [f"{expected} was not handed in, and earns nothing."]
    notes = []
    if chosen != expected:
        notes.append(f"{chosen} was graded as {expected}.")
    others = [name for name in considered if name != chosen]
    if others:
        notes.append(f"Left aside: {', '.join(others)}.")
    return notes
