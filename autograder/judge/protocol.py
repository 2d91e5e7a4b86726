"""What the grader and the judge tell each other."""

import ast
from dataclasses import dataclass, field

# The first byte of a message from the judge.
FOR_KERNEL, RULING, SPENT = b"k", b"r", b"s"


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    public: tuple[str, ...] = ()  # the variables that it sets, if students have it too


@dataclass(frozen=True)
class Part:
    """The part of one test cell that the judge runs, and what the names in it mean."""

    in_kernel: str  # the code that the student's kernel runs first. None of it is hidden
    statements: tuple[Statement, ...]
    shows_value: bool  # the last statement is an expression, whose value may be the score
    own: dict[str, ast.stmt]  # the instructor's imports, helpers and constants, which the judge makes for itself
    stars: tuple[ast.stmt, ...]  # the instructor's `from ... import *`
    imported_by_solution: dict[str, tuple[str, str]]  # the module, and any member, that a name means there
    in_notebook: frozenset[str]  # the names that code in the kernel binds
    kept: frozenset[str]  # the names that an earlier hidden part was the last to bind
    shared: frozenset[str]  # the names that the student's code sees as the hidden part binds them
    patched: frozenset[str]  # the attributes of modules that it may replace
    arguments: frozenset[str]  # the variables that it passes to the notebook's functions
    measures_time: bool
    uses_files: bool
    leaves_traces: bool  # it may change the judge, which then cannot serve another submission


@dataclass(frozen=True)
class Ruling:
    """How a part ended."""

    error: str = ""  # the name of the exception, if there was one
    message: str = ""
    line: int = 0
    is_plain_assert: bool = False  # an `assert` of the test's own has failed
    printed: str = ""
    stderr: str = ""  # what the test wrote to standard error
    value: str = ""  # the number that it ends on
    requests: int = 0
    is_broken: bool = False  # a request was left in the middle
    left_figures: bool = False  # open in the kernel, for the end of the cell to draw
    doubts: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)  # the operators and methods to which it gave values
    classes: list[str] = field(default_factory=list)  # of the results that stayed in the kernel
    given_classes: list[str] = field(default_factory=list)  # of its own objects that the student's code could use
    has_changed_a_copy: bool = False  # of a library's object, which the test cannot see
    met_wildcard: bool = False  # one of those claims to equal everything
    own_used: list[str] = field(default_factory=list)  # the instructor's helpers and constants that it used
    bound: list[str] = field(default_factory=list)  # the names that hidden code has bound so far
    withheld: list[str] = field(default_factory=list)  # the variables among those that the student's code cannot see
