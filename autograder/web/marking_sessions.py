"""The boards of the assignments that are being marked, and the claims of each open marking page."""

import threading

from autograder.record.record import Record
from autograder.workflow.marking.board import Board
from autograder.workflow.marking.claims import Claims

LEASE_SECONDS = 150  # a page calls more often than this, even from a tab that the browser has slowed down


class MarkingSessions:
    def __init__(self) -> None:
        self._boards: dict[str, Board] = {}  # by assignment
        self._leases: dict[str, tuple[Claims, threading.Timer]] = {}  # by page
        self._lock = threading.Lock()

    def fresh_board(self, record: Record, assignment: str) -> Board:
        """Read the class anew, with what has changed in the source, in submitted/ and in Formgrader."""
        self._boards[assignment] = Board(record, assignment)
        return self._boards[assignment]

    def board(self, record: Record, assignment: str) -> Board:
        return self._boards.get(assignment) or self.fresh_board(record, assignment)

    def claims(self, record: Record, assignment: str, page: str) -> Claims:
        """The page's claims. They lapse if it stops calling, as when a laptop is shut."""
        with self._lock:
            claims, old_timer = self._leases.get(page) or (Claims(record, assignment), None)
            if old_timer:
                old_timer.cancel()
            timer = threading.Timer(LEASE_SECONDS, self.leave, [page])
            timer.daemon = True
            timer.start()
            self._leases[page] = claims, timer
            return claims

    def leave(self, page: str) -> None:
        with self._lock:
            lease = self._leases.pop(page, None)
        if lease:
            claims, timer = lease
            timer.cancel()
            claims.close()
