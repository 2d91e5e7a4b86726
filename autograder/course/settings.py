"""Our settings in nbgrader_config.py, checked before anything is done with them."""

import dataclasses
import difflib
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from traitlets.config import Config

from autograder.formats.dates import on_the_clock
from autograder.model.detail import Detail
from autograder.model.errors import Refusal
from autograder.model.limits import Limits

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class LatePolicy:
    """These settings say what late work costs. By default it costs nothing."""

    grace_minutes: float = 0
    """Work that is late by at most this many minutes costs nothing."""
    percent_per_day: float = 0
    """Late work loses this percentage of its score for each day that has begun since the deadline."""
    cutoff_days: float | None = None
    """Work that is late by more than this many days earns nothing."""
    slip_days: int = 0
    """Each student has this many free late days for the whole term. They are used up before lateness costs anything.
    See docs/term.md."""

    @property
    def applies(self) -> bool:
        return bool(self.percent_per_day) or self.cutoff_days is not None

    def share_lost(self, due: datetime, handed_in: datetime, zone: ZoneInfo) -> float:
        """The share of the score that lateness costs. Days are the calendar's, also when the clocks change."""
        if handed_in - due <= timedelta(minutes=self.grace_minutes):
            return 0
        days = (on_the_clock(handed_in, zone) - on_the_clock(due, zone)) / timedelta(days=1)
        if days <= 0:  # within the hour that the clocks show twice
            days = (handed_in - due) / timedelta(days=1)
        if self.cutoff_days is not None and days > self.cutoff_days:
            return 1
        return min(math.ceil(days) * self.percent_per_day / 100, 1)


@dataclass(frozen=True)
class Practice:
    """These settings say what `autograder watch` gives students. See docs/practice.md."""

    tries: int | None = 3
    """Each student or group gets this many practice tries in each assignment. `None` sets no limit."""
    show: Detail = Detail.FINDINGS
    """With "verdicts", a page says only whether each question passes. With "findings", it also shows each check with
    its hint and the faulty line. With "points", it also shows the points of each question that it checks."""
    after_deadline: bool = False
    """If this is `True`, a student can still practise after their own deadline."""


# Each field of these classes is a setting, such as c.LatePolicy.slip_days. Its docstring goes into the manual.
SECTIONS = {"Autograder": Limits, "LatePolicy": LatePolicy, "Practice": Practice}


def check_sections(config: Config) -> None:
    """traitlets takes any word for a section, so that c.Latepolicy would quietly set nothing."""
    for ours, kind in SECTIONS.items():
        names = {field.name for field in dataclasses.fields(kind)}
        for section, given in config.items():
            is_alike = section.lower().replace("_", "") == ours.lower()
            if section != ours and (is_alike or (isinstance(given, Config) and names & given.keys())):
                raise Refusal(f"nbgrader_config.py: c.{section} has no such setting. Did you mean c.{ours}?")


def late_policy(config: Config) -> LatePolicy:
    return _build(LatePolicy, "LatePolicy", dict(config.LatePolicy))


def practice(config: Config) -> Practice:
    return _build(Practice, "Practice", dict(config.Practice))


def limits(config: Config, root: Path) -> Limits:
    given = dict(config.Autograder)
    given.pop("timezone", None)
    if "timeout" in (execute := {**config.ExecutePreprocessor, **config.Execute}):
        unlimited = not execute["timeout"] or execute["timeout"] < 0
        given.setdefault("cell_seconds", Limits.notebook_seconds if unlimited else execute["timeout"])
    if isinstance(given.get("environment"), Mapping):
        given["environment"] = sorted(_with_absolute_import_path(dict(given["environment"]), root).items())
    found = _build(Limits, "Autograder", given, also=["timezone"])
    paths = tuple(str((root / Path(path).expanduser()).resolve()) for path in found.read_paths)
    seconds = given.get("notebook_seconds", max(found.notebook_seconds, 10 * found.cell_seconds))
    return dataclasses.replace(found, read_paths=paths, notebook_seconds=seconds)


def kernel_name(config: Config) -> str:
    """The kernel that runs every notebook, whichever they name; empty if the course sets none."""
    return {**config.ExecutePreprocessor, **config.Execute}.get("kernel_name", "")


def exchange_zone(config: Config) -> ZoneInfo:
    return _zone(config.Exchange.get("timezone", "UTC"))


def course_zone(config: Config) -> ZoneInfo:
    """Dates that you type, and the times in LMS downloads, are read in this time zone.

    If you set only nbgrader's `c.Exchange.timezone`, that value is used.
    """
    return _zone(config.Autograder["timezone"]) if "timezone" in config.Autograder else exchange_zone(config)


def _with_absolute_import_path(variables: dict[str, Any], root: Path) -> dict[str, Any]:
    if isinstance(folders := variables.get("PYTHONPATH"), str):
        absolute = [str(root / Path(folder).expanduser()) for folder in folders.split(os.pathsep) if folder]
        return variables | {"PYTHONPATH": os.pathsep.join(absolute)}
    return variables


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, TypeError, OSError):
        raise Refusal(f'nbgrader_config.py: {name!r} is not a time zone. Use a name like "Europe/London".') from None


def _build(kind: type[Settings], section: str, given: dict[str, Any], also: Iterable[str] = ()) -> Settings:
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for name, value in given.items():
        where = f"nbgrader_config.py: c.{section}.{name}"
        if name not in fields:
            known = [*fields, *also]
            raise Refusal(
                f"{where} is not a setting. Did you mean {' or '.join(difflib.get_close_matches(name, known, 2, 0))}?"
            )
        try:
            msgspec.convert(value, fields[name].type)
        except msgspec.ValidationError as error:
            raise Refusal(f"{where} cannot be {value!r}. {error}.") from None
        if type(value) in (int, float) and not (0 < value < math.inf or (value == 0 and not fields[name].default)):
            raise Refusal(f"{where} cannot be {value!r}. It must be above zero.")
    return msgspec.convert(given, kind)
