"""The pipeline for one submission."""

import contextlib
import dataclasses
import functools
import re

from autograder.kernel.launcher import Launcher
from autograder.kernel.notebook import Run, Unfinished
from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Assignment, Files, Master, notebook_bytes
from autograder.model.cells import Cell, grade_id, is_answer
from autograder.model.errors import Unreadable
from autograder.model.result import Graded, Question, Result, Status, Verdict
from autograder.scoring.calls import Calls
from autograder.scoring.follow_through import Marking
from autograder.scoring.repair.submission import Repaired, Repairer
from autograder.scoring.scoring import questions_of, show_verdicts
from autograder.scoring.second_look import require_certainty
from autograder.scoring.session import BrokenCheck, Session

IMPORT = re.compile(r"^[ \t]*(?:import +([\w.]+)|from +([\w.]+) +import +(\w+))", re.MULTILINE)


def imports_of(assignment: Assignment) -> set[str]:
    """List the modules that the instructor's notebooks and helpers import, which students' copies will too."""
    sources = [text for master in assignment.masters for text in master.solved]
    sources += [data.decode(errors="replace") for name, data in assignment.files.items() if name.endswith(".py")]
    imports = (match.groups() for source in sources for match in IMPORT.finditer(source))
    return {module or f"{package}.{member}" for module, package, member in imports}


def sample(assignment: Assignment, solved: bool) -> Files:
    """Return the instructor's solution, or the blank release, as a submission."""
    files = dict(assignment.files)
    for master in assignment.masters:
        texts = zip(master.cells, master.solved, master.released, strict=True)
        cells = [cell | {"source": done if solved and is_answer(cell) else given} for cell, done, given in texts]
        files[f"{master.name}.ipynb"] = notebook_bytes(master, cells)
    return files


class Grader:
    """Grades the submissions of one assignment, one at a time."""

    def __init__(self, assignment: Assignment, launcher: Launcher, session: Session) -> None:
        self.assignment, self.launcher, self.session = assignment, launcher, session
        self.repairer = Repairer(assignment)

    def grade(self, submitted: Files) -> Graded:
        """Repair, run and score a submission. Where it can get no score, the result says why."""
        try:
            return self._grade(submitted)
        except Unreadable as error:
            return Graded(Result(Status.UNREADABLE, error.cause, error.advice))
        except Unfinished as error:
            return Graded(Result(Status.UNFINISHED, error.cause, error.advice))
        except BrokenCheck as error:
            return Graded(Result(Status.ERROR, f"A check broke at {error}.", "Mend it, and grade again."))

    def _grade(self, submitted: Files) -> Graded:
        repaired = self.repairer.repair(submitted)
        graded = self._grade_as(repaired)
        # A student may have moved cells by accident, or because their answers need that order.
        automatic = [question for question in graded.result.questions if not question.by_hand]
        has_lost_points = any(question.score != question.points for question in automatic)
        if has_lost_points and any(work.is_reordered for work in repaired.notebooks.values()):
            own = {name: work.in_own_order() for name, work in self.repairer.repair(submitted).notebooks.items()}
            other = self._grade_as(dataclasses.replace(repaired, notebooks=own))
            graded = max(graded, other, key=lambda each: each.result.score or 0)
        require_certainty(graded.result, repaired, self._grade_as)
        return graded

    def _grade_as(self, repaired: Repaired) -> Graded:
        files = {name: data for name, data in repaired.files.items() if not name.endswith(".ipynb")}
        verdicts, students = self._run(repaired)
        questions: list[Question] = []
        unanswered = []
        for master in self.assignment.masters:
            if work := repaired.notebooks.get(master.name):
                files[f"{master.name}.ipynb"] = notebook_bytes(master, work.cells)
            questions += questions_of(master, repaired, verdicts, functools.partial(self._solved_cell, master.name))
            asked = [grade_id(cell) for cell in master.cells if is_answer(cell)]
            unanswered += [f"{master.name}/{name}" for name in asked if not work or name not in work.answers]
        result = Result(
            Status.GRADED,
            questions=tuple(questions),
            repairs=tuple(repaired.repairs),
            incidents=tuple(dict.fromkeys(incident for _, run in students for incident in run.incidents)),
            unanswered=tuple(unanswered),
            identity=next((student.identity for student, _ in students if student.identity), ""),
            sandboxed=self.assignment.limits.sandbox,
        )
        return Graded(result, files)

    def _run(self, repaired: Repaired) -> tuple[dict[str, tuple[Verdict, ...]], list[tuple[Calls, Run]]]:
        """Run and mark the notebooks, filling in their outputs. They share a folder, as they do for the student."""
        verdicts: dict[str, tuple[Verdict, ...]] = {}
        runs = []
        with self.scratch(repaired.files) as scratch:
            for master in self.assignment.masters:
                if master.name in repaired.notebooks:
                    with self.running(master, repaired.notebooks[master.name].cells, scratch) as run:
                        calls = Calls(run)
                        verdicts |= self._mark(run, calls)
                        runs.append((calls, run))
        return verdicts, runs

    @functools.cached_property
    def _solution(self) -> Repaired:
        repaired = self.repairer.repair(sample(self.assignment, solved=True))
        self._run(repaired)
        return repaired

    def _solved_cell(self, notebook: str, name: str) -> Cell:
        return next(cell for cell in self._solution.notebooks[notebook].cells if grade_id(cell) == name)

    def scratch(self, files: Files) -> contextlib.closing[Scratch]:
        return contextlib.closing(Scratch(self.launcher.root, files, self.assignment.limits))

    def running(self, master: Master, cells: list[Cell], scratch: Scratch) -> contextlib.closing[Run]:
        return contextlib.closing(Run(cells, master.kernel, self.launcher, scratch))

    def _mark(self, run: Run, calls: Calls) -> dict[str, tuple[Verdict, ...]]:
        marking = Marking(self.session, calls)
        verdicts = {}
        marked_too_early = []
        for cell in run.steps():
            name = grade_id(cell)
            verdicts[name] = marking.mark(name)
            if calls.met_unknown_name and name not in calls.passed_cells:
                marked_too_early.append(name)
        # Students run cells in any order, so an answer may lean on a helper that stands further down.
        for name in marked_too_early:
            verdicts[name] = max(verdicts[name], marking.mark(name), key=_earned)
        for cell in run.cells:
            if grade_id(cell) in verdicts:
                show_verdicts(cell, verdicts[grade_id(cell)])
        return verdicts


def _earned(verdicts: tuple[Verdict, ...]) -> float:
    return sum(verdict.earned for verdict in verdicts)
