"""The graded class of 1,000 students that several benchmarks share. It is slow to make, so it can be kept."""

import contextlib
import random
import re
import sys
import tempfile
from pathlib import Path

from tests import notebooks as nb
from tests.courses import REPOSITORY, Course

STUDENTS, FUNCTIONS, WRITTEN = 1000, 20, 4


@contextlib.contextmanager
def large_class():
    """Yield a copy of the class. The original is kept in the folder that the command line names, if it names one."""
    with tempfile.TemporaryDirectory() as scratch:
        original = Path(sys.argv[1]).absolute() if len(sys.argv) > 1 else Path(scratch, "class")
        if not (original / "gradebook.db").exists():
            _make(original)
        yield Course(original, "ps").copy(Path(scratch, "copy"))


def _make(root):
    """Make and grade the class. Every written answer is different, and has maths in it."""
    cells = []
    for number in range(FUNCTIONS):
        cells += [
            nb.function(f"f{number}", "v", f"return v + {number}"),
            nb.asserts(f"t{number}", f"assert f{number}(1) == {number + 1}"),
        ]
    for number in range(WRITTEN):
        cells += [
            nb.text(f"## Question {number}\nWhy does descent converge?"),
            nb.written(f"why{number}", "The cost is convex."),
        ]
    course = Course.ordinary(root, cells)
    course.execute("nbgrader", "generate_assignment", course.assignment)
    words = re.findall("[a-z]+", (REPOSITORY / "docs/ta.md").read_text())
    for number in range(STUDENTS):
        chance = random.Random(number)
        answers = {
            f"why{each}": f"{' '.join(chance.choices(words, k=60))} $\\theta_{{{number}}} - \\eta \\nabla J$"
            for each in range(WRITTEN)
        }
        answers |= {
            f"f{each}": f"def f{each}(v):\n    return v - {chance.randrange(1, 6)}"
            for each in chance.sample(range(FUNCTIONS), 3)
        }
        course.submit(f"s{number:04}", course.solved(**answers))
    rows = [f"s{number:04},Generated Student {number},Section {number % 6 + 1}\n" for number in range(STUDENTS)]
    (root / "roster.csv").write_text("".join(["id,name,section\n", *rows]))
    course.run("roster", "roster.csv")
    course.grade()
