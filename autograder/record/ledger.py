"""Appends facts, and reads them back. It also keeps the results of grading, and what the views last showed."""

import hashlib
import json
import zlib
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, func, or_, select

from autograder.formats.dates import now
from autograder.model.result import Result
from autograder.record.database import FACT, RESULT, SHOWN
from autograder.record.facts import Entry, Fact

Shown = TypeVar("Shown")
_facts: msgspec.json.Decoder[Fact] = msgspec.json.Decoder(Fact)
_results = msgspec.json.Decoder(Result)


class Ledger:
    """Works within the caller's transaction. `user` is who the facts are recorded for."""

    def __init__(self, connection: Connection, user: str) -> None:
        self.connection, self.user = connection, user
        self.appended = 0  # how many facts it has added

    def commit(self) -> None:
        """Keep what has been written so far, and go on in a new transaction."""
        self.connection.commit()

    def append(self, assignment: str, student: str, fact: Fact, why: str = "", by: str = "") -> Entry:
        body = _encode(fact)
        self.appended += 1
        about = {
            "at": now(),
            "by": by or self.user,
            "why": _storable(why),
            "assignment": assignment,
            "student": student,
        }
        inserted: Any = self.connection.execute(FACT.insert(), {**about, "body": body}).inserted_primary_key
        return Entry(inserted[0], fact=_facts.decode(body), **about)  # type: ignore[arg-type]

    def entries(self, assignment: str | None, students: Collection[str] | None = None) -> list[Entry]:
        """The entries of one assignment or of all, about these students or about everyone, oldest first."""
        return self._entries(*_about(FACT, assignment, students))

    def entries_of(
        self, kinds: Collection[type], assignment: str | None, students: Collection[str] | None = None
    ) -> list[Entry]:
        """As `entries`, but only those with facts of these kinds. The others are not even decoded."""
        return self._entries(_is_one_of(kinds), *_about(FACT, assignment, students))

    def entries_except(self, kinds: Collection[type], assignment: str, students: Collection[str]) -> list[Entry]:
        """As `entries`, but without the facts of these kinds."""
        return self._entries(~_is_one_of(kinds), *_about(FACT, assignment, students))

    def last_number(self) -> int:
        return self.connection.scalar(select(func.max(FACT.c.number))) or 0

    def entries_after(self, number: int) -> list[Entry]:
        """What has been recorded since the entry with this number, about anything."""
        return self._entries(FACT.c.number > number)

    def entries_with(self, assignment: str, field: str) -> list[Entry]:
        """The entries of an assignment whose fact sets this field, also those that were undone."""
        return self._entries(FACT.c.assignment == assignment, FACT.c.body.contains(f'"{field}":', autoescape=True))

    def _entries(self, *conditions: ColumnElement[bool]) -> list[Entry]:
        rows = self.connection.execute(select(FACT).where(*conditions).order_by(FACT.c.number)).all()
        return [Entry(*row[:-1], _facts.decode(row[-1])) for row in rows]  # type: ignore[call-arg]

    def assignments(self) -> set[str]:
        return set(self.connection.scalars(select(FACT.c.assignment).distinct())) - {""}

    def keep_result(self, result: Result) -> str:
        """Store a result, unless an equal one is there. Returns its digest."""
        body = _encode(result).encode()
        digest = hashlib.sha256(body).hexdigest()
        if not self.connection.scalar(select(RESULT.c.digest).where(RESULT.c.digest == digest)):
            self.connection.execute(RESULT.insert(), {"digest": digest, "body": zlib.compress(body, 1)})
        return digest

    def results(self, digests: Collection[str]) -> dict[str, Result]:
        if not digests:
            return {}
        rows = self.connection.execute(select(RESULT).where(RESULT.c.digest.in_(list(digests))))
        return {digest: _results.decode(zlib.decompress(body)) for digest, body in rows}

    def shown(
        self, kind: type[Shown], assignment: str, part: str, students: Collection[str] | None = None
    ) -> dict[str, Shown]:
        """What one part of a view last showed, by student."""
        query = select(SHOWN.c.student, SHOWN.c.body).where(SHOWN.c.part == part, *_about(SHOWN, assignment, students))
        decoder = msgspec.json.Decoder(kind)
        return {student: decoder.decode(body) for student, body in self.connection.execute(query).all()}

    def note_shown(self, assignment: str, part: str, changes: Mapping[str, object]) -> None:
        """Note what a part of a view now shows, by student. None is for nothing."""
        if not changes:
            return
        self.connection.execute(SHOWN.delete().where(SHOWN.c.part == part, *_about(SHOWN, assignment, changes)))
        place = {"assignment": assignment, "part": part}
        rows = [place | {"student": key, "body": _encode(value)} for key, value in changes.items() if value is not None]
        if rows:
            self.connection.execute(SHOWN.insert(), rows)


def _is_one_of(kinds: Collection[type]) -> ColumnElement[bool]:
    """Select facts by their kind. It is the first key of a fact's JSON, and databases share no way to read JSON."""
    beginnings = [_encode({"type": kind.__name__}).removesuffix("}") for kind in kinds]
    return or_(*(FACT.c.body.startswith(beginning) for beginning in beginnings))


def _about(table: Table, assignment: str | None, students: Collection[str] | None) -> list[ColumnElement[bool]]:
    conditions = []
    if assignment is not None:
        conditions.append(table.c.assignment == assignment)
    if students is not None:
        conditions.append(table.c.student.in_(list(students)))
    return conditions


def _encode(value: object) -> str:
    # Through JSON's own encoder, since a file name or an error message may hold a lone surrogate.
    return _storable(json.dumps(msgspec.to_builtins(value), ensure_ascii=False, allow_nan=False))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
