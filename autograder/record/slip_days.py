"""What each student has left of the term's slip days. Assignments use them in the order of their deadlines."""

from collections import defaultdict

from autograder.record import facts as kinds
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Accommodated, Deadline, Entry, in_force
from autograder.record.standing import Cause, Leeway, Terms, standing_of

ABOUT_TIME = [
    kinds.Arrived, kinds.Chosen, kinds.Contested, kinds.Received, kinds.Extension, kinds.Excused, kinds.Overridden,
    kinds.Retracted,
]  # fmt: skip


def leeways(facts: ClassFacts, keys: list[str]) -> dict[str, Leeway]:
    """Each student's accommodation, and the slip days with which they come to this assignment."""
    course, roster, found = facts.course, facts.roster, {}
    for key in keys:
        own = roster.accommodations.get(key, Accommodated())
        budget = course.late_policy.slip_days + own.slip_days
        found[key] = Leeway(own.extra_days, budget or None)
    spending = {key for key in keys if found[key].slip_days}
    for name, deadline in _earlier(facts) if spending else []:
        entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in in_force(facts.ledger.entries_of(ABOUT_TIME, name, roster.with_merged(spending))):
            entries[roster.current_key(entry.student)].append(entry)
        terms = Terms("", deadline, zone=course.zone, grace_minutes=course.late_policy.grace_minutes)
        for key in spending:
            before = found[key]
            earlier = standing_of(key, roster.people[key], entries[key], terms, {}, before)
            is_open = earlier.attempt and earlier.override is None and not earlier.is_excused and before.slip_days
            is_undecided = any(hold.cause in (Cause.UNDECIDED, Cause.DRAFT) for hold in earlier.holds)
            is_unknown = is_open and earlier.attempt and (is_undecided or earlier.attempt.is_late(earlier.due) is None)
            found[key] = Leeway(before.extra_days, earlier.slip_days_left, name if is_unknown else before.in_doubt)
    return found


def _earlier(facts: ClassFacts) -> list[tuple[str, Deadline]]:
    """The assignments that are due before this one, the first first. With no deadline of its own, that is all."""
    deadlines = {entry.assignment: entry.fact for entry in facts.ledger.entries_of([Deadline], None, [CLASS])}
    dated = sorted((each.due, name) for name, each in deadlines.items() if isinstance(each, Deadline) and each.due)
    names = [name for _, name in dated]
    count = names.index(facts.assignment) if facts.assignment in names else len(names)
    return [(name, Deadline(due)) for due, name in dated[:count]]
