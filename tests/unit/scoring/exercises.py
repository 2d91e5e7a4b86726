"""Small assignments that are marked in full, with no kernel and no pytest session."""

import contextlib
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from autograder.check import Student
from autograder.formats.python import defines_function, formulas_in, names_bound, statements_that_run
from autograder.kernel.protocol import CELL
from autograder.kernel.watch import Stopped
from autograder.model.result import Question
from autograder.scoring.checks.background import Background
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Check, Session
from autograder.scoring.marking.follow_through import Marking
from autograder.scoring.scoring import score_of_verdicts
from tests.unit.scoring.no_kernel import RunInThread


class RunToTheEnd(RunInThread):
    """One thread serves all the calls, as a kernel does between two cells."""

    _thread = None

    @contextlib.contextmanager
    def calling(self, conversation, seconds):
        if not self._thread:
            kernel = self.ready_kernel()
            self._thread = threading.Thread(target=lambda: kernel.serve(self._requests.get()), daemon=True)
            self._thread.start()
        try:
            yield lambda data: self._exchange(conversation + data)
        except Stopped:
            self.close()
            raise

    def close(self):
        if self._thread:
            self._requests.put(CELL)
            self._thread.join(10)
        self._thread = self._kernel = None


class Exercises(Session):
    """`answers` holds the solution's cells by name. The checks of `f` count for the cell `check_f`, of 10 points."""

    def __init__(self, stubs=(), slips=None, **answers):
        self.root, self.broken, self.checks = Path(__file__).parent, {}, []
        self.answers, self._stubs, self._slips = answers, dict(stubs), slips
        self.solution = SimpleNamespace(np=np)
        exec("\n".join(answers.values()), vars(self.solution))

    def add(self, name, *tests):
        for test in tests:
            self.checks.append(Check(test, f"check_{name}", 10 / len(tests), "It is right.", "", slips=self._slips))
        return self

    def reference_functions(self):
        return {name: value for name, value in vars(self.solution).items() if callable(value)}

    def run(self, check, calls):
        try:
            check.item(Student(calls))
        except Exception as error:
            return error
        return None

    def mark(self, **changes):
        """Mark the solution with some cells replaced, and return the questions by name."""
        if not any(check.precedent.forms for check in self.checks):
            self._mark(self.answers, is_solution=True)
        return self._mark(self.answers | changes, is_solution=False)

    def scores(self, **changes):
        return [question.score for question in self.mark(**changes).values()]

    def _mark(self, answers, is_solution):
        nodes = [node for text in self.answers.values() for node in statements_that_run(text)]
        background = Background(
            functions={name for node in filter(defines_function, nodes) for name in names_bound(node)},
            given={"import numpy as np"},
            worked_out={name for node in nodes for name in names_bound(node)} - {"result"},
            formulas=formulas_in(nodes),
            stubs={f"check_{name}": {name: self._stubs.get(name, "")} for name in answers},
        )
        self.last_run = RunToTheEnd("import numpy as np", **answers)
        marking = Marking(self, Calls(self.last_run, background, is_solution))
        questions = {}
        for cell in dict.fromkeys(check.cell for check in self.checks):
            verdicts = marking.mark(cell)
            score, feedback = score_of_verdicts(verdicts, 10)
            questions[cell.removeprefix("check_")] = Question(
                "", cell, "", 10, score, False, "", "", feedback, verdicts
            )
        self.last_run.close()
        return questions
