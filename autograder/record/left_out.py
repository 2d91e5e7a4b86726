"""The work that collecting could not file under one student, and what staff have said of it."""

from dataclasses import dataclass
from datetime import datetime

from autograder.model.person import Sender
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Arrived, Entry, Identified, LeftOut, facts_of


@dataclass(frozen=True)
class LeftOutWork:
    number: int  # of its entry, by which staff name it
    fact: LeftOut
    why: str
    owner: str | None  # a key, or empty for nobody in the class; None until staff have said


def left_out_work(facts: ClassFacts, sender: Sender | None = None) -> list[LeftOutWork]:
    """Each upload once, as it was last collected: everyone's, or one sender's."""
    entries = facts.entries(CLASS)
    owners = {each.left_out: facts.roster.current_key(each.student) for each in facts_of(Identified, entries)}
    uploads: dict[object, LeftOutWork] = {}
    for entry in entries:
        if isinstance(fact := entry.fact, LeftOut) and sender in (None, fact.sender):
            uploads.pop(fact.file, None)  # the same one, from when its files were not kept
            why = entry.why or "could not be filed under one student"
            upload = (fact.sender, fact.file, fact.sequence, fact.attempts[-1].work) if fact.attempts else fact.file
            uploads[upload] = LeftOutWork(entry.number, fact, why, owners.get(entry.number))
    return list(uploads.values())


def unsettled(facts: ClassFacts) -> list[LeftOutWork]:
    """What nobody has identified, and no later collecting has filed. The whole class must be in view."""
    waiting = [each for each in left_out_work(facts) if each.owner is None]
    if not waiting:
        return []
    arrivals: dict[Sender, list[Entry]] = {each.fact.sender: [] for each in waiting}
    for key in facts.keys:
        for entry in facts.entries(key):
            if isinstance(entry.fact, Arrived) and entry.fact.sender in arrivals:
                arrivals[entry.fact.sender].append(entry)
    return [
        each
        for each in waiting
        if not any(_settles(entry, each) for entry in arrivals[each.fact.sender])
        and not facts.course.is_excluded(each.fact.sender.id)
    ]


def claims(facts: ClassFacts) -> list[tuple[LeftOut, str]]:
    """Every answer that staff have given on left-out work, in any assignment, oldest first: a key, or empty."""
    left_out: dict[int, LeftOut] = {}
    answers = []
    for entry in facts.ledger.entries(None, [CLASS]):
        if isinstance(entry.fact, LeftOut):
            left_out[entry.number] = entry.fact
        elif isinstance(entry.fact, Identified):
            answers.append((left_out[entry.fact.left_out], facts.roster.current_key(entry.fact.student)))
    return answers


def known_senders(facts: ClassFacts) -> dict[Sender, str]:
    """The key of the student whom staff last named for each account, in any assignment."""
    keys = {fact.sender: key for fact, key in claims(facts)}
    return {sender: key for sender, key in keys.items() if key and sender.is_account}


def first_left_out(facts: ClassFacts, arrival: Arrived) -> datetime | None:
    """When this work of this sender was first collected, if it was left out then."""
    for entry in facts.entries(CLASS):
        attempts = entry.fact.attempts if isinstance(entry.fact, LeftOut) else ()
        if any((each.work, each.sender) == (arrival.work, arrival.sender) for each in attempts):
            return entry.at
    return None


def _settles(entry: Entry, left_out: LeftOutWork) -> bool:
    """Does this arrival from the same sender file that upload, or a later one?"""
    arrival, fact = entry.fact, left_out.fact
    assert isinstance(arrival, Arrived)
    if not fact.attempts:
        return entry.number > left_out.number and arrival.sequence >= fact.sequence
    last = fact.attempts[-1]
    is_later = arrival.sequence > last.sequence or bool(arrival.time and last.time and arrival.time > last.time)
    return entry.number > left_out.number and (arrival.work == last.work or is_later)
