"""Notices when the instructor changes the assignment or the settings, or installs a package."""

import contextlib
import site
from pathlib import Path

from autograder.course.course import Course
from autograder.internals.nbgrader_steps import find_all_files
from autograder.workflow.remote.connection import FILE


def course_state(course: Course, name: str) -> list[tuple[Path, int, int]]:
    """List the dates and sizes of the files that practice depends on. This is quick, even with large data files."""
    paths = [course.root / each for each in ("nbgrader_config.py", "autotests.yml", FILE)]
    paths += [*course.header_and_footer(), *course.reference.glob("*.py"), *_package_folders()]
    for folder in (course.source(name), course.reference / name):
        paths += map(Path, find_all_files(str(folder), course.directory.ignore))
    state = []
    for path in sorted(paths):
        with contextlib.suppress(OSError):
            state.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return state


def installed_packages() -> list[str]:
    """List the names and versions of the packages that students' code can import."""
    return sorted(path.stem for folder in _package_folders() for path in folder.glob("*.dist-info"))


def _package_folders() -> list[Path]:
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [Path(each) for each in [*site.getsitepackages(), *own]]
