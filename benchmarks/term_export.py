"""One export of ten assignments of 1,000 generated students.

python -m benchmarks.term_export [FOLDER]

The course is made in FOLDER and kept there, or else in a scratch folder.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.workflow.collecting import collect
from autograder.workflow.grading import grade
from autograder.workflow.term.deadlines import set_deadline
from tests import notebooks as nb
from tests.files import zipped
from tests.staff import CELLS, LATE_POLICY, RIGHT, WRONG, RememberingPool, Staff, at, blackboard, work

STUDENTS = [f"s{number:04}" for number in range(1000)]
NAMES = ["hw", *(f"hw{number}" for number in range(2, 11))]


def make_course(root):
    """Every submission is late, so that slip days are counted throughout."""
    staff = Staff(root, LATE_POLICY + "c.LatePolicy.slip_days = 3")
    staff.roster("id,name,section\n" + "".join(f"{id},Generated {id},S{id[-1]}\n" for id in STUDENTS))
    for day, name in enumerate(NAMES, 1):
        nb.write(root / f"source/{name}/hw.ipynb", nb.notebook(CELLS))
        files = {blackboard(id, at(day)): work(WRONG if id[-1] == "7" else RIGHT) for id in STUDENTS}
        set_deadline(staff.record, name, at(day, 11))
        collect.collect_download(staff.record, name, staff.file(zipped(files), ".zip"), None)
        grade.grade(staff.record, name, RememberingPool())
    head = ",".join(f"{name} ({number})" for number, name in enumerate(NAMES, 100))
    lines = [f"Student,ID,SIS User ID,SIS Login ID,Section,{head}", "Points Possible,,,," + ",10" * len(NAMES)]
    lines += [f'"{id}, Generated",{number},,{id},S' + "," * len(NAMES) for number, id in enumerate(STUDENTS, 1)]
    (root / "canvas.csv").write_text("\n".join(lines) + "\n")


def measure(root):
    if not (root / "canvas.csv").exists():
        make_course(root)
    for arguments in (["export"], ["export", "--into", "canvas.csv"]):
        began = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-m", "autograder", *arguments], cwd=root, capture_output=True, text=True
        )
        print(
            f"{' '.join(arguments)}: {time.monotonic() - began:.1f} s. {(done.stdout or done.stderr).splitlines()[0]}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
