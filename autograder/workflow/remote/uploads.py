"""Compares what a student has handed in to the LMS with what has been collected from there."""

from datetime import datetime

from autograder.lms.remote.base import RemoteAttempt, RemoteSubmission
from autograder.model.digests import short_digest
from autograder.record.facts import Entry, Fetched, facts_of


def why_not_collected(submission: RemoteSubmission, entries: list[Entry], lms: str) -> str:
    """Say why the student's last upload is not in the record; or nothing if it is."""
    if not submission.attempts:
        return ""
    last = submission.attempts[-1]
    if last.is_draft:
        return f"this student has a draft in {lms}, which is not handed in"
    if not last.files:
        return f"this student has handed in something in {lms} that holds no file"
    if as_fetched(last) not in facts_of(Fetched, entries):
        return f"this student has work in {lms} that is not collected yet"
    return ""


def times_handed_in(submission: RemoteSubmission) -> set[datetime]:
    return {attempt.time for attempt in attempts_handed_in(submission)}


def as_fetched(attempt: RemoteAttempt) -> Fetched:
    return Fetched(short_digest(attempt.time.isoformat(), sorted((file.name, file.size) for file in attempt.files)))


def attempts_handed_in(submission: RemoteSubmission) -> list[RemoteAttempt]:
    return [attempt for attempt in submission.attempts if attempt.files and not attempt.is_draft]
