"""Ports on loopback, for the servers that tests start."""

import contextlib
import socket
import subprocess
import time


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def await_port(port, seconds=60):
    end = time.monotonic() + seconds
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            if time.monotonic() > end:
                raise
            time.sleep(0.1)


@contextlib.contextmanager
def jupyter(command, folder, environment, token, is_lab):
    """Run a Jupyter server in the folder, with its output in server.log, and give its address."""
    port = free_port()
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    if is_lab:  # which would otherwise ask the internet for news, updates and extensions
        options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = environment | {"JUPYTER_TOKEN": token}
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen([*command, *options], cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            await_port(port, 180)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)
