"""Marks one student's cells so that each mistake is charged once.

A cell named check_<f> is about the function f. Once f is known to be wrong, or to change its arguments, the
reference's f is lent to the student's later functions, and they are judged on their own work.
"""

import sys
from collections.abc import Callable
from typing import Any

from autograder.check.failure import Failure
from autograder.check.session import Check, Session
from autograder.check.student import Student
from autograder.model.result import Verdict, clamped

Outcomes = list[tuple[Check, Failure | None]]


class Marking:
    def __init__(self, session: Session, student: Student) -> None:
        self.session, self.student = session, student
        self.wrong: set[str] = set()
        self.charged: dict[str, str] = {}  # each named mistake, and the cell that paid for it

    def mark(self, cell: str) -> tuple[Verdict, ...]:
        subject = cell.removeprefix("check_")
        outcomes = self._run(cell, self._lendable(subject))
        note = ""
        if (borrowed := ", ".join(sorted(self.student.borrowed))) and _failed(outcomes):
            unaided = self._run(cell, {})
            if not _failed(unaided):
                outcomes = unaided
                note = f"This works only because it makes up for the mistake in {borrowed}. Mend both."
        elif borrowed:
            note = f"Your own work here is right. It will give right results once {borrowed} is mended."
        for failure in [failure for _, failure in outcomes if failure and failure.named]:
            # A mistake that leaves no credit is work not done, which is not excused the second time.
            if failure.credit and all(self.charged.get(name, cell) != cell for name in failure.mistakes):
                failure.excuse(f"{failure.message} You lost marks for this earlier, and lose none here.")
            self.charged = dict.fromkeys(failure.mistakes, cell) | self.charged
        if _failed(outcomes):
            self.wrong.add(subject)
        else:
            self.wrong.discard(subject)
            self.student.passed_cells.add(cell)
        return _verdicts(outcomes, note)

    def _run(self, cell: str, lent: dict[str, Callable[..., Any]]) -> Outcomes:
        self.student.begin(lent)
        return [(check, self.session.run(check, self.student)) for check in self.session.checks if check.cell == cell]

    def _lendable(self, subject: str) -> dict[str, Callable[..., Any]]:
        """Only the checks of a function get help. Findings are judged on what the student really saw."""
        reference = vars(sys.modules["solution"]) if "solution" in sys.modules else {}
        if not callable(reference.get(subject)):
            return {}
        faulty = sorted((self.wrong | self.student.impure) - {subject})
        return {name: reference[name] for name in faulty if callable(reference.get(name))}


def _failed(outcomes: Outcomes) -> bool:
    return any(failure for _, failure in outcomes)


def _verdicts(outcomes: Outcomes, note: str) -> tuple[Verdict, ...]:
    """One cause gives one message: a named mistake speaks for the cell's other failures."""
    failures = [failure for _, failure in outcomes if failure]
    spoken: dict[Any, Failure] = {}
    for each in sorted(failures, key=lambda failure: (not failure.named, not failure.mistakes)):
        if each.named or not any(failure.named for failure in failures):
            spoken.setdefault(each.mistakes if each.named else each.about or each.mistakes or each.message, each)
    verdicts = []
    for check, failure in outcomes:
        if failure is None:
            verdicts.append(Verdict(check.sentence, check.points, check.points, note))
            note = ""
            continue
        feedback, mistakes = (failure.message, failure.mistakes) if failure in spoken.values() else ("", ())
        earned = clamped(failure.credit * check.points, check.points)
        verdicts.append(Verdict(check.sentence, check.points, earned, feedback, mistakes, failure.picture))
    return tuple(verdicts)
