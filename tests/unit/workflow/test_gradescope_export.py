from datetime import datetime

import pytest

from autograder.model.errors import Refusal
from tests.gradescope_export import TOP, export
from tests.staff import LATE_POLICY, WRONG, Staff, at, work

ANN, BOB, CY = ("Ann Lee", "'007'", "ann@x.edu"), ("Bob Ray", "", "BOB@x.edu"), ("Cy Oh", "'3'", "cy@x.edu")
FIRST, SECOND = "2025-12-01 02:52:07.938335000 Z", "2025-12-02 10:00:00.000000000 -08:00"


@pytest.fixture
def staff(tmp_path):
    staff = Staff(tmp_path, LATE_POLICY)
    staff.roster("id,name,email\nann,Ann Lee,ann@x.edu\nbob,Bob Ray,bob@x.edu\ncy,Cy Oh,cy@x.edu\n")
    staff.due(at(2))
    return staff


def test_active_submissions_are_collected_with_their_times_and_groups(staff):
    files = export([([ANN, BOB], FIRST, work()), ([CY], SECOND, work(note="late"))])
    assert not staff.collect(files).problems
    assert staff.graded() == {"ann": 8, "bob": 8, "cy": 7.2}
    standings = staff.standings()
    assert standings["bob"].handed_in == datetime(2025, 12, 1, 2, 52, 7, 938335)
    assert standings["cy"].handed_in == at(2, 18)
    assert [each.group for each in standings.values()] == ["Gradescope: ann, bob"] * 2 + [""]
    assert staff.collect(files).new == []


def test_a_member_who_then_hands_in_alone_leaves_the_group(staff):
    staff.collect(export([([ANN, BOB], FIRST, work())]))
    staff.collect(export([([ANN], FIRST, work()), ([BOB], SECOND, work(WRONG))]))
    assert staff.graded() == {"ann": 8, "bob": 0, "cy": "missing"}


@pytest.mark.parametrize(("left", "cy"), [([ANN], "held"), ([ANN, CY], 8)])
def test_a_member_who_was_removed_from_the_submission_is_listed_and_held(staff, left, cy):
    staff.collect(export([([ANN, BOB, CY], FIRST, work())]))
    assert "no longer on their group's" in dict(staff.collect(export([(left, FIRST, work())])).problems)["bob"]
    assert staff.graded() == {"ann": 8, "bob": "held", "cy": cy}


def test_a_group_that_is_in_another_part_of_the_export_stays(staff):
    staff.collect(export([([ANN, BOB], FIRST, work())]))
    assert not staff.collect(export([([CY], FIRST, work())])).problems
    assert staff.standings()["bob"].group == "Gradescope: ann, bob"


def test_an_earlier_submission_that_is_active_again_is_held(staff):
    staff.collect(export([([ANN], SECOND, work(WRONG))]))
    assert staff.collect(export([([ANN], FIRST, work())])).concerns
    assert staff.standings()["ann"].state == "held"


def test_work_of_a_stranger_or_of_nobody_waits_and_missing_files_are_told(staff):
    files = export([([ANN, ("Di Fox", "'9'", "di@x.edu")], FIRST, work()), ([], FIRST, work()), ([CY], FIRST, None)])
    collected = staff.collect(files)
    assert (collected.new, len(collected.concerns)) == (["ann"], 2)
    assert collected.problems == [
        ("submission_102", "the export lists it for Cy Oh, but has no files of it. Export again.")
    ]


@pytest.mark.parametrize(
    "metadata", ["", "submission_100: " + "[" * 5000, "submission_100: !!python/name:os.getcwd ''"], ids=len
)
def test_metadata_that_is_not_gradescopes_is_refused(staff, metadata):
    with pytest.raises(Refusal, match="does not have Gradescope's format"):
        staff.collect(export([([ANN], FIRST, work())]) | {f"{TOP}/submission_metadata.yml": metadata.encode()})
