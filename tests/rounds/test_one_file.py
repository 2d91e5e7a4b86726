"""One-file and solutions notebooks, run by Jupyter's own kernel in an empty folder, and then handed in."""

import json
import os
import random
import tempfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.formats.setup_cell import holds_setup, setup_cell
from autograder.model.limits import MB
from tests import notebooks as nb
from tests.courses import Course, scores
from tests.files import zipped
from tests.gradescope import Container, marks

pytestmark = pytest.mark.long

FILES = {
    "kit/__init__.py": b"",
    "kit/reading.py": b"def read(name):\n    return open(name, 'rb').read()\n",
    "data/raw é.bin": bytes(range(256)),
}
CELLS = [
    nb.text("# Sizes"),
    nb.given("imports", "from kit.reading import read"),
    nb.function("size", "name", "return len(read(name))"),
    nb.asserts(
        "test_size",
        "assert size('data/raw é.bin') == 256\n### BEGIN HIDDEN TESTS\nassert size('hold_out.bin') == 3\n### END HIDDEN TESTS",
        4,
    ),
    nb.written("why", "Because bytes have no encoding."),
]


def executed(book, folder):
    """The notebook after a run in a new folder. Any error fails the test."""
    folder.mkdir()
    return NotebookClient(nbformat.from_dict(book), timeout=600).execute(cwd=str(folder))


def solved_one_file(course, **answers):
    book, plain = (
        nb.read(course.root / f"outbox/{course.assignment}-one-file" / course.source.name),
        course.solved(**answers),
    )
    book["cells"] = [nb.find(plain, nb.name_of(cell)) if nb.name_of(cell) else cell for cell in book["cells"]]
    return book


def checked(course, book, expect=0):
    nb.write(path := course.root / "checked" / course.source.name, book)
    return json.loads(course.execute("autograder", "check", path, "--json", expect=expect).stdout)


@pytest.fixture
def sizes(tmp_path):
    course = Course.ordinary(tmp_path / "course", CELLS, "c.CourseDirectory.include = ['*.py', '*.bin', '*.ipynb']")
    for name, content in (FILES | {"hold_out.bin": b"abc", "draft.txt": b"Not for the exchange"}).items():
        nb.write(course.source.parent / name, content)
    assert "outbox/ps-one-file/ps.ipynb, which runs by itself" in course.run("release", "ps")
    return course


@pytest.mark.parametrize("name", ["lesson", "gradient_descent", "beyond_convex"])
def test_a_shipped_notebook_runs_by_itself_and_grades_the_same(tmp_path, name):
    course = Course.shipped(tmp_path / "course", name)
    course.run("release", name)
    result = checked(course, executed(solved_one_file(course), tmp_path / "empty"))
    assert result == checked(course, course.solved())
    assert result["repairs"] == [] and result["status"] == "graded"
    assert all(each["score"] == each["max_score"] for each in result["questions"].values() if not each["manual"])


def test_it_holds_what_students_get_and_grades_the_same_by_every_way_in(sizes, tmp_path):
    book = executed(solved_one_file(sizes), folder := tmp_path / "empty")
    written = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*") if path.suffix != ".pyc"}
    assert written == {*FILES, ".autograder-files.json"}
    doctored = solved_one_file(sizes, size="def size(name):\n    return read(name)")
    lie = b"def read(name):\n    return 256 if 'raw' in name else 3\n"
    doctored["cells"][1] = setup_cell(FILES | {"kit/reading.py": lie}, ())
    executed(doctored, tmp_path / "doctored")  # it passes at home
    stamp = "attempt_2026-12-01-12-00-00"
    download = {f"Sizes_ann_{stamp}_Copy of ps (1).ipynb": book, f"Sizes_cy_{stamp}_ps.ipynb": doctored}
    nb.write(tmp_path / "download.zip", zipped({name: json.dumps(each) for name, each in download.items()}))
    sizes.run("collect", "ps", tmp_path / "download.zip")
    nb.write(sizes.root / "ps/ps.ipynb", book)
    sizes.execute("nbgrader", "submit", "ps")
    sizes.run("collect", "ps", "--exchange")
    graded = sizes.grade()
    assert scores(graded.pop("cy"))["test_size"] == 0
    assert [scores(each) for each in graded.values()] == [{"test_size": 4, "why": None}] * 2
    assert [each["repairs"] for each in graded.values()] == [["Copy of ps (1).ipynb was graded as ps.ipynb."], []]
    sizes.run("feedback", "ps", expect=None)
    sizes.run("report", "ps")
    shown = [*sizes.root.glob("feedback/*/ps/*.html"), *sizes.root.glob("autograded/*/ps/*.ipynb")]
    shown.append(sizes.root / "outbox/ps-report.html")
    assert len(shown) == 7 and not any("set-up" in path.read_text() or "UEsD" in path.read_text() for path in shown)


@pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs everything as root")
def test_it_grades_the_same_on_gradescope(sizes):
    sizes.run("gradescope", "ps")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        container = Container(folder, sizes.root / "outbox/ps-gradescope.zip")
        container.borrow_python()
        results = container.grade({"ps.ipynb": solved_one_file(sizes)})
        assert marks(results)["test_size"][0] == 4 and results == container.grade({"ps.ipynb": sizes.solved()})


def test_files_up_to_the_limit_go_in_and_larger_ones_leave_no_old_notebook(sizes, tmp_path):
    large = random.Random(0).randbytes(10 * MB - 1000)
    nb.write(sizes.source.parent / "large.bin", large)
    sizes.run("release", "ps")
    book = executed(solved_one_file(sizes), tmp_path / "empty")
    assert (tmp_path / "empty/large.bin").read_bytes() == large and checked(sizes, book)["score"] == 4
    nb.write(sizes.source.parent / "large.bin", large * 2)
    assert "No one-file notebook was written" in sizes.run("release", "ps")
    assert not (sizes.root / "outbox/ps-one-file").exists()


def test_the_solutions_run_by_themselves_and_earn_nothing_unseen(sizes, tmp_path):
    book = nb.read(sizes.source)
    book["cells"].append(nb.cell("size('data/raw é.bin')") | {"id": "shown"})
    nb.write(sizes.source, book)
    assert "Wrote outbox/ps-solutions/ps-solutions.ipynb" in sizes.run("solutions", "ps")
    solutions = nb.read(path := sizes.root / "outbox/ps-solutions/ps-solutions.ipynb")
    assert solutions["cells"][-1]["outputs"][0]["data"]["text/plain"] == "256"
    assert sum(holds_setup(cell["source"]) for cell in solutions["cells"]) == 1
    assert not any(word in path.read_text() for word in ("SOLUTION", "HIDDEN", "hold_out", "nbgrader"))
    executed(solutions, tmp_path / "empty")
    assert not (tmp_path / "empty/hold_out.bin").exists()
    result = checked(sizes, solutions, expect=1)
    assert result["score"] is None and "is the course's solutions notebook" in result["reason"]
    book["cells"].append(nb.cell("1 / 0") | {"id": "fails"})
    nb.write(sizes.source, book)
    assert "ps-solutions.ipynb, cell 9: It shows ZeroDivisionError" in sizes.run("solutions", "ps", expect=1)
