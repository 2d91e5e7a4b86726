"""The pipeline for one submission."""

import functools

from autograder.kernel.launcher import Launcher
from autograder.kernel.notebook import Unfinished
from autograder.model.assignment import Assignment, Files, Master, notebook_bytes
from autograder.model.cells import Cell, grade_id, is_answer
from autograder.model.errors import Unreadable
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Graded, Question, Result, Status
from autograder.scoring.checks.checking import BrokenCheck
from autograder.scoring.checks.session import Session
from autograder.scoring.execution import Execution, Executor
from autograder.scoring.obstacles import Encounter, Position, costly_obstacles, position_of
from autograder.scoring.other_edition import other_edition
from autograder.scoring.precedent import set_precedents
from autograder.scoring.repair.strays import is_surely_blank
from autograder.scoring.repair.submission import Repaired, Repairer
from autograder.scoring.saved_outputs import with_harmless_outputs
from autograder.scoring.scoring import questions_of, shows_an_error, tested_answers
from autograder.scoring.second_look import grade_with_second_look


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
        self.assignment, self.session = assignment, session
        self.repairer = Repairer(assignment)
        self.executor = Executor(assignment, launcher, session)

    def grade(self, submitted: Files) -> Graded:
        """Repair, run and score a submission. Where it can get no score, the result says why."""
        repaired = None
        try:
            repaired = self.repairer.repair(submitted)
            return grade_with_second_look(repaired, self._grade_as)
        except Unreadable as error:
            return Graded(Result(Status.UNREADABLE, error.cause, error.advice), was_run=repaired is not None)
        except Unfinished as error:
            return Graded(Result(Status.UNFINISHED, error.cause, error.advice))
        except BrokenCheck as error:
            return Graded(Result(Status.ERROR, f"A check broke at {error}.", "Fix the check, and try again."))

    def _grade_as(self, repaired: Repaired) -> Graded:
        files = {name: data for name, data in repaired.files.items() if not name.endswith(".ipynb")}
        if self.assignment.checked_cells or self.executor.placement.places:
            _ = self._solution  # its run sets the precedents
        if self.session.broken:
            raise BrokenCheck(".\nA check broke at ".join(self.session.broken))
        execution = self.executor.run(repaired)
        questions: list[Question] = []
        unanswered = []
        for master in self.assignment.masters:
            if work := repaired.notebooks.get(master.name):
                files[f"{master.name}.ipynb"] = notebook_bytes(master, with_harmless_outputs(work.cells))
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
        unsent = [Obstacle(Barrier.OWN_VERSION, name) for name in repaired.left_behind]
        from_the_start = unsent + other_edition(self.assignment, repaired)
        encounters = execution.encounters + [Encounter(obstacle, (0, 0), False) for obstacle in from_the_start]
        losses = self._losses(repaired, execution, questions) if encounters else {}
        if losses and any(encounter.is_routine for encounter in encounters):
            encounters = [each for each in encounters if not (each.is_routine and each.obstacle in self._harmless)]
        return costly_obstacles(encounters, losses)

    def _losses(self, repaired: Repaired, execution: Execution, questions: list[Question]) -> dict[str, Position]:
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
                    is_lost = bool(question.answer) and shows_an_error(cells[position])
                else:
                    answers = tested[question.id]
                    is_blank = bool(answers) and all(is_surely_blank(work, name) for name in answers)
                    is_lost = question.score != question.points and not is_blank
                if is_lost:
                    losses[question.key] = number, len(cells) if question.id in execution.marked_last else position
        return losses

    @functools.cached_property
    def _solution(self) -> tuple[Repaired, Execution]:
        return set_precedents(self.executor, lambda: self.repairer.repair(sample(self.assignment, solved=True)))

    @functools.cached_property
    def _harmless(self) -> set[Obstacle]:
        """The obstacles that the instructor's cells meet for everyone, if the solution earns full marks even so."""
        repaired, execution = self._solution
        for master in self.assignment.masters:
            for question in self._questions_of(master, repaired, execution):
                if not question.by_hand and question.score != question.points:
                    return set()
        return {encounter.obstacle for encounter in execution.encounters if encounter.is_routine}

    def _solved_cell(self, notebook: str, name: str) -> Cell:
        cells = self._solution[0].notebooks[notebook].cells
        return cells[position_of(name, cells)]
