"""Runs the checks that are about the same code, and keeps what each showed."""

import itertools
from dataclasses import dataclass

from autograder.check.failure import Failure
from autograder.check.symptoms import Case
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import run_check
from autograder.scoring.checks.session import Check, Session
from autograder.scoring.checks.substitutes import Substitutes


@dataclass(frozen=True)
class CheckGroup:
    """Neighbouring checks of a cell that use the same code of the notebook. Most cells have one."""

    cell: str
    subjects: frozenset[str]  # the names of that code. There are none if the answer is a value to be typed in
    checks: tuple[Check, ...]

    @property
    def names_used(self) -> frozenset[str]:
        return self.subjects.union(*(check.precedent.passed for check in self.checks))


@dataclass(frozen=True)
class CheckResult:
    check: Check
    failure: Failure | None
    cases: list[Case]  # what `expect` compared. If that failed, it did so on the last


@dataclass(frozen=True)
class Trial:
    """One run of a group's checks."""

    substitutes: Substitutes
    results: list[CheckResult]
    borrowed: frozenset[str]  # the lent functions that the student's code called

    @property
    def failures(self) -> list[Failure]:
        return [result.failure for result in self.results if result.failure]

    @property
    def lost(self) -> float:
        return sum((1 - each.failure.credit) * each.check.points for each in self.results if each.failure)

    @property
    def loses_points(self) -> bool:
        return any(failure.credit < 1 for failure in self.failures)

    @property
    def has_crashed(self) -> bool:
        return any(failure.is_a_crash for failure in self.failures)


def groups_of(session: Session, calls: Calls, cell: str) -> list[CheckGroup]:
    def subjects(check: Check) -> frozenset[str]:
        return frozenset(check.precedent.subjects & calls.background.worked_out)

    return [
        CheckGroup(cell, names, tuple(checks)) for names, checks in itertools.groupby(session.checks_of(cell), subjects)
    ]


def run_trial(
    session: Session, calls: Calls, group: CheckGroup, substitutes: Substitutes, until_a_loss: bool = False
) -> Trial:
    calls.begin(substitutes)
    results = []
    for check in group.checks:
        calls.cases = []
        failure = run_check(session, check, calls)
        results.append(CheckResult(check, failure, calls.cases))
        if until_a_loss and failure and failure.credit < 1:
            break
    return Trial(substitutes, results, frozenset(calls.loans.borrowed))
