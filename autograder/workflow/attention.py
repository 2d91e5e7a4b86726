"""Says what needs a person, and what they can do about it."""

from autograder.record.facts import Kind
from autograder.record.standing import Cause, Hold, Standing, State, Terms

Problem = tuple[str, str]  # who or what it is about, and what to do


def needs_a_person(assignment: str, terms: Terms, standings: list[Standing]) -> list[Problem]:
    """Everything but routine marking."""
    problems = missing_deadline(assignment, terms) if any(standing.attempt for standing in standings) else []
    for standing in standings:
        problems += [(standing.person.id, text) for text in _problems_of(assignment, standing)]
    if untimed := [standing.person.id for standing in standings if standing.is_untimed and standing.is_graded]:
        command = f'autograder received {assignment} "WHEN" [--student ID]'
        step = f"Give it with `{command}`, or for Moodle collect again with --worksheet."
        problems.append((", ".join(untimed), f"the late penalty needs the time of handing in. {step}"))
    return problems


def missing_deadline(assignment: str, terms: Terms) -> list[Problem]:
    if not terms.lacks_deadline:
        return []
    step = f'Set one with `autograder due {assignment} "WHEN"`, or say `autograder due {assignment} none`.'
    return [(assignment, f"there is a late policy but no deadline, so nobody is charged for lateness. {step}")]


def explain(assignment: str, student: str, hold: Hold) -> str:
    choose = f"`autograder attempt {assignment} --student {student}`"
    match hold.cause:
        case Cause.UNDECIDED:
            return f"it is not clear which attempt should count. List them and choose one with {choose}."
        case Cause.FILES_GONE:
            return (
                "the attempt that counts is not in submitted/. Restore the folder, collect it again, "
                f"or choose an attempt with {choose}."
            )
        case Cause.OUTDATED_OVERRIDE:
            command = f"autograder override {assignment} SCORE --student {student} --reason TEXT"
            return f"the score of {hold.about} was set before this attempt came. Set it again, or to none: `{command}`."
        case Cause.OTHER_OWNER:
            return f"by the present roster, this work could be from {hold.about}. Say what counts with {choose}."
        case Cause.LEFT_OUT:
            return (
                f"{hold.about} was not collected, and may be theirs. "
                f"Collect it again, or say what counts with {choose}."
            )
        case Cause.OTHER_RECORD:
            return (
                f"the work filed under {hold.about} may be theirs. If it is, run "
                f"`autograder merge {hold.about} {student}`. If not, say what counts with {choose}."
            )


def _problems_of(assignment: str, standing: Standing) -> list[str]:
    problems = [explain(assignment, standing.person.id, hold) for hold in standing.holds]
    if standing.result and standing.state is State.NO_SCORE:
        problems.append(f"{standing.result.status}: {standing.result.reason}")
    for kind in Kind:
        outdated = [old for scored in standing.scores for old in scored.outdated if old.kind is kind]
        if outdated and (standing.override is None or kind is Kind.COMMENT):
            cells = ", ".join(old.cell.partition("/")[2] for old in outdated)
            change = "the answer or its points" if kind is Kind.MARK else "the answer"
            step = f"Look at it again with `autograder mark {assignment}`."
            problems.append(f"the {kind} on {cells} was given before {change} changed, and is set aside. {step}")
    return problems
