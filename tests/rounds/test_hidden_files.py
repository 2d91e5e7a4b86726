"""`release` keeps back the files that only hidden tests read, and no file that students need."""

import contextlib
import zipfile

import pytest

from autograder.course.source import load_assignment
from autograder.grade.pool import LocalPool
from autograder.workflow.handing_out.hidden_files.decision import find_hidden_files
from autograder.workflow.handing_out.release import release
from autograder.workflow.starting.new import write_skeleton
from tests import notebooks as nb
from tests.files import replace
from tests.staff import Staff

HIDDEN = """import glob, tools
assert open("holdout.csv").read() == open("promised.csv").read() == open("common.csv").read() == "7"
assert [open(f"cases/{n}.txt").read() for n in (1, 2)] == ["7", "7"]
assert [open(name).read() for name in glob.glob("expected_*")] == ["7"]
assert load("later") == load("first") == table() == tools.key() == 7
assert open("hidden/data.csv").read() == open("listed/" + "y").read()
assert count() == 1 and open("parts/" + "x.dat").read()"""
CELLS = [
    nb.text("We will test on promised.csv."),
    nb.given(
        "setup", 'import glob, lab\ndef load(name):\n    return int(open(f"data/{name}.csv").read())\nload("first")'
    ),
    nb.given("more", 'import os\nopen("data.csv")\nos.listdir("listed")'),
    nb.function("table", "", 'return int(open("tab" + "le.csv").read())'),
    nb.function("count", "", 'return len(glob.glob("parts/*.dat"))'),
    nb.asserts("test", f'assert open("com" + "mon.csv")\n### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS', 8),
]
KEPT = [
    "cases/1.txt",
    "cases/2.txt",
    "data/later.csv",
    "expected_a",
    "hidden/data.csv",
    "holdout.csv",
    "key.txt",
    "tools.py",
]
SHARED = ["listed/y", "parts/x.dat", "promised.csv", "table.csv"]
OTHERS = ["common.csv", "data.csv", "data/first.csv", "lab.py", "of_lab.csv", "unused.csv"]
MODULES = {"tools.py": "def key():\n    return int(open('key.txt').read())", "lab.py": "open('of_lab.csv')"}


def write(staff, names, assignment="hw"):
    for name in names:
        nb.write(staff.root / "source" / assignment / name, MODULES.get(name, "7").encode())


@pytest.fixture
def pool():
    with contextlib.closing(LocalPool(1)) as made:
        yield made


@pytest.mark.long
def test_students_get_what_they_need_and_grading_gets_everything(tmp_path, pool):
    staff = Staff(tmp_path)
    nb.write(tmp_path / "source/hw/hw.ipynb", nb.notebook(CELLS))
    write(staff, KEPT + SHARED + OTHERS)
    released = release(staff.record, "hw", pool)
    assert released.kept_back == KEPT and released.notes[0].endswith(", ".join(SHARED))
    handed_out = sorted(["hw.ipynb", *SHARED, *OTHERS])
    for folder in (released.folder, tmp_path / "exchange/plain/outbound/hw"):
        assert sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()) == handed_out
    assert sorted(zipfile.ZipFile(released.archive).namelist()) == [f"hw/{name}" for name in handed_out]
    staff.collect({"ann/hw.ipynb": (tmp_path / "source/hw/hw.ipynb").read_bytes()})
    assert staff.graded() == {"ann": 8}


@pytest.mark.long
def test_a_file_that_hidden_checks_read_is_kept_back(tmp_path, pool):
    staff = Staff(tmp_path)
    write_skeleton(staff.course, "two")
    write(staff, ["case_1.txt", "unused.csv"], "two")
    read = 'import pathlib\n[p.read_text() for p in pathlib.Path(__file__).parents[2].glob("source/two/case_*")]\n'
    replace(tmp_path / "reference/two/checks.py", "SAMPLES = ", f"{read}SAMPLES = ")
    assignment = load_assignment(staff.course, "two")
    pool.prepare(assignment, 1)
    assert find_hidden_files(assignment, pool).kept_back == ["case_1.txt"]
