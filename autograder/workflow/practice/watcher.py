"""Takes submissions from a channel through the checker, and their pages back."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from autograder.course.settings import Practice
from autograder.formats.dates import in_short
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.model.result import Graded, Result, Status
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Outcome
from autograder.record.record import Record
from autograder.record.work import Work
from autograder.workflow.practice.channel import Channel, NotNow, Offer, Tell
from autograder.workflow.practice.checker import Checker
from autograder.workflow.practice.outbox import Outbox, Page
from autograder.workflow.practice.tries import Account, account_of
from autograder.workflow.practice.waiting import Queue
from autograder.workflow.practice.wording import cause_for_staff, practice_in_words

POLL_SECONDS = 0.2
AHEAD = 3  # submissions in hand for each worker, so that none is idle while we record


@dataclass(frozen=True)
class Turn:
    """One team's waiting submissions, with the files of the latest or the reason why it has none."""

    offers: list[Offer]
    files: Files | Unreadable


@dataclass(frozen=True, eq=False)
class Run:
    offer: Offer
    files: Files
    work: str
    future: Future[Graded]


class Watcher:
    """It remembers nothing that the record and the channel cannot give again, so it may be dropped at any point."""

    def __init__(
        self, record: Record, assignment: str, channel: Channel, checker: Checker, settings: Practice, tell: Tell
    ) -> None:
        self._record, self._assignment, self._channel = record, assignment, channel
        self._checker, self._settings, self._tell = checker, settings, tell
        self._queue, self._outbox = Queue(), Outbox(record, assignment, channel, settings.show)
        self._runs: list[Run] = []
        self._answers: list[tuple[Page, str]] = []  # of the present transaction, each with its cause for staff

    def step(self, is_outdated: Callable[[], bool]) -> bool:
        """Do what can be done now, in one transaction.

        Returns False if the assignment has changed. No answer is recorded then, and the watcher must be dropped.
        """
        running = {run.offer.upload for run in self._runs}
        self._queue.add(offer for offer in self._channel.poll(self._outbox.answered) if offer.upload not in running)
        finished = [run for run in self._runs if run.future.done()]
        self._runs = [run for run in self._runs if run not in finished]
        turns = self._next_turns()
        offers = [run.offer for run in finished] + [turn.offers[-1] for turn in turns]
        if keys := self._outbox.keys_to_note.union(*(offer.team for offer in offers)):
            with self._record.assignment(self._assignment, keys) as opened:
                self._outbox.note_sent(opened.facts)
                if is_outdated():
                    return False
                for run in finished:
                    self._finish(opened, run)
                for turn in turns:
                    self._begin(opened, turn)
            self._publish()
        self._outbox.send()
        return True

    def wait(self) -> None:
        """Wait until a run has finished, or until it is time to poll again."""
        if self._runs:
            wait([run.future for run in self._runs], POLL_SECONDS, FIRST_COMPLETED)
        elif not self._outbox.keys_to_note:
            time.sleep(POLL_SECONDS)

    def _next_turns(self) -> list[Turn]:
        """Read the next teams' files. That may take long, so it is done while the record is free."""
        busy, turns = {key for run in self._runs for key in run.offer.team}, []
        for offers in self._queue.take(AHEAD * self._checker.workers - len(self._runs), busy):
            try:
                turns.append(Turn(offers, Work.of(self._channel.read(offers[-1]), self._record.course).files))
            except Unreadable as error:
                turns.append(Turn(offers, error))
            except NotNow:
                continue
        return turns

    def _begin(self, opened: AssignmentRecord, turn: Turn) -> None:
        """Answer what needs no run, and start the latest submission if it needs one."""
        senders = {offer.key: offer for offer in turn.offers}
        accounts = {key: self._account(opened, offer) for key, offer in senders.items()}
        latest = turn.offers[-1]
        is_open = accounts[latest.key].refusal_of(latest) is None
        for offer in turn.offers:
            account = accounts[offer.key]
            if refusal := account.refusal_of(offer):
                self._answer(opened, account, offer, refusal)
            elif offer is latest:
                self._check(opened, account, offer, turn.files)
            elif is_open and offer.came < latest.came:
                self._answer(opened, account, offer, Outcome.REPLACED)
            else:  # the latest is late, or an LMS offers a group's one upload for each member
                self._queue.add([offer])

    def _check(self, opened: AssignmentRecord, account: Account, offer: Offer, files: Files | Unreadable) -> None:
        if isinstance(files, Unreadable):
            result = Result(Status.UNREADABLE, files.cause)
            self._answer(opened, account, offer, Outcome.UNREADABLE, result=result, cause=str(files))
            return
        work = Work(files).content.work
        if digests := [each.result for each in account.tries_with(work) if each.source == self._checker.source]:
            # Running them again would give free tries to code that picks an answer at random.
            self._answer(opened, account, offer, Outcome.REPEATED, work, opened.facts.results(digests)[digests[0]])
        elif not account.may_run(work):
            self._answer(opened, account, offer, Outcome.NO_TRIES_LEFT, work)
        else:
            self._runs.append(Run(offer, files, work, self._checker.start(files)))

    def _finish(self, opened: AssignmentRecord, run: Run) -> None:
        account, graded = self._account(opened, run.offer), run.future.result()
        result = self._checker.for_the_student(graded.result, run.files)
        outcome = account.outcome_of(result, run.work)
        cause = cause_for_staff(outcome, graded.result)
        self._answer(opened, account, run.offer, outcome, run.work, result, cause, graded.was_run)

    def _account(self, opened: AssignmentRecord, offer: Offer) -> Account:
        return account_of(opened, offer, self._settings, self._checker.source)

    def _answer(
        self,
        opened: AssignmentRecord,
        account: Account,
        offer: Offer,
        outcome: Outcome,
        work: str = "",
        result: Result | None = None,
        cause: str = "",
        was_run: bool = False,
    ) -> None:
        key, digest = opened.roster.current_key(offer.key), opened.facts.ledger.keep_result(result) if result else ""
        fact = account.fact(offer, self._channel.place, outcome, work, digest, was_run)
        opened.facts.add(key, fact, cause)
        self._answers.append((Page(key, opened.roster.people[key], fact, result), cause))

    def _publish(self) -> None:
        for page, cause in self._answers:
            self._outbox.add(page)
            handed_in = in_short(page.fact.time, self._record.course.zone)
            self._tell(page.person.id, f"The submission of {handed_in} {practice_in_words(page.fact)}. {cause}".strip())
        self._answers = []
