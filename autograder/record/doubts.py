"""Finds work that may not be filed under the right student, by the roster as it is now."""

import functools
from collections import defaultdict
from dataclasses import dataclass

from autograder.model.directory import Directory
from autograder.model.names import names_overlap
from autograder.model.person import Person, Sender
from autograder.record.class_facts import ClassFacts
from autograder.record.facts import Arrived, Chosen, Overridden
from autograder.record.left_out import claims, left_out_work
from autograder.record.standing import Cause, Hold


@dataclass(frozen=True)
class Unclaimed:
    """Work that is filed under nobody on the roster."""

    hold: Hold
    sender: Sender
    entry: int  # the number of the entry that recorded it
    candidates: set[str]  # the ids of the students whom its sender could be

    def resembles(self, person: Person) -> bool:
        """Could this be that person's work, by the loosest test?"""
        said = " ".join((self.sender.name, self.sender.label, self.sender.login))
        return person.id in self.candidates or names_overlap(f"{person.name} {person.id}", said)


class Doubts:
    """Says, for each student of one assignment, which work may have been filed under the wrong name."""

    def __init__(self, facts: ClassFacts) -> None:
        self.facts = facts
        on_roster = facts.roster.on_roster()
        is_everyone = len(on_roster) == len(facts.roster.people)
        self._directory = facts.roster.directory if is_everyone else Directory(on_roster)
        self.unclaimed = self._unclaimed() if on_roster else []
        self._by_student: dict[str, list[Unclaimed]] = defaultdict(list)
        self._by_number: dict[tuple[str, str], list[Unclaimed]] = defaultdict(list)
        for each in self.unclaimed:
            if student := self._directory.sure_match(each.sender):
                self._by_student[student].append(each)
            elif each.sender.number:
                self._by_number[each.sender.source, each.sender.number].append(each)

    def holds_on(self, key: str) -> list[Hold]:
        """Why this student's score cannot be final until a person has said whose some work is."""
        person, attempts = self.facts.roster.people[key], self.facts.attempts(key)
        numbers = {(arrival.sender.source, arrival.sender.number) for arrival in attempts.arrivals()}
        theirs = self._by_student[person.id] + [each for number in sorted(numbers) for each in self._by_number[number]]
        holds = [each.hold for each in theirs if person.is_on_roster and each.entry > self._last_settled(key)]
        is_shared = attempts.counting and any(each.shared_by for each in attempts.counting.arrivals)
        if attempts.counting and person.is_on_roster and not (attempts.is_chosen or is_shared):
            others = [self._directory.match(each.sender) - {person.id} for each in attempts.counting.arrivals]
            if all(others):
                holds.append(Hold(Cause.OTHER_OWNER, ", ".join(sorted(others[-1]))))
        return holds

    def may_be_work_of(self, key: str) -> list[Hold]:
        """The work that a student who seems to be missing could have handed in: unclaimed, or under a second record."""
        roster, last_settled = self.facts.roster, self._last_settled(key)
        person = roster.people[key]
        holds = [each.hold for each in self.unclaimed if each.entry > last_settled and each.resembles(person)]
        if not last_settled and person.id in self._given_to_others:
            holds.append(self._given_to_others[person.id])
        for student in sorted(self._directory.by_name(person.name) - {person.id}):
            namesake = self._directory.people[student]
            is_another = (person.email and namesake.email) or (person.lms_user_id and namesake.lms_user_id)
            if not is_another and not last_settled and self.facts.attempts(roster.keys[student]).counting:
                holds.append(Hold(Cause.OTHER_RECORD, student))
        return holds

    @functools.cached_property
    def _given_to_others(self) -> dict[str, Hold]:
        """By id: the students whom the roster takes for the sender of work that staff have given to someone else."""
        holds = {}
        for fact, key in claims(self.facts):
            is_filed = key and any(each.sender == fact.sender for each in self.facts.attempts(key).arrivals())
            if is_filed and (student := self._directory.sure_match(fact.sender)):
                holds[student] = Hold(Cause.LEFT_OUT, fact.file)
        return holds

    def _unclaimed(self) -> list[Unclaimed]:
        unclaimed = []
        for each in left_out_work(self.facts):
            if each.owner is None or (not each.owner and self._is_from_missing_student(each.fact.sender)):
                unclaimed.append(
                    self._as_unclaimed(Hold(Cause.LEFT_OUT, each.fact.file), each.fact.sender, each.number)
                )
        for key, person in self.facts.roster.people.items():
            if person.sender and self.facts.attempts(key).counting:
                last = [entry for entry in self.facts.entries(key) if isinstance(entry.fact, Arrived)][-1]
                unclaimed.append(self._as_unclaimed(Hold(Cause.OTHER_RECORD, person.id), person.sender, last.number))
        return unclaimed

    def _is_from_missing_student(self, sender: Sender) -> bool:
        """Work that was said to be from nobody in the class may be from someone who has joined it since."""
        student = self._directory.sure_match(sender)
        return student is not None and not self.facts.attempts(self.facts.roster.keys[student]).by_work

    def _as_unclaimed(self, hold: Hold, sender: Sender, entry: int) -> Unclaimed:
        return Unclaimed(hold, sender, entry, self._directory.match(sender))

    def _last_settled(self, key: str) -> int:
        """The number of the last entry by which work was filed for the student, or staff settled the matter."""
        entries = self.facts.entries(key)
        return max((each.number for each in entries if isinstance(each.fact, Arrived | Chosen | Overridden)), default=0)
