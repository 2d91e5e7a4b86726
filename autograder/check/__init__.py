"""You write hidden checks with these names. Import them from `autograder.check`.

Begin with docs/author.md, which shows how they fit together. In the examples, `solution` is the module that holds your
own answers.
"""

from autograder.check.choices import Option, choice
from autograder.check.compare import ANYTHING, AnyOf, number, numbers, same
from autograder.check.cost import limit_cost
from autograder.check.dependence import is_attempt
from autograder.check.expect import expect, naming
from autograder.check.failure import Failure, Raised, require
from autograder.check.findings import finding
from autograder.check.forbid import forbid
from autograder.check.marks import points
from autograder.check.mistakes import Mistakes
from autograder.check.plots import Plot
from autograder.check.student import Function, Student
from autograder.model.result import Picture

__all__ = [
    "ANYTHING",
    "AnyOf",
    "Failure",
    "Function",
    "Mistakes",
    "Option",
    "Picture",
    "Plot",
    "Raised",
    "Student",
    "choice",
    "expect",
    "finding",
    "forbid",
    "is_attempt",
    "limit_cost",
    "naming",
    "number",
    "numbers",
    "points",
    "require",
    "same",
]
