"""Grades on the terminal, and as JSON."""

import json
import textwrap
from typing import Any

from autograder.cli.screen import say, tell
from autograder.formats.text import count
from autograder.model.result import Question, Result, Verdict, labels
from autograder.record.standing import shared_identities
from autograder.workflow.grading.check import Checked
from autograder.workflow.grading.grade import GradedClass
from autograder.workflow.marking.answers import answers_to_mark
from autograder.workflow.summaries import of_grading


def print_summary(graded: GradedClass, seconds: float) -> None:
    tell(of_grading(graded, seconds))
    if waiting := answers_to_mark(graded.standings):
        say(f"{count(waiting, 'written answer')} to mark: autograder mark {graded.assignment}")


def print_class_json(graded: GradedClass) -> None:
    maximum = max((standing.max_score for standing in graded.standings), default=0)
    submissions = [
        {"student": standing.person.id}
        | _as_json(standing.result, [(scored.question, scored.score) for scored in standing.scores])
        | {
            "max_score": maximum or None,
            "state": standing.state,
            "late_penalty": standing.penalty,
            "final_score": standing.final_score,
            "ran": standing.key in graded.ran,
        }
        for standing in graded.standings
        if standing.result
    ]
    whole = {
        "assignment": graded.assignment,
        "submissions": submissions,
        "needs_a_person": [{"who": who, "what": what} for who, what in graded.for_terminal],
        "shared_ids": shared_identities(graded.standings),
    }
    print(json.dumps(whole))


def print_result_json(checked: Checked) -> None:
    result, threshold = checked.result, checked.threshold
    whole = {"assignment": checked.assignment} | _as_json(result, [(each, each.score) for each in result.questions])
    if threshold:
        whole["fail_under"] = {
            "required": threshold.required,
            "automatic_points": threshold.automatic_points,
            "passed": threshold.is_met_by(result),
        }
    print(json.dumps(whole))


def print_threshold(checked: Checked) -> None:
    """Say whether the notebook reaches the score of --fail-under, if one was given."""
    result, threshold = checked.result, checked.threshold
    if threshold is None:
        return
    needed = f"{threshold.required:g} of the {threshold.automatic_points:g} points that software marks"
    if result.score is None:
        say(f"Failed: the notebook needs {needed}, and it has no score.", "red")
    elif result.obstacles:
        say(f"Failed: the notebook needs {needed}, and its score would be held for a person.", "red")
    elif threshold.is_met_by(result):
        say(f"Passed: the notebook needs {needed}, and it earns {result.score:g}.", "green")
    else:
        say(f"Failed: the notebook needs {needed}, and it earns {result.score:g}.", "red")


def _as_json(result: Result, scores: list[tuple[Question, float | None]]) -> dict[str, Any]:
    names = labels(result.questions)
    return {
        "status": result.status,
        "reason": result.reason,
        "score": None if result.score is None else round(sum(score or 0 for _, score in scores), 6),
        "max_score": sum(question.points for question in result.questions) or None,
        "questions": {
            names[question.key]: {
                "score": score,
                "max_score": question.points,
                "mistakes": question.mistakes,
                "feedback": question.feedback,
                "lines": question.lines,
                "edits": [edit for verdict in question.verdicts for edit in verdict.edits],
                "manual": question.by_hand,
            }
            for question, score in scores
        },
        "repairs": result.repairs,
        "incidents": result.incidents,
        "obstacles": [{"kind": each.barrier, "needs": each.need} for each in result.obstacles],
        "sandboxed": result.sandboxed,
    }


def _print_finding(verdict: Verdict) -> None:
    if verdict.earned < verdict.points:
        say(f"{'':12}Not met: {verdict.sentence}")
    for line in verdict.feedback.splitlines():
        say(f"{'':12}{line}", "yellow")
    for edit in verdict.edits:
        say(f"{'':12}This change repairs the code. Only staff see it:", "dim")
        say(textwrap.indent(edit, " " * 14), "dim")


def _style_of(question: Question) -> str:
    if question.score is None:
        return "dim"
    return "green" if question.score == question.points else "red"


def print_result(name: str, result: Result, is_source: bool = False) -> None:
    """Print each question's findings. A source notebook differs from its release on purpose, so it has no repairs."""
    if result.score is None:
        say(f"{result.status}: {result.reason}", "red")
        return
    for question in result.questions:
        mark = "?" if question.score is None else f"{round(question.score, 2):g}"
        say(f"{mark:>5} / {question.points:<4g}{question.label}", _style_of(question))
        for verdict in question.verdicts:
            if not verdict.follows:
                _print_finding(verdict)
        if question.feedback and not question.verdicts:
            say(f"{'':12}{question.feedback}", "yellow")
    for note in result.incidents if is_source else (*result.repairs, *result.incidents):
        say(f"Note: {note}")
    for obstacle in result.obstacles:
        say(f"`grade` would hold this score. The work needs {obstacle.need}. {obstacle.remedy}".strip(), "yellow")
    waiting = sum(question.points for question in result.questions if question.score is None)
    total = sum(question.points for question in result.questions)
    unmarked = f" A person still has to mark {waiting:g} of the {total:g}." if waiting else ""
    say(f"{name}: {result.score:g} of {total:g} points.{unmarked}", "bold")
