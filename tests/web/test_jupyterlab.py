"""The toolkit as pip installs it, in a real JupyterLab and a real browser."""

import contextlib
import json
import shutil
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.courses import REPOSITORY, Course
from tests.servers import jupyter, wait_for
from tests.staff import work
from tests.web.app import TOKEN

CARD = ".jp-LauncherCard:has-text('Autograder')"
# An answer that is right only if it can read none of the paths.
READER = """import os
    for path in {paths!r}:
        try:
            return open(path).read()
        except OSError:
            pass
    return 0 if {token!r} in str(os.environ) else 2 * v"""


def build(folder):
    Course(folder, "").execute("hatchling", "build", "-t", "wheel", "-d", folder, cwd=REPOSITORY)
    [wheel] = folder.glob("*.whl")
    return wheel


def test_the_wheel_holds_the_apps_files_and_turns_it_on(tmp_path):
    names = zipfile.ZipFile(build(tmp_path)).namelist()
    web = [path for part in ("static", "templates") for path in REPOSITORY.glob(f"autograder/web/{part}/*")]
    assert web and {path.relative_to(REPOSITORY).as_posix() for path in web} <= set(names)
    assert {
        "etc/jupyter/jupyter_server_config.d/descent-autograder.json",
        "share/jupyter/labextensions/descent-autograder/package.json",
        "share/jupyter/labextensions/descent-autograder/static/launcher.js",
    } <= {name.partition(".data/data/")[2] for name in names}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An environment with our wheel in it. The other packages, and JupyterLab's files, are borrowed from this one."""
    home = tmp_path_factory.mktemp("lab")
    venv.create(home / "env", symlinks=True)
    python = home / "env/bin/python"
    install = ["-m", "pip", "--python", python, "install", "--no-deps", "--no-index", build(home)]
    Course(home, "").execute("python", *install)
    [site] = home.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(str(Path(pytest.__file__).parent.parent))
    for part in ("share/jupyter/lab", "etc/jupyter"):
        shutil.copytree(Path(sysconfig.get_path("data"), part), home / "env" / part, dirs_exist_ok=True)
    return python


@contextlib.contextmanager
def lab(python, browser, folder):
    """JupyterLab's page, with its launcher, and the server's address."""
    command = [python, "-m", "jupyterlab", "--ServerApp.base_url=/user/x/"]
    environment = Course(folder, "").environment() | {"JUPYTER_CONFIG_DIR": str(folder / ".jupyter")}
    with (
        jupyter(command, folder, environment, TOKEN, is_lab=True) as server,
        contextlib.closing(browser.new_context()) as context,
    ):
        address = f"{server}/user/x/"
        context.set_default_timeout(180_000)
        page, errors = context.new_page(), []
        page.on("console", lambda message: "autograder" in message.text and errors.append(message.text))
        page.goto(f"{address}lab?token={TOKEN}")
        page.wait_for_selector(".jp-LauncherCard:has-text('Text File')")
        yield page, address
        assert not errors


@pytest.mark.long
def test_the_card_and_the_command_open_the_app(python, browser, staff):
    with lab(python, browser, staff.root) as (page, address):
        with page.context.expect_page() as by_card:
            page.click(CARD)
        page.keyboard.press("ControlOrMeta+Shift+C")
        page.fill(".lm-CommandPalette-input", "Open Autograder")
        with page.context.expect_page() as by_command:
            page.click(".lm-CommandPalette-item:has-text('Open Autograder')")
        for opened in (by_card.value, by_command.value):
            opened.wait_for_selector("a.brand")
            assert opened.url == f"{address}autograder/"
        assert page.request.get(f"{address}autograder/job?assignment=hw").json()["is_running"] is False


@pytest.mark.long
def test_student_code_that_the_app_grades_cannot_get_the_servers_token(python, browser, staff):
    with lab(python, browser, staff.root) as (page, address):
        runtime = staff.root / ".jupyter/runtime"
        [info] = runtime.glob("jpserver-*.json")
        pid = json.loads(info.read_text())["pid"]
        paths = [*map(str, runtime.iterdir()), f"/proc/{pid}/environ", f"/proc/{pid}/cmdline"]
        assert TOKEN in info.read_text() and str(runtime / "jupyter_cookie_secret") in paths
        staff.roster()
        staff.collect({"ann/hw.ipynb": work(READER.format(paths=paths, token=TOKEN))})
        as_ta = {"Authorization": f"token {TOKEN}"}
        assert page.request.post(f"{address}autograder/grade?assignment=hw", headers=as_ta).ok
        wait_for(lambda: not page.request.get(f"{address}autograder/job?assignment=hw").json()["is_running"])
    standing = staff.standings()["ann"]
    assert standing.result.sandboxed and standing.result.questions[0].score == 8


@pytest.mark.long
def test_a_server_without_a_course_has_no_card_and_no_app(python, browser, tmp_path):
    with lab(python, browser, tmp_path) as (page, address):
        assert page.evaluate("'descent-autograder' in window._JUPYTERLAB") and not page.locator(CARD).count()
        assert page.request.get(f"{address}autograder/static/app.js").status == 404
