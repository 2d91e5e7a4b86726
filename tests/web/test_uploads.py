"""Where an uploaded file lies, who may send one, and when it goes."""

import os
import socket
import tempfile
from urllib.parse import urlsplit

import pytest
import requests

from autograder.web.uploads import PREFIX
from tests.servers import wait_for
from tests.web.app import TOKEN


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


def begin_upload(app, size, token=TOKEN):
    """A connection that has announced a file, and sent nothing of it."""
    address = urlsplit(app.base)
    connection = socket.create_connection((address.hostname, address.port), timeout=30)
    head = f"Host: {address.netloc}\r\nAuthorization: token {token}\r\nContent-Length: {size}\r\n"
    connection.sendall(f"POST {address.path}upload?name=big.zip HTTP/1.1\r\n{head}\r\n".encode())
    return connection


def test_a_file_lies_in_a_private_folder_until_it_is_used(app, staff, temporary):
    id = app.request("POST", f"{app.base}upload?name=../../class.csv", data=b"id\nann\n").json()["id"]
    [path] = temporary.glob("*/*")
    assert (path.name, path.read_bytes(), path.parent.stat().st_mode & 0o777) == ("class.csv", b"id\nann\n", 0o700)
    assert str(path).startswith(staff.course.secrets())
    assert "error" not in app.post("roster", file=id) and not any(temporary.iterdir())
    assert "no longer on the server" in app.post("roster", file=id)["error"]


def test_the_token_and_the_size_are_checked_before_the_first_byte(app, staff, temporary):
    staff.configure("c.Autograder.download_mb = 1")
    with begin_upload(app, 100, "wrong") as connection:
        assert b" 403 " in connection.recv(20)
    with begin_upload(app, 2_000_000) as connection:
        assert b"may be 1 MB at most" in connection.makefile("rb").read()
    session = requests.Session()  # another site's form has the cookie, but not the XSRF token
    assert session.get(app.url("job", token=TOKEN)).ok
    assert session.post(f"{app.base}upload", data=b"x").status_code == 403
    assert not any(temporary.iterdir())


def test_a_file_is_written_as_it_comes_and_goes_if_it_breaks_off(app, temporary):
    with begin_upload(app, 200_000_000) as connection:  # more than Tornado takes by default
        connection.sendall(bytes(1_000_000))
        wait_for(lambda: [path.stat().st_size for path in temporary.glob("*/big.zip")] == [1_000_000])
    wait_for(lambda: not any(temporary.iterdir()))


def test_what_a_killed_server_left_is_removed_after_a_day(app, temporary):
    old, recent = temporary / f"{PREFIX}old", temporary / f"{PREFIX}recent"
    for folder in (old, recent):
        folder.mkdir()
    os.utime(old, (1, 1))
    assert app.request("POST", f"{app.base}upload", data=b"x").ok
    assert recent.exists() and not old.exists()
