"""Chooses, among the files handed in, the one for each notebook of the assignment."""

import posixpath
from dataclasses import dataclass

from autograder.formats.archive import is_zip, unzipped
from autograder.formats.folder import Allowance, parents, without_clashes
from autograder.model.assignment import Assignment, Files, Master
from autograder.model.errors import Unreadable
from autograder.scoring.repair.matching import Matching, Slot, slots_of
from autograder.scoring.repair.reading import might_be_notebook, read_cells
from autograder.scoring.repair.rebuild import Rebuilt, rebuild

MOST_NOTEBOOKS = 50
NEXT_STEP = "Ask the student for the notebook itself."
OTHER = "another assignment, or a notebook with none of this one's cells"
ABSENT = "No notebook was handed in"


@dataclass(frozen=True)
class Repaired:
    notebooks: dict[str, Rebuilt]  # by name; one that was not handed in is absent
    files: Files  # all that lies beside the notebooks while they run
    repairs: list[str]


class Repairer:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.slots: dict[str, list[Slot]] = {master.name: slots_of(master) for master in assignment.masters}

    def repair(self, submitted: Files) -> Repaired:
        """Raises Unreadable where a person has to decide."""
        copies, faults = self._read(submitted)
        if any(not found or not any(each.answers for each in found.values()) for found in copies.values()):
            submitted = self._with_archives(submitted)
            copies, faults = self._read(submitted)
        if not any(copies.values()):
            names = ", ".join([name for name in submitted if not name.endswith(".txt")][:5])
            absent = f"{ABSENT}, only {names}." if names else f"{ABSENT}."
            raise Unreadable(f"{' '.join(faults.values()) or absent} {NEXT_STEP}")
        repairs: list[str] = []
        notebooks, folder = {}, None
        for master in self.assignment.masters:
            name = _choose(master, copies[master.name], faults, repairs)
            if name is not None:
                notebooks[master.name] = copies[master.name][name]
                where = f"{master.name}: " if len(copies) > 1 else ""
                repairs += [where + repair for repair in notebooks[master.name].repairs]
                folder = posixpath.dirname(name) if folder is None else folder
        return Repaired(notebooks, self._surroundings(submitted, folder or ""), repairs)

    def _with_archives(self, submitted: Files) -> Files:
        allowance, files = Allowance(self.assignment.limits), Files()
        for name, content in submitted.items():
            disguised = name.lower().endswith(".ipynb") and content.startswith(b"PK\x03\x04")
            if (is_zip(name) or disguised) and name not in self.assignment.files:
                files |= unzipped(name, content, allowance)
            if not disguised:
                files[name] = content
        return files

    def _read(self, submitted: Files) -> tuple[dict[str, dict[str, Rebuilt]], dict[str, str]]:
        """The copies of each notebook by file name, and what is wrong with each file that is none."""
        copies: dict[str, dict[str, Rebuilt]] = {name: {} for name in self.slots}
        faults = {}
        names = [name for name in submitted if might_be_notebook(name, submitted[name])]
        if len(names) > MOST_NOTEBOOKS:
            raise Unreadable(f"It holds more than {MOST_NOTEBOOKS} notebooks. {NEXT_STEP}")
        for name in names:
            try:
                cells = read_cells(name, submitted[name])
            except Unreadable as fault:
                faults[name] = str(fault)
                continue
            matchings = {master: Matching(slots, cells) for master, slots in self.slots.items()}
            # Notebooks of one assignment may be much alike, so the file's name counts for something too.
            fits = {key: each.fit() for key, each in matchings.items()}
            master = max(fits, key=lambda key: fits[key] + 0.2 * (fits[key] >= 0.5 and f"{key}.ipynb" == name))
            fit = fits[master]
            if fit < 0.5:
                faults[name] = f"{name} is {OTHER}."
                continue
            copies[master][name] = rebuild(matchings[master])
            if submitted[name].startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
                copies[master][name].repairs.append("A byte order mark was dropped.")
        return copies, faults

    def _surroundings(self, submitted: Files, folder: str) -> Files:
        prefix = f"{folder}/" if folder else ""
        own = {name.removeprefix(prefix): data for name, data in submitted.items() if name.startswith(prefix)}
        own = without_clashes(own)
        editable = self.assignment.editable
        given = {name: data for name, data in self.assignment.files.items() if name not in editable}
        # A file of theirs may be named like a folder of ours, or the other way round.
        ours = {*given, *(f"{master}.ipynb" for master in self.slots)}
        folders = {parent for name in ours for parent in parents(name)}
        return {n: data for n, data in own.items() if n not in folders and ours.isdisjoint(parents(n))} | given


def _choose(master: Master, copies: dict[str, Rebuilt], faults: dict[str, str], repairs: list[str]) -> str | None:
    expected = f"{master.name}.ipynb"
    worked = {name: each for name, each in copies.items() if each.answers}
    if not worked:
        # The work may be in the file that cannot be read, so this is no zero.
        if lost := [fault for name, fault in faults.items() if name == expected or OTHER not in fault]:
            raise Unreadable(f"{' '.join(lost)} {NEXT_STEP}")
        if not copies:
            repairs.append(f"{expected} was not handed in, and earns nothing.")
            return None
    candidates = worked or copies
    complete = [
        name
        for name, each in candidates.items()
        if all(other.answers.items() <= each.answers.items() for other in candidates.values())
    ]
    if complete:
        name = expected if expected in complete else complete[0]
    elif expected in candidates and len(candidates[expected].answers) == max(len(c.answers) for c in worked.values()):
        name = expected
    else:
        raise Unreadable(
            f"It holds different solved copies: {', '.join(candidates)}. "
            "Ask the student which one counts, and move the others out of the folder."
        )
    if name != expected:
        repairs.append(f"{name} was graded as {expected}.")
    if others := [other for other in (*copies, *faults) if other != name]:
        repairs.append(f"Left aside: {', '.join(others)}.")
    return name
