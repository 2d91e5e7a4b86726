"""Runs in Gradescope's container: `python -m autograder.gradescope.run grade|prove /autograder`."""

import dataclasses
import json
import sys
import time
import traceback
from pathlib import Path

from autograder import sandbox
from autograder.formats.folder import read_submission, replace_file
from autograder.gradescope.bundle import Bundle
from autograder.gradescope.results import GRADER_FAULT, no_score, results_of
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal, Unreadable
from autograder.model.result import Result, Status
from autograder.scoring.worker import Worker

# The metadata holds the last submission's results, with the withheld verdicts.
PRIVATE = ("source", "submission", "results", "submission_metadata.json")


def grade(root: Path) -> None:
    """Grade the submission, and put the outcome in the place of the provisional results."""
    began = time.monotonic()
    try:
        bundle = Bundle.read(root / "source")
        results = results_of(_result(root, _confined(bundle.assignment, root)), bundle.withheld)
    except Exception as error:
        traceback.print_exc()
        results = no_score(GRADER_FAULT, f"{type(error).__name__}: {error}", Status.ERROR)
    results["execution_time"] = round(time.monotonic() - began)
    replace_file(root / "results" / "results.json", json.dumps(results, indent=1, allow_nan=False).encode())


def prove(root: Path) -> None:
    """Raise Refusal unless the sandbox holds here, and the solution earns full marks in it."""
    assignment = _confined(Bundle.read(root / "source").assignment, root)
    with Worker() as worker:
        trial = worker.try_solution(assignment)
    if trial.problems:
        needs = [each.sentence for each in trial.result.obstacles]
        raise Refusal("\n".join(["The solution does not earn full marks here:", *trial.problems, *needs]))
    print(f"{sandbox.describe()}\nThe solution earns all {trial.result.score:g} automatic points, confined.")


def _confined(assignment: Assignment, root: Path) -> Assignment:
    secrets = tuple(str(root / name) for name in PRIVATE)
    sandbox.require(assignment.limits, secrets)
    return dataclasses.replace(assignment, secrets=secrets)


def _result(root: Path, assignment: Assignment) -> Result:
    try:
        files = read_submission(root / "submission", assignment.limits)
    except Unreadable as error:
        return Result(Status.UNREADABLE, error.cause, error.advice)
    with Worker() as worker:
        return worker.grade(assignment, files).result


if __name__ == "__main__":
    try:
        {"grade": grade, "prove": prove}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except Refusal as refusal:
        sys.exit(str(refusal))
