"""The staff app in a real Jupyter server on loopback, within this process."""

import asyncio
import threading
from urllib.parse import quote, urlencode

import requests
from bs4 import BeautifulSoup
from jupyter_server.serverapp import ServerApp
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from autograder.web import extension
from autograder.web.site import Site
from tests.servers import wait_for
from tests.staff import RememberingPool

TOKEN = "a-token-for-tests"


class Server:
    """One server for all tests, which is shown one course after another."""

    def __init__(self, folder):
        [socket] = bind_sockets(0, "127.0.0.1")
        self.base = f"http://127.0.0.1:{socket.getsockname()[1]}/user/x/autograder/"
        ready = threading.Event()
        threading.Thread(target=asyncio.run, args=[self._serve(folder, socket, ready)], daemon=True).start()
        assert ready.wait(120)

    async def _serve(self, folder, socket, ready):
        server = ServerApp(root_dir=str(folder), base_url="/user/x/", log_level="ERROR", terminals_enabled=False)
        server.config.IdentityProvider.token = TOKEN
        server.cookie_secret = b"a secret for tests"
        for step in ("configurables", "components", "event_logger", "webapp"):
            getattr(server, f"init_{step}")()
        extension.add_app(server, folder)
        self.settings = server.web_app.settings
        HTTPServer(server.web_app).add_socket(socket)
        ready.set()
        await asyncio.Event().wait()


class App:
    """The app on one course. `get`, `post` and `send` add the assignment "hw", and act as the user "tess"."""

    def __init__(self, server, root, browser=None):
        self.base, self._browser, self._pages = server.base, browser, []
        self.site = server.settings["autograder_site"] = Site(root)
        self.site.make_pool = RememberingPool
        self.errors = []  # of the scripts in the pages that `browse` opened

    def url(self, name, **parameters):
        return f"{self.base}{name}?{urlencode({'assignment': 'hw'} | parameters, doseq=True)}"

    def request(self, method, url, user="tess", **options):
        own = {"headers": {"Authorization": f"token {TOKEN}"}, "cookies": {"autograder-name": quote(user)}}
        return requests.request(method, url, timeout=120, **own | options)

    def get(self, name, user="tess", **parameters):
        """A page, parsed."""
        response = self.request("GET", self.url(name, **parameters), user)
        assert response.ok, response.text
        return BeautifulSoup(response.text, "html.parser")

    def post(self, name, user="tess", **fields):
        """Send a form. A refusal comes back as {"error": ...}."""
        return self._reply(self.request("POST", self.url(name), user, data=fields))

    def send(self, name, message, user="tess", **parameters):
        """Send JSON, as the app's scripts do."""
        return self._reply(self.request("POST", self.url(name, **parameters), user, json=message))

    def finished_job(self, assignment="hw"):
        """Wait for the assignment's job, and return its outcome."""
        job = self.site.jobs.latest[assignment]
        wait_for(lambda: job.outcome, 300)
        return job.outcome

    def browse(self, name, user="tess", context=None, **parameters):
        """A page in a browser of the user's own. `context` holds Playwright's options, such as color_scheme."""
        page = self._browser().new_context(**{"viewport": {"width": 1360, "height": 860}} | (context or {})).new_page()
        self._pages.append(page)
        page.context.add_cookies([{"name": "autograder-name", "value": quote(user), "url": self.base}])
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on(
            "request", lambda sent: sent.url.startswith((self.base, "data:", "blob:")) or self.errors.append(sent.url)
        )
        page.goto(self.url(name, token=TOKEN, **parameters))
        return page

    def close(self):
        for page in self._pages:
            page.context.close()

    def _reply(self, response):
        assert response.status_code in (200, 409), response.text
        return response.json()
