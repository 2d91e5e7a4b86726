"""Who may reach the app, and what it answers when something is wrong."""

import requests

from autograder.web.routes import ROUTES
from tests.web.app import TOKEN


def test_nothing_is_reachable_without_the_token(app):
    assert ("GET", "static/app.js") in ROUTES
    for method, name in [*ROUTES, ("GET", "nothing")]:
        for token in ("", "wrong"):
            response = requests.request(method, app.url(name, token=token), allow_redirects=False, timeout=30)
            assert response.status_code == 403 or "/login?" in response.headers["Location"], name


def test_another_site_cannot_send_a_form_with_the_cookie_of_a_ta(app):
    session = requests.Session()
    assert session.get(app.url("job", token=TOKEN)).ok and session.get(app.url("job")).ok
    assert session.post(app.url("anything")).status_code == 403
    assert session.post(app.url("anything"), headers={"X-XSRFToken": session.cookies["_xsrf"]}).status_code == 404


def test_a_refusal_is_a_page_whose_text_stays_text(app):
    page = app.browse("job", assignment="<img src=x>")
    assert "There is no assignment '<img src=x>'" in page.inner_text("main")
    assert "token" not in page.url
