"""Grades one file, and records nothing."""

from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import Allowance
from autograder.grade.pool import Pool
from autograder.model.errors import Refusal, Unreadable
from autograder.model.result import Result, Status
from autograder.scoring.worker import Worker


def check_file(course: Course, path: Path, name: str | None, pool: Pool, sandbox: bool) -> tuple[str, Result]:
    """The assignment is the one named; else the one that the path names; else the first that the file fits."""
    known = course.assignments()
    named = [each for each in known if each in path.resolve().parts]
    named = named or [each for each in known if path.name in (notebook.name for notebook in course.notebooks(each))]
    candidates = [course.require(name)] if name else named or known
    try:
        Allowance(course.limits).take(path.stat().st_size)
        files = {path.name: path.read_bytes()}
    except OSError as error:
        raise Refusal(f"Cannot open {path}: {error.strerror}.") from None
    except Unreadable as error:
        return candidates[0], Result(Status.UNREADABLE, error.cause, error.advice)
    for candidate in candidates:
        assignment = load_assignment(course, candidate, sandbox)
        pool.prepare(assignment, 1)
        own = {each: (path.parent / each).read_bytes() for each in assignment.editable if _is_file(path.parent / each)}
        result = pool.submit(Worker.grade, assignment, own | files).result().result
        if result.status is not Status.UNREADABLE:
            break
    return candidate, result


def _is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
