"""Turns what needs a person into lines for the terminal, with the commands that resolve it."""

from dataclasses import dataclass, field

from autograder.formats.text import some
from autograder.record.left_out import LeftOutWork
from autograder.record.standing import Cause
from autograder.workflow.attention import Concern, Problem, Trouble


@dataclass(kw_only=True)
class Findings:
    """What a workflow has found for a person to deal with."""

    assignment: str
    problems: list[Problem] = field(default_factory=list)  # of this run
    concerns: list[Concern] = field(default_factory=list)  # which last until someone resolves them

    @property
    def for_terminal(self) -> list[Problem]:
        return self.problems + with_commands(self.assignment, self.concerns)


def with_commands(assignment: str, concerns: list[Concern]) -> list[Problem]:
    """One line for each concern. The advice for obstacles is given once, after the last of them."""
    last_obstacle = next((concern for concern in reversed(concerns) if concern.obstacle), None)
    problems = []
    for concern in concerns:
        if concern.obstacle:
            held = [f"{standing.person.id} ({concern.at_stake(standing)})" for standing in concern.students]
            problems.append((concern.what, f"{some(held)}. {concern.obstacle.remedy}".strip()))
        elif concern.left_out:
            problems.append((concern.about, f"{concern.what} {_identify(assignment, concern.left_out)}"))
        else:
            who = ", ".join(standing.person.id for standing in concern.students) or assignment
            step = _step(assignment, who, concern)
            problems.append((who, f"{concern.what} {step}" if step else concern.what))
        if concern is last_obstacle:
            problems.append(("these scores are held", _obstacle_advice(assignment)))
    return problems


def _obstacle_advice(assignment: str) -> str:
    return (
        "these students may have lost points because of something that the grader lacks. Fix that, and grade again. "
        f"You can also keep a score as it is with `autograder accept {assignment} --student ID`, "
        "or set a score with `autograder override`."
    )


def _identify(assignment: str, left_out: LeftOutWork) -> str:
    command = f"autograder collect {assignment} --left-out {left_out.number} --student"
    if not left_out.fact.attempts:
        return f"Collect its download again. If no student of this class sent it, run `{command} none`."
    return f"Say whose it is with `{command} ID`. If no student of this class sent it, give none as the id."


def _step(assignment: str, student: str, concern: Concern) -> str:
    choose, due = f"`autograder attempt {assignment} --student {student}`", f"autograder due {assignment}"
    override = f"`autograder override {assignment} SCORE --student {student} --reason TEXT`"
    received = f'`autograder received {assignment} "WHEN" [--student ID]`'
    merge = f"`autograder merge {concern.about} {student}`"
    steps: dict[Trouble | Cause, str] = {
        Trouble.NO_DEADLINE: f'Set one with `{due} "WHEN"`. If there is no deadline, run `{due} none`.',
        Trouble.UNLIKELY_DEADLINE: f'Check its month and year, and correct it with `{due} "WHEN"`.',
        Trouble.UNLIKELY_MARK: f"Correct it with `autograder mark {assignment}`.",
        Trouble.SET_ASIDE: f"Mark the answer again with `autograder mark {assignment}`.",
        Trouble.RUBRIC_CHANGED: f"Mark the answer again with `autograder mark {assignment}`.",
        Trouble.UNTIMED: f"Give the time with {received}. For Moodle, you can instead collect again with --worksheet.",
        Cause.UNDECIDED: f"List the attempts and choose one with {choose}.",
        Cause.FILES_GONE: f"Restore the folder, collect again, or choose an attempt with {choose}.",
        Cause.OUTDATED_OVERRIDE: f"Set the score again with {override}. To remove it, give none as the score.",
        Cause.DRAFT: f"Say whether it counts with {choose}.",
        Cause.OTHER_OWNER: f"Choose the attempt that counts, or none, with {choose}.",
        Cause.LEFT_OUT: f"Say whose that file is, collect it again, or choose an attempt with {choose}.",
        Cause.OTHER_RECORD: f"If both ids are one person, run {merge}. If not, choose an attempt with {choose}.",
    }
    return steps.get(concern.kind, "")
