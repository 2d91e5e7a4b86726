"""Files one file that staff upload as a student's new attempt, as when what they handed in cannot be read."""

from pathlib import Path

from autograder.course.source import load_assignment
from autograder.formats.folder import Allowance
from autograder.model.errors import Refusal, Unreadable
from autograder.model.person import Sender
from autograder.record.attempts import Attempt
from autograder.record.facts import Arrived, Chosen, Received
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work, keep
from autograder.scoring.repair.submission import Repairer

UPLOAD = Sender("an upload by staff")
LONGEST_NAME = 200  # bytes


def replace_work(
    record: Record, assignment: str, student: str, file: Path, *, keeps_time: bool, reason: str = ""
) -> Standing:
    """Have a notebook or a zip count as the student's whole work. Their earlier attempts are kept.

    With `keeps_time`, it was handed in when the attempt that it replaces was. Otherwise its time is not known.
    """
    name = record.course.require(assignment)
    work = _readable(record, name, file)
    key = record.find(student, name)
    with record.assignment(name, [key]) as opened:
        replaced = opened.facts.attempts(key).counting
        arrival = _arrival(work, replaced, keeps_time)
        keep(Work(work.files, arrival.time, arrival.secret), opened.folders.kept(key, arrival.work))
        opened.facts.add(key, arrival, reason)
        if keeps_time and replaced and replaced.received:
            opened.facts.add(key, Received(arrival.work, replaced.received), "as for the attempt that was replaced")
        attempts = opened.facts.attempts(key)
        if attempts.counting_work != arrival.work or attempts.is_undecided:
            opened.facts.add(key, Chosen(arrival.work, is_firm=False), reason)
        opened.folders.show_again(key)
        return opened.standing(key)


def _readable(record: Record, assignment: str, path: Path) -> Work:
    """Read the uploaded file. Refuse it if it could not be graded either."""
    file = path.name
    is_plain = file.isprintable() and not set(file) & set("/\\") and not file.startswith(".")
    if not (is_plain and 0 < len(file.encode()) <= LONGEST_NAME):
        raise Refusal(f"{file[:80]!r} is not allowed as a file name. Rename the file, and upload it again.")
    try:
        Allowance(record.course.limits).take(path.stat().st_size)
        work = Work.of({file: path.read_bytes()}, record.course)
        Repairer(load_assignment(record.course, assignment)).repair(work.files)
    except Unreadable as error:
        raise Refusal(f"{file} cannot be graded, so nothing was replaced. {error}") from None
    return work


def _arrival(work: Work, replaced: Attempt | None, keeps_time: bool) -> Arrived:
    """Make the arrival for a replacement. Its feedback goes back the way that the replaced attempt came."""
    if replaced is None:
        return Arrived(work.content.work, UPLOAD)
    last = replaced.last_arrival
    if not keeps_time:
        return Arrived(work.content.work, UPLOAD, returned_as=last.returned_as)
    time = replaced.first_handed_in
    return Arrived(
        work.content.work, UPLOAD, time, is_late=last.is_late, returned_as=last.returned_as, secret=last.secret
    )
