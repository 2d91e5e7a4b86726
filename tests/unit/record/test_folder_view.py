"""What people and stock nbgrader do to submitted/ is read in, and nothing there is lost."""

import itertools
import shutil

import pytest

from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.corrections.override import override_total
from autograder.workflow.term.deadlines import set_handed_in
from tests import notebooks as nb
from tests.crashes import Crash, crashing_at
from tests.staff import WRONG, Staff, at, blackboard, work


def put(staff, student, content, day=None):
    """As `nbgrader collect --update` does."""
    folder = staff.course.submitted("hw", student)
    shutil.rmtree(folder, ignore_errors=True)
    nb.write(folder / "hw.ipynb", content)
    if day:
        nb.write(folder / "timestamp.txt", f"{at(day)} UTC".encode())
        nb.write(folder / "submission_secret.txt", f"secret {day}".encode())
    return folder


def test_an_attempt_that_stock_collect_deletes_can_still_be_chosen(strict):
    put(strict, "ann", work(), 1)
    strict.grade()
    folder = put(strict, "ann", work(WRONG), 2)
    (folder / "link").symlink_to("/etc/hostname")
    assert strict.graded()["ann"] == 0
    choose_attempt(strict.record, "hw", "ann", 1)
    assert strict.finals()["ann"] == 8
    assert (folder / "hw.ipynb").read_bytes() == work() and (folder / "submission_secret.txt").read_text() == "secret 1"
    assert [path.is_symlink() for path in folder.parent.glob(".hw.attempts/*/link")] == [True]


def test_the_same_work_handed_in_again_is_not_late_but_a_changed_stamp_is_obeyed(strict):
    put(strict, "ann", work(), 1)
    strict.grade()
    folder = put(strict, "ann", work(), 3)
    assert strict.finals()["ann"] == 8
    (folder / "timestamp.txt").write_text(f"{at(2)} UTC")
    assert strict.finals()["ann"] == 7.2


def test_a_notebook_mended_in_place_keeps_its_time_and_its_original(strict):
    strict.collect({"leeann_101_5_hw.ipynb": work("return 2 * v +")})
    (strict.course.submitted("hw", "ann") / "hw.ipynb").write_bytes(work())
    assert strict.graded()["ann"] == 8
    assert len(list(strict.root.glob("submitted/ann/.hw.attempts/*/hw.ipynb"))) == 2


def test_a_folder_under_another_spelling_of_the_id_is_the_students(strict):
    put(strict, "ANN", work(), 1)
    assert strict.graded() == {"ann": 8, "bob": "missing"}
    assert [path.name for path in (strict.root / "submitted").iterdir()] == ["ann"]


def test_a_deleted_folder_is_no_zero_and_collecting_an_attempt_again_chooses_it(strict):
    first, second = {blackboard("ann", at(1)): work()}, {blackboard("ann", at(2)): work(WRONG)}
    strict.collect(first | second | {blackboard("bob", at(1)): work()})
    strict.grade()
    shutil.rmtree(strict.course.submitted("hw", "ann"))
    assert strict.exported(zero=["missing"])["ann"] == ""
    strict.collect(first)
    assert strict.graded()["ann"] == 8


def test_an_old_backup_of_submitted_is_no_choice_of_an_earlier_attempt(strict, tmp_path):
    strict.collect({blackboard("ann", at(1, 10)): work(WRONG)})
    shutil.copytree(strict.root / "submitted", tmp_path / "backup")
    strict.collect(latest := {blackboard("ann", at(1, 11)): work()})
    strict.grade()
    shutil.rmtree(strict.root / "submitted")
    shutil.copytree(tmp_path / "backup", strict.root / "submitted")
    assert strict.graded()["ann"] == "held"
    strict.collect(latest)
    choose_attempt(strict.record, "hw", "ann", 2)
    assert strict.graded()["ann"] == 8


def test_the_database_and_submitted_are_a_whole_backup(strict, tmp_path):
    strict.collect({blackboard("ann", at(2)): work(why="Signs."), blackboard("bob", at(1)): work(why="Good.")})
    strict.grade()
    strict.mark(2, "Well put.")
    strict.collect({blackboard("bob", at(1, 13)): work(why="No idea.")})
    before = strict.graded()
    restored = Staff(tmp_path / "restored", "c.LatePolicy.percent_per_day = 10")
    shutil.copy(strict.root / "gradebook.db", restored.root)
    shutil.copytree(strict.root / "submitted", restored.root / "submitted")
    assert restored.finals() == restored.graded() == before == {"ann": 9, "bob": "not yet marked"}
    assert restored.comments("ann") == ["Well put."] and restored.course.autograded("hw", "ann").is_dir()


@pytest.mark.parametrize("is_repeated", [True, False])
def test_collect_can_be_cut_short_at_every_write(strict, tmp_path, is_repeated):
    strict.collect({blackboard("ann", at(1, 10)): work(WRONG)})
    for point in itertools.count(1):
        staff = Staff(shutil.copytree(strict.root, tmp_path / str(point)), create=False)
        download = {blackboard("ann", at(1, 11)): work()}
        try:
            with crashing_at(point):
                staff.collect(download)
            break
        except Crash:
            if is_repeated:
                staff.collect(download)
        standing = staff.standings()["ann"]
        content = (staff.course.submitted("hw", "ann") / "hw.ipynb").read_bytes()
        outcomes = [(2, at(1, 11), work())] if is_repeated else [(2, at(1, 11), work()), (1, at(1, 10), work(WRONG))]
        assert (len(standing.attempts.by_work), standing.handed_in, content) in outcomes and not standing.holds
    assert point > 10


CORRECTIONS = {
    "an earlier attempt": (lambda staff: choose_attempt(staff.record, "hw", "ann", 1), 0),
    "no attempt": (lambda staff: choose_attempt(staff.record, "hw", "ann", None), "missing"),
    "a time": (lambda staff: set_handed_in(staff.record, "hw", "ann", at(1)), 8),
    "a mail": (lambda staff: staff.collect({"ann/hw.ipynb": work(note="mail")}), "lateness unknown"),
}


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_stock_collect_undoes_no_correction(strict, correction):
    for content, day in ((work(WRONG), 1), (work(), 3)):
        put(strict, "ann", content, day)
        strict.grade()
    correct, final = CORRECTIONS[correction]
    correct(strict)
    put(strict, "ann", work(), 3)
    put(strict, "bob", work(), 1)
    assert strict.graded()["ann"] == final


def test_a_backup_that_is_copied_over_submitted_reverts_no_grade(strict, tmp_path):
    strict.collect({blackboard("ann", at(1, 10)): work(WRONG), blackboard("bob", at(3)): work()})
    shutil.copytree(strict.root / "submitted", tmp_path / "backup")
    strict.collect({blackboard("ann", at(1, 11)): work()})
    set_handed_in(strict.record, "hw", "bob", at(1))
    shutil.copytree(tmp_path / "backup", strict.root / "submitted", dirs_exist_ok=True)
    assert strict.graded() == {"ann": "held", "bob": 8}


def test_a_mending_can_be_taken_back_in_place(strict):
    strict.collect({blackboard("ann", at(1)): work()})
    for content, final in ((work(WRONG), 0), (work(), 8)):
        (strict.course.submitted("hw", "ann") / "hw.ipynb").write_bytes(content)
        assert strict.graded()["ann"] == final


@pytest.mark.parametrize("setting", ["CourseDirectory.ignore = ['*.log']", "Autograder.file_count = 2"])
def test_another_reading_of_the_same_files_is_no_new_attempt(strict, setting):
    strict.collect({blackboard("ann", at(1), name): work() for name in ("hw.ipynb", "run.log", "not-collected.txt")})
    assert strict.graded()["ann"] == 8
    override_total(strict.record, "hw", "ann", 9, "asked")
    strict.configure(f"c.{setting}")
    assert strict.finals()["ann"] == 9 and len(strict.standings()["ann"].attempts.by_work) == 1


def test_an_edit_of_work_from_the_exchange_can_be_undone(strict):
    path = put(strict, "ann", work(WRONG), 1) / "hw.ipynb"
    for content, final in ((work(WRONG), 0), (work(), 8), (work(WRONG), 0)):
        path.write_bytes(content)
        assert (strict.graded()["ann"], path.read_bytes()) == (final, content)


def test_an_earlier_attempt_from_the_exchange_that_is_copied_back_holds_the_score(strict):
    for content, day in ((work(), 1), (work(WRONG), 2), (work(), 1)):
        put(strict, "ann", content, day)
        strict.grade()
    assert strict.finals()["ann"] == "held"


def test_a_stamp_can_be_changed_back_but_an_old_one_does_not_undo_received(strict):
    strict.collect({blackboard("ann", at(3)): work()})
    stamp = strict.course.submitted("hw", "ann") / "timestamp.txt"
    for day, final in ((1, 8), (3, 6.4)):
        stamp.write_text(f"{at(day)} UTC")
        assert strict.graded()["ann"] == final
    set_handed_in(strict.record, "hw", "ann", at(1))
    stamp.write_text(f"{at(3)} UTC")
    assert strict.finals()["ann"] == 8


def test_a_time_given_by_staff_outlasts_mending_and_can_still_be_taken_back(strict):
    strict.collect({blackboard("ann", at(3)): work(WRONG)})
    set_handed_in(strict.record, "hw", "ann", at(1))
    (strict.course.submitted("hw", "ann") / "hw.ipynb").write_bytes(work())
    assert strict.graded()["ann"] == 8
    set_handed_in(strict.record, "hw", "ann", None)
    assert strict.finals()["ann"] == 6.4
