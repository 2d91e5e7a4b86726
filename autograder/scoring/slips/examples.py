"""Single calls with known results. Hundreds of candidates can be tried on one in the time of a few checks."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.check.compare import difference, numbers, plain
from autograder.check.differences import Rules
from autograder.check.expected import ANYTHING, AnyOf
from autograder.check.failure import Failure
from autograder.check.mistakes import Probe, outcome
from autograder.check.symptoms import Case
from autograder.check.tolerance import Tolerance
from autograder.check.variations import nearby, size
from autograder.scoring.checks.trace import Trace


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    arguments: Probe
    like: Callable[..., Any]
    rules: Rules

    @property
    def size(self) -> float:
        return sum(size(self.arguments))

    def expected(self) -> Any:
        return outcome(self.like, self.arguments)

    def accepts(self, result: Any, expected: Any) -> bool:
        return difference(result, expected, self.rules) is None


def examples_of(cases: Iterable[Case]) -> list[Example]:
    """Return the calls that `expect` has made or would have made, the smallest first."""
    examples = [Example(case.function.name, probe, case.like, case.rules) for case in cases for probe in case.probes]
    return sorted(examples, key=lambda each: each.size)


def plain_examples(precedents: Iterable[Trace], reference: Mapping[str, Callable[..., Any]]) -> list[Example]:
    """Return the calls that checks have made to the solution. Another result than its own may be right too."""
    calls = [call for precedent in precedents for call in precedent.calls if call[0] in reference]
    examples = [Example(name, arguments, reference[name], Rules(Tolerance())) for name, arguments in calls]
    return sorted(filter(has_a_result, examples), key=lambda each: each.size)


def fresh_examples(examples: list[Example]) -> Iterator[Example]:
    """Make new calls of each function whose results are so few that a wrong candidate may hit them all by luck."""
    for like in dict.fromkeys(example.like for example in examples):
        own = [example for example in examples if example.like is like]
        if all(_is_guessable(plain(example.expected())) for example in own[:3]):
            near = (replace(own[0], arguments=probe) for probe in nearby(each.arguments for each in own))
            yield from filter(has_a_result, near)


def has_a_result(example: Example) -> bool:
    with contextlib.suppress(Exception):
        return example.expected() is not None
    return False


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
