"""Dates as people type them. The gradebook holds naive UTC, and so does everything returned here."""

import functools
import math
import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.formats.text import count
from autograder.model.errors import Refusal

EXAMPLE = 'Write it like "2027-03-04 17:00" or "4 March 2027 5pm".'
_zone_names = functools.cache(available_timezones)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
END_OF_DAY = time(23, 59, 59)


def parse_moment(text: str, zone: ZoneInfo, today: date | None = None) -> datetime:
    """Read a date that a person typed. Raises Refusal if it could mean more than one moment.

    A date with no time ends at 23:59:59. A date with no year is the one nearest to today.
    """
    today = today or datetime.now(zone).date()
    try:
        spelled, zone = _spell_out(text, zone, today)
        moment = _read(spelled, zone, today)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise ValueError("the clocks change at that hour, so give an offset such as -0500")
        return moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError, LookupError, OSError) as error:
        cause = "it is not a date" if isinstance(error, parser.ParserError) else error
        raise Refusal(f"Cannot take {text[:80]!r} as a date: {cause}. {EXAMPLE}") from None


def _spell_out(text: str, zone: ZoneInfo, today: date) -> tuple[str, ZoneInfo]:
    """Rewrite the words that dateutil misreads. Return the text, and the zone that it names or else `zone`."""
    if len(text) > 100:
        raise ValueError("it is too long")
    if re.search(r"(?i)\bmidnight\b", text):
        raise ValueError("midnight may be the start or the end of that day, so write 23:59")
    if named := re.search(r"\b[A-Z][a-z]+(/[A-Z][\w-]+)+", text):
        text, zone = text.replace(named[0], ""), ZoneInfo(named[0])
    text = re.sub(r"(?i)\b(12 ?)?(noon|midday)\b", "12:00", text)
    text = re.sub(r"(?i)\b(UTC|GMT) ?(?=[+-]\d)", "", text)  # dateutil reads UTC+2 as two hours behind
    text = re.sub(r"(?i)\b(\d{1,2})\.(\d\d)(?= ?[ap]\.?m)", r"\1:\2", text)
    for word, days in (("today", 0), ("tomorrow", 1)):
        text = re.sub(rf"(?i)\b{word}\b", str(today + timedelta(days)), text)
    return " ".join(text.split()), zone


def _read(text: str, zone: ZoneInfo, today: date) -> datetime:
    """Parse a date, and fill in what it leaves out. Raises ValueError if it has more than one reading."""

    def read(default: datetime, **order: bool) -> datetime:
        return parser.parse(text, default=default, tzinfos=lambda *given: _zone(zone, *given), **order)

    # What the text leaves out shows as a difference between two defaults.
    one, other = read(datetime(2000, 1, 1, 1)), read(datetime(2004, 3, 20, 2))
    has_year, has_month, has_day = one.year == other.year, one.month == other.month, one.day == other.day
    weekday = re.search(rf"(?i)\b({'|'.join(WEEKDAYS)})", text)
    if has_month and has_day:
        if not re.search(r"\b\d{4}([-/.]\d|\d{4})", text):  # a year in front is followed by the month
            orders = ({"dayfirst": True}, {"yearfirst": True})
            if readings := {read(datetime(2000, 1, 1, 1), **order).date() for order in orders} - {one.date()}:
                raise ValueError(f"it could be {one:%d %B} or {readings.pop():%d %B}, or in another year")
        years = [one.year] if has_year else [today.year + shift for shift in (-1, 0, 1)]
        day = min((one.date().replace(year=year) for year in years), key=lambda day: abs(day - today))
        if weekday and WEEKDAYS[day.weekday()] != weekday[1].lower():
            raise ValueError(f"{day:%d %B %Y} is a {day:%A}")
    elif weekday and not (has_year or has_month or has_day):
        ahead = (WEEKDAYS.index(weekday[1].lower()) - today.weekday()) % 7
        if not ahead:
            raise ValueError("that is both today and a week from today")
        day = today + timedelta(ahead)
    else:
        raise ValueError("it needs a day and a month")
    if not 1990 < day.year < 2200:
        raise ValueError(f"the year would be {day.year}")
    return datetime.combine(day, one.time() if one.hour == other.hour else END_OF_DAY, one.tzinfo)


def _zone(course_zone: ZoneInfo, name: str | None, offset: int | None) -> tzinfo | None:
    """An abbreviation such as CST means different things on different continents: only the course's count."""
    if offset is not None:
        return tz.tzoffset(None, offset)
    if name is None:
        return None
    for month in (1, 7):
        if (sample := datetime(date.today().year, month, 15, tzinfo=course_zone)).tzname() == name:
            return tz.tzoffset(name, sample.utcoffset())
    raise ValueError(f"{name} is not this course's time zone, {course_zone}; give an offset such as -0800")


def _in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(zone)


def in_full(moment: datetime, zone: ZoneInfo) -> str:
    """A time to confirm, with its weekday and zone, such as "Monday 4 January 2027, 19:45 UTC"."""
    local = _in_zone(moment, zone)
    seconds = f":{local:%S}" if local.second else ""
    place = "" if zone.key == "UTC" else f" ({zone.key}, UTC{local:%z})"
    return f"{local:%A} {local.day} {local:%B %Y, %H:%M}{seconds} {local:%Z}{place}"


def in_short(moment: datetime | None, zone: ZoneInfo) -> str:
    """A time for a table; nothing for None."""
    return f"{_in_zone(moment, zone):%Y-%m-%d %H:%M:%S %Z}" if moment else ""


def in_brief(moment: datetime | None, zone: ZoneInfo, exact: bool = False) -> str:
    """A time for a sentence, such as "4 Jan 2027, 19:45 UTC"; nothing for None. Seconds can decide who is late."""
    if moment is None:
        return ""
    local = _in_zone(moment, zone)
    seconds = f":{local:%S}" if exact and local.second else ""
    return f"{local.day} {local:%b %Y, %H:%M}{seconds} {local:%Z}"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def on_the_clock(moment: datetime, zone: ZoneInfo) -> datetime:
    """What the clocks in the zone show at that moment."""
    return _in_zone(moment, zone).replace(tzinfo=None)


def days_later(moment: datetime, days: float, zone: ZoneInfo) -> datetime:
    """The same time on the clock some days on, also when the clocks change between."""
    if not days:
        return moment
    local = on_the_clock(moment, zone) + timedelta(days=days)
    return local.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)


def clock_number(moment: datetime | None, zone: ZoneInfo) -> int:
    """What the clocks in the zone show, as one number that grows with time, such as 20270304170000; 0 for None."""
    return int(f"{on_the_clock(moment, zone):%Y%m%d%H%M%S}") if moment else 0


def as_stamp(moment: datetime) -> bytes:
    """The content of nbgrader's timestamp.txt."""
    return f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC".encode()


def from_stamp(text: str, zone: ZoneInfo) -> datetime:
    """Read a timestamp of the exchange, whose time zone is `zone`. Raises ValueError."""
    clock, _, last_word = text[:100].strip().rpartition(" ")
    try:
        if "/" in last_word and last_word in _zone_names():  # as in nbgrader's own examples
            moment = parser.parse(clock, ignoretz=True).replace(tzinfo=ZoneInfo(last_word))
        else:
            moment = parser.parse(text[:100], tzinfos=lambda *given: _zone(zone, *given))
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except OverflowError as error:
        raise ValueError(f"{text[:100]} is no time") from error
    if not 1970 <= moment.year < 2200:
        raise ValueError(f"the year would be {moment.year}")
    return moment


def duration(seconds: float) -> str:
    """A length of time in words, rounded up to the minute."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    days, hours = divmod(hours, 24)
    parts = {"day": days, "hour": hours, "minute": minutes}
    return " ".join(count(number, unit) for unit, number in parts.items() if number)
