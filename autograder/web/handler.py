"""Handles every request to the app. It admits only users who are logged in, and runs their route in a thread."""

import asyncio
from typing import Any
from urllib.parse import unquote

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from autograder.internals.jupyter_server import is_anonymous
from autograder.model.errors import Refusal, explained
from autograder.record.record import current_user
from autograder.web.rendering import screen
from autograder.web.routes import ROUTES, File, Html, Reply
from autograder.web.visit import Visit
from autograder.web.wording import in_app_words

PREFIX = "autograder"
NAME_COOKIE = "autograder-name"
LONGEST_NAME = 60
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)


class Handler(JupyterHandler):
    auth_resource = "autograder"

    @property
    def content_security_policy(self) -> str:
        return POLICY

    def check_xsrf_cookie(self) -> None:
        """JupyterHub wants the XSRF token even with the GET of a module script, to which a browser cannot add it.

        Our scripts hold nothing of the course, and they still need the log-in.
        """
        static = url_path_join(self.base_url, PREFIX, "static/")
        if not (self.request.method == "GET" and self.request.path.startswith(static)):
            super().check_xsrf_cookie()

    @web.authenticated
    @authorized
    async def get(self, name: str | None) -> None:
        if name is None:  # without the slash, a browser would not send the cookie with its user's name
            self.redirect(f"{self.request.path}/?{self.request.query}".rstrip("?"))
        else:
            await self._answer("GET", name)

    @web.authenticated
    @authorized
    async def post(self, name: str | None) -> None:
        await self._answer("POST", name or "")

    def visit(self) -> Visit:
        """Describe this request for a screen. Jupyter's own token names no user, so there the browser gives a name."""
        is_name_fixed = not is_anonymous(self.identity_provider, self.current_user)
        typed = " ".join(unquote(self.get_cookie(NAME_COOKIE) or "").split())[:LONGEST_NAME]
        return Visit(
            site=self.settings["autograder_site"],
            user=self.current_user.username if is_name_fixed else typed or current_user(),
            is_name_fixed=is_name_fixed,
            base=url_path_join(self.base_url, PREFIX, "/"),
            xsrf=self.xsrf_token.decode(),
            parameters={name: self.get_arguments(name) for name in self.request.arguments},
            body=self.request.body,
        )

    async def _answer(self, method: str, name: str) -> None:
        visit = self.visit()
        try:
            if (method, name) not in ROUTES:
                self._fail(visit, 404, "There is no such page.")
            else:
                self._send(await asyncio.to_thread(ROUTES[method, name], visit))
        except Refusal as refusal:
            self._fail(visit, 409, str(refusal))
        except Exception as error:
            self.log.exception("%s %s failed", method, name)
            self._fail(visit, 500, explained(error))

    def _fail(self, visit: Visit, status: int, message: str) -> None:
        self.set_status(status)
        message = in_app_words(message)
        wants_page = "text/html" in self.request.headers.get("Accept", "")
        assignment = visit.text("assignment")  # for its tabs, by which the user can go on
        page = screen(visit, "failure.html", message=message, assignment=assignment) if wants_page else None
        self._send(page or {"error": message})

    def _send(self, reply: Reply) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        content: Any
        if isinstance(reply, Html):
            content = reply.content
        elif isinstance(reply, File):
            content = reply.content
            self.set_header("Content-Type", reply.media_type)
            if reply.save_as:
                self.set_attachment_header(reply.save_as)
        else:
            content = msgspec.json.encode(reply)
            self.set_header("Content-Type", "application/json")
        self.finish(content)
