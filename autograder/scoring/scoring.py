"""Turns an executed notebook into scored questions."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator

from autograder.model.assignment import Master
from autograder.model.cells import (
    Cell,
    grade_id,
    has_hidden_checks,
    heading,
    is_answer,
    is_code,
    is_scored,
    is_task,
    is_test,
    points_of,
)
from autograder.model.result import Question, Verdict, clamped
from autograder.scoring.answers import as_shown, outputs_shown
from autograder.scoring.repair.rebuild import Rebuilt
from autograder.scoring.repair.submission import Repaired

NUMPY_SCALAR = re.compile(r"(?:np\.\w+|array)\((.*)\)")


def questions_of(
    master: Master, repaired: Repaired, verdicts: dict[str, tuple[Verdict, ...]], solved: Callable[[str], Cell]
) -> Iterator[Question]:
    """Every scored cell gets a question. `solved` gives a cell as it ends when the instructor's solution is run."""
    work = repaired.notebooks.get(master.name)
    executed = {grade_id(cell): cell for cell in work.cells} if work else {}
    code: list[str] = []  # the answers that the next test cell is about
    title, tested = "", False
    for cell, released in zip(master.cells, master.released, strict=True):
        name = grade_id(cell)
        title = heading(cell | {"source": released}) or title
        answer = work.answers.get(name, "") if work else ""
        if is_answer(cell) and is_code(cell):
            code, tested = [*([] if tested else code), answer], False
        if not is_scored(cell):
            continue
        holders = [executed[name]] if work and not is_test(cell) else []
        found = verdicts.get(name, ()) if has_hidden_checks(cell) else ()
        score: float | None
        if work is None:
            score, feedback = 0, f"{master.name}.ipynb was not handed in."
        elif has_hidden_checks(cell):
            score = clamped(sum(verdict.earned for verdict in found), points_of(cell))
            score = points_of(cell) if found and all(v.earned == v.points for v in found) else score
            feedback = " ".join(filter(None, (verdict.feedback for verdict in found)))
            if not feedback and score < points_of(cell):
                feedback = "Not met: " + " ".join(v.sentence for v in found if v.earned < v.points)
        elif is_test(cell):
            score, feedback = _score_outputs(executed[name], cell["source"] != released, solved)
        elif is_task(cell):
            holders = _own_cells(master, work)
            score, feedback, answer = None, "", "\n\n".join(each["source"] for each in holders)
        else:
            score, feedback = (None, "") if answer else (0, "No answer.")
        if is_test(cell):
            answer, tested = "\n\n".join(filter(None, code)), True
        elif is_code(cell):
            code = code[:-1]
        yield Question(
            notebook=master.name,
            id=name,
            title=title,
            points=points_of(cell),
            score=score,
            by_hand=not is_test(cell),
            answer=as_shown(answer, holders, repaired.files),
            output=outputs_shown(holders) if answer else "",
            feedback=feedback,
            verdicts=found,
        )
        title = ""  # a second question under one heading goes by its grade id


def _score_outputs(cell: Cell, hidden: bool, solved: Callable[[str], Cell]) -> tuple[float, str]:
    """nbgrader's rule for an assert cell: an error or stderr fails it, and a number at its end is the score."""
    points = points_of(cell)
    if cell["execution_count"] is None and cell["source"].strip():
        return 0, "The tests did not run."
    for output in cell["outputs"]:
        if output["output_type"] == "error":
            if output["ename"] == "Stopped":
                return 0, "The tests had to be stopped." if hidden else output["evalue"][:300]
            # The message of a hidden test can hold its expected value.
            detail = "" if hidden or not output["evalue"] else f": {output['evalue'][:300]}"
            return 0, f"A test failed with {output['ename'][:40]}{detail}."
    first: Cell = next((out for out in cell["outputs"] if out.get("name") == "stderr" or "execution_count" in out), {})
    if first.get("name") == "stderr":
        return 0, "The tests wrote to standard error, which counts as a failure."
    if (number := _number_shown(cell)) is None:
        return points, ""
    # nbgrader takes np.float64(0.5), NaN or a negative number for a pass. That is right only if the cell just shows
    # a value, which the solution gives away by ending on a number other than the points.
    if not re.fullmatch(r"[\d.]+(e[-+]\d+)?", str(first["data"]["text/plain"])):
        own = _number_shown(solved(grade_id(cell)))
        if own is not None and not math.isclose(own, points):
            return points, ""
    return clamped(number, points), "" if clamped(number, points) == points else "Some of the tests failed."


def _number_shown(cell: Cell) -> float | None:
    for output in cell["outputs"]:
        if output["output_type"] == "execute_result":
            with contextlib.suppress(ValueError):
                return float(NUMPY_SCALAR.sub(r"\1", str(output["data"].get("text/plain"))[:100]))
            break
    return None


def _own_cells(master: Master, work: Rebuilt) -> list[Cell]:
    """A task may be answered anywhere in the notebook."""
    given = {*master.released, *(cell["source"] for cell in master.cells)}
    return [cell for cell in work.cells if cell["source"] not in given]


def show_verdicts(cell: Cell, verdicts: tuple[Verdict, ...]) -> None:
    """Put the verdicts where Formgrader shows them, in a form from which nbgrader reads the same score."""
    lines = [
        f"{verdict.earned:g}/{verdict.points:g}  {verdict.sentence}\n"
        + f"     {verdict.feedback}\n" * bool(verdict.feedback)
        for verdict in verdicts
    ]
    score = {"text/plain": str(clamped(sum(verdict.earned for verdict in verdicts), points_of(cell)))}
    cell["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "".join(lines)},
        {"output_type": "execute_result", "data": score, "metadata": {}, "execution_count": None},
    ]
