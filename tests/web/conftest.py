import contextlib

import pytest

from tests.staff import Staff
from tests.web.app import App, Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    return Server(tmp_path_factory.mktemp("server"))


@pytest.fixture
def staff(tmp_path):
    return Staff(tmp_path / "course")


@pytest.fixture
def app(server, staff, request):
    """The app on the course of `staff`. No script in its pages may fail, or load anything from elsewhere."""
    with contextlib.closing(App(server, staff.root, lambda: request.getfixturevalue("browser"))) as opened:
        yield opened
    assert not opened.errors
