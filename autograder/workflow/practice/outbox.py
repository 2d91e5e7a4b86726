"""The practice pages that are recorded, and have not gone out yet."""

import contextlib
import functools
import time
from dataclasses import dataclass

from autograder.model.detail import Detail
from autograder.model.person import Person
from autograder.model.result import Result
from autograder.pages.practice import practice_page
from autograder.record.class_facts import ClassFacts
from autograder.record.facts import PracticeReturned, Practised, facts_of
from autograder.record.record import Record
from autograder.workflow.practice.channel import Channel, NotNow

SENDING_SECONDS = 0.5  # at a time, so that the workers are not left idle


@dataclass(frozen=True)
class Page:
    key: str  # the student's
    person: Person
    fact: Practised
    result: Result | None


class Outbox:
    """A page is recorded before it is sent, and noted as returned after that. So a crash loses none."""

    def __init__(self, record: Record, assignment: str, channel: Channel, detail: Detail) -> None:
        self._assignment, self._channel, self._detail, self._zone = assignment, channel, detail, record.course.zone
        self._unsent: list[Page] = []
        self._sent: list[Page] = []  # and not yet noted
        with record.roster() as roster:
            entries = roster.ledger.entries_of([Practised, PracticeReturned], assignment)
            self.answered = {fact.upload for fact in facts_of(Practised, entries)}
            unsent = self.answered - {fact.upload for fact in facts_of(PracticeReturned, entries)}
            for entry in entries:
                if isinstance(fact := entry.fact, Practised) and fact.upload in unsent and fact.place == channel.place:
                    key, result = roster.current_key(entry.student), roster.ledger.results([fact.result])
                    self._unsent.append(Page(key, roster.people[key], fact, result.get(fact.result)))

    @property
    def keys_to_note(self) -> set[str]:
        return {page.key for page in self._sent}

    def add(self, page: Page) -> None:
        """Take a page whose fact has been committed."""
        self.answered.add(page.fact.upload)
        self._unsent.append(page)

    def send(self) -> None:
        """Send for a short while. Pages with a result go before mere notices."""
        began, sent = time.monotonic(), set()
        for page in sorted(self._unsent, key=lambda page: page.result is None):
            if time.monotonic() - began > SENDING_SECONDS:
                break
            with contextlib.suppress(NotNow):
                self._channel.send(page.fact, functools.partial(self._render, page))
                self._sent.append(page)
                sent.add(page.fact.upload)
        self._unsent = [page for page in self._unsent if page.fact.upload not in sent]

    def note_sent(self, facts: ClassFacts) -> None:
        for page in self._sent:
            facts.add(facts.roster.current_key(page.key), PracticeReturned(page.fact.upload))
        self._sent = []

    def _render(self, page: Page) -> bytes:
        return practice_page(self._assignment, page.person, page.fact, page.result, self._detail, self._zone)
