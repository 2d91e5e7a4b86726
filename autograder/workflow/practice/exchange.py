"""Practice through nbgrader's exchange in a folder."""

import os
import time
from collections.abc import Callable, Container
from datetime import timedelta

from autograder.formats.folder import read_submission
from autograder.internals.nbgrader_exchange import is_folder_exchange
from autograder.lms.exchange import inbound_folder, require_inbound
from autograder.lms.exchange_pages import HandedIn, Incomplete, NoWayBack, add_page, has_page, inspect_submission
from autograder.model.assignment import Files
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.model.person import EXCHANGE, Person
from autograder.record.facts import Practised
from autograder.record.groups import groups_of
from autograder.record.left_out import known_senders
from autograder.record.record import Record
from autograder.workflow.practice.channel import NotNow, Offer, Tell

PAUSE_SECONDS = 10  # before an unknown login is looked up again, or a page that could not be written is tried again
SLOWEST_COPY = timedelta(minutes=10)  # a folder whose name is further off from its date was not made at that time


class ExchangeChannel:
    """A poll lists the inbound folder, and opens only what it has not seen."""

    name = place = EXCHANGE

    def __init__(self, record: Record, assignment: str, tell: Tell) -> None:
        self._record, self._course, self._assignment, self._tell = record, record.course, assignment, tell
        if not all(is_folder_exchange(self._course.config, step) for step in ("Collect", "ReleaseFeedback")):
            raise Refusal(
                "Only an exchange in a folder can be watched, and this course uses a plugin such as ngshare. "
                "To give practice through Canvas or Moodle, link the assignment with `autograder connect`."
            )
        require_inbound(self._course, assignment, "or link the assignment to an LMS with `autograder connect`")
        self._inbound = inbound_folder(self._course)
        self._seen: set[str] = set()  # the names that need no second look
        self._offered: dict[str, HandedIn] = {}  # by upload
        self._strangers: list[HandedIn] = []
        self._next_lookup = self._next_send = 0.0

    def poll(self, answered: Container[str]) -> list[Offer]:
        names = set(os.listdir(self._inbound)) - self._seen  # noqa: PTH208 - a Path for each of thousands is slow
        new = [handed_in for name in sorted(names) if (handed_in := self._inspect(name, answered))]
        if time.monotonic() >= self._next_lookup:
            new, self._strangers = new + self._strangers, []
            self._next_lookup = time.monotonic() + PAUSE_SECONDS
        return self._offers(new) if new else []

    def read(self, offer: Offer) -> Files:
        return read_submission(self._offered[offer.upload].folder, self._course.limits, self._course.directory.ignore)

    def send(self, fact: Practised, page: Callable[[], bytes]) -> None:
        if time.monotonic() < self._next_send:
            raise NotNow
        try:
            with self._record.locks.writing():
                add_page(self._course, fact.address, page())
        except OSError as error:
            self._next_send = time.monotonic() + PAUSE_SECONDS
            self._tell(self.name, f"A page cannot be written: {error}. Fix that. The pages wait until then.")
            raise NotNow from error
        self._offered.pop(fact.upload, None)

    def close(self) -> None:
        pass

    def _inspect(self, name: str, answered: Container[str]) -> HandedIn | None:
        """Return the submission with this name, if it is whole and needs a page."""
        handed_in = None
        try:
            if name.split("+")[1:2] == [self._assignment] and short_digest(name) not in answered:
                handed_in = inspect_submission(self._course, self._assignment, self._inbound / name)
        except Incomplete:
            return None
        except NoWayBack as error:
            self._tell(name, f"It gets no practice page, because {error}.")
        self._seen.add(name)
        return None if handed_in is None or has_page(self._course, handed_in.page) else handed_in

    def _offers(self, submissions: list[HandedIn]) -> list[Offer]:
        keys = self._keys(submissions)
        teams = {key: frozenset(team) for team in groups_of(self._record, self._assignment).values() for key in team}
        offers = []
        for each in submissions:
            if key := keys.get(each.sender.login):
                upload, team = short_digest(each.folder.name), teams.get(key, frozenset([key]))
                came = each.time if abs(each.changed - each.time) < SLOWEST_COPY else each.changed
                offers.append(Offer(upload, key, team, each.time, came, each.page))
                self._offered[upload] = each
            elif not self._course.is_excluded(each.sender.login):
                self._strangers.append(each)
                self._tell(each.sender.login, "This login is not on the roster. Its submissions wait until it is.")
        return offers

    def _keys(self, submissions: list[HandedIn]) -> dict[str, str]:
        """Find each login's student, as `collect` would. In a course with no roster, a new login becomes one."""
        keys = {}
        with self._record.assignment(self._assignment, []) as opened:
            roster, known = opened.roster, known_senders(opened.facts)
            directory, may_enrol = roster.directory, not roster.on_roster()
            for sender in dict.fromkeys(each.sender for each in submissions):
                student = directory.sure_match(sender) or sender.login
                if key := known.get(sender) or roster.keys.get(student):
                    keys[sender.login] = key
                elif may_enrol and not self._course.is_excluded(student):
                    keys[sender.login] = roster.enrol(Person(student, sender=sender))
        return keys
