import io
import zipfile

import pytest

from tests import notebooks as nb
from tests.staff import CELLS


@pytest.mark.long
def test_the_zip_for_gradescope_is_offered_only_while_it_is_of_the_current_source(app, staff):
    assert "Download the zip for Gradescope" not in app.get("overview").text
    app.post("gradescope")
    assert "In Gradescope, set the autograder's points to 8." in app.finished_job().notes
    assert "Download the zip for Gradescope" in app.get("overview").text
    assert (
        "run_autograder"
        in zipfile.ZipFile(io.BytesIO(app.request("GET", app.url("gradescope.zip")).content)).namelist()
    )
    nb.write(staff.root / "source/hw/hw.ipynb", nb.notebook(CELLS[:-1]))
    assert "Make the zip first" in app.request("GET", app.url("gradescope.zip")).json()["error"]
