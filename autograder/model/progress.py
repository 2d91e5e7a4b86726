"""How a long job tells its caller how far it has come."""

from collections.abc import Callable

OnProgress = Callable[[int, int], None]  # how many are done, and of how many


def ignore_progress(done: int, total: int) -> None:
    """Stand in for a caller that shows no progress."""
