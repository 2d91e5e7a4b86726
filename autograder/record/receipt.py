"""The receipt of one grading: its result, and what it was made from.

It lies beside the autograded folder, where no submitted file can take its place and `nbgrader autograde --force`
does not delete it. It is written last, so a receipt means that the gradebook and the folder are complete.
"""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.course.course import Course
from autograder.formats.folder import beside, digest, replace_file
from autograder.model.assignment import Files
from autograder.model.result import Question, Result

STAMP, SECRET = "timestamp.txt", "submission_secret.txt"


@dataclass(frozen=True)
class Receipt:
    assignment: str  # the fingerprints of what was graded
    submission: str
    result: Result
    bases: dict[str, str] = field(default_factory=dict)  # what a mark by hand on each question was given for
    outdated: dict[str, str] = field(default_factory=dict)  # what a mark was given for, where that has changed
    format: int = 1


_decoder = msgspec.json.Decoder(Receipt)


def work_fingerprint(files: Files) -> str:
    """Handing in the same work again changes its time, and nothing that needs running."""
    return digest({name: content for name, content in files.items() if name not in (STAMP, SECRET)})


def basis(question: Question) -> str:
    return hashlib.sha256(repr([question.essence, question.score, question.points]).encode()).hexdigest()[:16]


def read_receipt(course: Course, assignment: str, student: str) -> Receipt | None:
    try:
        return _decoder.decode(_path(course, assignment, student).read_bytes())
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    # Through JSON's own encoder: a file name or an error message may hold a lone surrogate.
    text = json.dumps(msgspec.to_builtins(receipt), ensure_ascii=False)
    replace_file(_path(course, assignment, student), text.encode(errors="replace"))


def _path(course: Course, assignment: str, student: str) -> Path:
    return beside(course.autograded(assignment, student), "json")
