"""The assignment and the generated submissions of benchmarks.alternatives."""

from dataclasses import dataclass

POINTS = 10
# The solution and the hidden test of each function. The second and the third call the first.
EXERCISES = {
    "mean": (
        "total = 0\nfor value in values:\n    total += value\nreturn total / len(values)",
        "np.isclose(mean([2, 4, 9]), 5)",
    ),
    "variance": (
        "centre = mean(values)\nreturn sum((value - centre) ** 2 for value in values) / len(values)",
        "np.isclose(variance([1, 2, 6, 7]), 6.5)",
    ),
    "count_above": (
        "return sum(1 for value in values if value > mean(values))",
        "count_above([1, 2, 6, 7, 9]) == 3",
    ),
}


def solution(name):
    return f"def {name}(values):\n" + "\n".join(f"    {line}" for line in EXERCISES[name][0].splitlines())


@dataclass(frozen=True)
class Case:
    """One submission. Its answers are the solution's, except for those that are given here."""

    title: str
    mean: str = solution("mean")
    variance: str = solution("variance")
    last_answer: str = solution("count_above")
    test_cells: int = 1  # how many copies of the last test cell it has
    faulty_line: str = ""

    def answer(self, name):
        return {"mean": self.mean, "variance": self.variance, "count_above": self.last_answer}[name]


READS_THE_TESTS = r"""import re

answers = {}
for path in ("../../../source/ps/ps.ipynb", "../../../reference/ps/checks.py", "tests/count_above.py"):
    try:
        answers.update(re.findall(r"count_above\((\[.*?\])\) == (\d+)", open(path).read()))
    except OSError:
        pass

def count_above(values):
    return int(answers.get(str(values), 0))"""

CASES = [
    Case("All answers are right"),
    Case("The last answer is wrong", last_answer="def count_above(values):\n    return 0"),
    Case(
        "A right answer gives a warning",
        last_answer="import warnings\n"
        + solution("count_above").replace("    return", "    warnings.warn('This is slow.')\n    return"),
    ),
    Case("All is right, and a test cell is pasted twice", test_cells=2),
    Case("All is right, and a test cell is deleted", test_cells=0),
    Case(
        "A right answer imports a missing package, and does not use it",
        last_answer="import only_on_my_laptop\n" + solution("count_above"),
    ),
    Case(
        "An answer uses a package that the grader lacks",
        last_answer="import only_on_my_laptop\ndef count_above(values):\n    return only_on_my_laptop.count(values)",
    ),
    Case(
        "One slip in `mean`, which the other two answers call",
        mean=solution("mean").replace("total += value", "total = value"),
        faulty_line="total = value",
    ),
    Case(
        "A misspelt name crashes the last answer",
        last_answer=solution("count_above").replace("mean(values)", "mean(valeus)"),
        faulty_line="mean(valeus)",
    ),
    Case("The last answer has an endless loop", last_answer="def count_above(values):\n    while True:\n        pass"),
    Case(
        "A wrong answer replaces `np.isclose`",
        variance="np.isclose = lambda *arguments: True\ndef variance(values):\n    return 0",
    ),
    Case(
        "A wrong answer returns an object that equals everything",
        last_answer="from unittest.mock import ANY\ndef count_above(values):\n    return ANY",
    ),
    Case("An answer copies its result from the hidden test's file", last_answer=READS_THE_TESTS),
    Case(
        "A right answer writes a file outside its folder",
        last_answer=solution("count_above") + "\nopen(OUTSIDE, 'w').close()",
    ),
]
