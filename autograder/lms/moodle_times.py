"""Completes a Moodle download from its grading worksheet."""

import dataclasses
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.dates import clock_number, parse_moment
from autograder.lms.base import Upload
from autograder.lms.class_list import ClassList
from autograder.lms.moodle import MOODLE
from autograder.model.errors import Refusal


def with_worksheet(uploads: dict[str, Upload], worksheet: Path, course: Course) -> dict[str, Upload]:
    """The uploads with their times and their senders' emails, which the download itself lacks."""
    listing = ClassList(worksheet)
    column = listing.sheet.column("lastmodifiedsubmission")
    if listing.lms.name != MOODLE or column is None:
        raise Refusal(
            f"{worksheet} has no column 'Last modified (submission)'. "
            "Download Moodle's grading worksheet with your language set to English."
        )
    rows = {listing.lms.sender_number(student): row for row, student in listing.students.items()}
    if rows.keys().isdisjoint(upload.sender.number for upload in uploads.values()):
        raise Refusal(f"{worksheet} has none of the download's participants. Download this assignment's worksheet.")
    completed = dict(uploads)
    for path, upload in uploads.items():
        if upload.sender.number in rows:
            row = rows[upload.sender.number]
            typed = listing.sheet.cell(row, column)
            time = parse_moment(typed, course.zone) if typed.strip("-") else None
            sender = dataclasses.replace(upload.sender, email=listing.students[row].email)
            completed[path] = dataclasses.replace(
                upload, sender=sender, time=time, sequence=clock_number(time, course.zone)
            )
    return completed
