"""Brings a database of any earlier format version up to this one."""

from sqlalchemy import inspect, select

from autograder.course.course import Course
from autograder.internals import nbgrader_tables
from autograder.model.errors import Refusal
from autograder.record.database import TABLES, VERSION
from autograder.record.ledger import Ledger
from autograder.record.migrations import version_1

CURRENT_VERSION = 5


def upgrade(course: Course, ledger: Ledger) -> None:
    """Upgrade within the caller's transaction.

    A database without our tables is version 1, and is imported straight into the current version. The step from
    any later version belongs here too, and must work on the stored JSON, since the classes will have changed.
    """
    connection = ledger.connection
    if not inspect(connection).has_table(VERSION.name):
        nbgrader_tables.create_tables(connection)
        TABLES.create_all(connection)
        version_1.import_into(ledger, course)
        connection.execute(VERSION.insert().values(version=CURRENT_VERSION))
    version = connection.execute(select(VERSION.c.version)).scalar_one()
    if version > CURRENT_VERSION:
        raise Refusal(
            f"The gradebook is in format version {version}, and this toolkit reads up to {CURRENT_VERSION}. "
            "Upgrade the toolkit. Nothing was changed."
        )
    if version < CURRENT_VERSION:  # versions 3 to 5 only add facts, which an earlier toolkit could not read
        connection.execute(VERSION.update().values(version=CURRENT_VERSION))
