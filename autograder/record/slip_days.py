"""What each student has left of the term's slip days. Assignments use them in the order of their deadlines."""

from collections import defaultdict

from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Accommodated, Deadline, Entry, Grading, Judged, in_force
from autograder.record.standing import Cause, Leeway, Standing, Terms, standing_of

ABOUT_SCORES = [Grading, Judged]  # the most numerous facts; lateness never depends on them, so they are not read


def leeways(facts: ClassFacts, keys: list[str]) -> dict[str, Leeway]:
    """Each student's accommodation, and the slip days with which they come to this assignment."""
    course, roster, by_key = facts.course, facts.roster, {}
    for key in keys:
        own = roster.accommodations.get(key, Accommodated())
        budget = course.late_policy.slip_days + own.slip_days
        by_key[key] = Leeway(own.extra_days, budget or None)
    with_budget = {key for key in keys if by_key[key].slip_days}
    if not with_budget:
        return by_key
    for name, deadline in _earlier(facts):
        entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in in_force(facts.ledger.entries_except(ABOUT_SCORES, name, roster.with_merged(with_budget))):
            entries[roster.current_key(entry.student)].append(entry)
        terms = Terms("", deadline, zone=course.zone, grace_minutes=course.late_policy.grace_minutes)
        for key in with_budget:
            before = by_key[key]
            earlier = standing_of(key, roster.people[key], entries[key], terms, {}, before)
            in_doubt = name if before.slip_days and _is_lateness_unknown(earlier) else before.in_doubt
            by_key[key] = Leeway(before.extra_days, earlier.slip_days_left, in_doubt)
    return by_key


def _is_lateness_unknown(standing: Standing) -> bool:
    """Could this work still turn out to have used another number of slip days?"""
    if standing.attempt is None or standing.override is not None or standing.is_excused:
        return False
    is_undecided = any(hold.cause in (Cause.UNDECIDED, Cause.DRAFT) for hold in standing.holds)
    return is_undecided or standing.attempt.is_late(standing.due) is None


def _earlier(facts: ClassFacts) -> list[tuple[str, Deadline]]:
    """List the assignments that are due before this one, by deadline. If it has no deadline, list all that have one."""
    deadlines = {entry.assignment: entry.fact for entry in facts.ledger.entries_of([Deadline], None, [CLASS])}
    dated = sorted((each.due, name) for name, each in deadlines.items() if isinstance(each, Deadline) and each.due)
    names = [name for _, name in dated]
    count = names.index(facts.assignment) if facts.assignment in names else len(names)
    return [(name, Deadline(due)) for due, name in dated[:count]]
