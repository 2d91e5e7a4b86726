"""What collecting Gradescope's export adds to filing its work: a submission that is active again."""

from collections.abc import Mapping

from autograder.lms.gradescope import NAME, Export
from autograder.model.person import Sender
from autograder.record.facts import Contested
from autograder.record.record import Record
from autograder.workflow.attention import why_held
from autograder.workflow.filing import Collected


def finish_export(
    record: Record,
    export: Export,
    owners: Mapping[str, list[Sender]],
    known: Mapping[Sender, str],
    collected: Collected,
) -> None:
    """To be called once the work is filed. `owners` holds each student's senders, and `known` those named by staff."""
    keys = {sender: key for key, senders in owners.items() for sender in senders}
    keys |= {sender: key for sender, key in known.items() if sender in export.senders}
    collected.problems += export.problems
    _hold_reactivated(record, export, keys, collected)


def _hold_reactivated(record: Record, export: Export, keys: Mapping[Sender, str], collected: Collected) -> None:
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
