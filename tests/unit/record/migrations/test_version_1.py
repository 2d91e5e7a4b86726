"""A course that the toolkit made, graded and marked at commit 180f075 opens whole.

Its class is generated. outbox/hw-grades.csv in the fixture is what that version exported.
"""

import itertools
import shutil
import tarfile
from datetime import datetime
from pathlib import Path

import pytest

from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.results.export import save_sheet
from autograder.workflow.results.feedback import return_feedback
from tests.crashes import Crash, crashing_at
from tests.staff import Staff

FIXTURE = Path(__file__).parents[3] / "fixtures/version_1.tar.gz"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path / "course", filter="data")
    return Staff(tmp_path / "course", create=False)


def is_whole(staff):
    return staff.sheet().content == (staff.root / "outbox/hw-grades.csv").read_bytes()


def test_every_score_is_there_without_grading_again(old):
    assert is_whole(old)
    assert not old.grade().ran and is_whole(old)
    old.configure("c.Autograder.download_mb = 900")
    assert is_whole(old)


def test_comments_extensions_and_attempts(old):
    submitted = {path: path.read_bytes() for path in old.root.glob("submitted/*/hw/*")}
    standings = old.standings()
    comments = {student: old.comments(student) for student in standings if old.comments(student)}
    assert comments == {"ada": ["Divide by n."], "bob": ["Well put."], "gus": ["A note for Gus."]}
    assert [standings[each].due for each in ("ada", "bob", "jo")] == [datetime(2025, 12, day, 22) for day in (1, 3, 9)]
    assert [student for student, each in standings.items() if len(each.attempts.by_work) == 2] == ["ada", "dee", "eve"]
    assert [outdated.value for outdated in standings["dee"].scores[-1].outdated] == [1]
    assert submitted == {path: path.read_bytes() for path in old.root.glob("submitted/*/hw/*")}
    choose_attempt(old.record, "hw", "dee", 1)
    assert old.graded()["dee"] == 11  # with the mark that was given for that attempt
    assert not any(standing.attempts.is_chosen for standing in standings.values())


def test_feedback_and_grades_go_back_as_before(old):
    returned = return_feedback(old.record, "hw")
    assert (returned.pages, returned.through_exchange, returned.problems) == (9, 1, [])
    assert b"generatedcy_LATE_102_900_feedback.ipynb" in returned.archive.read_bytes()
    assert save_sheet(old.record, old.sheet(zero=["missing"])) == old.root / "outbox/hw-grades.csv"


def test_its_checks_give_the_same_scores_and_its_marks_outlast_grading_again(old):
    assert len(old.grade(force=True).ran) == 9 and is_whole(old)
    assert old.comments("ada") == ["Divide by n."]


def test_a_backup_without_autograded_keeps_the_marks_and_revives_none(old):
    expected = Staff(shutil.copytree(old.root, old.root.with_name("whole")), create=False).finals()
    shutil.rmtree(old.root / "autograded")
    assert old.graded() == expected | {"hal": "lateness unknown"}  # only the receipt showed that it had been graded


def test_the_upgrade_can_be_cut_short_at_every_write(old, tmp_path):
    for point in itertools.count(1):
        staff = Staff(shutil.copytree(old.root, tmp_path / str(point)), create=False)
        try:
            with crashing_at(point), staff.record.roster():
                break
        except Crash:
            assert is_whole(staff) and len(staff.standings()["eve"].attempts.by_work) == 2
    assert point > 4
