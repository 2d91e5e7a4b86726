"""The staff app on a large class, in a real browser: every screen, and marking with several TAs at once.

python -m benchmarks.app [FOLDER]

The class is made in FOLDER and kept there, or else in a scratch folder. Each run marks a copy of it.
"""

import contextlib
import re
import shutil
import statistics
import subprocess
import time

from playwright.sync_api import sync_playwright

from benchmarks.large_class import FUNCTIONS, STUDENTS, WRITTEN, large_class
from benchmarks.measure import heading, prepare, row

ANSWERS = 40  # for each TA
# From the key to the first frame with the next answer in it.
STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => event.key === "Enter" && (window.pressed = event.timeStamp), true);
new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - pressed))))
  .observe(document.getElementById("answer"), { childList: true });
"""


@contextlib.contextmanager
def serving(course):
    """The app's address and its token."""
    command = ["autograder", "serve", "--no-browser"]
    with subprocess.Popen(
        command, cwd=course.root, env=course.environment(), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(
                found.groups() for line in server.stdout if (found := re.search(r"(http\S+?)/?\?token=(\w+)", line))
            )
        finally:
            server.terminate()


def screens(page, address):
    heading(f"{STUDENTS} students, {FUNCTIONS + WRITTEN} questions", "until the page has loaded, median of 3")
    for name in ("overview", "questions", "question", "mark", "students", "student", "mistakes", "similarity"):
        own = {"question": "&question=ps/why0", "mark": "&question=ps/why0", "student": "&student=s0500"}.get(name, "")
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            assert page.goto(address(name) + own).ok
            page.wait_for_selector("#answer h2" if name == "mark" else "main")
            seconds.append(time.perf_counter() - began)
        row(name, f"{statistics.median(seconds):.1f} s")


def marking(browser, address, question, markers, seconds):
    """The TAs take turns, so that each presses a number and Enter once in `seconds`."""
    pages = [browser.new_page() for _ in range(markers)]
    for page in pages:
        page.goto(f"{address('mark')}&question=ps/{question}")
        page.wait_for_selector("#answer h2")
        page.evaluate(STOPWATCH)
    began = time.perf_counter()
    for turn, page in enumerate(pages * ANSWERS):
        time.sleep(max(began + (turn + 1) * seconds / markers - time.perf_counter(), 0))
        page.wait_for_selector("#marking:not([aria-busy])")
        page.keyboard.press("1")
        page.keyboard.press("Enter")
    waits = []
    for page in pages:
        page.wait_for_function(f"() => waits.length === {ANSWERS} && saving.textContent === 'Saved'")
        waits += page.evaluate("waits")
        page.close()
    row(
        markers,
        f"{seconds:g} s",
        f"{statistics.median(waits):.0f} ms",
        f"{max(waits):.0f} ms",
        f"{sum(each < 100 for each in waits)} of {len(waits)}",
    )


def measure(course):
    with serving(course) as (base, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def address(name):
            return f"{base}/{name}?token={token}&assignment=ps"

        heading("TAs at once", "each marks an answer every", "next answer, median", "slowest", "under 100 ms")
        for question, markers, seconds in (("why0", 1, 0.5), ("why1", 6, 2)):
            marking(browser, address, question, markers, seconds)
        print()
        screens(browser.new_page(), address)
    assert sum(score is not None for score in course.grades("manual_score").values()) == 7 * ANSWERS


if __name__ == "__main__":
    prepare()
    with large_class() as course:
        measure(course)
