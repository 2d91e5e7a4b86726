"""`autograder serve`, as a process of its own."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.courses import Course
from tests.servers import wait_for
from tests.staff import CELLS, work

OPEN_TO_ALL = """
c.ServerApp.ip = "0.0.0.0"
c.ServerApp.token = c.IdentityProvider.token = ""
c.ServerApp.allow_origin = "*"
c.ServerApp.allow_remote_access = c.ServerApp.disable_check_xsrf = True
c.ServerApp.jpserver_extensions = {"jupyterlab": True}
"""


class Served:
    def __init__(self, course, *options, **variables):
        self.process = subprocess.Popen(
            ["autograder", "serve", *options],
            cwd=course.root,
            env=course.environment() | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.address = next(line.strip() for line in self.process.stdout if "http://" in line)
        self.port, self.token = urlsplit(self.address).port, self.address.split("token=")[1]

    def request(self, path, method="GET", token=None, headers=None, data=None):
        url = f"http://127.0.0.1:{self.port}{path}"
        own = {"Authorization": f"token {self.token if token is None else token}"}
        return requests.request(method, url, headers=own | (headers or {}), data=data, timeout=60)

    def interrupt(self):
        """Press Ctrl-C. Returns the exit status, and what was printed after the address."""
        self.process.send_signal(signal.SIGINT)
        printed = self.process.stdout.read()
        return self.process.wait(60), printed.strip()

    def close(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Course.ordinary(tmp_path_factory.mktemp("served"), CELLS, assignment="hw")


@pytest.fixture(scope="module")
def served(plain, tmp_path_factory):
    """Started by a user whose own Jupyter is open to all."""
    home = tmp_path_factory.mktemp("home")
    for name in ("jupyter_config.py", "jupyter_server_config.py"):
        (home / name).write_text(OPEN_TO_ALL)
    variables = {"JUPYTER_CONFIG_DIR": str(home), "JUPYTER_TOKEN": "guess"}
    with contextlib.closing(Served(plain, "--no-browser", **variables)) as server:
        yield server


def test_the_users_own_jupyter_settings_do_not_open_it(served):
    listening = [each for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", served.port)]
    job = "/autograder/job?assignment=hw"
    assert served.request(job).json()["is_running"] is False
    for token in ("", "guess"):
        refused = served.request(job, token=token)
        assert refused.status_code == 403 and "Open the whole address" in refused.text
        assert served.request(job, "POST", token).status_code == 403
    assert served.request(job, headers={"Host": "example.org"}).status_code == 403


def test_it_serves_nothing_but_the_app(served):
    others = "api api/contents api/kernels api/terminals api/me files/nbgrader_config.py lab formgrader metrics"
    for path in [*others.split(), "static/style/index.css", "autograder/static/%2e%2e/site.py"]:
        assert served.request(f"/{path}").status_code == 404, path
    assert served.request("/api/kernels", "POST").status_code == 403
    assert served.request("/").url == served.request("/autograder").url == served.address.split("?")[0]


def test_no_file_holds_the_token_or_the_secret_of_the_cookies(served, plain):
    assert not (plain.root / ".jupyter").exists()


@pytest.mark.long
def test_a_second_ta_gets_another_port_and_token_and_a_browser(served, plain, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(
        f'#!/bin/sh\n(echo "$1"; cat "${{1#file://}}") > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/seen'
    )
    browser.chmod(0o755)
    with contextlib.closing(Served(plain, BROWSER=str(browser))) as second:
        assert second.port != served.port
        assert second.request("/autograder/job?assignment=hw").ok
        assert second.request("/autograder/job?assignment=hw", token=served.token).status_code == 403
        wait_for((tmp_path / "seen").exists)
        argument, page = (tmp_path / "seen").read_text().splitlines()
        assert second.token not in argument and second.address in page
        assert second.interrupt() == (
            0,
            "Whoever has this address can change grades, so keep it private. Press Ctrl-C to stop.",
        )


@pytest.mark.long
def test_it_refuses_outside_a_course_and_on_a_port_that_is_taken(plain, tmp_path):
    assert "is not a course" in Course(tmp_path, "").run("serve", expect=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in plain.run("serve", "--port", port, expect=2)


@pytest.mark.long
def test_ctrl_c_while_grading_leaves_nothing_behind_and_the_next_run_goes_on(tmp_path):
    course = Course.ordinary(tmp_path / "course", CELLS, "c.Autograder.cell_seconds = 100", assignment="hw")
    course.submit("ann", work("open('begun', 'w').close(); import time; time.sleep(90)"))
    with tempfile.TemporaryDirectory() as scratch:  # a short path, for the kernels' sockets
        with contextlib.closing(Served(course, "--no-browser", TMPDIR=scratch)) as server:
            assert server.request("/autograder/upload?name=a.zip", "POST", data=b"work").ok
            assert server.request("/autograder/grade?assignment=hw", "POST").ok
            wait_for(lambda: any("begun" in files for _, _, files in os.walk(scratch)))
            family, start = psutil.Process(server.process.pid).children(recursive=True), time.monotonic()
            status, printed = server.interrupt()
            assert status == 0 and printed.endswith("Press Ctrl-C to stop.") and time.monotonic() - start < 30, printed
        wait_for(lambda: not any(map(is_alive, family)) and not any(Path(scratch).iterdir()), 30)
    assert course.sql("select count(*) from autograder_result") == [(0,)]
    course.submit("ann", work())
    assert course.grade()["ann"]["score"] == 8


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
