"""Blackboard. A file is named like "HW 1_jdoe_attempt_2027-01-04-10-00-00_hw.ipynb"."""

import posixpath
import re
from zoneinfo import ZoneInfo

from autograder.formats.dates import clock_number
from autograder.formats.sheet import Sheet
from autograder.lms.base import GradeColumn, Lms, Upload, joined, local_time, read_each, titled_columns
from autograder.model.directory import Directory
from autograder.model.person import Sender

BLACKBOARD = "Blackboard"
NAME = re.compile(r"(?P<head>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")


class Blackboard(Lms):
    name = BLACKBOARD

    def wrote(self, sheet: Sheet) -> bool:
        return any("[total pts:" in heading.lower() for heading in sheet.headings)

    def grade_columns(self, sheet: Sheet, students: list[int]) -> list[GradeColumn]:
        return titled_columns(sheet, students, r"(?P<title>.+?) ?\[Total Pts: \D*(?P<points>[\d.,]+).*\] ?\|\d+")

    def read_names(self, paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Upload]:
        heads = [parts["head"] for path in paths for part in path.split("/") if (parts := NAME.fullmatch(part))]
        shared = posixpath.commonprefix(heads)
        return read_each(paths, lambda part, rest: _read_name(part, rest, shared, directory, zone))


def _read_name(part: str, rest: str, shared: str, directory: Directory, zone: ZoneInfo) -> Upload | None:
    """Both the assignment's title and the username may hold underscores. The title is within what all names share."""
    if not (parts := NAME.fullmatch(part)):
        return None
    pieces = parts["head"].split("_")
    logins = ["_".join(pieces[start:]) for start in range(1, max(shared.count("_"), 1) + 1)]
    login = next((login for login in logins if directory.by_login(login)), logins[-1])
    time = local_time(parts["time"], "%Y-%m-%d-%H-%M-%S", zone)
    return Upload(
        Sender(BLACKBOARD, login=login),
        joined(parts["file"], rest),
        returned_as=f"{part[: parts.end('time')]}_feedback.html",
        time=time,
        sequence=clock_number(time, zone),
    )
