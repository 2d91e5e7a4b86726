"""Puts the staff app into a Jupyter server, which gives it the token, XSRF protection and users' names.

Every server of the environment loads this module, a student's too. So the app is imported only if there is a course.
"""

import importlib
import os
import pkgutil
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from traitlets import Unicode
from traitlets.config import Configurable

from autograder.internals.nbgrader_root import course_root


class StaffApp(Configurable):
    """The staff app's settings go in `jupyter_server_config.py`. See docs/serving.md."""

    course = Unicode(
        help="The app opens the course in this folder. Without it, the app opens the course that Formgrader shows."
    ).tag(config=True)


def _load_jupyter_server_extension(server: ServerApp) -> None:
    if folder := _find_course(server):
        add_app(server, folder)


def _find_course(server: ServerApp) -> Path | None:
    """The folder in which the course's settings are read, if this server has a course."""
    if named := StaffApp(parent=server).course:
        folder = Path(server.root_dir, os.path.expanduser(named))
        if os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK):
            return folder
        server.log.warning("The staff app is off, because c.StaffApp.course names no folder that is open: %s", folder)
        return None
    # A hub's settings may name the course to every server. Like Formgrader, we show it only where its files are shown.
    root = course_root(Path.cwd())
    return Path.cwd() if root and root.is_relative_to(os.path.abspath(server.root_dir)) else None


def add_app(server: ServerApp, folder: Path) -> str:
    """Serve the course of this folder. Returns the app's path on the server."""
    from autograder.formats.tokens import withdraw_token
    from autograder.web import screens
    from autograder.web.handler import PREFIX, Handler
    from autograder.web.site import Site
    from autograder.web.upload_handler import UploadHandler

    withdraw_token()  # or the server's kernels and terminals would inherit it
    for module in pkgutil.iter_modules(screens.__path__):  # each registers its routes
        importlib.import_module(f"{screens.__name__}.{module.name}")
    path, settings = url_path_join(server.base_url, PREFIX), server.web_app.settings
    site = settings["autograder_site"] = Site(folder)
    # Python waits for the notebooks that are being graded before it ends, so a job has to notice and stop.
    site.jobs.is_server_ending = lambda: not server.io_loop.asyncio_loop.is_running()  # type: ignore[attr-defined]
    settings.setdefault("page_config_data", {})["autograderUrl"] = f"{path}/"  # for the card in JupyterLab's launcher
    server.web_app.add_handlers(".*$", [(f"{path}/upload", UploadHandler), (f"{path}(?:/(.*))?", Handler)])
    return f"{path}/"
