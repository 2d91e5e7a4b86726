"""Hands out answers so that no two markers get the same one, whichever program or account each works in."""

import threading
from collections.abc import Collection

from filelock import BaseFileLock

from autograder.record.record import Record
from autograder.workflow.marking.answers import Answer, Selection
from autograder.workflow.marking.board import Board


class Claims:
    """The answers that one marker holds. They are locks on files, so those of a program that has died are free."""

    def __init__(self, record: Record, assignment: str) -> None:
        self.record, self.assignment = record, assignment
        self._held: dict[str, BaseFileLock] = {}  # by the answer's id
        self._lock = threading.RLock()

    def take(self, board: Board, selection: Selection, passed: Collection[str] = ()) -> Answer | None:
        """Claim the next answer that nobody else holds. `passed` are the keys of students whose answers to leave."""
        board.refresh(self.record)
        passed = set(passed)
        for answer in board.selected(selection):
            was_held = answer.id in self._held
            if passed.isdisjoint(answer.students) and self.claim(answer.id):
                board.refresh(self.record, answer)  # a colleague may have marked it, and let go of it, a moment ago
                for fresh in board.selected(selection):
                    if fresh.id == answer.id and passed.isdisjoint(fresh.students):
                        return fresh
                if not was_held:
                    self.hold_only(self._held.keys() - {answer.id})
        return None

    def claim(self, answer: str) -> bool:
        """Hold the answer with this id. False if someone else does."""
        with self._lock:
            if answer not in self._held and (lock := self.record.locks.claim(f"marking {self.assignment} {answer}")):
                self._held[answer] = lock
            return answer in self._held

    def hold_only(self, answers: Collection[str]) -> list[str]:
        """Hold these answers and no others. Returns those that someone else holds."""
        with self._lock:
            for answer in self._held.keys() - set(answers):
                self._held.pop(answer).release()
            return [answer for answer in answers if not self.claim(answer)]

    def close(self) -> None:
        self.hold_only(())
