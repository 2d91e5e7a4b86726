"""A course works wherever it lies, and however its folders are arranged."""

import zipfile

import pytest

from autograder.workflow.feedback import return_feedback
from autograder.workflow.release import release
from tests import notebooks as nb
from tests.staff import CELLS, RememberingPool, Staff, work


@pytest.mark.parametrize("name", ["CS101 [Fall]", "what?", "My%20Course"])
def test_any_path(tmp_path, name):
    staff = Staff(tmp_path / name)
    assert not release(staff.record, "hw", RememberingPool()).unpublished
    nb.write(staff.root / "exchange/plain/inbound/ann+hw+2025-12-01 10:00:00 UTC/hw.ipynb", work())
    nb.write(staff.root / "exchange/plain/inbound/ann+hw+2025-12-01 10:00:00 UTC/submission_secret.txt", b"abc")
    staff.collect_exchange()
    assert staff.graded() == {"ann": 8}
    assert return_feedback(staff.record, "hw").through_exchange == 1
    assert len(list((staff.root / "exchange/plain/feedback").iterdir())) == 1
    assert list(tmp_path.iterdir()) == [staff.root] and (staff.root / "gradebook.db").exists()


def test_folders_that_begin_with_the_assignment(tmp_path):
    nb.write(tmp_path / "hw/source/hw.ipynb", nb.notebook(CELLS))
    settings = "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'"
    staff = Staff(
        tmp_path, f"c.CourseDirectory.course_id = 'c'\nc.Exchange.root = 'exchange'\n{settings}", create=False
    )
    release(staff.record, "hw", RememberingPool())
    staff.roster()
    staff.collect({"ann/hw.ipynb": work(why="First.")})
    staff.collect({"ann/hw.ipynb": work()})
    assert staff.graded() == {"ann": 8, "bob": "missing"}
    assert (tmp_path / "hw/release/hw.ipynb").exists() and (tmp_path / "hw/autograded/ann/hw.ipynb").exists()
    assert str(tmp_path / "hw/source") in staff.course.secrets()


def test_the_zip_holds_what_the_exchange_hands_out(staff):
    staff.configure("c.CourseDirectory.include = ['*.ipynb', '*.csv']")
    for name in ("data.csv", "private-notes.txt"):
        nb.write(staff.root / "source/hw" / name, b"text")
    archive = release(staff.record, "hw", RememberingPool()).archive
    handed_out = sorted(f"hw/{path.name}" for path in staff.root.glob("exchange/plain/outbound/hw/*"))
    assert sorted(zipfile.ZipFile(archive).namelist()) == handed_out == ["hw/data.csv", "hw/hw.ipynb"]
