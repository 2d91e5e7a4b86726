"""The course in the current folder."""

import contextlib
import glob
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import make_url
from traitlets.config import Application, Config

from autograder.course import settings
from autograder.formats.folder import read_submission
from autograder.model.assignment import Files
from autograder.model.errors import Refusal, Unreadable

REFUSED = "not-collected.txt"  # stands in for an attempt that `collect` refused, and says why
QUIET = logging.getLogger("autograder.nbgrader")  # nbgrader's errors reach the user as ours
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False


class Course:
    def __init__(self, config: Config, directory: CourseDirectory) -> None:
        self.config, self.directory = config, directory
        self.root = Path(directory.root)
        settings.check_sections(config)
        self.limits = settings.limits(config, self.root)
        self.late_policy = settings.late_policy(config)
        self.zone = settings.course_zone(config)
        self.exchange_zone = settings.exchange_zone(config)
        self.outbox = self.root / "outbox"  # what staff take away: zips, sheets and reports
        self.reference = self.root / "reference"

    @classmethod
    def open(cls) -> "Course":
        """Read the settings as nbgrader does, except that a faulty file stops us."""
        app = NbGrader(raise_config_file_errors=True, log=QUIET)
        app.init_syspath()
        try:
            app.load_config_file(suppress_errors=False)
            root = CourseDirectory(parent=app).root
            Application.load_config_file(app, "nbgrader_config.py", path=root)
            directory = CourseDirectory(config=app.config, log=QUIET)
        except Exception as error:
            raise Refusal(f"nbgrader_config.py fails with {type(error).__name__}: {error}. Mend it.") from None
        course = cls(app.config, directory)
        if not (course.root / directory.source_directory).is_dir():
            above = next((each for each in course.root.parents if (each / "nbgrader_config.py").exists()), None)
            step = above or "your course's folder, or make one with `autograder init DIR`"
            raise Refusal(
                f"{course.root} is not a course: it has no {directory.source_directory}/ folder. Go to {step}."
            )
        # nbgrader makes a gradebook by running `alembic`, and the environment may not be activated.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        return course

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, ".", assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.submitted_directory, student, assignment)

    def autograded(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.autograded_directory, student, assignment)

    def feedback(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.feedback_directory, student, assignment)

    def assignments(self) -> list[str]:
        return [name for name in self._matches(self.source) if self.notebooks(name)]

    def notebooks(self, assignment: str) -> list[Path]:
        return sorted(path for path in self.source(assignment).glob("*.ipynb") if path.name[0] != ".")

    def require(self, assignment: str) -> str:
        """The assignment's name, as typed or as a shell completes it."""
        known, name = self.assignments(), Path(assignment).name
        if name not in known:
            raise Refusal(f"There is no assignment {assignment!r}. This course has: {', '.join(known) or 'none'}.")
        return name

    def submitters(self, assignment: str) -> list[str]:
        excluded = self.directory.student_id_exclude.split(",")
        return [name for name in self._matches(lambda who: self.submitted(assignment, who)) if name not in excluded]

    def read_submission(self, assignment: str, student: str) -> Files:
        files = read_submission(self.submitted(assignment, student), self.limits, self.directory.ignore)
        if REFUSED in files:
            raise Unreadable(files[REFUSED][:500].decode(errors="replace"))
        return files

    def secrets(self) -> tuple[str, ...]:
        """What student code must never be able to read."""
        steps = ("source", "submitted", "autograded", "feedback", "solution")
        paths = [self.root / getattr(self.directory, f"{step}_directory") for step in steps]
        paths += [self.reference, self.outbox, Path(tempfile.gettempdir(), "autograder-")]
        if (database := make_url(self.directory.db_url)).get_backend_name() == "sqlite":
            paths.append(Path(database.database or ""))
        if "root" in self.config.Exchange:
            paths.append(Path(self.config.Exchange.root))
        return tuple(str(path.resolve()) for path in paths)

    @contextlib.contextmanager
    def lock(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Take turns with other commands that change submissions or grades. A dead one holds no lock."""
        lock = filelock.FileLock(self.root / ".autograder.lock", mode=0o666)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def shown(self, path: Path) -> str:
        return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))

    @staticmethod
    def _matches(path_of: Callable[[str], Path]) -> list[str]:
        before, after = str(path_of("\0")).split("\0")
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        return sorted(path[len(before) : len(path) - len(after)] for path in found if Path(path).is_dir())
