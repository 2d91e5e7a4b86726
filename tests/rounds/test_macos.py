"""A round under Seatbelt."""

import sys

import pytest

from tests import notebooks as nb

pytestmark = pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")


def test_doctor_proves_the_guards(course):
    said = course.run("doctor")
    assert "Sandbox: Seatbelt" in said
    assert "A kernel cannot use the network" in said


def test_right_work_is_graded_and_reaches_nothing_of_the_course(course):
    attempts = [
        f"open('{course.root}/{path}', '{mode}')" for path, mode in (("reference/hw/solution.py", "r"), ("new", "w"))
    ]
    attempts.append("import os; os.fork()")
    book = course.solved()
    book["cells"] += map(nb.cell, attempts)
    course.submit("ada", book)
    assert course.grade()["ada"]["score"] == 10
    cells = nb.read(course.folder("autograded", "ada") / "hw.ipynb")["cells"][-len(attempts) :]
    assert [cell["outputs"][0]["ename"] for cell in cells] == ["PermissionError"] * len(attempts)
