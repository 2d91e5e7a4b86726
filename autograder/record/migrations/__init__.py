"""Brings a database of any earlier version up to this one. Each step is a module named for the version it reads."""

from sqlalchemy import inspect, select

from autograder.course.course import Course
from autograder.internals import nbgrader_tables
from autograder.model.errors import Refusal
from autograder.record.database import TABLES, VERSION
from autograder.record.ledger import Ledger
from autograder.record.migrations import version_1

STEPS = [version_1.migrate]
CURRENT_VERSION = len(STEPS) + 1


def upgrade(course: Course, ledger: Ledger) -> None:
    """Upgrade within the caller's transaction. A database without our tables is version 1, and so is none at all."""
    connection = ledger.connection
    if not inspect(connection).has_table(VERSION.name):
        nbgrader_tables.create_tables(connection)
        TABLES.create_all(connection)
        connection.execute(VERSION.insert().values(version=1))
    version = connection.execute(select(VERSION.c.version).with_for_update()).scalar_one()
    if version > CURRENT_VERSION:
        raise Refusal(
            f"The gradebook is in format version {version}, and this toolkit reads up to {CURRENT_VERSION}. "
            "Upgrade the toolkit. Nothing was changed."
        )
    if version < CURRENT_VERSION:
        for step in STEPS[version - 1 :]:
            step(course, ledger)
        connection.execute(VERSION.update().values(version=CURRENT_VERSION))
