"""The student's work is found however the notebook was mangled; what cannot be read gets a cause and no score."""

import copy
import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.assignment import notebook_bytes
from autograder.model.errors import Unreadable
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb
from tests.files import zipped

FULL = [3, 5, 2, None]
DAMAGE = {}


def damage(function):
    DAMAGE[function.__name__] = function


def insert(book, after, *cells, offset=1):
    at = nb.place(book, after) + offset
    book["cells"][at:at] = cells


def strip(book):
    for cell in book["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)


@damage
def duplicated(book, blank):
    insert(book, "mean", copy.deepcopy(nb.find(book, "mean")))
    insert(book, "check_mean", copy.deepcopy(nb.find(book, "check_mean")))


@damage
def stub_repeated_below_the_answer(book, blank):
    insert(book, "mean", nb.find(blank, "mean"))
    insert(book, "why", nb.find(blank, "why"))


@damage
def bare_stub_pasted_below_the_answer(book, blank):
    insert(book, "mean", nb.cell(nb.find(blank, "mean")["source"]))


@damage
def broken_first_try_kept_above(book, blank):
    insert(book, "mean", nb.find(book, "mean") | {"source": "def mean(values:\n    return"}, offset=0)


@damage
def split_with_metadata(book, blank):
    cell = nb.find(book, "variance")
    cell["source"], rest = cell["source"].rsplit("\n", 1)
    insert(book, "variance", cell | {"source": rest})


@damage
def split_without_metadata(book, blank):
    cell = nb.find(book, "variance")
    cell["source"], rest = cell["source"].rsplit("\n", 1)
    insert(book, "variance", nb.cell(rest))


@damage
def split_with_the_metadata_on_the_second_half(book, blank):
    cell = nb.find(book, "variance")
    first, cell["source"] = cell["source"].rsplit("\n", 1)
    insert(book, "variance", nb.cell(first), offset=0)


@damage
def tests_deleted(book, blank):
    book["cells"] = [cell for cell in book["cells"] if not (nb.name_of(cell) or "").startswith("check")]


@damage
def reversed_order(book, blank):
    book["cells"].reverse()


@damage
def types_changed(book, blank):
    nb.find(book, "mean")["cell_type"] = "markdown"
    nb.find(book, "variance")["cell_type"] = "raw"
    nb.find(book, "why")["cell_type"] = "code"
    nb.find(book, "check_mean")["cell_type"] = "markdown"


@damage
def deleted_and_typed_again(book, blank):
    for name in ("mean", "shift", "why"):
        cell = nb.find(book, name)
        book["cells"][nb.place(book, name)] = nb.cell(cell["source"], cell["cell_type"])


@damage
def locked_cell_edited(book, blank):
    nb.find(book, "check_mean")["source"] = "3.0"


@damage
def import_added_to_a_locked_cell(book, blank):
    nb.find(book, "check_mean")["source"] += "\nimport statistics"
    nb.find(book, "variance")["source"] = "def variance(values):\n    return statistics.pvariance(values)"


def beside_the_stub(book, blank, offset):
    for name in ("mean", "shift", "why")[: 2 if offset == 2 else 3]:
        cell = nb.find(book, name)
        insert(book, name, nb.cell(cell["source"], cell["cell_type"]), offset=offset)
        cell["source"] = nb.find(blank, name)["source"]


DAMAGE["answer_under_the_stub"] = lambda book, blank: beside_the_stub(book, blank, 1)
DAMAGE["answer_above_the_stub"] = lambda book, blank: beside_the_stub(book, blank, 0)
DAMAGE["answer_under_the_test"] = lambda book, blank: beside_the_stub(book, blank, 2)
DAMAGE["metadata_stripped"] = lambda book, blank: strip(book)


@damage
def stripped_and_answered_under_the_stub(book, blank):
    beside_the_stub(book, blank, 1)
    strip(book)


@damage
def all_answers_in_the_first_cell(book, blank):
    nb.find(book, "mean")["source"] += "\n" + nb.find(book, "variance")["source"]
    nb.find(book, "variance")["source"] = nb.find(blank, "variance")["source"]


@damage
def all_answers_in_a_later_cell(book, blank):
    nb.find(book, "shift")["source"] += "\n" + nb.find(book, "variance")["source"]
    nb.find(book, "variance")["source"] = nb.find(blank, "variance")["source"]


@damage
def prose_typed_into_the_question(book, blank):
    book["cells"][-2]["source"] += "\n\n" + nb.find(book, "why")["source"]
    nb.find(book, "why")["source"] = nb.find(blank, "why")["source"]


@damage
def foreign_metadata(book, blank):
    for number, cell in enumerate(book["cells"]):
        cell["metadata"] = {"nbgrader": [{}, None, {"grade_id": f"q{number}", "points": "x"}][number % 3], "colab": 1}


@damage
def labels_swapped_by_copying_cells(book, blank):
    nb.find(book, "variance")["metadata"] = copy.deepcopy(nb.find(book, "mean")["metadata"])


@pytest.mark.parametrize("name", DAMAGE)
def test_work_is_recovered_and_the_repair_recorded(template, engine, name):
    DAMAGE[name](book := template.solved(), template.blank())
    graded = engine.graded(book)
    assert [question.score for question in graded.result.questions] == FULL
    assert graded.result.questions[-1].answer == "So that signs cannot cancel."
    assert graded.result.repairs
    nbformat.validate(nbformat.reads(graded.files["hw.ipynb"].decode(), 4))


def test_what_does_not_matter_is_no_repair(template, engine):
    book = template.solved()
    book["metadata"] = {"kernelspec": {"name": "conda-env-ml-py"}}
    for number, cell in enumerate(book["cells"]):
        cell.update(id="same") if number % 2 else cell.pop("id")
    insert(book, "mean", nb.cell("print(mean([1, 2]))"), nb.text("My notes"))
    result = engine.graded(book).result
    assert ([question.score for question in result.questions], result.repairs) == (FULL, ())


def test_a_helper_further_down_is_found(template, engine):
    book = template.solved(mean="def mean(values):\n    return total(values) / len(values)")
    book["cells"].append(nb.cell("total = sum"))
    assert engine.scores(book) == FULL


def test_stripped_blank_is_a_zero_and_not_an_answer(template, engine):
    strip(book := template.blank())
    assert engine.scores(book) == [0, 0, 0, 0]


@pytest.fixture
def parts(template):
    solved, other = template.solved(), template.solved(shift='shift = "a"')
    foreign = nb.notebook(
        [nb.text("# Sorting"), nb.answer("q1", "def sort(v):\n    return v"), nb.asserts("t1", "sort([])")]
    )
    books = {"solved": solved, "blank": template.blank(), "other": other, "foreign": foreign}
    return {name: json.dumps(book, indent=1).encode() for name, book in books.items()}


FOUND = {
    "BOM": lambda p: {"hw.ipynb": b"\xef\xbb\xbf" + p["solved"]},
    "UTF-16": lambda p: {"hw.ipynb": p["solved"].decode().encode("utf-16")},
    "any name": lambda p: {"My HW (1).IPYNB": p["solved"]},
    "saved as text": lambda p: {"hw.ipynb.txt": p["solved"]},
    "beside an untouched copy": lambda p: {"hw.ipynb": p["blank"], "hw-Copy1.ipynb": p["solved"]},
    "beside another assignment": lambda p: {"a.ipynb": p["foreign"], "b.ipynb": p["solved"]},
    "twice the same": lambda p: {"a.ipynb": p["solved"], "b.ipynb": p["solved"]},
    "the right name wins": lambda p: {"hw.ipynb": p["solved"], "old.ipynb": p["other"]},
    "subfolder": lambda p: {"week 1/hw/hw.ipynb": p["solved"]},
    "zip beside a blank": lambda p: {
        "hw.ipynb": p["blank"],
        "w.zip": zipped({"x/hw.ipynb": p["solved"], "__MACOSX/x/._hw.ipynb": "?"}),
    },
    "zip in a zip": lambda p: {"a.zip": zipped({"b.zip": zipped({"../../hw.ipynb": p["solved"]})})},
}
REFUSED = {
    "is empty": lambda p: {"hw.ipynb": b""},
    "truncated": lambda p: {"hw.ipynb": p["solved"][:900], "copy.ipynb": p["blank"]},
    "a PDF": lambda p: {"hw.ipynb": b"%PDF-1.7 ..."},
    "only hw.pdf": lambda p: {"hw.pdf": b"%PDF-1.7 ...", "timestamp.txt": b""},
    "No notebook": lambda p: {},
    "another assignment": lambda p: {"hw.ipynb": p["foreign"]},
    "different solved copies": lambda p: {"a.ipynb": p["solved"], "b.ipynb": p["other"]},
    "no cells": lambda p: {"hw.ipynb": b'{"cells": []}'},
    "damaged": lambda p: {"hw.ipynb": b'{"cells":' + b"[" * 100_000},
    "damaged zip": lambda p: {"hw.zip": b"PK\x03\x04 and no more"},
    "larger than 200 MB": lambda p: {"a.zip": zipped({"zeros": bytes(201 << 20)})},
    "nested more than 3": lambda p: {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})})},
}


@pytest.mark.parametrize("name", FOUND)
def test_the_notebook_is_found(engine, parts, name):
    result = engine.graded(files=FOUND[name](parts)).result
    assert [question.score for question in result.questions] == FULL
    assert result.repairs


@pytest.mark.parametrize("cause", REFUSED)
def test_the_unreadable_gets_a_cause_and_no_score(engine, parts, cause):
    result = engine.graded(files=REFUSED[cause](parts)).result
    assert (result.status, result.score) == ("unreadable", None)
    assert cause in result.reason


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "tags", "a"]), inner)
    ),
    max_leaves=6,
)
EDITS = st.tuples(
    st.integers(0, 99), st.sampled_from(["source", "metadata", "cell_type", "id", "attachments", "", "copy"]), VALUES
)


@settings(max_examples=300)
@given(edits=st.lists(EDITS, max_size=6), cut=st.none() | st.integers(0, 4000))
def test_fuzzed_notebooks_are_rebuilt_or_refused(template, engine, edits, cut):
    cells = (book := template.solved())["cells"]
    for position, field, value in edits:
        position %= len(cells)
        if field == "copy":
            cells.append(cells[position])
        else:
            cells[position] = cells[position] | {field: value} if field and isinstance(cells[position], dict) else value
    [master] = engine.assignment.masters
    try:
        rebuilt = Repairer(engine.assignment).repair({"hw.ipynb": json.dumps(book).encode()[:cut]}).notebooks["hw"]
    except Unreadable as error:
        assert "hw.ipynb" in str(error)
    else:
        assert [*filter(None, map(nb.name_of, rebuilt.cells))] == [*filter(None, map(nb.name_of, master.cells))]
        nbformat.validate(json.loads(notebook_bytes(master, rebuilt.cells)))


@given(st.randoms(use_true_random=False), st.booleans())
def test_no_order_of_cells_loses_a_function(template, engine, chance, stripped):
    book = template.solved()
    wanted = {name: nb.find(book, name)["source"] for name in ("mean", "variance", "shift")}
    chance.shuffle(book["cells"])
    if stripped:
        strip(book)
    answers = Repairer(engine.assignment).repair({"hw.ipynb": json.dumps(book).encode()}).notebooks["hw"].answers
    assert wanted.items() <= answers.items()
