"""Groups. Each member has a copy of every attempt of the others, and so a standing and a deadline of their own."""

from collections import defaultdict

import msgspec

from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Arrived, Chosen, Contested, Grouped, Received, Retracted, facts_of
from autograder.record.record import Record
from autograder.record.work import Work, keep


def groups_of(record: Record, assignment: str) -> dict[str, list[str]]:
    """The keys of each group's members, by its name."""
    with record.roster() as roster:
        names = {}
        for entry in roster.ledger.entries_of([Grouped], assignment):
            assert isinstance(entry.fact, Grouped)
            names[roster.current_key(entry.student)] = entry.fact.name
    groups = defaultdict(list)
    for key, name in names.items():
        if name:
            groups[name].append(key)
    return groups


def team_of(record: Record, assignment: str, key: str) -> list[str]:
    """The keys of the student and of their teammates."""
    return next((members for members in groups_of(record, assignment).values() if key in members), [key])


def share_work(record: Record, assignment: str, former_members: list[str] | None = None) -> None:
    """Give each member the attempts of their present teammates, and take away those of former ones."""
    with record.locks.writing():
        teams = [*groups_of(record, assignment).values(), *([key] for key in former_members or ())]
        if not teams:
            return
        with record.assignment(assignment, [key for team in teams for key in team]) as opened:
            for team in teams:
                has_changed = [_take_away(opened, key, team) + _give(opened, key, team) for key in team]
                if any(has_changed) and len({opened.facts.attempts(key).counting_work for key in team}) > 1:
                    for key in team:
                        opened.facts.add(key, Contested(), "the members of the group have handed in different work")


def _take_away(opened: AssignmentRecord, key: str, team: list[str]) -> int:
    facts, current_key = opened.facts, opened.roster.current_key
    arrivals = [(entry, entry.fact) for entry in facts.entries(key) if isinstance(entry.fact, Arrived)]
    foreign = [entry for entry, fact in arrivals if fact.shared_by and current_key(fact.shared_by) not in team]
    if not foreign:
        return 0
    kept = {None, *(fact.work for entry, fact in arrivals if entry not in foreign)}
    about_them = [
        each for each in facts.entries(key) if isinstance(each.fact, Chosen | Received) and each.fact.work not in kept
    ]
    for entry in [*about_them, *foreign]:
        facts.add(key, Retracted(entry.number), "no longer in the group that handed it in")
    return len(foreign)


def _give(opened: AssignmentRecord, key: str, team: list[str]) -> int:
    facts, given = opened.facts, 0
    known = {(each.work, each.time, each.sequence) for each in facts_of(Arrived, facts.entries(key))}
    entries = [(entry.number, mate, entry.fact) for mate in team if mate != key for entry in facts.entries(mate)]
    for _, mate, fact in sorted(entries, key=lambda each: each[0]):
        if not isinstance(fact, Arrived) or fact.shared_by or (fact.work, fact.time, fact.sequence) in known:
            continue
        if (folder := opened.folders.kept(mate, fact.work)).is_dir():
            keep(Work(Work.read(folder, facts.course).files, fact.time), opened.folders.kept(key, fact.work))
        # The exchange's secret is the sender's alone, or this member's page would replace theirs.
        copy = msgspec.structs.replace(fact, shared_by=mate, secret="")
        facts.add(key, copy, f"handed in by {facts.id_of(mate)}, for the group")
        if received := facts.attempts(mate).by_work[fact.work].received:
            facts.add(key, Received(fact.work, received), "as for the rest of the group")
        known.add((fact.work, fact.time, fact.sequence))
        given += 1
    return given
