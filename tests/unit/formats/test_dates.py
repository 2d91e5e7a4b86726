"""Dates as people type them."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.formats.dates import from_stamp, parse_moment
from autograder.model.errors import Refusal

NEW_YORK, TODAY = ZoneInfo("America/New_York"), date(2027, 1, 2)


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-03-04 17:00", "2027-03-04 22:00"),
        ("2027/03/04 5pm", "2027-03-04 22:00"),
        ("4 March 2027 5pm", "2027-03-04 22:00"),
        ("Thursday, March 4th at 5 p.m.", "2027-03-04 22:00"),
        ("4-Mar-2027 5.30pm", "2027-03-04 22:30"),
        ("Mar 4, 2027 11:59 PM", "2027-03-05 04:59"),
        ("4 march noon", "2027-03-04 17:00"),
        ("March 4", "2027-03-05 04:59:59"),
        ("Dec 30", "2026-12-31 04:59:59"),
        ("24/09/2027 12:00", "2027-09-24 16:00"),
        ("9/24/27 12:00", "2027-09-24 16:00"),
        ("24.09.2027 12:00", "2027-09-24 16:00"),
        ("3/3/2027 12:00", "2027-03-03 17:00"),
        ("2027-03-04T17:00:00Z", "2027-03-04 17:00"),
        ("2027-03-04 17:00 -0800", "2027-03-05 01:00"),
        ("2027-03-04 17:00 UTC+2", "2027-03-04 15:00"),
        ("2027-03-04 17:00 EST", "2027-03-04 22:00"),
        ("2027-03-04 17:00 Europe/Berlin", "2027-03-04 16:00"),
        ("tomorrow 9am", "2027-01-03 14:00"),
        ("Friday 17:00", "2027-01-08 22:00"),
    ],
)
def test_dates_as_people_type_them(typed, utc):
    assert parse_moment(typed, NEW_YORK, TODAY) == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("03/04/2027", "04 March or 03 April"),
        ("3/4 5pm", "could be"),
        ("03.04.27", "could be"),
        ("March 4 midnight", "23:59"),
        ("Friday 4 March 2027", "is a Thursday"),
        ("2027-03-14 02:30", "clocks change"),
        ("2027-11-07 01:30", "clocks change"),
        ("2027-03-04 17:00 PST", "PST is not"),
        ("March 2027", "a day and a month"),
        ("17:00", "a day and a month"),
        ("30 February 2027", "not a date"),
        ("2027-13-04", "not a date"),
        ("next friday", "not a date"),
        ("", "not a date"),
    ],
)
def test_an_ambiguous_date_is_refused(typed, said):
    with pytest.raises(Refusal, match=said):
        parse_moment(typed, NEW_YORK, TODAY)


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2090, 1, 1)),
    st.sampled_from(["%Y-%m-%d %H:%M", "%d %B %Y %I:%M %p", "%a %b %d, %Y %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"]),
)
def test_a_date_is_read_rightly_or_refused(moment, pattern):
    moment = moment.replace(second=0, microsecond=0, fold=0)
    try:
        read = parse_moment(moment.strftime(pattern), NEW_YORK, TODAY)
    except Refusal as refusal:
        assert "clocks change" in str(refusal) or ("/" in pattern and moment.day <= 12)
    else:
        assert read == moment.replace(tzinfo=NEW_YORK).astimezone(UTC).replace(tzinfo=None)


def test_the_exchanges_own_zone_is_understood():
    assert from_stamp("2027-01-05 09:00:00.0 PST", ZoneInfo("America/Los_Angeles")) == datetime(2027, 1, 5, 17)
    assert from_stamp("2027-01-05 09:00:00.0 America/Los_Angeles", NEW_YORK) == datetime(2027, 1, 5, 17)
