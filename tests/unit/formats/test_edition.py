import dataclasses
import io
import runpy
from types import SimpleNamespace

import pytest

from autograder.formats.archive import write_zip
from autograder.formats.edition import editions_in, fill_in
from autograder.model.errors import Refusal
from autograder.scoring.other_edition import other_edition
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb
from tests.courses import REPOSITORY
from tests.unit.scoring.repair.homework import ASSIGNMENT, CELLS, MASTER, assignment_of, file_of, solved

EDITION = 'NAME = {!r}\nFRACTION = r"\\frac{{1}}{{m}}"\nSIZES = [1]\ndef rate(r):\n    return 2 * r\n'


@pytest.fixture
def filled(tmp_path):
    def fill(*cells, name=""):
        (tmp_path / "edition.py").write_text(EDITION.format(name))
        fill_in(list(cells), tmp_path / "edition.py")
        return [cell["source"] for cell in cells]

    return fill


def test_values_and_points_are_written_into_code_and_text(filled):
    text = '$edition.FRACTION$ (edition.points("a")) of edition.TOTAL_POINTS, edition.MANUAL_POINTS. See edition.py.'
    cells = nb.text(text), nb.asserts("a", "import edition\nf(edition.rate(0.1))"), nb.written("b", "", 2.5)
    assert filled(*cells) == [r"$\frac{1}{m}$ (1 point) of 3.5, 2.5. See edition.py.", "f(0.2)", ""]


@pytest.mark.parametrize(
    ("use", "said"),
    [
        ("edition.FRACTOIN", "is not defined in edition.py"),
        ("edition.SIZES", "is a list"),
        ('edition.points("gone")', "no cell with points has the id gone"),
    ],
)
def test_a_use_without_a_value_is_refused_with_its_cell(filled, use, said):
    with pytest.raises(Refusal, match=rf"in cell 1 \(intro\).*{said}"):
        filled(nb.given("intro", use))


def test_the_stamp_stops_a_notebook_beside_another_edition(filled):
    [stamp] = filled(nb.cell("import edition"), name="spring")
    exec(stamp, {"__import__": lambda _: SimpleNamespace(NAME="spring")})
    with pytest.raises(AssertionError, match="Fetch all the files"):
        exec(stamp, {"__import__": lambda _: SimpleNamespace(NAME="")})


def test_the_text_names_the_edition_for_a_student_who_deletes_the_stamp(filled):
    for name in ("", "spring"):
        text, _ = filled(nb.text("# Title"), nb.cell("import edition"), name=name)
        assert editions_in([text]) == {name} - {""}


@pytest.mark.parametrize("ours", ["", "cost 1/(2m), data seed 7"])
@pytest.mark.parametrize("theirs", ["", "cost 1/(2m), data seed 7", "cost 1/(2m), data seed 70"])
def test_only_work_from_another_edition_is_held(filled, ours, theirs):
    def notebook(setup):
        return [nb.given("setup", setup), nb.answer("mean", "def mean(values): ...")]

    source = "import edition\nimport lab"
    [our_setup], [their_setup] = (filled(nb.cell(source), name=name) for name in (ours, theirs))
    assignment = dataclasses.replace(assignment_of(notebook(our_setup)), files={"edition.py": b""})

    def is_held(files):
        return bool(other_edition(assignment, Repairer(assignment).repair(files)))

    work = file_of(notebook(their_setup))
    write_zip(archive := io.BytesIO(), [("hw/hw.ipynb", work)])
    formatted = file_of(notebook(their_setup.replace("'", '"')))
    for files in ({"hw.ipynb": work}, {"hw.ipynb": formatted}, {"hw.zip": archive.getvalue()}, {"hw.txt": work}):
        assert is_held(files) == (ours != theirs), files.keys()
    assert is_held({"hw.ipynb": file_of([*notebook(their_setup), nb.cell("import edition")])}) == (ours != theirs)


def test_the_source_notebook_follows_every_edition(filled):
    [stamp] = filled(nb.cell("import edition"), name="spring")
    master = dataclasses.replace(MASTER, released=[stamp, *MASTER.released[1:]], solved=[stamp, *MASTER.solved[1:]])
    assignment = dataclasses.replace(ASSIGNMENT, masters=[master], files={"edition.py": b""})
    for book, is_held in ((nb.notebook(CELLS), False), (solved(), True)):
        files = {"hw.ipynb": file_of([nb.cell("import edition"), *book["cells"]])}
        assert bool(other_edition(assignment, Repairer(assignment).repair(files))) == is_held


@pytest.mark.parametrize(("theirs", "is_held"), [(b"SEED = 2026", True), (b"SEED = 0  # a note", False), (b"(", False)])
def test_work_beside_an_edition_file_with_other_values_is_held(theirs, is_held):
    cells = [nb.given("setup", "import lab"), nb.answer("mean", "def mean(values): ...")]
    assignment = dataclasses.replace(assignment_of(cells), files={"edition.py": b"SEED = 0"})
    repaired = Repairer(assignment).repair({"hw.ipynb": file_of(cells), "edition.py": theirs})
    assert bool(other_edition(assignment, repaired)) == is_held


@pytest.mark.parametrize(("old", "new"), [('COST = "1/m"', 'COST = "1/2m"'), ("SEED = 0", 'SEED = "7"')])
def test_the_shipped_edition_refuses_other_values(tmp_path, old, new):
    (tmp_path / "edition.py").write_text((REPOSITORY / "source/edition.py").read_text().replace(old, new))
    with pytest.raises(ValueError, match="Write"):
        runpy.run_path(str(tmp_path / "edition.py"))
