"""A small Canvas on loopback, with a second server for its files. It follows the source of instructure/canvas-lms:
lib/api/v1/submission.rb, Submission.process_bulk_update, and doc/api/ on paging, throttling and uploads."""

import email
import itertools
import json
import re
import socket
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "7~a-made-up-token-for-tests"
ASSIGNMENT = "/api/v1/courses/1/assignments/7"


class Server:
    """Answers with `answer(method, path, fields, headers, body)`, and keeps every request whole."""

    def __init__(self, answer):
        self.requests, self._faults = [], []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def handle_any(self):
                self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                body, url = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path)
                outer.requests.append((f"{self.command} {self.path}", str(self.headers), body))
                fields = parse_qs(url.query)
                if "urlencoded" in self.headers.get("Content-Type", ""):
                    fields |= parse_qs(body.decode())
                fault = outer._fault(f"{self.command} {self.path}")
                reply = (
                    fault if isinstance(fault, tuple) else answer(self.command, url.path, fields, self.headers, body)
                )
                if fault in ("hang up", "stall"):  # after the request has had its effect
                    time.sleep(0.3 if fault == "stall" else 0)
                    self.close_connection = True
                    return
                status, content, headers = reply
                if not isinstance(content, bytes):
                    content, headers = json.dumps(content).encode(), {"Content-Type": "application/json"} | headers
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = handle_any

            def log_message(self, *words):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def fail(self, pattern, fault, times=1):
        """The fault is a reply, "hang up" or "stall"."""
        self._faults += [(pattern, fault)] * times

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line, _, _ in self.requests)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _fault(self, line):
        for each in self._faults:
            if re.search(each[0], line):
                self._faults.remove(each)
                return each[1]
        return None


class Canvas:
    """Course 1, with the assignment 7. Users are named by their logins."""

    def __init__(self, logins, page_size=2):
        self.ids = {login: 1000 + number for number, login in enumerate(logins)}
        self.page_size, self.late_policy, self.may_grade, self.unknown = page_size, None, True, set()
        self.assignment = {"id": 7, "name": "HW", "due_at": "2025-12-10T12:00:00Z", "points_possible": 10.0, "grading_type": "points"}  # fmt: skip
        self.own = {login: {"entered_score": None, "excused": None, "grader_id": None} for login in logins}
        self.history, self.comments, self.groups, self.files = defaultdict(list), defaultdict(list), {}, {}
        self._logins, self._numbers = {str(id): login for login, id in self.ids.items()}, itertools.count(1)
        self.api, self.store = Server(self._answer), Server(self._answer_for_files)
        self.url = f"{self.api.address}/courses/1"

    def close(self):
        self.api.close()
        self.store.close()

    def hand_in(self, login, moment, files):
        attachments = [self._keep(name, content) for name, content in files.items()]
        group = next((number for number, members in self.groups.items() if login in members), None)
        for member in self.groups.get(group, [login]):
            about = {"id": group, "name": group and f"Team {group}"}
            self.history[member].append({"submitted_at": f"{moment.isoformat()}Z", "attachments": attachments, "group": about})  # fmt: skip

    def set_groups(self, *groups):
        self.groups, self.assignment["group_category_id"] = dict(enumerate(groups, 1)), 3

    def grade(self, login, score=None, excused=False):
        """As Assignment#grade_student: a score goes to the whole group, apart from those who are excused."""
        members = next((members for members in self.groups.values() if login in members), [login])
        if excused or self.assignment.get("grade_group_students_individually"):
            members = [login]
        for member in members:
            if member == login or not self.own[member]["excused"]:
                self.own[member] |= {"entered_score": score, "excused": excused, "grader_id": 5}

    def grades(self):
        return {login: "EX" if own["excused"] else own["entered_score"] for login, own in self.own.items()}

    def pages(self, login):
        return [self.files[file["id"]][1] for comment in self.comments[login] for file in comment["attachments"]]

    def _keep(self, name, content):
        number = next(self._numbers)
        self.files[number] = name, content
        return self._file(number)

    def _file(self, number):
        name, content = self.files[number]
        url = f"{self.api.address}/files/{number}/download?verifier=v"
        return {"id": number, "display_name": name, "size": len(content), "url": url}

    def _answer_for_files(self, method, path, fields, headers, body):
        if method == "GET":
            return 200, self.files[int(path[1:])][1], {}
        form = email.message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
        key, file = form.get_payload()
        assert (key.get_payload(), file.get_param("name", header="Content-Disposition")) == ("k", "file")
        number = self._keep(file.get_filename(), file.get_payload(decode=True))["id"]
        return 302, b"", {"Location": f"{self.api.address}/api/v1/files/{number}/create_success"}

    def _answer(self, method, path, fields, headers, body):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"errors": [{"message": "Invalid access token."}]}, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}  # fmt: skip
        if (listed := self._listed(path)) is not None:
            items, as_json = listed
            size, page = min(int(fields.get("per_page", [10])[0]), self.page_size), int(fields.get("page", [1])[0])
            link = f'<{self.api.address}{path}?{urlencode(fields | {"page": page + 1}, doseq=True)}>; rel="next"'
            return 200, list(map(as_json, items[(page - 1) * size : page * size])), {"Link": link} if page * size < len(items) else {}  # fmt: skip
        match method, path.removeprefix(ASSIGNMENT).removeprefix("/api/v1").split("/")[1:]:
            case "GET", ["courses", "1"]:
                return 200, {"id": 1, "name": "Machine Learning"}, {}
            case "GET", ["courses", "1", "permissions"]:
                return 200, {"manage_grades": self.may_grade}, {}
            case "GET", ["courses", "1", "late_policy"] if self.late_policy:
                return 200, {"late_policy": self.late_policy}, {}
            case "GET", ["files", number, "download"]:
                return 302, b"", {"Location": f"{self.store.address}/{number}"}
            case "GET", ["files", number, "create_success"]:
                return 200, self._file(int(number)), {}
            case "POST", ["submissions", "update_grades"]:
                self._waiting = fields
                return 200, {"id": 9, "workflow_state": "queued"}, {}
            case "GET", ["progress", "9"]:
                return 200, {"id": 9} | self._update_grades(self._waiting), {}
            case "POST", ["submissions", _, "comments", "files"]:
                return 200, {"upload_url": f"{self.store.address}/upload", "upload_params": {"key": "k"}}, {}
            case "PUT", ["submissions", user]:
                files = [self._file(int(number)) for number in fields["comment[file_ids][]"]]
                self.comments[self._logins[user]].append({"attachments": files})
                return 200, {}, {}
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}, {}

    def _listed(self, path):
        match path.removeprefix(ASSIGNMENT).removeprefix("/api/v1").split("/")[1:]:
            case ["courses", "1", "sections"]:
                return [{"id": 1, "name": "Lab A"}], dict
            case ["courses", "1", "users"]:
                return list(self.ids), self._user
            case ["courses", "1", "assignments"]:
                return [self.assignment, self.assignment | {"id": 8, "name": "Quiz"}], dict
            case ["group_categories", "3", "groups"]:
                return [{"id": number, "name": f"Team {number}"} for number in self.groups], dict
            case ["groups", number, "users"]:
                return self.groups[int(number)], self._user
            case ["submissions"]:
                return list(self.ids), self._submission
        return None

    def _user(self, login):
        names = {"name": f"{login.title()} Lee", "sortable_name": f"Lee, {login.title()}"}
        return {"id": self.ids[login], "login_id": login, "enrollments": [{"course_section_id": 1}], **names}

    def _submission(self, login):
        versions = self.history[login] or [{"submitted_at": None, "group": {"id": None, "name": None}}]
        parts = {"submission_history": versions, "submission_comments": self.comments[login]}
        return {"user_id": self.ids[login], "cached_due_date": self.assignment["due_at"]} | versions[-1] | parts | self.own[login]  # fmt: skip

    def _update_grades(self, fields):
        missing = []
        for name, [value] in fields.items():
            user, kind = re.fullmatch(r"grade_data\[(\d+)\]\[(\w+)\]", name).groups()
            if self._logins[user] in self.unknown:
                missing.append(user)
            else:
                self.grade(self._logins[user], None if kind == "excuse" else float(value), kind == "excuse")
        if missing:
            return {"workflow_state": "failed", "message": f"Couldn't find User(s) with API ids {missing}"}
        return {"workflow_state": "completed"}
