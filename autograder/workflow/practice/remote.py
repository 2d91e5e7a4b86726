"""Practice through a connected LMS. Nothing that it reads there is recorded, and it sends no grade."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Container

from autograder.lms.remote.base import (
    NEVER,
    LmsError,
    RemoteSubmission,
    Unreachable,
    has_page,
    is_page_name,
    practice_page_name,
)
from autograder.model.assignment import Files
from autograder.model.digests import short_digest
from autograder.model.person import Sender
from autograder.record.facts import Practised
from autograder.record.groups import groups_of
from autograder.record.record import Record
from autograder.workflow.practice.channel import NotNow, Offer, Tell
from autograder.workflow.remote.connection import Linked, open_assignment, read_connection
from autograder.workflow.remote.students import read_class
from autograder.workflow.remote.taking import MOST_IN_MEMORY, Downloads
from autograder.workflow.remote.uploads import as_fetched, attempts_handed_in

SHORTEST_PAUSE, LONGEST_PAUSE = 60, 900  # seconds between two polls
IDLE_FACTOR = 10  # a pause is at least so many times as long as the poll before it


class RemoteChannel:
    """Whatever fails is left alone until the next poll, which shows whether the request had its effect."""

    def __init__(self, record: Record, assignment: str, tell: Tell) -> None:
        self._record, self._assignment, self._tell = record, assignment, tell
        connection = read_connection(record.course)
        assert connection, "the assignment is linked"
        self.name, self.place = connection.lms, connection.place(assignment)
        self._session = contextlib.ExitStack()
        self._linked: Linked | None = None  # None while the LMS is taken to be down
        self._downloads: Downloads | None = None
        self._listed: dict[str, RemoteSubmission] = {}  # by user, less those for whom a request has failed since
        self._offered: dict[str, RemoteSubmission] = {}  # by upload
        self._next_poll, self._pause = 0.0, 0.0

    def poll(self, answered: Container[str]) -> list[Offer]:
        began = time.monotonic()
        if began < self._next_poll:
            return []
        try:
            offers = self._ask(answered)
            self._pause = max(SHORTEST_PAUSE, IDLE_FACTOR * (time.monotonic() - began))
        except LmsError as error:
            self._tell(self.name, f"{error} We will keep asking.")
            offers, self._pause = [], max(SHORTEST_PAUSE, 2 * self._pause)
            self.close()
        self._pause = min(self._pause, LONGEST_PAUSE)
        self._next_poll = time.monotonic() + self._pause
        return offers

    def read(self, offer: Offer) -> Files:
        submission = self._offered.get(offer.upload)
        if self._linked is None or submission is None:  # the student may have replaced it
            raise NotNow
        if self._downloads is None or self._downloads.size > MOST_IN_MEMORY:
            self._downloads = Downloads(self._record.course, self._linked)
        try:
            [delivery] = self._downloads.deliveries(Sender(self.name), submission, attempts_handed_in(submission)[-1:])
        except LmsError as error:
            raise self._failure(submission, "A submission was not downloaded", error) from error
        return delivery.read()

    def send(self, fact: Practised, page: Callable[[], bytes]) -> None:
        submission, name = self._listed.get(fact.address), practice_page_name(fact.upload)
        if self._linked is None or submission is None or submission.page_obstacle:
            raise NotNow
        if has_page(submission, name) or _is_graded(submission):
            return
        try:
            self._linked.remote.attach_page(self._linked.assignment, submission, name, page())
        except LmsError as error:
            raise self._failure(submission, "A page was not sent", error) from error

    def close(self) -> None:
        self._linked = self._downloads = None
        self._session.close()

    def _ask(self, answered: Container[str]) -> list[Offer]:
        """A new client is made each time, since one remembers deadlines and groups."""
        self.close()
        linked = self._session.enter_context(open_assignment(self._record.course, self._assignment))
        if linked.assignment.obstacle:
            raise LmsError(f"No page can be sent for {linked.assignment.name}. {linked.assignment.obstacle}")
        remote_class = read_class(self._record, linked)
        self._linked, self._listed = linked, {each.user: each for each in remote_class.ours.values()}
        for who, what in remote_class.problems:
            self._tell(who, what)
        if linked.assignment.hides_grades:
            self._tell(self.name, "The assignment hides its grades, so students may not see their practice pages.")
        teams, offers, self._offered = self._teams(remote_class.ours), [], {}
        for key, submission in remote_class.ours.items():
            attempts = attempts_handed_in(submission)
            if not attempts or _is_graded(submission):
                continue
            upload, handed_in = short_digest(submission.user, as_fetched(attempts[-1]).upload), attempts[-1].time
            if upload in answered:
                continue
            if submission.page_obstacle:
                self._tell(self.name, f"No page can be sent. {submission.page_obstacle}")
                continue
            due = submission.due or linked.assignment.due
            if remote_class.earliest_due == NEVER:
                due = None
            team = teams.get(key, frozenset([key]))
            offers.append(Offer(upload, key, team, handed_in, handed_in, submission.user, due))
            self._offered[upload] = submission
        return offers

    def _teams(self, submissions: dict[str, RemoteSubmission]) -> dict[str, frozenset[str]]:
        """Return each member's team, by key: their group in the LMS, or else the one that they have here."""
        theirs = defaultdict(list)
        for key, submission in submissions.items():
            if submission.group:
                theirs[submission.group].append(key)
        ours = groups_of(self._record, self._assignment)
        return {key: frozenset(team) for team in (*ours.values(), *theirs.values()) for key in team}

    def _failure(self, submission: RemoteSubmission, what: str, error: LmsError) -> NotNow:
        self._tell(f"{self.name} user {submission.user}", f"{what}: {error} We will try again.")
        self._listed.pop(submission.user, None)
        if isinstance(error, Unreachable):
            self.close()
        return NotNow()


def _is_graded(submission: RemoteSubmission) -> bool:
    """Tell whether the student has a grade or final feedback, beside which a practice page would mislead."""
    has_grade = submission.grade.score is not None and not submission.is_grade_automatic
    return has_grade or any(map(is_page_name, submission.pages))
