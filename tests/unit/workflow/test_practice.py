"""The rules of practice, through the exchange."""

import itertools
import os
import random
from concurrent.futures import Future
from datetime import timedelta

import pytest

from autograder.formats.dates import now
from autograder.formats.folder import open_within
from autograder.model.detail import Detail
from autograder.model.errors import Refusal
from autograder.model.result import Graded, Result, Status
from autograder.scoring.worker import Worker
from autograder.workflow.practice import checker, exchange
from autograder.workflow.practice.channel import Offer
from autograder.workflow.practice.waiting import Queue
from autograder.workflow.practice.watch import Options, watch
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.term.enrolment import set_dropped
from autograder.workflow.term.groups import set_groups
from autograder.workflow.views.history import history_of
from tests.crashes import Crash, crashing_at
from tests.practice import Submission, Watching, outcomes
from tests.staff import ALSO_RIGHT, LATE_POLICY, RIGHT, WRONG, RememberingPool, Staff, at, work


class Class(Staff):
    def __init__(self, root, settings="", has_roster=True):
        super().__init__(root, f"c.Exchange.root = {str(root / 'exchange')!r}\nc.Practice.tries = 2\n{settings}")
        (root / "exchange/plain/inbound").mkdir(parents=True)
        if has_roster:
            self.roster()

    def submit(self, student, code=RIGHT, **options):
        content = code if isinstance(code, bytes) else work(code)
        return Submission(self.root / "exchange/plain", "hw", student, content, **options)

    def practise(self, watching, student, code=RIGHT, **options):
        submission = self.submit(student, code, **options)
        watching.settle(2)
        return submission.page


@pytest.fixture
def staff(tmp_path):
    return Class(tmp_path / "course")


def test_tries_are_counted_and_only_new_readable_work_uses_one(staff):
    watching = Watching(staff)
    page = staff.practise(watching, "ann", WRONG)
    assert "It is not your grade" in page
    assert "It used Try 1 Tries left 1" in page
    assert "A test failed with AssertionError" in page
    assert "/ 8" not in page
    assert "could not be read" in staff.practise(watching, "ann", b"no notebook")
    assert "It used Try 2 Tries left 0" in staff.practise(watching, "ann")
    page = staff.practise(watching, "ann", ALSO_RIGHT)
    assert "no practice tries left" in page
    assert "pass their checks" not in page
    page = staff.practise(Watching(staff), "ann", WRONG)
    assert "same as those of try 1" in page
    assert "A test failed" in page
    assert outcomes(staff) == ["tried", "unreadable", "tried", "no tries left", "repeated"]
    assert sum("used practice try" in event.what for event in history_of(staff.record, "ann").events) == 2
    assert staff.finals() == {"ann": "missing", "bob": "missing"}


def test_final_feedback_replaces_a_practice_page_and_is_never_replaced(staff):
    watching, first = Watching(staff), staff.submit("ann")
    watching.settle()
    second = staff.submit("bob")
    watching.settle(1)  # his run is under way
    staff.collect_exchange()
    assert staff.graded() == {"ann": 8, "bob": 8}
    return_feedback(staff.record, "hw")
    watching.settle()
    for submission in (first, second):
        assert "Feedback for" in submission.page
        assert "Practice" not in submission.page


def test_practice_ends_at_each_students_own_deadline_whatever_a_folder_is_named(staff):
    staff.due(at(1))
    staff.due(now() + timedelta(days=1), "bob")
    watching = Watching(staff)
    assert "Practice has ended" in staff.practise(watching, "ann")
    assert "Practice has ended" in staff.practise(watching, "ann", time=at(1, 9))
    assert "Try 1" in staff.practise(watching, "bob")
    staff.configure("c.Practice.after_deadline = True")
    assert "Try 1" in staff.practise(Watching(staff), "ann")


def test_a_group_shares_its_tries_and_only_its_latest_submission_is_checked(staff):
    record = staff.record
    set_groups(record, "hw", {record.find("ann"): "pair", record.find("bob"): "pair"})
    watching = Watching(staff)
    earlier = [staff.submit("ann", WRONG) for _ in range(3)]
    assert "Try 1 Tries left 1" in staff.practise(watching, "bob")
    assert all("A later submission took the place" in each.page for each in earlier)
    assert "Try 2 Tries left 0" in staff.practise(watching, "ann", WRONG)
    assert "no practice tries left" in staff.practise(watching, "bob", ALSO_RIGHT)


def test_bad_entries_are_named_once_and_stop_nobody(staff, monkeypatch):
    monkeypatch.setattr(exchange, "PAUSE_SECONDS", 0)
    inbound, half = staff.root / "exchange/plain/inbound", staff.submit("bob", is_whole=False)
    (inbound / "ann+hw+no time").mkdir()
    (inbound / os.fsdecode(b"\xff+hw+\xfe")).mkdir()
    os.mkfifo(inbound / f"ann+hw+{at(1)}")
    (inbound / f"ann+hw+{at(2)}").symlink_to(half.folder)
    (staff.submit("ann").folder / "hw.ipynb").unlink()
    watching, stranger = Watching(staff), staff.submit("cy")
    assert "Try 1" in staff.practise(watching, "ann")
    assert watching.settle(1).count("It gets no practice page") == 5
    assert "cy: This login is not on the roster" in watching.settle(0)
    assert half.page == stranger.page == ""
    half.finish()
    staff.roster("id,name\ncy,Cy Poe\n")
    watching.settle(2)
    assert "Try 1" in half.page
    assert "Try 1" in stranger.page


class FailingPool(RememberingPool):
    def submit(self, method, assignment, *files):
        if method is not Worker.grade:
            return super().submit(method, assignment)
        future = Future()
        future.set_result(Graded(Result(Status.ERROR, "A check broke at `assert x == 42`.")))
        return future


def test_a_fault_of_ours_uses_no_try_and_only_staff_read_its_cause(staff):
    watching = Watching(staff, FailingPool())
    page = staff.practise(watching, "ann")
    assert "It used No try Tries left 2" in page
    assert "x == 42" not in page
    assert "x == 42" in watching.settle(0)
    assert "Try 1" in staff.practise(Watching(staff), "ann")


def test_runs_without_findings_are_free_only_three_times_until_staff_change_something(staff, monkeypatch):
    """A hold says that the work loses points, and a better second copy says which of the two is right."""
    watching, held = Watching(staff), "import no_such_package; return no_such_package.double(v)"
    assert "It used No try" in staff.practise(watching, "ann", b"no notebook")
    two_copies = staff.submit("ann", WRONG)
    (two_copies.folder / "old.ipynb").write_bytes(work(RIGHT))
    watching.settle(2)
    assert "old.ipynb earns more" in two_copies.page
    pages = [staff.practise(watching, "ann", held) for _ in range(5)]
    assert "It used No try Tries left 2" in pages[1]
    assert "It used A try Tries left 1" in pages[2]
    assert "no practice tries left" in pages[4]
    monkeypatch.setattr(checker, "installed_packages", lambda: ["no_such_package-1.0"])
    assert "It used Try 1 Tries left 1" in staff.practise(Watching(staff), "ann")


@pytest.mark.long
def test_a_held_student_reads_that_their_edition_is_another(staff):
    (staff.root / "source/hw/edition.py").write_text("SEED = 0")
    watching, submission = Watching(staff), staff.submit("ann", WRONG)
    (submission.folder / "edition.py").write_text("SEED = 1")
    watching.settle(2)
    assert "the edition.py that was handed in differs" in submission.page


def test_the_same_files_cannot_run_in_vain_for_ever_once_the_tries_are_spent(staff, monkeypatch):
    staff.practise(Watching(staff, tries=1), "ann")
    monkeypatch.setattr(checker, "installed_packages", list)
    watching = Watching(staff, FailingPool(), tries=1)
    for _ in range(4):
        staff.practise(watching, "ann")
    assert outcomes(staff) == ["tried", "fault", "fault", "fault", "no tries left"]


def test_one_upload_that_is_run_for_each_member_of_a_group_counts_once(staff):
    record = staff.record
    set_groups(record, "hw", {record.find("ann"): "pair", record.find("bob"): "pair"})
    watching = Watching(staff, FailingPool())
    pages = [staff.practise(watching, member, code) for code in "abcd" for member in ("ann", "bob")]
    assert "It used No try Tries left 2" in pages[5]
    assert "It used A try Tries left 1" in pages[6]
    assert "It used No try Tries left 1" in pages[7]


@pytest.mark.long
def test_a_dropped_student_is_told_so_and_the_detail_can_be_chosen(staff):
    set_dropped(staff.record, staff.record.find("bob"), True)
    watching = Watching(staff, show=Detail.VERDICTS, tries=5)
    assert "not listed in this class" in staff.practise(watching, "bob")
    page = staff.practise(watching, "ann", WRONG)
    assert "Tries left 4" in page
    assert "Not right yet" in page
    assert "AssertionError" not in page
    assert "8 / 8" in staff.practise(Watching(staff, show=Detail.POINTS), "ann")


@pytest.mark.long
def test_a_crash_at_any_write_uses_one_try_and_loses_no_page(tmp_path):
    for point in itertools.count(1):
        staff = Class(tmp_path / str(point))
        replaced, latest, watching = staff.submit("ann", WRONG), staff.submit("ann"), Watching(staff)
        try:
            with crashing_at(point):
                watching.settle(3)
            break
        except Crash:
            Watching(staff).settle()
        assert outcomes(staff) == ["replaced", "tried"]
        assert "A later submission" in replaced.page
        assert "Try 1 Tries left 1" in latest.page
    assert point > 10


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_a_watched_class_earns_what_an_unwatched_one_does(tmp_path, seed):
    def finals(is_watched):
        staff, chance = Class(tmp_path / str(is_watched), LATE_POLICY, has_roster=seed % 2), random.Random(seed)
        staff.due(at(3))
        staff.configure("c.Practice.after_deadline = True")
        for day in range(1, 8):
            code = chance.choice([RIGHT, ALSO_RIGHT, WRONG, b"no notebook"])
            staff.submit(chance.choice(["ann", "bob"]), code, time=at(day))
            if is_watched:
                Watching(staff).settle()
            if chance.random() < 0.3:
                staff.collect_exchange()
                staff.grade()
        assert len(outcomes(staff)) == (7 if is_watched else 0)
        staff.roster()
        staff.collect_exchange()
        return staff.graded(), {id: each.handed_in for id, each in staff.standings().items()}

    assert finals(True) == finals(False)


def test_a_second_watch_declines(staff):
    claim = staff.record.locks.claim("watching hw")
    with pytest.raises(Refusal, match="Another `autograder watch` is running"):
        watch(staff.record, "hw", Options(), print, print)
    claim.release()


@pytest.mark.parametrize("line", ["tries = 0", "tries = 1.5", "show = 'all'", "trys = 3"])
def test_a_wrong_setting_is_refused(tmp_path, line):
    with pytest.raises(Refusal, match=r"c\.Practice\."):
        Staff(tmp_path, f"c.Practice.{line}")


@pytest.mark.parametrize("seed", range(20))
def test_the_queue_serves_each_waiting_team_once_in_the_order_of_their_coming(seed):
    chance, queue = random.Random(seed), Queue()
    keys = chance.choices("abcdefg", weights=[20, 1, 1, 1, 1, 1, 1], k=60)
    offers = [Offer(str(n), key, frozenset(key), at(1), at(1) + timedelta(seconds=n), "") for n, key in enumerate(keys)]
    queue.add(chance.sample(offers, len(offers)))
    turns = queue.take(2, busy={"b"}) + queue.take(99, busy={"b"})
    assert [turn[0].key for turn in turns] == [key for key in dict.fromkeys(keys) if key != "b"]
    for turn in turns + queue.take(99, busy=()):
        assert turn == [offer for offer in offers if offer.key == turn[0].key]
    assert queue.take(99, busy=()) == []


def test_a_link_or_a_pipe_that_is_swapped_into_a_submission_is_never_opened(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source/answer").write_text("b")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/folder").symlink_to(tmp_path / "source")
    (tmp_path / "own/file").symlink_to(tmp_path / "source/answer")
    os.mkfifo(tmp_path / "own/pipe")
    for name in ("folder/answer", "file", "pipe"):
        with pytest.raises(OSError):
            open_within(tmp_path / "own", name)
    with open_within(tmp_path, "source/answer") as file:
        assert file.read() == b"b"
