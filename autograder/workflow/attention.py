"""Says what needs a person, and what they can do about it."""

from collections import defaultdict

from autograder.formats.text import count, some
from autograder.model.obstacle import Obstacle
from autograder.record.facts import Kind
from autograder.record.standing import Cause, Hold, Standing, State, Terms

Problem = tuple[str, str]  # who or what it is about, and what to do
VERY_LATE = 7 * 24 * 3600  # seconds
FEWEST_TO_JUDGE = 3


def needs_a_person(assignment: str, terms: Terms, standings: list[Standing]) -> list[Problem]:
    """Everything but routine marking."""
    problems = [(assignment, terms.fault)] if terms.fault else []
    if any(standing.attempt for standing in standings):
        problems += missing_deadline(assignment, terms) + unlikely_deadline(assignment, standings)
    problems += unlikely_marks(assignment, standings) + held_by_obstacles(assignment, standings)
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


def unlikely_deadline(assignment: str, standings: list[Standing]) -> list[Problem]:
    """Notice a mistyped month or year, by which everyone without an extension is charged for being very late."""
    timed = [standing for standing in standings if standing.due and standing.handed_in]
    deadline = min((standing.due for standing in timed if standing.due), default=None)
    usual = [standing for standing in timed if standing.due == deadline]
    is_everyone = len(usual) >= FEWEST_TO_JUDGE and all(standing.seconds_late > VERY_LATE for standing in usual)
    if not (is_everyone and any(standing.penalty for standing in usual)):
        return []
    step = f'Check its month and year, and correct it with `autograder due {assignment} "WHEN"`.'
    return [(assignment, f"everyone is more than a week late for the deadline. {step}")]


def unlikely_marks(assignment: str, standings: list[Standing]) -> list[Problem]:
    problems = []
    for standing in standings:
        for scored in standing.scores:
            if scored.is_out_of_range and standing.override is None:
                what = f"the mark on {scored.question.id} is not between 0 and its {scored.question.points:g} points"
                problems.append((standing.person.id, f"{what}. Correct it with `autograder mark {assignment}`."))
    return problems


def held_by_obstacles(assignment: str, standings: list[Standing]) -> list[Problem]:
    """One problem for each obstacle, with the commonest first, and then the ways on."""
    students: dict[Obstacle, list[str]] = defaultdict(list)
    for standing in standings:
        for obstacle in standing.obstacles:
            students[obstacle].append(f"{standing.person.id} ({_in_doubt(standing)})")
    problems = []
    for obstacle, held in sorted(students.items(), key=lambda item: -len(item[1])):
        who = f"{count(len(held), 'student')} need{'s' if len(held) == 1 else ''} {obstacle.need}"
        problems.append((who, f"{some(held)}. {obstacle.remedy}".strip()))
    if problems:
        keep = f"keep a score as it is with `autograder accept {assignment} --student ID`"
        steps = f"Remove the cause and grade again, {keep}, or set one with `autograder override`."
        problems.append(("these scores are held", f"what the grader lacks may have cost points. {steps}"))
    return problems


def _in_doubt(standing: Standing) -> str:
    """Say how many points are at stake, and from which question on."""
    doubtful = [scored for scored in standing.scores if scored.question.key in standing.doubtful]
    lost = sum(scored.question.points - (scored.score or 0) for scored in doubtful)
    others = f" and {len(doubtful) - 1} more" if len(doubtful) > 1 else ""
    return f"{lost:g} lost on {doubtful[0].question.id}{others}"


def why_held(assignment: str, student: str, holds: list[Hold]) -> list[Problem]:
    """The holds that are about one student alone. Obstacles are told for the whole class, by `held_by_obstacles`."""
    return [(student, _explain(assignment, student, hold)) for hold in holds if hold.cause is not Cause.OBSTACLE]


def _explain(assignment: str, student: str, hold: Hold) -> str:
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
        case _:
            return (
                f"the work filed under {hold.about} may be theirs. If it is, run "
                f"`autograder merge {hold.about} {student}`. If not, say what counts with {choose}."
            )


def _problems_of(assignment: str, standing: Standing) -> list[str]:
    problems = [text for _, text in why_held(assignment, standing.person.id, standing.holds)]
    if standing.result and standing.state is State.NO_SCORE:
        problems.append(f"{standing.result.status}: {standing.result.reason}")
    set_aside = [old for scored in standing.scores for old in scored.outdated]
    if standing.override is not None:
        set_aside = [old for old in set_aside if old.kind is Kind.COMMENT]
    if set_aside:
        what = ", ".join(f"the {old.kind} on {old.cell.partition('/')[2]}" for old in set_aside)
        step = f"Look again with `autograder mark {assignment}`."
        problems.append(f"set aside, because the answer or the question has changed since: {what}. {step}")
    return problems
