"""Notices when the instructor changes the assignment or the settings."""

import contextlib
from pathlib import Path

from autograder.course.course import Course
from autograder.internals.nbgrader_steps import find_all_files
from autograder.workflow.remote.connection import FILE


def course_state(course: Course, name: str) -> list[tuple[Path, int, int]]:
    """List the dates and sizes of the files that practice depends on. This is quick, even with large data files."""
    framing = [course.config.IncludeHeaderFooter.get(end) for end in ("header", "footer")]
    paths = [course.root / each for each in ("nbgrader_config.py", "autotests.yml", FILE, *framing) if each]
    paths += course.reference.glob("*.py")
    for folder in (course.source(name), course.reference / name):
        paths += map(Path, find_all_files(str(folder), course.directory.ignore))
    state = []
    for path in sorted(paths):
        with contextlib.suppress(OSError):
            state.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return state
