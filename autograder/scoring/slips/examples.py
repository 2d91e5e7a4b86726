"""Single calls with known results. Hundreds of candidates can be tried on one in the time of a few checks."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.check.compare import difference, numbers, plain
from autograder.check.differences import Rules
from autograder.check.expected import ANYTHING, AnyOf
from autograder.check.failure import Failure
from autograder.check.mistakes import Probe, outcome
from autograder.check.student import Function
from autograder.check.symptoms import Case
from autograder.check.tolerance import Tolerance
from autograder.check.variations import nearby, size
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import quietly
from autograder.scoring.checks.trace import Trace
from autograder.wire.copies import is_all_data

MOST_FRESH = 40


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    arguments: Probe

    @functools.cached_property
    def size(self) -> float:
        return sum(size(self.arguments))

    def expected(self) -> Any:
        return outcome(self.case.like, self.arguments)

    def accepts(self, result: Any, expected: Any) -> bool:
        return difference(result, expected, self.case.rules) is None


def examples_of(cases: Iterable[Case]) -> list[Example]:
    """Return the calls that `expect` has made or would have made, the smallest first."""
    return sorted((Example(case, probe) for case in cases for probe in case.probes), key=lambda each: each.size)


def plain_examples(calls: Calls, precedents: Iterable[Trace], reference: Mapping[str, Any]) -> list[Example]:
    """Return the calls of other checks to the solution. Their authors may accept other results too."""
    probes = defaultdict(list)
    for name, arguments in (call for precedent in precedents for call in precedent.calls if call[0] in reference):
        probes[name].append(arguments)
    cases = [Case(Function(calls, name), reference[name], probes[name], Rules(Tolerance())) for name in probes]
    with quietly():
        return [each for each in examples_of(cases) if _is_of_use(each)]


def fresh_examples(examples: list[Example], has_branches: bool) -> list[Example]:
    """Make new calls wherever a wrong candidate may pass by luck: if results are few, or each may have its branch."""
    fresh = []
    with quietly():
        for like in dict.fromkeys(example.case.like for example in examples):
            own = [example for example in examples if example.case.like is like]
            if all(_is_of_use(each) and (has_branches or _is_guessable(plain(each.expected()))) for each in own[:3]):
                fresh += [Example(own[0].case, probe) for probe in nearby(each.arguments for each in own)]
        return [each for each in fresh[:MOST_FRESH] if _is_of_use(each)]


def _is_of_use(example: Example) -> bool:
    return example.case.applies_to(example.arguments) and is_all_data(plain(example.expected()))


def closeness(result: Any, expected: Any) -> float:
    """Rate a result from 0 to 1. One that is nearer may be what is left after the first of two slips is put right."""
    if expected is ANYTHING:
        return 1
    if isinstance(expected, AnyOf):
        return max(closeness(result, option) for option in expected.options[:3])
    if isinstance(expected, tuple) and type(result) in (tuple, list) and len(result) == len(expected) > 0:
        return float(np.mean(list(map(closeness, result, expected))))
    with contextlib.suppress(Failure), np.errstate(all="ignore"):
        own, right = numbers(result), numbers(plain(expected))
        if own is not None and right is not None and own.size == right.size and np.isfinite(own).all():
            sizes = np.linalg.norm(own) + np.linalg.norm(right)
            distance = np.linalg.norm(own.ravel() - right.ravel()) / sizes if 0 < sizes < np.inf else float(sizes > 0)
            return 1 if distance < 1e-6 else 0.8 - 0.4 * float(distance) ** 0.5
    return 0.1 if result is None else 0.3 if type(result) is type(plain(expected)) else 0.2


def _is_guessable(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_guessable, value))
    return not (isinstance(value, float | np.floating) or getattr(getattr(value, "dtype", None), "kind", "") == "f")
