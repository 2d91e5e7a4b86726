"""A small Moodle on loopback: one course, and the functions of the mobile web service that we call.

It is written from Moodle 4.4's source and from what a real one answers. Everyone in it is made up.
"""

import html
import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote

TOKEN = "0123456789abcdef0123456789abcdef"
COURSE = 2


class MoodleError(Exception):
    """Its argument is Moodle's error code."""

    def answer(self):
        return {"exception": "moodle_exception", "errorcode": self.args[0], "message": f"Error: {self.args[0]}"}


@dataclass
class Mark:
    """What an assignment holds for one attempt of one student."""

    grade: float = -1
    files: dict = field(default_factory=dict)


@dataclass
class Assignment:
    id: int
    name: str
    due: int
    grade: int = 10
    teams: bool = False
    blind: bool = False
    workflow: bool = False
    feedback_files: bool = True
    method: str | None = None
    attempts: dict = field(default_factory=lambda: defaultdict(list))  # (time, status, files) by (user, group)
    marks: dict = field(default_factory=dict)  # by (user, attempt)
    gradebook: dict = field(default_factory=dict)
    overridden: set = field(default_factory=set)
    released: set = field(default_factory=set)
    extensions: dict = field(default_factory=dict)
    overrides: dict = field(default_factory=dict)


def seconds(time):
    return int(time.replace(tzinfo=UTC).timestamp()) if time else 0


class MoodleServer:
    def __init__(self):
        self.users, self.teams, self.group_names, self.assignments = {}, {}, {}, {}
        self.drafts, self.contents = {}, {}
        self.failing = {}  # an error code, by (function, user)
        self.requests, self.saved = [], []  # each request's line and headers; the user of each saved form
        self.token, self.is_teacher, self.largest_upload = TOKEN, True, 10**7
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.moodle = self
        self.address = f"http://127.0.0.1:{self._server.server_port}/moodle"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    # What teachers and students do in Moodle's pages.

    def enrol(self, name, group=0):
        user, (first, last) = len(self.users) + 101, name.split()
        email = f"{first.lower()}@example.edu"
        self.users[user] = {"id": user, "firstname": first, "lastname": last, "fullname": name, "email": email}
        if group:
            self.teams[user] = group
            self.users[user]["groups"] = [{"id": group, "name": html.escape(self.group_names[group])}]
        return user

    def add_assignment(self, name, due, **settings):
        number = len(self.assignments) + 1
        self.assignments[number] = Assignment(number, name, seconds(due), **settings)
        return self.assignments[number]

    def hand_in(self, assignment, user, time, files, status="submitted"):
        """Add an attempt. A reopened one has the status "reopened" and no files."""
        assignment.attempts[self._owner(assignment, user)].append((seconds(time), status, files))

    def mark(self, assignment, user):
        """The student's mark on their latest attempt, which is made if there is none."""
        attempts = assignment.attempts[self._owner(assignment, user)]
        if not attempts:
            attempts.append((1, "new", {}))
        return assignment.marks.setdefault((user, len(attempts) - 1), Mark())

    def give_grade(self, assignment, user, grade):
        if user not in assignment.overridden:
            self.mark(assignment, user).grade = grade
            if not assignment.blind and self._is_released(assignment, user):
                assignment.gradebook[user] = None if grade < 0 else grade

    def _owner(self, assignment, user):
        return (0, self.teams.get(user, 0)) if assignment.teams else (user, 0)

    def _is_released(self, assignment, user):
        return not assignment.workflow or user in assignment.released

    def _latest_mark(self, assignment, user):
        return assignment.marks.get((user, len(assignment.attempts[self._owner(assignment, user)]) - 1))

    # The web service.

    def answer(self, path, fields):
        if fields.get("wstoken" if path == "/webservice/rest/server.php" else "token") != self.token:
            raise MoodleError("invalidtoken")
        if path == "/webservice/upload.php":
            return self._upload(fields)
        if path.startswith("/webservice/pluginfile.php/"):
            return self.contents[unquote(path)]
        assert fields["wsfunction"] == "tool_mobile_call_external_functions"
        assert len(fields) <= 1000  # PHP's max_input_vars
        responses = []
        while (prefix := f"requests[{len(responses)}]") + "[function]" in fields:
            function, arguments = fields[f"{prefix}[function]"], json.loads(fields[f"{prefix}[arguments]"])
            try:
                if code := self.failing.get((function, arguments.get("userid"))):
                    raise MoodleError(code)
                responses.append({"error": False, "data": json.dumps(getattr(self, function)(**arguments))})
            except MoodleError as error:
                responses.append({"error": True, "exception": json.dumps(error.answer())})
                break
        return {"responses": responses}

    def _upload(self, fields):
        name, content = fields["file"]
        if len(content) > self.largest_upload:
            return [{"filename": name, "errortype": "fileoversized", "error": "The file is too large."}]
        draft = int(fields["itemid"]) or len(self.drafts) + 1
        self.drafts.setdefault(draft, {})[(fields["filepath"] + name).lstrip("/")] = content
        return [{"filename": name, "itemid": draft}]

    def _plugins(self, area, files):
        listed = []
        for path, content in files.items():
            folder, slash, name = f"/{path}".rpartition("/")
            where = f"/webservice/pluginfile.php/{area}/{path}"
            self.contents[where] = content
            url = self.address + quote(where)
            listed.append({"filename": name, "filepath": folder + slash, "filesize": len(content), "fileurl": url})
        return [{"type": "file", "fileareas": [{"files": listed}]}, {"type": "comments"}]

    def _submission(self, assignment, owner, number):
        time, status, files = assignment.attempts[owner][number]
        plugins = self._plugins(f"{assignment.id}/submission/{owner[0]}-{owner[1]}-{number}", files)
        record = {"userid": owner[0], "groupid": owner[1], "attemptnumber": number, "timemodified": time}
        return record | {"status": status, "plugins": plugins}

    def _list(self, key, rows):
        if not self.is_teacher:
            return {"assignments": [], "warnings": [{"warningcode": "1"}]}
        return {"assignments": [{key: rows}] if rows else [], "warnings": [] if rows else [{"warningcode": "3"}]}

    def core_enrol_get_enrolled_users(self, courseid, options):
        if not self.is_teacher:
            raise MoodleError("nopermissions")
        options = {option["name"]: option["value"] for option in options}
        return list(self.users.values())[options["limitfrom"] :][: options["limitnumber"]]

    def core_course_get_course_module(self, cmid):
        areas = [{"area": "submissions", "method": self.assignments[cmid - 50].method}]
        return {"cm": {"id": cmid, "added": 1, "advancedgrading": areas} if self.is_teacher else {"id": cmid}}

    def mod_assign_get_assignments(self, courseids, includenotenrolledcourses):
        enabled = {"plugin": "file", "subtype": "assignfeedback", "name": "enabled", "value": "1"}
        listed = [
            {"id": each.id, "cmid": each.id + 50, "name": html.escape(each.name), "duedate": each.due}
            | {"grade": each.grade, "teamsubmission": int(each.teams), "markingworkflow": int(each.workflow)}
            | {"blindmarking": int(each.blind), "revealidentities": 0}
            | {"configs": [enabled] if each.feedback_files else []}
            for each in self.assignments.values()
        ]
        course = {"id": COURSE, "fullname": "Learning &amp; Descent", "assignments": listed}
        return {"courses": [course] if courseids == [COURSE] else []}

    def mod_assign_list_participants(self, assignid, groupid, filter, onlyids):
        participants = {user: {"id": user} for user in self.users}
        if self.assignments[assignid].teams:
            for user, group in self.teams.items():
                participants[user] |= {"groupid": group, "groupname": html.escape(self.group_names[group])}
        return list(participants.values())

    def mod_assign_get_participant(self, assignid, userid):
        assignment = self.assignments[assignid]
        due = seconds(assignment.overrides[userid]) if userid in assignment.overrides else assignment.due
        return {"id": userid, "duedate": due}

    def mod_assign_get_submissions(self, assignmentids):
        assignment = self.assignments[assignmentids[0]]
        latest = {owner: len(attempts) - 1 for owner, attempts in assignment.attempts.items() if attempts}
        return self._list("submissions", [self._submission(assignment, *each) for each in latest.items()])

    def mod_assign_get_grades(self, assignmentids):
        """Moodle joins grades to each user's own submission, which a team's member need not have."""
        assignment = self.assignments[assignmentids[0]]
        marks = {} if assignment.teams else {user: self._latest_mark(assignment, user) for user in self.users}
        rows = [{"userid": user, "grade": f"{mark.grade:.5f}"} for user, mark in marks.items() if mark]
        return self._list("grades", rows)

    def mod_assign_get_user_flags(self, assignmentids):
        assignment = self.assignments[assignmentids[0]]
        rows = [
            {"userid": user, "extensionduedate": seconds(assignment.extensions.get(user))}
            | {"workflowstate": "released" if user in assignment.released else None}
            for user in assignment.extensions.keys() | assignment.released
        ]
        return self._list("userflags", rows)

    def mod_assign_get_submission_status(self, assignid, userid):
        assignment = self.assignments[assignid]
        owner, mark = self._owner(assignment, userid), self._latest_mark(assignment, userid)
        status = {"lastattempt": {"gradingstatus": "released" if userid in assignment.released else "notmarked"}}
        earlier = reversed(range(len(assignment.attempts[owner]) - 1))
        status["previousattempts"] = [{"submission": self._submission(assignment, owner, each)} for each in earlier]
        has_feedback = mark and (mark.files or assignment.gradebook.get(userid) is not None)
        if has_feedback and self._is_released(assignment, userid):
            plugins = self._plugins(f"{assignid}/feedback/{userid}", mark.files)
            status["feedback"] = {"grade": {"grade": f"{mark.grade:.5f}"}, "plugins": plugins}
        return status

    def gradereport_user_get_grade_items(self, courseid, userid):
        items = [
            {"itemmodule": "assign", "iteminstance": each.id, "itemnumber": 0, "graderaw": each.gradebook.get(userid)}
            | {"gradeislocked": False, "gradeisoverridden": userid in each.overridden}
            for each in self.assignments.values()
        ]
        return {"usergrades": [{"gradeitems": [*items, {"itemmodule": None, "itemtype": "course"}]}]}

    def mod_assign_submit_grading_form(self, assignmentid, userid, jsonformdata):
        """A field that is left out keeps the form's default: the rounded grade, the same files, and the whole team."""
        assignment = self.assignments[assignmentid]
        form, mark = dict(parse_qsl(json.loads(jsonformdata), keep_blank_values=True)), self.mark(assignment, userid)
        grade = float(form.get("grade", round(mark.grade, 2)) or -1)
        if grade > assignment.grade > 0:
            return [{"item": "Form validation failed.", "warningcode": "couldnotsavegrade"}]
        members = [userid]
        if assignment.teams and form.get("applytoall") != "0":
            members = [user for user in self.users if self.teams.get(user) == self.teams.get(userid)]
        for member in members:
            self.give_grade(assignment, member, grade)
            if assignment.feedback_files and f"files_{userid}_filemanager" in form:
                self.mark(assignment, member).files = self.drafts[int(form[f"files_{userid}_filemanager"])]
        self.saved.append(userid)
        return []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        moodle = self.server.moodle
        moodle.requests.append(f"{self.requestline}\n{self.headers}")
        try:
            answer = moodle.answer(self.path.removeprefix("/moodle"), self._fields())
        except MoodleError as error:
            answer = error.answer()
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _fields(self):
        body, kind = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Content-Type"]
        if not kind.startswith("multipart/"):
            return dict(parse_qsl(body.decode()))
        fields = {}
        for part in BytesParser().parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload():
            name, content = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
            fields[name] = (part.get_filename(), content) if part.get_filename() else content.decode()
        return fields

    def log_message(self, *arguments):
        pass
