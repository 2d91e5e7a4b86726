"""Grades one file, and records nothing."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import Allowance
from autograder.formats.text import as_number
from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment
from autograder.model.cells import is_test, points_of
from autograder.model.errors import Refusal, Unreadable
from autograder.model.result import Result, Status
from autograder.scoring.repair.submission import NotThisAssignment, Repairer
from autograder.scoring.worker import Worker


@dataclass(frozen=True)
class Threshold:
    """The least score that passes. It counts only the points that software marks."""

    required: float
    automatic_points: float

    def is_met_by(self, result: Result) -> bool:
        """Tell whether a result passes. One that has no score, or whose score would be held, never does."""
        return result.score is not None and not result.obstacles and round(result.score, 6) >= self.required


@dataclass(frozen=True)
class Checked:
    assignment: str
    result: Result
    threshold: Threshold | None

    @property
    def needs_a_person(self) -> bool:
        if self.threshold:
            return not self.threshold.is_met_by(self.result)
        return self.result.score is None or bool(self.result.obstacles)


def check_file(
    course: Course, path: Path, name: str | None, pool: Pool, sandbox: bool, fail_under: str | None = None
) -> Checked:
    """Grade a file as work for the assignment with this name, or else for the one that it belongs to."""
    candidates = [course.require(name)] if name else _candidates(course, path)
    try:
        Allowance(course.limits).take(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot open {path}: {error.strerror}.") from None
    except Unreadable as error:
        threshold = threshold_of(fail_under, load_assignment(course, candidates[0], sandbox))
        return Checked(candidates[0], Result(Status.UNREADABLE, error.cause, error.advice), threshold)
    for candidate in candidates:
        assignment = load_assignment(course, candidate, sandbox)
        if _may_belong_to(assignment, path.name, content):
            break
    threshold = threshold_of(fail_under, assignment)
    beside = {each: path.parent / each for each in assignment.editable}
    files = {each: file.read_bytes() for each, file in beside.items() if file.is_file() and not file.is_symlink()}
    pool.prepare(assignment, 1)
    graded = pool.submit(Worker.grade, assignment, files | {path.name: content}).result()
    return Checked(assignment.name, graded.result, threshold)


def threshold_of(typed: str | None, assignment: Assignment) -> Threshold | None:
    """Read what was typed after --fail-under: points, or a percentage of the points that software marks."""
    if typed is None:
        return None
    number = as_number(typed.strip().removesuffix("%").strip())
    if number is None:
        raise Refusal(f"--fail-under cannot be {typed!r}. Give points, such as 7.5, or a percentage, such as 80%.")
    tests = [cell for master in assignment.masters for cell in master.cells if is_test(cell)]
    most = round(sum(map(points_of, tests)), 6)
    if not most:
        raise Refusal(f"{assignment.name} has no points that software marks. Run this again without --fail-under.")
    required = round(number * most / 100 if "%" in typed else number, 6)
    if required > most:
        raise Refusal(
            f"No notebook can reach --fail-under {typed}. Software marks {most:g} points of {assignment.name}, "
            f"and points that a person marks do not count here. Give at most {most:g}, or 100%."
        )
    return Threshold(required, most)


def _candidates(course: Course, path: Path) -> list[str]:
    """List the assignments that a file's folders name, or else those with a notebook of its name, or else all."""
    known = course.assignments()
    if not known:
        raise Refusal("This course has no assignment to check the file against. Start one with `autograder new NAME`.")
    by_folder = [name for name in known if name in path.resolve().parts]
    by_file = [name for name in known if path.name in (notebook.name for notebook in course.notebooks(name))]
    return by_folder or by_file or known


def _may_belong_to(assignment: Assignment, name: str, content: bytes) -> bool:
    try:
        return bool(Repairer(assignment).notebooks_in(name, content))
    except Unreadable as error:
        return not isinstance(error, NotThisAssignment)
