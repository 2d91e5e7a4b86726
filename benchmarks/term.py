"""The term's commands on a large class.

python -m benchmarks.term [FOLDER]

The class is that of benchmarks.app, made in FOLDER and kept there, or else in a scratch folder.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.app import STUDENTS, make_class
from benchmarks.measure import heading, prepare, row, timed
from tests.courses import Course


def main(kept, scratch):
    if not (kept / "gradebook.db").exists():
        make_class(kept)
    course = Course(kept, "ps").copy(scratch)
    course.configure("c.LatePolicy.percent_per_day = 10\nc.LatePolicy.slip_days = 3")
    course.run("due", "ps", "2025-12-01")
    ids = [f"s{number:04}" for number in range(STUDENTS)]
    (scratch / "groups.csv").write_text("id,group\n" + "".join(f"{id},{place // 4}\n" for place, id in enumerate(ids)))
    (scratch / "days.csv").write_text("id,due,extra days\n" + "".join(f"{id},2025-12-05,1\n" for id in ids))
    heading(f"{STUDENTS} students", "time")
    for command in ("extensions days.csv --assignment ps", "student s0500 --excuse ps", "groups ps groups.csv"):
        row(f"`{command}`", f"{timed(course, 'autograder', *command.split())[0]:.1f} s")


if __name__ == "__main__":
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else f"{folder}/class").absolute(), Path(folder, "copy"))
