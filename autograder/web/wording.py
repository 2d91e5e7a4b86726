"""Names the app's controls where a refusal names a command or an option. Concerns have their words in queue.html."""

import re
import tempfile
from pathlib import Path

from autograder.web.uploads import PREFIX

CONTROLS = {  # by command or option. What the app cannot do is not here, and so keeps its command
    "roster": "“Import a roster”",
    "release": "“Release”",
    "collect": "“Collect”",
    "grade": "“Grade”",
    "--column": "the field “Column”",
    "--encoding": "the field “Encoding”",
    "--trust-ids": "a tick at “Trust the ids”",
    "--overwrite": "the field “Overwrite” for",
    "--scale": "the field “Scale”",
    "--worksheet-zone": "the field “Time zone of the worksheet”",
    "--worksheet": "its grading worksheet",
}
ADVICE = re.compile(r"(?P<run>\b[Rr]un )?`autograder (?P<command>\w+)(?P<arguments>[^`]*)`|(?P<option>--[a-z-]+)")


def in_app_words(message: str) -> str:
    """An uploaded file is also called by its own name, and not by its path on the server."""
    upload_folder = re.escape(str(Path(tempfile.gettempdir(), PREFIX))) + r"\w+/"
    return ADVICE.sub(_control, re.sub(upload_folder, "", message))


def _control(advice: re.Match[str]) -> str:
    is_for_student = "--student" in (advice["arguments"] or "")
    control = "the student's page" if is_for_student else CONTROLS.get(advice["command"] or advice["option"])
    if control is None:
        return advice[0]
    return {"Run ": "Use ", "run ": "use ", None: ""}[advice["run"]] + control
