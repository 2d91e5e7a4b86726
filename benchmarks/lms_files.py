"""Times a Moodle download of a generated class, with its worksheet and teams: python -m benchmarks.lms_files"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from autograder.workflow.results.feedback import return_feedback
from tests.staff import LATE_POLICY, Staff, at, work

STUDENTS = 1000
TIME = '"Monday, 1 December 2025, 9:00 AM"'
HEADINGS = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (submission)\n"


def timed(step: str, run: Callable[[], object]) -> None:
    wall, cpu = time.monotonic(), time.process_time()
    run()
    print(f"{step}: {time.monotonic() - wall:.1f} s, of which {time.process_time() - cpu:.1f} s on the CPU", flush=True)


def main() -> None:
    rows = [
        f"Participant {n},Student S{n},s{n}@example.invalid,Submitted for grading,Team {n // 2},,10,{TIME}\n"
        for n in range(STUDENTS)
    ]
    worksheet = HEADINGS + "".join(rows)
    download = {f"Team {n}_{n}_assignsubmission_file/hw.ipynb": work() for n in range(STUDENTS // 2)}
    with tempfile.TemporaryDirectory() as folder:
        staff = Staff(Path(folder), LATE_POLICY)
        staff.due(at(2))
        timed("roster", lambda: staff.roster(worksheet))
        timed("collect", lambda: staff.collect(download, worksheet))
        staff.grade()
        timed("export", lambda: staff.sheet(worksheet, zero=["missing"]))
        timed("feedback", lambda: return_feedback(staff.record, "hw"))


if __name__ == "__main__":
    main()
