"""What the app keeps between requests. No grade is kept here, so the server can be stopped at any time."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from autograder.course.course import Course
from autograder.grade.pool import LocalPool, Pool
from autograder.internals.nbgrader_root import SETTINGS, settings_files
from autograder.record.record import Record
from autograder.web.jobs import Jobs
from autograder.web.marking_sessions import MarkingSessions
from autograder.web.uploads import Uploads


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs = Jobs()
        self.uploads = Uploads()
        self.marking_sessions = MarkingSessions()
        self.make_pool: Callable[[], Pool] = LocalPool
        self._lock = threading.Lock()
        self._settings_files = settings_files(folder)
        self._settings: dict[Path, bytes] = {}
        self._course: Course | None = None
        self._records: dict[str, Record] = {}  # by user

    def record(self, user: str) -> Record:
        """The record as this user uses it, by the course's settings as they are now."""
        with self._lock:
            settings = {path: path.read_bytes() for path in self._settings_files if os.access(path, os.R_OK)}
            if self._course is None or settings != self._settings:
                self._course, self._settings, self._records = Course.open(self.folder), settings, {}
                self._settings_files = [*settings_files(self.folder), self._course.root / SETTINGS]
            if user not in self._records:
                self._records[user] = Record(self._course, user)
            return self._records[user]
