"""What the app keeps between requests. No grade is kept here, so the server can be stopped at any time."""

import threading
from collections.abc import Callable
from pathlib import Path

from autograder.course.course import Course
from autograder.grade.pool import LocalPool, Pool
from autograder.record.record import Record
from autograder.web.jobs import Jobs


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs = Jobs()
        self.make_pool: Callable[[], Pool] = LocalPool
        self._lock = threading.Lock()
        self._settings = b""
        self._course: Course | None = None
        self._records: dict[str, Record] = {}  # by user

    def record(self, user: str) -> Record:
        """The record as this user uses it, by the course's settings as they are now."""
        path = self.folder / "nbgrader_config.py"
        settings = path.read_bytes() if path.is_file() else b""
        with self._lock:
            if self._course is None or settings != self._settings:
                self._course, self._settings, self._records = Course.open(self.folder), settings, {}
            if user not in self._records:
                self._records[user] = Record(self._course, user)
            return self._records[user]
