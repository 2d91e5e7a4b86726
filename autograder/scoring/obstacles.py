"""Decides which of the obstacles that a notebook met may have cost it a point."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from autograder.kernel.environment import withheld
from autograder.kernel.notebook import Run
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_test
from autograder.model.obstacle import PATH_BARRIERS, Barrier, Obstacle
from autograder.sandbox.journal import Note
from autograder.sandbox.paths import readable_paths
from autograder.scoring.mentions import (
    files_looked_for,
    first_use,
    names_path,
    outside_paths_in,
    personal_paths_in,
    variables_in,
)

OUTSIDE = ("/", "~", "..")  # how the paths begin that leave the notebook's folder
MOST_OBSTACLES = 5  # that are kept of one submission

Position = tuple[int, int]  # the number of a notebook, and of a cell in it


@dataclass(frozen=True)
class Encounter:
    """An obstacle, and the cell from which on it can matter."""

    obstacle: Obstacle
    place: Position
    is_routine: bool  # the code went on, and the cell is no answer: so the solution may meet it too, unharmed


class ObstacleFinder:
    """Sorts out, from all that a run has noted, the obstacles that the notebook's own code ran into."""

    def __init__(self, assignment: Assignment) -> None:
        self._surroundings = assignment.surroundings
        readable = readable_paths(assignment.limits) if assignment.limits.sandbox else ("/",)
        self._readable = [*map(str, readable), "/dev", "/proc", self._real(".")]
        self._withheld = withheld(assignment.limits)
        cells = [cell for master in assignment.masters for cell in master.cells if is_code(cell)]
        checks = [data.decode(errors="replace") for name, data in assignment.reference.items() if name.endswith(".py")]
        self._tests = "\n".join([*(cell["source"] for cell in cells if is_test(cell)), *checks])
        self._given = "\n".join(cell["source"] for cell in cells if not is_answer(cell))
        self._solution = "\n".join(text for master in assignment.masters for text in master.solved)
        self._read_paths = assignment.limits.read_paths
        self._handed_out = {PurePath(name).name for name in assignment.files}

    def encounters(self, number: int, run: Run) -> Iterator[Encounter]:
        """Find the obstacles that the run of notebook `number` met."""
        cells = run.cells
        code = "\n".join(cell["source"] for cell in cells if is_code(cell))
        for position, note in [*run.notes, *self._unseen(cells, run.scratch.files)]:
            first = first_use(note.names, cells, position) if note.names else position
            obstacle = self._by_what_is_there(note.obstacle)
            if first is not None and self._is_real(obstacle, note, code):
                is_routine = not (note.is_fatal or note.names or is_answer(cells[position]))
                yield Encounter(obstacle, (number, first), is_routine)

    def _unseen(self, cells: list[Cell], files: Files) -> Iterator[tuple[int, Note]]:
        """Find the variables and paths that code spells out, and that a kernel lacks. Asking for them is no error."""
        for position, cell in enumerate(cells):
            if is_code(cell):
                for name in sorted(variables_in(cell["source"]) & self._withheld):
                    yield position, Note(Obstacle(Barrier.VARIABLE, name))
                for path in outside_paths_in(cell["source"]):
                    real = self._real(path)
                    if os.path.exists(real) and not any(map(PurePath(real).is_relative_to, self._readable)):
                        yield position, Note(Obstacle(Barrier.READING, path))
                for pattern in () if is_test(cell) else files_looked_for(cell["source"]):
                    if not any(PurePath(name).match(pattern) for name in files):
                        yield position, Note(Obstacle(Barrier.ABSENT_FILE, pattern))
                for path in personal_paths_in(cell["source"]):
                    if not os.path.exists(self._real(path)):
                        yield position, Note(Obstacle(Barrier.ABSENT_FILE, path))

    def _real(self, path: str) -> str:
        """Return what a path of the notebook's would mean under stock nbgrader."""
        folder = PurePath(self._surroundings.course).parent / self._surroundings.working_folder
        return os.path.normpath(folder / os.path.expanduser(path))

    def _by_what_is_there(self, obstacle: Obstacle) -> Obstacle:
        """The kernel cannot tell a file that it may not read from one that nobody has."""
        path = obstacle.subject
        if obstacle.barrier not in (Barrier.READING, Barrier.ABSENT_FILE) or not path.startswith(OUTSIDE):
            return obstacle
        if not os.path.exists(self._real(path)):
            return Obstacle(Barrier.ABSENT_FILE, path)
        if path.startswith(".."):  # `read_paths` starts from the course's folder
            path = os.path.relpath(self._real(path), self._surroundings.course)
        return Obstacle(Barrier.READING, path)

    def _is_real(self, obstacle: Obstacle, note: Note, code: str) -> bool:
        subject = note.obstacle.subject
        if obstacle.barrier is Barrier.PACKAGE:
            return not re.search(rf"\b{re.escape(subject)}\.py\b", self._solution)  # or the answer was to write it
        if obstacle.barrier not in PATH_BARRIERS:
            return True
        is_named = note.is_fatal or names_path(code, subject) or repr(subject)[1:-1] in code
        if not (subject and is_named):  # libraries look in many places, and go on
            return False
        if obstacle.barrier is not Barrier.ABSENT_FILE:
            return True
        # A file that the assignment itself names is absent on purpose, or because the answer has not written it.
        if subject.startswith(OUTSIDE):
            return subject not in self._tests
        is_assignments = re.search(rf"""["']{re.escape(subject)}["']""", self._tests + self._given)
        return not is_assignments or self._lies_elsewhere(PurePath(subject).name)

    def _lies_elsewhere(self, name: str) -> bool:
        """Tell whether the course has a file of this name, which the student may have copied beside the notebook."""
        shared = (PurePath(path).name == name or os.path.exists(PurePath(path, name)) for path in self._read_paths)
        return name in self._handed_out or any(shared)


def costly_obstacles(
    encounters: list[Encounter], losses: dict[str, Position]
) -> tuple[tuple[Obstacle, ...], tuple[str, ...]]:
    """Return the obstacles that come before a lost point, and the questions that lose one after an obstacle."""
    if not (encounters and losses):
        return (), ()
    before = [encounter for encounter in encounters if encounter.place <= max(losses.values())]
    obstacles = tuple(dict.fromkeys(encounter.obstacle for encounter in before))[:MOST_OBSTACLES]
    first = min(encounter.place for encounter in encounters)
    return obstacles, tuple(key for key, place in losses.items() if place >= first)


def position_of(name: str, cells: list[Cell]) -> int:
    return next(position for position, cell in enumerate(cells) if grade_id(cell) == name)
