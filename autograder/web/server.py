"""The Jupyter server of `autograder serve`: on loopback, behind a new token, and with nothing but the app."""

import asyncio
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from jupyter_server.serverapp import ServerApp
from tornado import web
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from traitlets.config import Config

from autograder.model.errors import Refusal
from autograder.web.extension import add_app

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8750
GRACE_SECONDS = 3  # for the requests that are under way when the server is stopped
NO_TOKEN = "Open the whole address that `autograder serve` has printed, with its token. Each start prints a new one."


class BareServer(ServerApp):
    """Reads none of the user's Jupyter configuration, which could open it up, and has none of Jupyter's services."""

    default_services = ()  # type: ignore[assignment]

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        pass

    def migrate_config(self) -> None:
        pass

    def init_signal(self) -> None:
        pass


class Notice(web.RequestHandler):
    """Answers with one sentence."""

    def initialize(self, status: int, text: str) -> None:
        self.status, self.text = status, text

    def prepare(self) -> None:
        self.set_status(self.status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(self.text)


def serve(folder: Path, port: int | None, opens_browser: bool, on_start: Callable[[str], None]) -> NoReturn:
    """Serve the course until a signal comes, and then end the process. `on_start` is given the address."""
    sockets = _listen(port)
    with tempfile.TemporaryDirectory() as private:
        asyncio.new_event_loop().run_until_complete(_run(folder, sockets, Path(private), opens_browser, on_start))
    # Python would wait for the notebooks that are being graded. Their workers end with us, and what is recorded stays.
    os._exit(0)


def _listen(port: int | None) -> list[socket.socket]:
    try:
        return bind_sockets(USUAL_PORT if port is None else port, LOOPBACK)
    except OSError as error:
        if port is None:
            return bind_sockets(0, LOOPBACK)
        raise Refusal(f"Port {port} cannot be used: {error.strerror}. Give another port, or remove --port.") from None


async def _run(
    folder: Path, sockets: list[socket.socket], private: Path, opens_browser: bool, on_start: Callable[[str], None]
) -> None:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    for name in ("SIGINT", "SIGTERM"):
        signal.signal(signal.Signals[name], lambda *_: loop.call_soon_threadsafe(stopped.set))
    server = _bare_server(private)
    path = add_app(server, folder)
    server.web_app.add_handlers(
        ".*$",  # these come before the few addresses that every Jupyter server has
        [
            ("/", web.RedirectHandler, {"url": path, "permanent": False}),
            ("/login", Notice, {"status": 403, "text": NO_TOKEN}),
            (".*", Notice, {"status": 404, "text": "There is no such page."}),
        ],
    )
    listener = HTTPServer(server.web_app, max_body_size=server.max_body_size, max_buffer_size=server.max_buffer_size)
    listener.add_sockets(sockets)
    address = f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}{path}?token={server.identity_provider.token}"
    on_start(address)
    if opens_browser:
        _open_browser(address, private)
    await stopped.wait()
    listener.stop()
    await asyncio.wait([asyncio.create_task(loop.shutdown_default_executor())], timeout=GRACE_SECONDS)
    server.web_app.settings["autograder_site"].uploads.close()


def _bare_server(private: Path) -> ServerApp:
    """The token and the cookies' secret are new at each start, and are kept out of Jupyter's runtime folder."""
    server = BareServer(
        config=Config({"IdentityProvider": {"token": secrets.token_hex(24)}}),
        cookie_secret=secrets.token_bytes(32),
        ip=LOOPBACK,
        allow_remote_access=False,
        root_dir=str(private),
        runtime_dir=str(private),
        log_level="ERROR",
    )
    server.initialize([], find_extensions=False, new_httpserver=False)
    return server


def _open_browser(address: str, private: Path) -> None:
    """Go by way of a private file, since other users of the machine can read a browser's command line."""
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        return  # a text browser would take over the terminal
    page = private / "open.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
