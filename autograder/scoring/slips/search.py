"""Looks for the fewest and likeliest edits that make a student's program pass its checks."""

import functools
import itertools
import re
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass, replace

from autograder.formats.python import formulas_in
from autograder.scoring.checks.session import Check
from autograder.scoring.slips.candidates import Candidate, Program, Slip, children
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.examples import Example
from autograder.scoring.slips.pieces import reached
from autograder.scoring.slips.runner import NO_RESULT, Outcome, Runner, Test

USUAL_EXAMPLES = 12  # more are tried only until one fails
MOST_LINES = 2_000_000  # of a call or a check, with the student's own program
LINES_OF_A_HANG = 50_000  # the same, if that program has had to be stopped
MOST_CHILDREN = 1500
MOST_CHILDREN_IF_NAMED = 400  # the student has a hint and a mark already, and only the line is wanted
STEPS_OF_A_COMPARISON = 50
KEPT_FOR_PAIRS = 900_000  # steps
MOST_OVERDRAWN = 600_000  # steps, for looking closely at a repair that has been found
MOST_GRANDCHILDREN = 250  # of each promising child
BATCHES = (8, 24, 64)  # candidates in one request: the likeliest few, and then ever more
MOST_UNLUCKY = 0.05  # the share of fresh examples that may fail, since some may lie outside the exercise


@dataclass(frozen=True)
class Task:
    """What one search is to repair, and with what it can tell a repair."""

    program: Program
    editable: Collection[int]  # the positions of the pieces that may be edited
    known: Set[str]  # the names of the notebook
    checks: Sequence[Check]
    failed: Sequence[Check]
    examples: list[Example]  # the smallest first
    paid: Sequence[Slip]  # in earlier questions
    most_slips: int
    is_named: bool  # whether the author's catalogue has settled the credit
    has_hung: bool
    impure: set[str]  # the functions that change an argument


@dataclass(frozen=True)
class NearMiss:
    """A candidate that does not pass, and how far it gets."""

    candidate: Candidate
    progress: float
    outcome: Outcome  # of the first test that it fails


class Search:
    """Tries single edits, and then second edits on the candidates that came nearest."""

    def __init__(self, task: Task, runner: Runner) -> None:
        self._task, self._runner = task, runner
        self._original = Candidate(task.program)
        self._tests: list[Test] = []  # those that the original fails come first
        self._most_lines: dict[Test, int] = {}
        self._longest = 0  # the most lines that a right result has needed
        self._seen = {self._original.texts}
        self._misses: list[NearMiss] = []
        self.first_outcome = NO_RESULT  # of the original
        self.impure: set[str] = set()  # the functions of the repair that change an argument

    def run(self) -> Candidate | None:
        """Return a repair, or None if the budget finds none. Raises Overrun."""
        if not self._choose_tests():
            return None
        original = NearMiss(self._original, self.first_outcome.closeness, self.first_outcome)
        most = MOST_CHILDREN_IF_NAMED if self._task.is_named else MOST_CHILDREN
        repair = self._try_children(original, most, KEPT_FOR_PAIRS if self._task.most_slips > 1 else 0)
        while not repair and self._runner.steps_left > 0 and (miss := self._most_promising(original)):
            repair = self._try_children(miss, MOST_GRANDCHILDREN)
        return repair and self._without_needless_edits(repair)

    def passes(self, candidate: Candidate) -> bool:
        """Tell whether a variant of a repair passes too. Once the budget is far overdrawn, none does."""
        if self._runner.steps_left < -MOST_OVERDRAWN:
            return False
        return all(self._run(test, [candidate])[0].passes for test in dict.fromkeys([*self._tests, *self._task.checks]))

    def likeliest_to_blame(self, repair: Candidate, right_formulas: Set[str]) -> Candidate:
        """Return the repair, unless it changes a formula of the solution's and another edit does as well without that.

        A wrong sign, for example, can be cancelled on any line that the value passes through.
        """
        task = self._task
        right = _formulas_of(self._original) & right_formulas
        if repair.parent is not self._original or repair.is_paid or right <= _formulas_of(repair):
            return repair
        singles = children(self._original, task.editable, task.known, self.first_outcome.crash, task.paid)
        others = (each for each in singles[:MOST_CHILDREN_IF_NAMED] if right <= _formulas_of(each))
        return self._first_that_passes(others) or repair

    def _choose_tests(self) -> bool:
        """Find the quickest tests that the original fails. There are none if its statements pass when run afresh."""
        task = self._task
        outcomes: dict[Test, Outcome] = {}
        for example in task.examples:
            if len(outcomes) >= USUAL_EXAMPLES and not all(each.passes for each in outcomes.values()):
                break
            outcome = self._measure(example)
            if task.has_hung or not outcome.is_endless:
                outcomes[example] = outcome
            if self._runner.steps_left < 0:
                return False
        if all(each.passes for each in outcomes.values()):
            outcomes = {check: self._measure(check) for check in task.failed[:3]}
        costs = {test: outcome.lines + _own_steps(test) for test, outcome in outcomes.items()}
        self._tests = sorted(outcomes, key=lambda test: (outcomes[test].passes, costs[test]))
        self.first_outcome = outcomes[self._tests[0]]
        return not self.first_outcome.passes

    def _measure(self, test: Test) -> Outcome:
        """Run the original, and from that set the point at which a candidate counts as endless."""
        [outcome] = self._runner.run(test, [self._original], LINES_OF_A_HANG if self._task.has_hung else MOST_LINES)
        usual = 0 if outcome.is_endless else 5 * outcome.lines
        self._most_lines[test] = usual + int(1000 + 30 * test.size if isinstance(test, Example) else 20_000)
        return outcome

    def _run(self, test: Test, candidates: Sequence[Candidate]) -> list[Outcome]:
        outcomes = self._runner.run(test, candidates, self._most_lines.get(test) or self._lines_of_a_check)
        self._longest = max([self._longest, *(each.lines for each in outcomes if each.passes)])
        return outcomes

    @property
    def _lines_of_a_check(self) -> int:
        return min(100_000 + 300 * self._longest, MOST_LINES)

    def _try_children(self, miss: NearMiss, most: int, steps_kept: int = 0) -> Candidate | None:
        return self._first_that_passes(itertools.islice(self._new_children(miss), most), steps_kept)

    def _first_that_passes(self, candidates: Iterator[Candidate], steps_kept: int = 0) -> Candidate | None:
        for batch in self._batches(candidates):
            if self._runner.steps_left <= (steps_kept if isinstance(self._tests[0], Example) else 0):
                break
            passed = len(self._tests)
            for candidate in self._sift(batch):
                if self._runner.steps_left > 0 and self._sift([candidate], passed) and self._is_confirmed(candidate):
                    return candidate
        return None

    def _new_children(self, miss: NearMiss) -> Iterator[Candidate]:
        task = self._task
        editable = task.editable
        is_only_impure = task.impure and isinstance(self._tests[0], Check) and not self.first_outcome.error
        if is_only_impure:
            culprits = reached(list(task.program), task.impure)
            editable = [position for position in editable if task.program[position] in culprits]
        for child in children(miss.candidate, editable, task.known, miss.outcome.crash, task.paid):
            if (not is_only_impure or child.edits[0][1].kind is Kind.COPY) and child.texts not in self._seen:
                self._seen.add(child.texts)
                yield child

    def _batches(self, candidates: Iterator[Candidate]) -> Iterator[list[Candidate]]:
        """A batch is small enough that it can overdraw the budget only a little."""
        for size in itertools.chain(BATCHES, itertools.repeat(BATCHES[-1])):
            first = self._tests[0]
            affordable = 1 if isinstance(first, Check) else max(1, 500_000 // self._most_lines[first])
            if not (batch := list(itertools.islice(candidates, min(size, affordable)))):
                return
            yield batch

    def _sift(self, batch: list[Candidate], first: int = 0) -> list[Candidate]:
        """Return the candidates that pass the quick tests from some position on, and note how far the others get."""
        for passed, test in enumerate(self._tests[first:], first):
            outcomes = list(zip(batch, self._run(test, batch), strict=True))
            self._misses += [NearMiss(each, passed + got.closeness, got) for each, got in outcomes if not got.passes]
            batch = [each for each, got in outcomes if got.passes]
        return batch

    def _is_confirmed(self, candidate: Candidate) -> bool:
        """Try a candidate that passes the quick tests on the checks and on fresh examples.

        A check that it fails joins the quick tests.
        """
        task, impure = self._task, set[str]()
        for check in task.checks:
            [outcome] = self._run(check, [candidate])
            if not outcome.passes:
                self._misses.append(NearMiss(candidate, len(self._tests) + outcome.closeness, outcome))
                self._tests.append(self._quicker_than(check, candidate))
                return False
            impure |= outcome.impure
        if impure - task.impure and not self.first_outcome.error:  # the edit has brought in a mistake of its own
            return False
        unlucky = [example for example in self._fresh if not self._run(example, [candidate])[0].passes]
        if len(unlucky) > MOST_UNLUCKY * len(self._fresh):
            return False
        self.impure = impure
        return True

    @functools.cached_property
    def _fresh(self) -> list[Example]:
        has_branches = any(re.search(r"\bif\b", self._task.program[position].text) for position in self._task.editable)
        return self._runner.fresh_examples(self._task.examples, has_branches)

    def _quicker_than(self, check: Check, candidate: Candidate) -> Test:
        """Return an example that a candidate fails, or else the check that it has just failed."""
        for example in self._runner.last_examples():
            if not self._run(example, [candidate])[0].passes:
                return example
        return check

    def _most_promising(self, original: NearMiss) -> NearMiss | None:
        """Take the near miss that is likeliest to have put one slip right and left another."""
        self._misses = [each for each in self._misses if self._may_grow(each.candidate)]
        best = max(self._misses, key=lambda each: _promise(each, original), default=None)
        self._misses = [each for each in self._misses if each is not best]
        return best

    def _may_grow(self, candidate: Candidate) -> bool:
        """One slip that has been paid for does not count."""
        edited = candidate.lineage[1:]
        return len(edited) - any(each.is_paid for each in edited) < self._task.most_slips

    def _without_needless_edits(self, repair: Candidate) -> Candidate:
        """The last edit of two may do by itself, and one that was made in several places may be needed in only some."""
        if repair.parent is not self._original:
            last = repair.edits[0][1].summary
            task = self._task
            singles = children(self._original, task.editable, task.known, (), task.paid)
            alone = [each for each in singles if each.edits[0][1].summary == last]
            repair = next((each for each in alone if self.passes(each) and self._is_confirmed(each)), repair)
        for edit in repair.edits:
            fewer = replace(repair, edits=tuple(each for each in repair.edits if each is not edit))
            if fewer.edits and self.passes(fewer) and self._is_confirmed(fewer):
                repair = fewer
        return repair


def _formulas_of(candidate: Candidate) -> set[str]:
    return formulas_in(node for piece in candidate.program for node in piece.nodes)


def _own_steps(test: Test) -> int:
    """Estimate the work of comparing a result, which grows with the number of right ones."""
    options = getattr(test.expected(), "options", ()) if isinstance(test, Example) else ()
    return STEPS_OF_A_COMPARISON * len(options)


def _promise(miss: NearMiss, original: NearMiss) -> float:
    """Rate a near miss. Passing one more test counts 1, and the other weights only order what ties on that."""
    gain = miss.progress - original.progress
    promise = min(gain, 1 + gain / 10) - 0.08 * miss.candidate.rarity
    if miss.outcome.crash > original.outcome.crash > ():  # it gets further before it crashes
        promise += 0.1
    if miss.outcome.closeness and original.outcome.error:  # it no longer crashes
        promise += 0.2
    if not gain and miss.outcome.crash == original.outcome.crash:  # it has changed nothing
        promise -= 0.3
    if miss.candidate.is_paid:
        promise += 1
    return promise
