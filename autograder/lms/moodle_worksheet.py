"""Reads what Moodle's download lacks from its grading worksheet: times, drafts, extensions, teams and emails."""

import dataclasses
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.formats.dates import clock_number, parse_moment
from autograder.lms.base import Upload
from autograder.lms.class_list import ClassList
from autograder.lms.moodle import MOODLE
from autograder.model.directory import Directory
from autograder.model.errors import Refusal
from autograder.model.names import run_together
from autograder.model.person import Sender

NO_TEAM = "Default group"
EXTENSION = re.compile(r"Extension granted until: (.+?\d:\d\d(?: ?[AP]M)?)", re.IGNORECASE)
LATENESS = re.compile(r"((?:\d+ [a-z]+ )+)late\b")
SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


@dataclass(frozen=True)
class Participant:
    """One row of a worksheet."""

    sender: Sender
    status: str
    time: datetime | None
    extension: datetime | None
    team: str

    @property
    def is_submitted(self) -> bool:
        return self.status.lower().startswith("submitted")

    @property
    def lateness(self) -> tuple[timedelta, timedelta]:
        """The least and the most by which Moodle says that the work is late. It leaves out the smaller units."""
        said = LATENESS.search(self.status)
        parts = re.findall(rf"(\d+) ({'|'.join(SECONDS)})", said[1]) if said else []
        least = timedelta(seconds=sum(int(number) * SECONDS[unit] for number, unit in parts))
        if not parts:
            return least, least
        units = [*SECONDS, "sec"]
        return least, least + timedelta(seconds=SECONDS[units[units.index(parts[0][1]) + 1]])

    @property
    def is_on_time(self) -> bool:
        return self.is_submitted and not self.extension and not LATENESS.search(self.status)


class Worksheet:
    """Its times are on the clock of whoever downloaded it, in a zone that it does not state."""

    def __init__(self, path: Path, course_zone: ZoneInfo, zone: str = "") -> None:
        listing = ClassList(path)
        self.name, self.is_zone_given = path.name, bool(zone)
        self.zone = _zone_named(zone) if zone else course_zone
        if listing.lms.name != MOODLE or listing.sheet.column("lastmodifiedsubmission") is None:
            raise Refusal(
                f"{path} has no column 'Last modified (submission)'. "
                "Download Moodle's grading worksheet with your language set to English."
            )
        self.has_teams = listing.sheet.column("group") is not None
        rows = [self._read(listing, row) for row in listing.students]
        self.participants = {each.sender.number: each for each in rows}

    def require_zone(self, due: datetime | None, widest_gap: timedelta) -> None:
        """Refuse times that contradict Moodle's own word on lateness, by as much as another zone would explain."""
        if self.is_zone_given or due is None:
            return
        for each in self.participants.values():
            if each.time is None or each.extension or not each.is_submitted:
                continue
            least, most = each.lateness
            late_by = each.time - due
            gap = late_by if each.is_on_time else max(least - late_by, late_by - most)
            # The worksheet leaves out the seconds.
            if timedelta(minutes=0 if each.is_on_time else 1) < gap <= widest_gap:
                raise Refusal(
                    f"Nothing was collected. In {self.name}, the status of {each.sender.name or each.sender.id} is "
                    f"{each.status!r}. "
                    f"That does not fit their time and your deadline, if the times are in {self.zone}. "
                    "Moodle writes the times in the time zone of the person who downloads the worksheet. "
                    "Check the deadline, and give that person's zone, such as Asia/Tokyo, with --worksheet-zone."
                )

    def complete(self, uploads: dict[str, Upload], directory: Directory) -> dict[str, Upload]:
        """The uploads with what their rows say. A team's files become those of one of its members."""
        teams: dict[str, list[Participant]] = defaultdict(list)
        for each in self.participants.values():
            if each.team:
                teams[run_together(each.team)].append(each)
        rows = {}
        for sender in {upload.sender for upload in uploads.values()}:
            if members := teams.get(run_together(sender.name)):
                if len({member.team for member in members}) == 1:
                    rows[sender] = next((each for each in members if directory.sure_match(each.sender)), members[0])
            elif (row := self.participants.get(sender.number)) and self._is_own_number(sender, row):
                rows[sender] = row
        if not rows:
            raise Refusal(f"{self.name} has none of the download's participants. Download this assignment's worksheet.")
        return {
            path: self._completed(upload, rows[upload.sender]) if upload.sender in rows else upload
            for path, upload in uploads.items()
        }

    def _is_own_number(self, sender: Sender, row: Participant) -> bool:
        """A team's folder bears the team's number, which can equal that of any participant."""
        own = run_together(row.sender.name)
        return not self.has_teams or sender.is_anonymous or bool(own and own in run_together(sender.name))

    def _completed(self, upload: Upload, row: Participant) -> Upload:
        is_from_row = self.has_teams or upload.sender.is_anonymous
        return dataclasses.replace(
            upload,
            sender=row.sender if is_from_row else dataclasses.replace(upload.sender, email=row.sender.email),
            time=row.time,
            sequence=clock_number(row.time, self.zone),
            is_draft=row.status.lower().startswith("draft"),
            is_said_on_time=row.is_on_time and not self.is_zone_given,
        )

    def _read(self, listing: ClassList, row: int) -> Participant:
        sheet, student = listing.sheet, listing.students[row]
        status, team, time = (
            sheet.cell(row, sheet.column(key)) for key in ("status", "group", "lastmodifiedsubmission")
        )
        extension = EXTENSION.search(status)
        try:
            return Participant(
                Sender(MOODLE, number=listing.lms.sender_number(student), name=student.name, email=student.email),
                status,
                parse_moment(time, self.zone) if time.strip("-") else None,
                parse_moment(extension[1], self.zone) if extension else None,
                "" if team == NO_TEAM else team,
            )
        except Refusal as refusal:
            raise Refusal(f"{self.name}, row {row + 1}: {refusal}") from None


def _zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (LookupError, ValueError, OSError):
        raise Refusal(f"{name[:80]!r} is not a time zone. Use a name such as Asia/Tokyo or UTC.") from None
