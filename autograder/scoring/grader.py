"""The pipeline for one submission."""

import contextlib
import dataclasses
import functools
import re

from autograder.kernel.launcher import Launcher
from autograder.kernel.notebook import Run, Unfinished
from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Assignment, Files, Master, notebook_bytes
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_answer, is_code
from autograder.model.errors import Unreadable
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Graded, Question, Result, Status, Verdict
from autograder.scoring.calls import Calls
from autograder.scoring.follow_through import Marking
from autograder.scoring.obstacles import Meeting, Place, Sieve, costly, position_of
from autograder.scoring.repair.strays import is_surely_blank
from autograder.scoring.repair.submission import Repaired, Repairer
from autograder.scoring.scoring import questions_of, show_verdicts, tested_answers
from autograder.scoring.second_look import grade_with_second_look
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


@dataclasses.dataclass
class Execution:
    """What came of running a submission's notebooks, beside the outputs in their cells."""

    verdicts: dict[str, tuple[Verdict, ...]] = dataclasses.field(default_factory=dict)
    marked_last: set[str] = dataclasses.field(default_factory=set)  # cells that were marked again at the end
    meetings: list[Meeting] = dataclasses.field(default_factory=list)
    incidents: list[str] = dataclasses.field(default_factory=list)
    identity: str = ""


class Grader:
    """Grades the submissions of one assignment, one at a time."""

    def __init__(self, assignment: Assignment, launcher: Launcher, session: Session) -> None:
        self.assignment, self.launcher, self.session = assignment, launcher, session
        self.repairer = Repairer(assignment)
        self._sieve = Sieve(assignment)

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
        return grade_with_second_look(self.repairer.repair(submitted), self._grade_as)

    def _grade_as(self, repaired: Repaired) -> Graded:
        files = {name: data for name, data in repaired.files.items() if not name.endswith(".ipynb")}
        execution = self._run(repaired)
        questions: list[Question] = []
        unanswered = []
        for master in self.assignment.masters:
            if work := repaired.notebooks.get(master.name):
                files[f"{master.name}.ipynb"] = notebook_bytes(master, work.cells)
            questions += self._questions_of(master, repaired, execution)
            asked = [grade_id(cell) for cell in master.cells if is_answer(cell)]
            unanswered += [f"{master.name}/{name}" for name in asked if not work or name not in work.answers]
        obstacles, doubtful = self._costly_obstacles(repaired, execution, questions)
        result = Result(
            Status.GRADED,
            questions=tuple(questions),
            repairs=tuple(repaired.repairs),
            incidents=tuple(dict.fromkeys(execution.incidents)),
            unanswered=tuple(unanswered),
            identity=execution.identity,
            sandboxed=self.assignment.limits.sandbox,
            obstacles=obstacles,
            doubtful=doubtful,
        )
        return Graded(result, files)

    def _questions_of(self, master: Master, repaired: Repaired, execution: Execution) -> list[Question]:
        return questions_of(master, repaired, execution.verdicts, functools.partial(self._solved_cell, master.name))

    def _costly_obstacles(
        self, repaired: Repaired, execution: Execution, questions: list[Question]
    ) -> tuple[tuple[Obstacle, ...], tuple[str, ...]]:
        """Return the obstacles that may have cost points, and the keys of the questions that they put in doubt."""
        unsent = [Meeting(Obstacle(Barrier.OWN_VERSION, name), (0, 0), False) for name in repaired.left_behind]
        meetings = execution.meetings + unsent
        losses = self._losses(repaired, execution, questions) if meetings else {}
        if losses and any(meeting.is_routine for meeting in meetings):
            meetings = [each for each in meetings if not (each.is_routine and each.obstacle in self._harmless)]
        return costly(meetings, losses)

    def _losses(self, repaired: Repaired, execution: Execution, questions: list[Question]) -> dict[str, Place]:
        """Find the questions that lose points and are not surely blank, or whose code shows its marker an error."""
        losses = {}
        for number, master in enumerate(self.assignment.masters):
            if master.name not in repaired.notebooks:
                continue
            work, tested = repaired.notebooks[master.name], tested_answers(master)
            cells = work.cells
            for question in (each for each in questions if each.notebook == master.name):
                position = position_of(question.id, cells)
                if question.by_hand:
                    is_lost = bool(question.answer) and _shows_an_error(cells[position])
                else:
                    answers = tested[question.id]
                    is_blank = bool(answers) and all(is_surely_blank(work, name) for name in answers)
                    is_lost = question.score != question.points and not is_blank
                if is_lost:
                    losses[question.key] = number, len(cells) if question.id in execution.marked_last else position
        return losses

    def _run(self, repaired: Repaired) -> Execution:
        """Run and mark the notebooks, filling in their outputs. They share a folder, as they do for the student."""
        execution = Execution()
        with self.scratch(repaired.files) as scratch:
            for number, master in enumerate(self.assignment.masters):
                if master.name in repaired.notebooks:
                    if not scratch.is_whole():
                        scratch.reset()
                    with self.running(master, repaired.notebooks[master.name].cells, scratch) as run:
                        self._mark(run, execution)
                    execution.incidents += run.incidents
                    execution.meetings += self._sieve.meetings(number, run)
        return execution

    @functools.cached_property
    def _solution(self) -> tuple[Repaired, Execution]:
        repaired = self.repairer.repair(sample(self.assignment, solved=True))
        return repaired, self._run(repaired)

    @functools.cached_property
    def _harmless(self) -> set[Obstacle]:
        """The obstacles that the instructor's cells meet for everyone, if the solution earns full marks even so."""
        repaired, execution = self._solution
        for master in self.assignment.masters:
            for question in self._questions_of(master, repaired, execution):
                if not question.by_hand and question.score != question.points:
                    return set()
        return {meeting.obstacle for meeting in execution.meetings if meeting.is_routine}

    def _solved_cell(self, notebook: str, name: str) -> Cell:
        cells = self._solution[0].notebooks[notebook].cells
        return cells[position_of(name, cells)]

    def scratch(self, files: Files) -> contextlib.closing[Scratch]:
        return contextlib.closing(
            Scratch(self.launcher.root, files, self.assignment.limits, self.assignment.surroundings)
        )

    def running(self, master: Master, cells: list[Cell], scratch: Scratch) -> contextlib.closing[Run]:
        return contextlib.closing(Run(cells, master.kernel, self.launcher, scratch))

    def _mark(self, run: Run, execution: Execution) -> None:
        calls = Calls(run)
        marking = Marking(self.session, calls)
        verdicts = execution.verdicts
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
            if has_hidden_checks(cell):
                show_verdicts(cell, verdicts[grade_id(cell)])
        execution.marked_last.update(marked_too_early)
        execution.identity = execution.identity or calls.identity


def _shows_an_error(cell: Cell) -> bool:
    return is_code(cell) and any(output["output_type"] == "error" for output in cell["outputs"])


def _earned(verdicts: tuple[Verdict, ...]) -> float:
    return sum(verdict.earned for verdict in verdicts)
