"""What collecting Gradescope's export adds to filing its work: the groups, and a submission that is active again."""

from collections.abc import Mapping

from autograder.lms.gradescope import NAME, Export
from autograder.model.person import Sender
from autograder.record.facts import Contested, Grouped, latest
from autograder.record.groups import groups_of
from autograder.record.record import Record
from autograder.workflow.attention import why_held
from autograder.workflow.collecting.filing import Collected
from autograder.workflow.term.groups import set_groups


def student_keys(export: Export, owners: Mapping[str, list[Sender]], known: Mapping[Sender, str]) -> dict[Sender, str]:
    """The key of each sender's student. `owners` holds each student's senders, and `known` those named by staff."""
    keys = {sender: key for key, senders in owners.items() for sender in senders}
    keys |= {sender: key for sender, key in known.items() if sender in export.senders}
    return keys


def take_groups(record: Record, export: Export, keys: Mapping[Sender, str], collected: Collected) -> None:
    """Make a group of those who handed in together, and end the groups of those who no longer did.

    A member who is not in the export, though a teammate is, was removed from the submission. Their score is held.
    """
    present = set(keys.values())
    teams = [team for team in groups_of(record, collected.assignment).values() if not present.isdisjoint(team)]
    with record.assignment(collected.assignment, present.union(*teams)) as opened:
        groups = {key: latest(Grouped, opened.facts.entries(key)) for team in teams for key in team}
        names = {key: "" for key, group in groups.items() if group and group.source == NAME}
        removed = [key for key in names if key not in present]
        for senders in export.groups:
            members = {keys[sender] for sender in senders if sender in keys}
            if len(members) > 1:  # the ids name a group, since a submission's number changes
                names |= dict.fromkeys(members, f"{NAME}: " + ", ".join(sorted(map(opened.facts.id_of, members))))
    if names:
        collected.problems += set_groups(record, collected.assignment, names, NAME)
    with record.assignment(collected.assignment, removed) as opened:
        for key in removed:
            why = f"they are no longer on their group's submission in {NAME}'s export"
            opened.facts.add(key, Contested(), why)
            step = "Their score is held until you choose which attempt counts, or set the score."
            collected.problems.append((opened.facts.id_of(key), f"{why}. {step}"))


def hold_reactivated(record: Record, export: Export, keys: Mapping[Sender, str], collected: Collected) -> None:
    """Hold work whose active submission is older than the one that counts. The export itself may be the older."""
    with record.assignment(collected.assignment, list(set(keys.values()))) as opened:
        for sender, key in keys.items():
            active = next(iter(export.senders[sender].values())).time
            attempts = opened.facts.attempts(key)
            if not active or not attempts.counting or attempts.is_chosen or attempts.is_undecided:
                continue
            if all(
                each.sender.source == NAME and each.time and each.time > active for each in attempts.counting.arrivals
            ):
                opened.facts.add(key, Contested(), f"an earlier submission is the active one in {NAME}'s export")
                standing = opened.standing(key)
                collected.concerns += why_held(standing, standing.holds)
