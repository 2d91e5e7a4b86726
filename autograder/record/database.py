"""Our tables in the gradebook's database, and transactions on it."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Column,
    Connection,
    DateTime,
    Engine,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    NullPool,
    String,
    Table,
    Text,
    create_engine,
    event,
)
from sqlalchemy.exc import DBAPIError

from autograder.formats.folder import share
from autograder.model.errors import Refusal

BUSY_SECONDS = 10
TABLES = MetaData()
VERSION = Table("autograder_version", TABLES, Column("version", Integer, nullable=False))
FACT = Table(
    "autograder_fact",
    TABLES,
    Column("number", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("by", Text, nullable=False),
    Column("why", Text, nullable=False),
    Column("assignment", String(255), nullable=False),
    Column("student", String(32), nullable=False),
    Column("body", Text, nullable=False),
    Index("autograder_fact_subject", "assignment", "student"),
)
RESULT = Table(
    "autograder_result",
    TABLES,
    Column("digest", String(64), primary_key=True),
    Column("body", LargeBinary, nullable=False),
)
# What each view last showed. It holds no fact: it is how we tell a person's change from our own.
SHOWN = Table(
    "autograder_shown",
    TABLES,
    Column("assignment", String(255), primary_key=True),
    Column("part", String(32), primary_key=True),
    Column("student", String(32), primary_key=True),
    Column("body", Text, nullable=False),
)


def open_engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        try:
            return create_engine(url, poolclass=NullPool)
        except ImportError as error:
            raise Refusal(f"The gradebook's database needs the package {error.name}. Install it with pip.") from None
    # Python's sqlite3 would begin a transaction only at the first write, and none for making a table.
    seconds = {} if "timeout" in url.query else {"timeout": BUSY_SECONDS}
    engine = create_engine(url, poolclass=NullPool, connect_args={"isolation_level": None, **seconds})
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    # SQLite makes a file that only its owner can write, whatever the umask.
    event.listen(engine, "connect", lambda *_: share(Path(url.database or "")))
    return engine


@contextlib.contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    """All that the block writes is kept, or none of it."""
    try:
        with engine.connect() as connection:
            yield connection
            connection.commit()
    except DBAPIError as error:
        cause = str(error.orig).strip().splitlines()[0]
        raise Refusal(f"The gradebook cannot be used: {cause}. {_advice(error.orig)} Nothing is lost.") from None


def _advice(error: Any) -> str:
    if not isinstance(error, sqlite3.Error):
        return "Check that its server is running, and that c.CourseDirectory.db_url is right. Then try again."
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return "Another program has it open for writing. Close that program, or wait for it, and try again."
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
            return "Check the disk's free space and the file's permissions, and try again."
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return "The file is damaged. Replace it with your latest backup."
    return "If it was made by an older nbgrader, run `nbgrader db upgrade`, and then try again."
