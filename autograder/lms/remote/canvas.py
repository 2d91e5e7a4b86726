"""Canvas, by its REST API."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from autograder.formats.folder import Allowance
from autograder.lms.canvas import CANVAS
from autograder.lms.remote.base import (
    NEVER,
    Grade,
    LmsError,
    RemoteAssignment,
    RemoteAttempt,
    RemoteFile,
    RemoteSubmission,
    Unreachable,
    expected_form,
    is_practice_page_name,
)
from autograder.lms.remote.http import Fields, Http, NotFound
from autograder.model.names import split_name
from autograder.model.person import Person, is_usable_id

MOST_PAGES = 2000
MOST_POLLS = 300  # a second apart, for one batch of grades
PRACTICE_COMMENT = "Your practice page is attached. It is not your grade."
Json = dict[str, Any]


class CanvasApi:
    name = CANVAS
    takes_extra_credit = True
    takes_excusals = True

    def __init__(self, http: Http, course: str) -> None:
        self._http, self._course = http, f"api/v1/courses/{course}"
        self._group_sets: dict[str, int] = {}  # by assignment
        self._members: dict[int, dict[str, str]] = {}  # by group set: each user's group

    @expected_form(CANVAS)
    def course_name(self) -> str:
        name = self._get(self._course)["name"]
        if not self._get(f"{self._course}/permissions", {"permissions[]": "manage_grades"})["manage_grades"]:
            raise LmsError(f"The token's owner may not give grades in {name}. Use a teacher's or a TA's token.")
        return str(name)

    @expected_form(CANVAS)
    def students(self) -> list[Person]:
        sections = {each["id"]: each["name"] for each in self._list(f"{self._course}/sections")}
        query = {
            "enrollment_type[]": "student",  # which leaves out Canvas's pretend "Test Student"
            "enrollment_state[]": ["active", "invited"],
            "include[]": ["enrollments", "email"],
        }
        users = {user["id"]: user for user in self._list(f"{self._course}/users", query)}
        return [_person(user, sections) for user in users.values()]

    @expected_form(CANVAS)
    def assignments(self) -> list[RemoteAssignment]:
        try:
            policy = self._get(f"{self._course}/late_policy")["late_policy"]
        except NotFound:  # the course has never had one
            policy = {}
        charges = bool(policy.get("late_submission_deduction_enabled") and policy.get("late_submission_deduction"))
        listed = self._list(f"{self._course}/assignments", {"override_assignment_dates": "false"})
        self._group_sets = {str(each["id"]): each.get("group_category_id") or 0 for each in listed}
        return [_assignment(each, charges) for each in listed]

    @expected_form(CANVAS)
    def submissions(self, assignment: RemoteAssignment) -> list[RemoteSubmission]:
        query = {"include[]": ["submission_history", "submission_comments", "group"]}
        listed = self._list(f"{self._path(assignment)}/submissions", query)
        groups = self._groups(self._group_sets.get(assignment.id, 0))
        return [_submission(each, groups.get(str(each["user_id"]), "")) for each in listed]

    def download(self, file: RemoteFile, allowance: Allowance) -> bytes:
        return self._http.download(file, allowance)

    @expected_form(CANVAS)
    def write_grades(self, assignment: RemoteAssignment, grades: Sequence[tuple[str, Grade]]) -> dict[str, str]:
        """Canvas writes them in the background, and fails the whole only after it has written those that it can."""
        fields = {}
        for user, grade in grades:
            if grade.is_excused:
                fields[f"grade_data[{user}][excuse]"] = "true"
            else:
                fields[f"grade_data[{user}][posted_grade]"] = f"{grade.score:.4f}".rstrip("0").rstrip(".")
        path = f"{self._path(assignment)}/submissions/update_grades"
        progress = self._http.request("POST", path, data=fields).json()
        for polls in range(MOST_POLLS):
            if progress["workflow_state"] == "completed":
                return {}
            if progress["workflow_state"] == "failed":
                why = self._http.without_token(str(progress.get("message") or "It gives no reason."))
                return {user: why for user, _ in grades}
            if polls:
                self._http.sleep(1)
            progress = self._get(f"api/v1/progress/{int(progress['id'])}")
        raise Unreachable("Canvas has taken the grades, but has not written them yet. Send again later to check them.")

    @expected_form(CANVAS)
    def attach_page(self, assignment: RemoteAssignment, submission: RemoteSubmission, name: str, page: bytes) -> None:
        """An upload that no comment names is never shown, so only the last request must not be repeated."""
        path = f"{self._path(assignment)}/submissions/{submission.user}"
        about = {"name": name, "size": len(page), "content_type": "text/html"}
        slot = self._http.request("POST", f"{path}/comments/files", data=about).json()
        files = {"file": (name, page, "text/html")}
        reply = self._http.request(
            "POST", slot["upload_url"], data=slot["upload_params"], files=files, token_field=None
        )
        file = reply.json() if reply.content else {}
        if "id" not in file:
            file = self._get(reply.headers["Location"])
        text = PRACTICE_COMMENT if is_practice_page_name(name) else "Your feedback is attached."
        comment = {"comment[text_comment]": text, "comment[file_ids][]": file["id"]}
        self._http.request("PUT", path, data=comment, is_repeatable=False)

    def _path(self, assignment: RemoteAssignment) -> str:
        return f"{self._course}/assignments/{assignment.id}"

    def _groups(self, group_set: int) -> dict[str, str]:
        """The group that each user is in now. A submission names its group only once something is handed in."""
        if group_set and group_set not in self._members:
            self._members[group_set] = {
                str(user["id"]): _group_name(group)
                for group in self._list(f"api/v1/group_categories/{int(group_set)}/groups")
                for user in self._list(f"api/v1/groups/{int(group['id'])}/users")
            }
        return self._members.get(group_set, {})

    def _get(self, url: str, query: Fields | None = None) -> Any:
        return self._http.request("GET", url, params=query).json()

    def _list(self, path: str, query: Fields | None = None) -> list[Json]:
        reply = self._http.request("GET", path, params={**(query or {}), "per_page": 100})
        items = list(reply.json())
        seen: set[str] = set()
        while reply.next_page:
            if reply.next_page in seen or len(seen) > MOST_PAGES:
                raise LmsError("Canvas's list does not end. Try again later.")
            seen.add(reply.next_page)
            reply = self._http.request("GET", self._http.own_url(reply.next_page))
            items += reply.json()
        return items


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None) if text else None


def _group_name(group: Json) -> str:
    return f"{group['name']} ({group['id']})"


def _person(user: Json, sections: dict[int, str]) -> Person:
    """The login and the email are shown only to those whose role may see them."""
    number = str(int(user["id"]))
    ids = [each for each in (user.get("login_id"), user.get("sis_user_id")) if each and is_usable_id(each)] or [number]
    own = {sections.get(each.get("course_section_id"), "") for each in user.get("enrollments") or ()} - {""}
    first, last = split_name(user.get("sortable_name") or user["name"])
    email = user.get("email") or ""
    return Person(ids[0], first, last, email, number, tuple(ids[1:]), section=" and ".join(sorted(own)))


def _assignment(given: Json, charges_lateness: bool) -> RemoteAssignment:
    assignment = RemoteAssignment(
        id=str(int(given["id"])),
        name=given["name"],
        due=_time(given.get("due_at")),
        maximum=given.get("points_possible"),
        grading=given["grading_type"],
        charges_lateness=charges_lateness,
        shares_group_grade=bool(given.get("group_category_id")) and not given.get("grade_group_students_individually"),
        hides_grades=bool(given.get("post_manually")),
    )
    if given.get("published") is False:
        return dataclasses.replace(assignment, obstacle="It is not published in Canvas. Publish it first.")
    if given.get("moderated_grading") and not given.get("grades_published"):
        return dataclasses.replace(assignment, obstacle="Its grading is moderated in Canvas. Turn that off first.")
    if given.get("anonymize_students"):
        return dataclasses.replace(assignment, obstacle="It is graded anonymously in Canvas. Turn that off first.")
    return assignment


def _submission(given: Json, present_group: str) -> RemoteSubmission:
    attempts = {}
    for version in [*(given.get("submission_history") or ()), given]:  # each grading adds a version of an attempt
        if time := _time(version.get("submitted_at")):
            files = [RemoteFile(each["display_name"], each["url"], each["size"] or 0) for each in _attached(version)]
            attempts[time] = RemoteAttempt(time, tuple(files))
    due = (_time(given["cached_due_date"]) or NEVER) if "cached_due_date" in given else None
    if due and attempts and given.get("late_policy_status") in ("none", "extended"):  # staff said that it is not late
        due = max(due, *attempts)
    score, group = given.get("entered_score", given.get("score")), given.get("group") or {}
    if group.get("id"):
        group_name = _group_name(group)
    elif attempts:  # the student handed in alone, whichever group they are in now
        group_name = ""
    else:
        group_name = present_group
    is_for_no_attempt = not attempts or given.get("grade_matches_current_submission") is False
    return RemoteSubmission(
        user=str(int(given["user_id"])),
        attempts=tuple(attempts[time] for time in sorted(attempts)),
        due=due,
        group=group_name,
        graded_with=present_group,
        grade=Grade(is_excused=True) if given.get("excused") else Grade(None if score is None else float(score)),
        # The rule for missing work gives a grade that has no grader, and is for no attempt.
        is_grade_automatic=score is not None and given.get("grader_id", 0) is None and is_for_no_attempt,
        pages=tuple(
            each["display_name"] for said in given.get("submission_comments") or () for each in _attached(said)
        ),
    )


def _attached(given: Json) -> list[Json]:
    return given.get("attachments") or []
