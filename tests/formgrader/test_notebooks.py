"""Students' scripts, in what we save in autograded/ and on Formgrader's page for a notebook."""

import copy
import json

import pytest
from bs4 import BeautifulSoup
from nbgrader.server_extensions.formgrader.formgrader import FormgradeExtension

from autograder.formgrader.notebook_page import notebook_page
from autograder.model.errors import Refusal
from autograder.scoring.saved_outputs import LEFT_OUT, with_harmless_outputs
from tests import notebooks as nb
from tests.formgrader import scripts

VALUES = {"index": 0, "total": 1, "base_url": ""}


def page_of(path):
    return notebook_page(FormgradeExtension().build_extra_config(), path, VALUES)


def test_saved_outputs_keep_tables_and_pictures_and_the_scored_cells_are_unchanged():
    cells = [{"cell_type": "code", "outputs": scripts.outputs()}]
    before = copy.deepcopy(cells)
    table, _, _, script, _, svg, broken, picture, widget, *_ = with_harmless_outputs(cells)[0]["outputs"]
    assert table["data"] == {"text/html": "<table><tbody><tr><td>A cell</td></tr></tbody></table><img>"}
    assert script["data"] == broken["data"] == widget["data"] == {"text/plain": LEFT_OUT}
    assert (picture["data"], picture["metadata"]) == ({"image/png": scripts.PIXEL}, {"image/png": {"height": 20}})
    assert svg["data"] == {"image/svg+xml": scripts.SVG}
    assert cells == before


def test_html_that_would_take_long_to_parse_is_left_out():
    output = {"output_type": "display_data", "data": {"text/html": "<div>" * 200_000, "text/plain": "<HTML>"}}
    assert with_harmless_outputs([{"outputs": [output]}])[0]["outputs"][0]["data"] == {"text/plain": "<HTML>"}


def test_the_page_of_a_notebook_from_stock_nbgrader_holds_no_script_of_the_students(tmp_path):
    nb.write(tmp_path / "hw.ipynb", scripts.notebook())
    page, headers = page_of(tmp_path / "hw.ipynb")
    body = BeautifulSoup(page, "html.parser").select_one("#notebook-container")
    assert not body.select("script, iframe, svg, style, a[href]")
    assert not [name for tag in body.find_all() for name in tag.attrs if name.startswith("on")]
    assert all(tag["src"].startswith("data:image/") for tag in body.select("img[src]"))
    assert body.select_one("td").text == "A cell" and body.select_one("mfrac").text == "ab"
    assert body.select_one("img[alt='a dot']")["src"].endswith(scripts.PIXEL)
    assert "https://" not in "".join(tag.get("src", "") for tag in BeautifulSoup(page, "html.parser").select("script"))
    assert "script-src 'self' 'unsafe-hashes' 'sha256-" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("content", ["{", json.dumps({"cells": [3]})])
def test_a_damaged_notebook_is_refused_in_words(tmp_path, content):
    (tmp_path / "hw.ipynb").write_text(content)
    with pytest.raises(Refusal, match="Press Autograde"):
        page_of(tmp_path / "hw.ipynb")


def test_the_cells_of_a_page_share_the_limit_on_linked_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.pages.cells.MOST_LINKED_MB", 0.15)
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    nb.write(tmp_path / "hw.ipynb", nb.notebook([nb.text("![](a.png)") for _ in range(8)]))
    assert page_of(tmp_path / "hw.ipynb")[0].count('src="data:image/png') == 2
