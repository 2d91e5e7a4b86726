"""Works out what must lie around a kernel's folder, so that paths mean there what they mean under stock nbgrader."""

import os
from pathlib import Path

from autograder.course.course import Course
from autograder.model.assignment import Surroundings


def surroundings_of(course: Course, assignment: str) -> Surroundings:
    """Each of `read_paths` is found by the same path from the home folder, or from the notebook, as in the course."""
    typed = course.config.Autograder.get("read_paths", ())
    paths = sorted(Path(os.path.normpath(course.root / Path(path).expanduser())) for path in typed)
    return Surroundings(
        course=str(course.root),
        assignment=assignment,
        in_home=_links(paths, Path.home()),
        nearby=_links(paths, course.root.parent),
    )


def _links(paths: list[Path], base: Path) -> tuple[tuple[str, str], ...]:
    return tuple((path.relative_to(base).as_posix(), str(path.resolve())) for path in paths if base in path.parents)
