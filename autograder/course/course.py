"""A course on disk: its settings, and where each of its folders lies."""

import glob
import os
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import URL, make_url
from traitlets.config import Config

from autograder.course import settings
from autograder.formats.folder import is_litter
from autograder.formats.tokens import token_file
from autograder.internals.nbgrader_steps import read_config
from autograder.model.errors import Refusal

LONGEST_NAME = 150  # bytes; the exchange adds an id and a time to it, in one file name


class Course:
    """The settings of one course, and the paths of its files. Making one writes nothing."""

    def __init__(self, config: Config, directory: CourseDirectory) -> None:
        self.config, self.directory = config, directory
        self.root = Path(directory.root).absolute()
        settings.check_sections(config)
        self.limits = settings.limits(config, self.root)
        self.late_policy = settings.late_policy(config)
        self.practice = settings.practice(config)
        self.zone = settings.course_zone(config)
        self.exchange_zone = settings.exchange_zone(config)
        self.outbox = self.root / "outbox"  # what staff take away: zips, sheets and reports
        self.reference = self.root / "reference"
        self.database = database_of(config, directory)

    @classmethod
    def open(cls, folder: Path = Path()) -> "Course":
        """Read the settings as nbgrader would in that folder, except that a faulty file stops us."""
        try:
            config, directory = read_config(folder.absolute())
        except Exception as error:
            raise Refusal(f"nbgrader_config.py fails with {type(error).__name__}: {error}. Correct the file.") from None
        course = cls(config, directory)
        if not (course.root / directory.source_directory).is_dir() and not course.assignments():
            above = next((each for each in course.root.parents if (each / "nbgrader_config.py").exists()), None)
            step = above or "your course's folder, or make one with `autograder init DIR`"
            raise Refusal(
                f"{course.root} is not a course: it has no {directory.source_directory}/ folder. Go to {step}."
            )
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

    def release_archive(self, assignment: str) -> Path:
        return self.outbox / f"{assignment}.zip"

    def one_file(self, assignment: str) -> Path:
        return self.outbox / f"{assignment}-one-file"

    def solutions(self, assignment: str) -> Path:
        return self.outbox / f"{assignment}-solutions"

    def feedback_archive(self, assignment: str) -> Path:
        return self.outbox / f"{assignment}-feedback.zip"

    def gradescope_archive(self, assignment: str) -> Path:
        return self.outbox / f"{assignment}-gradescope.zip"

    def assignments(self) -> list[str]:
        return [name for name in names_with_folder(self.source) if self.notebooks(name)]

    def notebooks(self, assignment: str) -> list[Path]:
        return sorted(path for path in self.source(assignment).glob("*.ipynb") if path.name[0] != ".")

    def header_and_footer(self) -> list[Path]:
        """List the notebooks that nbgrader puts above and below each source notebook, if the course has any."""
        names = [self.config.IncludeHeaderFooter.get(end) for end in ("header", "footer")]
        return [self.root / name for name in names if name]

    def require(self, assignment: str) -> str:
        """The assignment's name, from what was typed or what a shell completed."""
        known, name = self.assignments(), Path(assignment).name
        if name not in known:
            advice = f"This course has: {', '.join(known)}." if known else "Start one with `autograder new NAME`."
            raise Refusal(f"There is no assignment {assignment!r}. {advice}")
        if fault := fault_in_name(name):
            raise Refusal(f"{name!r} cannot name an assignment: {fault}. Rename its folder.")
        return name

    def is_excluded(self, student: str) -> bool:
        return student in self.directory.student_id_exclude.split(",")

    def secrets(self) -> tuple[str, ...]:
        """The paths that student code must never be able to read."""
        kinds = ("source", "submitted", "autograded", "feedback", "solution")
        steps = [getattr(self.directory, f"{kind}_directory") for kind in kinds]
        paths = [self.root / step for step in steps]
        paths += [self._path(step, ".", name) for step in steps for name in self.assignments()]
        paths += [self.reference, self.outbox, self.root / ".git", Path(tempfile.gettempdir(), "autograder-")]
        paths.append(Path(jupyter_runtime_dir()))  # with a server's token, the staff app is open
        paths.append(token_file())
        if self.database.get_backend_name() == "sqlite":
            paths.append(Path(self.database.database or ""))
        if "root" in self.config.Exchange:
            paths.append(Path(self.config.Exchange.root))
        return tuple(str(path.resolve()) for path in paths)

    def shown(self, path: Path) -> str:
        """A path for a message: relative to the course, if it lies within."""
        return os.path.relpath(path, self.root) if path.is_relative_to(self.root) else str(path)

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return self.root / self.directory.format_path(step, student, assignment)


def database_of(config: Config, directory: CourseDirectory) -> URL:
    root = Path(directory.root).absolute()
    if "db_url" not in config.CourseDirectory:
        # nbgrader pastes the path into a URL, where ? and % would mean something else.
        return URL.create("sqlite", database=str(root / "gradebook.db"))
    url = make_url(directory.db_url)
    if url.get_backend_name() == "sqlite":
        return url.set(database=str(root / (url.database or "")))
    return url


def fault_in_name(name: str) -> str:
    """Say why a text cannot name an assignment, if it cannot."""
    if "+" in name:
        return "nbgrader does not allow + in a name"
    if not name or name != name.strip():
        return "nbgrader does not allow an empty name, or a space at either end"
    if name.startswith(".") or is_litter(name):
        return "the toolkit ignores folders with such a name"
    if "/" in name or "\\" in name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        return "it holds a slash or a control character"
    if len(name.encode()) > LONGEST_NAME:
        return f"it is longer than {LONGEST_NAME} bytes"
    return ""


def names_with_folder(path_of: Callable[[str], Path]) -> list[str]:
    """Every name for which `path_of(name)` is a folder."""
    before, after = str(path_of("\0")).split("\0")
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(path[len(before) : len(path) - len(after)] for path in paths if Path(path).is_dir())
