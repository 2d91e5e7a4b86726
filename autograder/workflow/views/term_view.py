"""Gathers what staff see of the whole term, and keeps their forms on old pages from undoing a colleague's change."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.model.person import Person
from autograder.record.facts import Accommodated
from autograder.record.record import Record
from autograder.record.roster import Roster
from autograder.record.standing import Standing
from autograder.workflow.results.term_export import TermSheet, term_scores


@dataclass(frozen=True)
class Enrolment:
    """What holds for one student in every assignment."""

    key: str
    person: Person
    is_dropped: bool
    accommodation: Accommodated | None

    @classmethod
    def of(cls, roster: Roster, key: str) -> "Enrolment":
        return cls(key, roster.people[key], key in roster.dropped, roster.accommodations.get(key))

    @property
    def version(self) -> str:
        return short_digest(self.person.id, self.person.section, self.is_dropped, self.accommodation)


@dataclass(frozen=True)
class TermView:
    sheet: TermSheet
    enrolments: dict[str, Enrolment]  # of the students who are shown, by key, in the order of their ids
    dropped: list[Enrolment]
    sections: list[str]


def view_term(record: Record, section: str = "") -> TermView:
    with record.locks.writing():
        sheet = term_scores(record)
        with record.roster() as roster:
            keys = (roster.people.keys() - roster.removed) | {row.key for row in sheet.rows} | roster.dropped
            everyone = [Enrolment.of(roster, key) for key in keys & roster.people.keys()]
    everyone = [each for each in everyone if not record.course.is_excluded(each.person.id)]
    everyone.sort(key=lambda each: each.person.id)
    chosen = [each for each in everyone if section in ("", each.person.section)]
    return TermView(
        sheet,
        {each.key: each for each in chosen if not each.is_dropped},
        [each for each in chosen if each.is_dropped],
        sorted({each.person.section for each in everyone} - {""}),
    )


def view_enrolment(record: Record, student: str) -> tuple[Enrolment, dict[str, Standing]]:
    """A student's enrolment, and their standing on each assignment in which they take part."""
    key, standings = record.find(student), {}
    with record.locks.writing():
        for name in record.course.assignments():
            with record.assignment(name, [key]) as opened:
                for standing in opened.standings():
                    if standing.key == key:
                        standings[name] = standing
        with record.roster() as roster:
            return Enrolment.of(roster, key), standings


@contextlib.contextmanager
def unless_enrolment_changed(record: Record, key: str, shown: str) -> Iterator[Enrolment]:
    """Refuse unless `shown` is still the version of the enrolment. No other command writes until the block ends."""
    with record.locks.writing():
        with record.roster() as roster:
            enrolment = Enrolment.of(roster, key) if key in roster.people else None
        if not enrolment or enrolment.version != shown:
            raise Refusal(
                "Nothing was saved, because this student's record has changed since this page was loaded. "
                "Reload the page, and look again."
            )
        yield enrolment


def groups_in(standings: list[Standing]) -> dict[str, list[Standing]]:
    """The members of each group, by its name."""
    groups = defaultdict(list)
    for standing in standings:
        if standing.group:
            groups[standing.group].append(standing)
    return dict(sorted(groups.items()))


def groups_version(standings: list[Standing]) -> str:
    return short_digest([(standing.key, standing.group) for standing in standings if standing.group])


@contextlib.contextmanager
def unless_groups_changed(record: Record, assignment: str, shown: str) -> Iterator[None]:
    """Refuse unless `shown` is still the version of the groups. No other command writes until the block ends."""
    with record.locks.writing():
        with record.assignment(assignment) as opened:
            version = groups_version(opened.standings())
        if version != shown:
            raise Refusal(
                "Nothing was saved, because the groups have changed since this page was loaded. "
                "Reload the page, and look again."
            )
        yield
