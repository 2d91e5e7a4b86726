"""Tells whether nbgrader is at work in a course of ours, and opens that course."""

from pathlib import Path

from sqlalchemy import NullPool, create_engine, inspect
from traitlets.config import Config

from autograder.course.course import Course, database_of
from autograder.course.settings import SECTIONS
from autograder.course.takeover import STOCK, TOOLKIT, named_exchange
from autograder.internals.nbgrader_steps import read_config, working_in
from autograder.internals.nbgrader_takeover import Settings
from autograder.record.database import VERSION


def is_ours(settings: Settings) -> bool:
    """Do the course's settings name the toolkit, or has one of its commands been run there?"""
    config, root = settings.config, Path(settings.directory.root).absolute()
    if not named_exchange(config) and (root / "nbgrader_config.py").is_file():  # nbgrader's API has not read the file
        try:
            config = read_config(root)[0]
        except Exception:
            return True  # so the step is declined, with the reason
    if named_exchange(config) in (TOOLKIT, STOCK):
        return named_exchange(config) == TOOLKIT
    # An older settings file names the toolkit only as one of these plugins.
    plugins = f"{config.Autograde.get('exporter_class')} {config.ExportApp.get('plugin_class')}"
    has_our_setting = any(config[section] for section in SECTIONS)
    return has_our_setting or "autograder." in plugins or _has_our_tables(settings)


def open_course(settings: Settings) -> Course:
    """The course as our commands would read it now. A server's own copy of the settings may be days old."""
    root = Path(settings.directory.root).absolute()
    if (root / "nbgrader_config.py").is_file():
        course = Course.open(root)
        config, directory = course.config, course.directory
    else:
        config, directory = settings.config, settings.directory
    given = Config({section: dict(values) for section, values in settings.given.items() if section[0].isupper()})
    for choice in ("assignment_id", "student_id", "notebook_id", "root"):
        given.CourseDirectory.pop(choice, None)
    if "root" in given.Exchange:
        given.Exchange.root = str(Path(given.Exchange.root).absolute())
    for section, values in given.items():
        config[section].update(values)  # merging would repeat an `append` that both hold
    with working_in(root):
        directory = type(directory)(config=config, root=str(root))
    return Course(config, directory)


def _has_our_tables(settings: Settings) -> bool:
    url = database_of(settings.config, settings.directory)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        return False
    return inspect(create_engine(url, poolclass=NullPool)).has_table(VERSION.name)
