"""What grading found out about one submission."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.model.assignment import Files
from autograder.model.obstacle import Obstacle

Marked = tuple[tuple[int, int], ...]  # lines of code, each by its number in the text and its number in its own cell
UNWRITTEN = {"not-answered", "not-defined"}  # the names of the mistakes that only say that there is no answer


class Status(StrEnum):
    GRADED = "graded"
    UNREADABLE = "unreadable"
    UNFINISHED = "unfinished"
    ERROR = "grader error"


@dataclass(frozen=True)
class Picture:
    """`Picture(title, x_label, y_label, yours, expected)` shows two curves on the feedback page.

    `yours` holds the values of the student's curve, and `expected` holds those of the right curve.

    Example:
        failure = Failure("The cost does not fall.")
        failure.picture = Picture("Cost", "step", "cost", yours=[9, 12, 20], expected=[9, 4, 2])
        raise failure
    """

    title: str
    x_label: str
    y_label: str
    yours: list[float]
    expected: list[float]

    def __post_init__(self) -> None:
        """A curve ends where it overflows: neither JSON nor a drawing can hold infinity."""
        for name in ("yours", "expected"):
            finite = itertools.takewhile(lambda value: abs(value) < 1e300, map(float, getattr(self, name)))
            object.__setattr__(self, name, list(finite))


@dataclass(frozen=True)
class Fault:
    """A line of the student's code: one whose repair makes the checks pass, or one that crashes."""

    line: int  # in its cell, counted from 1
    code: str
    kind: str  # "crash", or the kind of slip
    remark: str  # what the student is asked or told of the line
    elsewhere: str = ""  # if the line is not in the question's answer cell: the name that it helps to define
    edit: str = ""  # the repair, which only staff may see

    @property
    def place(self) -> str:
        return f"Line {self.line} of the cell with `{self.elsewhere}`" if self.elsewhere else f"Line {self.line}"

    @property
    def sentence(self) -> str:
        return f"{self.place}, `{self.code.replace('`', '')}`: {self.remark}"


@dataclass(frozen=True)
class Verdict:
    """The outcome of one hidden check, in words that the student may read."""

    sentence: str
    points: float
    earned: float
    feedback: str = ""
    mistakes: tuple[str, ...] = ()
    picture: Picture | None = None
    faults: tuple[Fault, ...] = ()
    follows: bool = False  # whether it fails for a cause that another verdict gives

    @property
    def edits(self) -> list[str]:
        return list(dict.fromkeys(fault.edit for fault in self.faults if fault.edit))


@dataclass(frozen=True)
class Question:
    """One scored cell."""

    notebook: str
    id: str
    title: str
    points: float
    score: float | None  # None: for a person to mark
    by_hand: bool
    answer: str  # what the student wrote for it
    output: str = ""  # what that showed, for a person who marks code
    feedback: str = ""
    verdicts: tuple[Verdict, ...] = ()
    # A fingerprint of each unscored answer cell that leads up to it, by key. A person may comment on those too.
    cells: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.id}"

    @property
    def label(self) -> str:
        """What a page calls it."""
        return self.title or self.id

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(name for verdict in self.verdicts for name in verdict.mistakes))

    @property
    def faults(self) -> tuple[Fault, ...]:
        return tuple(dict.fromkeys(fault for verdict in self.verdicts for fault in verdict.faults))

    @property
    def lines(self) -> list[int]:
        """The numbers of the faulty lines in the answer's cell."""
        return sorted({fault.line for fault in self.faults if not fault.elsewhere})


@dataclass(frozen=True)
class Result:
    status: Status
    cause: str = ""  # why there is no score, in words that the student may read
    advice: str = ""  # what staff can do about that
    questions: tuple[Question, ...] = ()
    repairs: tuple[str, ...] = ()
    incidents: tuple[str, ...] = ()  # limits that were reached
    unanswered: tuple[str, ...] = ()  # the keys of untouched answer cells
    identity: str = ""  # the id from which the student's own data set was made
    sandboxed: bool = True
    obstacles: tuple[Obstacle, ...] = ()  # of the grader's surroundings, which may have cost points
    doubtful: tuple[str, ...] = ()  # the keys of the questions that those may have spoilt

    @property
    def reason(self) -> str:
        return f"{self.cause} {self.advice}".strip()

    @property
    def score(self) -> float | None:
        """The automatic score."""
        return sum(question.score or 0 for question in self.questions) if self.status is Status.GRADED else None


@dataclass(frozen=True)
class Graded:
    result: Result
    files: Files = field(default_factory=dict)  # the content of the autograded folder
    was_run: bool = True  # False only if it is certain that no test has had a part in the result


@dataclass(frozen=True)
class Trial:
    """The run of the instructor's own solution."""

    result: Result
    problems: list[str]  # where it loses points
    notes: list[tuple[str, str]] = field(default_factory=list)  # each cell that the judge cannot settle, and why
    reading_data: frozenset[str] = frozenset()  # the grade ids of the cells whose hidden checks read a variable
    subjects: dict[str, frozenset[str]] = field(default_factory=dict)  # by grade id: the names that its checks use


def labels(questions: Collection[Question]) -> dict[str, str]:
    """A short name for each question, by key: its grade id, with the notebook's name only where two share an id."""
    uses = Counter(question.id for question in questions)
    return {question.key: question.id if uses[question.id] == 1 else question.key for question in questions}


def faulty_lines(code: str, faults: list[Fault]) -> Marked:
    """The lines of some code on which these faults are found. The code may be several cells in one."""
    lines = [line.strip() for line in code.split("\n")]
    marked = []
    for fault in faults:
        alike = [number for number, line in enumerate(lines, 1) if line and line.startswith(fault.code)]
        if fault.line in alike:
            marked.append((fault.line, fault.line))
        elif len(alike) == 1:
            marked.append((alike[0], fault.line))
    return tuple(marked)


def text_fingerprint(text: str) -> str:
    """Equal for equal texts. Blank lines, and spaces at the ends of lines, do not count."""
    lines = [line.rstrip() for line in text.strip().splitlines() if line.strip()]
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:32]


def clamped(score: float, points: float) -> float:
    """The one place where a number becomes a score. NaN earns nothing."""
    return min(round(score, 6), points) if score > 0 else 0.0
