"""Runs the course's self-checks in this process, on answers as a notebook would hold them."""

import contextlib
import functools
import importlib
import io
import linecache
import sys

from tests import notebooks as nb
from tests.corpus import TYPED_FINDINGS
from tests.courses import REPOSITORY

MODULES = ("edition", "coursekit", "lab", "selfcheck")


@contextlib.contextmanager
def course_modules(assignment):
    """Import an assignment's modules, whose names the other assignments use too."""
    others = {name: sys.modules.pop(name) for name in MODULES if name in sys.modules}
    sys.path.insert(0, str(REPOSITORY / "source" / assignment))
    try:
        yield {name: importlib.import_module(name) for name in MODULES}
    finally:
        sys.path.pop(0)
        for name in MODULES:
            sys.modules.pop(name, None)
        sys.modules.update(others)


@functools.cache
def cells(assignment):
    """The sources of the answer cells and of the self-check cells, each by grade id."""
    answers, checks = {}, {}
    for cell in nb.read_source(REPOSITORY / "source" / assignment / f"{assignment}.ipynb")["cells"]:
        name = nb.name_of(cell) or ""
        if name.startswith("check_"):
            checks[name.removeprefix("check_")] = cell["source"].partition("### BEGIN HIDDEN")[0]
        elif name and cell["cell_type"] == "code" and cell["metadata"]["nbgrader"]["solution"]:
            answers[name] = nb.without_markers(cell["source"])
    return answers, checks


class Notebook:
    """The solved notebook, with some answers replaced."""

    def __init__(self, assignment, modules, /, **answers):
        solved, self.checks = cells(assignment)
        self.not_yet = modules["coursekit"].NotYet
        self.names = {"__name__": "__main__", **modules}
        self.run("setup", "import matplotlib.pyplot as plt\nimport numpy as np")
        if "student_id" in solved:
            self.run("data", "x, y = lab.my_data('instructor')\nX = lab.with_ones(x)")
        typed = {name: source for name, source in TYPED_FINDINGS.items() if name in solved}
        for name, source in (solved | typed | answers).items():
            with contextlib.suppress(Exception):
                self.run(name, source)

    def run(self, name, source):
        file = f"cell-{name}"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(source, file, "exec"), self.names)
        return printed.getvalue()

    def check(self, name):
        """What a self-check cell says."""
        try:
            return self.run("check", self.checks[name])
        except self.not_yet as problem:
            return f"Not yet. {problem}"
