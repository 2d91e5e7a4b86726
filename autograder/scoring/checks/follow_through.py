"""Marks one student's cells so that each mistake is charged once.

A cell named check_<f> is about the function f. Once f is known to be wrong, or to change its arguments, the
reference's f is lent to the student's later functions, and they are judged on their own work.
"""

from dataclasses import dataclass

from autograder.check.failure import Failure
from autograder.model.result import Verdict, clamped
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import run_check
from autograder.scoring.checks.session import Check, Session


@dataclass(frozen=True)
class Trial:
    """One run of all of a cell's checks."""

    outcomes: list[tuple[Check, Failure | None]]
    borrowed: frozenset[str]  # the lent functions that the student's code called

    @property
    def failures(self) -> list[Failure]:
        return [failure for _, failure in self.outcomes if failure is not None]

    @property
    def loses_points(self) -> bool:
        return any(failure.credit < 1 for failure in self.failures)


class Marking:
    """Marks the cells of one notebook in order, and remembers which mistakes have been paid for."""

    def __init__(self, session: Session, calls: Calls) -> None:
        self._session = session
        self._calls = calls
        self._wrong_functions: set[str] = set()
        self._charged_in: dict[str, str] = {}  # for each named mistake, the cell that paid for it

    def mark(self, cell: str) -> tuple[Verdict, ...]:
        """Run the checks of a cell, and return a verdict for each."""
        trial = self._try(cell, lent=self._wrong_functions | self._calls.impure)
        note = ""
        if trial.borrowed:
            helpers = ", ".join(sorted(trial.borrowed))
            note = f"Your own work here is right. It will give right results once {helpers} is mended."
            if trial.loses_points:
                unaided = self._try(cell, lent=set())
                if not unaided.loses_points:
                    trial = unaided
                    note = f"This works only because it makes up for the mistake in {helpers}. Mend both."
        elif trial.loses_points:
            self._suspect_helpers(cell, trial.failures)
        self._remember(cell, trial.failures)
        return _verdicts(trial, note)

    def _try(self, cell: str, lent: set[str]) -> Trial:
        """Run a cell's checks, with the reference's functions in the place of those named in `lent`."""
        reference = self._session.reference_functions() if lent else {}
        function = _function_of(cell)
        if function not in reference:  # a finding is judged on what the student really saw
            lent = set()
        self._calls.begin({name: reference[name] for name in sorted(lent - {function}) if name in reference})
        outcomes = [(check, run_check(self._session, check, self._calls)) for check in self._session.checks_of(cell)]
        trial = Trial(outcomes, frozenset(self._calls.borrowed))
        for failure in trial.failures:
            if self._is_repeated_slip(cell, failure):
                failure.excuse(f"{failure.message} You lost marks for this earlier, and lose none here.")
        return trial

    def _is_repeated_slip(self, cell: str, failure: Failure) -> bool:
        # A mistake that leaves no credit is work not done, which is not excused the second time.
        if not failure.named or not 0 < failure.credit < 1:
            return False
        return all(name in self._charged_in and self._charged_in[name] != cell for name in failure.mistakes)

    def _suspect_helpers(self, cell: str, failures: list[Failure]) -> None:
        """Find a helper that passed its own checks and is still the cause. This cell then pays, and no later one."""
        are_unexplained = all(failure.about and not failure.mistakes for failure in failures)
        if not are_unexplained or self._calls.met_unknown_name:
            return
        aided = self._try(cell, lent={_function_of(passed) for passed in self._calls.passed_cells})
        if aided.loses_points or not aided.borrowed:
            return
        self._wrong_functions |= aided.borrowed
        helpers = " or ".join(sorted(aided.borrowed))
        for failure in failures:
            failure.message += f" Look at what {helpers} returns here, and at the shapes that you pass to it."

    def _remember(self, cell: str, failures: list[Failure]) -> None:
        if not failures:
            self._wrong_functions.discard(_function_of(cell))
            self._calls.passed_cells.add(cell)
            return
        self._wrong_functions.add(_function_of(cell))
        for failure in failures:
            if failure.named:
                for name in failure.mistakes:
                    self._charged_in.setdefault(name, cell)


def _function_of(cell: str) -> str:
    return cell.removeprefix("check_")


def _verdicts(trial: Trial, note: str) -> tuple[Verdict, ...]:
    """Give each check its verdict. The note goes with the first, and only if all have passed."""
    if trial.failures:
        note = ""
    reported = _one_for_each_cause(trial.failures)
    verdicts = []
    for check, failure in trial.outcomes:
        if failure is None:
            verdicts.append(Verdict(check.sentence, check.points, check.points, note))
            note = ""
            continue
        earned = clamped(failure.credit * check.points, check.points)
        if failure in reported:
            verdict = Verdict(check.sentence, check.points, earned, failure.message, failure.mistakes, failure.picture)
        else:
            verdict = Verdict(check.sentence, check.points, earned, picture=failure.picture)
        verdicts.append(verdict)
    return tuple(verdicts)


def _one_for_each_cause(failures: list[Failure]) -> list[Failure]:
    """Choose the failures whose messages the student reads."""
    by_cause: dict[str | tuple[str, ...], Failure] = {}
    named = [failure for failure in failures if failure.named]
    if named:  # a named mistake accounts for the cell's other failures too
        for failure in named:
            by_cause.setdefault(failure.mistakes, failure)
    else:
        with_symptom = [failure for failure in failures if failure.mistakes]
        without_symptom = [failure for failure in failures if not failure.mistakes]
        for failure in with_symptom + without_symptom:
            by_cause.setdefault(failure.about or failure.mistakes or failure.message, failure)
    return list(by_cause.values())
