"""One course in Moodle, through the functions of its mobile web service, which a teacher's own token may call."""

import html
import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from autograder.formats.folder import Allowance
from autograder.lms.moodle import MOODLE
from autograder.lms.remote import moodle_records as records
from autograder.lms.remote.base import (
    NEVER,
    Grade,
    LmsError,
    RemoteAssignment,
    RemoteFile,
    RemoteSubmission,
    Unreachable,
    expected_form,
    is_page_name,
    is_practice_page_name,
)
from autograder.lms.remote.http import Http
from autograder.lms.remote.moodle_records import DEFAULT_GROUP, Fields
from autograder.lms.remote.moodle_service import NOT_A_TEACHER, Call, Service
from autograder.model.limits import MB
from autograder.model.person import Person

STUDENTS_IN_A_PAGE = 250
LARGEST_KEPT_FILE = 50 * MB
NO_RIGHTS = "1"  # the code of a warning that stands in place of an error
FROZEN = "The grade is locked or overridden in Moodle's gradebook. Undo that there, and send again."
NOT_SAVED = "Moodle did not accept its grading form. Open this student's grade in Moodle to see why."


class MoodleApi:
    name = MOODLE
    takes_extra_credit = False
    takes_excusals = False

    def __init__(self, http: Http, course_id: str) -> None:
        if not (course_id.isascii() and course_id.isdecimal() and len(course_id) < 19):
            raise LmsError("A Moodle course's id is the number after `course/view.php?id=` in its address.")
        self.http, self.service, self.course = http, Service(http), int(course_id)
        self._settings: dict[str, Fields] = {}  # of each assignment
        self._dues: dict[tuple[str, int], int] = {}  # by assignment and user; slow for Moodle, so asked for once

    @expected_form(MOODLE)
    def course_name(self) -> str:
        name = html.unescape(self._read_course()["fullname"])
        self._enrolled(0, 1)  # only a teacher who may edit the course may ask for this
        return name

    @expected_form(MOODLE)
    def students(self) -> list[Person]:
        users: dict[int, Fields] = {}
        while True:
            page = self._enrolled(len(users), STUDENTS_IN_A_PAGE)
            new = {user["id"]: user for user in page if user["id"] not in users}
            if not new:
                return [records.person_of(user) for user in users.values()]
            users.update(new)

    @expected_form(MOODLE)
    def assignments(self) -> list[RemoteAssignment]:
        listed = self._read_course()["assignments"]
        modules = self.service.answers([("core_course_get_course_module", {"cmid": each["cmid"]}) for each in listed])
        return [records.assignment_of(each, module["cm"]) for each, module in zip(listed, modules, strict=True)]

    @expected_form(MOODLE)
    def submissions(self, assignment: RemoteAssignment) -> list[RemoteSubmission]:
        settings = self._settings_of(assignment)
        is_for_teams = settings["teamsubmission"]
        participants = self._participants(assignment)
        handed_in = self._listed("mod_assign_get_submissions", assignment, "submissions")
        grades = {each["userid"]: each for each in self._listed("mod_assign_get_grades", assignment, "grades")}
        flags = {each["userid"]: each for each in self._listed("mod_assign_get_user_flags", assignment, "userflags")}

        if is_for_teams:
            by_team = {each["groupid"]: each for each in handed_in if not each["userid"]}
            latest = {each["id"]: by_team.get(each.get("groupid", DEFAULT_GROUP), {}) for each in participants}
        else:
            by_user = {each["userid"]: each for each in handed_in}
            latest = {each["id"]: by_user.get(each["id"], {}) for each in participants}

        # Only a student's status has earlier attempts and feedback files. The list of grades can miss a team's member.
        users = list(latest)
        detailed = [user for user in users if is_for_teams or user in grades or latest[user].get("attemptnumber")]
        answers = self.service.answers([self._status(assignment, user) for user in detailed])
        statuses = dict(zip(detailed, answers, strict=True))
        items = self._gradebook_items(assignment, users)
        self._read_dues(assignment, users)

        names, submissions = records.group_names(participants), []
        for participant in participants:
            user, team = participant["id"], participant.get("groupid", DEFAULT_GROUP)
            status, own_flags = statuses.get(user, {}), flags.get(user, {})
            attempts = records.attempts_of(latest[user], status)
            due = records.time_of(own_flags.get("extensionduedate") or self._dues[assignment.id, user])
            submissions.append(
                RemoteSubmission(
                    str(user),
                    attempts,
                    due=NEVER if assignment.due and not due else due,  # an override can switch the due date off
                    group=names[team] if is_for_teams and (team != DEFAULT_GROUP or attempts) else "",
                    grade=Grade(records.score_of(grades.get(user, {}), status, items[user])),
                    grade_obstacle=FROZEN if records.is_frozen(items[user]) else "",
                    pages=tuple(file.name for file in records.files_of(status.get("feedback", {}))),
                    page_obstacle=records.page_obstacle(settings, own_flags.get("workflowstate")),
                )
            )
        return submissions

    def download(self, file: RemoteFile, allowance: Allowance) -> bytes:
        return self.http.download(file, allowance, token_field="token")

    @expected_form(MOODLE)
    def write_grades(self, assignment: RemoteAssignment, grades: Sequence[tuple[str, Grade]]) -> dict[str, str]:
        if assignment.obstacle or assignment.maximum is None:
            raise LmsError(assignment.obstacle or "Moodle does not grade it in points. Set its grade type to Point.")
        items = self._gradebook_items(assignment, [int(user) for user, _ in grades])
        failures, forms = {}, {}
        for user, grade in grades:
            if grade.is_excused:
                failures[user] = "Moodle cannot be told of an excusal. Exclude the grade in its gradebook."
            elif grade.score is not None and not 0 <= grade.score <= assignment.maximum:
                failures[user] = f"Moodle takes only grades from 0 to {assignment.maximum:g}."
            elif records.is_frozen(items[int(user)]):
                failures[user] = FROZEN
            else:
                forms[user] = self._grading_form(assignment, int(user), grade.score)
        for user, outcome in zip(forms, self.service.outcomes(list(forms.values())), strict=True):
            if outcome:  # an error, or a list of warnings
                failures[user] = str(outcome) if isinstance(outcome, LmsError) else NOT_SAVED
        return failures

    @expected_form(MOODLE)
    def attach_page(self, assignment: RemoteAssignment, submission: RemoteSubmission, name: str, page: bytes) -> None:
        """Moodle replaces all feedback files at once, and takes a grade with them. So both are read, and sent again."""
        settings, user = self._settings_of(assignment), int(submission.user)
        status, report = self.service.answers([self._status(assignment, user), self._report(user)])
        state = status.get("lastattempt", {}).get("gradingstatus")
        if obstacle := assignment.obstacle or records.page_obstacle(settings, state):
            raise LmsError(obstacle)
        listed: Fields = {}
        if records.is_anonymous(settings):  # then neither the status nor the gradebook need have the grade
            grades = self._listed("mod_assign_get_grades", assignment, "grades")
            listed = next((each for each in grades if each["userid"] == user), {})
        score = records.score_of(listed, status, records.gradebook_item(report, assignment.id))

        draft = self.service.upload(0, "/", name, page)
        for file in records.files_of(status.get("feedback", {})):
            if not _replaces(name, file.name):
                self._copy_to_draft(file, draft)
        if self.service.answers([self._grading_form(assignment, user, score, draft)])[0]:
            raise LmsError(NOT_SAVED)

    def _copy_to_draft(self, file: RemoteFile, draft: int) -> None:
        content = self.http.request("POST", file.url, token_field="token", most_bytes=LARGEST_KEPT_FILE).content
        if len(content) != file.size:
            raise LmsError("A feedback file that is already in Moodle could not be read, so nothing was changed.")
        folder, slash, name = f"/{file.name}".rpartition("/")
        self.service.upload(draft, folder + slash, name, content)

    def _grading_form(self, assignment: RemoteAssignment, user: int, score: float | None, draft: int = 0) -> Call:
        """A call that saves one student's grade, and replaces their feedback files if a draft area is given.

        The form keeps whatever it is not told: the comment, the files and the state of the marking workflow.
        `mod_assign_save_grades` would wipe the comment. The grade is always told, or else the form would round it.
        """
        fields: dict[str, Any] = {"attemptnumber": -1, "applytoall": 0, "addattempt": 0}
        if assignment.grading == "points":
            fields["grade"] = "" if score is None else f"{score:.5f}"
        elif assignment.grading == "scale":
            fields["grade"] = -1 if score is None else round(score)
        if draft:
            fields[f"files_{user}_filemanager"] = draft
        arguments = {"assignmentid": int(assignment.id), "userid": user, "jsonformdata": json.dumps(urlencode(fields))}
        return "mod_assign_submit_grading_form", arguments

    def _read_course(self) -> Fields:
        answer = self.service.call("mod_assign_get_assignments", courseids=[self.course], includenotenrolledcourses=1)
        if not answer["courses"]:
            raise Unreachable(f"Moodle shows the token's owner no course {self.course}. Check the course's address.")
        course: Fields = answer["courses"][0]
        self._settings = {str(each["id"]): each for each in course["assignments"]}
        return course

    def _enrolled(self, first: int, number: int) -> list[Fields]:
        options = {
            "onlyactive": 1,
            "withcapability": "mod/assign:submit",
            "userfields": "id,username,idnumber,firstname,lastname,fullname,email,groups",
            "limitfrom": first,
            "limitnumber": number,
        }
        listed = [{"name": name, "value": value} for name, value in options.items()]
        return list(self.service.call("core_enrol_get_enrolled_users", courseid=self.course, options=listed))

    def _settings_of(self, assignment: RemoteAssignment) -> Fields:
        if assignment.id not in self._settings:
            self._read_course()
        if assignment.id not in self._settings:
            raise LmsError(f"Moodle no longer has the assignment {assignment.name}.")
        return self._settings[assignment.id]

    def _participants(self, assignment: RemoteAssignment) -> list[Fields]:
        participants: list[Fields] = self.service.call(
            "mod_assign_list_participants", assignid=int(assignment.id), groupid=0, filter="", onlyids=1
        )
        if not participants:
            raise LmsError(
                f"Moodle shows no students for {assignment.name}. If it has separate groups, use the token of a "
                "teacher who may see all groups."
            )
        return participants

    def _listed(self, function: str, assignment: RemoteAssignment, key: str) -> list[Fields]:
        answer = self.service.call(function, assignmentids=[int(assignment.id)])
        if any(warning["warningcode"] == NO_RIGHTS for warning in answer.get("warnings", ())):
            raise Unreachable(NOT_A_TEACHER)
        return [row for each in answer["assignments"] for row in each[key]]

    def _read_dues(self, assignment: RemoteAssignment, users: Sequence[int]) -> None:
        """Learn each user's due date after the overrides for users and groups. No function lists those."""
        unknown = [user for user in users if (assignment.id, user) not in self._dues]
        calls = [("mod_assign_get_participant", {"assignid": int(assignment.id), "userid": user}) for user in unknown]
        for user, participant in zip(unknown, self.service.answers(calls), strict=True):
            self._dues[assignment.id, user] = participant["duedate"]

    def _gradebook_items(self, assignment: RemoteAssignment, users: Sequence[int]) -> dict[int, Fields]:
        reports = self.service.answers([self._report(user) for user in users])
        return {user: records.gradebook_item(each, assignment.id) for user, each in zip(users, reports, strict=True)}

    def _status(self, assignment: RemoteAssignment, user: int) -> Call:
        return "mod_assign_get_submission_status", {"assignid": int(assignment.id), "userid": user}

    def _report(self, user: int) -> Call:
        return "gradereport_user_get_grade_items", {"courseid": self.course, "userid": user}


def _replaces(new: str, old: str) -> bool:
    """Final feedback replaces all our earlier pages, which may show an old score. A practice page replaces none."""
    return new == old or (not is_practice_page_name(new) and (is_page_name(old) or is_practice_page_name(old)))
