"""Adapts a workflow's message to the app: it names a button or a field where the message names a command or an option.

Workflows word their advice once, for the terminal. The queue of what needs a person has its own words, in queue.html.
"""

import re
import tempfile
from pathlib import Path

from autograder.web.uploads import PREFIX

# What the app cannot do is not listed here, and so keeps its command. A test holds each label against the templates.
BUTTONS = {  # by command
    "roster": "“Import a roster”",
    "release": "“Release”",
    "collect": "“Collect”",
    "grade": "“Grade”",
}
FIELDS = {  # by option
    "--column": "the field “Column”",
    "--encoding": "the field “Encoding”",
    "--trust-ids": "a tick at “Trust the ids”",
    "--overwrite": "the field “Overwrite” for",
    "--scale": "the field “Scale”",
    "--worksheet-zone": "the field “Time zone of the worksheet”",
    "--worksheet": "its grading worksheet",
}
ADVICE = re.compile(
    r"(?P<run>\b[Rr]un )?`autograder (?P<command>\w+)(?P<arguments>[^`]*)`|(?<!\S)(?P<option>--[a-z-]+)"
)
VERBS = {"Run ": "Use ", "run ": "use ", None: ""}


def in_app_words(message: str) -> str:
    """Name the app's controls in a message, and call an uploaded file by its own name and not by its path."""
    upload_folder = re.escape(str(Path(tempfile.gettempdir(), PREFIX))) + r"\w+/"
    return ADVICE.sub(_control, re.sub(upload_folder, "", message))


def _control(advice: re.Match[str]) -> str:
    if option := advice["option"]:
        return FIELDS.get(option, option)
    if "--student" in advice["arguments"]:
        return VERBS[advice["run"]] + "the student's page"
    if advice["command"] in BUTTONS:
        return VERBS[advice["run"]] + BUTTONS[advice["command"]]
    return advice[0]
