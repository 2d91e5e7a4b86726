"""Under whose name a change is recorded: one that the TA types, or the one that the server's log-in gives."""

import pytest
import requests
from jupyter_server.auth.identity import IdentityProvider, PasswordIdentityProvider, User
from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from autograder.web.routes import ROUTES
from tests.web.app import TOKEN

HASHED = "0123456789abcdef" * 2  # a hub's name may look like one that Jupyter makes up


class Hub(IdentityProvider):
    """Like JupyterHub's, it lets in the staff alone, and wants the XSRF token with all but a page's own GET."""

    def get_user(self, handler):
        name = handler.request.headers.get("Hub-User")
        if handler.request.headers.get("Sec-Fetch-Mode") == "cors":
            try:
                handler.check_xsrf_cookie()
            except web.HTTPError:
                return None
        return User(name) if name in ("maria", HASHED) else None


class CampusPassword(PasswordIdentityProvider):
    """A site's own class, which still cannot tell who holds the token."""


@pytest.fixture(autouse=True)
def who(monkeypatch):
    monkeypatch.setitem(ROUTES, ("GET", "who"), lambda visit: {"is": [visit.record.user, visit.is_name_fixed]})


@pytest.fixture
def hub(server, monkeypatch):
    monkeypatch.setitem(server.settings, "identity_provider", Hub())
    monkeypatch.setattr(JupyterHandler, "check_xsrf_cookie", web.RequestHandler.check_xsrf_cookie)


def get(app, name, user, **headers):
    cookies = {"autograder-name": "tess"}
    return requests.get(app.url(name), headers={"Hub-User": user} | headers, cookies=cookies, allow_redirects=False)


def test_behind_a_token_each_browser_gives_a_name(app, server, monkeypatch):
    assert app.request("GET", app.url("who"), "Zoë  Li").json() == {"is": ["Zoë Li", False]}
    monkeypatch.setitem(server.settings, "identity_provider", CampusPassword(token=TOKEN))
    assert app.request("GET", app.url("who"), "Omar").json() == {"is": ["Omar", False]}


@pytest.mark.parametrize("name", ["maria", HASHED])
def test_on_a_hub_a_ta_cannot_choose_another_name(app, hub, name):
    assert get(app, "who", name).json() == {"is": [name, True]}


def test_a_student_of_the_hub_gets_nothing(app, hub):
    assert [get(app, name, "sam").status_code for name in ("who", "static/app.js")] == [302, 302]


def test_on_a_hub_only_our_scripts_are_fetched_without_the_xsrf_token(app, hub):
    as_module = {"Sec-Fetch-Mode": "cors"}
    assert [get(app, name, "maria", **as_module).status_code for name in ("static/app.js", "who")] == [200, 302]
