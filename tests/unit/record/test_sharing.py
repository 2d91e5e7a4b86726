"""A course whose folder is shared with a group, by `chmod g+ws`."""

import os
import stat

import pytest

from autograder.workflow.handing_out.release import generate
from autograder.workflow.results.export import make_sheet, save_sheet
from tests.staff import WRONG, Staff, work


def modes_after_a_round(root, mode):
    """The modes of all that the round has made, by a TA whose umask closes everything."""
    staff = Staff(root)
    root.chmod(mode)
    before = set(root.rglob("*"))
    umask = os.umask(0o077)
    try:
        staff.roster()
        staff.collect({"ann/hw.ipynb": work(WRONG), "ann/data/a.txt": b"a"})
        staff.collect({"ann/hw.ipynb": work()})
        staff.grade()
        save_sheet(staff.record, make_sheet(staff.record, "hw"), None)
    finally:
        os.umask(umask)
    made = {
        path.relative_to(root).as_posix(): stat.S_IMODE(path.stat().st_mode) for path in set(root.rglob("*")) - before
    }
    assert {"gradebook.db", "submitted/ann/hw/hw.ipynb", "autograded/ann/hw", "outbox/hw-grades.csv"} <= made.keys()
    return {mode for name, mode in made.items() if not name.startswith(("file-", ".autograder.lock"))}


def test_colleagues_can_change_all_that_a_round_makes(tmp_path):
    assert modes_after_a_round(tmp_path, 0o2770) == {0o2770, 0o660}


@pytest.mark.parametrize("mode", [0o770, 0o2750])
def test_in_any_other_folder_the_umask_decides(tmp_path, mode):
    assert {each & 0o777 for each in modes_after_a_round(tmp_path, mode)} == {0o700, 0o600}


def test_the_first_release_works_with_nbgraders_own_setting_for_groups(tmp_path):
    staff = Staff(tmp_path, "c.CourseDirectory.groupshared = True")
    assert list(generate(staff.course, "hw")) == ["hw.ipynb"]
