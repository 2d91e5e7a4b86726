import nbformat
import pytest
from nbgrader.utils import compute_checksum

from autograder.internals.nbgrader_checksum import has_own_checksum
from tests import notebooks as nb


@pytest.mark.parametrize(
    "cell", [nb.given("g", "é = 1"), nb.answer("a", "x"), nb.asserts("t", "x"), nb.written("w", "x"), nb.task("k", "x")]
)
def test_the_checksum_is_nbgraders(cell):
    labels = cell["metadata"]["nbgrader"] | {"checksum": compute_checksum(nbformat.from_dict(cell))}
    assert has_own_checksum(cell["source"], cell["cell_type"], labels)
    assert not has_own_checksum(cell["source"] + " ", cell["cell_type"], labels)
