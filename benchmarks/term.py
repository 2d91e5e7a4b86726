"""The term's commands on a large class.

python -m benchmarks.term [FOLDER]

The class is made in FOLDER and kept there, or else in a scratch folder.
"""

from benchmarks.large_class import STUDENTS, large_class
from benchmarks.measure import heading, prepare, row, timed


def measure(course):
    course.configure("c.LatePolicy.percent_per_day = 10\nc.LatePolicy.slip_days = 3")
    course.run("due", "ps", "2025-12-01")
    ids = [f"s{number:04}" for number in range(STUDENTS)]
    (course.root / "groups.csv").write_text(
        "id,group\n" + "".join(f"{id},{place // 4}\n" for place, id in enumerate(ids))
    )
    (course.root / "days.csv").write_text("id,due,extra days\n" + "".join(f"{id},2025-12-05,1\n" for id in ids))
    heading(f"{STUDENTS} students", "time")
    for command in ("extensions days.csv --assignment ps", "student s0500 --excuse ps", "groups ps groups.csv"):
        row(f"`{command}`", f"{timed(course, 'autograder', *command.split())[0]:.1f} s")


if __name__ == "__main__":
    prepare()
    with large_class() as course:
        measure(course)
