"""Runs the notebooks of one submission, with their hidden checks and hidden asserts."""

import contextlib
import dataclasses
from collections.abc import Collection, Iterator

from autograder.judge.process import Judge
from autograder.kernel.launcher import Launcher
from autograder.kernel.notebook import Run
from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Assignment, Files, Master
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_code, points_of
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Verdict
from autograder.scoring.asserts.judging import Judging
from autograder.scoring.asserts.placement import Place, Placement, key_of
from autograder.scoring.checks.background import background_of
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Session
from autograder.scoring.marking.follow_through import Marking
from autograder.scoring.obstacles import Encounter, ObstacleFinder
from autograder.scoring.repair.submission import Repaired
from autograder.scoring.scoring import show_verdicts, shows_an_error

ONLY_IN_ONE_PROCESS = Obstacle(Barrier.DOUBT, "a hidden test passes only inside the notebook's own process")


@dataclasses.dataclass
class Execution:
    """What came of running a submission's notebooks, beside the outputs in their cells."""

    verdicts: dict[str, tuple[Verdict, ...]] = dataclasses.field(default_factory=dict)
    marked_last: set[str] = dataclasses.field(default_factory=set)  # cells that were marked again at the end
    encounters: list[Encounter] = dataclasses.field(default_factory=list)
    incidents: list[str] = dataclasses.field(default_factory=list)
    identity: str = ""


class Executor:
    """Serves one assignment."""

    def __init__(self, assignment: Assignment, launcher: Launcher, session: Session) -> None:
        self.assignment, self._launcher, self._session = assignment, launcher, session
        self.placement = Placement(assignment)
        self.background = background_of(assignment)
        self._obstacles = ObstacleFinder(assignment)
        self._judge = Judge(assignment) if self.placement.parts else None
        if self._judge:
            self._judge.use(self.placement.parts)

    def move(self, places: dict[str, Place]) -> None:
        """Run the hidden asserts of some cells elsewhere from now on."""
        self.placement.move(places)
        if self._judge:
            self._judge.use(self.placement.parts)

    def run(self, repaired: Repaired, is_solution: bool = False) -> Execution:
        """Run and mark the notebooks, filling in their outputs. The solution's run sets the precedents."""
        execution = Execution()
        for number, master, scratch in self._notebooks(repaired):
            with self.running(master, repaired.notebooks[master.name].cells, scratch) as run:
                self._mark(master, run, execution, is_solution)
            execution.incidents += run.incidents
            execution.encounters += self._obstacles.encounters(number, run)
        self._rerun_in_one_kernel(repaired, execution, is_solution)
        return execution

    def run_in_one_kernel(self, repaired: Repaired, keys: Collection[str], execution: Execution) -> dict[str, Cell]:
        """Run copies of the notebooks as nbgrader would, as far as these cells, and return the cells by key."""
        found: dict[str, Cell] = {}
        for number, master, scratch in self._notebooks(repaired):
            cells = [_unrun(cell) for cell in repaired.notebooks[master.name].cells]
            with contextlib.closing(Run(cells, master.kernel, self._launcher, scratch)) as run:
                for cell in run.cells_as_they_end():
                    if (key := key_of(master, grade_id(cell))) in keys:
                        found[key] = cell
                    if len(found) == len(keys):
                        break
            execution.incidents += run.incidents
            execution.encounters += self._obstacles.encounters(number, run)
            if len(found) == len(keys):
                break
        return found

    def close(self) -> None:
        if self._judge:
            self._judge.close()

    def scratch(self, files: Files) -> contextlib.closing[Scratch]:
        assignment = self.assignment
        return contextlib.closing(Scratch(self._launcher.root, files, assignment.limits, assignment.surroundings))

    def running(self, master: Master, cells: list[Cell], scratch: Scratch) -> contextlib.closing[Run]:
        """Start a run in which the kernel gets no hidden text."""
        beginnings = self.placement.for_the_kernel(master)
        is_judged = any(key_of(master, name) in self.placement.parts for name in beginnings)
        return contextlib.closing(Run(cells, master.kernel, self._launcher, scratch, beginnings, is_judged))

    def _notebooks(self, repaired: Repaired) -> Iterator[tuple[int, Master, Scratch]]:
        """Yield the notebooks that were handed in. They share a folder, as they do for the student."""
        with self.scratch(repaired.files) as scratch:
            for number, master in enumerate(self.assignment.masters):
                if master.name in repaired.notebooks:
                    if not scratch.is_whole():
                        scratch.reset()
                    yield number, master, scratch

    def _mark(self, master: Master, run: Run, execution: Execution, is_solution: bool) -> None:
        calls = Calls(run, self.background, is_solution)
        marking = Marking(self._session, calls)
        judging = self._judge and Judging(self._judge, self.placement, master, run, is_solution)
        verdicts = execution.verdicts
        marked_too_early = []
        for cell in run.steps():
            name = grade_id(cell)
            if has_hidden_checks(cell) and name in self.assignment.unchecked and not is_solution:
                verdicts[name] = (Verdict("This was not checked.", points_of(cell), points_of(cell)),)
            elif has_hidden_checks(cell):
                verdicts[name] = marking.mark(name)
                if calls.met_unknown_name and name not in calls.passed_cells:
                    marked_too_early.append(name)
            elif judging:
                judging.finish(cell)
        if judging:
            judging.note_missed_names()
        # Students run cells in any order, so an answer may lean on a helper that stands further down.
        for name in marked_too_early:
            verdicts[name] = max(verdicts[name], marking.mark(name), key=_earned)
        for cell in run.cells:
            if has_hidden_checks(cell):
                show_verdicts(cell, verdicts[grade_id(cell)])
        execution.marked_last.update(marked_too_early)
        execution.identity = execution.identity or calls.identity

    def _rerun_in_one_kernel(self, repaired: Repaired, execution: Execution, is_solution: bool) -> None:
        """Settle the cells that the judge cannot. That run has seen hidden text, so no other output of it is kept."""
        wanted: dict[str, tuple[Cell, int, int]] = {}
        for number, master in enumerate(self.assignment.masters):
            cells = repaired.notebooks[master.name].cells if master.name in repaired.notebooks else []
            for position, cell in enumerate(cells):
                place = self.placement.places.get(key := key_of(master, grade_id(cell)))
                if place is Place.KERNEL or (place is Place.UNPROVEN and shows_an_error(cell) and not is_solution):
                    wanted[key] = cell, number, position
        for key, there in (self.run_in_one_kernel(repaired, wanted, execution) if wanted else {}).items():
            cell, number, position = wanted[key]
            if self.placement.places[key] is Place.KERNEL:
                cell["outputs"] = there["outputs"]
            elif not shows_an_error(there):
                execution.encounters.append(Encounter(ONLY_IN_ONE_PROCESS, (number, position), is_routine=False))


def _unrun(cell: Cell) -> Cell:
    return cell | {"outputs": [], "execution_count": None} if is_code(cell) else cell


def _earned(verdicts: tuple[Verdict, ...]) -> float:
    return sum(verdict.earned for verdict in verdicts)
