"""Practice in this process, one step at a time, and students who hand in as `nbgrader submit` does."""

import os
import re
import secrets

from nbgrader.utils import notebook_hash

from autograder.formats.dates import now
from autograder.record.facts import Practised, facts_of
from autograder.workflow.practice.checker import Checker
from autograder.workflow.practice.watch import Options, open_channel
from autograder.workflow.practice.watcher import Watcher
from tests import notebooks as nb
from tests.staff import RememberingPool


class Submission:
    """One folder in an exchange. `course` is the course's folder there."""

    def __init__(self, course, assignment, student, content, time=None, is_whole=True):
        stamp, self._secret = f"{time or now():%Y-%m-%d %H:%M:%S.%f} UTC", secrets.token_hex(64)
        self.folder = course / "inbound" / f"{student}+{assignment}+{stamp}+{secrets.token_hex(6)}"
        self.page_file = course / "feedback" / f"{notebook_hash(secret=self._secret, notebook_id=assignment)}.html"
        nb.write(self.folder / f"{assignment}.ipynb", content)
        (self.folder / "timestamp.txt").write_text(stamp)
        if is_whole:
            self.finish()

    def finish(self):
        (self.folder / "submission_secret.txt").write_text(self._secret)
        self.folder.chmod(0o777)

    @property
    def page(self):
        """The text of its page; nothing if it has none."""
        return text_of(self.page_file.read_bytes()) if os.path.lexists(self.page_file) else ""


def text_of(page):
    return " ".join(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", page.decode()).split())


class Watching:
    """A newly started `watch`."""

    def __init__(self, staff, pool=None, assignment="hw", **options):
        self.told, record, options = [], staff.record, Options(**options)
        self.channel = open_channel(record, assignment, options, self._tell)
        self.checker = Checker(staff.course, assignment, pool or RememberingPool(), True)
        settings = options.settings(staff.course)
        self.watcher = Watcher(record, assignment, self.channel, self.checker, settings, self._tell)

    def settle(self, steps=4):
        """With a pool that answers at once, a submission takes two steps, and a third notes its page as returned."""
        for _ in range(steps):
            self.watcher.step(is_outdated=lambda: False)
        return "\n".join(self.told)

    def _tell(self, who, what):
        self.told.append(f"{who}: {what}")


def outcomes(staff):
    return [str(fact.outcome) for fact in facts_of(Practised, staff.entries())]
