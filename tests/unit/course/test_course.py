"""A course works wherever it lies, and however its folders are arranged."""

import contextlib
import zipfile

import pytest

from autograder.course.source import load_assignment
from autograder.grade.pool import LocalPool
from autograder.model.errors import Refusal
from autograder.workflow.collecting.collect import collect_exchange
from autograder.workflow.grading.grade import grade
from autograder.workflow.handing_out.release import generate, release
from autograder.workflow.results.export import make_sheet
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.starting.new import write_skeleton
from tests import notebooks as nb
from tests.courses import Course
from tests.rounds.sampling import sampled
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


def test_a_release_can_leave_the_exchange_alone(tmp_path):
    course = Course.ordinary(tmp_path, CELLS)
    assert "Not published" in course.run("release", "ps", "--no-publish")
    assert (tmp_path / "release/ps/ps.ipynb").exists() and not list(tmp_path.glob("exchange/*/outbound/*"))


def test_the_source_notebook_is_never_among_the_files_beside_it(tmp_path):
    staff = Staff(tmp_path / "CS101 [Fall]", "c.CourseDirectory.ignore = ['*.bak', 'drafts']")
    for name in ("data.csv", "hw.bak", "drafts/a.txt"):
        nb.write(staff.root / "source/hw" / name, b"text")
    assert list(load_assignment(staff.course, "hw").files) == ["data.csv"]
    assert sorted(generate(staff.course, "hw")) == ["data.csv", "hw.ipynb"]


NAMES = [
    "hw [1] (é?)*",
    "-hw 1.2 #%20",
    "test",
    "numpy",
    "1",
    "feedback",
    "solution",
    "build",
    "a::b",
    "$^{x}|'\"",
    "作业",
]


@pytest.mark.parametrize("name", sampled(NAMES, NAMES[0]))
def test_any_assignment_name(tmp_path, name):
    staff = Staff(tmp_path / "CS#1 [é] (100%?)")
    write_skeleton(staff.course, name)
    with contextlib.closing(LocalPool(1)) as pool:
        assert not release(staff.record, name, pool).unpublished
        handed_in = staff.root / f"exchange/plain/inbound/ann+{name}+2025-12-01 10:00:00 UTC"
        nb.write(handed_in / f"{name}.ipynb", (staff.course.source(name) / f"{name}.ipynb").read_bytes())
        nb.write(handed_in / "submission_secret.txt", b"abc")
        collect_exchange(staff.record, name)
        assert [standing.final_score for standing in grade(staff.record, name, pool).standings] == [10]
    assert (staff.root / "exchange/plain/outbound" / name / f"{name}.ipynb").exists()
    assert return_feedback(staff.record, name).through_exchange == 1
    assert len(list((staff.root / "exchange/plain/feedback").iterdir())) == 1
    assert b"final,10,10" in make_sheet(staff.record, name, None).content


@pytest.mark.parametrize("name", ["c++", " hw", ".hw", "a/b", "a\nb", "", "x" * 200])
def test_a_name_that_cannot_work_is_refused(staff, name):
    with pytest.raises(Refusal, match="cannot name an assignment"):
        write_skeleton(staff.course, name)


def test_a_folder_whose_name_nbgrader_cannot_take_is_refused(staff):
    (staff.root / "source/hw").rename(staff.root / "source/c++")
    with pytest.raises(Refusal, match=r"does not allow \+"):
        release(staff.record, "c++", RememberingPool())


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
