"""The course for which a real Moodle wrote the files in data/moodle/."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

from tests import notebooks as nb
from tests.staff import LATE_POLICY

FILES = Path(__file__).parent / "data/moodle"
DUE = datetime(2026, 12, 20, 12)


def set_up(staff):
    source = json.loads(zipfile.Path(FILES / "team.zip", "Team A_1_assignsubmission_file/ps1.ipynb").read_text())
    source["cells"][0]["source"] = "def f(x):\n    ### BEGIN SOLUTION\n    return 2*x\n    ### END SOLUTION"
    nb.write(staff.root / "source/hw/hw.ipynb", json.dumps(source).encode())
    staff.configure(LATE_POLICY)
    staff.due(DUE)
