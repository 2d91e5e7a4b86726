"""Says what a later upload replaces, where an LMS keeps every upload of a student."""

from autograder.formats.folder import Allowance
from autograder.lms.base import Reader, Upload
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.scoring.repair.submission import Repairer

DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx")


def is_work(upload: Upload) -> bool:
    """Could the file change a score? A report or the LMS's receipt cannot."""
    return bool(upload.file) and not upload.file.lower().endswith(DOCUMENTS)


def added_to(
    earlier: dict[str, Upload], later: dict[str, Upload], readers: dict[str, Reader], repairer: Repairer
) -> dict[str, Upload]:
    """The attempt after a later upload. It stands alone if it has every notebook, and else replaces those it has."""
    try:
        new = _work_in(later, readers, repairer)
        notebooks = {notebook for name, content in new.items() for notebook in repairer.notebooks_in(name, content)}
    except Unreadable:  # the earlier work must not be graded in its place
        return later
    try:
        old = _work_in(earlier, readers, repairer)
    except Unreadable:
        old = {}
    documents = {path: upload for path, upload in later.items() if not is_work(upload)}
    if new == old and any(upload.file for upload in documents.values()):
        return earlier | documents
    if len(notebooks) == len(repairer.assignment.masters):
        return later
    replaced = {name for name, content in old.items() if _is_among(name, content, notebooks, repairer)}
    return {path: upload for path, upload in earlier.items() if upload.file not in replaced} | later


def _work_in(uploads: dict[str, Upload], readers: dict[str, Reader], repairer: Repairer) -> Files:
    allowance = Allowance(repairer.assignment.limits)
    return {upload.file: readers[path].read(allowance) for path, upload in uploads.items() if is_work(upload)}


def _is_among(name: str, content: bytes, notebooks: set[str], repairer: Repairer) -> bool:
    """Does the file hold some of these notebooks, and no other?"""
    try:
        held = repairer.notebooks_in(name, content)
    except Unreadable:
        return False
    return bool(held) and held <= notebooks
