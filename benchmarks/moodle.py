"""The commands that talk to Moodle, for a class of 1,000, against the tests' small Moodle on loopback.

python -m benchmarks.moodle

Each time includes that server's own.
"""

import contextlib
import tempfile
import time
from pathlib import Path

from tests.courses import Course
from tests.remote.moodle_server import TOKEN, MoodleServer
from tests.staff import Staff, at, work

STUDENTS = 1000


def measure(root, site):
    assignment = site.add_assignment("hw", at(10))
    for number in range(STUDENTS):
        site.hand_in(assignment, site.enrol(f"S{number} Generated"), at(9), {"hw.ipynb": work()})
    staff, course = Staff(root), Course(root, "hw")
    environment = course.environment() | {"AUTOGRADER_TOKEN": f"{site.address} {TOKEN}"}

    def timed(*words):
        start = time.monotonic()
        course.run(*words, env=environment)
        print(f"{' '.join(words[:3]):60} {time.monotonic() - start:5.1f} s", flush=True)

    timed("connect", f"{site.address}/course/view.php?id=2")
    timed("roster")
    timed("collect", "hw")
    staff.grade()
    timed("export", "hw", "--send", "--yes")
    timed("feedback", "hw", "--send", "--yes")
    assert list(assignment.gradebook.values()) == [8] * STUDENTS
    assert all(len(mark.files) == 1 for mark in assignment.marks.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(MoodleServer()) as server:
        measure(Path(folder), server)
