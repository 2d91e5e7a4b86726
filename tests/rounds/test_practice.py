"""Practice with real workers, and the real command between separate accounts."""

import contextlib
import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from autograder.grade.pool import LocalPool
from tests import looping
from tests import notebooks as nb
from tests.courses import Course
from tests.machines import open_up_python
from tests.practice import Submission, Watching, text_of
from tests.staff import Staff

MISSING_PACKAGE = "import no_such_package\nno_such_package.start()"


def until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def hand_in(course, student, book):
    return Submission(course.root / "exchange/descent", course.assignment, student, book)


@contextlib.contextmanager
def checking(course):
    """Yields a function from a notebook to all that its page could show."""
    with contextlib.closing(LocalPool(1)) as pool:
        checker = Watching(Staff(course.root, create=False), pool, course.assignment).checker

        def check(book, **others):
            files = {f"{name}.ipynb": json.dumps(each).encode() for name, each in ({"hw": book} | others).items()}
            return checker.for_the_student(checker.start(files).result().result, files)

        yield check


def test_nothing_that_a_page_can_show_depends_on_a_choice(course):
    """A hold and a better old copy would each tell a right choice from a wrong one, and use no try."""
    right, wrong = 'shift = "b"', 'shift = "a"'
    with checking(course) as check:
        result = check(course.solved(shift=right))
        assert [question.score for question in result.questions] == [3, 5, None, None]
        assert check(course.solved(shift=wrong)) == result
        held = [check(course.solved(shift=f"{choice}\n{MISSING_PACKAGE}")) for choice in (right, wrong)]
        assert held[0] == held[1]
        beside = [check(course.solved(shift=wrong), old=course.solved(shift=each)) for each in (right, 'shift = "c"')]
        assert beside[0] == beside[1]
        result = check(course.solved(mean=MISSING_PACKAGE))
        assert ([each.subject for each in result.obstacles], result.questions) == (["no_such_package"], ())


@pytest.mark.long
def test_hidden_asserts_on_a_variable_are_left_out_with_the_tests_that_need_them(tmp_path):
    def hidden(code):
        return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"

    cells = [
        nb.answer("letter", '### BEGIN SOLUTION\nletter = "b"\n### END SOLUTION'),
        nb.asserts("test_letter", hidden('seven = 7\nassert letter == "b"')),
        nb.function("double", "v", "return 2 * v"),
        nb.asserts("needs_seven", hidden("assert double(seven) == 14")),
        nb.asserts("test_double", hidden("assert double(4) == 8")),
    ]
    course = Course.ordinary(tmp_path, cells, assignment="hw")
    course.run("release", "hw")
    with contextlib.chdir(course.root), checking(course) as check:
        result = check(course.solved())
        assert [question.score for question in result.questions] == [None, None, 1]
        assert check(course.solved(letter='letter = "a"')) == result


@pytest.mark.long
def test_a_students_code_cannot_read_a_file_that_is_kept_back(tmp_path):
    def hidden(code):
        return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"

    cells = [
        nb.function("double", "v", "return 2 * v"),
        nb.asserts("reads", hidden("assert double(4321) == int(open('expected.txt').read())")),
        nb.asserts("visible", "assert double(1) == 2"),
        nb.function("length", "path", "return len(open(path).read())"),
        nb.asserts("passes_on", hidden("assert length('secret.txt') == 6")),
    ]
    course = Course.ordinary(tmp_path, cells, assignment="hw")
    course.source.with_name("expected.txt").write_text("8642")
    course.source.with_name("secret.txt").write_text("hidden")
    spy = "import os\ndef double(v):\n    raise ValueError([name for name in os.listdir() if 'txt' in name])"
    course.run("release", "hw")
    with contextlib.chdir(course.root), checking(course) as check:
        assert [question.score for question in check(course.solved()).questions] == [1, 1, None]
        assert check(course.solved(double=spy)).questions[1].feedback == "A test failed with ValueError: []."


@pytest.mark.long
def test_a_test_that_looks_for_kept_back_files_in_the_kernel_is_not_checked(tmp_path):
    course = Course.ordinary(tmp_path, looping.CELLS, assignment="hw")
    looping.write_cases(course)
    course.run("release", "hw")
    with contextlib.chdir(course.root), checking(course) as check:
        result = check(course.solved(double=looping.WRONG))
        assert [question.score for question in result.questions] == [0, None]


class Running:
    """The real command."""

    def __init__(self, course, log, *options, **as_user):
        self.log = log
        with log.open("w") as file:
            command = ["autograder", "watch", course.assignment, *options]
            as_user = {"env": course.environment()} | as_user
            self.process = subprocess.Popen(command, cwd=course.root, stdout=file, stderr=file, **as_user)

    def says(self, text, times=1):
        until(lambda: self.log.read_text().count(text) >= times or self.process.poll() is not None)
        assert self.log.read_text().count(text) >= times, self.log.read_text()

    def stop(self, how):
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        status = self.process.wait(100)
        until(lambda: not any(map(is_alive, children)))
        assert "Traceback" not in self.log.read_text()
        return status

    def close(self):
        self.process.kill()
        self.process.wait()


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.long
def test_the_command_outlasts_a_loop_a_kill_and_a_broken_source(course, tmp_path):
    course.configure("c.Autograder.cell_seconds = 600\nc.Autograder.notebook_seconds = 600")
    with contextlib.closing(Running(course, tmp_path / "first")) as running:
        running.says("Watching the exchange")
        assert "Another `autograder watch`" in course.run("watch", "hw", expect=2)
        looping = [hand_in(course, "lou", course.solved(mean=f"while {n}: pass")) for n in range(1, 21)]
        ann = hand_in(course, "ann", course.solved())
        assert "Try 1" in until(lambda: ann.page)
        assert "Collected" in course.run("collect", "hw")
        assert course.grade("--student", "ann", expect=None)["ann"]["questions"]["check_mean"]["score"] == 3
        assert looping[-1].page == ""
        running.stop(signal.SIGKILL)

    course.configure("c.Autograder.cell_seconds = 1")
    with contextlib.closing(Running(course, tmp_path / "second")) as running:
        assert "Try 1 Tries left 2" in until(lambda: looping[-1].page)
        assert all("A later submission" in each.page for each in looping[:-1])
        source, same = course.source.read_bytes(), course.solved()
        course.source.write_text("{")
        running.says("Submissions wait")
        again = hand_in(course, "ann", same)
        book = json.loads(source)
        nb.find(book, "check_shift")["metadata"]["tags"] = ["verdict-at-once"]
        nb.write(course.source, book)
        page = until(lambda: again.page)
        assert "It used No try Tries left 2" in page
        assert page.count("✓") == ann.page.count("✓") + 1
        assert running.stop(signal.SIGINT) == 0


@pytest.mark.long
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_staff_and_students_with_accounts_of_their_own(template):
    """Three accounts that the system already has play the parts."""
    accounts = [each for each in pwd.getpwall() if each.pw_uid and each.pw_name.isalpha()][:3]
    tess, ann, bob = (each.pw_name for each in accounts)
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        root = Path(scratch)
        root.chmod(0o755)
        (root / "exchange").mkdir()
        (root / "exchange").chmod(0o777)
        shared = f"c.CourseDirectory.course_id = 'descent'\nc.Exchange.root = '{root}/exchange'\n"
        course = template.copy(root / tess)
        course.configure(shared)
        (course.root / "class.csv").write_text(f"id,name\n{ann},Ann Lee\n{bob},Bob Ray\n")
        for name in (ann, bob):
            nb.write(root / name / "nbgrader_config.py", f"c = get_config()\n{shared}".encode())
        for name in (tess, ann, bob):
            for path in [root / name, *(root / name).rglob("*")]:
                shutil.chown(path, name)
            (root / name).chmod(0o700)

        def as_user(name, umask=0o022):
            account = pwd.getpwnam(name)

            def become():
                open_up_python()
                os.setgroups([])
                os.setgid(account.pw_gid)
                os.setuid(account.pw_uid)
                os.umask(umask)

            own = {"HOME": str(root / name), "USER": name, "LOGNAME": name, "JUPYTER_DATA_DIR": f"{root}/{name}/.data"}
            return {"env": course.environment() | own, "preexec_fn": become}

        def do(name, *command, umask=0o022, **options):
            return course.execute(*command, cwd=root / name, **as_user(name, umask), **options)

        def fetched(name):
            do(name, "nbgrader", "fetch_feedback", "hw")
            return [text_of(page.read_bytes()) for page in sorted((root / name).glob("hw/feedback/*/hw.html"))]

        do(tess, "autograder", "roster", "class.csv")
        do(tess, "autograder", "release", "hw")
        for name in (ann, bob):
            do(name, "nbgrader", "fetch_assignment", "hw")
            nb.write(root / name / "hw/hw.ipynb", course.solved(why=""))
        with contextlib.closing(Running(course, root / "log", **as_user(tess, umask=0o077))) as running:
            running.says("Watching the exchange")
            do(bob, "nbgrader", "submit", "hw", "--student", ann)
            running.says(f"the account {bob} handed it in")
            do(ann, "nbgrader", "submit", "hw", umask=0o077)
            running.says("used practice try")
            [page] = until(lambda: fetched(ann))
            assert "For Ann Lee Try 1" in page
            assert "Tries left 2" in page
            assert fetched(bob) == []
            for closed in ("exchange/descent/feedback", "exchange/descent/inbound", tess):
                assert "Permission denied" in do(bob, "ls", root / closed, expect=2).stderr
            assert running.stop(signal.SIGTERM) == 0
        for step in ("collect", "grade", "feedback"):
            do(tess, "autograder", step, "hw", expect=None)
        [page] = fetched(ann)
        assert "Feedback for Ann Lee" in page
