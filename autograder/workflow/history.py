"""Tells everything that the record holds about one student, in order."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.formats.dates import in_short
from autograder.formats.text import in_words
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
                section = f', in the section "{person.section}"' if person.section else ""
                return f"{verb} {person}{others}{section}" + ("" if person.is_on_roster else ", on no roster")
            case facts.Removed():
                return "taken off the roster"
            case facts.Merged():
                return f"the record of {self._people[entry.student].id} was merged in"
            case facts.Deadline(due):
                return f"deadline of the class: {self._time(due)}"
            case facts.Extension(due):
                return f"extension: {self._time(due)}"
            case facts.Arrived():
                return f"{attempt(fact.work)} came from {fact.sender.source}, handed in {self._handed_in(fact)}"
            case facts.Chosen(work, is_firm):
                return f"{attempt(work)} was chosen to count" if is_firm else f"{attempt(work)} counts"
            case facts.Contested():
                return "it became unclear which attempt should count"
            case facts.Received(work, time):
                return f"time of handing in for {attempt(work)}: {self._time(time)}"
            case facts.Grading(score=None):
                return f"{attempt(fact.work)} got no score: {fact.status}"
            case facts.Grading():
                return f"{attempt(fact.work)} was graded: {in_words(fact.score)} automatic points"
            case facts.Accepted(work, obstacles, score):
                needs = ", ".join(obstacle.need for obstacle in obstacles)
                return f"{in_words(score)} automatic points were accepted for {attempt(work)}, which needs {needs}"
            case facts.Judged():
                what = "override" if fact.way is facts.Way.OVERRIDE else fact.kind
                return f"{what} on {fact.cell.partition('/')[2]} of {attempt(fact.seen.work)}: {in_words(fact.value)}"
            case facts.Overridden(work, score):
                return f"final score by hand for {attempt(work)}: {in_words(score)}"
            case facts.Retracted(number):
                return f"undone: {self._told[number]}"
        raise ValueError(f"{entry} is about no student")

    def _time(self, moment: datetime | None) -> str:
        return in_short(moment, self.zone) or "none"

    def _handed_in(self, arrival: facts.Arrived) -> str:
        if arrival.time:
            return in_short(arrival.time, self.zone)
        return {True: "late", False: "on time", None: "at an unknown time"}[arrival.is_late]
