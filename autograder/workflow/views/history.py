"""Lists everything that the record holds about one student, in order."""

import functools
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.formats.dates import in_short
from autograder.formats.text import in_words
from autograder.model.person import Person
from autograder.model.rubric import Rubric
from autograder.record import facts
from autograder.record.class_facts import CLASS
from autograder.record.facts import Entry, facts_of, in_force, latest
from autograder.record.record import Record
from autograder.record.roster import Roster
from autograder.record.standing import Standing
from autograder.workflow.practice.wording import practice_in_words


@dataclass(frozen=True)
class Event:
    number: int  # of its entry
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
        person, events = roster.people[key], events_of(roster, key, standings, record.course.zone)
    has_events = {event.assignment for event in events}
    return History(person, events, {name: each for name, each in standings.items() if name in has_events or assignment})


def events_of(roster: Roster, key: str, standings: dict[str, Standing], zone: ZoneInfo) -> list[Event]:
    """What concerns one student, in the assignments for which `standings` holds their standing."""
    describer, events = _Describer(standings, zone), []
    for entry in roster.ledger.entries(None, roster.with_merged({key}) | {CLASS}):
        if entry.assignment in ("", *standings) and (what := describer.describe(entry)):
            events.append(Event(entry.number, entry.at, entry.by, entry.assignment, what, entry.why))
    return events


class _Describer:
    """Puts entries into words. It must be given them in order."""

    def __init__(self, standings: dict[str, Standing], zone: ZoneInfo) -> None:
        self.standings, self.zone = standings, zone
        self._descriptions: dict[int, str] = {}
        self._people: dict[str, Person] = {}
        self._cells: dict[int, str] = {}  # that each judgement or rubric is for, by its entry's number
        self._by_cell: dict[tuple[str, str], list[Entry]] = defaultdict(list)  # by assignment and cell

    def describe(self, entry: Entry) -> str:
        """Describe an entry. Returns an empty text for one about the class that did not affect this student."""
        fact = entry.fact
        if isinstance(fact, facts.Judged | facts.RubricSet):
            self._cells[entry.number] = fact.cell
        cell = self._cells.get(fact.entry if isinstance(fact, facts.Retracted) else entry.number, "")
        if cell:
            self._by_cell[entry.assignment, cell].append(entry)
        if entry.student or isinstance(fact, facts.Deadline):
            self._descriptions[entry.number] = self._words(entry)
            return self._descriptions[entry.number]
        return self._rubric_change(entry.assignment, cell) if cell else ""

    def _rubric_change(self, assignment: str, cell: str) -> str:
        """Tell how the last entry on a question, which changed its rubric, moved the student's marks."""
        entries = self._by_cell[assignment, cell]
        old, new = _rubric(entries[:-1]), _rubric(entries)
        if not (old and new):
            return ""
        judgements = facts_of(facts.Judged, in_force(entries))
        marks = {judged.seen.answer: judged for judged in judgements if judged.kind is facts.Kind.MARK}
        moves = []
        for mark in marks.values():
            before, after = (each.score(mark.items) if each.chosen(mark.items) else None for each in (old, new))
            if before != after:
                attempt = self._attempt(assignment, mark.seen.work)
                moves.append(_move(attempt, before, after))
        return f"a change of the rubric of {cell.partition('/')[2]} {', and '.join(moves)}" if moves else ""

    def _attempt(self, assignment: str, work: str | None) -> str:
        known = self.standings[assignment].attempts.by_work.get(work or "")
        if known:
            return f"attempt {known.number}"
        return "no attempt" if work is None else "an earlier attempt"

    def _words(self, entry: Entry) -> str:
        attempt = functools.partial(self._attempt, entry.assignment)
        match fact := entry.fact:
            case facts.Enrolled(person):
                verb = "is now" if entry.student in self._people else "enrolled as"
                self._people[entry.student] = person
                others = f", also {', '.join(person.other_ids)}" if person.other_ids else ""
                section = f', in the section "{person.section}"' if person.section else ""
                return f"{verb} {person}{others}{section}" + ("" if person.is_on_roster else ", not on the roster")
            case facts.Dropped(is_dropped):
                return "dropped from the class" if is_dropped else "restored to the class"
            case facts.Accommodated(extra_days, slip_days):
                return f"extra days on every deadline: {extra_days:g}; extra slip days: {slip_days}"
            case facts.Grouped(name):
                return f"group: {name or 'none'}"
            case facts.Excused(is_excused):
                return "excused" if is_excused else "no longer excused"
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
            case facts.Judged(_, cell) if fact.items:
                rubric = _rubric(self._by_cell[entry.assignment, cell])
                items = ", ".join(in_words(item.comment) for item in rubric.chosen(fact.items)) if rubric else ""
                what = f"mark by the rubric on {cell.partition('/')[2]} of {attempt(fact.seen.work)}"
                return f"{what}: {in_words(fact.value)}" + (f", for {items}" if items else "")
            case facts.Judged():
                what = "override" if fact.way is facts.Way.OVERRIDE else fact.kind
                return f"{what} on {fact.cell.partition('/')[2]} of {attempt(fact.seen.work)}: {in_words(fact.value)}"
            case facts.Overridden(work, score):
                return f"final score by hand for {attempt(work)}: {in_words(score)}"
            case facts.GradeSent(_, score, is_excused, is_confirmed):
                grade = "the excusal" if is_excused else f"the grade {in_words(score)}"
                return f"{grade} was read back from the LMS" if is_confirmed else f"sending {grade} began"
            case facts.PageSent(_, name):
                return f"the page {name} was sent"
            case facts.Practised():
                return f"the submission of {self._time(fact.time)} {practice_in_words(fact)}"
            case facts.Fetched() | facts.PracticeReturned():
                return ""
            case facts.Retracted(number):
                return f"undone: {self._descriptions[number]}"
        raise ValueError(f"{entry} is about no student")

    def _time(self, moment: datetime | None) -> str:
        return in_short(moment, self.zone) or "none"

    def _handed_in(self, arrival: facts.Arrived) -> str:
        if arrival.time:
            return in_short(arrival.time, self.zone)
        return {True: "late", False: "on time", None: "at an unknown time"}[arrival.is_late]


def _move(attempt: str, before: float | None, after: float | None) -> str:
    """A mark has no value while one of its items is deleted."""
    if after is None:
        return f"set aside the mark {in_words(before)} of {attempt}"
    if before is None:
        return f"made the mark {in_words(after)} of {attempt} count again"
    return f"moved the mark of {attempt} from {in_words(before)} to {in_words(after)}"


def _rubric(entries: list[Entry]) -> Rubric | None:
    """The rubric that holds after these entries on one question."""
    last = latest(facts.RubricSet, in_force(entries))
    return last.rubric if last else None
