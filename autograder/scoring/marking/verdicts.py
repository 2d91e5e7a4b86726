"""Turns a trial and its explanation into verdicts: one finding for each cause, and the credit that is kept."""

from dataclasses import dataclass

from autograder.check.failure import Failure
from autograder.model.result import UNWRITTEN, Fault, Verdict, clamped
from autograder.scoring.checks.session import Check
from autograder.scoring.checks.trial import Trial

SAME_CAUSE = "This fails only because of the mistake {}."
SAME_SYMPTOM = "This fails in the same way as a check {}."
SAME_FUNCTION = "This uses the same function as a failed check {}. Put that right first."


@dataclass(frozen=True)
class Explanation:
    """What is known of a trial's failures, beyond their own messages."""

    faults: tuple[Fault, ...] = ()
    is_the_only_cause: bool = False  # whether all the checks pass once it is put right
    share: float = 0  # of the points, that is kept at least
    remark: str = ""  # to follow the first finding


def passing_verdicts(trial: Trial, note: str) -> list[Verdict]:
    """The note goes with the first check."""
    notes = [note, *[""] * (len(trial.results) - 1)]
    checks = [result.check for result in trial.results]
    return [Verdict(each.sentence, each.points, each.points, text) for each, text in zip(checks, notes, strict=True)]


def failing_verdicts(trial: Trial, explanation: Explanation) -> list[Verdict]:
    checks = [result.check for result in trial.results]
    failures = {result.check: result.failure for result in trial.results if result.failure}
    # The most telling failure carries the finding: a named mistake, or else one with a symptom.
    lead = min(failures, key=lambda check: (not failures[check].named, not failures[check].mistakes))
    losses = _losses(checks, failures, lead, explanation)
    reported = {lead: failures[lead]}
    verdicts = []
    for check in checks:
        earned = clamped(check.points - losses[check], check.points) if losses.get(check) else check.points
        scored = check.sentence, check.points, earned
        failure = failures.get(check)
        if failure is None:
            verdicts.append(Verdict(*scored))
        elif check is lead:
            verdicts.append(Verdict(*scored, *_finding(failure, explanation), failure.picture, explanation.faults))
        elif echo := _echo(failure, reported, explanation):
            words, other = echo
            where = "above" if checks.index(other) < checks.index(check) else "below"
            verdicts.append(Verdict(*scored, words.format(where), picture=failure.picture, follows=True))
        else:
            reported[check] = failure
            verdicts.append(Verdict(*scored, failure.message, failure.mistakes, failure.picture))
    return verdicts


def _losses(
    checks: list[Check], failures: dict[Check, Failure], lead: Check, explanation: Explanation
) -> dict[Check, float]:
    """Return what each failed check loses. If that is too much in all, each loses less in proportion."""
    least_credit = failures[lead].credit if failures[lead].named and explanation.is_the_only_cause else 0
    losses = {check: (1 - max(failure.credit, least_credit)) * check.points for check, failure in failures.items()}
    most = (1 - explanation.share) * sum(check.points for check in checks)
    if (lost := sum(losses.values())) > most:
        losses = {check: round(loss * most / lost, 6) for check, loss in losses.items()}
        losses[lead] += most - sum(losses.values())
    return losses


def _finding(failure: Failure, explanation: Explanation) -> tuple[str, tuple[str, ...]]:
    """Return what the student reads, and the names for the class report."""
    slips = tuple(dict.fromkeys(fault.kind for fault in explanation.faults if fault.edit))
    if slips and UNWRITTEN.intersection(failure.mistakes):  # that is untrue of code which a repair makes pass
        failure = Failure("")
    sentences = [*dict.fromkeys(fault.sentence for fault in explanation.faults), failure.message, explanation.remark]
    return "\n".join(filter(None, sentences)), failure.mistakes if failure.named else (*failure.mistakes, *slips)


def _echo(failure: Failure, reported: dict[Check, Failure], explanation: Explanation) -> tuple[str, Check] | None:
    """If a failure tells the student nothing new, return the words for it and the check that has told them."""
    for check, other in reported.items():
        if explanation.is_the_only_cause:
            return SAME_CAUSE, check
        if failure.message == other.message != "" or (failure.named and failure.mistakes == other.mistakes):
            return SAME_SYMPTOM, check
        if failure.about == other.about != "":
            return SAME_FUNCTION, check
    return None
