"""Reads a sheet that says something of known students. It is taken whole, or not at all."""

from collections.abc import Callable
from pathlib import Path

from autograder.lms.class_list import ClassList
from autograder.model.directory import Disagreement
from autograder.model.errors import Refusal
from autograder.record.record import Record

MOST_FAULTS = 10


def read_rows(record: Record, listing: ClassList, path: Path, read: Callable[[str, int], None]) -> None:
    """Call `read` with each row's student, by key, and the row. Refuses with all the rows that it or we refused."""
    with record.roster() as roster:
        directory, keys = roster.directory, dict(roster.keys)
    faults = []
    for row, person in listing.students.items():
        try:
            students = directory.identify(person) or directory.by_id(person.id)
            if len(students) != 1:
                who = f"could be {' or '.join(sorted(students))}" if students else "is not on the roster"
                raise Refusal(f"{person} {who}." if str(person) else "the row has no id or email.")
            read(keys[min(students)], row)
        except (Refusal, Disagreement) as fault:
            faults.append(f"row {row + 1}: {fault}")
    if faults:
        heading = f"Nothing was imported. Correct {path.name}, and import it again:"
        raise Refusal("\n".join([heading, *first_faults(faults)]))


def first_faults(faults: list[str]) -> list[str]:
    """The first few faults of a sheet, and a line that says how many more there are."""
    if len(faults) <= MOST_FAULTS:
        return faults
    return [*faults[:MOST_FAULTS], f"... and {len(faults) - MOST_FAULTS} more."]
