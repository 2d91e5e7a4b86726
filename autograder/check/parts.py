"""Credit for the right parts of a result that is a tuple, such as `(theta, history)`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.check.assumptions import shape_of
from autograder.check.compare import difference
from autograder.check.descriptions import joined
from autograder.check.differences import Rules, capitalized, part_name
from autograder.check.expected import AnyOf
from autograder.check.mistakes import Probe, outcome
from autograder.check.student import Function


@dataclass(frozen=True)
class Parts:
    """The positions of the parts that earn credit, and of those that are wrong on some probe."""

    right: list[int]
    wrong: list[int]

    @property
    def credit(self) -> float:
        return len(self.right) / (len(self.right) + len(self.wrong))

    def sentence(self) -> str:
        """Say which parts are right and which are not."""
        return f"{capitalized(_subject(self.right))} right in each test here, and {_subject(self.wrong)} not."


def _subject(positions: list[int]) -> str:
    return f"{joined([part_name(i) for i in positions])} {'is' if len(positions) == 1 else 'are'}"


def count_parts(like: Callable[..., Any], probes: list[Probe]) -> int:
    """Return the length of the reference's results if all are tuples of one length above 1, and otherwise 0."""
    options = [option for probe in probes for option in _options(outcome(like, probe))]
    lengths = {len(option) if isinstance(option, tuple) else 0 for option in options}
    return max(lengths) if len(lengths) == 1 and lengths != {1} else 0


def judge_parts(function: Function, like: Callable[..., Any], probes: list[Probe], rules: Rules) -> Parts | None:
    """Compare each part on every probe. Return None unless some part earns credit and another is wrong."""
    count = count_parts(like, probes)
    if not count or rules.any_order:
        return None
    results, closest = [], []
    right = set(range(count))
    for probe in probes:
        got = function.recall(*probe)
        if not isinstance(got, tuple | list) or len(got) != count:
            return None
        # All parts are held to one option, since they must fit together.
        options = [(_right_parts(got, option, rules) & right, option) for option in _options(outcome(like, probe))]
        right, option = max(options, key=lambda each: len(each[0]))
        if not right:
            return None
        results.append(got)
        closest.append(option)
    wrong = [i for i in range(count) if i not in right]
    earned = [i for i in sorted(right) if not _is_free(results[0][i], [each[i] for each in closest], probes, rules)]
    return Parts(earned, wrong) if earned and wrong else None


def _options(expected: Any) -> list[Any]:
    if isinstance(expected, AnyOf) and expected.options:
        return [each for option in expected.options for each in _options(option)]
    return [expected]


def _right_parts(got: Any, expected: tuple[Any, ...], rules: Rules) -> set[int]:
    return {i for i, part in enumerate(expected) if difference(got[i], part, rules) is None}


def _is_free(first: Any, expected: list[Any], probes: list[Probe], rules: Rules) -> bool:
    """Tell whether a part can be had with no work: as a constant, as an argument, or as the length of one."""
    evasions = [[first] * len(probes)]
    for arguments in zip(*probes, strict=False):
        evasions += [list(arguments), [_length(each) for each in arguments]]
    return any(
        all(difference(got, part, rules) is None for got, part in zip(evasion, expected, strict=True))
        for evasion in evasions
    )


def _length(value: Any) -> int | None:
    return next(iter(shape_of(value)), len(value) if isinstance(value, str) else None)
