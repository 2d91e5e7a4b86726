"""The notebook is found among the files handed in; what cannot be read gets a cause."""

import dataclasses
import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.assignment import notebook_bytes
from autograder.model.errors import Unreadable
from autograder.model.limits import Limits
from autograder.scoring.repair.submission import NotThisAssignment, Repairer
from tests import notebooks as nb
from tests.files import zipped
from tests.unit.scoring.repair.homework import ANSWERS, ASSIGNMENT, MASTER, STUBS, blank, solved

FOREIGN = nb.notebook(
    [nb.text("# Sorting"), nb.answer("q1", "def sort(v):\n    return v"), nb.asserts("t1", "sort([])")]
)
BOOKS = {"solved": solved(), "blank": blank(), "other": solved(shift='shift = "a"'), "foreign": FOREIGN}
BOOKS["begun"] = solved(**STUBS | {"shift": 'shift = "a"'})
BOOKS["idle"] = solved(**STUBS | {name: f"{STUBS[name]}\n# later\npass" for name in ("mean", "variance", "shift")})
PARTS = {name: json.dumps(book, indent=1).encode() for name, book in BOOKS.items()}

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
    "zip beside a begun copy": lambda p: {"hw.ipynb": p["begun"], "w.zip": zipped({"hw.ipynb": p["solved"]})},
    "beside a copy of comments": lambda p: {"hw.ipynb": p["idle"], "final.ipynb": p["solved"]},
    "beside a damaged zip": lambda p: {"hw.ipynb": p["solved"], "data.zip": b"PK"},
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
    "larger than 1 MB": lambda p: {"a.zip": zipped({"zeros": bytes(2 << 20)})},
    "nested more than 3": lambda p: {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})})},
}


def repair(submitted, **changes):
    return Repairer(dataclasses.replace(ASSIGNMENT, limits=Limits(submission_mb=1), **changes)).repair(submitted)


@pytest.mark.parametrize("name", FOUND)
def test_the_notebook_is_found(name):
    repaired = repair(FOUND[name](PARTS))
    assert repaired.notebooks["hw"].answers == ANSWERS
    assert repaired.repairs


@pytest.mark.parametrize("cause", REFUSED)
def test_the_unreadable_gets_a_cause(cause):
    with pytest.raises(Unreadable, match=cause) as caught:
        repair(REFUSED[cause](PARTS))
    is_not_this_assignment = cause in ("only hw.pdf", "No notebook", "another assignment")
    assert isinstance(caught.value, NotThisAssignment) == is_not_this_assignment


@pytest.mark.parametrize("notebook", ["blank", "begun", "idle"])
@pytest.mark.parametrize(
    "name", ["w.tar.gz", "w.tgz", "w.7z", "w.RAR", "w.zip", "hw.py", "hw.html", "hw.pdf", "b.ipynb"]
)
def test_a_barely_begun_notebook_hides_no_file_that_may_hold_the_work(notebook, name):
    with pytest.raises(Unreadable, match=name):
        repair({"hw.ipynb": PARTS[notebook], name: ANSWERS["mean"].encode()})


def test_files_that_cannot_hold_the_work_leave_a_blank_its_zero():
    ours = {"sheet.pdf": b"%PDF", "lab.py": b"def mean(): ..."}
    theirs = {"hw.ipynb": PARTS["blank"], "data.csv": b"mean", "tool.py": b"x = 1", "Untitled.ipynb": PARTS["foreign"]}
    repaired = repair(ours | theirs, files=ours)
    assert (repaired.unread, repaired.damaged, repaired.rivals) == (None, None, [])


def test_an_export_beside_a_solved_notebook_is_no_repair():
    assert repair({"hw.ipynb": PARTS["solved"], "hw.pdf": b"%PDF"}).repairs == []


@pytest.mark.parametrize(("theirs", "is_edited"), [(b"a\r\nb", False), (b"a\nb\n\n", False), (b"a\n b\n", True)])
def test_an_edit_of_a_handed_out_file_is_noted(theirs, is_edited):
    repaired = repair({"hw.ipynb": PARTS["solved"], "lab.py": theirs}, files={"lab.py": b"a\nb\n"})
    assert repaired.files["lab.py"] == b"a\nb\n"
    assert ["lab.py differs" in note for note in repaired.repairs] == ([True] if is_edited else [])


def test_a_damaged_notebook_beside_a_foreign_one_may_be_this_assignment():
    with pytest.raises(Unreadable) as caught:
        repair({"a.ipynb": PARTS["foreign"], "b.ipynb": PARTS["solved"][:900]})
    assert not isinstance(caught.value, NotThisAssignment)


def test_the_copy_that_holds_all_the_answers_wins_over_the_right_name():
    begun = solved(variance=nb.find(blank(), "variance")["source"])
    repaired = repair({"hw.ipynb": json.dumps(begun).encode(), "final.ipynb": PARTS["solved"]})
    assert repaired.repairs == ["final.ipynb was graded as hw.ipynb.", "The grader did not use hw.ipynb."]


def test_a_second_notebook_that_is_missing_is_noted():
    cells = FOREIGN["cells"]
    texts = [cell["source"] for cell in cells]
    second = dataclasses.replace(MASTER, name="two", cells=cells, released=texts, solved=texts)
    repaired = repair({"hw.ipynb": PARTS["solved"]}, masters=[MASTER, second])
    assert list(repaired.notebooks) == ["hw"]
    assert repaired.repairs == ["two.ipynb was not handed in, and earns nothing."]


def test_handed_out_files_are_put_back_unless_they_are_editable():
    theirs = {"x/hw.ipynb": PARTS["solved"], "x/lab.py": b"theirs", "x/edit.py": b"theirs", "x/data": b"", "out": b""}
    ours = {"lab.py": b"ours", "edit.py": b"ours", "data/a.csv": b"ours"}
    files = repair(theirs, files=ours, editable=frozenset({"edit.py"})).files
    assert files == {"hw.ipynb": PARTS["solved"], "lab.py": b"ours", "edit.py": b"theirs", "data/a.csv": b"ours"}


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


FUZZED = {"edits": st.lists(EDITS, max_size=6), "cut": st.none() | st.integers(0, 4000)}


@settings(max_examples=40)
@given(**FUZZED)
def test_fuzzed_notebooks_are_rebuilt_or_refused(edits, cut):
    assert_rebuilt_or_refused(edits, cut)


@pytest.mark.long
@settings(max_examples=300)
@given(**FUZZED)
def test_many_more_fuzzed_notebooks(edits, cut):
    assert_rebuilt_or_refused(edits, cut)


def assert_rebuilt_or_refused(edits, cut):
    book = solved()
    cells = book["cells"]
    for position, field, value in edits:
        position %= len(cells)
        if field == "copy":
            cells.append(cells[position])
        elif field and isinstance(cells[position], dict):
            cells[position] = cells[position] | {field: value}
        else:
            cells[position] = value
    try:
        rebuilt = repair({"hw.ipynb": json.dumps(book).encode()[:cut]}).notebooks["hw"]
    except Unreadable as error:
        assert "hw.ipynb" in str(error)
    else:
        assert [*filter(None, map(nb.name_of, rebuilt.cells))] == [*filter(None, map(nb.name_of, MASTER.cells))]
        nbformat.validate(json.loads(notebook_bytes(MASTER, rebuilt.cells)))


def file(book):
    return json.dumps(book).encode()


@pytest.mark.parametrize("draft", ["TODO", "Not sure yet."])
def test_different_written_answers_in_two_copies_are_in_doubt(draft):
    with pytest.raises(Unreadable, match=r"different answers to why, in hw.ipynb and in final.ipynb"):
        repair({"hw.ipynb": file(solved(why=draft)), "final.ipynb": PARTS["solved"]})


def test_a_draft_that_the_graded_answer_holds_is_no_doubt():
    assert repair({"hw.ipynb": PARTS["solved"], "old.ipynb": file(solved(why="So that"))}).notebooks


@pytest.mark.parametrize("name", ["answers.ipynb", "answers.md", "answers.txt", "answers.JPG", "hw.pdf"])
def test_a_blank_written_answer_hides_no_file_that_may_hold_it(name):
    content = file(nb.notebook([nb.text("Because.")])) if name.endswith(".ipynb") else b"Because."
    with pytest.raises(Unreadable, match=f"no answer to why, and the work may be in {name}"):
        repair({"hw.ipynb": file(solved(why=STUBS["why"])), name: content})
    assert repair({"hw.ipynb": PARTS["solved"], name: content}).repairs in ([], [f"The grader did not use {name}."])


def test_a_picture_that_the_code_saves_holds_no_written_answer():
    book = solved(why=STUBS["why"], shift="shift = 'b'\nsavefig('plot.png')")
    assert "why" not in repair({"hw.ipynb": file(book), "plot.png": b"?"}).notebooks["hw"].answers


def test_two_notebooks_in_one_file_are_in_doubt():
    cells = FOREIGN["cells"]
    texts = [cell["source"] for cell in cells]
    second = dataclasses.replace(MASTER, name="two", cells=cells, released=texts, solved=texts)
    with pytest.raises(Unreadable, match=r"two.ipynb is missing .* stand in hw.ipynb"):
        repair({"hw.ipynb": file(nb.notebook(solved()["cells"] + cells))}, masters=[MASTER, second])


def test_an_archive_is_to_be_moved_out_once_it_is_unpacked():
    with pytest.raises(Unreadable, match="move the archive out"):
        repair({"hw.tar.gz": b"?"})
