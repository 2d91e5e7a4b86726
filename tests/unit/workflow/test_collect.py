"""Collecting again, or collecting the wrong thing, never changes a grade unnoticed."""

import json
import os

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.collecting.collect import collect_download
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.term.deadlines import set_handed_in
from autograder.workflow.term.students import rename
from autograder.workflow.views.status import course_status
from tests import notebooks as nb
from tests.sheets import MOODLE
from tests.staff import LATE_POLICY, WRONG, at, blackboard, work


def test_collecting_a_download_again_does_not_undo_a_replacement(staff):
    staff.roster()
    staff.collect(download := {"leeann_101_5001_hw.ipynb": work(WRONG)})
    staff.collect({"ann/hw.ipynb": work()})
    before, again = staff.entries(), staff.collect(download)
    assert (again.new, again.for_terminal, staff.entries()) == ([], [], before)
    assert "autograder attempt hw 1 --student ann" in again.notes[0][1]
    assert staff.graded()["ann"] == 8


def test_another_assignments_download_displaces_nothing(strict):
    strict.collect({"leeann_1234_900_hw.ipynb": work()})
    other = json.dumps(nb.notebook([nb.text("# Sorting"), nb.answer("q1", "def sort(v): pass")]))
    for files in ({"leeann_1234_2000_hw2.ipynb": other}, {"leeann_1234_2000_feedback.html": "<html>"}):
        with pytest.raises(Refusal, match="few or no notebooks of hw"):
            strict.collect(files)
    assert strict.graded()["ann"] == 8


@pytest.mark.parametrize(
    ("file", "final"),
    [("report.pdf", 8), ("hw.ipynb - Colab.pdf", 8), ("helper.py", 6.4), ("data.bin", 6.4), ("results.json", 6.4)],
)
def test_a_later_upload_makes_work_late_only_if_it_holds_work(strict, file, final):
    strict.collect({blackboard("ann", at(1)): work(), blackboard("ann", at(3), file): "x = 1"})
    assert strict.graded()["ann"] == final
    assert (strict.course.submitted("hw", "ann") / file).exists()


def test_a_time_is_for_one_attempt_and_survives_collecting_again(staff):
    staff.configure(LATE_POLICY)
    staff.roster(MOODLE)
    staff.due(at(5))
    name = "Jane Doe_4711_assignsubmission_file_/hw.ipynb"
    staff.collect({name: work(WRONG)}, MOODLE)
    staff.collect({name: work()}, MOODLE)
    assert staff.graded()["jdoe"] == "held"  # one time cannot be that of two uploads
    choose_attempt(staff.record, "hw", "jdoe", 2)
    assert staff.graded()["jdoe"] == "lateness unknown"
    set_handed_in(staff.record, "hw", None, at(4))
    assert not staff.collect({name: work()}, MOODLE).new
    assert "attempt 1, which does not count" in staff.collect({name: work(WRONG)}).notes[0][1]
    assert staff.finals()["jdoe"] == 8
    with pytest.raises(Refusal, match="none of the download's participants"):
        staff.collect({name: work()}, MOODLE.replace(" 471", " 999"))


def test_a_refused_attempt_does_not_leave_the_old_score(strict):
    strict.collect({blackboard("ann", at(1, 10)): work()})
    strict.configure("c.Autograder.submission_mb = 1")
    download = {blackboard("ann", at(1, 11)): work(why="x"), blackboard("ann", at(1, 11), "big"): bytes(2 << 20)}
    assert "larger than 1 MB" in strict.collect(download).for_terminal[0][1]
    assert strict.graded()["ann"] == "unreadable"
    strict.configure("c.Autograder.submission_mb = 200")
    strict.collect(download)
    assert strict.graded()["ann"] == "not yet marked"


@pytest.mark.parametrize("strangers", [blackboard("j_smith", at(1)), "Mark Jones.ipynb"])
def test_a_stranger_is_not_taken_for_a_student(staff, strangers):
    staff.roster("id,name\nsmith,Ann Smith\nmark,Mark Brown\n")
    [(file, problem)] = staff.collect({blackboard("smith", at(1)): work(), strangers: work(WRONG)}).for_terminal
    assert file == strangers and "matches nobody" in problem
    assert staff.graded() == {"smith": 8, "mark": "missing"}


def test_a_namesake_in_a_later_download_does_not_replace_a_students_work(strict):
    strict.collect({"5001-7 - Ann Lee - Dec 1, 2025 926 AM/hw.ipynb": work()})
    later = strict.collect({"5002-7 - Ann Lee - Dec 1, 2025 1026 AM/hw.ipynb": work(WRONG)})
    assert "under another number" in later.for_terminal[0][1] and strict.graded()["ann"] == "held"


def test_every_attempt_in_the_exchange_is_read_once(strict):
    def submit(login, day, content):
        nb.write(strict.root / f"exchange/plain/inbound/{login}+hw+{at(day)} UTC+random/hw.ipynb", content)

    submit("ANN", 1, work(WRONG))
    submit("ANN", 2, work())
    submit("eve", 1, work(WRONG))
    assert strict.collect_exchange().enrolled == ["eve"]
    submit("eve", 1, work())  # she changes what she left there, under its old time
    assert not strict.collect_exchange().new
    assert strict.graded() == {"ann": 7.2, "bob": "missing", "eve": 0}
    assert len(strict.standings()["ann"].attempts.by_work) == 2


def test_a_late_policy_without_a_deadline_is_noticed_until_staff_mean_it(staff):
    staff.configure(LATE_POLICY)
    staff.collect({blackboard("ann", at(3)): work()})
    assert "no deadline" in staff.grade().for_terminal[0][1] and not staff.sheet().is_complete
    staff.due(None)
    assert not staff.grade().for_terminal and staff.sheet().is_complete


def test_nbgraders_own_late_plugin_is_honoured(staff):
    staff.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    staff.due(at(1))
    staff.collect({blackboard("ann", at(1, 13)): work(), blackboard("bob", at(1)): work()})
    assert staff.graded() == {"ann": 0, "bob": 8}


@pytest.mark.parametrize(("file", "final"), [("hw.ipynb.txt", 6.4), ("hw.json", 6.4), ("notebook.pdf", 0)])
def test_a_late_notebook_under_another_name_is_not_on_time(strict, file, final):
    strict.collect({blackboard("ann", at(1)): work(WRONG), blackboard("ann", at(3), file): work()})
    assert strict.graded()["ann"] == final


def test_a_notebook_cannot_load_its_answer_from_a_late_document(strict):
    loader = work("return eval(open('report.pdf').read())")
    strict.collect({blackboard("ann", at(1)): loader, blackboard("ann", at(3), "report.pdf"): "2 * v"})
    assert strict.graded()["ann"] == "held"
    assert strict.standings()["ann"].total == 0


def test_a_time_given_by_staff_outlasts_a_later_document(strict):
    strict.collect(notebook := {blackboard("ann", at(3)): work()})
    set_handed_in(strict.record, "hw", "ann", at(1))
    strict.collect(notebook | {blackboard("ann", at(4), "report.pdf"): "%PDF"})
    assert strict.graded()["ann"] == 8
    set_handed_in(strict.record, "hw", "ann", None)
    assert strict.finals()["ann"] == 6.4


def test_a_time_that_was_taken_back_does_not_return_with_a_document(strict):
    strict.collect(download := {blackboard("ann", at(3)): work()})
    for day, time in ((4, at(1)), (5, None)):
        set_handed_in(strict.record, "hw", "ann", time)
        strict.collect(download := download | {blackboard("ann", at(day), f"report-{day}.pdf"): "%PDF"})
    assert strict.graded()["ann"] == 6.4


def test_the_same_notebook_with_a_report_is_not_late(strict):
    again = {blackboard("ann", at(3)): work(), blackboard("ann", at(3), "report.pdf"): "%PDF"}
    strict.collect({blackboard("ann", at(1)): work()} | again)
    assert strict.graded()["ann"] == 8


def test_a_later_notebook_that_is_broken_is_not_passed_over(strict):
    strict.collect(earlier := {blackboard("ann", at(1)): work(), blackboard("bob", at(1)): work()})
    strict.collect(earlier | {blackboard("ann", at(2), "final.ipynb"): work()[:100]})
    assert strict.graded()["ann"] == "unreadable"


@pytest.mark.parametrize("first_name", [None, "two.ipynb", "mine.ipynb"])
@pytest.mark.parametrize("later_name", ["two.ipynb", "two (1).ipynb"])
def test_a_later_upload_replaces_only_the_notebook_that_it_holds(strict, first_name, later_name):
    def second(half):
        cells = [nb.text("# Halving"), nb.answer("half", f"half = {half}"), nb.asserts("test_half", "assert half", 5)]
        return nb.notebook(cells)

    nb.write(strict.root / "source/hw/two.ipynb", second(0.5))
    first = {blackboard("ann", at(1, 10), first_name): json.dumps(second(0))} if first_name else {}
    later = {blackboard("ann", at(1, 11), later_name): json.dumps(second(0.5))}
    strict.collect({blackboard("ann", at(1, 10)): work()} | first | later)
    assert strict.graded()["ann"] == 13


def test_a_resubmission_that_is_left_out_after_a_change_of_name_holds_the_old_score(strict):
    strict.collect({"5001-7 - Ann Lee - Dec 1, 2025 926 AM/hw.ipynb": work(WRONG)})
    strict.collect({"5001-7 - Ann Smith - Dec 1, 2025 1026 AM/hw.ipynb": work()})
    assert strict.graded()["ann"] == "held"


def test_a_second_login_does_not_displace_a_students_own(staff):
    staff.roster("id,email\njdoe2,jdoe@example.org\n")
    for login, day, content in (("jdoe2", 1, work()), ("jdoe", 2, work(WRONG))):
        nb.write(staff.root / f"exchange/plain/inbound/{login}+hw+{at(day)} UTC/hw.ipynb", content)
    assert "second login" in staff.collect_exchange().for_terminal[0][1]
    assert staff.graded() == {"jdoe2": 8}


def test_a_mistyped_year_in_the_deadline_is_noticed(strict):
    strict.roster("id\ncy\n")
    strict.collect({blackboard(student, at(1)): work() for student in ("ann", "bob", "cy")})
    assert not strict.grade().for_terminal
    strict.due(at(1).replace(year=2024))
    assert "more than a week late" in strict.grade().for_terminal[0][1] and not strict.sheet().is_complete


def test_a_broken_draft_stops_nothing_else(strict):
    nb.write(strict.root / "source/draft/draft.ipynb", b"{")
    rename(strict.record, "ann", "alee")
    assert "cannot be read as a notebook" in course_status(strict.record).assignments["draft"].concerns[0].what


def test_a_fresh_download_of_the_same_work_records_nothing(strict, tmp_path):
    path = tmp_path / "download/Ann Lee_11_assignsubmission_file_/hw.ipynb"
    nb.write(path, work())
    entries = []
    for day in (1, 2):
        os.utime(path, (at(day).timestamp(),) * 2)
        collect_download(strict.record, "hw", tmp_path / "download")
        entries.append(strict.entries())
    assert entries[0] == entries[1] and strict.graded()["ann"] == "lateness unknown"
