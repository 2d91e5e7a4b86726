"""What collecting Gradescope's export adds to filing its work: the groups, and a submission that is active again."""

from collections.abc import Mapping

from autograder.lms.gradescope import NAME, Export
from autograder.model.person import Sender
from autograder.record.facts import Contested
from autograder.record.record import Record
from autograder.workflow.attention import why_held
from autograder.workflow.filing import Collected
from autograder.workflow.term.groups import set_groups

GROUP = f"{NAME}: "  # before the members' ids, which name a group, since a submission's number changes


def student_keys(export: Export, owners: Mapping[str, list[Sender]], known: Mapping[Sender, str]) -> dict[Sender, str]:
    """The key of each sender's student. `owners` holds each student's senders, and `known` those named by staff."""
    keys = {sender: key for key, senders in owners.items() for sender in senders}
    keys |= {sender: key for sender, key in known.items() if sender in export.senders}
    return keys


def take_groups(record: Record, export: Export, keys: Mapping[Sender, str], collected: Collected) -> None:
    """Make a group of those who handed in together, and end the groups of those who no longer did."""
    with record.assignment(collected.assignment, list(set(keys.values()))) as opened:
        names = {each.key: "" for each in opened.standings() if each.group.startswith(GROUP)}
        for senders in export.groups:
            members = {keys[sender] for sender in senders if sender in keys}
            if len(members) > 1:
                names |= dict.fromkeys(members, GROUP + ", ".join(sorted(map(opened.facts.id_of, members))))
    if names:
        collected.problems += set_groups(record, collected.assignment, names, NAME)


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
