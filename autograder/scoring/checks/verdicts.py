"""Turns a trial and its diagnosis into verdicts: one finding for each cause, and the credit that is kept."""

from dataclasses import dataclass

from autograder.check.failure import Failure
from autograder.model.result import Fault, Verdict, clamped
from autograder.scoring.checks.trial import Ending, Trial

UNWRITTEN = {"not-answered", "not-defined"}  # which are untrue of code that a repair makes pass
ONLY_FOR_THIS = "This fails only because of the mistake above."
SAME_SYMPTOM = "This fails in the same way as the check above."
SAME_FUNCTION = "This uses the same function as the check above. Put that right first."


@dataclass(frozen=True)
class Account:
    """What is known of a trial's failures, beyond their own messages."""

    faults: tuple[Fault, ...] = ()
    is_the_only_cause: bool = False  # whether all the checks pass once it is put right
    share: float = 0  # of the points, that is kept at least
    remark: str = ""  # to follow the first finding


def passing_verdicts(trial: Trial, note: str) -> list[Verdict]:
    """The note goes with the first check."""
    checks = [ending.check for ending in trial.endings]
    return [Verdict(check.sentence, check.points, check.points, note * (check is checks[0])) for check in checks]


def failing_verdicts(trial: Trial, account: Account) -> list[Verdict]:
    failed = [(ending, ending.failure) for ending in trial.endings if ending.failure]
    # The most telling failure speaks first: a named mistake, or else one with a symptom.
    lead, cause = min(failed, key=lambda pair: (not pair[1].named, not pair[1].mistakes))
    earned = _earned(trial, account, lead, cause)
    reported = [cause]
    verdicts = []
    for ending in trial.endings:
        check, failure = ending.check, ending.failure
        scored = check.sentence, check.points, earned.get(id(ending), check.points)
        if failure is None:
            verdicts.append(Verdict(*scored))
        elif ending is lead:
            verdicts.append(Verdict(*scored, *_finding(failure, account), failure.picture, account.faults))
        elif echo := _echo(failure, reported, account):
            is_above = trial.endings.index(ending) > trial.endings.index(lead)
            text = echo if is_above else echo.replace("above", "below")
            verdicts.append(Verdict(*scored, text, picture=failure.picture, follows=True))
        else:
            reported.append(failure)
            verdicts.append(Verdict(*scored, failure.message, failure.mistakes, failure.picture))
    return verdicts


def _earned(trial: Trial, account: Account, lead: Ending, cause: Failure) -> dict[int, float]:
    """Return the points of each failed check, by the id of its ending. A loss is spread as the checks spread it."""
    least = cause.credit if cause.named and account.is_the_only_cause else 0
    losses = {
        id(each): (1 - max(each.failure.credit, least)) * each.check.points for each in trial.endings if each.failure
    }
    most = (1 - account.share) * sum(each.check.points for each in trial.endings)
    if (lost := sum(losses.values())) > most:
        losses = {key: round(loss * most / lost, 6) for key, loss in losses.items()}
        losses[id(lead)] += most - sum(losses.values())
    failed = [each for each in trial.endings if each.failure]
    return {id(each): clamped(each.check.points - losses[id(each)], each.check.points) for each in failed}


def _finding(failure: Failure, account: Account) -> tuple[str, tuple[str, ...]]:
    """Return what the student reads, and the names for the class report."""
    slips = tuple(dict.fromkeys(fault.kind for fault in account.faults if fault.edit))
    if slips and UNWRITTEN.intersection(failure.mistakes):
        failure = Failure("")
    sentences = [*dict.fromkeys(fault.sentence for fault in account.faults), failure.message, account.remark]
    return "\n".join(filter(None, sentences)), failure.mistakes if failure.named else (*failure.mistakes, *slips)


def _echo(failure: Failure, reported: list[Failure], account: Account) -> str:
    """Return the words for a failure that tells the student nothing new, or "" if it does."""
    if account.is_the_only_cause:
        return ONLY_FOR_THIS
    if any(
        failure.message == each.message != "" or (failure.named and failure.mistakes == each.mistakes)
        for each in reported
    ):
        return SAME_SYMPTOM
    if any(failure.about == each.about != "" for each in reported):
        return SAME_FUNCTION
    return ""
