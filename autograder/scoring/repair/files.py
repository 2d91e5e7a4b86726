"""The files that are handed in beside a notebook."""

import posixpath

from autograder.formats.folder import parents, without_clashes
from autograder.model.assignment import Assignment, Files
from autograder.model.errors import Unreadable
from autograder.scoring.repair.code import words_in
from autograder.scoring.repair.reading import read_cells

ARCHIVES = (".tar", ".tar.gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".ipynb.gz")
DOCUMENTS = (".pdf", ".html", ".htm", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex")
TEXTS = (".py", ".txt", ".md", ".rmd", ".qmd", ".ipynb")
NOTES = (".txt", ".md", ".rmd", ".qmd")
PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".gif", ".webp", ".bmp", ".tif", ".tiff")
SEARCHED = 2_000_000  # bytes of a text, which may also be a large data set


def own_files(assignment: Assignment, submitted: Files, folder: str) -> Files:
    """Return the student's files in the notebook's folder, less those that have no room beside ours."""
    prefix = f"{folder}/" if folder else ""
    own = {name.removeprefix(prefix): data for name, data in submitted.items() if name.startswith(prefix)}
    # A file of theirs may be named like a folder of ours, or the other way round.
    our_files = {*assignment.files, *(f"{master.name}.ipynb" for master in assignment.masters)}
    our_folders = {parent for name in our_files for parent in parents(name)}
    return {
        name: data
        for name, data in without_clashes(own).items()
        if name not in our_folders and our_files.isdisjoint(parents(name))
    }


def edited_files(own: Files, fixed: Files) -> list[str]:
    """List the course's files of which the student has another version. Line ends alone make no other version."""
    differing = [name for name, data in fixed.items() if own.get(name, data) != data]
    return [name for name in differing if _lines(own[name]) != _lines(fixed[name])]


def is_handed_out(assignment: Assignment, name: str) -> bool:
    """Tell whether a file is one of the course's, in any folder."""
    return any(name == given or name.endswith(f"/{given}") for given in assignment.files)


def may_hold_work(name: str, content: bytes, asked_names: set[str]) -> bool:
    """Tell whether a file that we do not grade may hold answers. A text must mention a name that they define."""
    if name.lower().endswith(ARCHIVES + DOCUMENTS):
        return True
    if not asked_names:
        return name.lower().endswith(".py") or _is_own_notebook(name, content)
    if name.lower().endswith(TEXTS):
        return not asked_names.isdisjoint(words_in(content[:SEARCHED].decode(errors="replace")))
    return False


def may_hold_writing(name: str, content: bytes) -> bool:
    """Tell whether a file that we do not grade may hold written answers, which need not mention any name."""
    if _is_own_notebook(name, content):
        return True
    is_timestamp = posixpath.basename(name) == "timestamp.txt"
    return name.lower().endswith(ARCHIVES + DOCUMENTS + NOTES + PICTURES) and bool(content) and not is_timestamp


def _is_own_notebook(name: str, content: bytes) -> bool:
    """Tell whether a file is a notebook with text in it, and is not labelled as another assignment."""
    if not name.lower().endswith(".ipynb"):
        return False
    try:
        cells = read_cells(name, content)
    except Unreadable:
        return False
    return any(cell.text for cell in cells) and not any(cell.grade_id for cell in cells)


def stem(name: str) -> str:
    """Return a file's name without its folder and its last ending."""
    return posixpath.splitext(posixpath.basename(name))[0]


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n").splitlines()
