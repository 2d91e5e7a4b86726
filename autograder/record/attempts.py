"""A student's attempts at one assignment, and which of them counts. Everything here is a pure function of the facts."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto

from autograder.model.person import FOLDER, SUBMITTED
from autograder.record.facts import Arrived, Chosen, Contested, Entry, Received

WIDEST_ZONE_GAP = timedelta(hours=26)  # between any two clocks on earth


class Claim(Enum):
    """An arrival's right to count."""

    NONE = auto()
    LATEST = auto()
    BY_HAND = auto()  # staff filed it, which also settles any doubt
    UNCLEAR = auto()


@dataclass
class Attempt:
    """One piece of work, however often it was handed in."""

    number: int  # from 1, in the order of collecting
    work: str
    first_seen: datetime
    arrivals: list[Arrived] = field(default_factory=list)
    received: datetime | None = None  # the time that staff gave

    @property
    def handed_in(self) -> datetime | None:
        return self.received or self.first_handed_in

    @property
    def first_handed_in(self) -> datetime | None:
        """When the work was first there, by its sources. Handing it in again does not make it late."""
        submitted = [arrival.time for arrival in self.arrivals if arrival.time and not arrival.is_draft]
        return min(submitted or [arrival.time for arrival in self.arrivals if arrival.time], default=None)

    @property
    def is_draft(self) -> bool:
        """Was it never submitted? An arrival with no time comes from a source that does not tell drafts apart."""
        told = [arrival.is_draft for arrival in self.arrivals if arrival.time or arrival.is_draft]
        return bool(told) and all(told)

    @property
    def last_arrival(self) -> Arrived:
        """The arrival that feedback answers: the latest that has a way back to the student."""
        return max(
            reversed(self.arrivals),
            key=lambda each: (bool(each.secret or each.returned_as), each.time or datetime.min, each.sequence),
        )

    def is_late(self, due: datetime | None) -> bool | None:
        """Was it handed in after the deadline? None if that cannot be told."""
        said = {arrival.is_late for arrival in self.arrivals}
        if due and self.received:
            return self.received > due
        if False in said or (due and self.first_seen <= due and not self.handed_in):
            return False
        if due and self.handed_in and due < self.handed_in <= due + WIDEST_ZONE_GAP:
            is_in_doubt = any(each.is_said_on_time and each.time == self.handed_in for each in self.arrivals)
            return None if is_in_doubt else True
        if self.handed_in:
            return bool(due and self.handed_in > due)
        return None if due or True in said else False


@dataclass
class Attempts:
    by_work: dict[str, Attempt] = field(default_factory=dict)
    counting: Attempt | None = None
    is_chosen: bool = False  # by staff
    is_undecided: bool = False  # another attempt has as good a claim, so a person must choose

    @property
    def counting_work(self) -> str | None:
        """The fingerprint of the attempt that counts, if one does."""
        return self.counting.work if self.counting else None

    def arrivals(self) -> list[Arrived]:
        return [arrival for attempt in self.by_work.values() for arrival in attempt.arrivals]


def attempts_of(entries: list[Entry]) -> Attempts:
    attempts = Attempts()
    for entry in entries:
        match entry.fact:
            case Arrived() as arrival:
                _arrive(attempts, arrival, arrival.collected or entry.at)
            case Chosen(work, is_firm):
                attempts.counting = attempts.by_work[work] if work else None
                attempts.is_chosen, attempts.is_undecided = is_firm, False
            case Contested():
                attempts.is_undecided = True
            case Received(work, time):
                attempts.by_work[work].received = time
    return attempts


def _is_before(one: Arrived, other: Arrived) -> bool:
    """Is it certain that one was handed in before the other?"""
    is_one_source = one.sender.source == other.sender.source
    if is_one_source and one.sequence and other.sequence:
        return one.sequence < other.sequence
    return bool(one.time and other.time and one.time < other.time)


def _was_packed_before(one: Arrived, other: Arrived) -> bool:
    """Where times are missing, do the dates of their files put one first? Copying a file can renew its date."""
    return bool(not (one.time and other.time) and one.packed and other.packed and one.packed < other.packed)


def is_same_upload(one: Arrived, other: Arrived) -> bool:
    return bool(one.sequence) and (one.sender.source, one.sequence) == (other.sender.source, other.sequence)


def _arrive(attempts: Attempts, new: Arrived, at: datetime) -> None:
    """Add an arrival to its attempt, and settle whether that attempt now counts."""
    is_new_work = new.work not in attempts.by_work
    claim = _claim(attempts, new, is_new_work)
    if is_new_work:
        attempts.by_work[new.work] = Attempt(len(attempts.by_work) + 1, new.work, at, received=_received(attempts, new))
    attempt = attempts.by_work[new.work]
    # One upload that is read again, as after the course's time zone was put right, replaces its first reading.
    attempt.arrivals = [old for old in attempt.arrivals if not (old.time and is_same_upload(old, new))] + [new]
    if claim is Claim.UNCLEAR:
        attempts.is_undecided = True
    elif claim is not Claim.NONE:
        attempts.counting, attempts.is_chosen = attempt, False
        if claim is Claim.BY_HAND:
            attempts.is_undecided = False


def _claim(attempts: Attempts, new: Arrived, is_new_work: bool) -> Claim:
    """What right an arrival has to replace the attempt that counts. docs/record.md gives these rules in this order."""
    current = attempts.counting
    if any(_is_before(new, old) or _was_packed_before(new, old) for old in attempts.arrivals()):
        return Claim.NONE
    if current is None:
        return Claim.LATEST if is_new_work else Claim.NONE
    is_later = _is_later(new, current)
    if new.work == current.work or not (is_new_work or is_later):
        return Claim.NONE
    if new.sender.source in (FOLDER, SUBMITTED):
        return Claim.BY_HAND
    if attempts.is_chosen or any(is_same_upload(new, old) and not old.is_refused for old in current.arrivals):
        return Claim.UNCLEAR
    if is_later or all(old.sender.source == new.sender.source for old in current.arrivals):
        return Claim.LATEST
    return Claim.UNCLEAR


def _is_later(new: Arrived, attempt: Attempt) -> bool:
    """Is it certain that the arrival came after the attempt?"""
    came_after_collecting = new.time and not attempt.handed_in and new.time > attempt.first_seen
    return bool(came_after_collecting) or any(_is_before(old, new) for old in attempt.arrivals)


def _received(attempts: Attempts, new: Arrived) -> datetime | None:
    """The time that staff gave for the same work, where the arrival only adds a document to it."""
    for attempt in reversed(attempts.by_work.values()):
        if new.attached and any(old.time == new.time for old in attempt.arrivals):
            return attempt.received
    return None
