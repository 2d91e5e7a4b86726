"""The rules of practice: who may have a try, and what uses one."""

import functools
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.course.settings import Practice
from autograder.formats.dates import days_later
from autograder.model.result import Result, Status
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Accommodated, Outcome, Practised, facts_of
from autograder.workflow.practice.channel import Offer


@dataclass(frozen=True)
class Account:
    """Where one student stands in practice."""

    earlier: list[Practised]  # of the student and their teammates
    limit: int | None
    closes: datetime | None
    grace: timedelta
    is_in_class: bool

    @functools.cached_property
    def used(self) -> int:
        return sum(each.outcome is Outcome.TRIED for each in self.earlier)

    @property
    def is_spent(self) -> bool:
        return self.limit is not None and self.used >= self.limit

    def refusal_of(self, offer: Offer) -> Outcome | None:
        """Say why a submission gets no findings whatever it holds, if that is so."""
        if not self.is_in_class:
            return Outcome.NOT_IN_CLASS
        return Outcome.LATE if self.closes and offer.came > self.closes + self.grace else None

    def tries_with(self, work: str) -> list[Practised]:
        """Return the earlier submissions of these very files that got findings."""
        return [each for each in self.earlier if each.number and each.work == work]

    def outcome_of(self, result: Result, work: str) -> Outcome:
        if result.status is Status.ERROR:
            return Outcome.FAULT
        if result.status is Status.UNREADABLE:
            return Outcome.UNREADABLE
        if result.doubtful:
            return Outcome.HELD
        return Outcome.REPEATED if self.tries_with(work) else Outcome.TRIED

    def fact(
        self, offer: Offer, place: str, outcome: Outcome, work: str = "", source: str = "", result: str = ""
    ) -> Practised:
        """Return the fact that answers the submission."""
        used, number = self.used, 0
        if outcome is Outcome.TRIED:
            used = number = used + 1
        elif outcome is Outcome.REPEATED:
            number = self.tries_with(work)[0].number
        left = None if self.limit is None else max(self.limit - used, 0)
        return Practised(
            offer.upload, offer.time, place, offer.address, outcome, number, left, self.closes, work, source, result
        )


def account_of(opened: AssignmentRecord, offer: Offer, settings: Practice) -> Account:
    """The student and their teammates must be in view."""
    facts, roster = opened.facts, opened.roster
    key, team = roster.current_key(offer.key), set(map(roster.current_key, offer.team))
    earlier = [fact for member in sorted(team) for fact in facts_of(Practised, facts.entries(member))]
    closes = None if settings.after_deadline else _deadline(opened, key, offer)
    has_left = key in roster.dropped or key in roster.removed or facts.course.is_excluded(facts.id_of(key))
    grace = timedelta(minutes=facts.course.late_policy.grace_minutes)
    return Account(earlier, settings.tries, closes, grace, not has_left)


def _deadline(opened: AssignmentRecord, key: str, offer: Offer) -> datetime | None:
    """Return the later of the student's deadlines here and in the LMS, which need not have been collected."""
    ours = opened.standing(key).due
    if offer.due is None:
        return ours
    extra_days = opened.roster.accommodations.get(key, Accommodated()).extra_days
    theirs = days_later(offer.due, extra_days, opened.facts.course.zone)
    return max(ours or theirs, theirs)
