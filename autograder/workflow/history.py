"""Tells everything that the record holds about one student, in order."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.formats.dates import in_short
from autograder.model.person import Person
from autograder.record import facts
from autograder.record.class_facts import CLASS
from autograder.record.facts import Entry
from autograder.record.record import Record
from autograder.record.standing import Standing


@dataclass(frozen=True)
class Event:
    at: datetime
    by: str
    assignment: str
    what: str
    why: str


@dataclass(frozen=True)
class History:
    person: Person
    events: list[Event]
    standings: dict[str, Standing]  # by assignment


def history_of(record: Record, student: str, assignment: str | None = None) -> History:
    names = [record.course.require(assignment)] if assignment else record.assignments()
    key, standings = record.find(student), {}
    for name in names:
        with record.assignment(name, [key]) as opened:
            standings[name] = opened.standing(key)
    with record.roster() as roster:
        person, entries = roster.people[key], roster.ledger.entries(None, roster.with_merged({key}) | {CLASS})
    own = [
        each
        for each in entries
        if each.assignment in ("", *names) and (each.student or isinstance(each.fact, facts.Deadline))
    ]
    narrator = _Narrator(standings, record.course.zone)
    events = [Event(entry.at, entry.by, entry.assignment, narrator.tell(entry), entry.why) for entry in own]
    has_events = {event.assignment for event in events}
    return History(person, events, {name: each for name, each in standings.items() if name in has_events or assignment})


class _Narrator:
    """Puts entries into words. It must be given them in order."""

    def __init__(self, standings: dict[str, Standing], zone: ZoneInfo) -> None:
        self.standings, self.zone = standings, zone
        self._told: dict[int, str] = {}
        self._people: dict[str, Person] = {}

    def tell(self, entry: Entry) -> str:
        self._told[entry.number] = self._words(entry)
        return self._told[entry.number]

    def _words(self, entry: Entry) -> str:
        def attempt(work: str | None) -> str:
            known = self.standings[entry.assignment].attempts.by_work.get(work or "")
            return f"attempt {known.number}" if known else "an earlier attempt" if work is not None else "no attempt"

        match fact := entry.fact:
            case facts.Enrolled(person):
                verb = "is now" if entry.student in self._people else "enrolled as"
                self._people[entry.student] = person
                others = f", also {', '.join(person.other_ids)}" if person.other_ids else ""
                return f"{verb} {person}{others}" + ("" if person.is_on_roster else ", on no roster")
            case facts.Removed():
                return "taken off the roster"
            case facts.Merged():
                return f"the record of {self._people[entry.student].id} was merged in"
            case facts.Deadline(due):
                return (
                    f"{'extension' if entry.student else 'deadline of the class'}: {in_short(due, self.zone) or 'none'}"
                )
            case facts.Arrived():
                time = (
                    f", handed in {in_short(fact.time, self.zone)}" if fact.time else ", late" if fact.is_late else ""
                )
                return f"{attempt(fact.work)} came from {fact.sender.source}{time}"
            case facts.Chosen(work):
                return f"{attempt(work)} was chosen to count"
            case facts.Contested():
                return "both merged records had an attempt"
            case facts.Received(work, time):
                return f"{attempt(work)} was said to be handed in {in_short(time, self.zone)}"
            case facts.Graded():
                return f"{attempt(fact.work)} was graded: " + (
                    fact.status if fact.score is None else f"{fact.score:g} automatic points"
                )
            case facts.Judged():
                value = (
                    "none"
                    if fact.value is None
                    else repr(fact.value)
                    if isinstance(fact.value, str)
                    else f"{fact.value:g}"
                )
                return f"{fact.kind} on {fact.cell.partition('/')[2]} of {attempt(fact.seen.work)}: {value}"
            case facts.Overridden(work, score):
                return f"final score for {attempt(work)}: " + (
                    "no longer set by hand" if score is None else f"set to {score:g}"
                )
            case facts.Retracted(number):
                return f"undone: {self._told[number]}"
        raise ValueError(f"{entry} is about no student")
