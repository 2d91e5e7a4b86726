"""Each row of the table of hidden files, with made-up runs in the place of a kernel's."""

import pytest

from autograder.model.assignment import Assignment, Master
from autograder.model.limits import Limits
from autograder.workflow.handing_out.hidden_files.decision import HiddenFiles, decide
from autograder.workflow.handing_out.hidden_files.mentions import named_files
from autograder.workflow.handing_out.hidden_files.traced_run import Call, Read, TracedRun
from tests import notebooks as nb


def opens(name, *calls):
    return Read(name, True, list(calls))


def decided(files, visible="", hidden="", text="", reads=(), hidden_reads=(), needs=(), hidden_needs=(), is_whole=True):
    """Decide for a notebook whose code makes the `reads`, and fails without what it `needs`."""
    cells = [nb.text(text), nb.asserts("t", f"{visible}\n# hidden\n{hidden}")]
    master = Master("hw", {}, cells, [text, visible], [cell["source"] for cell in cells])

    def run(assignment):
        made, needed = list(reads), set(needs)
        if assignment.masters == [master]:
            made += hidden_reads
            needed |= set(hidden_needs)
        errors = [] if needed <= assignment.files.keys() else [("hw.ipynb", 1, "OSError")]
        return TracedRun(made, errors, is_whole)

    return decide(Assignment("hw", [master], dict.fromkeys(files, b""), frozenset(), {}, (), Limits()), run)


@pytest.mark.parametrize(
    ("visible", "public", "secret"),
    [
        ("total('data.csv')", "data.csv", "hidden/data.csv"),
        ("total('tests/a.csv')", "tests/a.csv", "hidden_tests/a.csv"),
        ("total('public/a.csv')", "public/a.csv", "a.csv"),
        ("total(os.path.join('public', 'a.csv'))", "public/a.csv", "hidden/a.csv"),
        ("import lab\nfrom numpy import testing", "lab.py", "testing.py"),
        ("import lab\nfrom scipy import stats", "lab.py", "stats.py"),
    ],
)
def test_a_like_name_in_visible_code_does_not_hand_out_a_hidden_file(visible, public, secret):
    found = decided([public, secret], visible, reads=[opens(public)], hidden_reads=[opens(secret)])
    assert found == HiddenFiles(kept_back=[secret])


@pytest.mark.parametrize(
    "sign",
    [
        {"visible": "def later(): return open('data/a.csv')"},
        {"visible": "# see a.csv"},
        {"text": "We test on a.csv."},
        {"text": "Look in data/."},
        {"text": "Read each *.csv"},
        {"reads": [Read("data/a.csv", False, [])]},
        {"needs": ["data/a.csv"]},
        {"is_whole": False},
    ],
    ids=str,
)
def test_a_sign_that_students_need_a_hidden_file_hands_it_out_with_a_warning(sign):
    assert decided(["data/a.csv"], hidden_reads=[opens("data/a.csv")], **sign) == HiddenFiles(shared=["data/a.csv"])


def test_a_file_that_the_solution_chooses_is_told_from_one_that_a_test_passes_to_it():
    reads = [opens("own.csv", Call("", "load", [])), opens("passed.csv", Call("", "load", ["passed"]))]
    found = decided(["own.csv", "passed.csv"], "def load(name=None): ...", hidden_reads=reads)
    assert found == HiddenFiles(kept_back=["passed.csv"], shared=["own.csv"])


def test_only_the_file_that_is_missed_is_handed_out():
    found = decided(["a.csv", "b.csv"], hidden_reads=[opens("a.csv"), opens("b.csv")], needs=["a.csv"])
    assert found == HiddenFiles(kept_back=["b.csv"], shared=["a.csv"])


def test_files_that_visible_code_reads_or_nothing_reads_need_no_warning():
    files, code = ["a.csv", "b.h5", "unused.csv"], "load('a.csv', 'b.h5')"
    assert decided(files, code, f"assert {code}", reads=[opens("a.csv")], needs=["b.h5"]) == HiddenFiles()


@pytest.mark.parametrize(
    ("hidden", "expected"),
    [
        ("File('hidden/a.h5')", HiddenFiles(kept_back=["hidden/a.h5"])),
        ("File(name)", HiddenFiles(shared=["hidden/a.h5"])),
    ],
)
def test_a_file_that_is_read_without_a_trace_is_kept_back_only_if_a_hidden_test_names_it(hidden, expected):
    found = decided(["a.h5", "hidden/a.h5"], "File('a.h5')", hidden, needs=["a.h5"], hidden_needs=["hidden/a.h5"])
    assert found == expected


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("See ./tests/a.csv.", {"tests/a.csv"}),
        ("../hw/tests/a.csv", {"tests/a.csv"}),
        ("f'{folder}/a.csv'", {"tests/a.csv", "hidden_tests/a.csv"}),
        ("data.csv, a.csv.gz, other/a.csv", set()),
        ("Open my data/b (1).txt now", {"my data/b (1).txt"}),
        ("[it](my%20data/b%20%281%29.txt)", {"my data/b (1).txt"}),
        ("%time x = ?\nimport os, stats as s", {"stats.py"}),
        ("from pack import (\n    tools,\n)", {"pack/__init__.py", "pack/tools.py"}),
        ("from stats import *", {"stats.py"}),
        ("import scipy.stats\nimport numpy as stats\nNow import the stats", set()),
    ],
)
def test_the_files_that_a_text_names(text, named):
    files = {"tests/a.csv", "hidden_tests/a.csv", "my data/b (1).txt", "stats.py", "pack/__init__.py", "pack/tools.py"}
    assert named_files(text, files, opened=set()) == named
