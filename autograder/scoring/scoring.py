"""Turns an executed notebook into scored questions."""

import builtins
import contextlib
import math
import re
import textwrap
from collections.abc import Callable

from autograder.formats.markdown import last_heading
from autograder.model.assignment import Master
from autograder.model.cells import (
    Cell,
    cells_added_below,
    grade_id,
    has_hidden_checks,
    is_answer,
    is_code,
    is_scored,
    is_task,
    is_test,
    points_of,
)
from autograder.model.result import Question, Verdict, clamped
from autograder.scoring.answers import added_cells_shown, as_shown, files_shown, outputs_shown, with_answer_cells
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.submission import Repaired

NUMPY_SCALAR = re.compile(r"(?:np\.\w+|array)\((.*)\)")


def questions_of(
    master: Master, repaired: Repaired, verdicts: dict[str, tuple[Verdict, ...]], solved: Callable[[str], Cell]
) -> list[Question]:
    """One question for each scored cell. `solved` gives a cell as it ends when the instructor's solution is run."""
    work = repaired.notebooks.get(master.name)
    executed = {grade_id(cell): cell for cell in work.cells} if work else {}
    titles, tested = _titles(master), tested_answers(master)
    questions = []
    for cell, released in zip(master.cells, master.released, strict=True):
        if not is_scored(cell):
            continue
        name = grade_id(cell)
        own_verdicts = verdicts.get(name, ()) if has_hidden_checks(cell) else ()
        answer_cells: list[Cell] = []  # of an answer that a person marks
        score: float | None
        if work is None:
            answer, score, feedback = "", 0, f"{master.name}.ipynb was not handed in."
        elif is_test(cell):
            answer = "\n\n".join(work.answers[each] for each in tested[name] if work.answers.get(each))
            if has_hidden_checks(cell):
                score, feedback = score_of_verdicts(own_verdicts, points_of(cell))
            else:
                score, feedback = score_of_asserts(executed[name], cell["source"] != released, solved)
        elif is_task(cell):
            answer_cells = _own_cells(master, work)
            answer, score, feedback = "\n\n".join(each["source"] for each in answer_cells), None, ""
        else:
            answer_cells, answer = [executed[name]], work.answers.get(name, "")
            score, feedback = (None, "") if answer else (0, "No answer.")
        output = outputs_shown(answer_cells) if answer else ""
        if work and is_task(cell):  # it may be done in a file of the student's own
            output = f"{output}\n{files_shown(repaired.files)}".strip()
        elif work and answer and (added := cells_added_below(name, work.cells)):
            output = f"{output}\n{added_cells_shown(added, repaired.files)}".strip()
        questions.append(
            Question(
                notebook=master.name,
                id=name,
                title=titles[name],
                points=points_of(cell),
                score=score,
                by_hand=not is_test(cell),
                answer=as_shown(answer, answer_cells, repaired.files),
                output=output,
                feedback=feedback,
                verdicts=own_verdicts,
            )
        )
    return with_answer_cells(questions, work.cells if work else master.cells)


def _titles(master: Master) -> dict[str, str]:
    """The last heading above each scored cell, by grade id. A second question under one heading has no title."""
    titles, title = {}, ""
    for cell, released in zip(master.cells, master.released, strict=True):
        if not is_code(cell):
            title = last_heading(released) or title
        if is_scored(cell):
            titles[grade_id(cell)], title = title, ""
    return titles


def tested_answers(master: Master) -> dict[str, list[str]]:
    """The answer cells that each test cell is about: those since the test before, or else the same as that one."""
    tested: dict[str, list[str]] = {}
    answers: list[str] = []
    follows_a_test = False
    for cell in master.cells:
        if is_test(cell):
            tested[grade_id(cell)], follows_a_test = answers, True
        elif is_answer(cell) and is_code(cell):
            if follows_a_test:
                answers, follows_a_test = [], False
            if not is_scored(cell):
                answers.append(grade_id(cell))
    return tested


def score_of_verdicts(verdicts: tuple[Verdict, ...], points: float) -> tuple[float, str]:
    """The score and the feedback of a cell that hidden checks mark."""
    unmet = [verdict for verdict in verdicts if verdict.earned < verdict.points]
    is_flawless = bool(verdicts) and not unmet  # the shares of the points may not add up exactly
    score = points if is_flawless else clamped(sum(verdict.earned for verdict in verdicts), points)
    feedback = " ".join(dict.fromkeys(each.feedback for each in verdicts if each.feedback and not each.follows))
    if not feedback and score < points:
        feedback = "Not met: " + " ".join(verdict.sentence for verdict in unmet)
    return score, feedback


def score_of_asserts(cell: Cell, hidden: bool, solved: Callable[[str], Cell]) -> tuple[float, str]:
    """nbgrader's rule for an assert cell: an error or stderr fails it, and a number at its end is the score."""
    points = points_of(cell)
    if cell["execution_count"] is None and cell["source"].strip():
        return 0, "The tests did not run."
    if errors := [output for output in cell["outputs"] if output["output_type"] == "error"]:
        stops = [error for error in errors if error["ename"] == "Stopped"]  # a KeyboardInterrupt of ours comes first
        return 0, _explain_error((stops or errors)[0], hidden)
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


def _explain_error(error: dict[str, str], hidden: bool) -> str:
    """Tell the student why an assert cell failed."""
    name, message = error["ename"], error["evalue"]
    if name == "Stopped" and hidden:
        return "The tests had to be stopped, because your code went over a limit or ended the kernel."
    if name == "Stopped":
        return message[:300]
    if name == "NotImplementedError":
        return "The tests reached a `raise NotImplementedError`, so some part is not written yet."
    # The message of a hidden test can hold its expected value, and so can a name that the student made up.
    if hidden and not hasattr(builtins, name):
        return "A test failed."
    detail = "" if hidden or not message else f": {message[:300]}"
    return f"A test failed with {name[:40]}{detail}."


def shows_an_error(cell: Cell) -> bool:
    return is_code(cell) and any(output["output_type"] == "error" for output in cell["outputs"])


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
    lines = []
    for verdict in verdicts:
        lines.append(f"{verdict.earned:g}/{verdict.points:g}  {verdict.sentence}\n")
        if verdict.feedback:
            lines.append(textwrap.indent(verdict.feedback, "     ") + "\n")
    score = {"text/plain": str(clamped(sum(verdict.earned for verdict in verdicts), points_of(cell)))}
    cell["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "".join(lines)},
        {"output_type": "execute_result", "data": score, "metadata": {}, "execution_count": None},
    ]
