"""The commands that talk to an LMS, for a class of 1,000, against the tests' small Canvas on loopback.

python -m benchmarks.remote [FOLDER]

The class is made in FOLDER and kept there, or else in a scratch folder. The times include the server's own.
"""

import contextlib
import os
import resource
import time
from datetime import datetime

from autograder.course.course import Course
from autograder.record.facts import Overridden
from autograder.record.record import Record
from benchmarks.large_class import large_class
from benchmarks.measure import heading, prepare, row, timed
from tests.remote.canvas_server import TOKEN, Canvas

COMMANDS = ["roster --trust-ids", "collect ps", "collect ps", "export ps --send --yes --zero unmarked"]


def connected_commands(course):
    """The class hands its work in again through Canvas, so that all of it is downloaded and none is graded anew."""
    students = sorted(folder.name for folder in (course.root / "submitted").iterdir() if folder.name[0] != ".")
    with contextlib.closing(Canvas(students, page_size=100)) as canvas:
        for student in students:
            files = {"ps.ipynb": (course.folder("submitted", student) / "ps.ipynb").read_bytes()}
            canvas.hand_in(student, datetime(2025, 12, 9), files)
        os.environ["AUTOGRADER_TOKEN"] = f"{canvas.api.address} {TOKEN}"
        heading("Command", "Seconds", "Its own CPU seconds", "The server's", "Requests")
        for command in [f"connect {canvas.url} --link ps=7", *COMMANDS]:
            measure(course, canvas, command)
        assert None not in canvas.grades().values(), (course.root / "log").read_text()[-2000:]
        give_final_scores(course)
        measure(course, canvas, "feedback ps --send --yes")
        assert all(len(canvas.pages(student)) == 1 for student in students), (course.root / "log").read_text()[-2000:]


def measure(course, canvas, command):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        requests = len(canvas.api.requests) + len(canvas.store.requests)
        return usage.ru_utime + usage.ru_stime, time.process_time(), requests

    before = used()
    seconds, _ = timed(course, "autograder", *command.split())
    cpu, server, requests = (now - then for now, then in zip(used(), before, strict=True))
    row(f"`{command}`", f"{seconds:.1f}", f"{cpu:.1f}", f"{server:.1f}", requests)


def give_final_scores(course):
    """Only a page with a final score is sent."""
    with Record(Course.open(course.root)).assignment("ps") as opened:
        for standing in opened.standings():
            opened.facts.add(standing.key, Overridden(standing.work, standing.total))


if __name__ == "__main__":
    prepare()
    with large_class() as course:
        connected_commands(course)
