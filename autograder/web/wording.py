"""Turns the workflows' advice, which names commands and their options, into advice that names the app's controls."""

import re
import tempfile
from pathlib import Path

from autograder.web.uploads import PREFIX

STUDENT_PAGE = "the student's page"
CONTROLS = {  # by command or option. What the app cannot do is not here, and so keeps its command
    "roster": "“Import a roster” on the course's page",
    "release": "“Release” on the overview",
    "due": "“Deadline” on the overview",
    "collect": "“Collect” on the overview",
    "grade": "“Grade” on the overview",
    "mark": "the tab “Mark”",
    "status": "the overview",
    "accept": STUDENT_PAGE,
    "attempt": STUDENT_PAGE,
    "merge": STUDENT_PAGE,
    "override": STUDENT_PAGE,
    "received": STUDENT_PAGE,
    "--column": "the field “Column”",
    "--encoding": "the field “Encoding”",
    "--trust-ids": "a tick at “Trust the ids”",
    "--worksheet": "its grading worksheet",
}
ADVICE = re.compile(r"(?P<run>\b[Rr]un )?`autograder (?P<command>\w+)(?P<arguments>[^`]*)`|(?P<option>--[a-z-]+)")


def in_app_words(message: str) -> str:
    """An uploaded file is also called by its own name, and not by its path on the server."""
    upload_folder = re.escape(str(Path(tempfile.gettempdir(), PREFIX))) + r"\w+/"
    return ADVICE.sub(_control, re.sub(upload_folder, "", message))


def _control(advice: re.Match[str]) -> str:
    control = CONTROLS.get(advice["command"] or advice["option"])
    if control is None:
        return advice[0]
    if "--student" in (advice["arguments"] or ""):
        control = STUDENT_PAGE
    words = f"use {control}" if advice["run"] else control
    begins_sentence = advice.start() == 0 or advice.string.endswith(". ", 0, advice.start())
    return words[0].upper() + words[1:] if begins_sentence else words
