"""The facts about one assignment, as one transaction sees them."""

from collections import defaultdict
from collections.abc import Collection

from autograder.course.course import Course
from autograder.model.result import Result
from autograder.record.attempts import Attempts, attempts_of
from autograder.record.facts import Deadline, Entry, Fact, Retracted, RubricSet, facts_of, in_force, latest
from autograder.record.roster import Roster

CLASS = ""  # in the place of a student's key, for a fact about the whole class


class ClassFacts:
    """The entries of the students in `only`, or of everyone, by the key that each now has."""

    def __init__(self, course: Course, assignment: str, roster: Roster, only: Collection[str] | None) -> None:
        self.course, self.assignment, self.roster = course, assignment, roster
        self.ledger, self.gradebook = roster.ledger, roster.gradebook
        self.only = None if only is None else {roster.current_key(key) for key in only} & roster.people.keys()
        self._results: dict[str, Result] = {}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in in_force(self.ledger.entries(assignment, self._needed())):
            self._entries[roster.current_key(entry.student)].append(entry)

    @property
    def keys(self) -> list[str]:
        """The students in view, in the order of their ids."""
        people = self.roster.people
        return sorted(people if self.only is None else self.only, key=lambda key: people[key].id)

    @property
    def deadline(self) -> Deadline | None:
        return latest(Deadline, self.entries(CLASS))

    @property
    def rubrics(self) -> dict[str, RubricSet]:
        """The rubric of each question that has been used or changed, by the question's key."""
        return {each.cell: each for each in facts_of(RubricSet, self._entries.get(CLASS, []))}

    def id_of(self, key: str) -> str:
        return self.roster.people[key].id

    def entries(self, key: str) -> list[Entry]:
        return list(self._entries.get(key, ()))

    def attempts(self, key: str) -> Attempts:
        return attempts_of(self.entries(key))

    def add(self, key: str, fact: Fact, why: str = "", by: str = "") -> Entry:
        entry = self.ledger.append(self.assignment, key, fact, why, by)
        self._entries[key].append(entry)
        if isinstance(fact, Retracted):
            self._entries[key] = in_force(self._entries[key])
        return entry

    def results(self, digests: Collection[str]) -> dict[str, Result]:
        """These results, and any that were asked for before."""
        self._results |= self.ledger.results(set(digests) - self._results.keys())
        return self._results

    def _needed(self) -> set[str] | None:
        """The work of someone who is on no roster may be that of a student in view, so it is read too."""
        if self.only is None:
            return None
        strangers = {key for key, person in self.roster.people.items() if not person.is_on_roster}
        if len(strangers) == len(self.roster.people):
            strangers = set()
        return self.roster.with_merged(self.only | strangers) | {CLASS}
