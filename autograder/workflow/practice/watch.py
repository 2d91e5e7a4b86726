"""Watches one assignment until it is stopped, and begins afresh when the course changes or a step fails."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable
from dataclasses import dataclass

from autograder.course.course import Course
from autograder.course.settings import Practice
from autograder.formats.text import count
from autograder.grade.capacity import default_jobs
from autograder.grade.pool import LocalPool
from autograder.model.detail import Detail
from autograder.model.errors import Refusal, explained
from autograder.record.record import Record
from autograder.workflow.practice.channel import Channel, Tell
from autograder.workflow.practice.checker import Checker
from autograder.workflow.practice.course_state import course_state
from autograder.workflow.practice.exchange import ExchangeChannel
from autograder.workflow.practice.remote import RemoteChannel
from autograder.workflow.practice.watcher import Watcher
from autograder.workflow.remote.connection import linked_lms
from autograder.workflow.summaries import Summary

FEWEST_JOBS, MOST_JOBS = 2, 8  # by default. With two, one endless loop stops nobody else
LOOK_SECONDS = 1  # between two looks at the course's files, while there is nothing to record
RETRY_SECONDS = 30  # after a failure, unless the course's files change sooner
REMINDER_SECONDS = 3600  # before the same warning is given again


@dataclass(frozen=True)
class Options:
    """What the command line says. None leaves a setting as the course has it."""

    tries: int | None = None
    show: Detail | None = None
    exchange: bool = False
    jobs: int | None = None
    sandbox: bool = True

    def settings(self, course: Course) -> Practice:
        own = course.practice
        return dataclasses.replace(own, tries=self.tries or own.tries, show=self.show or own.show)


def watch(record: Record, assignment: str, options: Options, on_ready: Callable[[Summary], None], tell: Tell) -> None:
    """Give practice feedback until an interrupt comes. Only a failure to start is raised."""
    name = record.course.require(assignment)
    claim = record.locks.claim(f"watching {name}")
    if claim is None:
        raise Refusal(
            f"Another `autograder watch` is running for {name}. Stop that one first, or leave it to its work."
        )
    try:
        _Watch(record, name, options, on_ready, tell).run()
    finally:
        claim.release()


def open_channel(record: Record, name: str, options: Options, tell: Tell) -> Channel:
    """Choose the LMS or the exchange, as `collect` does."""
    if not options.exchange and linked_lms(record.course, name):
        return RemoteChannel(record, name, tell)
    return ExchangeChannel(record, name, tell)


@dataclass
class _Watch:
    record: Record
    name: str
    options: Options
    on_ready: Callable[[Summary], None]
    tell: Tell
    has_started: bool = False
    warned: dict[tuple[str, str], float] = dataclasses.field(default_factory=dict)  # when each warning was given

    def run(self) -> None:
        while True:
            # The state is taken first, so that an edit from now on is noticed.
            is_outdated = functools.partial(self._differs_from, course_state(self.record.course, self.name))
            try:
                self.record = Record(Course.open(self.record.course.root), self.record.user)
                self._serve(is_outdated)
            except (Refusal, OSError) as error:
                if not self.has_started:
                    raise
                self._warn(self.name, f"{explained(error)} Submissions wait until then.")
                until = time.monotonic() + RETRY_SECONDS
                while time.monotonic() < until and not is_outdated():
                    time.sleep(LOOK_SECONDS)

    def _serve(self, is_outdated: Callable[[], bool]) -> None:
        """Serve one version of the course."""
        record, course, options = self.record, self.record.course, self.options
        name, settings = course.require(self.name), options.settings(course)
        jobs = options.jobs or min(max(default_jobs(course.limits), FEWEST_JOBS), MOST_JOBS)
        with (
            contextlib.closing(open_channel(record, name, options, self._warn)) as channel,
            contextlib.closing(LocalPool(jobs)) as pool,
        ):
            checker = Checker(course, name, pool, options.sandbox)
            watcher = Watcher(record, name, channel, checker, settings, self.tell)
            self.on_ready(self._summary(channel, checker, settings))
            next_look = 0.0
            while watcher.step(is_outdated):
                self.has_started = True
                if time.monotonic() >= next_look:
                    if is_outdated():
                        break
                    next_look = time.monotonic() + LOOK_SECONDS
                watcher.wait()
        self.tell(name, "The assignment, the settings or the packages have changed, so they are read again.")

    def _differs_from(self, state: object) -> bool:
        return course_state(self.record.course, self.name) != state

    def _warn(self, who: str, what: str) -> None:
        if time.monotonic() >= self.warned.get((who, what), -REMINDER_SECONDS) + REMINDER_SECONDS:
            self.warned[who, what] = time.monotonic()
            self.tell(who, what)

    def _summary(self, channel: Channel, checker: Checker, settings: Practice) -> Summary:
        tries = "any number of submissions" if settings.tries is None else count(settings.tries, "submission")
        notes = [
            f"Each student or group gets a practice page for {tries}. The pages show {settings.show}. "
            "Press Ctrl-C to stop."
        ]
        with self.record.assignment(self.name, []) as opened:
            has_deadline = bool(opened.facts.deadline and opened.facts.deadline.due)
        if isinstance(channel, ExchangeChannel) and not (has_deadline or settings.after_deadline):
            notes.append(f"There is no deadline, so practice does not end. Set one with `autograder due {self.name}`.")
        lists = {"Not checked in practice": checker.not_checked, "The source notebook loses points": checker.warnings}
        return Summary(f"Watching {channel.name} for {self.name}.", notes, lists)
