import contextlib
import dataclasses
import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from autograder import skip_slow_imports

skip_slow_imports()
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

from autograder.course.course import Course as OpenCourse  # noqa: E402
from autograder.course.source import load_assignment  # noqa: E402
from autograder.scoring.worker import Worker  # noqa: E402
from tests import notebooks as nb  # noqa: E402
from tests.courses import REPOSITORY, Course  # noqa: E402


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """The assignment of `autograder new`, with a written question, explicit points and a solution.py, and released."""
    course = Course(tmp_path_factory.mktemp("template"), "hw")
    (course.root / "source").mkdir()
    shutil.copy(REPOSITORY / "nbgrader_config.py", course.root)
    course.configure("c.Autograder.cell_seconds = 1.5\nc.Autograder.call_seconds = 0.5")
    course.run("new", "hw")
    for path in (REPOSITORY / "tests/data/homework").glob("*.py.txt"):
        shutil.copy(path, course.root / "reference/hw" / path.stem)
    book = nb.read(course.source)
    book["cells"] += [
        nb.text("## 4. Why square?") | {"id": "why"},
        nb.written("why", "So that signs cannot cancel.") | {"id": "w"},
    ]
    nb.write(course.source, book)
    course.run("release", "hw")
    return course


@pytest.fixture
def course(template, tmp_path):
    """Worth 3 + 5 + 2 automatic points, and 2 by hand."""
    return template.copy(tmp_path / "course")


class Engine:
    """One real worker, for tests that need no gradebook."""

    def __init__(self, course, **limits):
        with contextlib.chdir(course.root):
            loaded = load_assignment(OpenCourse.open(), course.assignment)
        self.assignment = dataclasses.replace(loaded, limits=dataclasses.replace(loaded.limits, **limits))
        self.worker = Worker()

    def graded(self, book=None, files=()):
        own = {f"{self.assignment.name}.ipynb": json.dumps(book).encode()} if book else {}
        return self.worker.grade(self.assignment, own | dict(files))

    def scores(self, book=None, files=()):
        result = self.graded(book, files).result
        assert result.status == "graded", result.reason
        return [question.score for question in result.questions]

    def close(self):
        self.worker.close()


@pytest.fixture(scope="session")
def engine(template):
    with contextlib.closing(
        Engine(template, memory_mb=400, disk_mb=20, file_count=300, output_mb=2, thread_count=40)
    ) as made:
        yield made


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or named by CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that no worker ends alone."""
    items.sort(key=lambda item: item.path.stem not in ("test_nbgrader", "test_manual"))
