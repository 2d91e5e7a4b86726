"""The record in a real PostgreSQL, which the test starts on loopback."""

import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.term.students import merge, rename
from autograder.workflow.views.history import history_of
from tests.servers import free_port
from tests.staff import LATE_POLICY, WRONG, Staff, at, blackboard, work


@pytest.fixture
def url():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's server")
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=tess", "--encoding=UTF8", "--no-locale")
        run("pg_ctl", "start", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql+psycopg://tess@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "--mode=immediate")


def test_a_week(tmp_path, url):
    staff = Staff(tmp_path, f"{LATE_POLICY}c.CourseDirectory.db_url = {url!r}")
    staff.collect({blackboard("ann", at(3)): work(why="Signs.\0"), blackboard("br", at(1)): work(WRONG)})
    staff.due(at(1))
    staff.grade()
    staff.roster(f"id,name\nann,Ann Lee\nbob,Bob {'Ray' * 60}\n")
    staff.due(at(2), "ann")
    staff.mark(1, "Good\0.")
    merge(staff.record, "br", "bob")
    rename(staff.record, "ann", "alee")

    with staff.record.assignment("hw"):  # an edit in Formgrader waits for our transaction, and is then read in
        editor = threading.Thread(target=staff.formgrader, args=("bob", "test_double", 3))
        editor.start()
    editor.join()

    assert staff.finals() == staff.graded() == {"alee": 8.1, "bob": 3}
    with staff.nbgrader() as book:
        submission = book.find_submission("hw", "alee")
        assert (submission.score, submission.duedate) == (9, at(2))
    assert history_of(staff.record, "ann").events and not (tmp_path / "gradebook.db").exists()


def test_a_server_that_is_down_is_named(tmp_path):
    staff = Staff(tmp_path, f"c.CourseDirectory.db_url = 'postgresql+psycopg://tess@127.0.0.1:{free_port()}/none'")
    with pytest.raises(Refusal, match="server is running"):
        staff.roster()
