"""Work as a download or the exchange offers it, before it is filed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from autograder.model.assignment import Files
from autograder.model.person import Sender


@dataclass(frozen=True)
class Delivery:
    """One attempt of one sender. The fields after `read` are those of the fact Arrived."""

    sender: Sender
    paths: tuple[str, ...]  # where it lies, for telling staff
    read: Callable[[], Files]  # may raise Unreadable
    time: datetime | None = None
    sequence: int = 0
    is_late: bool | None = None
    returned_as: str = ""
    packed: datetime | None = None
    attached: tuple[str, ...] = ()
    is_draft: bool = False
    is_said_on_time: bool = False
