"""The real ngshare, in its stand-alone mode on loopback. `make test-all` installs it."""

import json
import subprocess
import sys

import pytest

from tests import notebooks as nb
from tests.servers import await_port, free_port

# Stand-alone, ngshare takes the user's name from the request, and not from a hub.
SETTINGS = """
import os, ngshare_exchange
ngshare_exchange.configureExchange(c, "http://127.0.0.1:{port}/api")
request = ngshare_exchange.Exchange.ngshare_api_request
ngshare_exchange.Exchange.ngshare_api_request = lambda self, method, url, data=None, params=None: request(
    self, method, url, data, dict(params or (), user=os.environ["JUPYTERHUB_USER"]))
"""


@pytest.mark.long
def test_a_second_release_keeps_the_submissions(course, tmp_path):
    import requests

    port = free_port()
    options = [f"--port={port}", f"--database=sqlite:///{tmp_path}/ngshare.db", f"--storage={tmp_path}/files"]
    command = [sys.executable, "-m", "ngshare", "--vngshare", "--admins=tess", *options]
    # It insists on the settings of a hub, which it never calls in this mode.
    unused = {f"JUPYTERHUB_{name}": f"http://127.0.0.1:{port}" for name in ("API_URL", "API_TOKEN", "CLIENT_ID")}
    unused["JUPYTERHUB_SERVICE_PREFIX"] = "/api/"
    with subprocess.Popen(
        command, env=course.environment() | unused, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            await_port(port)
            api, named = f"http://127.0.0.1:{port}/api", {"first_name": "", "last_name": "", "email": ""}
            requests.post(
                f"{api}/course/descent", {"user": "tess", "instructors": json.dumps(["tess"])}
            ).raise_for_status()
            requests.post(f"{api}/student/descent/ada", {"user": "tess", **named}).raise_for_status()
            course.configure(SETTINGS.format(port=port))
            tess, ada = (course.environment() | {"JUPYTERHUB_USER": user} for user in ("tess", "ada"))
            assert "Published" in course.run("release", "hw", env=tess)
            nb.write(course.root / "hw/hw.ipynb", course.solved(why=""))
            course.execute("nbgrader", "submit", "hw", env=ada)
            assert "never replaced" in course.run("release", "hw", env=tess, expect=1)
            assert "Collected 1 new" in course.run("collect", "hw", env=tess)
            assert "highest 10" in course.run("grade", "hw", env=tess)
        finally:
            server.kill()
