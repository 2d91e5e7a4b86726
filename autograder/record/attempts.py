"""A student's attempts at one assignment, and which of them counts. Everything here is a pure function of the facts."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.model.person import FOLDER, SUBMITTED
from autograder.record.facts import Arrived, Chosen, Contested, Entry, Received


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
        """When the work was first there. Handing it in again does not make it late."""
        return self.received or min((arrival.time for arrival in self.arrivals if arrival.time), default=None)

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
        if self.handed_in:
            return bool(due and self.handed_in > due)
        return None if due or True in said else False


@dataclass
class Attempts:
    by_work: dict[str, Attempt] = field(default_factory=dict)
    counting: Attempt | None = None
    is_chosen: bool = False  # by staff
    is_undecided: bool = False  # another attempt has as good a claim, so a person must choose

    def has(self, arrival: Arrived) -> bool:
        return arrival.work in self.by_work and arrival in self.by_work[arrival.work].arrivals

    def arrivals(self) -> list[Arrived]:
        return [arrival for attempt in self.by_work.values() for arrival in attempt.arrivals]


def attempts_of(entries: list[Entry]) -> Attempts:
    attempts = Attempts()
    for entry in entries:
        match entry.fact:
            case Arrived() as arrival:
                _arrive(attempts, arrival, entry.at)
            case Chosen(work):
                attempts.counting = attempts.by_work[work] if work else None
                attempts.is_chosen, attempts.is_undecided = True, False
            case Contested():
                attempts.is_undecided = True
            case Received(work, time):
                attempts.by_work[work].received = time
    return attempts


def is_before(one: Arrived, other: Arrived) -> bool:
    """Is it certain that one was handed in before the other?"""
    if one.sequence and other.sequence and one.sender.source == other.sender.source:
        return one.sequence < other.sequence
    return bool(one.time and other.time and one.time < other.time)


def _arrive(attempts: Attempts, new: Arrived, at: datetime) -> None:
    """The latest attempt counts. Where nothing tells which that is, staff's word does, or else they are asked."""
    is_new_work = new.work not in attempts.by_work
    is_superseded = any(is_before(new, old) for old in attempts.arrivals())
    attempt = attempts.by_work.setdefault(new.work, Attempt(len(attempts.by_work) + 1, new.work, at))
    # One upload that is read again, as after the course's time zone was put right, replaces its first reading.
    attempt.arrivals = [old for old in attempt.arrivals if not (old.time and _is_same_upload(old, new))] + [new]
    current = attempts.counting
    if current is attempt or is_superseded:
        return
    if current is None:
        if is_new_work:
            attempts.counting, attempts.is_chosen = attempt, False
        return
    is_later = _is_later(new, current)
    if not is_new_work and not is_later:
        return
    if new.sender.source in (FOLDER, SUBMITTED):  # staff filed it by hand
        attempts.counting, attempts.is_chosen, attempts.is_undecided = attempt, False, False
    elif attempts.is_chosen:
        attempts.is_undecided = True
    elif is_later or all(old.sender.source == new.sender.source for old in current.arrivals):
        attempts.counting = attempt
    else:
        attempts.is_undecided = True


def _is_later(new: Arrived, attempt: Attempt) -> bool:
    """Is it certain that the arrival came after the attempt?"""
    came_after_collecting = new.time and not attempt.handed_in and new.time > attempt.first_seen
    return bool(came_after_collecting) or any(is_before(old, new) for old in attempt.arrivals)


def _is_same_upload(one: Arrived, other: Arrived) -> bool:
    return bool(one.sequence) and (one.sender.source, one.sequence) == (other.sender.source, other.sequence)
