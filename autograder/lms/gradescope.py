"""Gradescope's "Export Submissions": a folder for each active submission, and a YAML file that says whose it is."""

import contextlib
import dataclasses
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import yaml
from dateutil import parser

from autograder.formats.folder import Allowance
from autograder.lms.base import Reader, Upload
from autograder.model.errors import Refusal, Unreadable
from autograder.model.limits import MB, Limits
from autograder.model.person import Sender

NAME = "Gradescope"
METADATA = "submission_metadata.yml"
MOST_MB, MOST_PARSED_MB = 500, 2
SUBMISSION = re.compile(r"submission_\d+")
# Only these lines are parsed. The rest, with every result and earlier submission, is huge and not always valid YAML.
NEEDED = re.compile(rb"\n(?:submission_\d+:.*|  :(?:submitters|created_at):.*(?:\n(?:  - |   ).*)*)")


@dataclass
class Export:
    senders: dict[Sender, dict[str, Upload]] = field(default_factory=dict)  # each one's files, by path
    groups: list[list[Sender]] = field(default_factory=list)  # those who handed in together
    problems: list[tuple[str, str]] = field(default_factory=list)


def read_export(readers: dict[str, Reader], limits: Limits) -> Export | None:
    """Sort the files of a download by submitter, each member of a group too. None if it is not Gradescope's."""
    top = posixpath.commonpath(list(readers))
    metadata = posixpath.join(top, METADATA)
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for path in readers:
        folder, _, file = path.removeprefix(top).lstrip("/").partition("/")
        if file:
            folders[folder][path] = file
    if metadata not in readers or not any(map(SUBMISSION.fullmatch, folders)):
        return None
    entries, export = _entries(readers[metadata], limits), Export()
    for folder in sorted(folders.keys() | entries.keys()):
        entry = entries.get(folder) or {}
        # With nobody named, the work waits for staff to say whose it is.
        submitters = _submitters(entry) or [Sender(NAME, name=folder)]
        if folder not in folders:
            names = ", ".join(each.name for each in submitters)
            export.problems.append((folder, f"the export lists it for {names}, but has no files of it. Export again."))
            continue
        time = _time(entry.get(":created_at"))
        for sender in submitters:
            if sender in export.senders:
                raise Refusal(f"{METADATA} gives {sender.name} two active submissions. Export again.")
            export.senders[sender] = {path: Upload(sender, file, time=time) for path, file in folders[folder].items()}
        if len(submitters) > 1:
            export.groups.append(submitters)
    return export


def _entries(reader: Reader, limits: Limits) -> dict[str, dict[str, Any]]:
    """The submitters and the time of each submission, by folder. Every value is text, so an id keeps its zeros."""
    try:
        content = reader.read(Allowance(dataclasses.replace(limits, submission_mb=MOST_MB)))
    except Unreadable as error:
        raise Refusal(f"{METADATA} cannot be read. {error.cause} Export again.") from None
    needed = b"".join(NEEDED.findall(b"\n" + content))
    if len(needed) > MOST_PARSED_MB * MB:
        raise Refusal(f"{METADATA} has more than {MOST_PARSED_MB} MB of names and times. Collect it in parts.")
    try:
        entries = yaml.load(needed, yaml.BaseLoader)  # which makes only texts, lists and dicts
    except (yaml.YAMLError, RecursionError):
        entries = None
    if not isinstance(entries, dict) or not all(isinstance(each, dict) for each in entries.values()):
        raise Refusal(f"{METADATA} does not have Gradescope's format, so nothing was collected. Export again.")
    return entries


def _submitters(entry: dict[str, Any]) -> list[Sender]:
    listed = entry.get(":submitters")
    if not isinstance(listed, list):
        return []
    senders = []
    for each in listed:
        name, number, email = (_text(each, key) for key in (":name", ":sid", ":email"))
        if name or number or email:
            senders.append(Sender(NAME, number=number or email, name=name, email=email))
    return list(dict.fromkeys(senders))


def _text(submitter: Any, key: str) -> str:
    value = submitter.get(key) if isinstance(submitter, dict) else None
    return value.strip()[:200] if isinstance(value, str) else ""


def _time(text: Any) -> datetime | None:
    """A time like `2023-12-02 02:52:07.938335000 Z`, in UTC. None if it is no time, or names no zone."""
    if isinstance(text, str) and re.match(r"20\d\d-\d\d-\d\d[ T]\d\d:\d\d", text):
        with contextlib.suppress(ValueError, OverflowError):
            if (moment := parser.parse(text[:60])).tzinfo:
                return moment.astimezone(UTC).replace(tzinfo=None)
    return None
