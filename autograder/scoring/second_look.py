"""Sees to it that no point is lost to a repair, or to a choice that the repair had to make."""

import dataclasses
from collections.abc import Callable

from autograder.formats.text import some
from autograder.kernel.notebook import Unfinished
from autograder.model.cells import is_code
from autograder.model.errors import Unreadable
from autograder.model.result import Graded, Result
from autograder.scoring.repair.as_written import altered_locked_cells, as_written
from autograder.scoring.repair.code import lines_of
from autograder.scoring.repair.rebuild import rebuild
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.submission import Repaired, Rival

AS_WRITTEN = "The notebook did better as it was written than as it was repaired, so it was graded as it was written."
FIX_IT = "Look at the notebook in submitted/. Fix it there and grade again, or set the score with `override`."

Grade = Callable[[Repaired], Graded]


def grade_with_second_look(repaired: Repaired, grade: Grade) -> Graded:
    """Grade a submission and, if it loses points, the other ways to read it.

    The student's own arrangement of their cells counts if it earns more. Raises Unreadable if more may be earned with
    something that cannot count by itself: an old copy, or a helper or a locked cell that may have been bent to pass.
    """
    graded = grade(repaired)
    if _has_full_marks(graded.result):
        return graded
    tried = []
    for rival, may_count in _arrangements(repaired):
        other = _try(rival, grade)
        if may_count and _rank(other.result) > _rank(graded.result):
            graded = other
        if _has_full_marks(graded.result):
            return graded
        tried.append((rival, other.result))
    for rival, result in tried:
        _require_no_better(rival, result, graded.result)
    if repaired.damaged:
        raise repaired.damaged
    if repaired.unread and not graded.result.score:
        raise repaired.unread
    for rival in repaired.rivals:
        for submission in [rival.submission, *(each.submission for each, _ in _arrangements(rival.submission))]:
            other = _try(dataclasses.replace(rival, submission=submission), grade)
            _require_no_better(rival, other.result, graded.result)
    return graded


def _arrangements(repaired: Repaired) -> list[tuple[Rival, bool]]:
    """List the arrangements of the student's cells that run other code than the repaired one, and if each may count."""
    works = repaired.notebooks
    moved = {name: rebuild(work.matching).in_own_order() for name, work in works.items()}
    written = {name: as_written(work) for name, work in works.items()}
    arrangements = []
    # A student may have moved cells by accident, or because their answers need that order.
    if _code(moved) != _code(works):
        doubt = Unreadable("The answers earn more in the submitted order of the cells.", FIX_IT)
        submission = dataclasses.replace(repaired, notebooks=moved)
        arrangements.append((Rival(submission, "the submitted order of the cells", doubt), True))
    if _code(written) not in (_code(works), _code(moved)):
        altered = [label for work in works.values() for label in altered_locked_cells(work.matching)]
        name = f"the changes to the locked {some(altered)}" if altered else "the cells as they were written"
        doubt = Unreadable(f"The answers earn more with {name} than in the repaired notebook.", FIX_IT)
        submission = dataclasses.replace(repaired, notebooks=written, repairs=[*repaired.repairs, AS_WRITTEN])
        arrangements.append((Rival(submission, name, doubt), not altered))
    return arrangements


def _code(notebooks: dict[str, Rebuilt]) -> list[list[str]]:
    """List the lines of each code cell that has any. Notebooks that agree in these run alike."""
    cells = [cell for work in notebooks.values() for cell in work.cells if is_code(cell)]
    return [lines_of(cell["source"]) for cell in cells if cell["source"].strip()]


def _try(rival: Rival, grade: Grade) -> Graded:
    try:
        return grade(rival.submission)
    except Unfinished as error:
        cause = f"The work may earn more with {rival.name}, but that run did not finish."
        raise Unreadable(cause, f"{error.cause} {rival.doubt.advice}") from error


def _require_no_better(rival: Rival, other: Result, result: Result) -> None:
    """Raise Unreadable if a rival earns more, or might but for an obstacle that does not hold the work already."""
    score, other_score = result.score or 0, other.score or 0
    if other_score > score:
        raise rival.doubt
    doubtful = set(other.doubtful) - set(result.doubtful)
    spoilt = [question for question in other.questions if question.key in doubtful and not question.by_hand]
    if other_score + sum(question.points - (question.score or 0) for question in spoilt) > score:
        needs = some([obstacle.need for obstacle in other.obstacles])
        raise Unreadable(f"The work may earn more with {rival.name}, but then it needs {needs}.", rival.doubt.advice)


def _has_full_marks(result: Result) -> bool:
    return all(question.score == question.points for question in result.questions if not question.by_hand)


def _rank(result: Result) -> tuple[float, bool]:
    """Of equal scores, the one that an obstacle holds is the safer."""
    return result.score or 0, bool(result.doubtful)
