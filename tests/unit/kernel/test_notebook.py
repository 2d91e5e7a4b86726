"""How a run goes on after a cell is stopped, tried on kernels that only note what they are given."""

from types import SimpleNamespace

import pytest

from autograder.kernel import notebook
from autograder.kernel.notebook import Run, Unfinished
from autograder.kernel.scratch import Scratch
from autograder.kernel.watch import Interrupted, Stopped
from autograder.model.assignment import Surroundings
from autograder.model.limits import Limits
from tests import notebooks as nb


@pytest.fixture
def given_to_kernels(monkeypatch, tmp_path):
    """Return a function that runs cells, and lists the code that each kernel was given."""
    kernels = []

    class NotingKernel:
        used = 0
        journal = SimpleNamespace(new_notes=list)

        def __init__(self, *_):
            kernels.append([])

        def execute(self, code, seconds, on_output, role):
            kernels[-1].append(code)
            if "loop()" in code:
                raise Interrupted("ran too long")
            if "crash()" in code or (code == "only_once()" and len(kernels) > 1):
                raise Stopped("ended the kernel")
            return {"status": "ok"}

        def close(self):
            pass

    def run(*sources, **limits):
        list(
            Run(
                [nb.cell(source) for source in sources],
                "",
                None,
                Scratch(tmp_path, {}, Limits(**limits), Surroundings()),
            ).steps()
        )
        return kernels

    monkeypatch.setattr(notebook, "Kernel", NotingKernel)
    return run


def test_an_interrupted_kernel_is_kept_and_gets_the_cells_definitions(given_to_kernels):
    cell = "x = 1\nloop()\nimport os"
    assert given_to_kernels(cell, "after") == [[cell, "import os", "after"]]


def test_a_new_kernel_gets_the_earlier_cells_and_the_constants_too(given_to_kernels):
    cell = "x = 1\ny = crash()\nimport os"
    assert given_to_kernels("before", cell, "after") == [["before", cell], ["before", "x = 1\nimport os", "after"]]


def test_a_cell_that_fails_only_when_repeated_is_dropped(given_to_kernels):
    kernels = given_to_kernels("only_once()", "kept", "crash()", "after")
    assert kernels[1:] == [["only_once()"], ["kept", "", "after"]]


def test_restarts_count_against_the_notebooks_time(given_to_kernels):
    with pytest.raises(Unfinished):
        given_to_kernels(*["crash()"] * 10, notebook_seconds=2)
