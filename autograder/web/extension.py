"""Puts the staff app into a Jupyter server, which gives it the token, XSRF protection and users' names."""

import importlib
import pkgutil
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from traitlets import Unicode
from traitlets.config import Configurable

from autograder.web import screens
from autograder.web.handler import PREFIX, Handler
from autograder.web.site import Site


class StaffApp(Configurable):
    """The app's settings, in Jupyter's own configuration."""

    course = Unicode(help="The course's folder. Default: the folder that the server shows.").tag(config=True)


def _load_jupyter_server_extension(server: ServerApp) -> None:
    for module in pkgutil.iter_modules(screens.__path__):  # each registers its routes
        importlib.import_module(f"{screens.__name__}.{module.name}")
    site = Site(Path(server.root_dir, Path(StaffApp(parent=server).course).expanduser()))
    server.web_app.settings["autograder_site"] = site
    server.web_app.add_handlers(".*$", [(url_path_join(server.base_url, PREFIX) + "(?:/(.*))?", Handler)])
