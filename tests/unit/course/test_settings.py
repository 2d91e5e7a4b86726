"""Our settings, and the late policy."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from autograder.course.settings import LatePolicy
from autograder.course.source import fingerprint
from autograder.model.errors import Refusal

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    ("hours", "share"), [(0, 0), (0.25, 0), (0.26, 0.1), (24, 0.1), (24.01, 0.2), (72, 0.3), (72.01, 1)]
)
def test_each_day_begun_costs_its_share(hours, share):
    policy, due = LatePolicy(grace_minutes=15, percent_per_day=10, cutoff_days=3), datetime(2027, 1, 4, 22)
    assert policy.share_lost(due, due + timedelta(hours=hours), NEW_YORK) == pytest.approx(share)


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [
        ("2026-10-31 21:00", "2026-11-01 21:30", 1),  # 17:00 to 16:30 the next day, which had 25 hours
        ("2027-03-13 22:00", "2027-03-14 21:30", 2),  # 17:00 to 17:30 the next day, which had 23
        ("2026-11-01 05:45", "2026-11-01 06:15", 1),  # 01:45 to the second 01:15
    ],
)
def test_days_are_the_calendars_when_the_clocks_change(due, handed_in, days):
    moments = map(datetime.fromisoformat, (due, handed_in))
    assert LatePolicy(percent_per_day=10).share_lost(*moments, NEW_YORK) == pytest.approx(days / 10)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("c.Autograder.cel_seconds = 5", "cell_seconds"),
        ("c.Autograder.memory_mb = '2G'", "memory_mb"),
        ("c.LatePolicy.percent_per_day = -1", "percent_per_day"),
        ("c.Latepolicy.percent_per_day = 10", "Did you mean c.LatePolicy?"),
        ("c.Autograde.memory_mb = 100", "Did you mean c.Autograder?"),
        ("c.Autograder.timezone = 'PST'", "not a time zone"),
    ],
)
def test_a_faulty_setting_is_refused(staff, line, said):
    with pytest.raises(Refusal, match=said):
        staff.configure(line)


@pytest.mark.parametrize(
    ("setting", "is_stale"),
    [("download_mb = 5", False), ("timezone = 'Asia/Tokyo'", False), ("cell_seconds = 5", True)],
)
def test_only_a_setting_that_can_change_a_mark_makes_grades_stale(staff, setting, is_stale):
    before = fingerprint(staff.course, "hw")
    staff.configure(f"c.Autograder.{setting}")
    assert (fingerprint(staff.course, "hw") != before) is is_stale
