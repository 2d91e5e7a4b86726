"""Requests to an LMS, and where its token may go."""

import logging
import os
import traceback

import pytest

from autograder.formats import tokens
from autograder.formats.folder import Allowance
from autograder.lms.remote.base import LmsError, RemoteFile, Unreachable
from autograder.lms.remote.canvas import CanvasApi
from autograder.lms.remote.http import Http
from autograder.model.errors import Refusal, Unreadable
from autograder.model.limits import MB, Limits
from tests.remote.canvas_server import TOKEN
from tests.staff import Staff

COURSE = "api/v1/courses/1"


@pytest.fixture
def http(canvas):
    pauses = []
    opened = Http(canvas.api.address, TOKEN, pauses.append)
    opened.pauses = pauses
    yield opened
    opened.close()


def test_a_list_is_whole_after_throttling_faults_and_a_timeout(canvas, http):
    canvas.api.fail("sections", (429, b"", {"Retry-After": "7"}))
    canvas.api.fail("sections", (403, b"403 Forbidden (Rate Limit Exceeded)", {}))
    canvas.api.fail("users", (502, b"", {}))
    canvas.api.fail("page=2", "stall")
    http.silent_seconds = 0.2
    students = CanvasApi(http, "1").students()
    assert [(each.id, each.name, each.section) for each in students][::2] == [("ann", "Ann Lee", "Lab A"), ("cy", "Cy Lee", "Lab A")]  # fmt: skip
    assert http.pauses[0] == 7


def test_retries_end_and_a_write_that_adds_is_repeated_only_when_throttled(canvas, http):
    canvas.api.fail("GET", (503, b"", {}), times=3)
    with pytest.raises(Unreachable, match="error 503"):
        http.request("GET", COURSE)
    canvas.api.fail("PUT", (429, b"", {}))
    canvas.api.fail("PUT", "hang up")
    with pytest.raises(LmsError, match="broke off"):
        http.request("PUT", COURSE, is_repeatable=False)
    assert (canvas.api.count("GET"), canvas.api.count("PUT")) == (3, 2)


def test_the_token_follows_no_link_or_redirect_to_another_server(canvas, http):
    canvas.api.fail("sections", (200, [], {"Link": f'<{canvas.store.address}/1>; rel="next"'}))
    with pytest.raises(LmsError, match="links to another host"):
        CanvasApi(http, "1").students()
    canvas.api.fail("GET", (302, b"", {"Location": f"{canvas.store.address}/1?access_token={TOKEN}"}))
    with pytest.raises(LmsError, match="It was not sent"):
        http.request("GET", COURSE)
    canvas.api.fail("POST", (307, b"", {"Location": f"{canvas.store.address}/1"}))
    with pytest.raises(LmsError, match="has moved"):
        http.request("POST", COURSE, token_field="wstoken")
    assert canvas.store.requests == []


def test_the_token_is_in_no_error_or_log_even_if_the_server_repeats_it(canvas, http, caplog):
    caplog.set_level(logging.DEBUG)
    canvas.api.fail("GET", (400, {"error": f"{TOKEN} is bad"}, {}))
    with pytest.raises(LmsError, match=r"\[token\] is bad") as caught:
        http.request("GET", COURSE)
    assert TOKEN not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_plain_http_is_refused_before_any_request():
    with pytest.raises(LmsError, match="must begin with https"):
        Http("http://canvas.invalid", TOKEN)


@pytest.mark.parametrize("stated", [0, 2 * MB])
def test_a_download_stops_at_the_limit_whatever_size_is_stated(canvas, http, stated):
    canvas.files[1] = "big", bytes(2 * MB)
    with pytest.raises(Unreadable, match="larger than 1 MB"):
        http.download(RemoteFile("big", "files/1/download", stated), Allowance(Limits(submission_mb=1)))


def test_a_token_is_for_one_address_and_its_file_is_private(tmp_path, monkeypatch):
    course = Staff(tmp_path / "course").course
    tokens.save_token("https://a.invalid", "first", course.root)
    monkeypatch.setenv(tokens.VARIABLE, "https://b.invalid second")
    assert [tokens.find_token(f"https://{host}.invalid", course.root) for host in "abc"] == ["first", "second", ""]
    assert tokens.VARIABLE not in os.environ
    assert str(tokens.token_file()) in course.secrets()
    tokens.token_file().chmod(0o640)
    with pytest.raises(Refusal, match="chmod 600"):
        tokens.find_token("https://a.invalid", course.root)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(course.root))
    with pytest.raises(Refusal, match="lies within the course"):
        tokens.save_token("https://a.invalid", "first", course.root)
