"""Tells whether nbgrader is at work in a course of ours, and opens that course."""

from pathlib import Path

from sqlalchemy import NullPool, create_engine, inspect
from traitlets.config import Config

from autograder.course.course import Course, database_of
from autograder.course.takeover import STOCK, TOOLKIT, named_exchange
from autograder.internals.nbgrader_steps import working_in
from autograder.internals.nbgrader_takeover import Settings
from autograder.record.database import VERSION


def is_ours(settings: Settings) -> bool:
    """Do the course's settings name the toolkit, or has one of its commands been run there?"""
    config = settings.config
    if named_exchange(config) in (TOOLKIT, STOCK):
        return named_exchange(config) == TOOLKIT
    earlier_lines = f"{config.Autograde.get('exporter_class')} {config.ExportApp.get('plugin_class')}"
    return bool(config.Autograder or config.LatePolicy) or "autograder." in earlier_lines or _has_our_tables(settings)


def open_course(settings: Settings) -> Course:
    """The course as our commands would read it now. A server's own copy of the settings may be days old."""
    root = Path(settings.directory.root).absolute()
    if (root / "nbgrader_config.py").is_file():
        course = Course.open(root)
        config, directory = course.config, course.directory
    else:
        config, directory = settings.config, settings.directory
    typed = Config({section: dict(given) for section, given in settings.command_line.items() if section[0].isupper()})
    for choice in ("assignment_id", "student_id", "notebook_id", "root"):
        typed.CourseDirectory.pop(choice, None)
    config.merge(typed)
    with working_in(root):
        directory = type(directory)(config=config, root=str(root))
    return Course(config, directory)


def _has_our_tables(settings: Settings) -> bool:
    url = database_of(settings.config, settings.directory)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        return False
    return inspect(create_engine(url, poolclass=NullPool)).has_table(VERSION.name)
