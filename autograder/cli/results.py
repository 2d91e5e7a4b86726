"""Grades on the terminal, and as JSON."""

import json
import statistics
from typing import Any

from autograder.cli.screen import count, listing, say, some
from autograder.model.result import Question, Result
from autograder.publish.export import labels
from autograder.record.standing import Standing, State, shared_identities


def print_summary(name: str, found: list[Standing], ran: set[str], before: dict[str, Any], seconds: float) -> None:
    results = {standing.person.id: standing.result for standing in found if standing.result}
    unchanged = f"; {len(results) - len(ran)} had not changed" if len(results) > len(ran) else ""
    say(f"Graded {count(len(ran), 'submission')} in {seconds:.1f} s{unchanged}.", "bold")
    if scores := [result.score for result in results.values() if result.score is not None]:
        questions = next(result.questions for result in results.values() if result.questions or result.score == 0)
        say(
            f"Automatic points, of {sum(question.points for question in questions if not question.by_hand):g}: "
            f"median {statistics.median(scores):g}, lowest {min(scores):g}, highest {max(scores):g}."
        )
    moved = [(s, r.score) for s, r in results.items() if s in ran and before.get(s) not in (None, r.score)]
    listing(
        "Scores that moved",
        [(s, f"{before[s]:g} -> {'no score' if now is None else f'{now:g}'}") for s, now in moved],
        "",
    )
    groups = {
        "Repaired (the report says how)": [s for s in results if s in ran and results[s].repairs],
        "Reached a limit": [s for s in results if s in ran and results[s].incidents],
        "Run without the sandbox": [s for s, result in results.items() if not result.sandboxed],
        "Not handed in": [standing.person.id for standing in found if standing.state is State.MISSING],
    }
    groups |= {f"Same data-set id, {identity}": group for identity, group in shared_identities(found).items()}
    for title, students in groups.items():
        if students:
            say(f"{title}: {some(students)}")
    if waiting := sum(scored.score is None for standing in found for scored in standing.scores):
        say(f"{count(waiting, 'written answer')} to mark: autograder mark {name}")


def print_class_json(name: str, found: list[Standing], ran: set[str], attention: list[tuple[str, str]]) -> None:
    maximum = max((standing.max_score for standing in found), default=0)
    submissions = [
        {"student": standing.person.id}
        | _as_json(standing.result, [(scored.question, scored.score) for scored in standing.scores])
        | {
            "max_score": maximum or None,
            "state": standing.state,
            "late_penalty": standing.penalty,
            "final_score": standing.total if standing.state is State.FINAL else None,
            "ran": standing.person.id in ran,
        }
        for standing in found
        if standing.result
    ]
    needs = [{"who": who, "what": what} for who, what in attention]
    shared = shared_identities(found)
    print(json.dumps({"assignment": name, "submissions": submissions, "needs_a_person": needs, "shared_ids": shared}))


def print_result_json(name: str, result: Result) -> None:
    print(json.dumps({"assignment": name} | _as_json(result, [(each, each.score) for each in result.questions])))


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
                "manual": question.by_hand,
            }
            for question, score in scores
        },
        "repairs": result.repairs,
        "incidents": result.incidents,
        "sandboxed": result.sandboxed,
    }


def print_result(name: str, result: Result) -> None:
    if result.score is None:
        say(f"{result.status}: {result.reason}", "red")
        return
    for question in result.questions:
        mark = "?" if question.score is None else f"{question.score:g}"
        style = "dim" if question.score is None else "green" if question.score == question.points else "red"
        say(f"{mark:>5} / {question.points:<4g}{question.title or question.id}", style)
        for verdict in question.verdicts:
            if verdict.earned < verdict.points:
                say(f"{'':12}Not met: {verdict.sentence}")
            if verdict.feedback:
                say(f"{'':12}{verdict.feedback}", "yellow")
        if question.feedback and not question.verdicts:
            say(f"{'':12}{question.feedback}", "yellow")
    for note in (*result.repairs, *result.incidents):
        say(f"Note: {note}")
    waiting = sum(question.points for question in result.questions if question.score is None)
    more = f", and {waiting:g} more for a person to mark" if waiting else ""
    say(f"{name}: {result.score:g} of {sum(question.points for question in result.questions):g} points{more}.", "bold")
