"""Answers one submission in a folder exchange with a page, while students go on handing in."""

import os
import stat
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.dates import from_stamp, now
from autograder.formats.folder import open_within
from autograder.internals.nbgrader_exchange import feedback_folder, feedback_name, make_feedback_folder
from autograder.lms.exchange import foreign_owner, page_stem, split_folder_name
from autograder.model.person import EXCHANGE, Sender, is_usable_id
from autograder.record.work import LONGEST_SECRET, SECRET, secret_in

SETTLING = timedelta(seconds=3)  # after which a folder with a secret is whole, even where its mode cannot be set
PATIENCE = timedelta(minutes=10)  # for `nbgrader submit` to finish copying


class Incomplete(Exception):
    """`nbgrader submit` is still writing the folder."""


class NoWayBack(Exception):
    """No page can or may answer the folder. The message says why, and can follow the word "because"."""


@dataclass(frozen=True)
class HandedIn:
    folder: Path
    sender: Sender
    time: datetime  # that its name gives
    changed: datetime  # when the folder was last written, which a student cannot set
    page: str  # the name under which `nbgrader fetch_feedback` looks for its page


def inspect_submission(course: Course, assignment: str, folder: Path) -> HandedIn:
    """Look at one entry of the inbound folder, without reading the work. Raises Incomplete or NoWayBack."""
    student, _, stamp = split_folder_name(folder.name)
    try:
        status = folder.lstat()
        if not (is_usable_id(student) and stat.S_ISDIR(status.st_mode)):
            raise NoWayBack("nbgrader submit did not make it")
        if owner := foreign_owner(course, folder, student):
            raise NoWayBack(f"the account {owner} handed it in. Ask who did")
        time = from_stamp(stamp, course.exchange_zone)
        changed = datetime.fromtimestamp(status.st_ctime, UTC).replace(tzinfo=None)
        secret = _secret(folder, stat.S_IMODE(status.st_mode), now() - changed)
        theirs = sorted(path.stem for path in folder.glob("[!.]*.ipynb"))
        if not theirs:
            raise NoWayBack("it has no notebook in its top folder, and nbgrader finds a page by a notebook's name")
        page = feedback_name(secret, page_stem(course, assignment, theirs))
    except (OSError, ValueError) as error:
        raise NoWayBack(f"it cannot be read: {error}") from error
    return HandedIn(folder, Sender(EXCHANGE, login=student), time, changed, page)


def has_page(course: Course, name: str) -> bool:
    return os.path.lexists(feedback_folder(course.config, course.directory) / name)


def add_page(course: Course, name: str, page: bytes) -> None:
    """Put a page into the exchange, unless one of that name is there.

    Final feedback has the same name. The caller must hold the record's lock, under which that is written.
    """
    if has_page(course, name):
        return
    folder = make_feedback_folder(course.config, course.directory)
    staged = folder / f".{name}.new"
    staged.unlink(missing_ok=True)
    staged.write_bytes(page)
    staged.chmod(0o644)  # whatever our umask. Students cannot list the folder, so only the name opens it
    staged.replace(folder / name)


def _secret(folder: Path, mode: int, age: timedelta) -> str:
    """Read the secret. nbgrader writes it after the work, and then opens the folder to everyone."""
    try:
        with open_within(folder, SECRET) as file:
            secret = secret_in(file.read(LONGEST_SECRET))
    except OSError:
        secret = ""
    if secret and (mode & 0o777 == 0o777 or age > SETTLING):
        return secret
    if age < PATIENCE:
        raise Incomplete
    raise NoWayBack(f"it has no readable {SECRET}. An old nbgrader, or one that was interrupted, leaves none")
