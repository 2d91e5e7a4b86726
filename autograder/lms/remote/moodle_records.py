"""Reads the records that Moodle's web service answers with."""

import html
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from autograder.lms.remote.base import RemoteAssignment, RemoteAttempt, RemoteFile
from autograder.model.person import Person, is_usable_id

Fields = Mapping[str, Any]
DEFAULT_GROUP = 0  # Moodle puts everyone who is in no group, or in several, into this one


def time_of(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None) if seconds else None


def person_of(user: Fields) -> Person:
    """A student. Most sites show a teacher no username, and then the email address is the id."""
    number, email = str(user["id"]), user.get("email", "")
    own = next(name for name in (user.get("username", ""), email, f"moodle-{number}") if is_usable_id(name))
    others = (user["idnumber"],) if user.get("idnumber") else ()
    section = " and ".join(sorted(html.unescape(group["name"]) for group in user.get("groups", ())))
    given, family = user.get("firstname", ""), user.get("lastname", user.get("fullname", ""))
    return Person(own, given, family, email, number, others, section=section)


def is_anonymous(settings: Fields) -> bool:
    return bool(settings["blindmarking"] and not settings["revealidentities"])


def page_obstacle(settings: Fields, workflow_state: str | None) -> str:
    """Say why a student can be given no feedback file; or nothing."""
    enabled = {"plugin": "file", "subtype": "assignfeedback", "name": "enabled", "value": "1"}
    if not any(enabled.items() <= config.items() for config in settings["configs"]):
        return "The assignment takes no feedback files. Tick Feedback files in its settings in Moodle."
    if settings["markingworkflow"] and workflow_state != "released":
        return (
            "Moodle hides feedback files until the grade is released, so a page could replace a marker's file. "
            "Release the grade in Moodle, and send again."
        )
    return ""


def assignment_of(settings: Fields, module: Fields) -> RemoteAssignment:
    """An assignment. Moodle's `grade` is the maximum, or 0 for no grade, or minus the id of a scale."""
    if settings["grade"] > 0:
        grading = "points"
    elif settings["grade"] < 0:
        grading = "scale"
    else:
        grading = "none"
    obstacle = ""
    if "added" not in module:  # Moodle tells only an editor of a rubric, which our grading form would clear
        obstacle = "Use the token of a teacher who may edit this assignment."
    elif any(area["method"] for area in module.get("advancedgrading", ())):
        obstacle = "Moodle grades it by a rubric or a marking guide. Set its grading method to simple direct grading."
    return RemoteAssignment(
        str(settings["id"]),
        html.unescape(settings["name"]),
        time_of(settings["duedate"]),
        float(settings["grade"]) if grading == "points" else None,
        grading,
        hides_grades=bool(settings["markingworkflow"]) or is_anonymous(settings),
        obstacle=obstacle,
    )


def files_of(record: Fields) -> tuple[RemoteFile, ...]:
    """The files of a submission or of a feedback. A file in a folder has the folder in its name."""
    return tuple(
        RemoteFile((file["filepath"] + file["filename"]).lstrip("/"), file["fileurl"], file["filesize"])
        for plugin in record.get("plugins", ())
        if plugin["type"] == "file"
        for area in plugin.get("fileareas", ())
        for file in area.get("files", ())
    )


def attempts_of(latest: Fields, status: Fields) -> tuple[RemoteAttempt, ...]:
    """The attempts, the oldest first. One that was only opened, or reopened, and holds no file is not an attempt."""
    earlier = [each["submission"] for each in status.get("previousattempts", ()) if "submission" in each]
    attempts = []
    for submission in [*sorted(earlier, key=lambda each: each["attemptnumber"]), latest]:
        files, time = files_of(submission), time_of(submission.get("timemodified"))
        is_submitted = submission.get("status") == "submitted"
        if time and (files or is_submitted):
            attempts.append(RemoteAttempt(time, files, is_draft=not is_submitted))
    return tuple(attempts)


def group_names(participants: Sequence[Fields]) -> dict[int, str]:
    """A name for each team, by its id. Teams of the same name are told apart by their ids."""
    names = {
        each.get("groupid", DEFAULT_GROUP): html.unescape(each.get("groupname", "Default group"))
        for each in participants
    }
    uses = Counter(names.values())
    return {group: name if uses[name] == 1 else f"{name} ({group})" for group, name in names.items()}


def gradebook_item(report: Fields, assignment: str) -> Fields:
    """The assignment's line in one student's report of the gradebook."""
    for student in report["usergrades"]:
        for item in student["gradeitems"]:
            is_own_grade = item.get("itemmodule") == "assign" and not item.get("itemnumber")  # others are outcomes
            if is_own_grade and str(item["iteminstance"]) == assignment:
                return dict(item)
    return {}


def is_frozen(item: Fields) -> bool:
    """Does the gradebook keep its own grade, whatever the assignment is told?"""
    return bool(item.get("gradeislocked") or item.get("gradeisoverridden") or item.get("locked"))


def score_of(listed: Fields, status: Fields, item: Fields) -> float | None:
    """The grade that counts, from the assignment's list of grades, the student's status and the gradebook.

    The assignment has it first, since it holds grades back from the gradebook while they are anonymous or not
    released. The gradebook alone has an overridden grade, and the grade of an attempt before a reopened one.
    """
    entered = (status.get("feedback", {}).get("grade") or listed).get("grade")
    if entered and float(entered) >= 0 and not is_frozen(item):
        return float(entered)
    return None if item.get("graderaw") is None else float(item["graderaw"])
