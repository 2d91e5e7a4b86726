"""Words a result as Gradescope's results.json. All of it is plain text, so that nothing in it can act as HTML."""

from collections.abc import Collection
from typing import Any

from autograder.model.obstacle import Barrier, Obstacle, needs_for_student
from autograder.model.result import Question, Result, Status

Json = dict[str, Any]

FORMATS = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
LONGEST_TEXT = 20_000  # characters
NOT_A_ZERO = "This is not a zero. If you cannot fix it and hand in again, please contact the course staff."
STAFF_STEP = (
    "Do not publish this submission as 0. Remove the cause and rerun the autograder, or export the submissions and "
    "run `autograder collect` and `autograder grade`."
)
NEW_ZIP = {
    Barrier.PACKAGE: "Then make a new zip, with --package and its name.",
    Barrier.MEMORY: "Raise it in Gradescope too, and make a new zip with --memory-mb.",
}
FILE_REMEDY = (
    "If it is a file of the course that students may read, put it into the assignment's folder, and make a new zip."
)
GRADER_FAULT = "The grader had a fault of its own."


def provisional() -> Json:
    """What stands until grading has ended, and so what remains if it is killed."""
    return no_score(
        "Grading did not finish. It may have run out of time or memory.",
        "The grader was stopped before it had a result. Its output is in stdout. "
        "To give it more, raise the limits in Gradescope, and make a new zip with --memory-mb or --minutes.",
        "stopped",
    )


def no_score(for_student: str, for_staff: str, status: str) -> Json:
    """Results with no score anywhere. The hidden test also keeps Gradescope from showing the student a total."""
    note = {"name": "NO SCORE: this needs a person", "status": "failed", "visibility": "hidden"}
    return FORMATS | {
        "output": _cut(f"Your work has no score yet. {for_student}\n{NOT_A_ZERO}"),
        "stdout_visibility": "hidden",
        "tests": [note | {"output": _cut(f"{for_staff}\n{STAFF_STEP}")}],
        "extra_data": {"status": status},
    }


def results_of(result: Result, withheld: Collection[str]) -> Json:
    """The scores and the feedback, or else why there is no score."""
    if result.status is not Status.GRADED:
        cause = GRADER_FAULT if result.status is Status.ERROR else result.cause  # an error may quote a hidden check
        return no_score(cause, result.reason, result.status)
    if result.doubtful:
        return _held(result)
    automatic = [question for question in result.questions if not question.by_hand]
    results = FORMATS | {
        "output": _cut(_overview(result, withheld)),
        "stdout_visibility": "hidden",
        "tests": [_test(question, question.key in withheld) for question in automatic],
        "extra_data": {"status": result.status},
    }
    # Gradescope adds the tests up. A total of ours could give the withheld verdicts away.
    return results if automatic else results | {"score": 0}


def _held(result: Result) -> Json:
    needs = needs_for_student(result.obstacles, "\n".join(question.answer for question in result.questions))
    for_student = " ".join(["A person must look at it.", *(f"It needed {need}." for need in needs)])
    for_staff = [f"{each.sentence} {_remedy(each)}".strip() for each in result.obstacles]
    for_staff.append(f"As it ran here, it earned {result.score:g} points. These may be too low:")
    for_staff += [f"{each.label}: {each.score or 0:g}" for each in result.questions if each.key in result.doubtful]
    return no_score(for_student, "\n".join(for_staff), "held")


def _remedy(obstacle: Obstacle) -> str:
    if obstacle.barrier in (Barrier.READING, Barrier.ABSENT_FILE):  # c.Autograder.read_paths does not travel
        return FILE_REMEDY
    return f"{obstacle.remedy} {NEW_ZIP.get(obstacle.barrier, 'Then make a new zip.')}" if obstacle.remedy else ""


def _overview(result: Result, withheld: Collection[str]) -> str:
    """What is said above the tests. Nothing in it depends on a withheld verdict."""
    lines = ["Your work was graded."]
    if later := [f"- {question.label}" for question in result.questions if question.key in withheld]:
        lines += ["You see the marks for these, and your total, when grades are published:", *later]
    if written := [f"- {question.label}" for question in result.questions if question.by_hand]:
        lines += ["A person marks these:", *written]
    if result.repairs:
        lines.append("These changes were made in a copy of your work. If one cost you marks, tell the course staff.")
        lines += [f"- {repair}" for repair in result.repairs]
    return "\n".join(lines)


def _test(question: Question, is_withheld: bool) -> Json:
    lines = []
    for verdict in question.verdicts:
        sign = "✓" if verdict.earned == verdict.points else "✗"
        if verdict.follows:
            sign = "↳"
        lines.append(f"{sign} {round(verdict.earned, 2):g}/{round(verdict.points, 2):g}  {verdict.sentence}")
        lines += [f"    {line}" for line in verdict.feedback.splitlines()]
    return {
        "name": question.label,
        "score": question.score,
        "max_score": question.points,
        "status": "passed" if question.score == question.points else "failed",
        "output": _cut("\n".join(lines) or question.feedback),
        "visibility": "after_published" if is_withheld else "visible",
        "extra_data": {"question": question.key},
    }


def _cut(text: str) -> str:
    """Shorten a text, and take out what a database of text may refuse: NUL, and halves of surrogate pairs."""
    text = text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}\n[The rest is cut.]"
    return text.replace("\0", "").encode(errors="replace").decode()
