"""The real ngshare, on loopback, with a stand-in for its JupyterHub. `make test-all` installs it."""

import http.server
import json
import subprocess
import threading

import pytest
import requests

from tests import notebooks as nb
from tests.courses import REPOSITORY
from tests.servers import await_port, free_port


class Hub(http.server.BaseHTTPRequestHandler):
    """Says whose a token is. Here, each user's token is their name."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"name": self.headers["Authorization"].split()[-1]}).encode())


@pytest.fixture
def ngshare(course, tmp_path):
    hub, port = http.server.HTTPServer(("127.0.0.1", 0), Hub), free_port()
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    settings = {
        "API_URL": f"http://127.0.0.1:{hub.server_port}",
        "API_TOKEN": "-",
        "CLIENT_ID": "-",
        "SERVICE_PREFIX": "/api/",
    }
    environment = course.environment() | {f"JUPYTERHUB_{name}": value for name, value in settings.items()}
    options = [f"--port={port}", f"--database=sqlite:///{tmp_path}/ngshare.db", f"--storage={tmp_path}/files"]
    command = [
        REPOSITORY / ".venv-ngshare/bin/python",
        "-m",
        "ngshare",
        "--vngshare",
        "--admins=tess",
        *options,
    ]  # that mode binds to loopback
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            await_port(port)
            yield f"http://127.0.0.1:{port}/api"
        finally:
            server.kill()
            hub.shutdown()


@pytest.mark.long
def test_a_second_release_keeps_the_submissions(course, ngshare):
    for path, form in {
        "course/descent": {"instructors": '["tess"]'},
        "student/descent/ada": {"first_name": "", "last_name": "", "email": ""},
    }.items():
        requests.post(f"{ngshare}/{path}", form, headers={"Authorization": "token tess"}).raise_for_status()
    course.configure(f"import ngshare_exchange\nngshare_exchange.configureExchange(c, {ngshare!r})")
    tess, ada = (
        course.environment() | {"JUPYTERHUB_USER": user, "JUPYTERHUB_API_TOKEN": user} for user in ("tess", "ada")
    )
    assert "Make this the last line" in course.run("status", env=tess)
    course.configure('c.ExchangeFactory.exchange = "autograder.formgrader.Toolkit"')
    assert "Published" in course.run("release", "hw", env=tess)
    nb.write(course.root / "hw/hw.ipynb", course.solved(why=""))
    course.execute("nbgrader", "submit", "hw", env=ada)
    assert "never replaced" in course.run("release", "hw", env=tess, expect=1)
    assert "Collected 1 new" in course.run("collect", "hw", env=tess)
    assert "highest 10" in course.run("grade", "hw", env=tess)
    assert "Returned 1 page through the exchange" in course.run("feedback", "hw", env=tess)
    course.execute("nbgrader", "fetch_feedback", "hw", env=ada)
    [page] = course.root.glob("hw/feedback/*/hw.html")
    assert "Feedback for ada" in page.read_text()

    def hand_in_and_delete(why, *command):
        nb.write(course.root / "hw/hw.ipynb", course.solved(why=why))
        course.execute("nbgrader", "submit", "hw", env=ada)
        assert "Collected 1 new" in course.execute("nbgrader", *command, env=tess).stderr
        assert why in (course.folder("submitted", "ada") / "hw.ipynb").read_text()

    hand_in_and_delete("A second answer.", "release_assignment", "hw", "--force")
    hand_in_and_delete("A third answer.", "list", "hw", "--remove")
    assert "descent hw" not in course.execute("nbgrader", "list", env=ada).stderr
