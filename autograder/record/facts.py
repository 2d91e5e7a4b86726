"""Everything that the record can know.

These classes, with their names and their fields, are the stored format. tests/unit/record/test_facts.py pins it.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

import msgspec

from autograder.model.obstacle import Obstacle
from autograder.model.person import Person, Sender
from autograder.model.result import Result, Status
from autograder.model.rubric import Rubric


class _Fact(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Enrolled(_Fact, frozen=True):
    """A student's id and details, from now on."""

    person: Person


class Removed(_Fact, frozen=True):
    """The student is off the roster. Their work stays."""


class Merged(_Fact, frozen=True):
    """This record is the same person as another, which takes over all its facts."""

    into: str  # the other's key


class Deadline(_Fact, frozen=True):
    """The class's deadline."""

    due: datetime | None
    is_waived: bool = False  # staff said that there is none, so a late policy need not miss it
    source: str = ""  # the LMS that said so; empty if staff did

    @property
    def is_by_hand(self) -> bool:
        return not self.source and (self.due is not None or self.is_waived)


class Extension(_Fact, frozen=True):
    """One student's own deadline. A date of None takes it back."""

    due: datetime | None
    source: str = ""  # the LMS that said so; empty if staff did


class Grouped(_Fact, frozen=True):
    """The student's group for the assignment. An empty name takes them out."""

    name: str
    source: str = ""


class Excused(_Fact, frozen=True):
    """The student need not do the assignment, or must after all."""

    is_excused: bool
    source: str = ""


class Dropped(_Fact, frozen=True):
    """The student has left the class, or is back in it. Unlike one who is removed, their work is then not graded."""

    is_dropped: bool


class Accommodated(_Fact, frozen=True):
    """What the student gets in every assignment, from now on and in the place of what they got before."""

    extra_days: float = 0
    slip_days: int = 0  # on top of the course's


class Arrived(_Fact, frozen=True):
    """Work came in. The same work can arrive several times, and is one attempt all the same."""

    work: str  # the fingerprint of its files
    sender: Sender
    time: datetime | None = None  # of handing in
    sequence: int = 0  # grows with each upload to one source; 0 where the source gives no order
    is_late: bool | None = None  # what a source with no times says, if it says anything
    returned_as: str = ""  # the name under which the LMS takes feedback back
    secret: str = ""  # by which the exchange takes feedback back
    is_refused: bool = False  # it could not be taken in, and a note stands in for its files
    packed: datetime | None = None  # the date on the download's file, which orders two downloads that give no times
    attached: tuple[str, ...] = ()  # documents that followed the work; they are kept, but the notebook never sees them
    is_draft: bool = False  # the student uploaded it, and did not submit it
    is_said_on_time: bool = False  # by a source that does not state the zone of its times
    shared_by: str = ""  # the key of the teammate under whom it was filed, if it is theirs
    collected: datetime | None = None  # when it first came in, if it was left out then


class LeftOut(_Fact, frozen=True):
    """A download held work that could not be filed under one student."""

    sender: Sender
    file: str
    sequence: int = 0  # tells a later upload of the same name from this one
    attempts: tuple[Arrived, ...] = ()  # whose files are kept, the earliest first; none in an older record


class Identified(_Fact, frozen=True):
    """Staff said whose some left-out work is."""

    left_out: int  # the number of its entry
    student: str  # a key; empty if it is from nobody in the class


class Chosen(_Fact, frozen=True):
    """Staff said which attempt counts, or that none does."""

    work: str | None
    is_firm: bool = True  # False where it only notes what counted, so that later work may replace it as usual


class Contested(_Fact, frozen=True):
    """Another attempt has come forward, as in a merge, and nothing tells which is to count."""


class Received(_Fact, frozen=True):
    """Staff said when an attempt was handed in. A time of None takes that back."""

    work: str
    time: datetime | None


class Grading(_Fact, frozen=True):
    """The engine graded an attempt."""

    work: str
    source: str  # the fingerprint of the assignment as it was then
    result: str  # the digest under which the ledger keeps the Result
    status: Status
    score: float | None


class Accepted(_Fact, frozen=True):
    """Staff accepted an automatic score, though these obstacles may have lowered it."""

    work: str
    obstacles: tuple[Obstacle, ...]
    score: float | None

    @classmethod
    def of(cls, work: str, result: Result) -> "Accepted":
        return cls(work, result.obstacles, result.score)


class Kind(StrEnum):
    MARK = "mark"
    EXTRA_CREDIT = "extra credit"
    COMMENT = "comment"


class Way(StrEnum):
    """How a judgement was given."""

    BY_NAME = "by name"  # as in Formgrader
    BLIND = "blind"  # with names hidden, and so for the answer and not for the student
    OVERRIDE = "override"


@dataclass(frozen=True)
class Seen:
    """What a person had before them when they judged an answer."""

    answer: str  # its fingerprint; empty if nobody knows which answer that was
    work: str = ""
    output: str | None = None  # the fingerprint of what it showed, where that is known
    points: float = 0
    automatic: float | None = None


class Judged(_Fact, frozen=True):
    """A person's mark, extra credit or comment for one answer. A value of None takes an earlier one back."""

    kind: Kind
    cell: str  # "notebook/grade id"
    seen: Seen
    value: float | str | None
    way: Way = Way.BY_NAME
    items: tuple[str, ...] = ()  # of a mark by the rubric, whose value then follows those items
    batch: str = ""  # shared by all that was given to a group of students at once, which is undone as a whole
    copy_of: int = 0  # of a mark that was passed on from an identical answer: the number of its entry
    supersedes: bool = False  # earlier marks for the answer never count again; false in an older record


class RubricSet(_Fact, frozen=True):
    """The rubric of one question, from now on."""

    cell: str
    rubric: Rubric
    origin: Rubric  # what rubric.toml gave when marking began, by which we notice a later change there


class Overridden(_Fact, frozen=True):
    """Staff set the final score. A score of None takes that back."""

    work: str | None  # the attempt that counted then, if any did
    score: float | None
    out_of: float | None = None  # the assignment's points then, where they were noted


class Retracted(_Fact, frozen=True):
    """An earlier entry is undone, as if it had never been made."""

    entry: int


class Exported(_Fact, frozen=True):
    """We wrote a grade sheet with this digest, so a file that has it is ours to replace."""

    digest: str


class Sent(_Fact, frozen=True):
    """Feedback or grades went out, for the standings that have this digest."""

    step: str
    digest: str


class Fetched(_Fact, frozen=True):
    """One of the student's uploads was taken from the LMS's API, so it is not downloaded again."""

    upload: str  # a digest of its time, and of its files' names and sizes


class GradeSent(_Fact, frozen=True):
    """A grade is about to go to the LMS, or was read back from there."""

    place: str  # the LMS's address, course and assignment
    score: float | None  # on the LMS's scale
    is_excused: bool = False
    is_confirmed: bool = False


class PageSent(_Fact, frozen=True):
    """A feedback page was read back from the LMS."""

    place: str
    name: str


class Outcome(StrEnum):
    """What became of a submission in practice. Only the first always uses a try."""

    TRIED = "tried"
    REPEATED = "repeated"  # an earlier try had the same files
    UNREADABLE = "unreadable"
    HELD = "held"
    FAULT = "fault"  # of the grader's
    NO_TRIES_LEFT = "no tries left"
    LATE = "late"
    REPLACED = "replaced"  # a later submission came before its turn
    NOT_IN_CLASS = "not in class"


FREE_VAIN_RUNS = 3  # how many of a team's runs may end without findings, before each further one uses a try


class Practised(_Fact, frozen=True):
    """A submission was answered for practice. No grade depends on this."""

    upload: str  # a digest that tells the submission from every other
    time: datetime  # of handing in
    place: str  # the exchange, or the LMS's address, course and assignment
    address: str  # by which the page finds the student there
    outcome: Outcome
    number: int = 0  # of the try whose findings the page shows, if it shows any
    tries_left: int | None = None  # as the page says; None without a limit
    closes: datetime | None = None  # when practice ends for the student, as the page says
    work: str = ""  # the fingerprint of its files, if they were read
    source: str = ""  # the fingerprint of the assignment's form for practice
    result: str = ""  # the digest under which the ledger keeps what the student may see of the Result
    ran_in_vain: bool = False  # whether the checks ran on it, and gave no findings
    is_charged: bool = False  # whether that used a try, as the page says


class PracticeReturned(_Fact, frozen=True):
    """The practice page for a submission has gone out, or final feedback has taken its place."""

    upload: str


Fact = (
    Enrolled | Removed | Merged | Deadline | Extension | Arrived | LeftOut | Chosen | Contested | Received | Grading
    | Accepted | Judged | RubricSet | Overridden | Retracted | Exported | Sent | Identified
    | Fetched | GradeSent | PageSent
    | Grouped | Excused | Dropped | Accommodated
    | Practised | PracticeReturned
)  # fmt: skip
SomeFact = TypeVar("SomeFact", bound=_Fact)


@dataclass(frozen=True)
class Entry:
    """A fact, with who recorded it, when and why."""

    number: int
    at: datetime
    by: str
    why: str
    assignment: str  # empty for a fact about a person
    student: str  # a key that outlasts any change of id; empty for a fact about the class
    fact: Fact


def in_force(entries: list[Entry]) -> list[Entry]:
    """The entries that were not undone."""
    undone = {entry.fact.entry for entry in entries if isinstance(entry.fact, Retracted)}
    return [entry for entry in entries if entry.number not in undone]


def facts_of(kind: type[SomeFact], entries: list[Entry]) -> list[SomeFact]:
    return [entry.fact for entry in entries if isinstance(entry.fact, kind)]


def latest(kind: type[SomeFact], entries: list[Entry]) -> SomeFact | None:
    return next(reversed(facts_of(kind, entries)), None)
