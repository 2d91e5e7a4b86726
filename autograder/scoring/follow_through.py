"""Marks one student's cells so that each mistake is charged once.

A cell named check_<f> is about the function f. Once f is known to be wrong, or to change its arguments, the
reference's f is lent to the student's later functions, and they are judged on their own work.
"""

import sys
from typing import Any

from autograder.check.failure import Failure
from autograder.check.student import Student
from autograder.model.result import Verdict, clamped
from autograder.scoring.session import Check, Session

Outcomes = list[tuple[Check, Failure | None]]


class Marking:
    def __init__(self, session: Session, student: Student) -> None:
        self.session, self.student = session, student
        self.wrong: set[str] = set()
        self.charged: dict[str, str] = {}  # each named mistake, and the cell that paid for it

    def mark(self, cell: str) -> tuple[Verdict, ...]:
        subject = cell.removeprefix("check_")
        outcomes = self._run(cell, self.wrong | self.student.impure)
        note = ""
        if borrowed := ", ".join(sorted(self.student.borrowed)):
            note = f"Your own work here is right. It will give right results once {borrowed} is mended."
            if _lost(outcomes) and not _lost(unaided := self._run(cell, set())):
                outcomes, note = (
                    unaided,
                    f"This works only because it makes up for the mistake in {borrowed}. Mend both.",
                )
        elif _lost(outcomes):
            self._suspect_helpers(cell, outcomes)
        for failure in _failures(outcomes):
            self.charged = dict.fromkeys(failure.mistakes if failure.named else (), cell) | self.charged
        if _failures(outcomes):
            self.wrong.add(subject)
        else:
            self.wrong.discard(subject)
            self.student.passed_cells.add(cell)
        return _verdicts(outcomes, "" if _failures(outcomes) else note)

    def _run(self, cell: str, lent: set[str]) -> Outcomes:
        """Only the checks of a function get help. Findings are judged on what the student really saw."""
        reference, subject = (
            vars(sys.modules["solution"]) if "solution" in sys.modules else {},
            cell.removeprefix("check_"),
        )
        names = sorted(lent - {subject}) if callable(reference.get(subject)) else []
        self.student.begin({name: reference[name] for name in names if callable(reference.get(name))})
        outcomes = [(each, self.session.run(each, self.student)) for each in self.session.checks if each.cell == cell]
        for failure in _failures(outcomes):
            # A mistake that leaves no credit is work not done, which is not excused the second time.
            is_slip = failure.named and 0 < failure.credit < 1
            if is_slip and all(self.charged.get(name, cell) != cell for name in failure.mistakes):
                failure.excuse(f"{failure.message} You lost marks for this earlier, and lose none here.")
        return outcomes

    def _suspect_helpers(self, cell: str, outcomes: Outcomes) -> None:
        """A helper may have passed its own checks and still be the cause. Then this cell pays, and no later one."""
        failures = _failures(outcomes)
        if any(failure.mistakes or not failure.about for failure in failures) or self.student.met_unknown_name:
            return
        helpers = {name.removeprefix("check_") for name in self.student.passed_cells}
        if not _lost(self._run(cell, helpers)) and self.student.borrowed:
            self.wrong |= self.student.borrowed
            for failure in failures:
                names = " or ".join(sorted(self.student.borrowed))
                failure.message += f" Look at what {names} returns here, and at the shapes that you pass to it."


def _failures(outcomes: Outcomes) -> list[Failure]:
    return [failure for _, failure in outcomes if failure]


def _lost(outcomes: Outcomes) -> bool:
    return any(failure.credit < 1 for failure in _failures(outcomes))


def _verdicts(outcomes: Outcomes, note: str) -> tuple[Verdict, ...]:
    """One cause gives one message: a named mistake speaks for the cell's other failures."""
    failures = _failures(outcomes)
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
