"""Calls Moodle's web service. The token is always in the body of a POST, and an error comes as HTTP 200."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.lms.remote.base import LmsError, Unreachable
from autograder.lms.remote.http import Http

CALLS_IN_A_BATCH = 50  # each takes two of the 1,000 form fields that PHP reads, and all must end within its time limit
BATCH = "tool_mobile_call_external_functions"
NO_ACCESS = (
    "Moodle does not let this token use its web service. The token may have expired, or the site may have its "
    "mobile web service switched off. Get a new token, or ask the site's administrator."
)
NOT_A_TEACHER = "The token's owner lacks a right in this course. Use the token of a teacher who may edit it."
FATAL_ERRORS = {
    "nopermissions": NOT_A_TEACHER,
    "invalidtoken": "Moodle does not accept the token. Get a new one, and run `autograder connect` again.",
    "accessexception": NO_ACCESS,
    "enablewsdescription": NO_ACCESS,
    "servicenotavailable": NO_ACCESS,
    "sitemaintenance": "Moodle is closed for maintenance. Try again later.",
    "userisfilteredout": (
        "A filter of yours hides some students. In Moodle, open all submissions of an assignment, clear the filters "
        "and the initials, choose all participants, and try again."
    ),
}

Call = tuple[str, Mapping[str, Any]]  # a function's name, and its arguments


class Service:
    def __init__(self, http: Http) -> None:
        self.http = http

    def call(self, function: str, **arguments: Any) -> Any:
        """The answer of one function."""
        return self.answers([(function, arguments)])[0]

    def answers(self, calls: Sequence[Call]) -> list[Any]:
        """The answer of each call. The first error is raised."""
        outcomes = self.outcomes(calls)
        for outcome in outcomes:
            if isinstance(outcome, LmsError):
                raise outcome
        return outcomes

    def outcomes(self, calls: Sequence[Call]) -> list[Any]:
        """The answer of each call, or its LmsError. Every call must be safe to repeat."""
        outcomes: list[Any] = []
        while len(outcomes) < len(calls):  # Moodle ends a batch at its first error
            outcomes += self._batch(calls[len(outcomes) : len(outcomes) + CALLS_IN_A_BATCH])
        return outcomes

    def upload(self, draft: int, folder: str, name: str, content: bytes) -> int:
        """Put a file into one of the user's draft areas, or into a new one if `draft` is 0. Return the area's id."""
        answer = self.http.request(
            "POST",
            "webservice/upload.php",
            data={"itemid": draft, "filepath": folder},
            files={"file": (name, content, "application/octet-stream")},
            token_field="token",
            is_repeatable=not draft,
        ).json()
        stored = answer[0] if isinstance(answer, list) and answer else answer
        if not isinstance(stored, dict) or "itemid" not in stored:
            raise self._error(stored)
        return int(stored["itemid"])

    def _batch(self, calls: Sequence[Call]) -> list[Any]:
        fields = {"wsfunction": BATCH, "moodlewsrestformat": "json"}
        for number, (function, arguments) in enumerate(calls):
            fields[f"requests[{number}][function]"] = function
            fields[f"requests[{number}][arguments]"] = json.dumps(arguments)
        answer = self.http.request("POST", "webservice/rest/server.php", data=fields, token_field="wstoken").json()
        if not isinstance(answer, dict) or not answer.get("responses"):
            raise self._error(answer)
        outcomes = []
        for response in answer["responses"][: len(calls)]:
            try:
                if response["error"]:
                    outcomes.append(self._error(json.loads(response["exception"])))
                else:
                    outcomes.append(json.loads(response.get("data") or "null"))
            except (KeyError, TypeError, ValueError):
                raise self._error(None) from None
            if isinstance(outcomes[-1], Unreachable):
                raise outcomes[-1]
        return outcomes

    def _error(self, answer: Any) -> LmsError:
        if not isinstance(answer, dict) or not answer.keys() & {"errorcode", "error"}:
            return LmsError("The server's answer is not that of Moodle's web service. Check the address.")
        code = str(answer.get("errorcode") or answer.get("errortype"))
        if code in FATAL_ERRORS:
            return Unreachable(FATAL_ERRORS[code])
        words = answer.get("message") or answer.get("error") or ""
        return LmsError(f"Moodle refused the request: {self.http.without_token(f'{words} ({code})')}.")
