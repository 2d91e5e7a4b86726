"""`grade` redoes exactly what is stale, and survives being killed."""

import json
import os
import random
import signal
import subprocess
import time

import psutil
import pytest

from tests import notebooks as nb
from tests.courses import SAMPLE_VARIANCE, Course, scores
from tests.files import replace
from tests.rounds.sampling import sampled


def ran(course, **options):
    return [student for student, each in course.grade(**options).items() if each["ran"]]


def mark_by_hand(course, cell, score):
    course.sql(
        "update grade set manual_score = ?, needs_manual_grade = 0 where cell_id in (select id from base_cell where name = ?)",
        score,
        cell,
    )


def test_json_covers_everyone_and_a_bad_submission_has_no_score(course):
    course.submit("ada", course.solved(variance=SAMPLE_VARIANCE))
    course.submit("bob", b"%PDF-1.4")
    before = {path: path.read_bytes() for path in course.root.glob("submitted/*/hw/*")}
    for _ in range(2):
        graded = course.grade(expect=1)
        assert (graded["ada"]["status"], graded["ada"]["score"], graded["ada"]["max_score"]) == ("graded", 5, 12)
        assert graded["ada"]["questions"]["check_variance"]["mistakes"] == ["divides-by-n-minus-1"]
        assert (graded["bob"]["status"], graded["bob"]["score"]) == ("unreadable", None)
    assert {score for (student, _, _), score in course.grades().items() if student == "bob"} == {None}
    assert before == {path: path.read_bytes() for path in course.root.glob("submitted/*/hw/*")}


@pytest.mark.long
def test_only_what_is_stale_is_run(course):
    for student in ("ada", "bob"):
        course.submit(student, course.solved())
    assert ran(course) == ["ada", "bob"]
    book = nb.read(course.source)
    nb.find(book, "mean")["execution_count"] = 7  # the instructor ran and saved the source
    nb.write(course.source, book)
    course.submit("ada", course.solved(), time="2025-01-01 10:00:00")
    assert ran(course) == []
    course.submit("bob", course.solved(variance=SAMPLE_VARIANCE))
    assert ": from 10 to 5" in course.run("grade", "hw")
    for path, old, new in (
        (course.root / "reference/hw/checks.py", "any length", "every length"),
        (course.root / "reference/hw/solution.py", "centre", "middle"),
        (course.source, "centre", "middle"),
    ):
        replace(path, old, new)
        assert "Run `autograder grade hw`" in course.run("export", "hw", expect=2)
        assert ran(course) == ["ada", "bob"]


def test_new_work_never_keeps_an_old_score(course):
    course.submit("ada", course.solved())
    course.submit("bob", course.solved())
    course.grade()
    mark_by_hand(course, "why", 2)
    course.submit("ada", b"")
    assert "ada,,,,not graded,," in course.run("export", "hw", "--output", "-", expect=1)
    assert course.grade(expect=1)["ada"]["score"] is None
    assert not course.folder("autograded", "ada").exists()
    assert course.grades()["ada", "hw", "check_mean"] is None
    course.submit("ada", course.solved())
    assert course.grade()["ada"]["final_score"] == 12


@pytest.mark.long
def test_marks_by_hand_stay_on_unchanged_answers_and_are_flagged_on_changed_ones(course):
    for student in ("ada", "bob", "cy"):
        course.submit(student, course.solved(variance=SAMPLE_VARIANCE))
    course.grade()
    mark_by_hand(course, "why", 2)
    mark_by_hand(course, "check_variance", 4)
    course.submit("ada", course.solved(variance=SAMPLE_VARIANCE, shift="shift = 'a'"))
    course.submit("bob", course.solved(variance=SAMPLE_VARIANCE, why="Because."))
    course.submit("cy", course.solved())
    for options in ((), ("--force",)):
        graded = course.grade(*options, expect=1)
        flagged = {key[::2] for key, flag in course.grades("needs_manual_grade").items() if flag}
        assert flagged == {("bob", "why"), ("cy", "check_variance")}
        assert [graded[student]["final_score"] for student in ("ada", "bob", "cy")] == [9, None, None]
        assert (scores(graded["bob"])["why"], scores(graded["cy"])["check_variance"]) == (None, 5)
        assert course.grades("manual_score")["bob", "hw", "why"] is None
    assert "mark on why of attempt 1: 2" in course.run("history", "bob")


@pytest.mark.long
def test_a_question_added_after_grading_loses_no_mark(course):
    course.submit("ada", course.solved(shift="shift = 'b'\nbonus = 1"))
    course.grade()
    mark_by_hand(course, "why", 1.5)
    book = nb.read(course.source)
    book["cells"].append(nb.asserts("check_bonus", nb.find(book, "check_shift")["source"], 1) | {"id": "bonus"})
    nb.write(course.source, book)
    with (course.root / "reference/hw/checks.py").open("a") as checks:
        checks.write(
            '\n@points(1, cell="check_bonus")\ndef test_bonus(student):\n    """Bonus."""\n    assert student["shift"] == "b"\n'
        )
    course.run("release", "hw")
    assert course.grade()["ada"]["final_score"] == 12.5

    del book["cells"][nb.place(book, "why")]
    nb.write(course.source, book)
    assert "marks or comments given by hand" in course.run("grade", "hw", expect=2)
    assert course.grades("manual_score")["ada", "hw", "why"] == 1.5


def test_a_broken_check_is_nobodys_zero(course):
    course.submit("ada", course.solved())
    course.submit("bob", course.solved(shift="shift = 5"))
    checks = course.root / "reference/hw/checks.py"
    replace(checks, 'student["shift"]', 'student["shift"].lower()')
    graded = course.grade(expect=1)
    assert (graded["ada"]["score"], graded["bob"]["status"], graded["bob"]["score"]) == (10, "grader error", None)
    assert "reference/hw/checks.py:" in graded["bob"]["reason"]
    replace(checks, 'right="b"', 'right="z"')
    assert "does not pass its own checks" in course.run("grade", "hw", expect=2)
    checks.unlink()
    assert "has no check for it" in course.run("grade", "hw", expect=2)
    assert course.grades()["ada", "hw", "check_shift"] == 2


def crowd(course, size=12):
    for number in range(size):
        answers = [{}, {"variance": SAMPLE_VARIANCE}, {"mean": "", "why": ""}][number % 3]
        course.submit(
            f"s{number}", course.solved(shift=f"shift = 'b'  # {number}", **answers), time="2025-01-05 00:00:00"
        )
    course.submit("empty", b"")


def state(course):
    notebooks = {path.relative_to(course.root): path.read_bytes() for path in course.root.glob("autograded/*/hw/*")}
    penalties = course.sql(
        "select student_id, timestamp, late_submission_penalty from submitted_notebook "
        "join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id order by 1"
    )
    return course.grades("auto_score, manual_score, needs_manual_grade"), penalties, sorted(notebooks)


def start(course, *options):
    command = ["autograder", "grade", "hw", *options]
    return psutil.Popen(
        command, cwd=course.root, env=course.environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


@pytest.mark.parametrize("seed", sampled(range(int(os.environ.get("KILLS", 2))), 0))
def test_grading_again_after_a_kill_ends_as_if_undisturbed(halfway, tmp_path, seed):
    """The kill comes while a worker is surely at work: once the first results are in, or at a moment before."""
    before, expected = halfway
    course, chance = before.copy(tmp_path), random.Random(seed)
    grader = start(course, "--jobs", "1")
    while len(family := grader.children(recursive=True)) < 3 or (
        seed % 2 and not course.folder("autograded", "s10").exists()
    ):
        assert grader.poll() is None, "the grader ended before it could be killed"
        time.sleep(0.01)
    time.sleep(chance.uniform(0, 0.2))
    stop = signal.SIGINT if seed % 4 == 3 else signal.SIGKILL
    grader.send_signal(stop)
    assert grader.wait() in (-stop, 128 + stop)
    _, alive = psutil.wait_procs(family, timeout=20)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert state(course) != expected
    course.grade(expect=1)
    assert state(course) == expected


@pytest.fixture(scope="module")
def halfway(template, tmp_path_factory):
    """A class that is graded and marked, with late resubmissions waiting; and how an undisturbed run ends."""
    course = template.copy(tmp_path_factory.mktemp("halfway"))
    course.configure("c.LatePolicy.percent_per_day = 10")
    course.run("due", "hw", "2025-01-04 12:00")
    for number in range(4):
        why = "First thoughts." if number % 2 else "So that signs cannot cancel."
        course.submit(f"s{number}", course.solved(why=why), time="2025-01-03 00:00:00")
    course.grade()
    mark_by_hand(course, "why", 2)
    crowd(course, 16)
    for student in ("s8", "s9"):  # the last to be graded are slow, so that there is time to interrupt
        course.submit(
            student, course.solved(shift="import time; time.sleep(1.2); shift = 'b'"), time="2025-01-05 00:00:00"
        )
    undisturbed = course.copy(tmp_path_factory.mktemp("undisturbed"))
    undisturbed.grade(expect=1)
    return course, state(undisturbed)


@pytest.mark.long
def test_two_graders_at_once(halfway, tmp_path):
    course = halfway[0].copy(tmp_path)
    assert [grader.wait() for grader in [start(course), start(course, "--jobs", "5")]] == [1, 1]
    assert state(course) == halfway[1]


@pytest.mark.long
@pytest.mark.parametrize("spare_kb", [0, 60, 300])
def test_grading_again_after_a_full_disk(halfway, tmp_path, spare_kb):
    """The course lies on a real, small file system, in a mount namespace of the test's own."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    (disk := tmp_path / "disk").mkdir()
    script = f"""mount -t tmpfs -o size=20m none {disk} && cp -r {halfway[0].root}/. {disk} && cd {disk}
        head -c {spare_kb}k /dev/zero > spare; cat /dev/zero > filler; rm spare
        autograder grade hw; echo "exit $?"; rm filler; autograder grade hw; cp -r . {tmp_path}/after"""
    done = halfway[0].execute("unshare", "-rm", "sh", "-c", script)
    assert "exit 2" in done.stdout and "Traceback" not in done.stderr, done.stdout + done.stderr
    assert state(Course(tmp_path / "after", "hw")) == halfway[1]


@pytest.mark.parametrize(
    "spare_kb", [40, pytest.param(0, marks=pytest.mark.long), pytest.param(100, marks=pytest.mark.long)]
)
def test_collecting_again_after_a_full_disk(course, tmp_path, spare_kb):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    for number in range(12):
        course.submit(f"s{number}", course.blank())
        nb.write(tmp_path / f"mail/s{number}/hw.ipynb", course.solved(why=f"Answer {number}."))
    (disk := tmp_path / "disk").mkdir()
    script = f"""mount -t tmpfs -o size=20m none {disk} && cp -r {course.root}/. {disk} && cd {disk} && autograder status
        head -c {spare_kb}k /dev/zero > spare; cat /dev/zero > filler; rm spare
        autograder collect hw ../mail; echo "exit $?"; rm filler; autograder collect hw ../mail && cp -r . ../after"""
    done = course.execute("unshare", "-rm", "sh", "-c", script)
    assert "exit 2" in done.stdout and "Traceback" not in done.stderr, done.stdout + done.stderr
    for number in range(12):
        folder = tmp_path / f"after/submitted/s{number}"
        assert f"Answer {number}." in (folder / "hw/hw.ipynb").read_text()
        assert len(list(folder.glob(".hw.attempts/[!.]*/hw.ipynb"))) == 2


def test_check_prints_feedback_and_records_nothing(course, tmp_path):
    nb.write(path := tmp_path / "mine.ipynb", course.solved(variance=SAMPLE_VARIANCE))
    before = (course.root / "gradebook.db").read_bytes()
    assert "You divide by n - 1" in course.run("check", path)
    assert json.loads(course.run("check", path, "--json"))["score"] == 5
    assert (course.root / "gradebook.db").read_bytes() == before
    assert not (course.root / "autograded").exists()
