"""Tries candidates in the student's kernel, and charges each try to a budget of steps."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.check.failure import Failure, Raised
from autograder.kernel.protocol import OutOfSteps
from autograder.kernel.watch import OutOfTime
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import BrokenCheck, quietly, run_check
from autograder.scoring.checks.session import Check, Session
from autograder.scoring.checks.substitutes import Substitutes
from autograder.scoring.slips.candidates import Candidate, Place
from autograder.scoring.slips.examples import Example, closeness, examples_of, fresh_examples
from autograder.wire.copies import identity
from autograder.wire.errors import CannotCross, Refused

# A step is a line of the student's code, or a call of any Python function. It takes about a microsecond.
BUDGET = 2_400_000
STEPS_OF_A_TRY, STEPS_OF_A_CHECK = 250, 5000  # what our own part of each counts for
MOST_STOPS = 3  # of candidates that ran out of time where no step is counted, as in a huge power

Test = Example | Check


class Overrun(Exception):
    """The search is taking more time than its steps account for. Only a person can say what the answer is worth."""


@dataclass(frozen=True)
class Outcome:
    """How a candidate fares on one test."""

    passes: bool = False
    closeness: float = 0  # of its result to the right one, from 0 to 1
    lines: int = 0
    error: str = ""  # the name of the exception that ended it
    crash: tuple[Place, ...] = ()  # the lines that were running then, the innermost last
    impure: frozenset[str] = frozenset()  # the functions that a check saw change an argument

    @property
    def is_endless(self) -> bool:
        return self.error == OutOfSteps.__name__


NO_RESULT = Outcome()  # of a try about which the kernel has told nothing


class Runner:
    """Serves one search."""

    def __init__(self, session: Session, calls: Calls, checks: Sequence[Check], substitutes: Substitutes) -> None:
        self._session, self._calls, self._checks, self._substitutes = session, calls, checks, substitutes
        self.steps_left = BUDGET
        self._stops = 0
        self._deadline = calls.run.seconds_used + calls.run.limits.cell_seconds

    def run(self, test: Test, candidates: Sequence[Candidate], most_lines: int) -> list[Outcome]:
        """Try each candidate on a test. Raises Overrun."""
        if self._stops >= MOST_STOPS or self._calls.run.seconds_used > self._deadline:
            raise Overrun
        if isinstance(test, Check):
            return [self._run_check(test, candidate, most_lines) for candidate in candidates]
        try:
            return self._run_example(test, candidates, most_lines) if candidates else []
        except OutOfTime:
            raise Overrun from None
        except (Raised, CannotCross, Refused) as error:
            if len(candidates) > 1:
                half = len(candidates) // 2
                return self.run(test, candidates[:half], most_lines) + self.run(test, candidates[half:], most_lines)
            self._stops += isinstance(error, Raised) and error.was_stopped
            return [NO_RESULT]

    def fresh_examples(self, examples: list[Example], has_branches: bool) -> list[Example]:
        """Make new examples, within the limits of a check. Raises Overrun."""
        try:
            with self._calls.checking(self._checks[0].precedent):
                return fresh_examples(examples, has_branches)
        except OutOfTime:
            raise Overrun from None

    def last_examples(self) -> list[Example]:
        """Return the examples of the `expect` on which the last check ended."""
        return examples_of(self._calls.cases[-1:])

    def _run_example(self, example: Example, candidates: Sequence[Candidate], most_lines: int) -> list[Outcome]:
        calls, first = self._calls, self._checks[0]
        base = tuple(piece.text for piece in candidates[0].base)
        changes = tuple(tuple((i, text) for i, text in enumerate(each.texts) if text != base[i]) for each in candidates)
        calls.begin(replace(self._substitutes, statements=()))
        with quietly(), calls.checking(first.precedent, first.seconds):
            expected = example.expected()
            replies = calls.try_edits(example.case.function.name, example.arguments, base, changes, most_lines)
            if type(replies) is not tuple or len(replies) != len(candidates):
                raise Refused("the results are too large")
            ratings: dict[Any, tuple[bool, float]] = {}
            outcomes = []
            for reply, change in zip(replies, changes, strict=True):
                price = STEPS_OF_A_TRY + sum(len(text) for _, text in change) // 2  # for compiling
                parts = reply if type(reply) is tuple else ()  # the count of steps, and then any result
                outcome = self._charge(price, parts[0] if parts else None)
                if len(parts) == 2:
                    passes, nearness = _rate(example, expected, ratings, parts[1])
                    outcome = Outcome(passes=passes, closeness=nearness, lines=outcome.lines)
                outcomes.append(outcome)
        return outcomes

    def _run_check(self, check: Check, candidate: Candidate, most_lines: int) -> Outcome:
        calls = self._calls
        calls.impure = set()
        calls.begin(replace(self._substitutes, statements=candidate.texts, most_lines=most_lines))
        try:
            failure = run_check(self._session, check, calls)
        except BrokenCheck:  # on what an edit has made, and not on the student's own work
            failure = Failure("")
        self._stops += bool(failure and failure.was_stopped)
        outcome = self._charge(STEPS_OF_A_CHECK, calls.step_count())
        if failure and failure.is_a_crash:
            return outcome
        return Outcome(
            passes=not failure, closeness=0.5 if failure else 1, lines=outcome.lines, impure=frozenset(calls.impure)
        )

    def _charge(self, price: int, step_count: Any) -> Outcome:
        """Read the kernel's account of a try, which may be forged. At worst that spoils the student's own search."""
        self.steps_left -= price
        match step_count:
            case (int(lines), int(calls), str(error), tuple(places)) if min(lines, calls) >= 0:
                self.steps_left -= lines + calls
                crash = [each for each in places if type(each) is tuple and list(map(type, each)) == [int, int]]
                return Outcome(lines=lines, error=error[:60], crash=tuple(crash))
        return NO_RESULT


def _rate(example: Example, expected: Any, known: dict[Any, tuple[bool, float]], result: Any) -> tuple[bool, float]:
    """Tell whether a result is right, and how close it is. Many edits give one result, so `known` keeps each rating."""
    key = identity(result)
    if key not in known:
        known[key] = False, 0
        with contextlib.suppress(Failure, Refused):
            known[key] = (True, 1) if example.accepts(result, expected) else (False, closeness(result, expected))
    return known[key]
