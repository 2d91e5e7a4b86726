"""Runs the steps of nbgrader's exchange, or of a plugin that stands in for it, as a library."""

import copy
import logging
import logging.handlers
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory, default
from nbgrader.utils import notebook_hash
from traitlets.config import Config

from autograder.internals.nbgrader_steps import QUIET, working_in

# The factory's setting for each step.
TRAITS = {"ReleaseAssignment": "release_assignment", "Collect": "collect", "ReleaseFeedback": "release_feedback"}


class StepFailed(Exception):
    """A step raised an error, or logged one. ngshare's plugin only logs them."""


def exchange_root(config: Config) -> Path:
    return Path(default.Exchange(config=config).root)


def is_folder_exchange(config: Config, kind: str) -> bool:
    """Is this step nbgrader's own, which works on a folder, and not a plugin's?"""
    return getattr(ExchangeFactory(config=config), TRAITS[kind]) is getattr(default, f"Exchange{kind}")


def feedback_folder(config: Config, directory: CourseDirectory) -> Path:
    return exchange_root(config) / directory.course_id / "feedback"


def make_feedback_folder(config: Config, directory: CourseDirectory) -> Path:
    """Make the folder of pages as nbgrader does, so that students can open a page by its name and list none."""
    folder = feedback_folder(config, directory)
    folder.mkdir(mode=0o711, exist_ok=True)
    if folder.stat().st_mode & 0o011 != 0o011 or (directory.groupshared and not folder.stat().st_mode & 0o020):
        folder.chmod(0o2771 if directory.groupshared else 0o711)  # the umask has taken rights away
    return folder


def feedback_name(secret: str, notebook: str) -> str:
    """Return the file that `nbgrader fetch_feedback` looks for, by a submission's secret and a notebook's stem."""
    return f"{notebook_hash(secret=secret, notebook_id=notebook)}.html"


def run_step(
    config: Config,
    directory: CourseDirectory,
    kind: str,
    assignment: str,
    of_directory: Mapping[str, str] | None = None,
    **of_step: Any,
) -> None:
    """Run a step such as "Submit", with some settings of the course directory and of the step. Raises StepFailed."""
    log = logging.Logger(f"{QUIET.name}.{kind}", logging.ERROR)
    errors = logging.handlers.BufferingHandler(capacity=1_000_000)
    log.addHandler(errors)
    own = copy.copy(directory)
    own.assignment_id = assignment
    with working_in(Path(directory.root)):
        for name, value in (of_directory or {}).items():
            setattr(own, name, value)
        make = getattr(ExchangeFactory(config=config), kind)
        step = make(coursedir=own, authenticator=Authenticator(config=config, log=QUIET), config=config, log=log)
        for name, value in of_step.items():  # after it is made, so that no setting can overrule them
            setattr(step, name, value)
        try:
            step.start()
        except (ExchangeError, OSError) as error:
            raise StepFailed(f"{str(error).rstrip('.')}.") from error
    if errors.buffer:
        raise StepFailed(f"{errors.buffer[-1].getMessage().rstrip('.')}.")


def release_feedback(config: Config, directory: CourseDirectory, assignment: str, folders: dict[str, Path]) -> None:
    """Return the pages in these folders, given by student. Raises StepFailed.

    nbgrader takes the whole path of a page for a pattern. So it gets links whose paths hold nothing but the ids.
    """
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pages").mkdir()
        for student, folder in folders.items():
            Path(scratch, "pages", student).symlink_to(folder)
        plain = {
            "root": scratch,
            "feedback_directory": "pages",
            "directory_structure": "{nbgrader_step}/{student_id}",
            "student_id_exclude": "",
        }
        run_step(config, directory, "ReleaseFeedback", assignment, plain)


def collect_into(config: Config, directory: CourseDirectory, assignment: str, folder: Path) -> dict[str, Path]:
    """Have a plugin's collector fill an empty folder in the place of submitted/. Returns each student's folder."""
    structure = "{nbgrader_step}/{student_id}/{assignment_id}"
    run_step(
        config, directory, "Collect", assignment, {"submitted_directory": str(folder), "directory_structure": structure}
    )
    return {path.name: path / assignment for path in sorted(folder.iterdir())}
