import json

import pytest

from autograder.model.errors import Unreadable
from autograder.scoring.repair.reading import MOST_CELLS, StudentCell, might_be_notebook, read_cells


def read(*cells):
    return read_cells("hw.ipynb", json.dumps({"cells": cells}).encode())


def test_only_text_and_labels_are_kept():
    metadata = {"nbgrader": {"grade_id": "q", "points": 99}, "tags": ["skip-execution"], "id": "colab"}
    attachments = {"a": {"image/png": "AA", "text/html": "<script>"}}
    cell = {"cell_type": "code", "source": ["a\r\n", "b\0"], "metadata": metadata, "attachments": attachments}
    assert read(cell) == [StudentCell("code", "a\nb", 0, "q", "colab", True, {"a": {"image/png": "AA"}})]


def test_parts_of_the_wrong_type_count_as_empty():
    assert read(7, {"cell_type": 1, "source": None, "metadata": []}) == [StudentCell("raw", "", 0, attachments={})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (b"<html>", "a web page"),
        (b"print(1)", "does not hold JSON"),
        (b'{"cells": [', "truncated or damaged"),
        (b'{"worksheets": [], "nbformat": 3}', "not in notebook format 4"),
        (json.dumps({"cells": [{}] * (MOST_CELLS + 1)}).encode(), "more than 5000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_notebook_gets_a_cause(content, cause):
    with pytest.raises(Unreadable, match=f"hw.ipynb .*{cause}"):
        read_cells("hw.ipynb", content)


def test_a_notebook_is_known_by_its_name_or_its_content():
    assert might_be_notebook("HW.IPYNB", b"")
    assert might_be_notebook("hw.txt", b'{"cells": [{"cell_type": "code"}]}')
    assert not might_be_notebook("data.json", b'{"rows": []}')
