"""`check --fail-under` passes only a sure score, and counts only the points that software marks."""

import json

import pytest

from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.workflow.grading.check import check_file, threshold_of
from tests import notebooks as nb
from tests.staff import RIGHT, WRONG, RememberingPool, work


def check(staff, content, fail_under):
    return check_file(staff.course, staff.file(content, ".ipynb"), None, RememberingPool(), True, fail_under)


def test_a_percentage_leaves_out_the_points_that_a_person_marks(staff):
    assignment = load_assignment(staff.course, "hw")  # 8 points by software, and 2 by a person
    for typed, required in {"8": 8, "7.5": 7.5, "0": 0, "100%": 8, "80%": 6.4, " 12.5 % ": 1}.items():
        assert threshold_of(typed, assignment).required == required
    for typed in ("nan", "inf", "-1", "", "%", "80%%", "most", "1e400"):
        with pytest.raises(Refusal, match="Give points"):
            threshold_of(typed, assignment)
    for typed in ("8.01", "10", "101%", "9" * 400):
        with pytest.raises(Refusal, match="Give at most 8, or 100%"):
            threshold_of(typed, assignment)


def test_only_a_sure_score_passes(staff):
    assert not check(staff, work(RIGHT), "100%").needs_a_person
    assert not check(staff, work(WRONG), None).needs_a_person
    assert not check(staff, work(WRONG), "0").needs_a_person
    assert check(staff, work(WRONG), "0.5").needs_a_person
    assert check(staff, b"not a notebook", "0").needs_a_person
    held = check(staff, work("import no_such_package; return no_such_package.double(v)"), "0")
    assert held.result.obstacles and held.needs_a_person


def test_an_assignment_with_no_automatic_points_is_refused(staff):
    nb.write(staff.root / "source/hw/hw.ipynb", nb.notebook([nb.written("why", "Because.")]))
    with pytest.raises(Refusal, match="no points that software marks"):
        check(staff, work(), "50%")


@pytest.mark.long
def test_the_command_gives_the_verdict_and_the_exit_status(course, tmp_path):
    nb.write(path := tmp_path / "theirs.ipynb", course.solved(shift="shift = 'a'"))
    assert "Passed: the notebook needs 8 of the 10 points" in course.run("check", path, "--fail-under", "80%")
    printed = course.execute("autograder", "check", path, "--fail-under", "9", "--json", expect=1).stdout
    assert json.loads(printed)["fail_under"] == {"required": 9, "automatic_points": 10, "passed": False}
    assert "Give at most 10" in course.run("check", path, "--fail-under", "12", expect=2)
