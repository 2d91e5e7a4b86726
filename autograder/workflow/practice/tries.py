"""The rules of practice: who may have a try, and what uses one.

Whatever comes of a run says something about the hidden checks. Work is held, for example, only if it loses points. So
runs that give no findings are free only up to a number. They are forgiven when staff change the course, since the cause
may have been the course's.
"""

import functools
import operator
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.course.settings import Practice
from autograder.formats.dates import days_later
from autograder.model.result import Result, Status
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import FREE_VAIN_RUNS, Accommodated, Outcome, Practised, facts_of
from autograder.workflow.practice.channel import Offer


@dataclass(frozen=True)
class Account:
    """Where one student stands in practice."""

    earlier: list[Practised]  # of the student and their teammates
    limit: int | None
    closes: datetime | None
    grace: timedelta
    is_in_class: bool
    source: str  # the present version of the course
    # With that version, by work. An LMS offers a group's one upload for each member, and that counts once.
    vain_runs: Counter[str]
    own_vain_runs: Counter[str]

    @functools.cached_property
    def tried(self) -> int:
        return sum(each.outcome is Outcome.TRIED for each in self.earlier)

    def may_run(self, work: str) -> bool:
        """Tell whether the student can pay for a run of these files, whatever comes of it."""
        vain = self.vain_runs.total()
        return self._left(self.tried, vain) != 0 or (bool(self.tries_with(work)) and vain < FREE_VAIN_RUNS)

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
        self, offer: Offer, place: str, outcome: Outcome, work: str = "", result: str = "", was_run: bool = False
    ) -> Practised:
        """Return the fact that answers the submission."""
        tried, vain, number = self.tried, self.vain_runs.total(), 0
        if outcome is Outcome.TRIED:
            tried = number = tried + 1
        elif outcome is Outcome.REPEATED:
            number = self.tries_with(work)[0].number
        if ran_in_vain := was_run and not number:
            vain += self.own_vain_runs[work] == self.vain_runs[work]
        left = self._left(tried, vain)
        is_charged = ran_in_vain and left != self._left(tried, self.vain_runs.total())
        answer = outcome, number, left, self.closes, work, self.source, result, ran_in_vain, is_charged
        return Practised(offer.upload, offer.time, place, offer.address, *answer)

    def _left(self, tried: int, vain: int) -> int | None:
        return None if self.limit is None else max(self.limit - tried - max(vain - FREE_VAIN_RUNS, 0), 0)


def account_of(opened: AssignmentRecord, offer: Offer, settings: Practice, source: str) -> Account:
    """The student and their teammates must be in view."""
    facts, roster = opened.facts, opened.roster
    key, team = roster.current_key(offer.key), set(map(roster.current_key, offer.team))
    practised = {member: list(facts_of(Practised, facts.entries(member))) for member in sorted(team | {key})}
    earlier = [fact for own in practised.values() for fact in own]
    vain = {
        member: Counter(fact.work for fact in own if fact.ran_in_vain and fact.source == source)
        for member, own in practised.items()
    }
    shared = functools.reduce(operator.or_, vain.values())
    closes = None if settings.after_deadline else _deadline(opened, key, offer)
    has_left = key in roster.dropped or key in roster.removed or facts.course.is_excluded(facts.id_of(key))
    grace = timedelta(minutes=facts.course.late_policy.grace_minutes)
    return Account(earlier, settings.tries, closes, grace, not has_left, source, shared, vain[key])


def _deadline(opened: AssignmentRecord, key: str, offer: Offer) -> datetime | None:
    """Return the later of the student's deadlines here and in the LMS, which need not have been collected."""
    ours = opened.standing(key).due
    if offer.due is None:
        return ours
    extra_days = opened.roster.accommodations.get(key, Accommodated()).extra_days
    theirs = days_later(offer.due, extra_days, opened.facts.course.zone)
    return max(ours or theirs, theirs)
