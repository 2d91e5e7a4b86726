"""Puts students into groups for an assignment."""

from collections.abc import Mapping
from pathlib import Path

from autograder.lms.class_list import ClassList
from autograder.model.errors import Refusal
from autograder.record.facts import Grouped
from autograder.record.groups import groups_of, share_work
from autograder.record.record import Record
from autograder.workflow.attention import Problem
from autograder.workflow.term.sheets import read_rows
from autograder.workflow.term.sources import record_stated

HEADINGS = ("groupname", "group", "teamname", "team")
NO_GROUP = ("", "-", "none", "n/a")


def set_groups(
    record: Record, assignment: str, names: Mapping[str, str], source: str = "", reason: str = ""
) -> list[Problem]:
    """Put students, given by key, into the groups of these names. An empty name takes one out.

    Names that differ only in letter case or spaces are one group.
    """

    def words(fact: Grouped) -> str:
        return f"the group {fact.name!r}" if fact.name else "no group"

    name = record.course.require(assignment)
    with record.locks.writing():
        spellings = {_plain(group): group for group in groups_of(record, name)}
        stated = {
            key: Grouped(spellings.setdefault(_plain(each), " ".join(each.split())), source)
            for key, each in names.items()
        }
        changed, problems = record_stated(record, name, stated, Grouped(""), words, reason)
        share_work(record, name, changed)
    return problems


def copy_groups(record: Record, assignment: str, other: str) -> list[Problem]:
    """Have the groups of another assignment, and no others."""
    name, groups = record.course.require(assignment), groups_of(record, record.course.require(other))
    if not groups:
        raise Refusal(f"{other} has no groups. Name an assignment that has some.")
    names = {key: "" for members in groups_of(record, name).values() for key in members}
    names |= {key: group for group, members in groups.items() for key in members}
    return set_groups(record, name, names, reason=f"as in {other}")


def import_sheet(record: Record, path: Path, assignment: str) -> list[Problem]:
    """Take the groups from a sheet. Students who have no row stay as they are."""
    listing = ClassList(path)
    names: dict[str, str] = {}
    column = next((found for heading in HEADINGS if (found := listing.sheet.column(heading)) is not None), None)
    if column is None:
        raise Refusal(f"{path.name} has no column named Group or Team. Add one, with the name of each student's group.")

    def read(key: str, row: int) -> None:
        group = listing.sheet.cell(row, column)
        group = "" if group.casefold() in NO_GROUP else group
        if _plain(names.setdefault(key, group)) != _plain(group):
            raise Refusal(f"an earlier row puts this student into {names[key]!r}. A student can be in only one group.")

    read_rows(record, listing, path, read)
    return set_groups(record, assignment, names, reason=f"from {path.name}")


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
