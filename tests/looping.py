"""An assignment whose hidden tests loop over the files of a folder, and so pass if there are none."""

from tests import notebooks as nb

LOOP = """### BEGIN HIDDEN TESTS
import glob
{}
for path in glob.glob("cases/*.txt"):
    given, expected = map(int, open(path).read().split())
    assert double(given) == expected
### END HIDDEN TESTS"""
CELLS = [
    nb.function("double", "v", "return 2 * v"),
    nb.asserts("in_judge", "double(1)\n" + LOOP.format("")),
    nb.asserts("in_kernel", "double(1)\n" + LOOP.format("get_ipython()")),
]
WRONG = "def double(v):\n    return 3"


def write_cases(course):
    nb.write(course.source.parent / "cases" / "1.txt", b"4321 8642")
