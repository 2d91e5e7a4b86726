"""Groups. Each member has a copy of every attempt of the others, and so a standing and a deadline of their own."""

from collections import defaultdict
from collections.abc import Collection

import msgspec

from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import (
    Arrived,
    Chosen,
    Contested,
    Entry,
    Grouped,
    Judged,
    Received,
    Retracted,
    Way,
    facts_of,
    latest,
)
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work, keep

AS_THE_REST = "as for the rest of the group"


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


def team_of(record: Record, assignment: str, *keys: str) -> list[str]:
    """The keys of these students and of their teammates."""
    teams = [members for members in groups_of(record, assignment).values() if not set(members).isdisjoint(keys)]
    return sorted(set(keys).union(*teams))


def with_same_work(opened: AssignmentRecord, keys: Collection[str]) -> list[Standing]:
    """List these students, and their teammates for whom the same work counts. A decision on work applies to all.

    The transaction must have been opened for `team_of` these students.
    """
    named = [standing for standing in opened.standings() if standing.key in keys]
    shared = {(standing.group, standing.attempts.counting_work) for standing in named if standing.group}
    return [
        standing
        for standing in opened.standings()
        if standing.key in keys or (standing.group, standing.attempts.counting_work) in shared
    ]


def share_work(record: Record, assignment: str, moved: Collection[str] = ()) -> None:
    """Give each member the attempts of their teammates. Those who have just `moved` lose those of former ones.

    A move never changes which work counts for anyone who had some: the group is held for a person instead.
    """
    with record.locks.writing():
        teams = list(groups_of(record, assignment).values())
        grouped = {key for team in teams for key in team}
        teams += [[key] for key in moved if key not in grouped]
        if not teams:
            return
        with record.assignment(assignment, {*grouped, *moved}) as opened:
            for team in teams:
                if why := _share(opened, team, moved):
                    for key in team:
                        opened.facts.add(key, Contested(), why)


def _share(opened: AssignmentRecord, team: list[str], moved: Collection[str]) -> str:
    """Share the attempts within one team. Returns why the team must be held, or an empty text."""
    facts, changes = opened.facts, 0
    for key in team:
        if key in moved:
            changes += _take_away(opened, key, team)
    before = {key: facts.attempts(key).counting for key in team}
    for key in team:
        changes += _give(opened, key, team)
    after = {key: facts.attempts(key).counting_work for key in team}
    if changes and len(set(after.values())) > 1:
        return "the members of the group have handed in different work"
    for key, attempt in before.items():
        if attempt and attempt.work != after[key] and not set(team).isdisjoint(moved):
            return "a new member has brought other work"
        senders = {opened.roster.current_key(each.shared_by) for each in attempt.arrivals} if attempt else set()
        if senders and senders <= set(moved) - set(team):
            return "the member who handed the work in has left the group"
    return ""


def _take_away(opened: AssignmentRecord, key: str, team: list[str]) -> int:
    """Remove the student's copies of former teammates' attempts. Returns how many arrivals they have lost."""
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
    """Copy the teammates' attempts to the student. Returns how many arrivals they have gained."""
    facts, given = opened.facts, 0
    known = {(each.work, each.time, each.sequence) for each in facts_of(Arrived, facts.entries(key))}
    arrivals = [(number, mate, fact) for mate in team if mate != key for number, fact in _own(facts.entries(mate))]
    for _, mate, fact in sorted(arrivals, key=lambda each: each[0]):
        if (fact.work, fact.time, fact.sequence) not in known:
            known.add((fact.work, fact.time, fact.sequence))
            _copy(opened, mate, key, fact)
            given += 1
        received = facts.attempts(mate).by_work[fact.work].received
        if received and not any(each.work == fact.work for each in facts_of(Received, facts.entries(key))):
            facts.add(key, Received(fact.work, received), AS_THE_REST)
    return given


def _own(entries: list[Entry]) -> list[tuple[int, Arrived]]:
    """What a student has handed in, by the entry's number, less what they handed in for another group."""
    present, group, arrivals = (latest(Grouped, entries) or Grouped("")).name, "", []
    for entry in entries:
        if isinstance(entry.fact, Grouped):
            group = entry.fact.name
        elif isinstance(entry.fact, Arrived) and not entry.fact.shared_by and group in ("", present):
            arrivals.append((entry.number, entry.fact))
    return arrivals


def _copy(opened: AssignmentRecord, mate: str, key: str, arrival: Arrived) -> None:
    facts, is_new = opened.facts, arrival.work not in opened.facts.attempts(key).by_work
    if (folder := opened.folders.kept(mate, arrival.work)).is_dir():
        keep(Work(Work.read(folder, facts.course).files, arrival.time), opened.folders.kept(key, arrival.work))
    # The exchange's secret is the sender's alone, or this member's page would replace theirs.
    copy = msgspec.structs.replace(arrival, shared_by=mate, secret="")
    if arrival.is_late is False and _has_later_deadline(opened.standing(mate), opened.standing(key)):
        copy = msgspec.structs.replace(copy, is_late=None)  # it was on time only by the sender's later deadline
    facts.add(key, copy, f"handed in by {facts.id_of(mate)}, for the group")
    if not is_new:
        return
    for entry in facts.entries(mate):
        if isinstance(entry.fact, Judged) and entry.fact.way is Way.OVERRIDE and entry.fact.seen.work == arrival.work:
            facts.add(key, entry.fact, entry.why, entry.by)


def _has_later_deadline(one: Standing, other: Standing) -> bool:
    return one.due is not None and other.due is not None and one.due > other.due
