"""Times `autograder watch` through the exchange: python -m benchmarks.watch [WORKLOAD ...] [--rush 300]

A wait runs from when a submission is whole in the exchange until its page is there.
"""

import argparse
import contextlib
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from autograder.course.course import Course
from autograder.lms.exchange import inbound_folder
from benchmarks.measure import cpu_seconds, heading, prepare, row
from benchmarks.workloads import ORDINARY, make_class
from tests.practice import Submission

HEADINGS = (
    "Course", "Start", "One submission: median, longest", "Rush", "Cleared in", "Median wait", "Most places lost",
    "CPU for each: all, coordinator", "Coordinator's CPU when idle",
)  # fmt: skip
IDLE_SECONDS = 5


def measure(root, workload, options):
    course = make_class(root, workload, options.singles + options.rush)
    books = [path.read_bytes() for path in sorted(course.root.glob("submitted/*/*/*.ipynb"))]
    shutil.rmtree(course.root / "submitted")
    students = [f"s{number:04}" for number in range(max(options.roster, len(books)))]
    (course.root / "class.csv").write_text("id,name\n" + "".join(f"{each},Student {each}\n" for each in students))
    course.run("roster", "class.csv")
    course.run("release", course.assignment)
    with contextlib.chdir(course.root):
        exchange = inbound_folder(Course.open()).parent.absolute()
    for number in range(options.others):
        (exchange / "inbound" / f"{students[number % len(students)]}+earlier+{number}").mkdir()

    def hand_in(number):
        return Submission(exchange, course.assignment, students[number], books[number]), time.perf_counter()

    with watching(course) as (process, start):
        singles = [waits([hand_in(number)], process)[0] for number in range(options.singles)]
        before = cpu_seconds() - time.process_time(), own_cpu(process)
        rush = [hand_in(number) for number in range(options.singles, len(books))]
        waited = waits(rush, process)
        spent = cpu_seconds() - time.process_time() - before[0], own_cpu(process) - before[1]
        time.sleep(1)
        idle = own_cpu(process)
        time.sleep(IDLE_SECONDS)
        idle = (own_cpu(process) - idle) / IDLE_SECONDS
    order = sorted(range(len(rush)), key=lambda place: rush[place][0].page_file.stat().st_mtime_ns)
    assert all("It used Try 1" in submission.page or "could not be" in submission.page for submission, _ in rush)
    row(
        workload,
        f"{start:.1f} s",
        f"{statistics.median(singles):.2f} s, {max(singles):.2f} s",
        len(rush),
        f"{max(began + wait for (_, began), wait in zip(rush, waited, strict=True)) - rush[0][1]:.1f} s",
        f"{statistics.median(waited):.1f} s",
        max(served - came for served, came in enumerate(order)),
        f"{1000 * spent[0] / len(rush):.0f} ms, {1000 * spent[1] / len(rush):.0f} ms",
        f"{idle:.1%}",
    )


@contextlib.contextmanager
def watching(course):
    """Yield the command's process once it is ready, and the seconds that this took."""
    log, began = course.root / "log", time.perf_counter()
    with log.open("w") as file:
        command = ["autograder", "watch", course.assignment]
        process = subprocess.Popen(command, cwd=course.root, env=course.environment(), stdout=file, stderr=file)
    try:
        while "Watching" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield process, time.perf_counter() - began
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait()


def waits(submissions, process):
    """Return the seconds for which each submission waits for its page."""
    waited = {}
    while len(waited) < len(submissions):
        assert process.poll() is None, "watch has stopped"
        time.sleep(0.02 if len(submissions) == 1 else 0.2)
        for place, (submission, began) in enumerate(submissions):
            if place not in waited and submission.page_file.exists():
                waited[place] = time.perf_counter() - began
    return [waited[place] for place in range(len(submissions))]


def own_cpu(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(["gradient_descent", *ORDINARY])
    parser.add_argument("workloads", nargs="*", default=["hidden-asserts", "gradient_descent"], help=known)
    parser.add_argument("--singles", type=int, default=20, help="submissions that come one at a time")
    parser.add_argument("--rush", type=int, default=300, help="submissions that come at once")
    parser.add_argument("--roster", type=int, default=1000, help="students in the class")
    parser.add_argument("--others", type=int, default=10_000, help="folders of other assignments in the exchange")
    options = parser.parse_args()
    prepare()
    heading(*HEADINGS)
    for workload in options.workloads:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), workload, options)


if __name__ == "__main__":
    main()
