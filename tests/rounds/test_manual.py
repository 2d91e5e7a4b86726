"""The commands that the manual shows, run from an installed wheel, and its links."""

import os
import re
import sysconfig
import venv

import pytest

from tests import notebooks as nb
from tests.courses import REPOSITORY, Course
from tests.files import zipped
from tests.servers import free_port

PAGES = {
    path.name: path.read_text()
    for path in [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *REPOSITORY.glob("docs/*.md")]
}
SHEET = 'Student,ID,SIS Login ID,Section,Gradient Descent (1)\n"Doe, Jane",1234,jdoe,1,\n'


def shown(page):
    """The commands of a page that begin with `$ `, also those inside a numbered step."""
    return re.findall(r"^ *\$ (.*)", PAGES[page], re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with our wheel in it. The other packages are borrowed from this one."""
    home = Course(tmp_path_factory.mktemp("wheel"), "")
    home.execute("hatchling", "build", "-t", "wheel", "-d", home.root, cwd=REPOSITORY)
    venv.create(home.root / "env", symlinks=True)
    python, libraries = home.root / "env/bin/python", sysconfig.get_path("purelib")
    home.execute(
        "python", "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *home.root.glob("*.whl")
    )
    [site] = home.root.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(libraries)
    assert not list(site.rglob("solution.py")) and (site / "autograder/py.typed").exists()
    settings = f"c.Autograder.read_paths = [{libraries!r}]\n"
    with (home.root / "env/share/descent-autograder/nbgrader_config.py").open("a") as config:
        config.write(settings)
    return f"{python.parent}{os.pathsep}{home.environment()['PATH']}"


def play(folder, commands, path=None, needing_a_person=()):
    """Run the commands. Each must end with status 0, except that those that begin as listed must end with 1."""
    course = Course(folder, "")
    lines = [
        f"status=0; {line} || status=$?; test $status = 1" if line.startswith(needing_a_person) else line
        for line in commands
    ]
    script = "\n".join(["set -ex", "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT", *lines])
    environment = course.environment() | ({"PATH": path} if path else {})
    done = course.execute("bash", "-c", script, env=environment, input="2222")
    assert "Traceback" not in done.stdout + done.stderr
    return done.stdout


@pytest.mark.long
def test_the_readme_and_the_demo(installed, tmp_path):
    printed = play(tmp_path, [*shown("README.md"), "cd ..", "autograder demo"], installed)
    assert "Graded 19 submissions" in printed and "lowest 0, highest 92" in printed and "Needs a person" not in printed
    assert printed.rstrip().endswith(f"cd {tmp_path}/demo && autograder serve")
    assert len(list(tmp_path.glob("demo/feedback/*/gradient_descent/*.html"))) == 19


@pytest.mark.long
def test_the_tutorial(installed, tmp_path):
    commands = shown("tutorial.md")
    solving = commands.index("autograder collect warm_up handed_in")
    printed = play(tmp_path, commands[:solving], installed)

    path = tmp_path / "my-course/handed_in/me/warm_up.ipynb"
    book = nb.read(path)
    stubs = [cell for cell in book["cells"] if "YOUR CODE HERE" in "".join(cell["source"])]
    for cell, answer in zip(stubs, blocks("tutorial.md", "python"), strict=True):
        cell["source"] = answer
    nb.write(path, book)
    printed += play(tmp_path / "my-course", commands[solving:], installed)

    lines = "".join(blocks("tutorial.md", "console")).splitlines()
    assert [line for line in lines if not line.startswith("$ ") and line not in printed] == []
    assert "Line 2" in (tmp_path / "my-course/feedback/me/warm_up/warm_up.html").read_text()


@pytest.mark.long
def test_a_terms_round(installed, tmp_path):
    setup, rest = shown("instructor.md")[:3], shown("instructor.md")[3:]
    play(tmp_path, setup, installed)
    course = Course(tmp_path / "my-course", "gradient_descent")
    (course.root / "grades.csv").write_text(SHEET)
    play(course.root, rest, installed)

    home = tmp_path / "student"
    nb.write(
        home / "nbgrader_config.py",
        f"c.CourseDirectory.course_id = 'descent'\nc.Exchange.root = '{course.root}/exchange'".encode(),
    )
    *handing_in, fetch_feedback = shown("student.md")
    play(home, handing_in)

    nb.write(work := tmp_path / "work.ipynb", course.solved())
    nb.write(course.root / "submissions.zip", zipped({"doejane_LATE_1234_9_gradient_descent.ipynb": work.read_bytes()}))
    # The student of the exchange is on no roster, and so not in the LMS's sheet.
    play(course.root, shown("ta.md"), installed, needing_a_person=("autograder export gradient_descent --into",))
    play(home, [fetch_feedback])
    assert list(home.glob("gradient_descent/feedback/*/gradient_descent.html"))
    assert "jdoe,Doe,Jane,,final,100," in (course.root / "outbox/gradient_descent-grades.csv").read_text()

    corrected = play(course.root, shown("corrections.md"), installed)
    assert "score set to 85 by hand" in corrected and "5001 is now another id of jane.doe" in corrected

    port = str(free_port())
    on_loopback = [
        line.replace("8786", port).replace(" &", " --dashboard-address 127.0.0.1:0 >/dev/null 2>&1 &")
        for line in shown("cluster.md")
    ]
    assert "Graded 2 submissions" in play(course.root, on_loopback)
    assert "Published" in play(course.root, shown("author.md"))


def test_moving_a_course_over(tmp_path):
    [check] = [block for block in blocks("nbgrader.md", "python") if "def test_" in block]
    [hidden] = re.findall(r"### BEGIN HIDDEN.*?### END HIDDEN TESTS", PAGES["author.md"], re.DOTALL)
    cells = [
        nb.function("squares", "n", "return [i * i for i in range(1, n + 1)]"),
        nb.asserts("correct_squares", hidden, 2),
    ]
    course = Course.ordinary(tmp_path, cells, assignment="ps1")
    nb.write(tmp_path / "reference/ps1/checks.py", check.encode())
    course.submit("ada", nb.read(course.source))
    assert "highest 2" in play(tmp_path, shown("nbgrader.md"))


def test_every_page_with_commands_is_played():
    played = {
        "README.md",
        "tutorial.md",
        "instructor.md",
        "student.md",
        "ta.md",
        "corrections.md",
        "cluster.md",
        "author.md",
        "nbgrader.md",
    }
    assert {page for page in PAGES if shown(page)} == played


def test_the_version_is_the_changelogs_latest(tmp_path):
    latest = re.findall(r"^## (\S+)", (REPOSITORY / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
    assert Course(tmp_path, "").run("--version") == f"autograder {latest}\n"


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = REPOSITORY / ("" if page in ("README.md", "CONTRIBUTING.md") else "docs") / (target or page)
            assert path.exists(), (page, target)
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in ["", *anchors], (page, anchor)
