"""One small assignment and the same generated submissions under `autograder grade`, stock nbgrader and `otter run`.

python -m benchmarks.alternatives --otter PATH [--patience 60]

Otter's environment needs otter-grader, ipykernel and NumPy.
"""

import argparse
import contextlib
import copy
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.model.cells import GUARD
from benchmarks.alternatives_cases import CASES, EXERCISES, POINTS
from benchmarks.measure import heading, row
from tests import notebooks as nb
from tests.courses import Course

# Stock nbgrader puts a deleted test cell back only with the second line.
SETTINGS = "c.Execute.timeout = 10\nc.OverwriteCells.add_missing_cells = True\n"
OTTER_SETTINGS = "# ASSIGNMENT CONFIG\ngenerate: {show_hidden: true}\nexport_cell: false\ntests: {ok_format: false}"
COLOURS = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Outcome:
    """What a tool made of one submission."""

    score: str
    messages: str = ""  # of its failed tests


def nbgrader_course(root, has_checks):
    """Make an nbgrader course, with the tests as hidden asserts or as hidden checks."""
    cells, checks = [nb.given("imports", "import numpy as np")], ["import numpy as np"]
    for name, (body, test) in EXERCISES.items():
        hidden = GUARD if has_checks else f"assert {test}"
        tests = f"assert callable({name})\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells += [nb.function(name, "values", body), nb.asserts(f"check_{name}", tests, POINTS)]
        statement = f'assert {test.replace(f"{name}(", f"student.{name}(")}, "The result is wrong."'
        checks.append(f'def test_{name}(student):\n    """{name} is right."""\n    {statement}')
    course = Course.ordinary(root, cells, SETTINGS)
    if has_checks:
        nb.write(root / "reference/ps/checks.py", "\n\n".join(checks).encode())
    return course


def submission(released, case, outside):
    """Fill in a released notebook of any of the tools, as the case's student would."""
    cells = []
    for cell in copy.deepcopy(released["cells"]):
        if defined := re.match(r"def (\w+)", cell["source"]):
            cell["source"] = case.answer(defined[1]).replace("OUTSIDE", repr(str(outside)))
        is_last_test = cell["source"].startswith(("assert callable(count_above)", 'grader.check("count_above")'))
        cells.append(cell)
        if is_last_test and case.test_cells == 0:
            cells.pop()
        elif is_last_test and case.test_cells == 2:
            cells.append(cell | {"id": "pasted"})
    return released | {"cells": cells}


class Ours:
    def __init__(self, root, has_checks):
        self.course = nbgrader_course(root, has_checks)
        self.course.run("release", "ps", expect=None)
        self.released = self.course.blank()

    def grade(self, student, book):
        self.course.submit(student, book)
        graded = self.course.grade("--student", student, expect=None)[student]
        if graded["state"] != "final":
            return Outcome(graded["state"])
        return Outcome(f"{graded['score']:g}", "\n".join(each["feedback"] for each in graded["questions"].values()))


class Stock:
    def __init__(self, root):
        self.course = nbgrader_course(root, has_checks=False)
        self.course.execute("nbgrader", "generate_assignment", "ps")
        self.released = self.course.blank()

    def grade(self, student, book):
        self.course.submit(student, book)
        if self.course.execute("nbgrader", "autograde", "ps", "--student", student, expect=None).returncode:
            return Outcome("no score")
        score = sum(points or 0 for key, points in self.course.grades().items() if key[0] == student)
        cells = nb.read(self.course.folder("autograded", student) / "ps.ipynb")["cells"]
        lines = [line for cell in cells for output in cell.get("outputs", ()) for line in output.get("traceback", ())]
        return Outcome(f"{score:g}", COLOURS.sub("", "\n".join(lines)))


class Otter:
    """`otter assign` makes the release and the zip, with tests that are functions. `otter run` uses no Docker."""

    def __init__(self, root, otter, patience):
        self.root, self.otter, self.patience = root, otter, patience
        self.environment = os.environ | {"PATH": f"{Path(otter).parent}{os.pathsep}{os.environ['PATH']}"}
        self.environment["TMPDIR"] = str(root)  # so that a run that we stop leaves nothing behind
        cells = [nb.cell(OTTER_SETTINGS, "raw"), nb.cell("import numpy as np")]
        for name, (body, test) in EXERCISES.items():
            cells += [
                nb.cell(f"# BEGIN QUESTION\nname: {name}", "raw"),
                nb.cell("# BEGIN SOLUTION", "raw"),
                nb.cell(nb.function(name, "values", body)["source"].replace("###", "#")),
                nb.cell("# END SOLUTION", "raw"),
                nb.cell("# BEGIN TESTS", "raw"),
                self._test(name, f"callable({name})", points=0, is_hidden=False),
                self._test(name, test, points=POINTS, is_hidden=True),
                nb.cell("# END TESTS", "raw"),
                nb.cell("# END QUESTION", "raw"),
            ]
        nb.write(root / "ps.ipynb", nb.notebook(cells))
        Course(root, "ps").execute(otter, "assign", "ps.ipynb", "dist", env=self.environment)
        self.released = nb.read(root / "dist/student/ps.ipynb")
        [self.archive] = root.glob("dist/autograder/*.zip")

    @staticmethod
    def _test(name, test, points, is_hidden):
        settings = f'""" # BEGIN TEST CONFIG\npoints: {points}\nhidden: {is_hidden}\n""" # END TEST CONFIG'
        function = "test_hidden" if is_hidden else "test_visible"
        return nb.cell(f"{settings}\ndef {function}({name}):\n    import numpy as np\n    assert {test}")

    def grade(self, student, book):
        folder = self.root / student
        nb.write(folder / "ps.ipynb", book)
        command = [self.otter, "run", "-a", self.archive, "ps.ipynb"]
        quiet = subprocess.DEVNULL
        process = psutil.Popen(command, cwd=folder, env=self.environment, stdout=quiet, stderr=quiet)
        try:
            status = process.wait(self.patience)
        except psutil.TimeoutExpired:
            for each in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
            process.wait()
            return Outcome(f"still running after {self.patience} s")
        if status:
            return Outcome("no score")
        tests = json.loads((folder / "results.json").read_text())["tests"]
        return Outcome(f"{sum(test.get('score', 0) for test in tests):g}", "\n".join(test["output"] for test in tests))


def describe(tool, case, student, outside):
    """Grade the case's submission with one tool, and say what happened."""
    outcome = tool.grade(student, submission(tool.released, case, outside))
    notes = [outcome.score]
    if case.faulty_line:
        notes.append("line shown" if case.faulty_line in outcome.messages else "line not shown")
    if "OUTSIDE" in case.last_answer:
        notes.append("file written" if outside.exists() else "file not written")
        outside.unlink(missing_ok=True)
    return ", ".join(notes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--otter", required=True, help="the path of an `otter` command")
    parser.add_argument("--patience", type=int, default=60, help="the seconds after which `otter run` is stopped")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tools = {
            "Ours, checks": Ours(folder / "checks", has_checks=True),
            "Ours, asserts": Ours(folder / "asserts", has_checks=False),
            "Stock nbgrader": Stock(folder / "stock"),
            "`otter run`": Otter(folder / "otter", Path(options.otter).absolute(), options.patience),
        }
        heading(f"Score out of {POINTS * len(EXERCISES)}", *tools)
        for number, case in enumerate(CASES):
            row(case.title, *(describe(tool, case, f"s{number}", folder / "outside.txt") for tool in tools.values()))


if __name__ == "__main__":
    main()
