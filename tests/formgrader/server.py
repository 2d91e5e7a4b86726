"""A real Jupyter server with Formgrader on loopback, set up as installing the toolkit sets it up."""

import contextlib
import shutil
import tomllib

import requests

from tests import notebooks as nb
from tests.courses import REPOSITORY
from tests.servers import jupyter

TOKEN = "secret"


def installed(course):
    """The course's environment, with the files for nbgrader that the wheel puts into etc/jupyter/."""
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    folder = course.root / ".jupyter"
    for source, target in project["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"].items():
        if target.startswith("etc/jupyter/") and "grader" in source:
            nb.write(folder / target, (REPOSITORY / source).read_bytes())
    return course.environment() | {"JUPYTER_CONFIG_PATH": str(folder / "etc/jupyter")}


class Formgrader:
    def __init__(self, address):
        self.address = address

    def send(self, method, path, fields=None):
        url, headers = f"{self.address}/formgrader/{path}", {"Authorization": f"token {TOKEN}"}
        return requests.request(method, url, json=fields, headers=headers, timeout=120)

    def get(self, path):
        response = self.send("GET", f"api/{path}")
        assert response.ok, response.text
        return response.json()

    def press(self, path, succeeds=True):
        """The log that a button shows."""
        result = self.send("POST", f"api/{path}").json()
        assert (result["success"], result.get("error")) == (succeeds, None), result
        return result["log"]


@contextlib.contextmanager
def formgrader(course, program="jupyter-server", *more_options):
    environment = installed(course)
    command = [shutil.which(program, path=environment["PATH"]), *more_options]
    with jupyter(command, course.root, environment, TOKEN, is_lab=program == "jupyter-lab") as address:
        yield Formgrader(address)
