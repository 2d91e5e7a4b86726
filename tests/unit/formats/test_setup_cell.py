"""The set-up cell writes the handed-out files, and loses none of a student's changes."""

import contextlib
import sys
import tempfile
import types
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.formats.folder import walk, without_clashes
from autograder.formats.setup_cell import setup_cell, without_setup

SETUP = setup_cell({"a.py": b""}, ())["source"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, editable=()):
        exec(setup_cell(files, editable)["source"], names := {})
        assert list(names) == ["__builtins__"]
        return capsys.readouterr().out

    return run


@settings(max_examples=30)
@given(st.dictionaries(st.from_regex(r"(data/|a b/é/)?[a'\" #😀{]{1,5}", fullmatch=True), st.binary(), min_size=1))
def test_any_files_come_out_as_they_went_in(files):
    files = without_clashes(files)
    source = setup_cell(files, editable=files)["source"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(source, {})
        found = {name: Path(name).read_bytes() for name, _ in walk(Path(), [".autograder-files.json"])}
    assert found == files and without_setup(source) == ""


def test_a_changed_file_is_kept_and_named(run):
    assert run({"lab.py": b"old", "data.csv": b"1"}) == "The course's files are ready.\n"
    Path("lab.py").write_bytes(b"mine")
    Path("data.csv").unlink()
    for release in (b"old", b"new"):
        said = run({"lab.py": release, "data.csv": b"1"})
        assert "lab.py was kept, but it differs" in said and "ready" not in said
    assert (Path("lab.py").read_bytes(), Path("data.csv").read_bytes()) == (b"mine", b"1")


@pytest.mark.parametrize("record", [None, "{", "[1]", "3"])
def test_a_file_of_unknown_origin_is_kept(run, record):
    Path("lab.py").write_bytes(b"mine")
    if record:
        Path(".autograder-files.json").write_text(record)
    assert "lab.py was kept" in run({"lab.py": b"ours"}) and Path("lab.py").read_bytes() == b"mine"


def test_an_untouched_file_of_another_release_is_refreshed(run, monkeypatch):
    run({"kit.py": b"old"})
    assert "kit.py was replaced" in (said := run({"kit.py": b"new"})) and "Restart" not in said
    assert Path("kit.py").read_bytes() == b"new"
    monkeypatch.setitem(sys.modules, "kit", types.ModuleType("kit"))
    assert "Restart the kernel" in run({"kit.py": b"newer"})


def test_changes_to_an_editable_file_are_expected(run):
    run({"model.py": b"stub"}, ["model.py"])
    Path("model.py").write_bytes(b"mine")
    said = run({"model.py": b"stub"}, ["model.py"])
    assert "kept with your changes" in said and "If you change model.py, hand that in" in said
    assert "it differs" in run({"model.py": b"mended stub"}, ["model.py"])


def test_a_file_that_cannot_be_written_is_named(run):
    Path("data").write_bytes(b"mine")
    assert "data/a.csv cannot be written" in run({"data/a.csv": b"1"})


@given(st.lists(st.sampled_from([SETUP, "import os", "try:\n    import sys\nexcept ImportError:\n    pass", "x = 1"])))
def test_code_around_any_number_of_setups_is_kept(parts):
    kept = without_setup("\n".join(parts))
    assert kept.split() == "\n".join(part for part in parts if part != SETUP).split()


def test_a_setup_that_is_split_at_any_line_leaves_nothing():
    lines = SETUP.split("\n")
    for cut in range(len(lines)):
        assert [without_setup("\n".join(half)) for half in (lines[:cut], lines[cut:])] == ["", ""]
