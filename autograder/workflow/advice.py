"""Words what needs a person for the terminal, with the commands that resolve it."""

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
    """One line for each concern. The ways past obstacles are told once, after the last of them."""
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
            keep = f"keep a score as it is with `autograder accept {assignment} --student ID`"
            steps = f"Remove the cause and grade again, {keep}, or set one with `autograder override`."
            problems.append(("these scores are held", f"what the grader lacks may have cost points. {steps}"))
    return problems


def _identify(assignment: str, left_out: LeftOutWork) -> str:
    command = f"autograder collect {assignment} --left-out {left_out.number} --student"
    if not left_out.fact.attempts:
        return f"Collect its download again. If it is from nobody in the class, run `{command} none`."
    return f"Say whose it is with `{command} ID`, or give none as the id if it is from nobody in the class."


def _step(assignment: str, student: str, concern: Concern) -> str:
    choose, due = f"`autograder attempt {assignment} --student {student}`", f"autograder due {assignment}"
    override = f"`autograder override {assignment} SCORE --student {student} --reason TEXT`"
    received = f'`autograder received {assignment} "WHEN" [--student ID]`'
    merge = f"`autograder merge {concern.about} {student}`"
    steps: dict[Trouble | Cause, str] = {
        Trouble.NO_DEADLINE: f'Set one with `{due} "WHEN"`, or say `{due} none`.',
        Trouble.UNLIKELY_DEADLINE: f'Check its month and year, and correct it with `{due} "WHEN"`.',
        Trouble.UNLIKELY_MARK: f"Correct it with `autograder mark {assignment}`.",
        Trouble.SET_ASIDE: f"Look again with `autograder mark {assignment}`.",
        Trouble.RUBRIC_CHANGED: f"Look again with `autograder mark {assignment}`.",
        Trouble.UNTIMED: f"Give it with {received}, or for Moodle collect again with --worksheet.",
        Cause.UNDECIDED: f"List them and choose one with {choose}.",
        Cause.FILES_GONE: f"Restore the folder, collect it again, or choose an attempt with {choose}.",
        Cause.OUTDATED_OVERRIDE: f"Set it again, or to none: {override}.",
        Cause.DRAFT: f"Say whether it counts with {choose}.",
        Cause.OTHER_OWNER: f"Say what counts with {choose}.",
        Cause.LEFT_OUT: f"Say whose that file is, collect it again, or say what counts with {choose}.",
        Cause.OTHER_RECORD: f"If it is, run {merge}. If not, say what counts with {choose}.",
    }
    return steps.get(concern.kind, "")
