"""Staff and the student hear of each repair, and none costs points in silence."""

from autograder.cli.results import print_summary
from autograder.workflow.results.feedback import return_feedback
from tests import notebooks as nb
from tests.staff import work


def test_an_edited_helper_is_told_and_holds_only_the_work_that_needs_it(staff, capsys):
    nb.write(staff.root / "source/hw/lab.py", b"TWO = 2\n")
    edited = b"TWO = 2\nDOUBLE = 2\n"
    codes = {"ann": "return 2 * v", "bob": "return v", "cy": "import lab; return lab.DOUBLE * v"}
    files = {f"{student}/hw.ipynb": work(code) for student, code in codes.items()}
    staff.collect(files | {f"{student}/lab.py": edited for student in codes})
    graded = staff.grade()
    assert staff.finals() == {"ann": 8, "bob": 0, "cy": "unreadable"}
    assert "earn more with the submitted version of lab.py" in dict(graded.for_terminal)["cy"]
    print_summary(graded, 1)
    note = "version, which was used in its place."
    assert f"{note} (ann, bob)" in capsys.readouterr().out
    return_feedback(staff.record, "hw")
    assert note in (staff.root / "feedback/ann/hw/hw.html").read_text()


def test_moving_the_doubtful_file_out_gives_the_score(staff):
    staff.collect({"ann/hw.ipynb": work("return v"), "ann/report.pdf": b"%PDF"})
    assert staff.graded() == {"ann": "unreadable"}
    (staff.root / "submitted/ann/hw/report.pdf").unlink()
    assert staff.graded() == {"ann": 0}
