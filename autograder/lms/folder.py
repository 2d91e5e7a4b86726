"""A plain folder or zip, in which a person has named each file or folder after its student."""

import posixpath

from autograder.lms.base import Upload
from autograder.model.directory import Directory
from autograder.model.person import FOLDER, Sender


def read_name(path: str, assignment: str) -> Upload:
    top, _, rest = path.partition("/")
    label = top if rest else posixpath.splitext(top)[0]
    return Upload(Sender(FOLDER, label=label, assignment=assignment), rest or top)


def wrapper(paths: list[str], directory: Directory) -> str:
    """The folders around everything, unless one of them is a student's."""
    parts = posixpath.commonpath([posixpath.dirname(path) for path in paths]).split("/")
    if not any(person.is_on_roster for person in directory.people.values()) and _is_one_submission(paths):
        parts.pop()  # with no roster to tell, the folder around a single notebook is its student's
    around = ""
    for part in parts:
        if not part or directory.by_login(part) or directory.by_name(part):
            break
        around += f"{part}/"
    return around


def _is_one_submission(paths: list[str]) -> bool:
    return sum(path.lower().endswith(".ipynb") for path in paths) == 1
