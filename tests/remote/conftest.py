import contextlib

import pytest

from autograder.formats import tokens
from autograder.lms.remote import http
from tests.remote.canvas_server import TOKEN, Canvas


@pytest.fixture(autouse=True)
def own_tokens_and_no_pauses(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv(tokens.VARIABLE, raising=False)
    monkeypatch.setattr(tokens, "_withdrawn", {})
    monkeypatch.setattr(http, "PAUSES", (0, 0))


@pytest.fixture
def canvas():
    """In no test may the server of the files see the token."""
    with contextlib.closing(Canvas(["ann", "bob", "cy"])) as server:
        yield server
    assert TOKEN not in str(server.store.requests)
