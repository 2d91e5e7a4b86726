"""Formgrader on a server that knows its user's name, and that starts in a home folder with two courses."""

import pytest
import requests

from tests import notebooks as nb
from tests.courses import STOCK_LINE, Course
from tests.formgrader.server import TOKEN, formgrader
from tests.staff import Staff, at, blackboard, work

LOG_IN = """
from jupyter_server.auth.identity import PasswordIdentityProvider, User

class Hub(PasswordIdentityProvider):
    def generate_anonymous_user(self, handler):
        return User("maria")

c.ServerApp.identity_provider_class = Hub
"""
MEDIA = [{"Accept": "image/avif,*/*"}, {"Sec-Fetch-Dest": "video"}, {"Range": "bytes=0-"}]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def courses(home):
    courses = {name: Staff(home / name) for name in ("one", "two")}
    planted = f"open('{home}/ran', 'w')".encode()
    for staff in courses.values():
        settings = staff.root / "nbgrader_config.py"
        settings.write_text(settings.read_text().replace(STOCK_LINE, ""))
        staff.roster()
        staff.collect({blackboard("ann", at(9)): work(why="So."), blackboard("ann", at(9), settings.name): planted})
        staff.grade()
    return courses


@pytest.fixture(scope="module")
def server(home, courses):
    nb.write(home / "log_in.py", LOG_IN.encode())
    with formgrader(Course(home, "hw"), "jupyter-server", f"--config={home}/log_in.py") as running:
        yield running


def status(server, path, headers):
    headers = headers | {"Authorization": f"token {TOKEN}"}
    return requests.get(f"{server.address}/{path}", headers=headers, allow_redirects=False).status_code


def mark(server, score):
    [notebook] = server.get("student_notebook_submissions/ann/hw")
    [grade] = (row for row in server.get(f"grades?submission_id={notebook['id']}") if row["name"] == "why")
    return server.send("PUT", f"api/grade/{grade['id']}", {"manual_score": score})


def test_no_students_folder_is_opened_as_a_course_while_none_of_ours_is_open(home, server):
    assert status(server, "formgrader", {}) == 302
    for folder in ("one/submitted/ann/hw", "two/autograded/ann/hw", home.parent):
        assert status(server, f"formgrader?path={folder}", {}) == 409
    assert not (home / "ran").exists()


@pytest.mark.parametrize("headers", MEDIA)
def test_a_picture_can_neither_log_out_nor_change_the_course(server, headers):
    assert [status(server, path, headers) for path in ("logout", "formgrader?path=one")] == [403, 409]
    assert [status(server, path, {}) for path in ("logout", "formgrader?path=one")] == [200, 302]


def test_a_mark_goes_to_the_open_course_under_the_tas_name(server, courses):
    for name, score in {"one": 1, "two": 2}.items():
        assert server.send("GET", f"?path={name}").ok and mark(server, score).ok
    standings = [staff.standings()["ann"] for staff in courses.values()]
    assert [(each.total, each.scores[-1].marker) for each in standings] == [(9, "maria"), (10, "maria")]


def test_a_save_that_fails_does_not_stop_the_next(server, courses):
    assert server.send("GET", "?path=one").ok
    assert not mark(server, "many").ok
    assert mark(server, 0.5).ok and courses["one"].standings()["ann"].total == 8.5
