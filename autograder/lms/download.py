"""A download from an LMS, or a plain folder or zip: opens it within limits, and sorts its files into attempts."""

import contextlib
import functools
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.archive import DAMAGE, date_of, is_zip, members, read_member
from autograder.formats.folder import Allowance, walk
from autograder.lms import folder
from autograder.lms.base import Lms, Reader, Upload
from autograder.lms.delivery import Delivery
from autograder.lms.known import KNOWN, PLAIN
from autograder.lms.later_uploads import added_to, is_work
from autograder.model.assignment import Files
from autograder.model.directory import Directory
from autograder.model.errors import Refusal, Unreadable
from autograder.model.limits import MB, Limits
from autograder.model.person import Sender
from autograder.scoring.repair.submission import Repairer

MOST_FILES = 200_000
BY_FOLDER = "put it in a folder named for the student's id, and collect the folder above that"


@contextlib.contextmanager
def open_download(path: Path, limits: Limits) -> Iterator[dict[str, Reader]]:
    """The files of a folder or a zip, by path."""
    with contextlib.ExitStack() as stack:
        readers: dict[str, Reader] = {}
        size = 0
        try:
            if path.is_dir():
                for name, entry in walk(path):
                    dated = datetime.fromtimestamp(int(entry.stat().st_mtime))
                    readers[name] = Reader(functools.partial(_read_file, Path(entry.path)), dated)
                    size += entry.stat().st_size
            else:
                archive = stack.enter_context(zipfile.ZipFile(path))
                for name, member in members(archive):
                    readers[name] = Reader(functools.partial(read_member, archive, member), date_of(member))
                    size += member.file_size
        except FileNotFoundError:
            raise Refusal(f"There is no {path}. Check the path.") from None
        except (*DAMAGE, Unreadable) as error:
            step = "Download it again" if is_zip(path.name) else f"To collect one file, {BY_FOLDER}"
            raise Refusal(f"{path} is neither a folder nor a readable zip ({error}). {step}.") from None
        if size > limits.download_mb * MB or len(readers) > MOST_FILES:
            raise Refusal(
                f"{path} holds more than {limits.download_mb} MB or {MOST_FILES} files. "
                "Collect it in parts, or raise c.Autograder.download_mb."
            )
        if not readers:
            raise Refusal(f"{path} is empty. Download it again.")
        yield readers


def uploads_in(paths: list[str], directory: Directory, course: Course, assignment: str) -> dict[str, Upload]:
    """Read each name in the way of the one LMS that accounts for most. A student's own name can look like another's."""
    by_lms = max((lms.read_names(paths, directory, course.zone) for lms in KNOWN), key=len)
    wrapper = folder.wrapper(paths, directory)
    uploads = {}
    for path in paths:
        inner = path.removeprefix(wrapper)
        is_in_own_folder = "/" in inner and directory.by_id(inner.partition("/")[0])
        if path in by_lms and not is_in_own_folder:
            uploads[path] = by_lms[path]
        elif not (by_lms and inner == "index.html"):  # Brightspace's list of contents
            uploads[path] = folder.read_name(inner, assignment)
    return uploads


def deliveries_of(
    uploads: dict[str, Upload], readers: dict[str, Reader], course: Course, repairer: Repairer
) -> list[Delivery]:
    """The attempts that one person's files make up, the earliest first."""
    sources = {upload.sender.source for upload in uploads.values()}
    lms = next((lms for lms in KNOWN if lms.name in sources), PLAIN)
    attempts = lms.attempts(uploads, {path.name for path in course.source(repairer.assignment.name).iterdir()})
    whole: list[dict[str, Upload]] = []
    for attempt in reversed(attempts):
        whole.append(added_to(whole[-1], attempt, readers, repairer) if whole else attempt)
    return [_delivery(attempt, readers, course.limits, lms) for attempt in whole]


def by_sender(uploads: dict[str, Upload]) -> dict[Sender, dict[str, Upload]]:
    senders: dict[Sender, dict[str, Upload]] = defaultdict(dict)
    for path, upload in uploads.items():
        senders[upload.sender][path] = upload
    return senders


def _delivery(uploads: dict[str, Upload], readers: dict[str, Reader], limits: Limits, lms: Lms) -> Delivery:
    """Make one attempt of these uploads. Its time is that of the last one that could be work, and not of a report."""
    ordered = sorted(uploads.values(), key=lambda each: (each.time or datetime.min, each.sequence, each.returned_as))
    work = [upload for upload in ordered if is_work(upload)] or ordered
    own = {upload.file: readers[path] for path, upload in uploads.items() if upload.file}

    def read() -> Files:
        allowance = Allowance(limits)
        return {name: reader.read(allowance) for name, reader in own.items()}

    last, time = ordered[-1], work[-1].time
    notebooks = [upload for upload in ordered if upload.file.lower().endswith(".ipynb")]
    packed = max((each.dated for each in own.values() if each.dated), default=None)
    return Delivery(
        sender=last.sender,
        paths=tuple(path for path, upload in uploads.items() if upload.file),
        read=read,
        time=time,
        sequence=last.sequence,
        is_late=work[-1].is_late,
        returned_as=(notebooks or ordered)[-1].returned_as if lms.returns_under_own_name else last.returned_as,
        is_draft=last.is_draft,
        is_said_on_time=last.is_said_on_time,
        packed=packed if lms.is_ordered_by_file_dates else None,
        attached=tuple(each.file for each in ordered if each.file and each.time and time and each.time > time),
    )


def _read_file(path: Path, allowance: Allowance) -> bytes:
    allowance.take(path.stat().st_size)
    return path.read_bytes()
