"""Grading through each interface that staff use, beside stock nbgrader.

python -m benchmarks.interfaces [WORKLOAD] [--students 100] [--sample 6]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import requests

from autograder.course.takeover import TOOLKIT
from benchmarks.app import serving
from benchmarks.measure import heading, prepare, row, timed
from benchmarks.speed import stock_seconds
from benchmarks.workloads import make_class
from tests.courses import STOCK_LINE
from tests.formgrader.server import formgrader

OUR_LINE = f'c.ExchangeFactory.exchange = "{TOOLKIT}"'
PRESSES = 5


def app_seconds(course):
    """From the Grade button until the page is told that the job has ended."""
    with serving(course) as (address, token), requests.Session() as browser:
        browser.headers["Authorization"] = f"token {token}"
        browser.cookies["autograder-name"] = "tess"
        browser.params = {"assignment": course.assignment}
        browser.get(f"{address}/overview").raise_for_status()
        began = time.perf_counter()
        browser.post(f"{address}/grade").raise_for_status()
        while browser.get(f"{address}/job").json()["is_running"]:
            time.sleep(0.25)
        return time.perf_counter() - began


def button_seconds(course):
    """Formgrader's Autograde button grades one student. This is the median over several."""
    seconds = []
    with formgrader(course) as server:
        for number in range(PRESSES):
            began = time.perf_counter()
            server.press(f"submission/{course.assignment}/s{number:04}/autograde")
            seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", nargs="?", default="plain-python")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=6, help="how many of them stock grades; its time is scaled")
    options = parser.parse_args()
    prepare()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        course = make_class(folder / "class", options.workload, options.students)
        stock, stock_button = course.copy(folder / "stock"), course.copy(folder / "stock-button")
        settings = course.root / "nbgrader_config.py"
        settings.write_text(settings.read_text().replace(STOCK_LINE, OUR_LINE))
        command, nbgrader, app, button = (course.copy(folder / f"copy-{number}") for number in range(4))

        theirs = stock_seconds(stock, options.students, options.sample)
        heading(f"{options.students} submissions of {options.workload}", "stock", "ours", "faster")
        for label, seconds in (
            ("`autograder grade`", timed(command, "autograder", "grade", course.assignment)[0]),
            ("`nbgrader autograde`", timed(nbgrader, "nbgrader", "autograde", course.assignment)[0]),
            ("the app's Grade button", app_seconds(app)),
        ):
            row(label, f"{theirs:.0f} s", f"{seconds:.1f} s", f"{theirs / seconds:.1f}x")
        assert command.grades() == nbgrader.grades() == app.grades(), "marks depend on the interface"
        theirs, seconds = button_seconds(stock_button), button_seconds(button)
        row("Formgrader's button, for one student", f"{theirs:.1f} s", f"{seconds:.1f} s", f"{theirs / seconds:.1f}x")
        assert button.grades() and button.grades().items() <= command.grades().items()


if __name__ == "__main__":
    main()
